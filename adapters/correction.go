package adapters

import (
	"context"
	"errors"
	"time"

	"footnote/adapters/internal/intent"
	"footnote/adapters/internal/message"
	"footnote/agent"
	"footnote/feedback"
)

const complaintTTL = 24 * time.Hour

// A complaint is a person's latest thumbs-down. It waits for their reason or
// correction until they ask something else.
type complaint struct {
	Answer  agent.AnswerID `json:"answer"`
	Channel string         `json:"channel"`
	Thread  string         `json:"thread"`
}

// A corrector takes the reason for a thumbs-down, or SQL that corrects the answer.
type corrector struct {
	desk     feedback.Desk
	state    store
	review   reviewChannel
	answerer answerer
}

func complaintKey(person string) string { return "complaint:" + person }

// invite asks the person who gave a thumbs-down to say more.
func (co corrector) invite(ctx context.Context, j *job, shown feedback.Message) error {
	e := j.event
	if err := co.state.save(ctx, complaintKey(e.who()), complaint{shown.Answer, e.Subject.Channel, shown.Thread}, complaintTTL); err != nil {
		return err
	}
	return co.state.once(ctx, "offered:"+e.who()+":"+string(shown.Answer), func() error {
		return j.notify(ctx, "Sorry about that. To say what was wrong, "+j.platform.Traits().Reply+
			" “reason: …”. If you know the right query, send “sql: SELECT …”, and I will run it as a new answer.")
	})
}

// openComplaint returns the person's complaint if the event may be about it.
func (co corrector) openComplaint(ctx context.Context, j *job, c conversation) (open complaint, err error) {
	place := j.event.Place
	_, err = co.state.load(ctx, complaintKey(j.event.who()), &open)
	nearby := j.private() || open.Channel == place.Channel || open.Channel == place.Thread
	otherThread := place.Thread != "" && open.Thread != "" && place.Thread != open.Thread && len(c.Turns) > 0
	if !nearby || otherThread {
		return complaint{}, err
	}
	return open, err
}

// findObjection reads the event as a reason or a correction, and finds its answer:
// the one replied to, else the one rated down, else the last. Words that only
// look like an objection are one only after a thumbs-down.
func (co corrector) findObjection(ctx context.Context, j *job, c conversation) (o intent.Objection, about agent.AnswerID, err error) {
	e := j.event
	o = intent.ObjectionIn(e.Text)
	if o == (intent.Objection{}) {
		return o, "", nil
	}
	open, err := co.openComplaint(ctx, j, c)
	if sure := o.Labelled && (e.Kind != Overheard || c.LastAsker == e.who()); err != nil || open.Answer == "" && !sure {
		return intent.Objection{}, "", err
	}
	if e.Subject.Message != e.Place.Thread {
		if shown, err := co.desk.Store.Linked(ctx, e.messageKey(e.Subject)); !errors.Is(err, feedback.ErrNotFound) {
			return o, shown.Answer, err
		}
	}
	if open.Answer == "" && len(c.Turns) > 0 {
		return o, c.Turns[len(c.Turns)-1].ID, nil
	}
	return o, open.Answer, nil
}

// handle rates an answer down, with the person's reason or their SQL.
func (co corrector) handle(ctx context.Context, j *job, c conversation, o intent.Objection, about agent.AnswerID) error {
	err := co.desk.Rate(ctx, j.asker, about, feedback.Down, o.Reason)
	switch {
	case errors.Is(err, feedback.ErrNotFound):
		return j.finishWith(ctx, message.Say("I cannot tell which answer that is about. Rate it down first, and then tell me."))
	case err != nil:
		return err
	case o.SQL == "":
		if err := co.review.report(ctx, j, about, o.Reason); err != nil {
			return err
		}
		return co.thank(ctx, j, c, o.Reason, about)
	}
	wrong, err := co.desk.Entry(ctx, j.asker, about)
	if _, refused := errors.AsType[*feedback.Refusal](err); refused { // the channel's row rules may have filtered it
		wrong, err = co.desk.Entry(ctx, j.reader(), about)
	}
	if refusal, refused := errors.AsType[*feedback.Refusal](err); refused {
		return j.finishWith(ctx, message.Say(refusal.Reason))
	} else if err != nil {
		return err
	}
	q := wrong.Correction(o.SQL)
	j.progress.Request = &request{Text: q.Text, Standalone: true, Database: q.Database, Choices: q.Choices, SQL: q.SQL, Corrects: about}
	// A correction calls no model, so it needs none of the day's budget.
	return co.answerer.resume(ctx, j)
}

// thank confirms a reason and, if it may imply a rule for the last answer, has the
// agent propose that.
func (co corrector) thank(ctx context.Context, j *job, c conversation, reason string, about agent.AnswerID) error {
	const thanks = "Thank you. I have kept your reason with the answer."
	isLast := len(c.Turns) > 0 && c.Turns[len(c.Turns)-1].ID == about
	if !isLast || !intent.MayImplyRule(reason) || j.exposed || j.event.Kind == Commanded {
		return j.finishWith(ctx, message.Say(thanks))
	}
	if err := j.notify(ctx, thanks); err != nil {
		return err
	}
	return co.answerer.start(ctx, j, request{Text: reason, Overheard: true, ForRule: true})
}
