package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"footnote/adapters"
	"footnote/adapters/internal/flowtest"
	"footnote/agent"
	"footnote/eval"
	"footnote/feedback"
	"footnote/internal/access"
	"footnote/internal/catalog"
	"footnote/internal/demo"
	"footnote/internal/health"
	"footnote/internal/schedule"
	"footnote/internal/telemetry"
	"footnote/llm"
	"footnote/llm/llmtest"
	"footnote/rag"
	"footnote/rag/ragtest"
	ragsqlite "footnote/rag/sqlite"
	"footnote/sql"
	"footnote/sql/sheet"
	"footnote/sql/sqlite"
)

// Each caller's token is its name.
const admin, analyst, colleague = "admin", "analyst", "colleague"

// trap is in a row, a document, a case and what the models write. A page that
// took it for markup would hold an image.
const trap = `<img src=x onerror="window.sprung=true">`

const (
	byGenre         = "What is the total revenue by genre?"
	bySupplier      = "What is the total weight by supplier?"
	notInTheData    = "Who painted the <b>lobby</b>?"
	packingQuestion = "How is fragile glassware wrapped before shipping?"
	// boardQuestion is answered by a document that only admins may read.
	boardQuestion = "Where will the directors open the new depot?"
	// forTheModel is beyond the compiler of direct answers.
	forTheModel = "Which supplier has an unusually heavy share of the weight?"
)

// A site is a server with a real agent on the demo and on a spreadsheet.
type site struct {
	*testing.T
	url       string
	flow      *adapters.Flow
	schedules adapters.Schedules
	answers   feedback.Store
	// restart starts the server anew at the same address. Only the answer log is kept.
	restart func(adjust ...func(*Config, *adapters.Config))
	// script, when set, writes the model's replies.
	script atomic.Pointer[func(llm.Request) (string, error)]
	// modelGate, when set, holds the model up until it is closed.
	modelGate atomic.Pointer[chan struct{}]
	// outage makes the model's health check fail.
	outage atomic.Bool
}

func newSite(t *testing.T, adjust ...func(*Config, *adapters.Config)) *site {
	s, bot := &site{T: t}, flowtest.New(t, "")
	log := bot.Config.Log
	answering := s.agent(bot.Config.Answers, log)
	bot.Config.Agent, bot.Config.Files = answering, answering
	s.schedules = adapters.Schedules{Store: schedule.DeskIn(bot.Config.Answers).Store, Runner: answering, MinInterval: 15 * time.Minute, PerPerson: 5}
	bot.Config.Schedules = s.schedules
	checks := []health.Check{{Name: "store", Probe: bot.Config.Answers.Ping}, {Name: "model", Probe: func(context.Context) error {
		if s.outage.Load() {
			return errors.New("the key has expired")
		}
		return nil
	}}}
	monitor := health.New(health.Options{Timeout: time.Minute, Log: log}, checks...)
	config := Config{
		Callers: []Caller{
			{admin, admin, access.Role{Name: access.AdminRole, Admin: true, Verify: true}},
			{analyst, analyst, access.Role{Name: access.AnalystRole}},
			{colleague, colleague, access.Role{Name: access.AnalystRole}},
		},
		Agent: answering, Passages: answering, Desk: feedback.Desk{Store: bot.Config.Answers, Agent: answering}, Lab: lab(answering, bot.Config.Answers),
		Databases: []string{demo.Name, "parcels"}, Workers: 8, Waiting: 100, Location: time.UTC,
		Health: monitor, Metrics: telemetry.NewMetrics("test").Handler(monitor), Log: log,
	}
	var handler atomic.Pointer[http.Handler]
	s.answers, s.restart = bot.Config.Answers, func(adjust ...func(*Config, *adapters.Config)) {
		for _, change := range adjust {
			change(&config, &bot.Config)
		}
		server, process := New(config), flowtest.New(t, "")
		process.Config = bot.Config
		s.flow = process.Flow(server)
		handler.Store(new(server.Handler(s.flow)))
	}
	s.restart(adjust...)
	listening := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { (*handler.Load()).ServeHTTP(w, r) }))
	t.Cleanup(listening.Close)
	s.url = listening.URL
	return s
}

func (s *site) agent(approvals agent.Approvals, log *slog.Logger) *agent.Agent {
	dir := ragtest.Folder(s, map[string]string{
		"parcels.csv":       "supplier,weight\n\"" + strings.ReplaceAll(trap, `"`, `""`) + "\",30\n=1+1,20\nAcme,5\nAcme,7\n",
		"notes/packing.txt": "Fragile glassware is wrapped in recycled cardboard " + trap + " before shipping.",
		"notes/returns.md":  "# Returns\n\n## Crates\n\nKeep the receipt. A damaged crate may be returned within 30 days. Carriage is free.\n\n## Money\n\nRefunds take a week.",
		"board/minutes.txt": "The directors will open the new depot in Lisbon.",
	})
	paths, err := demo.Install(s.Context(), dir)
	flowtest.Must(s, err)
	store, err := sqlite.Open(paths.Database)
	flowtest.Must(s, err)
	parcels, err := sheet.Open(filepath.Join(dir, "parcels.csv"), sheet.Options{})
	flowtest.Must(s, err)
	options := agent.Options{
		CacheDir: s.TempDir(),
		Files: agent.FileReaders{OpenIndex: ragsqlite.Open, IsTable: sheet.IsTable, OpenTables: func(path, cacheDir string) (sql.Engine, error) {
			return sheet.Open(path, sheet.Options{CacheDir: cacheDir})
		}},
		Model: gated{llmtest.Func(scripted), s}, Router: agent.RouterOptions{LocalOnly: true}, Approvals: approvals, MaxRows: 50, Log: log,
		Library: ragtest.Open(s, rag.Options{Sources: []rag.Source{
			{Name: "briefs", Path: paths.Briefs}, {Name: "notes", Path: filepath.Join(dir, "notes")},
			{Name: "board", Path: filepath.Join(dir, "board"), Roles: []string{access.AdminRole}},
		}}),
		Databases: []agent.Database{
			{DB: sql.New(demo.Name, store, sql.Options{Logger: log}), Catalog: catalog.Path(paths.CatalogDir, demo.Name)},
			{DB: sql.New("parcels", parcels, sql.Options{Logger: log}), Catalog: catalog.Path(dir, "parcels")},
		},
	}
	for _, db := range options.Databases {
		s.Cleanup(func() { db.Close() })
	}
	answering, err := agent.New(options)
	flowtest.Must(s, err)
	return answering
}

// scripted knows one query. It cannot word an answer, so documents are quoted.
func scripted(req llm.Request) (string, error) {
	const query = "SELECT supplier, SUM(weight) AS weight FROM parcels GROUP BY supplier ORDER BY 2 DESC"
	lines := strings.Split(strings.TrimSpace(llmtest.Prompt(req)), "\n")
	_, question, _ := strings.Cut(lines[len(lines)-1], ": ")
	switch known := strings.Contains(question, "supplier"); {
	case req.Name == "follow_up":
		return fmt.Sprintf(`{"question": %q}`, question), nil
	case req.Name == "standard" && known:
		return "```sql\n" + query + "\n```", nil
	case req.Name == "standard":
		return "NO DATA", nil
	case req.Name == "sql" && known:
		return `{"kind": "sql", "sql": "` + query + `"}`, nil
	case req.Name == "sql":
		return `{"kind": "no_data"}`, nil
	}
	return "", &llm.Error{Fault: llm.Empty, Advice: "The model wrote nothing."}
}

type gated struct {
	llm.Model
	site *site
}

func (g gated) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	if gate := g.site.modelGate.Load(); gate != nil {
		select {
		case <-*gate:
		case <-ctx.Done():
		}
	}
	if script := g.site.script.Load(); script != nil {
		g.Model = llmtest.Func(*script)
	}
	reply, err := g.Model.Complete(ctx, req)
	reply.Usage.CostUSD = float64(reply.Usage.InputTokens) / 1e6
	return reply, err
}

// holdModel makes the model wait until the returned function is called.
func (s *site) holdModel() (release func()) {
	gate := make(chan struct{})
	s.modelGate.Store(&gate)
	return func() { close(gate) }
}

// dear costs 5 cents a call.
type dear struct{ llm.Model }

func (d dear) Complete(ctx context.Context, req llm.Request) (llm.Reply, error) {
	reply, err := d.Model.Complete(ctx, req)
	reply.Usage.CostUSD = 0.05
	return reply, err
}

// lab has a judge that passes everything.
func lab(answering *agent.Agent, store feedback.Store) Lab {
	verdict, _ := json.Marshal(map[string]any{"reason": trap, "correctness": 5, "hallucination": 5, "helpfulness": 5})
	const gold = "SELECT supplier, SUM(weight) FROM parcels GROUP BY supplier"
	cases := []eval.Case{
		{ID: "1", Question: bySupplier, Route: "sql", Database: "parcels", GoldSQL: []string{gold}, Tier: trap},
		{ID: "2", Question: "How many orders are there?", Route: "sql", Database: demo.Name, GoldSQL: []string{"SELECT COUNT(*) FROM orders"}},
		{ID: "3", Question: notInTheData, Route: "unanswerable"},
	}
	return Lab{
		Agent: answering, Model: "scripted", InputUSD: 1, OutputUSD: 4, JudgeModel: "dear", JudgePrice: eval.Price{Input: 20, Output: 100},
		Cases: func() ([]eval.Case, error) { return cases, nil },
		Judge: func() (*eval.Judge, error) { return &eval.Judge{Model: dear{llmtest.Script(string(verdict))}}, nil },
		Rated: func(ctx context.Context, _ int) (rated []eval.Rated, err error) {
			for entry, err := range store.Entries(ctx, feedback.Filter{Rating: feedback.Down}) {
				if err != nil {
					return nil, err
				}
				rated = append(rated, eval.Rated{Answer: entry.Answer, Down: 1})
			}
			return rated, nil
		},
	}
}

// A reply has been checked against the OpenAPI file.
type reply struct {
	*testing.T
	status int
	header http.Header
	body   string
}

// request takes a route such as "GET /me", and headers as names and values in turn.
func (s *site) request(token, route, body string, headers ...string) reply {
	s.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequestWithContext(s.Context(), method, s.url+path, strings.NewReader(body))
	flowtest.Must(s, err)
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	flowtest.Must(s, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	flowtest.Must(s, err)
	r := reply{s.T, response.StatusCode, response.Header, string(data)}
	r.conform(request)
	return r
}

// expect fails unless the reply has the status, and holds each of the texts.
func (r reply) expect(status int, texts ...string) reply {
	r.Helper()
	for _, text := range append(texts, "") {
		if r.status != status || !strings.Contains(r.body, text) {
			r.Fatalf("got %d %.2000s\nwant %d with %q", r.status, r.body, status, text)
		}
	}
	return r
}

func (r reply) lacks(text string) {
	r.Helper()
	if strings.Contains(r.body, text) {
		r.Errorf("%q is in %.2000s", text, r.body)
	}
}

type fields = map[string]any

func (s *site) post(token, path string, body fields, headers ...string) reply {
	s.Helper()
	data, err := json.Marshal(body)
	flowtest.Must(s, err)
	return s.request(token, "POST "+path, string(data), headers...)
}

func (r reply) answer() (a agent.Answer) {
	r.Helper()
	flowtest.Must(r, json.Unmarshal([]byte(r.expect(http.StatusOK).body), &a))
	return a
}

func (s *site) ask(token, question string) agent.Answer {
	s.Helper()
	return s.post(token, "/query", fields{"question": question}).answer()
}
