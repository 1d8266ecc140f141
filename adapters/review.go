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

// A reviewChannel is where nominations and thumbs-downs are posted.
type reviewChannel struct {
	name      string // as in "slack:C034CD"
	platforms map[string]Platform
	directory *access.Directory
	desk      feedback.Desk
	state     store
	emoji     Emoji
}

// Rated tells the review channel of a rating that e's person gave without a
// reaction, and that is stored already.
func (f *Flow) Rated(ctx context.Context, e Event, vote feedback.Vote) error {
	j, err := f.newJob(e, 1)
	if err != nil {
		return err
	}
	if vote.Rating == feedback.Up {
		return f.review.nominate(ctx, j, vote.Answer)
	}
	// A reason is not shown for a private answer, so it would be no news.
	if entry, err := f.config.Answers.Entry(ctx, vote.Answer); err != nil || entry.Private {
		vote.Comment = ""
	}
	return f.review.report(ctx, j, vote.Answer, vote.Comment)
}

// nominate tells the review channel of an answer that could be verified.
func (r reviewChannel) nominate(ctx context.Context, j *job, id agent.AnswerID) error {
	return r.post(ctx, j, id, "nominated:"+string(id), func(a agent.Answer) (m message.Message) {
		if _, ok := a.Verifiable(); ok && verificationOf(a) == nil {
			m.Add(message.Body, j.displayName()+" nominated an answer for approval.")
		}
		return m
	})
}

// report tells the review channel of a thumbs-down, or of its reason.
func (r reviewChannel) report(ctx context.Context, j *job, id agent.AnswerID, reason string) error {
	key := "reported:" + j.event.who() + ":" + string(id)
	if reason != "" {
		key = "reported:" + j.event.qualify(j.event.ID)
	}
	return r.post(ctx, j, id, key, func(a agent.Answer) message.Message {
		m := message.Say(j.displayName() + " rated an answer down.")
		if approval := verificationOf(a); approval != nil {
			m = message.Say(j.displayName() + " rated an answer down, which flags the verified query " + approval.ID + " for review.")
		}
		m.Add(message.Quote, message.Clip(reason, 1000))
		return m
	})
}

// post sends news of an answer, with its question and SQL but never its
// rows. What was said privately, or is closed to the channel's role, stays out.
func (r reviewChannel) post(ctx context.Context, j *job, id agent.AnswerID, key string, news func(agent.Answer) message.Message) error {
	name, channel, _ := strings.Cut(r.name, ":")
	platform, ok := r.platforms[name]
	if !ok {
		return nil
	}
	return r.state.once(ctx, key, func() error {
		entry, err := r.desk.Store.Entry(ctx, id)
		a := entry.Answer
		m := news(a)
		if err != nil || len(m.Parts) == 0 {
			return err
		}
		role, _ := r.directory.Channel(r.name)
		canVerify := false
		switch {
		case entry.Private && !r.onlyPrivate(entry.Asker):
			return nil
		case entry.Private:
			m.Parts = m.Parts[:1]
			m.Add(message.Small, fmt.Sprintf("Answer %s is private; admins find it on the Review page.", id))
		case r.desk.Agent.MayRead(ctx, access.As(r.name, role), a):
			canVerify = r.describe(&m, a)
		default:
			m.Parts = m.Parts[:1]
			m.Add(message.Small, fmt.Sprintf("Answer %s rests on data which is not open to this channel.", id))
		}
		e := Event{Platform: name, ID: key, Kind: Said, Place: Place{Channel: channel}}
		ref, err := platform.Post(ctx, e, Here, j.withKey(Here, m))
		switch {
		case errors.Is(err, ErrUndeliverable):
			j.log.Error("cannot post to feedback.review_channel; check its id, and invite the bot there", "error", err)
			return nil
		case err != nil || !canVerify:
			return err
		}
		return r.desk.Store.Link(ctx, feedback.Message{Key: e.messageKey(ref), Answer: id})
	})
}

// onlyPrivate reports whether a person's platform has no public answers, so
// that a private one does not mean that they wanted privacy.
func (r reviewChannel) onlyPrivate(person string) bool {
	name, _, _ := strings.Cut(person, ":")
	platform, ok := r.platforms[name]
	return ok && platform.Traits().OnlyPrivate
}

// describe adds what a reviewer needs, and reports whether they may verify it there.
func (r reviewChannel) describe(m *message.Message, a agent.Answer) (canVerify bool) {
	query, verifiable := a.Verifiable()
	m.Add(message.Heading, message.Clip(cmp.Or(query.Resolved(), a.Question), 1000))
	if a.Proposal != nil {
		m.Add(message.Body, a.Proposal.String())
	}
	m.Parts = append(m.Parts, statements(a).Parts...)
	footer := fmt.Sprintf("Answer %s: %s, route %s.", a.ID, strings.ReplaceAll(string(a.Outcome), "_", " "), a.Route)
	canVerify = verifiable && verificationOf(a) == nil
	if canVerify {
		footer += " React here with " + r.emoji.Approve[0] + " to approve it."
	}
	if verificationOf(a) != nil {
		m.Buttons = []message.Button{button(a, "Withdraw approval", withdraw, "")}
	}
	m.Add(message.Small, footer)
	return canVerify
}
