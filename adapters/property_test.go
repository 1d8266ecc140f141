package adapters_test

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"

	"footnote/adapters"
	"footnote/adapters/discord"
	"footnote/adapters/internal/flowtest"
	"footnote/adapters/slack"
	"footnote/adapters/terminal"
	"footnote/agent"
	"footnote/internal/testkit/chattest"
	"footnote/internal/testkit/discordtest"
	"footnote/internal/testkit/slacktest"
)

var seeds = flag.Uint64("seeds", 100, "how many arbitrary answers to render")

func arbitrary(seed uint64) agent.Answer { return flowtest.Arbitrary(rand.New(rand.NewPCG(seed, 0))) }

// The servers fail the test on any message that passes a limit, pings or links.
func TestAnyAnswerFitsAndStaysText(t *testing.T) {
	t.Parallel()
	for name, connect := range map[string]func(*testing.T, *flowtest.Bot) (adapters.Platform, *chattest.Board, adapters.Event){
		"slack": func(t *testing.T, b *flowtest.Bot) (adapters.Platform, *chattest.Board, adapters.Event) {
			server := slacktest.Start(t)
			platform, err := slack.Connect(t.Context(), b.SlackConfig(server))
			flowtest.Must(t, err)
			return platform, server.Seen(), adapters.Event{Person: "U" + analyst, Place: adapters.Place{Channel: "C" + general}}
		},
		"discord": func(t *testing.T, b *flowtest.Bot) (adapters.Platform, *chattest.Board, adapters.Event) {
			server := discordtest.Start(t)
			platform, err := discord.Connect(t.Context(), b.DiscordConfig(server, false))
			flowtest.Must(t, err)
			return platform, server.Seen(), adapters.Event{Person: analyst, Place: adapters.Place{Space: discordtest.Guild, Channel: general}}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := flowtest.New(t, "")
			b.Config.Charts = true
			platform, board, e := connect(t, b)
			flow := b.Flow(platform)
			for seed := range *seeds {
				b.Agent.Script = func(agent.Question) agent.Answer { return arbitrary(seed) }
				e.Platform, e.Kind, e.ID, e.Text = name, adapters.Said, fmt.Sprint(seed), "What is there?"
				flowtest.Must(t, flow.Handle(t.Context(), e))
				click := adapters.Click(e, "sql::"+string(b.LastID()))
				click.ID += "-click"
				flowtest.Must(t, flow.Handle(t.Context(), click))
				if t.Failed() || board.Count("Looking into it")+board.Count("something went wrong") > 0 {
					t.Fatalf("the answer of seed %d did not arrive", seed)
				}
			}
		})
	}
}

func TestNoAnswerDrivesTheTerminal(t *testing.T) {
	t.Parallel()
	for seed := range *seeds {
		var out bytes.Buffer
		flowtest.Must(t, terminal.Render(&out, arbitrary(seed)))
		if strings.ContainsFunc(out.String(), func(r rune) bool { return r != '\n' && unicode.IsControl(r) || r == '\u202e' }) {
			t.Fatalf("seed %d writes a control character: %q", seed, out.String())
		}
	}
}
