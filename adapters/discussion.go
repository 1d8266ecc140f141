package adapters

import (
	"context"
	"slices"
	"strings"
	"time"

	"footnote/adapters/internal/intent"
	"footnote/agent"
)

const (
	maxRemarks = 15
	// recentTalk is how far back a mention outside a thread may point.
	recentTalk        = time.Hour
	discussionTimeout = 5 * time.Second
)

// discussion returns a function that fetches what people wrote before they mentioned
// the bot, or nil. All who read the reply can read that too. A channel's messages are
// mostly about other things, so they are fetched only for a question that refers to them.
func (j *job) discussion(c conversation) func(context.Context) []agent.Remark {
	e := j.event
	historian, ok := j.platform.(Historian)
	if !ok || e.Kind != Said || e.Place.Direct || e.Subject == (Ref{}) && !intent.Points(e.Text) {
		return nil
	}
	return func(ctx context.Context) []agent.Remark {
		ctx, cancel := context.WithTimeout(ctx, discussionTimeout)
		defer cancel()
		remarks, err := historian.Before(ctx, e, e.At.Add(-recentTalk))
		if err != nil {
			j.log.Warn("could not read the discussion", "error", err)
		}
		// What was said to the bot comes with the conversation, and under its rules.
		remarks = slices.DeleteFunc(remarks, func(r agent.Remark) bool {
			text := Say(e, r.Text).Text
			return intent.Pleasantry(text) || slices.ContainsFunc(c.Turns, func(turn agent.Exchange) bool { return strings.HasSuffix(text, turn.Asked) && turn.Asked != "" })
		})
		return remarks[max(0, len(remarks)-maxRemarks):]
	}
}
