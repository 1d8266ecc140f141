package adapters

import (
	"context"
	"time"

	"footnote/adapters/internal/message"
	"footnote/agent"
	"footnote/feedback"
)

// callTools replies with what an event's tools give. That belongs to no
// conversation, and is kept in the answer log only if a query ran.
func (an answerer) callTools(ctx context.Context, j *job) error {
	who := j.reader()
	a := an.agent.Ask(ctx, agent.Question{Text: j.event.Text, Who: who, Calls: j.event.Calls})
	j.log.Info("called a tool", "tool", j.event.Calls[len(j.event.Calls)-1].Tool, "answer", a.ID, "outcome", a.Outcome, "elapsed_ms", a.ElapsedMS)
	if len(a.Queries) > 0 {
		entry := feedback.Entry{Answer: a, Asked: j.event.Text, Asker: j.event.who(), Roles: who.Roles(), Private: true, At: time.Now()}
		if err := an.answers.Save(ctx, entry); err != nil {
			return err
		}
	}
	m := message.Message{Answer: &a}
	for _, warning := range a.Warnings {
		m.Parts = append(m.Parts, message.Part{Style: message.Warning, Text: warning})
	}
	_, err := j.post(ctx, Here, m)
	return err
}
