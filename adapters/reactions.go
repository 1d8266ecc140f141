package adapters

import (
	"context"
	"errors"
	"slices"

	"footnote/feedback"
	"footnote/internal/access"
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

// A reactionHandler turns emoji reactions into ratings and verified queries.
type reactionHandler struct {
	desk      feedback.Desk
	directory *access.Directory
	emoji     Emoji
	verifier  verifier
	review    reviewChannel
	corrector corrector
}

func (h reactionHandler) handle(ctx context.Context, j *job) error {
	shown, err := h.desk.Store.Linked(ctx, j.event.messageKey(j.event.Subject))
	if errors.Is(err, feedback.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	j.event.Place.Thread = shown.Thread
	e, gesture := j.event, h.emoji.gesture(j.event.Text)
	// Anyone may take a reaction back, even if they may no longer give one.
	if e.Kind == Reacted {
		if err := j.identify(ctx, h.directory); err != nil || !j.allowed {
			return err
		}
	}
	switch {
	case e.Kind == Cleared:
		removed := func(v feedback.Vote) bool { return h.emoji.gesture(v.Via) != "" && (e.Text == "" || v.Via == e.Text) }
		if err := h.desk.Retract(ctx, shown.Answer, e.At, removed); err != nil || e.Text != "" && gesture != Approve {
			return err
		}
		return h.verifier.unverify(ctx, j, feedback.Pin{Answer: shown.Answer, Via: e.Text, At: e.At})
	case gesture == Approve && e.Kind == Reacted:
		return h.verifier.verify(ctx, j, feedback.Pin{Answer: shown.Answer, Name: j.name, Via: e.Text, At: e.At})
	case gesture == Approve:
		return h.verifier.unverify(ctx, j, feedback.Pin{Answer: shown.Answer, Person: e.who(), Via: e.Text, At: e.At})
	case gesture == Good:
		return h.vote(ctx, j, shown, feedback.Up)
	case gesture == Bad:
		return h.vote(ctx, j, shown, feedback.Down)
	}
	return nil
}

func (h reactionHandler) vote(ctx context.Context, j *job, shown feedback.Message, rating feedback.Rating) error {
	e := j.event
	vote := feedback.Vote{Answer: shown.Answer, Person: e.who(), Via: e.Text, Rating: rating, Withdrawn: e.Kind == Unreacted, At: e.At}
	j.log.Info("rated", "answer", vote.Answer, "rating", vote.Rating, "withdrawn", vote.Withdrawn)
	switch err := h.desk.Store.Rate(ctx, vote); {
	case err != nil:
		return err
	case vote.Withdrawn:
		// A reason or a correction is a vote too, which has no reaction of its own to remove.
		return h.desk.Retract(ctx, vote.Answer, e.At, func(v feedback.Vote) bool {
			return v.Person == vote.Person && v.Rating == rating && h.emoji.gesture(v.Via) == ""
		})
	case rating == feedback.Up:
		return h.review.nominate(ctx, j, shown.Answer)
	}
	return errors.Join(h.review.report(ctx, j, shown.Answer, ""), h.corrector.invite(ctx, j, shown))
}
