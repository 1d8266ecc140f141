package adapters

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"footnote/adapters/internal/intent"
	"footnote/adapters/internal/message"
	"footnote/agent"
	"footnote/internal/display"
)

// Say returns the event of saying text, whose kind is already set. A question
// that starts with "privately:" is private, and so is a slash command that
// asks about the bot itself.
func Say(e Event, text string) Event {
	// Pasted text brings spaces that only look like the ones in the data.
	text = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u200b", "").Replace(text)
	text, private := intent.Privately(strings.TrimSpace(text))
	e.Text = text
	e.Private = e.Private || private || e.Kind == Commanded && intent.CommandIn(text) != intent.None
	return e
}

func (j *job) obey(ctx context.Context, command intent.Command) error {
	to := Here
	if j.event.Private {
		to = Aside
	}
	var m message.Message
	switch command {
	case intent.Thanks:
		m = message.Say("You're welcome.")
	case intent.Reset:
		if err := j.reset(ctx); err != nil {
			return err
		}
		m = message.Say("Done. I have forgotten your choices and this conversation.")
	default:
		if j.exposed && !j.private() {
			to, j.progress.Diverted = Direct, true
			if err := j.remark(ctx, notHere); err != nil {
				return err
			}
		}
		m = j.overview(ctx, command == intent.Help)
	}
	if err := j.join(ctx); err != nil {
		return err
	}
	if _, err := j.post(ctx, to, m); err != nil {
		return err
	}
	return j.finish(ctx)
}

// join gives the person the floor, so that their next question needs no mention.
func (j *job) join(ctx context.Context) error {
	c, err := j.conversation(ctx)
	if err != nil {
		return err
	}
	c.Joined, c.Floor, c.Chatting = true, j.event.who(), false
	return j.keep(ctx, c)
}

// reset empties conversations rather than deleting them, or a thread would
// start again from the answer at its top.
func (j *job) reset(ctx context.Context) error {
	person := j.event.who()
	err := j.State.Delete(ctx, choicesKey(person))
	for _, name := range slices.Compact([]string{j.event.conversation(false), j.event.conversation(true)}) {
		var c conversation
		_, loadErr := j.load(ctx, conversationKey(name), &c)
		err = errors.Join(err, loadErr, j.State.Delete(ctx, doubtKey(c.Doubts[person])))
		delete(c.Doubts, person)
		err = errors.Join(err, j.keep(ctx, conversation{name: name, Joined: c.Joined, Doubts: c.Doubts}))
	}
	return err
}

// overview lists the sources that the reply's readers may use: for help, with
// examples, and otherwise with what they hold.
func (j *job) overview(ctx context.Context, help bool) (m message.Message) {
	sources := j.Agent.Sources(ctx, j.reader())
	switch {
	case len(sources) == 0:
		m.Add(message.Body, "There is no data that I can show you here. Whoever runs me can add some, or give you access.")
	case help:
		m.Add(message.Body, "Ask me about your data in plain words. I show where every number comes from, and say so when the data is not there.")
	default:
		m.Add(message.Body, "You can ask about "+count(len(sources), "source")+" here.")
	}
	const maxExamples, maxContents = 3, 30
	for _, source := range sources {
		m.Add(message.Heading, title(source))
		m.Add(message.Item, message.Clip(source.Description, 300))
		if !help || len(source.Examples) == 0 {
			m.Add(message.Item, enumerate(source.Contents, maxContents))
		}
		for _, example := range source.Examples[:min(len(source.Examples), maxExamples)] {
			m.Add(message.Item, "• "+example)
		}
	}
	if help {
		for _, line := range j.platform.Traits().Usage {
			m.Add(message.Small, line)
		}
	}
	return m
}

func title(source agent.Source) string {
	kind := "database"
	if source.Kind == agent.RouteDocs {
		kind = "documents"
	}
	if source.Down {
		kind += ", cannot be reached just now"
	}
	return fmt.Sprintf("%s (%s)", source.Name, kind)
}

func enumerate(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// count writes "1 row" or "1,297 rows".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return display.Value(n, display.Number) + " " + noun
}
