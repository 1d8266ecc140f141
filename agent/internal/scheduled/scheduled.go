// Package scheduled carries out one run of a schedule or an alert, with no model.
package scheduled

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"footnote/agent/internal/calendar"
	"footnote/agent/internal/change"
	"footnote/agent/internal/compose"
	"footnote/agent/internal/english"
	"footnote/agent/internal/strategy"
	"footnote/agent/internal/task"
	"footnote/agent/internal/verified"
	"footnote/internal/answer"
	"footnote/internal/schedule"
	"footnote/sql"
)

// A Runner runs schedules.
type Runner struct {
	Change   strategy.Change
	Calendar calendar.Calendar
	Verified *verified.Queries
}

// Run runs s under t's rights. An error that will not pass is a schedule.Obstacle.
func (r Runner) Run(ctx context.Context, t *task.Task, s schedule.Schedule) (run schedule.Run, err error) {
	if s.Memory.Rights != t.Who.Rights() { // it may hold rows that are closed by now
		s.Memory.Rights, s.Memory.Shown, s.Memory.Extreme = t.Who.Rights(), answer.Query{}, nil
	}
	err = r.load(ctx, t, s.Subject)
	switch {
	case err != nil:
	case s.IsAlert():
		run, err = r.alert(ctx, t, s)
	case s.Subject.Explains:
		run, err = r.explanation(ctx, t, s)
	default:
		run, err = r.report(ctx, t, s)
	}
	run.Answer.Route, run.Answer.Why = answer.RouteSQL, "It is a scheduled run, with no model."
	if failure, ok := errors.AsType[*sql.QueryError](err); ok && failure.Cause != sql.TimedOut {
		return run, schedule.Obstacle("its query no longer runs: " + failure.Hint)
	}
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return run, err
}

// load readies t's tools, and checks that the subject's queries may still be used.
func (r Runner) load(ctx context.Context, t *task.Task, subject schedule.Subject) error {
	var names []string
	for _, q := range subject.Queries {
		if !q.Combined && !slices.Contains(names, q.Database) {
			names = append(names, q.Database)
		}
	}
	for _, name := range names {
		if _, err := r.Verified.Sources.Named(name); err != nil {
			return schedule.Obstacle("the database " + name + " is no longer configured")
		}
	}
	if len(names) == 1 {
		t.Database = names[0]
	}
	if err := t.Tools.Load(ctx); err != nil {
		return err
	}
	down, _ := t.Tools.SQL.Down()
	for _, name := range names {
		if _, err := t.Tools.SQL.Named(name); err != nil && slices.Contains(down, name) {
			return err
		} else if err != nil {
			return schedule.Obstacle("the database " + name + " is no longer open to its readers")
		}
	}
	for _, q := range subject.Queries {
		switch {
		case q.Approval == nil:
		case t.Tools.StoreFailed:
			return errors.New("the store of verified queries cannot be read")
		case !r.Verified.Stands(q.Approval.ID):
			return schedule.Obstacle("its verified query has been withdrawn or replaced; ask the question again, and schedule that answer")
		}
	}
	return nil
}

// report gives the answer afresh, with what has changed since the last run.
func (r Runner) report(ctx context.Context, t *task.Task, s schedule.Schedule) (schedule.Run, error) {
	results, err := r.rerun(ctx, t, s.Subject)
	if err != nil {
		return schedule.Run{}, err
	}
	run := schedule.Run{Answer: compose.Results(results...), Memory: s.Memory}
	before, shown := s.Memory.Shown, results[0].Query
	run.Memory.Shown = toStore(shown)
	// A figure for a fixed period has no latest one to judge.
	var latest change.Latest
	if len(run.Answer.Queries) == 1 && before.Columns != nil && (before.SQL != shown.SQL || !compose.SameRows(before, run.Memory.Shown)) {
		latest, _ = r.Change.Latest(ctx, t, shown, "") // the answer stands without it
	}
	if latest.Stale {
		run.Memory.Shown = before // or the next run would rise from a figure that was too low
		run.Answer.Text += "\n\n" + staleness(latest) + " So I have not compared it with last time."
		return run, nil
	}
	run.Answer.Text += sinceLastTime(ctx, t, before, run.Answer)
	if latest.Unusual && latest.Period != s.Memory.Explained {
		run.Memory.Explained = latest.Period
		r.explain(ctx, t, &run.Answer, shown, latest)
	}
	return run, nil
}

// explanation repeats a question such as "what changed last week?". Any other
// explanation is given for the latest period of the same length.
func (r Runner) explanation(ctx context.Context, t *task.Task, s schedule.Schedule) (schedule.Run, error) {
	totals := s.Subject.Queries[0]
	if err := t.Tools.SQL.Check(ctx, totals.Database, totals.SQL); err != nil {
		return schedule.Run{}, err
	}
	a, ok := answer.Answer{}, english.RelativeTime.MatchString(t.Text)
	if ok {
		a, ok = r.Change.Answer(ctx, t)
	}
	note := ""
	if !ok || a.Outcome == answer.Clarify {
		a, note = r.Change.ExplainLatest(ctx, t, totals, ""), "Each run explains the latest whole period, and not the one that was asked about."
	}
	switch a.Outcome {
	case answer.Refused:
		return schedule.Run{}, schedule.Obstacle(a.Text)
	case answer.Failed:
		return schedule.Run{}, errors.New(a.Text)
	}
	return schedule.Run{Answer: a, Note: note, Memory: s.Memory}, nil
}

// explain adds to an answer where the change in an unusual period happened.
func (r Runner) explain(ctx context.Context, t *task.Task, a *answer.Answer, q answer.Query, latest change.Latest) {
	explanation := r.Change.ExplainLatest(ctx, t, q, latest.Unit)
	lead := "The figure for " + latest.Period + " is unusual."
	switch {
	case explanation.Change == nil:
		a.Warnings = append(a.Warnings, lead+" I could not explain it. "+explanation.Text)
	case explanation.Change.Finding == answer.Noise: // it compares two periods, and asks for more than the series does
		a.Text += "\n\n" + lead + " No segment stands out, and it may be chance."
	default:
		compose.Append(a, lead, explanation)
	}
}

func staleness(latest change.Latest) string {
	if latest.LastDay.IsZero() {
		return "The data is stale: its table has no rows."
	}
	return fmt.Sprintf("The data is stale: its rows end on %s, so %s is not complete.", latest.LastDay.Format(time.DateOnly), latest.Period)
}
