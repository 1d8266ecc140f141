package discord_test

import (
	"sync"
	"testing"
	"time"

	"footnote/adapters/internal/flowtest"
	"footnote/internal/testkit/chattest"
	"footnote/internal/testkit/discordtest"
)

func TestReplicasThatStartTogetherTakeTurnsToLogIn(t *testing.T) {
	t.Parallel()
	bot, server := flowtest.New(t, ""), discordtest.Start(t)
	server.LimitLogins()
	var starting sync.WaitGroup
	for range 3 {
		starting.Go(func() { bot.OnDiscord(server, false) })
	}
	starting.Wait()
	chattest.Eventually(t, "all are connected", func() bool { return server.Logins() == 3 })
	if t.Log(server.Identifies(), "logins were tried"); server.Identifies() >= 10 {
		t.Error("that is too many")
	}
}

func TestAnInvalidSessionIsNotAnsweredWithAStormOfLogins(t *testing.T) {
	t.Parallel()
	bot, server := flowtest.New(t, ""), discordtest.Start(t)
	server.LimitLogins()
	bot.OnDiscord(server, false)
	server.Invalidate()
	chattest.Eventually(t, "it logs in again", func() bool { return server.Logins() == 2 })
	server.Say(mention(analyst, "", "sales"))
	if server.Seen().Await("Rock leads"); server.Identifies() > 3 {
		t.Errorf("%d logins were tried", server.Identifies())
	}
}

func TestASilentConnectionIsResumed(t *testing.T) {
	// The library gives up after five heartbeats, and the bot itself after ten seconds.
	for name, heartbeat := range map[string]time.Duration{"by the library": 200 * time.Millisecond, "by the bot": 3 * time.Second} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			bot, server := flowtest.New(t, ""), discordtest.Start(t)
			server.SetHeartbeat(heartbeat)
			bot.OnDiscord(server, false)
			server.GoSilent()
			server.Say(mention(analyst, "", "missed sales"))
			if server.Seen().Await("Rock leads missed sales"); server.Identifies() != 1 {
				t.Errorf("%d logins", server.Identifies())
			}
		})
	}
}
