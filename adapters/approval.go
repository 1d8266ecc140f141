package adapters

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"footnote/adapters/internal/message"
	"footnote/adapters/internal/retry"
	"footnote/agent"
	"footnote/feedback"
)

// pin approves an answer, and shows what was approved where the answer is.
func (j *job) pin(ctx context.Context, pin feedback.Pin) error {
	v, err := j.desk().Pin(ctx, j.asker, pin)
	refusal, refused := errors.AsType[*feedback.Refusal](err)
	// The event's id would not do: on Discord, each replica gives a reaction its own.
	act := j.event.who() + ":" + string(pin.Answer)
	switch {
	case refused:
		return j.once(ctx, "not approved:"+act, func() error { return j.remark(ctx, refusal.Reason) })
	case errors.Is(err, feedback.ErrNotFound):
		return nil
	case err != nil:
		return err
	}
	j.log.Info("approved", "answer", pin.Answer, "verified", v.ID)
	m := message.Say(fmt.Sprintf("Approved by %s. From now on this question runs this query on %s, under each asker's own rights.", v.Approver(), v.Database))
	m.Add(message.Heading, message.Clip(v.Resolved(), 1000))
	m.Add(message.Code, v.SQL)
	if v.Private {
		m.Add(message.Small, "It was asked privately, so it will not be an example for other questions.")
	}
	m.Add(message.Small, fmt.Sprintf("Verified query %s. To withdraw it, %s.", v.ID, j.platform.Traits().Withdraw))
	err = j.once(ctx, "approved:"+act+":"+v.ID, func() error {
		_, err := j.post(ctx, Here, m)
		return err
	})
	j.markWithdrawn(ctx, j.platform) // it may have replaced another
	return err
}

func (j *job) unpin(ctx context.Context, pin feedback.Pin) error {
	ended, err := j.Answers.Unpin(ctx, pin)
	for _, v := range ended {
		err = errors.Join(err, j.announceWithdrawal(ctx, v, Here))
	}
	return err
}

// withdraw is the button on an answer that rests on a verified query.
func (j *job) withdraw(ctx context.Context, a agent.Answer) error {
	approval := approvalOf(a)
	if approval == nil {
		return j.remark(ctx, "That answer rests on no verified query.")
	}
	v, err := j.desk().Withdraw(ctx, j.asker, approval.ID)
	switch refusal, refused := errors.AsType[*feedback.Refusal](err); {
	case refused:
		return j.remark(ctx, refusal.Reason)
	case errors.Is(err, feedback.ErrNotFound):
		return j.remark(ctx, "That query has been withdrawn already.")
	case err != nil:
		return err
	}
	return j.announceWithdrawal(ctx, v, Aside)
}

func approvalOf(a agent.Answer) *agent.Approval {
	if len(a.Queries) == 0 {
		return nil
	}
	return a.Queries[0].Approval
}

func (j *job) announceWithdrawal(ctx context.Context, v feedback.Verified, to Reach) error {
	j.log.Info("withdrew an approval", "verified", v.ID)
	text := "Withdrawn: “" + message.Clip(v.Question, 500) + "” no longer has a verified query."
	if v.Uses > 0 {
		text += " I am marking the " + count(v.Uses, "answer") + " that rested on it."
	}
	_, err := j.post(ctx, to, message.Say(text))
	j.markWithdrawn(ctx, j.platform)
	return err
}

// markEvery bounds how late a chat shows a withdrawal that was made elsewhere.
const markEvery = 15 * time.Second

// keepMarking marks answers until ctx ends. Replicas may mark one twice, which
// does no harm.
func (f *Flow) keepMarking(ctx context.Context) {
	for again := true; again; again = retry.Sleep(ctx, markEvery) == nil {
		for _, platform := range f.platforms {
			f.config.markWithdrawn(ctx, platform)
		}
	}
}

// markWithdrawn puts a warning on some of the messages whose answers rested on
// a query that no longer stands. What it leaves, keepMarking takes up.
func (c *Config) markWithdrawn(ctx context.Context, platform Platform) {
	messages, err := c.Answers.Unmarked(ctx, platform.Traits().Name)
	for _, shown := range messages {
		err = errors.Join(err, c.mark(ctx, platform, shown))
	}
	if err != nil && ctx.Err() == nil {
		c.Log.Warn("answers of a withdrawn query are not yet marked", "error", err)
	}
}

func (c *Config) mark(ctx context.Context, platform Platform, shown feedback.Message) error {
	entry, err := c.Answers.Entry(ctx, shown.Answer)
	if err != nil {
		return err
	}
	a := entry.Answer
	a.Queries[0].Approval, a.Why = nil, ""
	var m message.Message
	m.Add(message.Warning, "This answer rested on a verified query whose approval has been withdrawn. Ask again before you rely on it.")
	m.AddQuestion(a)
	m.AddAnswer(a, platform.Traits().Room)
	m.Buttons = buttons(a)

	_, place, _ := strings.Cut(shown.Key, ":")
	channel, id, _ := strings.Cut(place, "/")
	if err := platform.Edit(ctx, Ref{Channel: channel, Message: id}, m); err != nil && !errors.Is(err, ErrUndeliverable) {
		return err
	}
	return c.Answers.Marked(ctx, shown.Key)
}
