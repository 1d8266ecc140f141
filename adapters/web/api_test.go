package web

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"footnote/adapters"
	"footnote/agent"
	"footnote/internal/testkit/chattest"
)

func TestAConversation(t *testing.T) {
	s := newSite(t)
	first := s.ask(analyst, byGenre)
	if first.Outcome != agent.Answered || !strings.Contains(first.Text, "Rock") || first.Trace != nil {
		t.Fatalf("%+v", first)
	}
	say := func(text string) reply {
		return s.post(analyst, "/ask", fields{"question": text, "conversation": first.Conversation})
	}
	if next := say("and for Spain?").answer(); !strings.Contains(next.Question, "genre") || next.Conversation != first.Conversation {
		t.Errorf("%+v", next)
	}
	say("Who are our best artists?").expect(200, `"outcome":"clarify"`, "by revenue")
	say("7").expect(200, `"id":""`, "pick a number")
	say("by revenue").expect(200, `"outcome":"answered"`, `"choices"`)
	say("privately: sources").expect(200, `"id":""`, "parcels")

	if again := s.request(analyst, "GET /answers/"+string(first.ID), "").answer(); again.Text != first.Text || again.Conversation != first.Conversation {
		t.Errorf("%+v", again)
	}
	s.request(analyst, "GET /sources", "").expect(200, `"name":"briefs"`)
	s.request(analyst, "GET /me", "").expect(200, `"role":"analyst"`, `"admin":false`)
}

func TestCallersAreKeptApart(t *testing.T) {
	s := newSite(t)
	mine := s.post(analyst, "/query", fields{"question": byGenre, "conversation": "shared"}).answer()
	for _, name := range []string{"shared", "../analyst/shared", "http:analyst/shared"} {
		s.post(colleague, "/query", fields{"question": "and for Spain?", "conversation": name}).expect(200).lacks("by genre for Spain")
	}
	s.post(analyst, "/query", fields{"question": "and for Spain?", "conversation": "shared"}).expect(200, "by genre for Spain")

	unknown := s.request(colleague, "GET /answers/none", "").expect(404).body
	for _, route := range []string{"GET /answers/%s", "GET /answers/%s/csv/1", "POST /answers/%s/think", "POST /answers/%s/correct", "DELETE /feedback/%s"} {
		s.request(colleague, fmt.Sprintf(route, mine.ID), `{"sql": "SELECT 1"}`).expect(404, unknown)
	}
	s.post(colleague, "/feedback", fields{"answer_id": mine.ID, "rating": "up"}).expect(404, unknown)
	s.post(analyst, "/feedback", fields{"answer_id": mine.ID, "rating": "down", "comment": "too low"}).expect(200)
	s.request(colleague, "GET /feedback/summary", "").expect(200, `"down":1`).lacks("genre")
	s.request(admin, "GET /feedback/summary", "").expect(200, "genre", "too low")
}

func TestEveryRouteChecksItsCaller(t *testing.T) {
	s := newSite(t)
	var open []string
	for _, r := range routes() {
		route := strings.NewReplacer("{id}", "x", "{n}", "1").Replace(r.pattern)
		if r.open == anyone {
			open = append(open, route)
			continue
		}
		for _, token := range []string{"", "wrong", "Admin"} {
			if got := s.request(token, route, "{}").expect(401); got.header.Get("WWW-Authenticate") == "" {
				t.Errorf("%s does not say how to sign in", route)
			}
		}
		if r.open == admins {
			s.request(analyst, route, "{}").expect(403, "admin")
		}
		if !strings.HasPrefix(route, "GET") {
			s.request(admin, route, "{}", "Sec-Fetch-Site", "cross-site").expect(403, "other sites")
		}
	}
	if got := strings.Join(open, ", "); got != "GET /health, GET /livez, GET /openapi.json" {
		t.Errorf("open to anyone: %s", got)
	}
	if got := s.request("", "OPTIONS /query", "", "Origin", "https://elsewhere.example").expect(405); got.header.Get("Access-Control-Allow-Origin") != "" {
		t.Error("another origin is let in")
	}
}

func TestBadRequestsAreExplained(t *testing.T) {
	s := newSite(t)
	for body, says := range map[string]string{
		``:                                          "JSON object",
		`["a"]`:                                     "JSON object",
		`{"question": "a"`:                          "not understood",
		`{"question": "a"} {}`:                      "nothing after it",
		`{"question": " "}`:                         "needs a question",
		`{"question": 7}`:                           "question must be a string",
		`{"query": "a"}`:                            `unknown field \"query\"`,
		"{\"question\": \"caf\xe9\"}":               "not UTF-8",
		`{"question": "a", "debug": "yes"}`:         "debug must be true or false",
		`{"question": "a", "maxRows": 1.5}`:         "maxRows must be a whole number",
		`{"question": "a", "max_rows": -1}`:         "1 or more",
		`{"question": "a", "database": "hr"}`:       `no database named \"hr\"`,
		`{"question": "a", "conversation": "a\nb"}`: "one line",
		`{"question": "` + strings.Repeat("é", 4001) + `"}`: "4001 characters",
	} {
		s.request(analyst, "POST /query", body).expect(400, says)
	}
	s.request(analyst, "POST /query", "\ufeff{\"question\": \"help\"}\r\n").expect(200)
	s.post(analyst, "/query", fields{"question": strings.Repeat("a", maxBody)}).expect(413, "64 KB")
	s.request(analyst, "GET /nowhere", "").expect(404, "/docs")
	if got := s.request(analyst, "GET /query", "").expect(405); got.header.Get("Allow") != "POST" {
		t.Errorf("Allow: %s", got.header.Get("Allow"))
	}
	s.post(analyst, "/feedback", fields{"rating": "up"}).expect(400, "answer_id")
	s.post(analyst, "/feedback", fields{"answer_id": "x", "rating": "meh"}).expect(400, "rating")
	s.request(admin, "GET /feedback/answers?limit=0", "").expect(400, "limit")
	s.post(admin, "/bench", fields{"cases": 501}).expect(400, "from 1 to 500")
}

func TestMaxRowsOnlyLowersTheCap(t *testing.T) {
	s := newSite(t)
	for _, c := range []struct {
		body fields
		rows int
	}{{fields{}, 50}, {fields{"max_rows": 3}, 3}, {fields{"maxRows": 4}, 4}, {fields{"max_rows": 9, "maxRows": 2}, 2}, {fields{"max_rows": 5000}, 50}} {
		c.body["question"] = "What is the revenue by customer?"
		if q := s.post(analyst, "/query", c.body).answer().Queries[0]; len(q.Rows) != c.rows || !q.Truncated {
			t.Errorf("%v gave %d rows", c.body, len(q.Rows))
		}
	}
}

func TestDebugShowsPromptsOnlyToAdmins(t *testing.T) {
	s := newSite(t)
	body := fields{"question": forTheModel, "database": "parcels", "debug": true}
	s.post(admin, "/query", body).expect(200, `"name":"model"`, `"prompt"`)
	s.post(analyst, "/query", body).expect(200, `"name":"model"`).lacks(`"prompt"`)
}

func TestAStreamEndsWithTheAnswerAsPeopleReadIt(t *testing.T) {
	s := newSite(t)
	got := s.post(analyst, "/query", fields{"question": byGenre}, "Accept", ndjson).expect(200, `"name":"sql"`, `["Rock","$5,686.41"]`, `"kind":"bars"`)
	if lines := strings.Split(strings.TrimSpace(got.body), "\n"); !strings.HasPrefix(lines[0], `{"step"`) || !strings.HasPrefix(lines[len(lines)-1], `{"answer"`) {
		t.Errorf("got %s", got.body)
	}
}

func TestWhatFollowsAnAnswer(t *testing.T) {
	s := newSite(t)
	first := s.ask(admin, bySupplier)
	path := "/answers/" + string(first.ID)
	if got := s.request(admin, "GET "+path+"/csv/1", "").expect(200, "\n'=1+1,20\n"); !strings.Contains(got.header.Get("Footnote-Note"), "3 rows") {
		t.Errorf("got %v", got.header)
	}
	s.request(admin, "GET "+path+"/csv/2", "").expect(404)
	s.request(admin, "POST "+path+"/think", "").expect(200, `"source":"model"`)
	s.post(admin, path+"/correct", fields{"sql": "DELETE FROM parcels"}).expect(200, `"outcome":"refused"`)
	mended := s.post(admin, path+"/correct", fields{"sql": "SELECT supplier, MAX(weight) FROM parcels GROUP BY supplier"}).answer()

	s.request(admin, "GET /feedback/answers?rating=down&days=1", "").expect(200, bySupplier, `"approvable":true`)
	s.request(admin, "DELETE /feedback/"+string(first.ID), "").expect(200)
	s.request(admin, "GET /feedback/answers", "").expect(200, `"answers":[]`)

	s.post(analyst, "/verified", fields{"answer_id": mended.ID}).expect(403, "verify")
	id := strings.Split(s.post(admin, "/verified", fields{"answer_id": mended.ID}).expect(200).body, `"`)[3]
	s.post(analyst, "/query", fields{"question": bySupplier}).expect(200, `"source":"verified"`, "MAX(weight)")
	s.request(admin, "GET /verified", "").expect(200, `"uses":1`)
	s.request(admin, "POST /verified/"+id+"/approve", "").expect(200)
	s.request(admin, "DELETE /verified/"+id, "").expect(200)
	s.post(analyst, "/query", fields{"question": bySupplier}).expect(200, `"source":"direct"`)
}

func TestRatesAreBounded(t *testing.T) {
	s := newSite(t, func(_ *Config, flow *adapters.Config) { flow.Limits.QuestionsPerMinute = 1 })
	s.ask(analyst, "help")
	for _, accept := range []string{"application/json", ndjson} {
		if got := s.post(analyst, "/query", fields{"question": "help"}, "Accept", accept).expect(429, "a minute"); got.header.Get("Retry-After") == "" {
			t.Error("no Retry-After")
		}
	}
	s.ask(colleague, "help")

	busy := new(caller)
	for range requestsPerMinute {
		if err := busy.checkRate(); err != nil {
			t.Fatal(err)
		}
	}
	if refused := refusalIn(busy.checkRate()); refused == nil || refused.Status != http.StatusTooManyRequests {
		t.Errorf("got %v", refused)
	}
}

func TestTheQueueIsBoundedAndKeepsAConversationInOrder(t *testing.T) {
	q, entered, release := newQueue(4, 3), make(chan string, 3), make(chan struct{})
	var all sync.WaitGroup
	for _, conversation := range []string{"a", "a", "b"} {
		all.Go(func() {
			_ = q.do(t.Context(), conversation, func() error { entered <- conversation; <-release; return nil })
		})
	}
	if first, second := <-entered, <-entered; first == second {
		t.Errorf("two questions of %q are in hand", first)
	}
	chattest.Eventually(t, "the third question waits", func() bool {
		q.mu.Lock()
		defer q.mu.Unlock()
		return q.held == 3
	})
	if refused := refusalIn(q.do(t.Context(), "c", nil)); refused == nil || refused.Status != http.StatusServiceUnavailable {
		t.Errorf("a fourth got %v", refused)
	}
	close(release)
	if all.Wait(); len(entered) != 1 || len(q.lanes) != 0 {
		t.Errorf("%d more entered, and %d lanes are left", len(entered), len(q.lanes))
	}
}

func TestHealthSaysMoreToThoseWhoMayKnowMore(t *testing.T) {
	s := newSite(t)
	s.request("", "GET /health", "").expect(200, `{"status":"ok"}`)
	s.outage.Store(true)
	s.request("", "GET /health", "").expect(503, `{"status":"down"}`)
	s.request(analyst, "GET /health", "").expect(503, `"down":["model"]`).lacks("expired")
	s.request(admin, "GET /health", "").expect(503, "expired")
	s.request("wrong", "GET /health", "").expect(401)
	s.request("", "GET /livez", "").expect(200)
	s.request(analyst, "GET /metrics", "").expect(200, `footnote_dependency_up{dependency="model"} 0`)
}

func TestTheLab(t *testing.T) {
	s := newSite(t)
	s.post(admin, "/compare", fields{"question": bySupplier}).expect(200, `"contestant":"routed"`, `"source":"direct"`, `"contestant":"standard"`, `"source":"model"`)
	s.request(admin, "GET /bench/plan?cases=100&compare=true", "").expect(200, `"cases":3`, `"model_calls":6`, `"cost_usd"`)
	s.post(admin, "/bench", fields{"cases": 5, "compare": true, "judge": true}).expect(200, `"done":6,"of":6`, `"accuracy":{"met":3,"of":3,`, `"judged"`)
	s.request(admin, "GET /feedback/summary", "").expect(200, `"answers":0`)

	s.post(admin, "/calibrate", fields{"answers": 5}).expect(409, "No answer has a rating")
	s.post(analyst, "/feedback", fields{"answer_id": s.ask(analyst, bySupplier).ID, "rating": "down"}).expect(200)
	s.post(admin, "/calibrate", fields{"answers": 5}).expect(200, `"agreement":{"met":0,"of":1,`)
}
