package adapters

import (
	"context"
	"errors"
	"slices"
	"strings"

	"footnote/agent"
	"footnote/feedback"
)

// ratingOf reads an emoji, by its name or as itself, in any skin tone.
func ratingOf(emoji string) feedback.Rating {
	name, _, _ := strings.Cut(emoji, "::")
	switch strings.TrimRight(name, "\ufe0f🏻🏼🏽🏾🏿") {
	case "+1", "thumbsup", "👍":
		return feedback.Up
	case "-1", "thumbsdown", "👎":
		return feedback.Down
	}
	return ""
}

func (j *job) react(ctx context.Context) error {
	e := j.event
	shown, err := j.Answers.Linked(ctx, e.messageKey(e.Subject))
	id := shown.Answer
	if errors.Is(err, feedback.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	if e.Kind == Cleared {
		return j.clear(ctx, id)
	}
	// Anyone may take a vote back, even if they may no longer cast one.
	if e.Kind == Reacted {
		if err := j.identify(ctx); err != nil || !j.allowed {
			return err
		}
	}
	vote := feedback.Vote{Answer: id, Person: e.who(), Via: e.Text, Rating: ratingOf(e.Text), Withdrawn: e.Kind == Unreacted, At: e.At}
	if vote.Rating == "" {
		return nil
	}
	j.log.Info("rated", "answer", id, "rating", vote.Rating, "withdrawn", vote.Withdrawn)
	return j.Answers.Rate(ctx, vote)
}

// clear withdraws the votes whose reactions a moderator removed. Withdrawing
// one may uncover an earlier one, so it goes on until none is left.
func (j *job) clear(ctx context.Context, id agent.AnswerID) error {
	e := j.event
	stays := func(v feedback.Vote) bool {
		return ratingOf(v.Via) == "" || e.Text != "" && v.Via != e.Text || v.At.After(e.At)
	}
	for {
		votes, err := j.Answers.Ratings(ctx, id)
		if votes = slices.DeleteFunc(votes, stays); err != nil || len(votes) == 0 {
			return err
		}
		for _, vote := range votes {
			vote.Withdrawn, vote.At = true, e.At
			if err := j.Answers.Rate(ctx, vote); err != nil {
				return err
			}
		}
	}
}
