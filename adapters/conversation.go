package adapters

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"footnote/agent"
	"footnote/feedback"
	"footnote/internal/access"
)

const (
	maxTurns          = 6
	maxClarifications = 20
)

// A conversation is what the bot remembers of a thread. It holds nothing that
// the thread's readers were not shown.
type conversation struct {
	// Joined is set once the bot has answered.
	Joined bool `json:"joined"`
	// Turns are the latest answers, without their rows and prose.
	Turns []agent.Answer `json:"turns,omitempty"`
	// Clarifications holds, for each person, the answer that asked them back.
	Clarifications map[string]agent.AnswerID `json:"doubts,omitempty"`
	// LastAsker is the person last answered, until someone else speaks.
	LastAsker string `json:"floor,omitempty"`
	// Chatting is set when people have talked to each other since that answer.
	Chatting bool `json:"chatting,omitempty"`

	name string
}

// conversations loads and saves what the bot remembers of each thread.
type conversations struct {
	state   store
	answers feedback.Store
	agent   Agent
	ttl     time.Duration
}

func conversationKey(name string) string { return "conversation:" + name }

// current returns the conversation in which the reply will be read.
func (cs conversations) current(ctx context.Context, j *job) (conversation, error) {
	c := conversation{name: j.event.conversation(j.private()), Clarifications: map[string]agent.AnswerID{}}
	found, err := cs.state.load(ctx, conversationKey(c.name), &c)
	if found || err != nil || j.event.Subject == (Ref{}) {
		return c, err
	}
	// A thread that starts from an answer carries on from it.
	entry, err := cs.entryShownIn(ctx, j, j.event.Subject)
	if err == nil && (!entry.Private || j.private()) {
		c.add(entry)
	}
	if errors.Is(err, feedback.ErrNotFound) {
		return c, nil
	}
	return c, err
}

func (cs conversations) entryShownIn(ctx context.Context, j *job, ref Ref) (feedback.Entry, error) {
	shown, err := cs.answers.Linked(ctx, j.event.messageKey(ref))
	if err != nil {
		return feedback.Entry{}, err
	}
	return cs.answers.Entry(ctx, shown.Answer)
}

func (cs conversations) save(ctx context.Context, c conversation) error {
	return cs.state.save(ctx, conversationKey(c.name), c, cs.ttl)
}

// add notes an answer. Adding it twice changes nothing.
func (c *conversation) add(entry feedback.Entry) {
	a := entry.Answer
	c.Joined, c.LastAsker, c.Chatting = true, entry.Asker, false
	delete(c.Clarifications, entry.Asker)
	switch a.Outcome {
	case agent.Clarify:
		maps.DeleteFunc(c.Clarifications, func(string, agent.AnswerID) bool { return len(c.Clarifications) >= maxClarifications })
		c.Clarifications[entry.Asker] = a.ID
	case agent.Answered, agent.NoData:
		c.Turns = append(slices.DeleteFunc(c.Turns, func(turn agent.Answer) bool { return turn.ID == a.ID }), outline(a))
		c.Turns = c.Turns[max(0, len(c.Turns)-maxTurns):]
	}
}

// outline strips an answer down to what follow-ups and rights checks need.
func outline(a agent.Answer) agent.Answer {
	slim := agent.Answer{ID: a.ID, Outcome: a.Outcome, Route: a.Route, Question: a.Question}
	for _, q := range a.Queries {
		slim.Queries = append(slim.Queries, agent.Query{N: q.N, Database: q.Database, Source: q.Source, SQL: q.SQL})
	}
	for _, c := range a.Citations {
		slim.Citations = append(slim.Citations, agent.Citation{N: c.N, Source: c.Source, Document: c.Document, Page: c.Page})
	}
	return slim
}

// history returns the latest turns that who may read today. It stops at one
// they may not, or a follow-up to that would be joined to an earlier question.
func (cs conversations) history(ctx context.Context, c conversation, who access.Principal) (turns []agent.Turn) {
	for _, earlier := range slices.Backward(c.Turns) {
		if !cs.agent.MayRead(ctx, who, earlier) {
			break
		}
		turns = append(turns, earlier.Turn())
	}
	slices.Reverse(turns)
	return turns
}

// join makes the sender the last asker, so that their next question needs no mention.
func (cs conversations) join(ctx context.Context, j *job) error {
	c, err := cs.current(ctx, j)
	if err != nil {
		return err
	}
	c.Joined, c.LastAsker, c.Chatting = true, j.event.who(), false
	return cs.save(ctx, c)
}

// reset empties conversations rather than deleting them, or a thread would
// start again from the answer at its top.
func (cs conversations) reset(ctx context.Context, j *job) error {
	person := j.event.who()
	err := cs.state.Delete(ctx, choicesKey(person))
	for _, name := range slices.Compact([]string{j.event.conversation(false), j.event.conversation(true)}) {
		var c conversation
		_, loadErr := cs.state.load(ctx, conversationKey(name), &c)
		err = errors.Join(err, loadErr, cs.state.Delete(ctx, clarificationKey(c.Clarifications[person])))
		delete(c.Clarifications, person)
		err = errors.Join(err, cs.save(ctx, conversation{name: name, Joined: c.Joined, Clarifications: c.Clarifications}))
	}
	return err
}
