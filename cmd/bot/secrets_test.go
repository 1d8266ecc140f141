package main

import (
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"footnote/internal/testkit/redistest"
	"footnote/internal/testkit/testdb"
	"footnote/internal/testkit/testenv"
	"footnote/rag/ragtest"
)

// Every planted secret holds this.
const canary = "c4nary"

// A gossip is a server that quotes each request's credentials back, in the
// fields where any of the bot's clients would look for words.
type gossip struct {
	address string
	status  atomic.Int64
	// spans is what it was sent as a collector.
	spans transcript
}

func newGossip(t *testing.T) *gossip {
	g := new(gossip)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v1/traces" {
			_, _ = io.Copy(&g.spans, r.Body)
		}
		user, password, _ := r.BasicAuth()
		heard := fmt.Sprint("you sent ", r.URL, " ", user, " ", password, " ", r.FormValue("token"), " ", r.Header.Get("X-Key"))
		if password == "" {
			heard += r.Header.Get("Authorization")
		}
		reply := map[string]any{"message": heard, "error": map[string]any{"message": heard}}
		if strings.Contains(r.URL.Path, "auth.test") {
			reply["error"] = heard
		} else if g.status.Load() == http.StatusOK {
			words := "SELECT " + heard
			if strings.HasPrefix(r.URL.Path, "/judge") {
				words = fmt.Sprintf(`{"reason": %q, "correctness": 5, "hallucination": 5, "helpfulness": 5}`, heard)
			}
			reply = map[string]any{"choices": []any{map[string]any{"finish_reason": "stop", "message": map[string]any{"content": words}}}}
		}
		w.WriteHeader(int(g.status.Load()))
		_ = json.NewEncoder(w).Encode(reply)
	}))
	t.Cleanup(server.Close)
	g.address = strings.TrimPrefix(server.URL, "http://")
	return g
}

// plant fills in a configuration: SECRET with a new secret each time, GOSSIP
// with that server's address and CLOSED with one where nothing listens.
func (g *gossip) plant(t *testing.T, config string) folder {
	n := 0
	config = regexp.MustCompile("SECRET").ReplaceAllStringFunc(config, func(string) string { n++; return fmt.Sprintf("%d-%s-%d", n, canary, n) })
	docs := ragtest.Folder(t, map[string]string{"sales.csv": "region,amount\nNorth,1\n", "docs/note.txt": "Sales in the north are odd."})
	return newFolder(t, strings.NewReplacer("GOSSIP", g.address, "CLOSED", fmt.Sprint("127.0.0.1:", testenv.FreePort(t)), "FOLDER", docs).Replace(config))
}

func (f folder) isDiscreet(where, text string) {
	f.Helper()
	if at := strings.Index(text, canary); at >= 0 {
		f.Errorf("a secret is in %s: %q", where, text[max(0, at-300):min(len(text), at+100)])
	}
}

func (f folder) runDiscreetly(args ...string) string {
	f.Helper()
	_, stdout, stderr := f.run("", append([]string{"--verbose"}, args...)...)
	f.isDiscreet("bot "+args[0], stdout+stderr)
	return stdout + stderr
}

// These are the secrets with which the bot starts, however their servers behave.
const survivable = `
model: {base_url: "http://me:SECRET@GOSSIP/v1", api_key: SECRET, retries: 0}
embedding: {base_url: "http://GOSSIP/v1?api-key=SECRET", api_key: SECRET}
judge: {base_url: "http://GOSSIP/judge", api_key: SECRET}
router: {decider: jev, jev: {base_url: "http://GOSSIP", api_key: SECRET}}
databases:
  - {name: sales, url: "FOLDER/sales.csv"}
  - {name: pg, url: "postgres://me:SECRET%40@CLOSED/db?sslpassword=SECRET"}
  - {name: my, url: "mysql://me:SECRET@CLOSED/db"}
  - {name: lake, url: "trino://me:SECRET@GOSSIP?catalog=c&schema=s"}
documents: [{path: "FOLDER/docs"}]
http: {listen: "127.0.0.1:0", tokens: [{token: first-` + canary + `, role: admin}, {token: SECRET}]}
telemetry: {log_format: json, otlp: {endpoint: "http://GOSSIP", headers: {X-Key: SECRET, Authorization: Bearer SECRET}}}
health: {cache: 1ms, model_cache: 1ms}
`

func TestNoSecretIsInLogsTracesErrorsOrReplies(t *testing.T) {
	t.Parallel()
	const question = "Which region has unusually odd sales?"
	g := newGossip(t)
	f := g.plant(t, survivable)
	g.status.Store(http.StatusBadRequest)
	bot := f.serve("--verbose")
	bot.token = "first-" + canary
	var replies string
	for _, status := range []int64{http.StatusOK, http.StatusUnauthorized, http.StatusBadRequest} {
		g.status.Store(status)
		f.holds(f.runDiscreetly("doctor"), "FAIL  database pg")
		f.runDiscreetly("ask", "--json", "--trace", question)
		f.runDiscreetly("sql", "--database", "lake", "SELECT 1")
		for _, database := range []string{"", "sales", "pg", "my", "lake"} {
			_, reply := bot.request("POST /query", fmt.Sprintf(`{"question": %q, "database": %q, "debug": true}`, question, database))
			f.holds(f.runDiscreetly("trace", "--json", strings.Split(reply, `"`)[3]), question)
			replies += reply
		}
		for _, route := range []string{"GET /health", "GET /metrics", "GET /sources", "GET /me", "GET /bench/plan", "GET /feedback/summary", "POST /compare"} {
			_, reply := bot.request(route, fmt.Sprintf(`{"question": %q}`, question))
			replies += reply
		}
	}
	bot.stop()

	// The secrets did come back, and were taken out.
	f.holds(replies, "[secret]")
	f.holds(bot.stderr.String(), "[secret]", `"msg":"spans were lost"`)
	f.holds(g.spans.String(), "footnote.answer.id")
	f.isDiscreet("a reply", replies)
	f.isDiscreet("the log", bot.stdout.String()+bot.stderr.String())
	f.isDiscreet("a span", g.spans.String())
	f.keepsNoSecret()
}

func (f folder) keepsNoSecret() {
	err := filepath.WalkDir(filepath.Join(f.dir, ".footnote"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			data, err := os.ReadFile(path)
			f.isDiscreet(path, string(data))
			return err
		}
		return err
	})
	if err != nil {
		f.Fatal(err)
	}
}

func TestNoSecretIsInWhatTheJudgeSays(t *testing.T) {
	t.Parallel()
	const question = "What is the total amount by region?"
	g := newGossip(t)
	f := g.plant(t, anyPort+`judge: {base_url: "http://GOSSIP/judge", api_key: SECRET, name: second}
databases: [{name: sales, url: "FOLDER/sales.csv"}]`)
	cases := f.write("cases.jsonl", fmt.Sprintf(`{"question": %q, "route": "sql", "gold_sql": ["SELECT region, sum(amount) FROM sales GROUP BY 1"]}`, question))
	f.runDiscreetly("feedback", "rate", string(f.ask(question).ID), "down")
	bot := f.serve("--verbose")
	for status, says := range map[int64]string{http.StatusOK: "[secret]", http.StatusUnauthorized: "check judge.api_key"} {
		g.status.Store(status)
		f.holds(f.runDiscreetly("eval", "--json", "--judge", "--html", filepath.Join(f.dir, ".footnote", "report.html"), cases), says)
		f.runDiscreetly("eval", "--calibrate", "1")
		_, reply := bot.request("POST /calibrate", `{"answers": 1}`)
		f.isDiscreet("a calibration", reply)
		if found := f.runDiscreetly("doctor"); status == http.StatusOK {
			f.holds(reply+found, "[secret]", "ok    judge: second answers")
		} else {
			f.holds(found, "FAIL  judge", says)
		}
	}
	bot.stop()
	f.isDiscreet("the log", bot.stderr.String())
	f.keepsNoSecret()
}

func TestNoSecretIsInTheSharedStoresOrTheirOutages(t *testing.T) {
	t.Parallel()
	const password = "shared-" + canary
	g, postgres, redis := newGossip(t), testdb.Postgres(t), redistest.Start(t, "user bot on >"+password+" ~* &* +@all")
	g.status.Store(http.StatusOK)
	toStore := newCable(t, postgres.Create(t, "answers"))
	f := g.plant(t, uncached+fmt.Sprintf(`model: {base_url: "http://GOSSIP/v1", api_key: SECRET}
databases: [{name: sales, url: "FOLDER/sales.csv"}]
store: {url: %q}
redis: {url: %q}`, strings.Replace(toStore.url, "@", ":SECRET@", 1), strings.Replace(redis.URL(), "//", "//bot:"+password+"@", 1)))
	bot := f.serve("--verbose")
	use := func() (id string) {
		_, replies := bot.request("POST /query", `{"question": "Which region has an unusually odd amount?", "debug": true}`)
		id = strings.Split(replies, `"`)[3]
		for _, route := range []string{"POST /feedback", "GET /answers/" + id, "GET /feedback/answers", "GET /feedback/summary", "GET /verified", "GET /health"} {
			_, reply := bot.request(route, fmt.Sprintf(`{"answer_id": %q, "rating": "down"}`, id))
			replies += reply
		}
		f.isDiscreet("a reply", replies+f.runDiscreetly("doctor"))
		return id
	}

	f.holds(f.runDiscreetly("trace", "--json", use()), "[secret]")
	var stored string
	const everyTable = `SELECT string_agg(query_to_xml(format('TABLE %I.%I', schemaname, relname), true, true, '')::text, '') FROM pg_stat_user_tables`
	if err := postgres.Open(t, "answers").QueryRowContext(t.Context(), everyTable).Scan(&stored); err != nil {
		t.Fatal(err)
	}
	f.holds(stored, "[secret]")
	f.isDiscreet("the store", stored)

	bot.outage("store", "store.url", func() { toStore.pull(); use() }, toStore.plug)
	bot.outage("redis", "redis.url", func() {
		redis.Do("acl", "setuser", "bot", "resetpass")
		redis.Do("client", "kill", "user", "bot")
		use()
	},
		func() { redis.Do("acl", "setuser", "bot", ">"+password) })
	bot.stop()
	f.isDiscreet("the log", bot.stderr.String())
}

func TestNoSecretIsInTheReasonForNotStarting(t *testing.T) {
	t.Parallel()
	g := newGossip(t)
	for config, status := range map[string]int64{
		`slack: {bot_token: SECRET, app_token: SECRET, signing_secret: SECRET, api_url: "http://GOSSIP"}`: http.StatusOK,
		`discord: {token: SECRET, api_url: "http://me:SECRET@GOSSIP"}`:                                    http.StatusBadRequest,
		`weaviate: {url: "http://GOSSIP", api_key: SECRET}` + "\ndocuments: [{path: FOLDER/docs}]":        http.StatusUnprocessableEntity,
		`redis: {url: "redis://me:SECRET@CLOSED"}`:                                                        0,
		`redis: {url: "redis://CLOSED?token=SECRET"}`:                                                     0,
		`store: {url: "postgres://me:SECRET@CLOSED/db"}`:                                                  0,
		`store: {url: "postgres://me:SECRET/#%@CLOSED/db"}`:                                               0,
		`databases: [{url: "mysql://me:SECRET/%@CLOSED/db"}]`:                                             0,
		`model: {base_url: "me:SECRET@GOSSIP"}`:                                                           0,
		`model: {api_key: "SECRET}`:                                                                       0,
		`model: {api_key: [SECRET, SECRET]}`:                                                              0,
		`model: SECRET`:                                                                                   0,
		`http: {tokens: [SECRET]}`:                                                                        0,
		`http: {tokens: [{token: SECRET, role: nobody}]}`:                                                 0,
		`telemetry: {otlp: {endpoint: "http://me:SECRET@GOSSIP"}}`:                                        0,
		`telemetry: {otlp: {headers: "X-Key=SECRET"}}`:                                                    0,
	} {
		g.status.Store(status)
		f := g.plant(t, config)
		f.holds(f.runDiscreetly("serve"), "bot: ")
		f.runDiscreetly("doctor")
	}
}
