package strategy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"footnote/agent/internal/compose"
	"footnote/agent/internal/direct"
	"footnote/agent/internal/plan"
	"footnote/agent/internal/task"
	"footnote/agent/internal/tools"
	"footnote/internal/answer"
	"footnote/sql"
)

// Direct answers a question that compiles to SQL in one way only, with no model.
type Direct struct{ Router *plan.Router }

// Answer implements Strategy. It passes a statement that fails to the model, if there is one.
func (s Direct) Answer(ctx context.Context, t *task.Task) (answer.Answer, bool) {
	started := time.Now()
	p, ok := s.Router.Direct(ctx, t)
	if !ok {
		return answer.Answer{}, false
	}
	s.Router.Report(t, p, started)
	a, err := answerDirectly(ctx, t, p)
	if _, fixable := errors.AsType[*sql.QueryError](err); fixable && s.Router.HasModel {
		return answer.Answer{}, false
	}
	return a, true
}

// answerDirectly follows a plan whose parts have compiled. If the statement
// fails, it returns the error beside the answer that reports it.
func answerDirectly(ctx context.Context, t *task.Task, p plan.Plan) (answer.Answer, error) {
	switch {
	case p.Topic != "":
		return routed(askWhich(p), p), nil
	case p.Parts[0].Ambiguity != nil:
		return routed(askMeaning(p.Parts[0].Ambiguity), p), nil
	}
	result, err := runDirect(ctx, t, p.Parts[0])
	if err != nil {
		return routed(compose.Failure(ctx, err), p), err
	}
	return routed(compose.Results(result), p), nil
}

func askMeaning(a *direct.Ambiguity) answer.Answer {
	return answer.Answer{Outcome: answer.Clarify, Topic: a.Topic, Options: a.Options, Text: fmt.Sprintf("What do you mean by %q?", strings.Trim(a.Topic, `"'`))}
}

func runDirect(ctx context.Context, t *task.Task, part plan.Part) (*tools.Result, error) {
	reading := part.Reading
	t.Trace.Record(answer.Step{Name: "direct", Input: part.Text, Output: reading.Counted}, time.Now(), nil)
	result, err := t.Tools.RunSQL(ctx, tools.Statement{DB: part.DB.DB, SQL: reading.SQL, Question: part.Text, Source: answer.Direct})
	if err != nil {
		return nil, err
	}
	result.Warnings = slices.Concat(notePicks(t, reading), result.Warnings)
	Describe(result, reading)
	return result, nil
}

// notePicks records the choices that shaped a reading, and words what it assumed.
func notePicks(t *task.Task, reading *direct.Reading) (warnings []string) {
	for _, pick := range reading.Chosen {
		t.Trace.UseChoice(answer.Choice{Topic: pick.Topic, Option: pick.Option})
	}
	for _, pick := range reading.Assumed {
		warnings = append(warnings, compose.Assumption(pick.Topic, pick.Option))
	}
	return warnings
}

// Describe gives a result the compiler's account of it, which is exact.
func Describe(result *tools.Result, reading *direct.Reading) {
	result.Counted, result.Formats, result.Title = reading.Counted, reading.Formats, reading.Title
	result.Warnings = slices.Concat(reading.Warnings, result.Warnings)
}
