package discord_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"footnote/adapters/discord"
	"footnote/adapters/internal/flowtest"
	"footnote/feedback"
	"footnote/internal/testkit/chattest"
	"footnote/internal/testkit/discordtest"
	"footnote/internal/testkit/testenv"
)

const analyst, manager, general = chattest.Analyst, chattest.Manager, chattest.General

// start runs a bot without the message-content intent.
func start(t *testing.T) (*flowtest.Bot, *discordtest.Server, *chattest.Board) {
	t.Parallel()
	bot, server := flowtest.New(t, ""), discordtest.Start(t)
	bot.OnDiscord(server, false)
	return bot, server, server.Seen()
}

func mention(person, thread, text string) chattest.Words {
	return chattest.Words{Person: person, Channel: general, Thread: thread, Text: text, Mention: chattest.Bot}
}

// The server checks every request against the file whenever it is there.
func TestCommandsMeetTheOpenAPIFile(t *testing.T) {
	testenv.Shared(t, discordtest.Spec)
	_, server, _ := start(t)
	chattest.Eventually(t, "the commands are registered", func() bool {
		return slices.Equal(server.Commands(), []string{"ask", "sources", "schedules", "help", "reset"})
	})
}

func TestWorkingWithoutMessageContent(t *testing.T) {
	bot, server, board := start(t)
	thread := server.Say(mention(analyst, "", "sales"))
	board.Await("Rock leads sales")
	server.Say(chattest.Words{Person: analyst, Channel: general, Thread: thread, Text: "and for France?"})
	server.Say(mention(analyst, thread, "and for Spain?"))
	board.Await("Rock leads sales for Spain")

	// The text is blank when the bot's role is picked instead of the bot.
	server.Say(chattest.Words{Person: analyst, Channel: general, Text: "sales", Mention: discordtest.BotRole})
	if board.Await("not the role of the same name"); len(bot.Agent.Asked()) != 2 {
		t.Errorf("asked %+v", bot.Agent.Asked())
	}
}

func TestAskWithOptions(t *testing.T) {
	bot, server, board := start(t)
	server.Use(manager, general, "ask", map[string]any{"question": "salaries", "database": "payroll", "private": true})
	if m := board.Await("Payroll came to"); !m.Ephemeral || len(board.All()) != 1 || bot.Agent.Asked()[0].Database != "payroll" {
		t.Errorf("got %+v for %+v", board.All(), bot.Agent.Asked())
	}
}

func TestAutocompleteOffersOnlyOpenDatabases(t *testing.T) {
	_, server, _ := start(t)
	for _, c := range []struct{ person, channel, typed, want string }{
		{analyst, general, "", "shop"},
		{manager, general, "", "shop payroll"},
		{manager, general, "PAY", "payroll"},
		{analyst, general, "pay", ""},
		{manager, chattest.Shared, "", ""},
	} {
		if got := strings.Join(server.Complete(c.person, c.channel, c.typed), " "); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestAnExpiredTokenDoesNotLoseOrLeakTheAnswer(t *testing.T) {
	bot, server, board := start(t)
	server.Use(analyst, general, "ask", map[string]any{"question": "slowly sales"})
	server.Use(manager, general, "ask", map[string]any{"question": "slowly salaries", "private": true})
	chattest.Eventually(t, "both are asked", func() bool { return len(bot.Agent.Asked()) == 2 })
	server.Expire()
	bot.Agent.Release <- struct{}{}
	bot.Agent.Release <- struct{}{}
	if public, private := board.Await("Rock leads"), board.Await("Payroll"); public.Channel != general || private.OnlyFor != manager {
		t.Errorf("got %+v and %+v", public, private)
	}
}

func TestMissingPermissions(t *testing.T) {
	_, server, board := start(t)
	server.Deny(discordtest.StartThreads)
	server.Deny(discordtest.AttachFiles)
	server.Deny(discordtest.SendDirect)
	server.Say(mention(analyst, "", "suppliers"))
	if m := board.Await("There are 60 suppliers", "Attach Files"); m.Thread != "" {
		t.Errorf("got %+v", m)
	}
	server.Say(mention(manager, "", "salaries"))
	board.Await("cannot send you a direct message")
	server.Say(mention(manager, "", "privately: salaries"))
	if board.Await("cannot send you a direct message"); board.Count("Payroll") > 0 {
		t.Error("a private answer went to the channel")
	}
}

func TestAReplyToAnAnswerFollowsUp(t *testing.T) {
	_, server, board := start(t)
	server.Command(analyst, general, "sales")
	answer := board.Await("Rock leads")
	server.Dispatch("MESSAGE_CREATE", map[string]any{
		"id": "9001", "type": 19, "guild_id": discordtest.Guild, "channel_id": general, "content": "<@900> and for Spain?",
		"author": map[string]any{"id": chattest.Colleague}, "mentions": []any{map[string]any{"id": chattest.Bot}},
		// discordgo cannot decode a message with a component that it does not know.
		"referenced_message": map[string]any{"id": answer.ID, "author": map[string]any{"id": chattest.Bot}, "components": []any{map[string]any{"type": 17}}},
	})
	board.Await("Rock leads sales for Spain")
}

func TestClearingReactionsUndoesRatings(t *testing.T) {
	bot, server, board := start(t)
	server.Say(mention(analyst, "", "sales"))
	m := board.Await("Rock leads")
	server.React(analyst, m, "👍", true)
	server.React(analyst, m, "👎", true)
	bot.AwaitRatings(bot.LastID(), feedback.Down)
	server.Dispatch("MESSAGE_REACTION_REMOVE_ALL", map[string]any{"guild_id": discordtest.Guild, "channel_id": m.Thread, "message_id": m.ID})
	bot.AwaitRatings(bot.LastID())
}

func TestADropIsResumedWithoutALogin(t *testing.T) {
	_, server, board := start(t)
	server.Say(mention(analyst, "", "sales"))
	board.Await("Rock leads")
	server.Drop()
	server.Say(mention(analyst, "", "missed sales"))
	if board.Await("Rock leads missed sales"); server.Logins() != 1 {
		t.Errorf("%d logins", server.Logins())
	}
}

func TestWhatIsSentBetweenTwoProcessesIsCaughtUpWith(t *testing.T) {
	t.Parallel()
	bot, server := flowtest.New(t, ""), discordtest.Start(t)
	board, stop := server.Seen(), bot.OnDiscord(server, true)
	server.Say(mention(analyst, "", "sales"))
	first, id := board.Await("Rock leads"), bot.LastID()
	stop()
	server.React(analyst, first, "👍", true)
	server.Say(mention(analyst, "", "missed sales"))
	stop = bot.OnDiscord(server, true)
	board.Await("Rock leads missed sales")
	bot.AwaitRatings(id, feedback.Up)

	stop()
	server.ForgetSessions()
	bot.OnDiscord(server, true)
	chattest.Eventually(t, "only the live session has a bookmark", func() bool {
		bookmarks, err := bot.Config.State.Fields(t.Context(), "discord:sessions")
		return err == nil && len(bookmarks) == 1 && server.Logins() == 3
	})
	server.Say(mention(analyst, "", "later sales"))
	if board.Await("Rock leads later sales"); len(board.All()) != 3 {
		t.Errorf("%d messages, want 3", len(board.All()))
	}
}

// A process can die after it has resumed, and before its bookmark says so.
func TestCatchingUpGoesPastAnEarlierResumption(t *testing.T) {
	t.Parallel()
	bot, server := flowtest.New(t, ""), discordtest.Start(t)
	board, stop := server.Seen(), bot.OnDiscord(server, true)
	var early map[string]string
	chattest.Eventually(t, "there is a bookmark", func() bool {
		early, _ = bot.Config.State.Fields(t.Context(), "discord:sessions")
		return len(early) == 1
	})
	server.Drop()
	server.Say(mention(analyst, "", "sales"))
	board.Await("Rock leads")
	stop()
	for session, bookmark := range early {
		abandoned := strings.Replace(bookmark, "{", `{"left": true, `, 1)
		flowtest.Must(t, bot.Config.State.SetField(t.Context(), "discord:sessions", session, []byte(abandoned), time.Hour))
	}
	server.Say(mention(analyst, "", "missed sales"))
	bot.OnDiscord(server, true)
	board.Await("Rock leads missed sales")
}

// discordgo deadlocks when it is asked to reconnect in reply to its login.
func TestAStuckHandshakeIsAbandoned(t *testing.T) {
	t.Parallel()
	bot, server := flowtest.New(t, ""), discordtest.Start(t)
	server.Stumble()
	bot.OnDiscord(server, false)
	server.Say(mention(analyst, "", "sales"))
	server.Seen().Await("Rock leads")
}

func TestFaultsOfSetUpNameTheFix(t *testing.T) {
	t.Parallel()
	bot, server := flowtest.New(t, ""), discordtest.Start(t)
	check := func(err error, want string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), discordtest.Token) {
			t.Errorf("got %v, want %q and no token", err, want)
		}
	}
	server.Deny(discordtest.ReadContent)
	config := bot.DiscordConfig(server, true)
	config.Guilds = append(config.Guilds, "799")
	adapter, err := discord.Connect(t.Context(), config)
	flowtest.Must(t, err)
	check(adapter.Listen(t.Context(), bot.Flow(adapter)), "turn on Message Content Intent")
	check(errors.Join(adapter.Check(t.Context())...), "not in the server 799")
	if got := adapter.InviteURL(t.Context()); !strings.Contains(got, "client_id=902&scope=bot+applications.commands&permissions=309237763136") {
		t.Errorf("got %s", got)
	}
	config.Token += "-wrong"
	_, err = discord.Connect(t.Context(), config)
	check(err, "discord.token was refused")
}
