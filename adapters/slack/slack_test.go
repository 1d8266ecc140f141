package slack_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"footnote/adapters/internal/flowtest"
	"footnote/adapters/slack"
	"footnote/internal/testkit/chattest"
	"footnote/internal/testkit/slacktest"
	"footnote/internal/testkit/testenv"
)

func setUp(t *testing.T) (*flowtest.Bot, *slacktest.Server, *chattest.Board) {
	t.Parallel()
	server := slacktest.Start(t)
	return flowtest.New(t, ""), server, server.Seen()
}

func mention(person, channel, text string) chattest.Words {
	return chattest.Words{Person: person, Channel: channel, Text: text, Mention: chattest.Bot}
}

func TestOnlySignedRequestsAreTaken(t *testing.T) {
	bot, server, _ := setUp(t)
	adapter, err := slack.Connect(t.Context(), bot.SlackConfig(server))
	flowtest.Must(t, err)
	handler := adapter.Handler(bot.Flow(adapter))
	const challenge = `{"type": "url_verification", "challenge": "abc"}`
	for name, c := range map[string]struct {
		path, body, secret string
		age                time.Duration
		status             int
	}{
		"a challenge":      {"events", challenge, slacktest.SigningSecret, 0, http.StatusOK},
		"another secret":   {"events", challenge, "wrong", 0, http.StatusUnauthorized},
		"a replay":         {"events", challenge, slacktest.SigningSecret, 6 * time.Minute, http.StatusUnauthorized},
		"a forged click":   {"interactions", "payload={}", "wrong", 0, http.StatusUnauthorized},
		"a forged command": {"commands", "text=hi", "", 0, http.StatusUnauthorized},
		"broken JSON":      {"events", "{", slacktest.SigningSecret, 0, http.StatusBadRequest},
		"another event":    {"events", `{"type": "event_callback", "event": {"type": "team_join", "user": {}}}`, slacktest.SigningSecret, 0, http.StatusOK},
		"a huge body":      {"events", strings.Repeat(" ", 2<<20), slacktest.SigningSecret, 0, http.StatusRequestEntityTooLarge},
	} {
		reply := httptest.NewRecorder()
		handler.ServeHTTP(reply, slacktest.Signed(t.Context(), "/slack/"+c.path, c.body, c.secret, time.Now().Add(-c.age)))
		if echoed := reply.Body.String() == "abc"; reply.Code != c.status || echoed != (name == "a challenge") {
			t.Errorf("%s: got %d %q, want %d", name, reply.Code, reply.Body, c.status)
		}
	}
}

func TestWhatCannotBeSavedIsNotAcknowledged(t *testing.T) {
	for _, socket := range []bool{true, false} {
		t.Run(fmt.Sprint("socket=", socket), func(t *testing.T) {
			bot, server, board := setUp(t)
			bot.OnSlack(server, socket)
			server.Say(mention(chattest.Analyst, chattest.General, "sales"))
			board.Until("thumbs", func(m chattest.Message) bool { return len(m.Reactions) == 2 })
			flowtest.Must(t, bot.Config.State.Close())
			event := map[string]any{"type": "app_mention", "user": "U101", "channel": "C201", "ts": "1.2", "text": "<@U900> sales"}
			if server.Try("events_api", slacktest.Callback(event), 0) {
				t.Error("the event was acknowledged")
			}
		})
	}
}

func TestMarkupIsUndone(t *testing.T) {
	bot, server, board := setUp(t)
	bot.OnSlack(server, true)
	server.Deliver("events_api", slacktest.Callback(map[string]any{
		"type": "app_mention", "user": "U101", "channel": "C201", "ts": "1.1", "thread_ts": server.Say(chattest.Words{Person: chattest.Analyst, Channel: chattest.General}),
		"text": "<@U900|footnote>: is <http://orders.id|orders.id> &gt; 5 &amp;&amp; “<mailto:a@b.com|a@b.com>” &amp;lt; <#C1|sales> <https://x.org/?a=1&amp;b>",
		// slack-go cannot parse this, and would never acknowledge the event.
		"blocks": []any{map[string]any{"type": "section", "text": 1}},
	}))
	board.Await("Rock leads")
	if got, want := bot.Agent.Asked()[0].Text, `is orders.id > 5 && "a@b.com" &lt; #sales https://x.org/?a=1&b`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestSlacksOwnSamplesAreAcknowledgedAndIgnored(t *testing.T) {
	bot, server, board := setUp(t)
	bot.OnSlack(server, true)
	for _, name := range []string{"message", "message_changed", "message_deleted", "message_from_bot", "reaction_added"} {
		text, err := os.ReadFile(testenv.Shared(t, "platforms/specs/slack/event_"+name+".json"))
		var payload map[string]any
		flowtest.Must(t, errors.Join(err, json.Unmarshal(text, &payload)))
		server.Deliver("events_api", payload)
	}
	server.Say(mention(chattest.Analyst, chattest.General, "sales"))
	if board.Await("Rock leads"); len(board.All()) != 1 {
		t.Errorf("got %+v", board.All())
	}
}

func TestOutsidersAreTurnedAwayAndColleaguesAnsweredAside(t *testing.T) {
	bot, server, board := setUp(t)
	bot.OnSlack(server, true)
	server.Say(mention(chattest.Analyst, chattest.General, "sales"))
	server.Click(chattest.Guest, board.Await("Rock leads"), "CSV")
	server.Say(mention(slacktest.Stranger, chattest.Shared, "sales"))
	if a, b := board.Await("not set up"), board.Await("not set up"); !a.Ephemeral || !b.Ephemeral {
		t.Errorf("refusals are public: %+v, %+v", a, b)
	}
	server.Say(mention(chattest.Analyst, chattest.Shared, "shared sales"))
	server.Command(chattest.Analyst, slacktest.Elsewhere, "uninvited sales")
	for _, question := range []string{"shared sales", "uninvited sales"} {
		if m := board.Await("Rock leads " + question); m.OnlyFor != chattest.Analyst || m.Channel != "" {
			t.Errorf("not a direct message: %+v", m)
		}
		board.Await("by direct message")
	}
}

func TestAThreadUnderACommandsAnswerFollowsUp(t *testing.T) {
	bot, server, board := setUp(t)
	bot.OnSlack(server, false)
	server.Command(chattest.Analyst, chattest.General, "best customers")
	asked := board.Await("What does best mean?", "Asked by Person U101")
	reply := func(text string) {
		server.Say(chattest.Words{Person: chattest.Analyst, Channel: chattest.General, Thread: asked.ID, Text: text})
	}
	reply("2")
	board.Await("Read best as by orders")
	reply("and for Spain?")
	board.Await("leads best customers for Spain")
}

func TestRefusedBlocksAndFilesDoNotLoseTheAnswer(t *testing.T) {
	bot, server, board := setUp(t)
	bot.OnSlack(server, false)
	server.RefuseOnce("chat.update", "invalid_blocks")
	server.Revoke("files:write")
	server.Say(mention(chattest.Analyst, chattest.General, "suppliers"))
	board.Await("There are 60 suppliers", "Supplier 60\t") // in an ordinary table
	for _, refusal := range []string{"invalid_attachments", "internal_error"} {
		server.RefuseOnce("chat.update", refusal)
		server.Say(mention(chattest.Analyst, chattest.General, "sales"))
		board.Await("Rock leads", "─────") // as plain text
	}
	server.Say(mention(chattest.Analyst, chattest.General, "essay"))
	board.Await("could not attach message.txt")
}

func TestTheAgentViewSuggestsQuestionsAndStops(t *testing.T) {
	bot, server, board := setUp(t)
	bot.OnSlack(server, true)
	const person = "U" + chattest.Analyst
	server.Deliver("events_api", slacktest.Callback(map[string]any{
		"type": "app_home_opened", "user": person, "channel": "D" + chattest.Analyst, "tab": "messages", "event_ts": "1.1",
	}))
	thread := server.Say(mention(chattest.Analyst, chattest.General, "slowly sales"))
	board.Await("Running a query")
	server.Deliver("events_api", slacktest.Callback(map[string]any{
		"type": "agent_session_stopped", "user": person, "channel": "C" + chattest.General, "thread_ts": thread, "event_ts": "1.2",
	}))
	board.Until("the end", func(m chattest.Message) bool { return strings.Contains(m.Text, "was cancelled") })
	if got, want := fmt.Sprint(server.AgentView()), "[processing active] [sales by genre What can I ask?]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAnAppWithoutTheAgentViewKeepsWorking(t *testing.T) {
	bot, server, board := setUp(t)
	server.Revoke("assistant:write")
	adapter, err := slack.Connect(t.Context(), bot.SlackConfig(server))
	flowtest.Must(t, err)
	flowtest.Must(t, errors.Join(adapter.Check(t.Context())...))
	if !strings.Contains(adapter.Upgrade(), "reinstall") {
		t.Errorf("got %q, want what a reinstall would add", adapter.Upgrade())
	}
	bot.OnSlack(server, true)
	server.Say(mention(chattest.Analyst, chattest.General, "slowly sales"))
	server.Click(chattest.Analyst, board.Await("Running a query"), "Stop")
	board.Until("the end", func(m chattest.Message) bool { return strings.Contains(m.Text, "was cancelled") })
}

func TestUnknownRightsAreNotGuessed(t *testing.T) {
	bot, server, board := setUp(t)
	bot.OnSlack(server, false)
	server.Revoke("usergroups:read")
	server.Say(mention(chattest.Analyst, chattest.General, "sales"))
	if board.Await("could not check what you may see"); len(bot.Agent.Asked()) > 0 {
		t.Error("the question was asked")
	}
}

func TestFaultsOfSetUpNameTheFix(t *testing.T) {
	bot, server, _ := setUp(t)
	check := func(err error, want string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "-test") {
			t.Errorf("got %v, want %q and no token", err, want)
		}
	}
	config := bot.SlackConfig(server)
	adapter, err := slack.Connect(t.Context(), config)
	flowtest.Must(t, err)
	flowtest.Must(t, errors.Join(adapter.Check(t.Context())...)) // so the manifest has every scope

	server.Revoke("files:write")
	config.Members = []string{"slack:S999"}
	for _, config.AppToken = range []string{"xapp-test-wrong", slacktest.BotToken} {
		adapter, err = slack.Connect(t.Context(), config)
		flowtest.Must(t, err)
		check(adapter.Listen(t.Context(), bot.Flow(adapter)), "slack.app_token was refused")
	}
	for _, want := range []string{"files:write", "S999", "slack.app_token"} {
		check(errors.Join(adapter.Check(t.Context())...), want)
	}
	config.BotToken = "xoxb-test-wrong"
	_, err = slack.Connect(t.Context(), config)
	check(err, "slack.bot_token was refused")
}
