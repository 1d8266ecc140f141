//go:build linux

package soak

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"footnote/bench/modelstub"
	"footnote/feedback"
	"footnote/feedback/postgres"
	"footnote/feedback/sqlite"
	"footnote/internal/sqlitefile"
	"footnote/internal/testkit/discordtest"
	"footnote/internal/testkit/redistest"
	"footnote/internal/testkit/slacktest"
	"footnote/internal/testkit/testdb"
	"footnote/internal/testkit/testenv"
)

var binDir string

func TestMain(m *testing.M) {
	var err error
	if binDir, err = os.MkdirTemp("", "soak"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(binDir)
	m.Run()
}

// binary is the bot as built from this checkout, or FOOTNOTE_BINARY.
var binary = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("FOOTNOTE_BINARY"); path != "" {
		return path, nil
	}
	// Having looked at the sources, "go test" runs this again when they change.
	if err := filepath.WalkDir(testenv.Root(), func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && entry.Name() == ".git" {
			return fs.SkipDir
		}
		return err
	}); err != nil {
		return "", err
	}
	path := filepath.Join(binDir, "bot")
	if out, err := exec.CommandContext(context.Background(), "go", "build", "-ldflags=-w", "-o", path, "footnote/cmd/bot").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, out)
	}
	return path, os.Setenv("FOOTNOTE_BINARY", path) // for a test that runs in a process of its own
})

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func number(t testing.TB, text string) int {
	t.Helper()
	n, err := strconv.Atoi(text)
	must(t, err)
	return n
}

type object = map[string]any

// A rig is everything around the bot. Its sources are the built-in demo's,
// unless its configuration is given others.
type rig struct {
	testing.TB
	slack   *slacktest.Server
	discord *discordtest.Server
	model   *modelstub.Server
	// redis and postgres are nil in the embedded set-up.
	redis    *redistest.Server
	postgres *testdb.Server
	// config applies to the replicas started after it is changed.
	config   object
	replicas []*replica
}

const adminToken = "soak-admin-token-0123456789"

func newRig(t testing.TB, shared bool, model *modelstub.Server) *rig {
	r := &rig{TB: t, slack: slacktest.Start(t), discord: discordtest.Start(t), model: model}
	t.Cleanup(r.model.Close)
	r.config = object{
		"model":   object{"base_url": r.model.URL, "name": "stub"},
		"agent":   object{"direct": false},
		"limits":  object{"questions_per_minute": 0},
		"slack":   object{"bot_token": slacktest.BotToken, "app_token": slacktest.AppToken, "api_url": r.slack.URL},
		"discord": object{"token": discordtest.Token, "guilds": []string{discordtest.Guild}, "api_url": r.discord.URL},
		"http":    object{"listen": "127.0.0.1:0", "tokens": []object{{"token": adminToken, "role": "admin"}}},
	}
	if shared {
		r.redis, r.postgres = redistest.Start(t), testdb.Postgres(t)
		r.config["redis"], r.config["store"] = object{"url": r.redis.URL()}, object{"url": r.postgres.URL("postgres")}
	}
	return r
}

// question is answered with a table and a chart one time in five, and
// otherwise with one row. Either way the answer shows its ticket.
func question(n int) string {
	if n%5 == 0 {
		return fmt.Sprintf("How many orders of each status have an id up to %d?", n)
	}
	return fmt.Sprintf("How many orders have an id up to %d?", n)
}

func ticket(n int) string { return fmt.Sprintf("ticket%dx", n) }

var asked = regexp.MustCompile(`Question: How many orders (of each status )?have an id up to (\d+)`)

// writeSQL looks at a table first for every third question, so that those take two steps.
func writeSQL(r modelstub.Request) modelstub.Reply {
	hasLooked := strings.HasPrefix(r.Last("user"), "<tool")
	if hasLooked {
		r.Messages = r.Messages[:len(r.Messages)-2]
	}
	match := asked.FindStringSubmatch(r.Last("user"))
	if match == nil {
		return modelstub.Reply{Text: "OK"}
	}
	n, _ := strconv.Atoi(match[2])
	if n%3 == 0 && !hasLooked {
		return modelstub.Reply{Text: `{"kind": "tools", "tools": [{"tool": "describe_table", "table": "orders"}]}`}
	}
	sql := fmt.Sprintf("SELECT '%s' AS ticket, count(*) AS orders FROM orders WHERE id <= %d", ticket(n), n)
	if match[1] != "" {
		sql = fmt.Sprintf("SELECT status || ' %s' AS status, count(*) AS orders FROM orders WHERE id <= %d GROUP BY orders.status", ticket(n), n)
	}
	text, _ := json.Marshal(object{"kind": "sql", "sql": sql, "sentence": "", "topic": "", "options": []string{}})
	return modelstub.Reply{Text: string(text)}
}

// demo returns text if the demo serves, whose data is kept apart.
func (r *rig) demo(text string) string {
	if r.config["databases"] != nil {
		return ""
	}
	return text
}

// stored is the path of one of the first replica's own files.
func (r *rig) stored(name string) string {
	return filepath.Join(r.replicas[0].data, r.demo("demo"), name)
}

func (r *rig) openAnswers() (store feedback.Store) {
	var err error
	if r.postgres != nil {
		store, err = postgres.Open(r.Context(), r.postgres.URL("postgres"), r.demo("_demo"))
	} else {
		store, err = sqlite.Open(r.Context(), r.stored("answers.sqlite"))
	}
	must(r, err)
	r.Cleanup(func() { store.Close() })
	return store
}

// query reads one value from one of the first replica's SQLite files.
func (r *rig) query(file, statement string) string { return querySQLite(r, r.stored(file), statement) }

func querySQLite(t testing.TB, path, statement string) (value string) {
	t.Helper()
	uri, err := sqlitefile.URI(path, map[string][]string{"_pragma": {"busy_timeout(10000)"}})
	must(t, err)
	db, err := sql.Open("sqlite", uri)
	must(t, err)
	defer db.Close()
	must(t, db.QueryRowContext(t.Context(), statement).Scan(&value))
	return value
}

func (r *rig) inboxIsEmpty() bool {
	if r.redis != nil {
		return r.redis.Do("hlen", "{footnote"+r.demo(":demo")+":v1:inbox}:items") == "0"
	}
	return r.query("state.sqlite", "SELECT count(*) FROM inbox") == "0"
}

func (r *rig) checkFiles() {
	for _, file := range []string{"state.sqlite", "answers.sqlite", "documents.sqlite"} {
		if verdict := r.query(file, "PRAGMA integrity_check"); verdict != "ok" {
			r.Errorf("%s is damaged: %s", file, verdict)
		}
	}
}

// logged counts how often the replicas have logged a text.
func (r *rig) logged(text string) (n int) {
	for _, p := range r.replicas {
		n += strings.Count(p.log(), text)
	}
	return n
}
