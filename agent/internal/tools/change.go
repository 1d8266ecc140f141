package tools

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"footnote/agent/internal/calendar"
	"footnote/agent/internal/change"
	"footnote/agent/internal/direct"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/xslices"
	"footnote/internal/answer"
	"footnote/internal/sqlsyntax"
	"footnote/sql"
)

// Querier returns the guarded and traced way to m's database.
func (d *Databases) Querier(m *change.Measure) change.Querier {
	return func(ctx context.Context, statement string, maxRows int) (*sql.Result, error) {
		started, step := time.Now(), answer.Step{Name: "sql", Input: statement}
		rows, err := d.Query(ctx, m.Database().Name, statement, maxRows)
		if err == nil {
			step.Output = fmt.Sprintf("rows: %d", len(rows.Rows))
		}
		d.trace.Record(step, started, err)
		return rows, err
	}
}

// Explain returns the table of an explanation, which holds the rest of it.
func (d *Databases) Explain(ctx context.Context, m *change.Measure, periods change.Periods, origin answer.Origin) (*Result, error) {
	e, err := m.Explain(ctx, d.Querier(m), periods)
	if err != nil {
		return nil, err
	}
	results := xslices.Map(e.Sources, func(s change.Source) *Result {
		rows := *s.Result
		if len(rows.Rows) > d.question.MaxRows {
			rows.Rows, rows.Truncated = rows.Rows[:d.question.MaxRows], true
		}
		r := describe(Statement{DB: m.Database(), SQL: s.SQL, Source: origin, Unreviewed: true}, &rows)
		r.Counted, r.Formats, r.Day = s.Counted, s.Formats, d.now
		d.markAttached(&r.Query)
		SetRows(&r.Query, &rows)
		return r
	})
	shown := results[0]
	shown.Explanation, shown.Support, shown.Warnings = e, results[1:], append(shown.Warnings, e.Warnings...)
	for _, r := range shown.Support { // all read the same tables, and would repeat each other
		shown.Warnings, r.Warnings = xslices.AppendMissing(shown.Warnings, r.Warnings...), nil
	}
	return shown, nil
}

// MeasureIn returns the one figure that the compiler has read.
func MeasureIn(db *schema.Database, reading *direct.Reading, now time.Time) (*change.Measure, error) {
	if len(reading.Formats) != 1 {
		return nil, change.UnfitError("it is not a single figure")
	}
	m, err := change.MeasureOf(db, now.Location(), reading.SQL)
	if err == nil {
		m.Name, m.Format = reading.Subject, reading.Formats[0]
	}
	return m, err
}

func (t *Tools) explainChange(ctx context.Context, c Call) output {
	db, err := t.SQL.Named(c.Database)
	if err != nil {
		return output{err: err}
	}
	periods, err := t.periodsOf(db, c)
	if err != nil {
		return output{err: argumentError(err.Error())}
	}
	m, err := t.measureOf(ctx, db, c.Metric, periods.After)
	if change.IsUnfit(err) {
		err = argumentError("that metric cannot be explained, because " + err.Error())
	}
	if err != nil {
		return output{err: err}
	}
	result, err := t.SQL.Explain(ctx, m, periods, answer.ByModel)
	if empty, ok := errors.AsType[change.EmptyError](err); ok {
		return output{text: empty.Error()}
	}
	if err != nil {
		return output{err: err}
	}
	return output{items: []*Item{{Result: result}}}
}

func (t *Tools) periodsOf(db *schema.Database, c Call) (change.Periods, error) {
	const advice = `write a period as "August 2025" or "2025-08-04 to 2025-08-10"`
	after, ok := change.ParsePeriod(db.Calendar, c.After, t.now)
	if !ok {
		return change.Periods{}, fmt.Errorf("after is %.60q; %s", c.After, advice)
	}
	before, ok := change.ParsePeriod(db.Calendar, c.Before, t.now)
	if !ok && strings.TrimSpace(c.Before) != "" {
		return change.Periods{}, fmt.Errorf("before is %.60q; %s", c.Before, advice)
	}
	return change.Compare(db.Calendar, before, after, t.now)
}

// measureOf reads a metric that is given in SQL or in words.
func (t *Tools) measureOf(ctx context.Context, db *schema.Database, metric string, p calendar.Period) (*change.Measure, error) {
	if tokens := sqlsyntax.Scan(metric); len(tokens) > 0 && tokens[0].Is("SELECT", "WITH") {
		// The guard's words for a closed or misspelt name are better than the parser's.
		if err := t.SQL.Check(ctx, db.Name, metric); err != nil {
			return nil, err
		}
		m, err := change.MeasureOf(db, t.now.Location(), metric)
		if err == nil {
			m.Format = formatOf(db, schema.TableIDs(TablesOf(db, metric)), m.Name)
		}
		return m, err
	}
	reading, err := direct.Compile(db, direct.Request{Text: metric + " " + p.String(), Now: t.now})
	if err == nil && (reading.Plain || slices.ContainsFunc(db.Metrics, func(m *schema.Metric) bool { return m.Names[0].Is(metric) })) {
		return MeasureIn(db, reading, t.now)
	}
	names := xslices.Map(db.Metrics, func(m *schema.Metric) string { return m.Name })
	return nil, argumentError(fmt.Sprintf("there is no metric %.80q with a date; give a SELECT, as in SELECT SUM(amount) FROM orders, or one of the catalog's: [%.500s]", metric, strings.Join(names, ", ")))
}
