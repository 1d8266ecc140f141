package tools

import (
	"context"
	"fmt"
	"strings"
	"time"

	"footnote/agent/internal/english"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/verified"
	"footnote/internal/answer"
)

const mostExamples = 3

// Approved holds the queries and definitions that people have approved, as far
// as the readers of a question may see them.
type Approved struct {
	*binding
	databases *Databases
	rights    Rights
}

// An Example is a verified query for a similar question, with today's dates.
type Example struct {
	answer.VerifiedQuery
	Statement string
}

// Similar returns the verified queries for similar questions, best first. Each
// passes the guard for those who will read the answer. Private ones are for code
// alone, and never for a model.
func (ap Approved) Similar(ctx context.Context, db *schema.Database, question string, withPrivate bool) (examples []Example) {
	unwanted := func(q answer.VerifiedQuery) bool {
		return q.Private && !withPrivate || ap.question.LeaveOut != nil && ap.question.LeaveOut(q.Question)
	}
	for _, q := range ap.config.Verified.Similar(db.Name, question, unwanted) {
		statement, err := ap.config.Verified.Usable(ctx, q, ap.now)
		if err != nil || ap.databases.Check(ctx, db.Name, statement) != nil || ap.rights.MayHoldHiddenValues(ctx, db.Name, statement, ap.question.Text) {
			continue
		}
		examples = append(examples, Example{q, statement})
		if len(examples) == mostExamples {
			break
		}
	}
	return examples
}

// Examples writes Similar for a model.
func (ap Approved) Examples(ctx context.Context, db *schema.Database, question string) string {
	var text strings.Builder
	started := time.Now()
	for _, e := range ap.Similar(ctx, db, question, false) {
		fmt.Fprintf(&text, "An approved query for another question, %q: %s\n", english.OneLine(e.Resolved()), e.Statement)
		ap.trace.Record(answer.Step{Name: "verified", Input: e.Question, Output: "an example: " + e.ID}, started, nil)
	}
	if text.Len() > 0 {
		text.WriteString("If one of these is the very same question in other words, give its query unchanged.\n")
	}
	return text.String()
}

// Chosen returns the verified query that a model's result is, if it is one.
// Different numbers make different questions, whatever the model says.
func (ap Approved) Chosen(ctx context.Context, result *Result, subject string) (e Example, isSameQuestion bool) {
	for _, e := range ap.Similar(ctx, result.DB, subject, false) {
		if english.OneLine(strings.TrimRight(e.Statement, "; \n")) == english.OneLine(strings.TrimRight(result.SQL, "; \n")) {
			return e, !verified.Contradict(e.Question, ap.question.Text)
		}
	}
	return Example{}, false
}
