package agent

import (
	"context"
	"errors"

	"footnote/agent/internal/scheduled"
	"footnote/agent/internal/task"
	"footnote/internal/access"
	"footnote/internal/schedule"
	"footnote/internal/sqlsyntax"
)

// countIfListed reads "refunds" as their number, where one figure is wanted.
func (a *Agent) countIfListed(ctx context.Context, t *task.Task) {
	isFigure := func(text string) bool {
		parts := a.router.Compile(ctx, t, t.Candidates(), text)
		return len(parts) > 0 && (parts[0].Reading == nil || sqlsyntax.Scan(parts[0].Reading.SQL).Has("count", "sum", "avg", "min", "max"))
	}
	if counted := "number of " + t.Text; t.OneFigure && !isFigure(t.Text) && isFigure(counted) {
		t.Text = counted
	}
}

// RunSchedule runs a schedule's queries once as who, with their dates moved to
// today and no model. Its error may be shown to who.
func (a *Agent) RunSchedule(ctx context.Context, who access.Principal, s schedule.Schedule) (run schedule.Run, err error) {
	runner := scheduled.Runner{Change: a.change, Calendar: a.options.calendar(), Verified: a.verified.Queries}
	runner.Change.Model.Model = nil
	q := Question{Text: s.Subject.Question, Who: who, Choices: s.Subject.Choices, Assume: true}
	answer := a.run(ctx, q, func(ctx context.Context, t *task.Task) Answer {
		run, err = runner.Run(ctx, t, s)
		return run.Answer
	})
	if err == nil && answer.Outcome == Failed { // it panicked
		err = errors.New(answer.Text)
	}
	run.Answer = answer
	if err == nil {
		return run, nil
	}
	cause := a.options.Secrets.Hide(err.Error())
	if _, lasts := errors.AsType[schedule.Obstacle](err); lasts {
		return run, schedule.Obstacle(cause)
	}
	return run, errors.New(cause)
}
