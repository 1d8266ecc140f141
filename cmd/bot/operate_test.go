package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/protobuf/proto"

	"footnote/internal/config"
	"footnote/internal/testkit/chattest"
	"footnote/internal/testkit/slacktest"
	"footnote/internal/testkit/testenv"
	"footnote/rag/ragtest"
)

func TestAnAnswerCanBeFollowedThroughLogsMetricsSpansAndItsTrace(t *testing.T) {
	var spans transcript
	otlp := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var batch collector.ExportTraceServiceRequest
		if body, _ := io.ReadAll(r.Body); proto.Unmarshal(body, &batch) != nil || r.URL.Path != "/v1/traces" || r.Header.Get("X-Team") != "data" {
			t.Errorf("got %s %v", r.URL, r.Header)
			return
		}
		for _, span := range batch.GetResourceSpans()[0].GetScopeSpans()[0].GetSpans() {
			fmt.Fprintf(&spans, "%x %s %v\n", span.GetTraceId(), span.GetName(), span.GetAttributes())
		}
	}))
	defer otlp.Close()
	f := newFolder(t, anyPort+fmt.Sprintf("telemetry: {log_format: json, otlp: {endpoint: %q, headers: {X-Team: data}}}", otlp.URL))
	bot := f.serve()

	const callersTrace = "0123456789abcdef0123456789abcdef"
	_, reply := bot.request("POST /query", `{"question": "What is the total revenue by genre?"}`, "traceparent", "00-"+callersTrace+"-0123456789abcdef-01")
	id := strings.Split(reply, `"`)[3]
	bot.request("GET /made-up", "")
	_, metrics := bot.request("GET /metrics", "")
	f.holds(metrics, `footnote_answers_total{outcome="answered",route="sql"} 1`, `footnote_queries_total{database="store",source="direct"} 1`,
		`footnote_http_requests_total{route="POST /query",status="200"} 1`, `footnote_http_requests_total{route="/",status="404"} 1`, "go_goroutines")
	bot.stop()

	f.holds(spans.String(), callersTrace+" answer", id, callersTrace+" route", callersTrace+" sql")
	if strings.Contains(spans.String()+metrics, "genre") || strings.Contains(bot.stderr.String(), bot.token) {
		t.Errorf("too much is told:\n%s\n%s", &spans, &bot.stderr)
	}
	var about string
	for line := range strings.Lines(bot.stderr.String()) {
		if strings.Contains(line, `"answer":"`+id+`"`) {
			about += line
		}
	}
	f.holds(about, `"msg":"sql statement"`, `"msg":"answered"`)
	_, trace, _ := f.run("", "trace", id)
	f.holds(trace, "http:admin (admin) asked", "Rock", "SELECT")
	_, _, complaint := f.run("", "trace", "unknown")
	f.holds(complaint, "no answer has the id")
}

func TestTheEnvironmentChoosesThePortAndTokens(t *testing.T) {
	f, port := folder{t, t.TempDir()}, fmt.Sprint(testenv.FreePort(t))
	f.run("", "init")
	t.Setenv("PORT", port)
	t.Setenv("API_TOKEN", "for-the-api")
	for _, variable := range []string{"ADMIN_TOKEN", "FOOTNOTE_HOST", "SLACK_BOT_TOKEN", "DISCORD_TOKEN", "REDIS_URL", "STORE_URL", "OTEL_EXPORTER_OTLP_ENDPOINT"} {
		t.Setenv(variable, "") // the real ones are not for tests
	}
	bot := f.serve()
	if bot.url != "http://127.0.0.1:"+port || bot.token != "" {
		t.Errorf("it printed %s", &bot.stdout)
	}
	if status, _ := bot.request("GET /me", ""); status != http.StatusUnauthorized {
		t.Errorf("an empty token got %d", status)
	}
	bot.token = "for-the-api"
	_, me := bot.request("GET /me", "")
	f.holds(me, `"name":"api"`, `"role":"analyst"`)
}

func TestInitWritesAConfigurationThatWorks(t *testing.T) {
	const server = "postgres://me:p$ss\"word@db.example/shop"
	f := folder{t, ragtest.Folder(t, map[string]string{"Sales: 2024.csv": "region,amount\nNorth,7\n", "my notes/a.txt": "Refunds take five days."})}
	sheet := filepath.Join(f.dir, "Sales: 2024.csv")
	if status, _, complaint := f.run("", "init", "--db", sheet+"x"); status != 1 || !strings.Contains(complaint, "cannot be found") {
		t.Errorf("with a missing file: %d %s", status, complaint)
	}
	f.run("", "init", "--db", sheet, "--db", server, "--docs", filepath.Join(f.dir, "my notes"))
	cfg, err := config.Load(config.Flags{File: filepath.Join(f.dir, "config.yaml")})
	if err != nil {
		t.Fatal(err)
	}
	if len(cfg.Databases) != 2 || cfg.Databases[0].URL != sheet || cfg.Databases[1].URL != server || cfg.Documents[0].Name != "my notes" {
		t.Errorf("got %+v and %+v", cfg.Databases, cfg.Documents)
	}
	if written, _ := os.ReadFile(filepath.Join(f.dir, "config.yaml")); strings.Contains(string(written), "db.example") || strings.Contains(string(written), f.dir) {
		t.Errorf("config.yaml cannot be shared:\n%s", written)
	}
	if status, _, complaint := f.run("", "init"); status != 1 || !strings.Contains(complaint, "exists already") {
		t.Errorf("a second time: %d %s", status, complaint)
	}
}

func TestVersionNeedsNoConfiguration(t *testing.T) {
	f := newFolder(t, "not: [valid")
	_, out, _ := f.run("", "version")
	f.holds(out, "footnote ", "go1.")
}

func TestRatingsOverHTTPReachTheReviewChannel(t *testing.T) {
	t.Parallel()
	slack := slacktest.Start(t)
	bot := newFolder(t, anyPort+fmt.Sprintf("slack: {bot_token: %s, app_token: %s, api_url: %q}\nfeedback: {review_channel: 'slack:C%s'}",
		slacktest.BotToken, slacktest.AppToken, slack.URL, chattest.Finance)).serve()
	rate := func(id, rating, comment string) {
		if status, reply := bot.request("POST /feedback", fmt.Sprintf(`{"answer_id": %q, "rating": %q, "comment": %q}`, id, rating, comment)); status != http.StatusOK {
			t.Fatalf("got %d %s", status, reply)
		}
	}

	_, reply := bot.request("POST /query", `{"question": "What is the total revenue by genre?"}`)
	private, board := strings.Split(reply, `"`)[3], slack.Seen()
	rate(private, "up", "")
	board.Await("http:admin nominated", private, "Review page")
	rate(private, "down", "")
	rate(private, "down", "Rock is too high")
	if m := board.Await("http:admin rated an answer down", private); m.Channel != chattest.Finance || len(board.All()) != 2 || board.Count("genre")+board.Count("Rock") > 0 {
		t.Errorf("the channel holds %+v", board.All())
	}

	mentionBot(slack, "How many customers are in Spain?")
	answered := regexp.MustCompile(`msg=answered .*answer=(\S+) .*private=false`)
	chattest.Eventually(t, "the mention is answered", func() bool { return answered.MatchString(bot.stderr.String()) })
	rate(answered.FindStringSubmatch(bot.stderr.String())[1], "down", "some have left")
	board.Await("http:admin rated an answer down", "some have left", "SELECT")
}

func TestServingWarnsOfASensitivePatternThatClosesNothing(t *testing.T) {
	f := newFolder(t, anyPort+"guard: {sensitive: [store.customers.city, customers.country]}")
	log := f.serve().stderr.String()
	if f.holds(log, "guard.sensitive: customers.country names no database"); strings.Contains(log, "customers.city") {
		t.Errorf("a sound pattern is named:\n%s", log)
	}
}
