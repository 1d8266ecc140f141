// Package task holds one question while it is being answered.
package task

import (
	"slices"
	"strings"
	"time"

	"footnote/agent/internal/direct"
	"footnote/agent/internal/english"
	"footnote/agent/internal/route"
	"footnote/agent/internal/tools"
	"footnote/agent/internal/trace"
	"footnote/internal/answer"
)

// A Task is a question, with the tools and the trace for answering it.
type Task struct {
	answer.Question
	Now   time.Time
	Tools *tools.Tools
	Trace *trace.Trace

	// Previous is the turn that the question follows up, if it does.
	Previous answer.Turn
	// Incomplete is set while Text means nothing without Previous. Only a model
	// can answer it then.
	Incomplete bool
	// Draft is SQL that a shortcut was not sure of, as a hint for the model.
	Draft string

	ranked     string
	candidates []*route.Candidate
}

// Subject returns the words by which to look for sources.
func (t *Task) Subject() string {
	if t.Incomplete {
		return t.Previous.Question + " " + t.Text
	}
	return t.Text
}

// Candidates returns the databases, best first for Subject.
func (t *Task) Candidates() []*route.Candidate {
	if subject := t.Subject(); subject != t.ranked {
		t.ranked, t.candidates = subject, route.Rank(t.Tools.Databases(), subject)
	}
	return t.candidates
}

// DirectRequest returns text as the direct compiler takes it.
func (t *Task) DirectRequest(text string) direct.Request {
	choices := map[string]string{}
	for _, choice := range t.Choices {
		choices[strings.ToLower(choice.Topic)] = choice.Option
	}
	return direct.Request{Text: text, Now: t.Now, Choices: choices, Assume: t.Assume}
}

// UseChoices returns the asker's choices whose words the question uses, and
// notes that they shaped the answer.
func (t *Task) UseChoices() []answer.Choice {
	choices := slices.DeleteFunc(slices.Clone(t.Choices), func(c answer.Choice) bool { return !english.Uses(t.Subject(), c.Topic) })
	for _, choice := range choices {
		t.Trace.UseChoice(choice)
	}
	return choices
}
