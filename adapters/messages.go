package adapters

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"footnote/adapters/internal/intent"
	"footnote/agent"
	"footnote/feedback"
	"footnote/internal/display"
)

// A messageHandler decides what to do with text that a person wrote.
type messageHandler struct {
	conversations conversations
	clarifier     clarifier
	corrector     corrector
	commands      commandHandler
	answerer      answerer
	files         fileReceiver
}

// handle works out what a person's words are: an objection, a command, the reply
// to a question that the bot asked back, or a question.
func (h messageHandler) handle(ctx context.Context, j *job) error {
	text := strings.TrimSpace(j.event.Text)
	if n := utf8.RuneCountInString(text); n > agent.MaxQuestionLength {
		return j.notify(ctx, fmt.Sprintf("That question has %s characters; please shorten it to %s or fewer.",
			display.Value(n, display.Number), display.Value(agent.MaxQuestionLength, display.Number)))
	}
	if len(j.event.Files) > 0 {
		if done, err := h.files.receive(ctx, j); done || err != nil {
			return err
		}
	}
	c, err := h.conversations.current(ctx, j)
	if err != nil {
		return err
	}
	if r, ok := h.answerer.schedules.parse(ctx, j, text); ok {
		return h.answerer.startSchedule(ctx, j, r)
	}
	o, about, err := h.corrector.findObjection(ctx, j, c)
	if err != nil {
		return err
	}
	if o != (intent.Objection{}) {
		return h.corrector.handle(ctx, j, c, o, about)
	}
	open, err := h.clarifier.get(ctx, c.Clarifications[j.event.who()])
	if err != nil {
		return err
	}
	if open.ID == "" {
		late, err := h.picksExpired(ctx, j, c)
		if err != nil {
			return err
		}
		if late {
			return j.notify(ctx, noLongerOpen)
		}
	}
	option, numbered := intent.Pick(text, open.Options)
	overheard := j.event.Kind == Overheard && !j.exposed && (intent.Personal(text) || !intent.Asks(text) && !intent.Continues(text))
	switch command := intent.CommandIn(text); {
	case option != "":
		return h.answerer.start(ctx, j, open.resolve(option))
	case command != intent.None:
		return h.commands.handle(ctx, j, command)
	case open.ID == "" || intent.Fresh(text, open.Topic) || j.event.Database != "":
		return h.answerer.start(ctx, j, request{Text: text, Database: j.event.Database, Closes: open.ID, Overheard: overheard})
	case numbered && len(open.Options) > 0:
		return j.notify(ctx, fmt.Sprintf("Please pick a number from 1 to %d, or say what you mean.", len(open.Options)))
	}
	r := open.resolve(text)
	r.Overheard = overheard
	return h.answerer.start(ctx, j, r)
}

// picksExpired reports whether the event picks an option of a question back that
// has lapsed. The log still has the options.
func (h messageHandler) picksExpired(ctx context.Context, j *job, c conversation) (bool, error) {
	id := c.Clarifications[j.event.who()]
	if id == "" {
		return false, nil
	}
	entry, err := h.conversations.answers.Entry(ctx, id)
	if err != nil && !errors.Is(err, feedback.ErrNotFound) {
		return false, err
	}
	option, numbered := intent.Pick(j.event.Text, entry.Answer.Options)
	return option != "" || numbered, nil
}

// isForBot reports whether a message that does not mention the bot is meant
// for it. The last asker's is, until others join in, and the agent then tells
// chatter from a question. Otherwise it must be plain, since interrupting people is worse.
func (h messageHandler) isForBot(ctx context.Context, j *job) (bool, error) {
	e := j.event
	c, err := h.conversations.current(ctx, j)
	if err != nil || !c.Joined {
		return false, err
	}
	open, err := h.clarifier.get(ctx, c.Clarifications[e.who()])
	if err != nil {
		return false, err
	}
	_, objected, err := h.corrector.findObjection(ctx, j, c)
	if err != nil {
		return false, err
	}
	option, numbered := intent.Pick(e.Text, open.Options)
	wasLastAsker := c.LastAsker == e.who() && !c.Chatting
	switch {
	case e.ToOthers:
	case wasLastAsker && slices.ContainsFunc(e.Files, h.files.mayRead):
		return true, nil
	case objected != "", open.ID != "" && (option != "" || numbered):
		return true, nil
	case intent.Pleasantry(e.Text), wasLastAsker && intent.Aside(e.Text):
		return false, nil
	case wasLastAsker:
		return true, nil
	case c.Chatting || intent.Personal(e.Text):
	case intent.Continues(e.Text) && len(c.Clarifications) == 0:
		return true, nil
	}
	if c.LastAsker != e.who() {
		c.LastAsker = ""
	}
	c.Chatting = c.Chatting || e.ToOthers || intent.Asks(e.Text)
	return false, h.conversations.save(ctx, c)
}
