package adapters

import (
	"cmp"
	"context"
	"errors"
	"time"

	"footnote/adapters/internal/message"
	"footnote/agent"
	"footnote/feedback"
	"footnote/internal/access"
)

// A request is a question as the flow has understood it.
type request struct {
	Text string `json:"text"`
	// Whole is set when Text needs no history.
	Whole       bool           `json:"whole,omitempty"`
	Database    string         `json:"database,omitempty"`
	Choices     []agent.Choice `json:"choices,omitempty"`
	Rounds      int            `json:"rounds,omitempty"`
	ThinkHarder bool           `json:"think_harder,omitempty"`
	// SQL is the person's correction of the answer Corrects.
	SQL      string         `json:"sql,omitempty"`
	Corrects agent.AnswerID `json:"corrects,omitempty"`
	// Closes is the doubt that this request settles or drops. If it settles
	// it, Settled is how, and Listed says that this was one of the options.
	Closes  agent.AnswerID `json:"closes,omitempty"`
	Settled *choice        `json:"settled,omitempty"`
	Listed  bool           `json:"listed,omitempty"`
}

// begin starts on a question, if the day's budget allows.
func (j *job) begin(ctx context.Context, r request) error {
	if wait, err := j.budget(ctx); err != nil || wait != nil {
		return errors.Join(err, j.putOff(ctx, wait))
	}
	if err := j.State.Delete(ctx, complaintKey(j.event.who())); err != nil {
		return err
	}
	j.progress.Request = &r
	return j.answer(ctx)
}

// answer takes the request from wherever its progress stands to the end.
func (j *job) answer(ctx context.Context) error {
	err := j.answerOnce(ctx)
	if errors.Is(err, errNoDirect) {
		j.event.Private = false // or the notice would go the same way
		return j.conclude(ctx, message.Say("I can only answer that privately, but I cannot send you a direct message. "+
			"Please allow direct messages, and ask again."))
	}
	return err
}

func (j *job) answerOnce(ctx context.Context) error {
	if err := j.showWork(ctx); err != nil {
		return err
	}
	if err := j.closeDoubt(ctx); err != nil {
		return err
	}
	entry, err := j.find(ctx)
	if err != nil {
		return err
	}
	if entry.Private && !j.private() {
		if err := j.divert(ctx); err != nil {
			return err
		}
	}
	if j.progress.Left != (Ref{}) {
		notice := message.Say("That needs data which is not open to this channel, so I have replied by direct message.")
		if err := j.platform.Edit(ctx, j.progress.Left, notice); err != nil && !errors.Is(err, ErrUndeliverable) {
			return err
		}
	}
	// People may reply the moment they see the answer, so it is noted first.
	if err := j.remember(ctx, entry); err != nil {
		return err
	}
	if err := j.deliver(ctx, entry.Answer); err != nil {
		return err
	}
	a := entry.Answer
	j.log.Info("answered", "answer", a.ID, "outcome", a.Outcome, "route", a.Route, "private", entry.Private, "elapsed_ms", a.ElapsedMS)
	return j.finish(ctx)
}

const notHere = "I do not answer in this channel, so I am replying by direct message."

// showWork posts the message that will become the answer.
func (j *job) showWork(ctx context.Context) error {
	if j.progress.Reply != (Ref{}) {
		return nil
	}
	if j.private() || !j.exposed {
		switch err := j.postWork(ctx); {
		case !errors.Is(err, ErrUndeliverable):
			return err
		case j.private():
			return errors.Join(errNoDirect, err)
		}
	}
	if err := j.divert(ctx); err != nil {
		return err
	}
	if err := j.remark(ctx, notHere); err != nil {
		j.log.Debug("could not point to a direct message", "error", err)
	}
	return nil
}

func (j *job) postWork(ctx context.Context) error {
	ref, err := j.post(ctx, Here, working())
	if err != nil {
		return err
	}
	j.progress.Reply = ref
	return j.checkpoint(ctx)
}

func working() message.Message {
	m := message.Say("Looking into it…")
	m.Interim = true
	return m
}

var errNoDirect = errors.New("the person takes no direct messages")

// divert moves the reply to a direct message.
func (j *job) divert(ctx context.Context) error {
	ref, err := j.post(ctx, Direct, working())
	if errors.Is(err, ErrUndeliverable) {
		return errors.Join(errNoDirect, err)
	} else if err != nil {
		return err
	}
	j.progress.Left, j.progress.Reply, j.progress.Diverted = j.progress.Reply, ref, true
	return j.checkpoint(ctx)
}

// find returns the logged answer, asking for it unless an earlier attempt did.
func (j *job) find(ctx context.Context) (feedback.Entry, error) {
	if j.progress.Answer != "" {
		// A replica with a log of its own has not got it, and asks again.
		if entry, err := j.Answers.Entry(ctx, j.progress.Answer); !errors.Is(err, feedback.ErrNotFound) {
			return entry, err
		}
	}
	c, err := j.conversation(ctx)
	if err != nil {
		return feedback.Entry{}, err
	}
	entry, err := j.ask(ctx, c, j.reader(), j.private())
	if err == nil && !useful(entry.Answer) && j.reader().Rights() != j.asker.Rights() {
		var own feedback.Entry
		own, err = j.ask(ctx, c, j.asker, true)
		entry.Answer.Usage.Add(own.Answer.Usage)
		if own.Answer.Usage = entry.Answer.Usage; useful(own.Answer) {
			entry = own
		}
	}
	if err != nil {
		return entry, err
	}
	if err := errors.Join(j.spend(ctx, entry.Answer.Usage), j.Answers.Save(ctx, entry)); err != nil {
		return entry, err
	}
	j.progress.Answer = entry.Answer.ID
	return entry, j.checkpoint(ctx)
}

func useful(a agent.Answer) bool { return a.Outcome == agent.Answered || a.Outcome == agent.Clarify }

// ask puts the request to the agent under who's rights.
func (j *job) ask(ctx context.Context, c conversation, who access.Principal, private bool) (feedback.Entry, error) {
	r := j.progress.Request
	remembered, err := j.choices(ctx, who, private)
	if err != nil {
		return feedback.Entry{}, err
	}
	q := agent.Question{
		Text: r.Text, Who: who, Database: r.Database, Choices: override(remembered, r.Choices...),
		Assume: r.Rounds >= maxRounds, ThinkHarder: r.ThinkHarder, MaxRows: j.event.MaxRows, SQL: r.SQL,
	}
	if watcher, ok := j.platform.(Watcher); ok {
		q.Watch = func(step agent.Step) { watcher.Watch(j.event, step) }
	}
	if !r.Whole {
		q.History = j.history(ctx, c, who)
	}
	a := j.Agent.Ask(ctx, q)
	a.Question, a.Conversation = cmp.Or(a.Question, r.Text), j.event.conversation(private)
	// An answer that was cut short by a shutdown is not the question's answer.
	return feedback.Entry{
		Answer: a, Asked: r.Text, Asker: j.event.who(), Roles: who.Roles(), Database: r.Database, Private: private, At: time.Now(),
		Corrects: r.Corrects,
	}, ctx.Err()
}

// remember notes an answer in the conversation where it will be read.
func (j *job) remember(ctx context.Context, entry feedback.Entry) error {
	if entry.Answer.Outcome == agent.Clarify {
		if err := j.raise(ctx, entry); err != nil {
			return err
		}
	}
	c, err := j.conversation(ctx)
	if err != nil {
		return err
	}
	c.add(entry)
	return errors.Join(j.keep(ctx, c), j.learn(ctx, entry.Answer))
}

// deliver turns the sign of work into the answer, or posts the answer afresh
// if someone has deleted that.
func (j *job) deliver(ctx context.Context, a agent.Answer) error {
	m := j.present(a)
	link := func(ref Ref) error {
		shown := feedback.Message{Key: j.event.messageKey(ref), Answer: a.ID}
		if j.event.Place.Direct || !j.private() {
			shown.Thread = j.event.Place.Thread
		}
		return j.Answers.Link(ctx, shown)
	}
	if err := link(j.progress.Reply); err != nil {
		return err
	}
	err := j.platform.Edit(ctx, j.progress.Reply, j.keyed(Here, m))
	if !errors.Is(err, ErrUndeliverable) {
		return err
	}
	to := Here
	if j.progress.Diverted {
		to = Direct
	}
	if j.progress.Reply, err = j.post(ctx, to, m); err != nil {
		return err
	}
	return errors.Join(j.checkpoint(ctx), link(j.progress.Reply))
}
