package adapters

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"footnote/adapters/internal/message"
	"footnote/agent"
	"footnote/feedback"
	"footnote/internal/access"
	"footnote/internal/answer"
)

const (
	maxTurns          = 6
	maxClarifications = 20
	// These bound what is kept of one turn's rows and words, in bytes.
	maxRowsKept, maxTextKept = 6000, 2000
)

// A conversation is what the bot remembers of a thread. It holds nothing that
// the thread's readers were not shown.
type conversation struct {
	// Joined is set once the bot has answered.
	Joined bool `json:"joined"`
	// Turns are the latest answers, with their first rows. Those that an earlier
	// release kept have no rows or rights, and carry on with their SQL.
	Turns []agent.Exchange `json:"turns,omitempty"`
	// Clarifications holds, for each person, the answer that asked them back.
	Clarifications map[string]agent.AnswerID `json:"doubts,omitempty"`
	// LastAsker is the person last answered, until someone else speaks.
	LastAsker string `json:"floor,omitempty"`
	// Chatting is set when people have talked to each other since that answer.
	Chatting bool `json:"chatting,omitempty"`
	// Files are those that were attached to it, oldest first.
	Files []storedFile `json:"files,omitempty"`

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
	if found || err != nil {
		return c, err
	}
	if err := cs.restore(ctx, j, &c); err != nil || c.Joined || j.event.Subject == (Ref{}) {
		return c, err
	}
	// A thread that starts from an answer carries on from it.
	entry, err := cs.entryShownIn(ctx, j, j.event.Subject)
	if err == nil && (!entry.Private || j.private()) {
		c.Files, err = cs.filesCitedIn(ctx, entry.Answer)
		c.add(entry, "") // the log does not say under which rights, so its rows stay out
	}
	if errors.Is(err, feedback.ErrNotFound) {
		return c, nil
	}
	return c, err
}

// restore rebuilds from the answer log a private thread whose state has expired.
// Its files are gone, and stay listed so that a question about one is told that.
func (cs conversations) restore(ctx context.Context, j *job, c *conversation) error {
	history, hasHistory := cs.answers.(feedback.History)
	if !hasHistory || !j.platform.Traits().OnlyPrivate || j.event.Place.Thread == "" {
		return nil
	}
	turns, err := history.Turns(ctx, j.event.who(), j.event.Place.Thread, time.Time{}, maxTurns)
	if err != nil {
		return err
	}
	for _, turn := range slices.Backward(turns) {
		entry, err := cs.answers.Entry(ctx, turn.Answer)
		if errors.Is(err, feedback.ErrNotFound) { // it has just been purged
			continue
		} else if err != nil {
			return err
		}
		c.add(entry, "")
		for _, name := range answer.AttachedFiles(entry.Answer) {
			if !slices.Contains(c.Files, goneFile(name)) {
				c.Files = append(c.Files, goneFile(name))
			}
		}
	}
	return nil
}

func (cs conversations) entryShownIn(ctx context.Context, j *job, ref Ref) (feedback.Entry, error) {
	shown, err := cs.answers.Linked(ctx, j.event.messageKey(ref))
	if err != nil {
		return feedback.Entry{}, err
	}
	return cs.answers.Entry(ctx, shown.Answer)
}

func (cs conversations) save(ctx context.Context, c conversation) (err error) {
	if c.Files, err = cs.files().renew(ctx, c.Files); err != nil {
		return err
	}
	return cs.state.save(ctx, conversationKey(c.name), c, cs.ttl)
}

func (c *conversation) setLastAsker(person string) {
	c.Joined, c.LastAsker, c.Chatting = true, person, false
}

// add notes an answer that was found under rights. One that failed is a turn too,
// or a follow-up to it would be joined to an older question. Adding it twice
// changes nothing.
func (c *conversation) add(entry feedback.Entry, rights string) {
	a := entry.Answer
	c.setLastAsker(entry.Asker)
	delete(c.Clarifications, entry.Asker)
	switch {
	case entry.Corrects != "" && a.Outcome != agent.Answered: // a typo in SQL leaves the last answer standing
	case a.Outcome == agent.Clarify:
		maps.DeleteFunc(c.Clarifications, func(string, agent.AnswerID) bool { return len(c.Clarifications) >= maxClarifications })
		c.Clarifications[entry.Asker] = a.ID
	default:
		turn := agent.Exchange{Answer: outline(a), Asked: entry.Asked, Asker: entry.Asker, Rights: rights}
		c.Turns = append(slices.DeleteFunc(c.Turns, func(old agent.Exchange) bool { return old.ID == a.ID }), turn)
		// A definition that was taught holds for longer than its turn would stay.
		cut := max(0, len(c.Turns)-maxTurns)
		lessons := slices.DeleteFunc(slices.Clone(c.Turns[:cut]), func(old agent.Exchange) bool { return old.Proposal == nil })
		c.Turns = slices.Concat(lessons[max(0, len(lessons)-maxTurns):], c.Turns[cut:])
	}
}

// outline strips an answer down to what follow-ups and rights checks need.
func outline(a agent.Answer) agent.Answer {
	slim := agent.Answer{
		ID: a.ID, Outcome: a.Outcome, Route: a.Route, Question: a.Question, Text: message.Clip(a.Text, maxTextKept),
		Proposal: a.Proposal, Definitions: a.Definitions, Change: a.Change, Consulted: a.Consulted, RowRules: a.RowRules,
	}
	for _, q := range a.Queries {
		q.Rows, q.Counted = answer.FirstRows(q.Rows, maxRowsKept/len(a.Queries)), ""
		slim.Queries = append(slim.Queries, q)
	}
	for _, c := range a.Citations {
		if c.Source != "catalog" { // an entry's words are what shows that it is still open
			c.Heading, c.Quote, c.URL = "", "", ""
		}
		slim.Citations = append(slim.Citations, c)
	}
	return slim
}

// history returns the latest turns that who may read today. It stops at one
// they may not, or a follow-up to that would be joined to an earlier question.
func (cs conversations) history(ctx context.Context, c conversation, who access.Principal) (turns []agent.Turn) {
	for _, earlier := range slices.Backward(c.Turns) {
		if !cs.agent.MayRead(ctx, who, earlier.Answer) {
			break
		}
		turns = append(turns, earlier.Turn())
	}
	slices.Reverse(turns)
	return turns
}

// forgetTurns is for a thread whose last question is answered elsewhere. A
// follow-up to that must not be joined to an older one.
func (cs conversations) forgetTurns(ctx context.Context, j *job) error {
	c, err := cs.current(ctx, j)
	if err != nil || len(c.Turns) == 0 {
		return err
	}
	c.Turns = nil
	return cs.save(ctx, c)
}

// join makes the sender the last asker, so that their next question needs no mention.
func (cs conversations) join(ctx context.Context, j *job) error {
	c, err := cs.current(ctx, j)
	if err != nil {
		return err
	}
	c.setLastAsker(j.event.who())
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
		err = errors.Join(err, loadErr, cs.files().remove(ctx, name, c.Files...), cs.state.Delete(ctx, clarificationKey(c.Clarifications[person])))
		delete(c.Clarifications, person)
		err = errors.Join(err, cs.save(ctx, conversation{name: name, Joined: c.Joined, Clarifications: c.Clarifications}))
	}
	return err
}
