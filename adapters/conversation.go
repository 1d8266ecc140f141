package adapters

import (
	"context"
	"errors"
	"maps"
	"slices"

	"footnote/agent"
	"footnote/feedback"
	"footnote/internal/access"
)

const (
	maxTurns  = 6
	maxDoubts = 20
)

// A conversation is what the bot remembers of a thread. It holds nothing that
// the thread's readers were not shown.
type conversation struct {
	// Joined is set once the bot has answered.
	Joined bool `json:"joined"`
	// Turns are the latest answers, without their rows and prose.
	Turns []agent.Answer `json:"turns,omitempty"`
	// Doubts holds, for each person, the answer that asked them back.
	Doubts map[string]agent.AnswerID `json:"doubts,omitempty"`
	// Floor is the person last answered, until someone else speaks.
	Floor string `json:"floor,omitempty"`
	// Chatting is set when people have turned to each other since that answer.
	Chatting bool `json:"chatting,omitempty"`

	name string
}

func conversationKey(name string) string { return "conversation:" + name }

// conversation returns the conversation in which the reply will be read.
func (j *job) conversation(ctx context.Context) (conversation, error) {
	c := conversation{name: j.event.conversation(j.private()), Doubts: map[string]agent.AnswerID{}}
	found, err := j.load(ctx, conversationKey(c.name), &c)
	if found || err != nil || j.event.Subject == (Ref{}) {
		return c, err
	}
	// A thread that starts from an answer carries on from it.
	entry, err := j.entryShownIn(ctx, j.event.Subject)
	if err == nil && (!entry.Private || j.private()) {
		c.add(entry)
	}
	if errors.Is(err, feedback.ErrNotFound) {
		return c, nil
	}
	return c, err
}

func (j *job) entryShownIn(ctx context.Context, ref Ref) (feedback.Entry, error) {
	shown, err := j.Answers.Linked(ctx, j.event.messageKey(ref))
	if err != nil {
		return feedback.Entry{}, err
	}
	return j.Answers.Entry(ctx, shown.Answer)
}

func (j *job) keep(ctx context.Context, c conversation) error {
	return j.save(ctx, conversationKey(c.name), c, j.ConversationTTL)
}

// add notes an answer. Adding it twice changes nothing.
func (c *conversation) add(entry feedback.Entry) {
	a := entry.Answer
	c.Joined, c.Floor, c.Chatting = true, entry.Asker, false
	delete(c.Doubts, entry.Asker)
	switch a.Outcome {
	case agent.Clarify:
		maps.DeleteFunc(c.Doubts, func(string, agent.AnswerID) bool { return len(c.Doubts) >= maxDoubts })
		c.Doubts[entry.Asker] = a.ID
	case agent.Answered, agent.NoData:
		c.Turns = append(slices.DeleteFunc(c.Turns, func(turn agent.Answer) bool { return turn.ID == a.ID }), outline(a))
		c.Turns = c.Turns[max(0, len(c.Turns)-maxTurns):]
	}
}

// outline keeps of an answer what follow-ups and the check of rights need.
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
func (j *job) history(ctx context.Context, c conversation, who access.Principal) (turns []agent.Turn) {
	for _, earlier := range slices.Backward(c.Turns) {
		if !j.Agent.MayRead(ctx, who, earlier) {
			break
		}
		turns = append(turns, earlier.Turn())
	}
	slices.Reverse(turns)
	return turns
}
