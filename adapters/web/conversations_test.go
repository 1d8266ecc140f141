package web

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"
	"time"

	"footnote/adapters"
	"footnote/adapters/internal/flowtest"
	"footnote/agent"
	"footnote/feedback"
	"footnote/internal/access"
)

func (s *site) askIn(conversation, question string) reply {
	s.Helper()
	return s.post(analyst, "/query", fields{"question": question, "conversation": conversation})
}

func TestConversationsAreListedAndPaged(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const odd = "../a b/é?"
	s.askIn(odd, byGenre).expect(200)
	s.askIn("second", bySupplier).expect(200)
	last := s.askIn(odd, "and for Spain?").answer()

	var page struct{ Conversations []feedback.Conversation }
	first := s.request(analyst, "GET /conversations?limit=1", "").expect(200, `"conversation":"`+odd, byGenre, `"more":true`)
	flowtest.Must(t, json.Unmarshal([]byte(first.body), &page))
	before := url.QueryEscape(page.Conversations[0].At.Format(time.RFC3339Nano))
	s.request(analyst, "GET /conversations?before="+before, "").expect(200, `"conversation":"second"`, `"more":false`).lacks(odd)
	s.request(analyst, "GET /conversations?before=yesterday", "").expect(400, "before must be a time")

	turns := "GET /answers?limit=1&conversation=" + url.QueryEscape(odd)
	s.request(analyst, turns, "").expect(200, string(last.ID), "and for Spain?", `"more":true`)
	s.request(analyst, "GET /answers", "").expect(400, "Name the conversation")
	for _, other := range []string{colleague, admin} {
		s.request(other, "GET /conversations", "").expect(200, `"conversations":[]`)
		s.request(other, turns, "").expect(200, `"answers":[]`)
	}
}

func TestAConversationCarriesOnAfterItsStateHasGone(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for _, name := range []string{"filter", "redraw"} {
		s.askIn(name, byGenre).expect(200)
	}
	s.askIn("unclear", "Who are our best artists?").expect(200, `"outcome":"clarify"`)
	s.request(analyst, "POST /files?conversation=file&name=kilns.csv", "site,firings\nLeeds,4\nYork,38\n").expect(200)
	s.askIn("file", "total firings").expect(200, "42")
	s.request(analyst, "GET /answers?conversation=file", "").expect(200, `"files":["kilns.csv"]`)

	s.restart()
	s.post(colleague, "/query", fields{"question": "and for Spain?", "conversation": "filter"}).expect(200).lacks("genre for Spain")
	s.askIn("filter", "and for Spain?").expect(200, `"outcome":"answered"`, "by genre for Spain")
	s.askIn("redraw", "show that as a percentage").expect(200, `"outcome":"answered"`, `"shares":true`)
	s.askIn("unclear", "by revenue").expect(200, "no longer open")
	s.request(analyst, "GET /answers?conversation=file", "").expect(200, "total firings", `"files":[]`)
	s.askIn("file", "and for York?").expect(200, "kilns.csv", "attach it again")
}

func TestAFailedCorrectionLeavesTheLastAnswerToFollowUp(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	first := s.askIn("c", byGenre).answer()
	s.post(analyst, "/answers/"+string(first.ID)+"/correct", fields{"sql": "SELEC 1"}).expect(200).lacks(`"outcome":"answered"`)
	s.askIn("c", "and for Spain?").expect(200, "by genre for Spain", `"source":"direct"`)
}

// withRoles adds a caller for each role, under the role's name.
func withRoles(t *testing.T, roles ...access.Role) func(*Config, *adapters.Config) {
	return func(config *Config, flow *adapters.Config) {
		members := []access.Membership{{Role: config.Callers[0].Role}, {Role: config.Callers[1].Role}}
		for _, role := range roles {
			config.Callers, members = append(config.Callers, Caller{role.Name, role.Name, role}), append(members, access.Membership{Role: role})
		}
		var err error
		flow.Directory, err = access.NewDirectory(members, access.AnalystRole, nil)
		flowtest.Must(t, err)
	}
}

func limitedRoles(t *testing.T) func(*Config, *adapters.Config) {
	orders, err := access.ParsePattern("store.orders")
	flowtest.Must(t, err)
	paid, err := access.ParseRowRule("store.orders", "status = 'paid'")
	flowtest.Must(t, err)
	return withRoles(t, access.Role{Name: "denied", Deny: []access.Pattern{orders}}, access.Role{Name: "filtered", Rows: []access.RowRule{paid}})
}

func TestASharedAnswerIsShownToThoseWhoWouldGetTheSame(t *testing.T) {
	t.Parallel()
	s := newSite(t, limitedRoles(t))
	path := "/answers/" + string(s.askIn("secret plans", byGenre).answer().ID)
	s.request(colleague, "GET "+path, "").expect(404)
	for _, other := range []string{colleague, admin} {
		s.request(other, "POST "+path+"/share", "").expect(404)
	}
	s.request(analyst, "POST "+path+"/share", "").expect(200, `"shared":true`)
	s.request(colleague, "GET "+path, "").expect(200, "Rock", `"why":""`).lacks("secret plans")
	s.request(colleague, "GET "+path, "", "Accept", ndjson).expect(200, `"asker":"analyst"`)
	s.request("", "GET "+path, "").expect(401)
	for _, limited := range []string{"denied", "filtered"} {
		s.request(limited, "GET "+path, "").expect(403, "not open to you").lacks("Rock")
	}
	for _, route := range []string{"POST " + path + "/think", "GET " + path + "/csv/1", "DELETE " + path + "/share"} {
		s.request(colleague, route, "").expect(404)
	}
	s.request(analyst, "DELETE "+path+"/share", "").expect(200, `"shared":false`)
	s.request(colleague, "GET "+path, "").expect(404)

	share := func(token string, a agent.Answer) reply {
		return s.request(token, "POST /answers/"+string(a.ID)+"/share", "")
	}
	partial := s.ask("filtered", byGenre)
	share("filtered", partial).expect(200)
	s.request(analyst, "GET /answers/"+string(partial.ID), "").expect(403)

	closed := s.ask(admin, boardQuestion)
	share(admin, closed).expect(200)
	s.request(admin, "GET /answers/"+string(closed.ID)+"/passages/1", "").expect(200, "Lisbon")
	for _, route := range []string{"", "/passages/1"} {
		s.request(analyst, "GET /answers/"+string(closed.ID)+route, "").expect(403).lacks("Lisbon")
	}

	share(analyst, s.ask(analyst, "Who are our best artists?")).expect(409, "Only an answer that rests on")
	s.request(analyst, "POST /files?conversation=file&name=kilns.csv", "site,firings\nLeeds,4\nYork,38\n").expect(200)
	share(analyst, s.askIn("file", "total firings").answer()).expect(409, "attached file")
}

func TestAPassageIsReadUnderTheReadersRights(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	path := "GET /answers/" + string(s.ask(analyst, packingQuestion).ID) + "/passages/"
	s.request(analyst, path+"1", "").expect(200, `before shipping.","quoted":true`)
	s.request(admin, path+"1", "").expect(200)
	s.request(colleague, path+"1", "").expect(404)
	s.request(analyst, path+"7", "").expect(404, "no such passage")

	s.request(analyst, "POST /files?conversation=file&name=kilns.txt", "The kilns in York are fired\nevery Thursday at dawn.").expect(200)
	path = "GET /answers/" + string(s.askIn("file", "When are the kilns in York fired?").answer().ID) + "/passages/1"
	s.request(analyst, path, "").expect(200, `Thursday at dawn.","quoted":true`)
	s.request(admin, path, "").expect(409, "attached")
	s.restart()
	s.request(analyst, path, "").expect(409, "no longer kept")
}

func TestAnExportIsNamedAfterItsQuestion(t *testing.T) {
	day := time.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC)
	for question, want := range map[string]string{
		"Revenue by year?":         "revenue-by-year-2026-03-02.csv",
		"../Umsätze \"2025\"\r\n":  "umsätze-2025-2026-03-02.csv",
		"?!":                       "result-2026-03-02.csv",
		strings.Repeat("売上", 2000): strings.Repeat("売上", 28) + "-2026-03-02.csv",
	} {
		if got := exportName(agent.Answer{Question: question}, "1", day); got != want {
			t.Errorf("%.20q gave %s", question, got)
		}
	}
	if got := exportName(agent.Answer{Question: "Why?", Queries: make([]agent.Query, 2)}, "2", day); got != "why-2-2026-03-02.csv" {
		t.Errorf("got %s", got)
	}
}
