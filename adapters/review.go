package adapters

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"footnote/adapters/internal/message"
	"footnote/agent"
	"footnote/feedback"
	"footnote/internal/access"
)

// Rated tells the review channel of a rating that e's person gave without a
// reaction, and that is stored already.
func (f *Flow) Rated(ctx context.Context, e Event, vote feedback.Vote) error {
	j, err := f.newJob(e, 1)
	if err != nil {
		return err
	}
	if vote.Rating == feedback.Up {
		return j.nominate(ctx, vote.Answer)
	}
	// A reason is not shown for a private answer, so it would be no news.
	if entry, err := j.Answers.Entry(ctx, vote.Answer); err != nil || entry.Private {
		vote.Comment = ""
	}
	return j.report(ctx, vote.Answer, vote.Comment)
}

// nominate tells the review channel of an answer that could be approved.
func (j *job) nominate(ctx context.Context, id agent.AnswerID) error {
	return j.toReview(ctx, id, "nominated:"+string(id), func(a agent.Answer) (m message.Message) {
		if _, ok := a.Verifiable(); ok && approvalOf(a) == nil {
			m.Add(message.Body, j.signature()+" nominated an answer for approval.")
		}
		return m
	})
}

// report tells the review channel of a thumbs-down, or of its reason.
func (j *job) report(ctx context.Context, id agent.AnswerID, reason string) error {
	key := "reported:" + j.event.who() + ":" + string(id)
	if reason != "" {
		key = "reported:" + j.event.qualify(j.event.ID)
	}
	return j.toReview(ctx, id, key, func(a agent.Answer) message.Message {
		m := message.Say(j.signature() + " rated an answer down.")
		if approval := approvalOf(a); approval != nil {
			m = message.Say(j.signature() + " rated an answer down, which flags the verified query " + approval.ID + " for review.")
		}
		m.Add(message.Quote, message.Clip(reason, 1000))
		return m
	})
}

func (j *job) signature() string { return cmp.Or(j.name, j.event.who()) }

// toReview posts news of an answer, with its question and SQL but never its
// rows. What was said privately, or is closed to the channel's role, stays out.
func (j *job) toReview(ctx context.Context, id agent.AnswerID, key string, news func(agent.Answer) message.Message) error {
	name, channel, _ := strings.Cut(j.ReviewChannel, ":")
	platform, ok := j.platforms[name]
	if !ok {
		return nil
	}
	return j.once(ctx, key, func() error {
		entry, err := j.Answers.Entry(ctx, id)
		a := entry.Answer
		m := news(a)
		if err != nil || len(m.Parts) == 0 {
			return err
		}
		role, _ := j.Directory.Channel(j.ReviewChannel)
		pinnable := false
		switch {
		case entry.Private && !j.onlyPrivate(entry.Asker):
			return nil
		case entry.Private:
			m.Parts = m.Parts[:1]
			m.Add(message.Small, fmt.Sprintf("Answer %s is private; admins find it on the Review page.", id))
		case j.Agent.MayRead(ctx, access.As(j.ReviewChannel, role), a):
			pinnable = j.describe(&m, a)
		default:
			m.Parts = m.Parts[:1]
			m.Add(message.Small, fmt.Sprintf("Answer %s rests on data which is not open to this channel.", id))
		}
		e := Event{Platform: name, ID: key, Kind: Said, Place: Place{Channel: channel}}
		ref, err := platform.Post(ctx, e, Here, j.keyed(Here, m))
		switch {
		case errors.Is(err, ErrUndeliverable):
			j.log.Error("cannot post to feedback.review_channel; check its id, and invite the bot there", "error", err)
			return nil
		case err != nil || !pinnable:
			return err
		}
		return j.Answers.Link(ctx, feedback.Message{Key: e.messageKey(ref), Answer: id})
	})
}

// onlyPrivate reports whether a person's platform has no public answers, so
// that a private one says nothing of a wish to go unnoticed.
func (j *job) onlyPrivate(person string) bool {
	name, _, _ := strings.Cut(person, ":")
	platform, ok := j.platforms[name]
	return ok && platform.Traits().OnlyPrivate
}

// describe adds what a reviewer needs, and reports whether they may approve it there.
func (j *job) describe(m *message.Message, a agent.Answer) (pinnable bool) {
	query, verifiable := a.Verifiable()
	m.Add(message.Heading, message.Clip(cmp.Or(query.Resolved(), a.Question), 1000))
	m.Parts = append(m.Parts, statements(a).Parts...)
	footer := fmt.Sprintf("Answer %s: %s, route %s.", a.ID, strings.ReplaceAll(string(a.Outcome), "_", " "), a.Route)
	if pinnable = verifiable && approvalOf(a) == nil; pinnable {
		footer += " React here with " + j.Emoji.Approve[0] + " to approve it."
	}
	if approvalOf(a) != nil {
		m.Buttons = []message.Button{button(a, "Withdraw approval", withdraw, "")}
	}
	m.Add(message.Small, footer)
	return pinnable
}
