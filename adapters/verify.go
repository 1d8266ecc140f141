package adapters

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"footnote/adapters/internal/message"
	"footnote/adapters/internal/retry"
	"footnote/agent"
	"footnote/feedback"
)

// A verifier saves and withdraws verified queries on behalf of people in a chat.
type verifier struct {
	desk  feedback.Desk
	state store
	log   *slog.Logger
}

// verify saves an answer's SQL as a verified query, and says so beside the answer.
func (vf verifier) verify(ctx context.Context, j *job, pin feedback.Pin) error {
	var replaced *agent.VerifiedQuery
	if entry, err := vf.desk.Store.Entry(ctx, pin.Answer); err == nil { // Pin reports any failure
		_, replaced, _ = vf.desk.Standing(ctx, j.asker, entry.Answer)
	}
	v, err := vf.desk.Pin(ctx, j.asker, pin)
	refusal, refused := errors.AsType[*feedback.Refusal](err)
	// The event's id would not do: on Discord, each replica gives a reaction its own.
	act := j.event.who() + ":" + string(pin.Answer)
	switch {
	case refused:
		return vf.state.once(ctx, "not approved:"+act, func() error { return j.notify(ctx, refusal.Reason) })
	case errors.Is(err, feedback.ErrNotFound):
		return nil
	case err != nil:
		return err
	}
	j.log.Info("approved", "answer", pin.Answer, "verified", v.ID)
	m := confirmation(v, j.platform.Traits())
	if replaced != nil && replaced.ID != v.ID {
		m.Add(message.Warning, "This replaces "+replaced.ID+", which was approved before and says something else. To go back, approve that one's answer again.")
	}
	err = vf.state.once(ctx, "approved:"+act+":"+v.ID, func() error {
		_, err := j.post(ctx, Here, m)
		return err
	})
	vf.markWithdrawn(ctx, j.platform) // it may have replaced another
	return err
}

func confirmation(v feedback.Verified, traits Traits) message.Message {
	if d := v.Definition; d != nil {
		m := message.Say(fmt.Sprintf("Approved by %s. From now on this holds on %s, for everyone who may see what it is about: %s", v.Approver(), v.Database, d))
		m.Add(message.Small, fmt.Sprintf("Definition %s, taught by %s. To withdraw it, %s.", v.ID, d.Author, traits.Withdraw))
		return m
	}
	m := message.Say(fmt.Sprintf("Approved by %s. From now on this question runs this query on %s, under each asker's own rights.", v.Approver(), v.Database))
	m.Add(message.Heading, message.Clip(v.Resolved(), 1000))
	m.Add(message.Code, v.SQL)
	if v.Private {
		m.Add(message.Small, "It was asked privately, so it will not be an example for other questions.")
	}
	m.Add(message.Small, fmt.Sprintf("Verified query %s. To withdraw it, %s.", v.ID, traits.Withdraw))
	return m
}

func (vf verifier) unverify(ctx context.Context, j *job, pin feedback.Pin) error {
	ended, err := vf.desk.Store.Unpin(ctx, pin)
	for _, v := range ended {
		err = errors.Join(err, vf.announceWithdrawal(ctx, j, v, Here))
	}
	return err
}

// withdraw is the button on an answer that rests on a verified query.
func (vf verifier) withdraw(ctx context.Context, j *job, a agent.Answer) error {
	approval := verificationOf(a)
	if approval == nil {
		return j.notify(ctx, "That answer rests on no verified query.")
	}
	v, err := vf.desk.Withdraw(ctx, j.asker, approval.ID)
	switch refusal, refused := errors.AsType[*feedback.Refusal](err); {
	case refused:
		return j.notify(ctx, refusal.Reason)
	case errors.Is(err, feedback.ErrNotFound):
		return j.notify(ctx, "That query has been withdrawn already.")
	case err != nil:
		return err
	}
	return vf.announceWithdrawal(ctx, j, v, Aside)
}

func isVerified(q agent.Query) bool { return q.Approval != nil }

// verificationOf returns the approval of the first verified query that a rests on, or nil.
func verificationOf(a agent.Answer) *agent.Approval {
	if i := slices.IndexFunc(a.Queries, isVerified); i >= 0 {
		return a.Queries[i].Approval
	}
	return nil
}

func (vf verifier) announceWithdrawal(ctx context.Context, j *job, v feedback.Verified, to Reach) error {
	j.log.Info("withdrew an approval", "verified", v.ID)
	text := "Withdrawn: “" + message.Clip(v.Question, 500) + "” no longer has a verified query."
	if v.Definition != nil {
		text = "Withdrawn: the definition of " + v.Definition.Subject() + " no longer holds."
	}
	if v.Uses > 0 {
		text += " I am marking the " + count(v.Uses, "answer") + " that rested on it."
	}
	_, err := j.post(ctx, to, message.Say(text))
	vf.markWithdrawn(ctx, j.platform)
	return err
}

// markEvery bounds how late a chat shows a withdrawal that was made elsewhere.
const markEvery = 15 * time.Second

// keepMarking marks answers until ctx ends. Replicas may mark one twice, which
// does no harm.
func (f *Flow) keepMarking(ctx context.Context) {
	for again := true; again; again = retry.Sleep(ctx, markEvery) == nil {
		for _, platform := range f.platforms {
			f.verifier.markWithdrawn(ctx, platform)
		}
	}
}

// markWithdrawn puts a warning on some of the messages whose answers rested on
// a query that has been withdrawn. keepMarking does the rest.
func (vf verifier) markWithdrawn(ctx context.Context, platform Platform) {
	messages, err := vf.desk.Store.Unmarked(ctx, platform.Traits().Name)
	for _, shown := range messages {
		err = errors.Join(err, vf.mark(ctx, platform, shown))
	}
	if err != nil && ctx.Err() == nil {
		vf.log.Warn("answers of a withdrawn query are not yet marked", "error", err)
	}
}

func (vf verifier) mark(ctx context.Context, platform Platform, shown feedback.Message) error {
	entry, err := vf.desk.Store.Entry(ctx, shown.Answer)
	if err != nil {
		return err
	}
	a := entry.Answer
	a.Why = ""
	if i := slices.IndexFunc(a.Queries, isVerified); i >= 0 {
		a.Queries[i].Approval = nil
	}
	var m message.Message
	m.Add(message.Warning, "This answer rested on a verified query whose approval has been withdrawn. Ask again before you rely on it.")
	m.AddQuestion(a)
	m.AddAnswer(a, platform.Traits().Room)
	m.Buttons = buttonsFor(a)

	_, place, _ := strings.Cut(shown.Key, ":")
	channel, id, _ := strings.Cut(place, "/")
	if err := platform.Edit(ctx, Ref{Channel: channel, Message: id}, m); err != nil && !errors.Is(err, ErrUndeliverable) {
		return err
	}
	return vf.desk.Store.Marked(ctx, shown.Key)
}
