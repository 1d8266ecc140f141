// Package strategy holds the ways to answer a question. They are tried in
// order, the surest first, and each either answers or passes.
package strategy

import (
	"context"
	"errors"
	"time"

	"footnote/agent/internal/direct"
	"footnote/agent/internal/english"
	"footnote/agent/internal/plan"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/task"
	"footnote/agent/internal/xslices"
	"footnote/internal/answer"
	"footnote/sql"
)

// A Strategy is one way to answer.
type Strategy interface {
	// Answer reports false to pass the question on. It reaches sources only
	// through the task's tools.
	Answer(ctx context.Context, t *task.Task) (answer.Answer, bool)
}

// First returns the answer of the first strategy that does not pass. The last must not.
func First(ctx context.Context, t *task.Task, strategies ...Strategy) (a answer.Answer) {
	for _, s := range strategies {
		var answered bool
		if a, answered = s.Answer(ctx, t); answered {
			break
		}
	}
	return a
}

// routed says of an answer where it was looked for, and why.
func routed(a answer.Answer, p plan.Plan) answer.Answer {
	a.Route, a.Why = p.Route(), p.Why
	if p.Assumed != "" {
		a.Warnings = append([]string{p.Assumed}, a.Warnings...)
	}
	return a
}

// askWhich asks the asker to choose among the databases of a plan that has a Topic.
func askWhich(p plan.Plan) answer.Answer {
	names := xslices.Map(p.Parts, func(part plan.Part) string { return part.DB.DB.Name })
	return answer.Answer{Outcome: answer.Clarify, Topic: p.Topic, Options: names, Text: "Which database do you mean: " + english.List(names, "or") + "?"}
}

// Examples returns a few questions about tables that compile, and so need no model.
func Examples(db *schema.Database, tables []*schema.Table, now time.Time) (examples []string) {
	const most = 3
	for _, question := range direct.Examples(db, tables) {
		if _, err := direct.Compile(db, direct.Request{Text: question, Now: now}); err == nil {
			examples = xslices.AppendMissing(examples, question)
		}
		if len(examples) == most {
			break
		}
	}
	return examples
}

// refuseClosed tells data that is closed to the asker from data that is absent.
// The guard words the refusal, as it does all others.
func refuseClosed(ctx context.Context, t *task.Task, part plan.Part) (answer.Answer, bool) {
	db, column := part.DB.DB, schema.ClosedIn(part.Text, part.Tables)
	if column == nil {
		return answer.Answer{}, false
	}
	err := t.Tools.SQL.Check(ctx, db.Name, "SELECT "+db.Dialect.Ident(column.Name)+" FROM "+db.TableSQL(column.Table))
	failure, ok := errors.AsType[*sql.QueryError](err)
	if !ok || failure.Cause != sql.Closed {
		return answer.Answer{}, false
	}
	return answer.Answer{Outcome: answer.Refused, Text: english.Sentence(failure.Hint)}, true
}
