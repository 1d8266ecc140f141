package adapters_test

import (
	"context"
	"testing"

	"footnote/adapters"
	"footnote/adapters/discord"
	"footnote/adapters/internal/flowtest"
	"footnote/adapters/slack"
	"footnote/internal/testkit/chattest"
	"footnote/internal/testkit/discordtest"
	"footnote/internal/testkit/slacktest"
)

func TestAPlatformKnowsWhetherItIsConnected(t *testing.T) {
	bot := flowtest.New(t, "")
	onSlack, err := slack.Connect(t.Context(), bot.SlackConfig(slacktest.Start(t)))
	flowtest.Must(t, err)
	onDiscord, err := discord.Connect(t.Context(), bot.DiscordConfig(discordtest.Start(t), false))
	flowtest.Must(t, err)
	for _, platform := range []interface {
		adapters.Platform
		Listen(context.Context, *adapters.Flow) error
		Connected() bool
	}{onSlack, onDiscord} {
		before, flow := platform.Connected(), bot.Flow(platform)
		ctx, stop := context.WithCancel(t.Context())
		ended := make(chan error, 1)
		go func() { ended <- platform.Listen(ctx, flow) }()
		chattest.Eventually(t, "it is connected", platform.Connected)
		stop()
		if err := <-ended; err != nil || before || platform.Connected() {
			t.Errorf("%s: connected before: %t, after: %t, %v", platform.Traits().Name, before, platform.Connected(), err)
		}
	}
}
