// Package flowtest sets up the chat flow for tests, with a scripted agent and
// real stores.
package flowtest

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"footnote/adapters"
	"footnote/adapters/discord"
	"footnote/adapters/slack"
	"footnote/agent"
	"footnote/feedback"
	"footnote/feedback/sqlite"
	"footnote/internal/access"
	"footnote/internal/state"
	"footnote/internal/testkit/chattest"
	"footnote/internal/testkit/discordtest"
	"footnote/internal/testkit/slacktest"
)

// A Bot is what outlasts a bot's processes: its agent, settings and stores.
type Bot struct {
	Agent *Agent
	// Config and Inbox apply to the processes started after they are changed.
	Config adapters.Config
	Inbox  state.Options

	t     testing.TB
	redis state.Redis
	dir   string
}

// New returns a bot whose state is in Redis, or embedded if redisURL is empty.
// Managers are admins, and so is the audience of Finance.
func New(t testing.TB, redisURL string) *Bot {
	directory, err := access.NewDirectory([]access.Membership{
		{Role: access.Role{Name: access.AdminRole, Admin: true, Sensitive: true, Verify: true}, Members: []string{"slack:S" + chattest.Managers, "discord:" + chattest.Managers}},
		{Role: access.Role{Name: access.AnalystRole}},
	}, access.AnalystRole, map[string]string{"slack:C" + chattest.Finance: access.AdminRole, "discord:" + chattest.Finance: access.AdminRole})
	Must(t, err)
	b := &Bot{
		Agent: &Agent{Release: make(chan struct{}, 8)}, t: t, dir: t.TempDir(), redis: state.Redis{URL: redisURL, Prefix: rand.Text()},
		Inbox: state.Options{Capacity: 100, Share: 4, Lease: time.Hour},
	}
	answers, err := sqlite.Open(t.Context(), filepath.Join(b.dir, "answers.sqlite"))
	Must(t, err)
	t.Cleanup(func() { answers.Close() })
	b.Config = adapters.Config{
		Agent: b.Agent, Directory: directory, Answers: answers, Log: slog.New(slog.NewTextHandler(t.Output(), nil)),
		Limits:  adapters.Limits{Location: time.UTC, CSVRows: 500},
		Workers: 8, Drain: chattest.Patience, ConversationTTL: time.Hour, ChoiceTTL: time.Hour,
	}
	return b
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Flow returns a flow with its own connection to the state.
func (b *Bot) Flow(platform adapters.Platform) *adapters.Flow {
	var (
		store state.Store
		err   error
	)
	if b.redis.URL == "" {
		store, err = state.OpenFile(b.t.Context(), filepath.Join(b.dir, "state.sqlite"), b.Inbox)
	} else {
		store, err = state.OpenRedis(b.t.Context(), b.redis, b.Inbox)
	}
	Must(b.t, err)
	b.t.Cleanup(func() { store.Close() })
	b.Config.State, b.Config.Lease = store, b.Inbox.Lease
	return adapters.New(b.Config, platform)
}

// run works through the inbox and listens, until stop is called or the test ends.
func (b *Bot) run(flow *adapters.Flow, listen func(context.Context, *adapters.Flow) error) (stop func()) {
	ctx, cancel := context.WithCancel(b.t.Context())
	var running sync.WaitGroup
	running.Go(func() { flow.Run(ctx) })
	running.Go(func() {
		if err := listen(ctx, flow); err != nil {
			b.t.Error(err)
		}
	})
	stop = func() { cancel(); running.Wait() }
	b.t.Cleanup(stop)
	return stop
}

// SlackConfig connects to a local Slack.
func (b *Bot) SlackConfig(server *slacktest.Server) slack.Config {
	return slack.Config{
		BotToken: slacktest.BotToken, AppToken: slacktest.AppToken, SigningSecret: slacktest.SigningSecret,
		APIURL: server.URL, Members: b.Config.Directory.Members(), Log: b.Config.Log,
	}
}

// OnSlack starts a process that uses Socket Mode or HTTP.
func (b *Bot) OnSlack(server *slacktest.Server, socket bool) (stop func()) {
	adapter, err := slack.Connect(b.t.Context(), b.SlackConfig(server))
	Must(b.t, err)
	flow := b.Flow(adapter)
	if socket {
		return b.run(flow, adapter.Listen)
	}
	web := httptest.NewServer(adapter.Handler(flow))
	server.DeliverTo(web.URL)
	return b.run(flow, func(ctx context.Context, _ *adapters.Flow) error { <-ctx.Done(); web.Close(); return nil })
}

// DiscordConfig connects to a local Discord.
func (b *Bot) DiscordConfig(server *discordtest.Server, messageContent bool) discord.Config {
	return discord.Config{
		Token: discordtest.Token, Guilds: []string{discordtest.Guild}, MessageContent: messageContent, APIURL: server.URL, Log: b.Config.Log,
	}
}

// OnDiscord starts a process, and waits until it has logged in.
func (b *Bot) OnDiscord(server *discordtest.Server, messageContent bool) (stop func()) {
	adapter, err := discord.Connect(b.t.Context(), b.DiscordConfig(server, messageContent))
	Must(b.t, err)
	logins := server.Logins()
	stop = b.run(b.Flow(adapter), adapter.Listen)
	chattest.Eventually(b.t, "the bot logs in", func() bool { return server.Logins() > logins })
	return stop
}

// AwaitRatings waits until an answer's ratings are as wanted, oldest first.
func (b *Bot) AwaitRatings(id agent.AnswerID, want ...feedback.Rating) {
	b.t.Helper()
	chattest.Eventually(b.t, fmt.Sprint("the ratings are ", want), func() bool {
		votes, err := b.Config.Answers.Ratings(b.t.Context(), id)
		return err == nil && slices.EqualFunc(votes, want, func(v feedback.Vote, r feedback.Rating) bool { return v.Rating == r })
	})
}

// LastID returns the id of the agent's latest answer.
func (b *Bot) LastID() agent.AnswerID { return answerID(len(b.Agent.Asked())) }
