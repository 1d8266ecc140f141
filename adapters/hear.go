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

// hear works out what a person's words are: an objection, a command, the reply
// to a question that the bot asked back, or a question.
func (j *job) hear(ctx context.Context) error {
	text := strings.TrimSpace(j.event.Text)
	if n := utf8.RuneCountInString(text); n > agent.MaxQuestionLength {
		return j.remark(ctx, fmt.Sprintf("That question has %s characters; please shorten it to %s or fewer.",
			display.Value(n, display.Number), display.Value(agent.MaxQuestionLength, display.Number)))
	}
	c, err := j.conversation(ctx)
	if err != nil {
		return err
	}
	if o, about, err := j.objection(ctx, c); err != nil {
		return err
	} else if o != (intent.Objection{}) {
		return j.object(ctx, o, about)
	}
	open, err := j.doubt(ctx, c.Doubts[j.event.who()])
	if err != nil {
		return err
	}
	option, numbered := intent.Pick(text, open.Options)
	switch command := intent.CommandIn(text); {
	case option != "":
		return j.begin(ctx, open.settle(option))
	case command != intent.None:
		return j.obey(ctx, command)
	case open.ID == "" || intent.Fresh(text, open.Topic) || j.event.Database != "":
		return j.begin(ctx, request{Text: text, Database: j.event.Database, Closes: open.ID})
	case numbered && len(open.Options) > 0:
		return j.remark(ctx, fmt.Sprintf("Please pick a number from 1 to %d, or say what you mean.", len(open.Options)))
	}
	return j.begin(ctx, open.settle(text))
}

// overhear reports whether a message that does not mention the bot is meant
// for it. In doubt it is not: a mention costs little, an intrusion more.
func (j *job) overhear(ctx context.Context) (bool, error) {
	e := j.event
	c, err := j.conversation(ctx)
	if err != nil || !c.Joined {
		return false, err
	}
	open, err := j.doubt(ctx, c.Doubts[e.who()])
	if err != nil {
		return false, err
	}
	_, objected, err := j.objection(ctx, c)
	if err != nil {
		return false, err
	}
	option, numbered := intent.Pick(e.Text, open.Options)
	hasFloor := c.Floor == e.who() && !c.Chatting
	switch {
	case e.ToOthers:
	case objected != "", open.ID != "" && (option != "" || numbered):
		return true, nil
	case intent.Pleasantry(e.Text):
		return false, nil
	case open.ID != "" && hasFloor:
		return true, nil
	case c.Chatting || intent.Personal(e.Text) && intent.CommandIn(e.Text) == intent.None:
	case hasFloor && (intent.Asks(e.Text) || intent.CommandIn(e.Text) != intent.None):
		return true, nil
	case intent.Continues(e.Text) && len(c.Doubts) == 0:
		return true, nil
	}
	if c.Floor != e.who() {
		c.Floor = ""
	}
	c.Chatting = c.Chatting || e.ToOthers || intent.Asks(e.Text)
	return false, j.keep(ctx, c)
}
