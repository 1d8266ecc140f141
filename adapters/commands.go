package adapters

import (
	"context"
	"fmt"
	"strings"

	"footnote/adapters/internal/intent"
	"footnote/adapters/internal/message"
	"footnote/agent"
	"footnote/internal/display"
	"footnote/internal/schedule"
)

// Say returns the event of saying text, whose kind is already set. A question
// that starts with "privately:" is private, and so is a slash command that
// asks about the bot itself.
func Say(e Event, text string) Event {
	// Pasted text brings spaces that only look like the ones in the data.
	text = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u200b", "").Replace(text)
	text, private := intent.Privately(strings.TrimSpace(text))
	e.Text = text
	e.Private = e.Private || private || e.Kind == Commanded && (intent.CommandIn(text) != intent.None || schedule.IsListing(text))
	return e
}

// A commandHandler answers requests about the bot itself, such as "help".
type commandHandler struct {
	agent         Agent
	conversations conversations
	schedules     bool
}

func (h commandHandler) handle(ctx context.Context, j *job, command intent.Command) error {
	to := Here
	if j.event.Private {
		to = Aside
	}
	var m message.Message
	switch command {
	case intent.Thanks:
		m = message.Say("You're welcome.")
	case intent.Reset:
		if err := h.conversations.reset(ctx, j); err != nil {
			return err
		}
		m = message.Say("Done. I have forgotten your choices and this conversation.")
	default:
		if j.exposed && !j.private() {
			to, j.progress.Direct = Direct, true
			if err := j.notify(ctx, replyingDirectly); err != nil {
				return err
			}
		}
		m = h.overview(ctx, j, command == intent.Help)
	}
	if err := h.conversations.join(ctx, j); err != nil {
		return err
	}
	if _, err := j.post(ctx, to, m); err != nil {
		return err
	}
	return j.finish(ctx)
}

// overview lists the sources that the reply's readers may use: for help, with
// examples, and otherwise with what they hold.
func (h commandHandler) overview(ctx context.Context, j *job, help bool) (m message.Message) {
	sources := h.agent.Sources(ctx, j.reader())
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
	if help && h.schedules {
		m.Add(message.Small, "After an answer, say “send me this every Monday at 9” or “tell me when it is unusual”. “my schedules” lists those.")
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
