package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"footnote/agent"
	"footnote/eval"
	"footnote/feedback"
	"footnote/feedback/sqlite"
	"footnote/internal/testkit/chattest"
	"footnote/internal/testkit/discordtest"
	"footnote/internal/testkit/slacktest"
	"footnote/internal/testkit/testdb"
	"footnote/internal/testkit/testenv"
	"footnote/rag/ragtest"
)

const (
	netQuestion = "What is the net amount of our sales once refunds are knocked off?"
	netSQL      = "SELECT sum(amount - refund) AS net FROM sales WHERE amount > 0"
	// The model sums the wrong column.
	wrongFigure, rightFigure = "net: 777 [1]", "net: 6,993 [1]"
)

// A school is a folder whose bot has a model that gets netQuestion wrong.
type school struct {
	folder
	modelCalls *atomic.Int64
}

func newSchool(t *testing.T, settings string) school {
	s := school{modelCalls: new(atomic.Int64)}
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		s.modelCalls.Add(1)
		fmt.Fprint(w, `{"choices": [{"finish_reason": "stop", "message": {"role": "assistant", "content": "SELECT sum(refund) AS net FROM sales"}}]}`)
	}))
	t.Cleanup(model.Close)
	s.folder = folder{t, ragtest.Folder(t, map[string]string{
		"sales.csv": "region,amount,refund\nNorth,1110,111\nNorth,2220,222\nSouth,4440,444\n",
		"config.yaml": fmt.Sprintf(`
databases: [{name: shop, url: sales.csv}]
model: {base_url: %q}
router: {decider: none}
http: {listen: "127.0.0.1:%d"}
access: {roles: {admin: {members: ["slack:U%[3]s", "discord:%[3]s"]}}}
%s`, model.URL, testenv.FreePort(t), chattest.Manager, settings),
	})}
	return s
}

func (s school) serve() {
	ctx, stop := context.WithCancel(s.Context())
	var serving sync.WaitGroup
	serving.Go(func() {
		if run(ctx, []string{"--config", filepath.Join(s.dir, "config.yaml"), "serve"}, strings.NewReader(""), s.Output(), s.Output()) != 0 {
			s.Error("bot serve failed")
		}
	})
	s.Cleanup(func() { stop(); serving.Wait() })
}

// says runs a command that must succeed and print texts in order.
func (s school) says(stdin, command string, texts ...string) string {
	s.Helper()
	status, out, errs := s.run(stdin, strings.Fields(command)...)
	rest := strings.ToLower(out)
	for _, text := range texts {
		var found bool
		if _, rest, found = strings.Cut(rest, strings.ToLower(text)); !found || status != 0 {
			s.Fatalf("bot %s: status %d, and no %q in:\n%s%s", command, status, text, out, errs)
		}
	}
	return out
}

func TestAWrongAnswerIsCorrectedApprovedAndWithdrawn(t *testing.T) {
	onSlack := func(t *testing.T, settings string) {
		server := slacktest.Start(t)
		s := newSchool(t, fmt.Sprintf("slack: {bot_token: %s, app_token: %s, api_url: %q}\n%s", slacktest.BotToken, slacktest.AppToken, server.URL, settings))
		s.serve()
		s.teachIn(server, "Person U"+chattest.Manager)
	}
	t.Run("slack", func(t *testing.T) { onSlack(t, "") })
	t.Run("slack with PostgreSQL", func(t *testing.T) { onSlack(t, fmt.Sprintf("store: {url: %q}", testdb.Postgres(t).URL("postgres"))) })
	t.Run("discord", func(t *testing.T) {
		server := discordtest.Start(t)
		s := newSchool(t, fmt.Sprintf("discord: {token: %s, guilds: [%s], message_content: true, api_url: %q}", discordtest.Token, discordtest.Guild, server.URL))
		s.serve()
		chattest.Eventually(t, "the bot logs in", func() bool { return server.Logins() > 0 })
		s.teachIn(server, "user"+chattest.Manager)
	})
	t.Run("terminal", func(t *testing.T) {
		s := newSchool(t, "")
		s.says(netQuestion+"\n/bad\nreason: it sums refunds\nsql: "+netSQL+"\n/approve\n", "chat",
			wrongFigure, "sql: SELECT …", "kept your reason", rightFigure, "Approved by", netQuestion, netSQL)
		s.modelCalls.Store(0)
		s.says("please "+strings.ToUpper(netQuestion)+"\n/withdraw\n", "chat", rightFigure, "approved by terminal:", "Withdrawn", "1 answer")
		if calls := s.modelCalls.Load(); calls != 0 {
			t.Errorf("the verified answer took %d model calls", calls)
		}
		s.says(netQuestion+"\n", "chat", wrongFigure)
		s.says("", "feedback", "Answers: 4. Rated up: 0. Rated down: 1.", "it sums refunds")
	})
}

func (s school) teachIn(chat chattest.Chat, approver string) {
	board := chat.Seen()
	thread := mentionBot(chat, netQuestion)
	chat.React(chattest.Analyst, board.Await(wrongFigure[1:]), "👎", true)
	board.Await("sql: SELECT …")
	replyIn(chat, thread, "```"+netSQL+"```")
	fixed := board.Await(rightFigure[1:], "correction")

	chat.React(chattest.Manager, fixed, "📌", true)
	if shown := board.Await("Approved by "+approver, netQuestion, netSQL); shown.Thread != thread || shown.OnlyFor != "" {
		s.Errorf("the approval is not shown in the thread: %+v", shown)
	}
	s.modelCalls.Store(0)
	chat.Say(chattest.Words{Person: chattest.Colleague, Channel: chattest.General, Mention: chattest.Bot, Text: "please " + strings.ToUpper(netQuestion)})
	again := board.Await(rightFigure[1:], "approved by "+approver)
	if calls := s.modelCalls.Load(); calls != 0 {
		s.Errorf("the verified answer took %d model calls", calls)
	}
	chat.Click(chattest.Colleague, again, "Withdraw")
	board.Await("Only a role with verify")

	chat.React(chattest.Manager, fixed, "📌", false)
	board.Await("Withdrawn", "1 answer")
	board.Until("the mark", func(m chattest.Message) bool {
		return m.ID == again.ID && strings.Contains(m.Text, "has been withdrawn") && !strings.Contains(m.Text, "approved by")
	})
	mentionBot(chat, netQuestion)
	board.Await(wrongFigure[1:])
	s.says("", "feedback export --all", `"approval_withdrawn":true`, `"corrects":`, `"rating":"down"`)
}

func TestVerifiedQueriesFromTheCommandLine(t *testing.T) {
	s := newSchool(t, "")
	var fixed agent.Answer
	_, out, errs := s.run("", "feedback", "rate", string(s.ask(netQuestion).ID), "down", "--json", "--comment", "\x1b[2Jgross", "--sql", netSQL)
	if err := json.Unmarshal([]byte(out), &fixed); err != nil {
		t.Fatal(err, errs)
	}
	if strings.Contains(s.says("", "feedback", "Worst answers", "gross"), "\x1b") {
		t.Error("a comment can drive the terminal")
	}
	id, _, _ := strings.Cut(s.says("", "feedback verified approve "+string(fixed.ID), netQuestion, netSQL), " ")

	save := func(name, command string) string {
		path := filepath.Join(s.dir, name)
		if err := os.WriteFile(path, []byte(s.says("", command, "refund")), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	cases, err := eval.ReadCases(save("cases.jsonl", "feedback verified export --cases"))
	if err != nil || len(cases) != 1 || cases[0].Question != netQuestion || fmt.Sprint(cases[0].Tables, cases[0].GoldSQL) != "[sales] ["+netSQL+"]" {
		t.Errorf("the cases are %+v: %v", cases, err)
	}
	file := save("verified.yaml", "feedback verified export")
	s.says("", "feedback verified remove "+id, "Withdrew")
	for _, want := range []agent.Origin{agent.ByModel, agent.Verified} {
		if got := s.ask(netQuestion).Queries[0].Source; got != want {
			t.Errorf("the source is %s, want %s", got, want)
		}
		if status, _, errs := s.run("", "feedback", "verified", "import", file); status != 0 {
			t.Fatal(errs)
		}
	}
	s.says("", "feedback verified --json", `"uses":1`)
}

func TestServingPurgesOldAnswers(t *testing.T) {
	s := newSchool(t, "store: {retention_days: 30}")
	store, err := sqlite.Open(t.Context(), filepath.Join(s.dir, ".footnote", "answers.sqlite"))
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	for id, days := range map[agent.AnswerID]int{"old": 31, "recent": 29} {
		if err := store.Save(t.Context(), feedback.Entry{Answer: agent.Answer{ID: id}, At: time.Now().AddDate(0, 0, -days)}); err != nil {
			t.Fatal(err)
		}
	}
	s.serve()
	chattest.Eventually(t, "the old answer goes", func() bool {
		_, err := store.Entry(t.Context(), "old")
		return errors.Is(err, feedback.ErrNotFound)
	})
	s.says("", "feedback export --all", `"id":"recent"`)
}

func TestTheServedBotListsUnansweredQuestions(t *testing.T) {
	bot := newFolder(t, anyPort).serve()
	bot.request("POST /query", `{"question": "What is the churn by country?"}`)
	_, reply := bot.request("GET /review/unanswered", "")
	bot.holds(reply, `"term":"churn"`)
}
