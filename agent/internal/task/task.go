// Package task holds one question while it is being answered.
package task

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"footnote/agent/internal/direct"
	"footnote/agent/internal/english"
	"footnote/agent/internal/lookup"
	"footnote/agent/internal/route"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/tools"
	"footnote/agent/internal/trace"
	"footnote/agent/internal/xslices"
	"footnote/internal/answer"
	"footnote/sql"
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
	// Follows is set once the question is known to continue the conversation.
	Follows bool
	// Remarks are what Discussion gave, if it was needed.
	Remarks []answer.Remark
	// SkipDirect is set when the compiler would miss what people have said of the question.
	SkipDirect bool
	// Proposal is the definition that the message teaches, if it does.
	Proposal *answer.Definition
	// Draft is SQL that a shortcut was not sure of, as a hint for the model.
	Draft string
	// Abstention is why the compiler passed on the likeliest database.
	Abstention error

	ranked     string
	candidates []*route.Candidate
	// lookedUp holds what was found for each name in a column, and lookingUp the time that it took.
	lookedUp  map[schema.Value]lookup.Result
	lookingUp time.Duration
}

// Subject returns the words by which to look for sources.
func (t *Task) Subject() string {
	const remarksSearched = 3
	if !t.Incomplete {
		return t.Text
	}
	parts := []string{t.Previous.Question}
	for _, remark := range t.Remarks[max(0, len(t.Remarks)-remarksSearched):] {
		parts = append(parts, fmt.Sprintf("%.300s", remark.Text))
	}
	return strings.TrimSpace(strings.Join(append(parts, t.Text), " "))
}

// Last returns the latest turn of the conversation, or the zero Exchange.
func (t *Task) Last() (last answer.Exchange) {
	if n := len(t.Conversation); n > 0 {
		last = t.Conversation[n-1]
	}
	return last
}

// DropReply makes the reply to a question back the question, and no longer a choice.
func (t *Task) DropReply() {
	t.Trace.DropChoice(t.Reply)
	t.Choices = slices.DeleteFunc(slices.Clone(t.Choices), func(c answer.Choice) bool { return c == t.Reply })
	t.Text, t.Reply, t.Assume = t.Reply.Option, answer.Choice{}, false
}

// Candidates returns the databases, best first for Subject.
func (t *Task) Candidates() []*route.Candidate {
	if subject := t.Subject(); subject != t.ranked {
		t.ranked, t.candidates = subject, route.Rank(t.Tools.SQL.All(), subject)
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

// lookupTime is for all the names that one question looks up before a model sees it.
const lookupTime = 3 * time.Second

// LiveRequest is DirectRequest for a compiler that may look names up in db.
func (t *Task) LiveRequest(ctx context.Context, db *schema.Database, text string) direct.Request {
	request := t.DirectRequest(text)
	request.Lookup = func(column *schema.Column, name string) ([]string, bool) {
		found := t.lookUp(ctx, db, column, name)
		return xslices.Map(found.Values, func(v schema.Value) string { return v.Text }), found.More+len(found.Unsearched) == 0
	}
	return request
}

func (t *Task) lookUp(ctx context.Context, db *schema.Database, column *schema.Column, name string) lookup.Result {
	key, unsearched := schema.Value{Column: column, Text: name}, lookup.Result{Unsearched: []*schema.Column{column}}
	if found, ok := t.lookedUp[key]; ok {
		return found
	}
	if t.lookingUp >= lookupTime {
		return unsearched
	}
	started := time.Now()
	found, err := lookup.Values(ctx, lookup.Request{
		DB: db, Text: name, Column: column, Budget: lookupTime - t.lookingUp, Whole: true,
		Query: func(ctx context.Context, statement string, maxRows int) (*sql.Result, error) {
			return t.Tools.SQL.Query(ctx, db.Name, statement, maxRows)
		},
	})
	t.Trace.Record(answer.Step{Name: "lookup", Input: name + " in " + column.String(), Output: fmt.Sprintf("values: %d", len(found.Values))}, started, err)
	if err != nil {
		found = unsearched
	}
	if t.lookedUp == nil {
		t.lookedUp = map[schema.Value]lookup.Result{}
	}
	t.lookedUp[key] = found
	t.lookingUp += time.Since(started)
	return found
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
