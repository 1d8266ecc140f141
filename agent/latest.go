package agent

import (
	"context"
	"errors"
	"fmt"

	"footnote/agent/internal/change"
	"footnote/agent/internal/compose"
	"footnote/agent/internal/task"
	"footnote/sql"
)

// Latest is a figure's last whole period, set against its history.
type Latest = change.Latest

// A Unit is "day", "week", "month", "quarter" or "year".
type Unit = sql.Unit

// ErrNoSeries says that a query's figure is not a sum, count, average or ratio over dated rows.
var ErrNoSeries = errors.New("its figure cannot be followed over time")

// Latest judges the last whole period of the first figure in query, which answered
// q. It keeps the query's filters, runs as q.Who and calls no model. An empty unit
// is the query's own, or else that of the question's period, or else a day.
func (a *Agent) Latest(ctx context.Context, q Question, query Query, unit Unit) (Latest, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, a.options.Timeout, compose.TimeoutError(a.options.Timeout))
	defer cancel()
	t := a.newTask(q)
	if err := loadFor(ctx, t, query); err != nil {
		return Latest{}, err
	}
	latest, err := a.change.Latest(ctx, t, query, unit)
	if change.IsUnfit(err) {
		err = fmt.Errorf("%w, because %w", ErrNoSeries, err)
	}
	return latest, err
}

// ExplainLatest explains the change in the period that Latest judges.
func (a *Agent) ExplainLatest(ctx context.Context, q Question, query Query, unit Unit) Answer {
	return a.run(ctx, q, func(ctx context.Context, t *task.Task) Answer {
		if err := loadFor(ctx, t, query); err != nil {
			return compose.Failure(ctx, err)
		}
		return a.change.ExplainLatest(ctx, t, query, unit)
	})
}

// loadFor loads only the database of a query, and lets the guard say if that is closed by now.
func loadFor(ctx context.Context, t *task.Task, query Query) error {
	if query.Combined {
		return nil
	}
	t.Database = query.Database
	if err := t.Tools.Load(ctx); err != nil {
		return err
	}
	return t.Tools.SQL.Check(ctx, query.Database, query.SQL)
}
