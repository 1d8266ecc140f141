package adapters

import (
	"context"
	"errors"
	"slices"
	"time"

	"footnote/feedback"
	"footnote/internal/emoji"
)

// Emoji lists the reactions that count, by name or as themselves. An empty
// list stands for 👍, 👎 or 📌. The first of Up and of Down is put on each answer.
type Emoji struct{ Up, Down, Approve []string }

func (e Emoji) orDefault() Emoji {
	or := func(list []string, usual string) []string {
		if len(list) == 0 {
			return []string{usual}
		}
		return list
	}
	return Emoji{or(e.Up, emoji.Up), or(e.Down, emoji.Down), or(e.Approve, emoji.Pin)}
}

// A Gesture is what a reaction means. Where there are no emoji, it is itself
// the Text of the event.
type Gesture string

// The gestures.
const (
	Good    Gesture = "/good"
	Bad     Gesture = "/bad"
	Approve Gesture = "/approve"
)

// gesture returns nothing for a reaction that does not count.
func (e Emoji) gesture(reaction string) Gesture {
	same := emoji.Canonical(reaction)
	for gesture, list := range map[Gesture][]string{Good: e.Up, Bad: e.Down, Approve: e.Approve} {
		if Gesture(reaction) == gesture || slices.ContainsFunc(list, func(listed string) bool { return emoji.Canonical(listed) == same }) {
			return gesture
		}
	}
	return ""
}

func (j *job) desk() feedback.Desk { return feedback.Desk{Store: j.Answers, Agent: j.Agent} }

func (j *job) react(ctx context.Context) error {
	shown, err := j.Answers.Linked(ctx, j.event.messageKey(j.event.Subject))
	if errors.Is(err, feedback.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	j.event.Place.Thread = shown.Thread
	e, gesture := j.event, j.Emoji.gesture(j.event.Text)
	// Anyone may take a reaction back, even if they may no longer give one.
	if e.Kind == Reacted {
		if err := j.identify(ctx); err != nil || !j.allowed {
			return err
		}
	}
	switch {
	case e.Kind == Cleared:
		removed := func(v feedback.Vote) bool { return j.Emoji.gesture(v.Via) != "" && (e.Text == "" || v.Via == e.Text) }
		if err := j.desk().Retract(ctx, shown.Answer, e.At, removed); err != nil || e.Text != "" && gesture != Approve {
			return err
		}
		return j.unpin(ctx, feedback.Pin{Answer: shown.Answer, Via: e.Text, At: e.At})
	case gesture == Approve && e.Kind == Reacted:
		return j.pin(ctx, feedback.Pin{Answer: shown.Answer, Name: j.name, Via: e.Text, At: e.At})
	case gesture == Approve:
		return j.unpin(ctx, feedback.Pin{Answer: shown.Answer, Person: e.who(), Via: e.Text, At: e.At})
	case gesture == Good:
		return j.vote(ctx, shown, feedback.Up)
	case gesture == Bad:
		return j.vote(ctx, shown, feedback.Down)
	}
	return nil
}

func (j *job) vote(ctx context.Context, shown feedback.Message, rating feedback.Rating) error {
	e := j.event
	vote := feedback.Vote{Answer: shown.Answer, Person: e.who(), Via: e.Text, Rating: rating, Withdrawn: e.Kind == Unreacted, At: e.At}
	j.log.Info("rated", "answer", vote.Answer, "rating", vote.Rating, "withdrawn", vote.Withdrawn)
	switch err := j.Answers.Rate(ctx, vote); {
	case err != nil:
		return err
	case vote.Withdrawn:
		// A reason or a correction is a vote too, which has no reaction of its own to remove.
		return j.desk().Retract(ctx, vote.Answer, e.At, func(v feedback.Vote) bool {
			return v.Person == vote.Person && v.Rating == rating && j.Emoji.gesture(v.Via) == ""
		})
	case rating == feedback.Up:
		return j.nominate(ctx, shown.Answer)
	}
	return errors.Join(j.report(ctx, shown.Answer, ""), j.offer(ctx, shown))
}

// once does something at most once a day for a key, so that toggling a
// reaction floods no channel.
func (j *job) once(ctx context.Context, key string, do func() error) error {
	var done bool
	if _, err := j.load(ctx, "once:"+key, &done); err != nil || done {
		return err
	}
	if err := do(); err != nil {
		return err
	}
	return j.save(ctx, "once:"+key, true, 24*time.Hour)
}
