package adapters

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"footnote/adapters/internal/intent"
	"footnote/agent"
	"footnote/internal/display"
)

// A messageHandler decides what to do with text that a person wrote.
type messageHandler struct {
	conversations conversations
	clarifier     clarifier
	corrector     corrector
	commands      commandHandler
	answerer      answerer
}

// handle works out what a person's words are: an objection, a command, the reply
// to a question that the bot asked back, or a question.
func (h messageHandler) handle(ctx context.Context, j *job) error {
	text := strings.TrimSpace(j.event.Text)
	if n := utf8.RuneCountInString(text); n > agent.MaxQuestionLength {
		return j.notify(ctx, fmt.Sprintf("That question has %s characters; please shorten it to %s or fewer.",
			display.Value(n, display.Number), display.Value(agent.MaxQuestionLength, display.Number)))
	}
	c, err := h.conversations.current(ctx, j)
	if err != nil {
		return err
	}
	o, about, err := h.corrector.findObjection(ctx, j, c)
	if err != nil {
		return err
	}
	if o != (intent.Objection{}) {
		return h.corrector.handle(ctx, j, o, about)
	}
	open, err := h.clarifier.get(ctx, c.Clarifications[j.event.who()])
	if err != nil {
		return err
	}
	option, numbered := intent.Pick(text, open.Options)
	switch command := intent.CommandIn(text); {
	case option != "":
		return h.answerer.start(ctx, j, open.resolve(option))
	case command != intent.None:
		return h.commands.handle(ctx, j, command)
	case open.ID == "" || intent.Fresh(text, open.Topic) || j.event.Database != "":
		return h.answerer.start(ctx, j, request{Text: text, Database: j.event.Database, Closes: open.ID})
	case numbered && len(open.Options) > 0:
		return j.notify(ctx, fmt.Sprintf("Please pick a number from 1 to %d, or say what you mean.", len(open.Options)))
	}
	return h.answerer.start(ctx, j, open.resolve(text))
}

// isForBot reports whether a message that does not mention the bot is meant
// for it. When unsure it says no, since interrupting people is worse.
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
	case objected != "", open.ID != "" && (option != "" || numbered):
		return true, nil
	case intent.Pleasantry(e.Text):
		return false, nil
	case open.ID != "" && wasLastAsker:
		return true, nil
	case c.Chatting || intent.Personal(e.Text) && intent.CommandIn(e.Text) == intent.None:
	case wasLastAsker && (intent.Asks(e.Text) || intent.CommandIn(e.Text) != intent.None):
		return true, nil
	case intent.Continues(e.Text) && len(c.Clarifications) == 0:
		return true, nil
	}
	if c.LastAsker != e.who() {
		c.LastAsker = ""
	}
	c.Chatting = c.Chatting || e.ToOthers || intent.Asks(e.Text)
	return false, h.conversations.save(ctx, c)
}
