package tools

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"footnote/agent/internal/change"
	"footnote/agent/internal/repair"
	"footnote/agent/internal/review"
	"footnote/agent/internal/schema"
	"footnote/internal/answer"
	"footnote/internal/sqlsyntax"
	"footnote/sql"
)

// A Result is a statement that ran, with what its review found.
type Result struct {
	answer.Query
	DB *schema.Database
	// Inputs are the results that it was combined from.
	Inputs []Input
	// Warnings go with an answer that rests on it.
	Warnings []string
	// Repair tells a model what to fix. It is empty if nothing can be.
	Repair string
	// Title names the result.
	Title string
	// Sentence, when set, states the result in a model's words.
	Sentence string
	// Explanation is set when it is the table of one. Support then holds the
	// other results that the explanation cites.
	Explanation *change.Explanation
	Support     []*Result
	// Day is when it ran, in the zone in which days begin.
	Day time.Time
}

// IsEmpty also holds for the one row of NULLs that a sum over nothing gives.
func (r *Result) IsEmpty() bool {
	return len(r.Rows) == 0 || len(r.Rows) == 1 && !slices.ContainsFunc(r.Rows[0], func(cell any) bool { return cell != nil })
}

// HasDoubts reports whether it has a warning beyond the one that row rules give.
func (r *Result) HasDoubts() bool {
	return len(r.Warnings) > 1 || len(r.Warnings) == 1 && r.RowRules == ""
}

// A Statement is SQL to run, and the question that it is meant to answer.
type Statement struct {
	DB       *schema.Database
	SQL      string
	Question string
	Source   answer.Origin
	// Unreviewed skips the review and all repair, as the baseline does.
	Unreviewed bool
}

// RunSQL runs and reviews a statement, and adds its result to the evidence.
func (t *Tools) RunSQL(ctx context.Context, s Statement) (*Result, error) {
	result, err := t.SQL.run(ctx, s)
	if err == nil {
		t.Evidence.Add(&Item{Result: result})
	}
	return result, err
}

func (d *Databases) run(ctx context.Context, s Statement) (*Result, error) {
	rows, err := d.tracedQuery(ctx, s.DB, s.SQL)
	if (hasCause(err, sql.Invalid) || hasCause(err, sql.Forbidden)) && s.Source == answer.ByModel && !s.Unreviewed {
		// A slip in a name that can mean one thing only needs no second call.
		if repaired := repair.Rewrite(s.DB, repair.Requote(s.DB, s.SQL)); repaired != s.SQL {
			if again, failed := d.tracedQuery(ctx, s.DB, repaired); failed == nil {
				s.SQL, rows, err = repaired, again, nil
			}
		}
	}
	if err != nil {
		return nil, err
	}
	result := describe(s, rows)
	result.Day = d.now
	if !s.Unreviewed {
		d.review(ctx, s, rows, result)
	}
	d.markAttached(&result.Query)
	SetRows(&result.Query, rows)
	return result, nil
}

var errTimedOutBefore = &sql.QueryError{Cause: sql.TimedOut, Hint: "That statement has timed out already, so it was not run again; write one that reads fewer rows."}

func (d *Databases) tracedQuery(ctx context.Context, db *schema.Database, statement string) (*sql.Result, error) {
	started, step := time.Now(), answer.Step{Name: "sql", Input: statement}
	key := db.Name + " " + sqlsyntax.Canonical(statement)
	if _, slow := d.timedOut.Load(key); slow {
		d.trace.Record(step, started, errTimedOutBefore)
		return nil, errTimedOutBefore
	}
	rows, err := d.Query(ctx, db.Name, statement, d.question.MaxRows)
	if err == nil {
		step.Output = fmt.Sprintf("rows: %d", len(rows.Rows))
	}
	if hasCause(err, sql.TimedOut) {
		d.timedOut.Store(key, true)
	}
	d.trace.Record(step, started, err)
	return rows, err
}

// review adds to result the ways in which it may still be wrong.
func (d *Databases) review(ctx context.Context, s Statement, rows *sql.Result, result *Result) {
	started := time.Now()
	var probes, kinds, repairs []string
	findings, err := review.Check(ctx, review.Query{
		DB: s.DB, Question: s.Question, SQL: s.SQL, Result: rows, Now: d.now,
		Probe: func(ctx context.Context, statement string, maxRows int) (*sql.Result, error) {
			probes = append(probes, statement)
			return d.Query(ctx, s.DB.Name, statement, maxRows)
		},
	})
	for _, f := range findings {
		kinds, result.Warnings = append(kinds, string(f.Kind)), append(result.Warnings, f.Warning)
		if f.Repair != "" && (!f.Quotes || !d.config.WithholdRows) {
			repairs = append(repairs, f.Repair)
		}
	}
	result.Repair = strings.Join(repairs, " ")
	if len(probes)+len(findings) > 0 || err != nil {
		d.trace.Record(answer.Step{Name: "review", Input: strings.Join(probes, ";\n"), Output: strings.Join(kinds, ", ")}, started, err)
	}
}

// ErrorForModel words a statement's failure. One met while rows were read may
// quote them, so it is only named when rows are withheld.
func (d *Databases) ErrorForModel(ctx context.Context, database, statement string, err error) string {
	failure, ok := errors.AsType[*sql.QueryError](err)
	if !ok || !d.config.WithholdRows {
		return err.Error()
	}
	if unread, ok := errors.AsType[*sql.QueryError](d.Check(ctx, database, statement)); ok {
		return unread.Error()
	}
	if failure.Code != "" {
		return "the database stopped it with error " + failure.Code
	}
	return "the database stopped it"
}

// hasCause reports whether err is a statement's failure with the given cause.
func hasCause(err error, cause sql.Cause) bool {
	failure, ok := errors.AsType[*sql.QueryError](err)
	return ok && failure.Cause == cause
}

// SetRows gives q the result of running it.
func SetRows(q *answer.Query, result *sql.Result) {
	q.Columns, q.Rows, q.RowCount, q.Truncated = result.Columns, result.Rows, len(result.Rows), result.Truncated
	q.ElapsedMS, q.RowRules = result.Elapsed.Milliseconds(), result.RowRules
	if q.Rows == nil {
		q.Rows = [][]any{} // [] in JSON, and not null
	}
	// A float holds 15 digits. The rest, as in 826.6500000000001, is noise.
	for _, row := range q.Rows {
		for i, cell := range row {
			if number, ok := cell.(float64); ok {
				row[i], _ = strconv.ParseFloat(strconv.FormatFloat(number, 'g', 15, 64), 64)
			}
		}
	}
}

func (t *Tools) runSQL(ctx context.Context, c Call) output {
	db, err := t.SQL.Named(c.Database)
	if err != nil {
		return output{err: err}
	}
	result, err := t.SQL.run(ctx, Statement{DB: db, SQL: c.SQL, Question: t.question.Text, Source: answer.ByModel})
	if err != nil {
		return output{err: err, text: t.SQL.ErrorForModel(ctx, db.Name, c.SQL, err) + " " + repair.Advice(db, db.Tables, c.SQL)}
	}
	return outputOf(result)
}

// outputOf gives a model a result, and what its review says to fix.
func outputOf(result *Result) output {
	out := output{items: []*Item{{Result: result}}}
	if result.Repair != "" {
		out.text = "The review of this query says: " + result.Repair
	}
	return out
}
