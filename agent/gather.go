package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"footnote/agent/internal/direct"
	"footnote/agent/internal/route"
	"footnote/agent/internal/schema"
	"footnote/sql"
)

// A finding is what one part of a question turned up: a query, passages, or a gap.
type finding struct {
	part
	query *Query
	// title names the query's result, pattern is the model's sentence for it, and
	// figures counts the columns that are its point.
	title, pattern string
	figures        int
	// gap is the answer that this part would get on its own, when it found nothing.
	gap *Answer
}

// gather runs the parts side by side.
func (in *inquiry) gather(ctx context.Context, p plan) []finding {
	findings := make([]finding, len(p.parts))
	var group sync.WaitGroup
	for i, part := range p.parts {
		group.Go(func() {
			if err := in.safely(func() { findings[i] = in.find(ctx, part, len(p.parts) > 1) }); err != nil {
				findings[i] = finding{part: part, gap: new(in.failure(err))}
			}
		})
	}
	group.Wait()
	if gap := findings[0].gap; gap != nil && gap.Outcome == NoData && len(p.reserve) > 0 {
		return []finding{{part: part{text: in.Text, passages: p.reserve}}}
	}
	return findings
}

func (in *inquiry) find(ctx context.Context, p part, shared bool) finding {
	f := finding{part: p}
	switch {
	case p.absent:
		f.gap = &Answer{Outcome: NoData, Text: "That is not in the data."}
	case p.vouched != nil:
		in.runVouched(ctx, &f)
	case p.db != nil:
		in.query(ctx, &f, shared)
	case p.searchErr != nil:
		f.gap = new(in.failure(p.searchErr))
	case len(p.passages) == 0:
		f.gap = &Answer{Outcome: NoData, Text: notInDocuments}
	}
	return f
}

const notInDocuments = "That is not in the documents."

// query takes the cheapest source of SQL that works.
func (in *inquiry) query(ctx context.Context, f *finding, shared bool) {
	if doubt, ok := errors.AsType[*direct.Ambiguity](f.compiled.err); ok {
		f.gap = &Answer{Outcome: Clarify, Topic: doubt.Topic, Options: doubt.Options, Text: fmt.Sprintf("What do you mean by %q?", strings.Trim(doubt.Topic, `"'`))}
		return
	}
	if f.compiled.reading != nil {
		err := in.runDirect(ctx, f)
		if _, mendable := errors.AsType[*sql.QueryError](err); err != nil && (!mendable || in.options.Model == nil) {
			f.gap = new(in.queryFailure(err, 1))
		}
		if err == nil || f.gap != nil {
			return
		}
	}
	if in.options.Model == nil {
		f.gap = &Answer{
			Outcome: NeedsModel, Suggestions: in.examples(f.db.DB, f.tables),
			Text: "The database " + f.db.DB.Name + " may hold the answer, but this question needs a language model; set model.api_key or model.base_url, or ask something simpler.",
		}
	} else {
		in.runModel(ctx, f, shared)
	}
	if f.gap != nil && (f.gap.Outcome == NoData || f.gap.Outcome == NeedsModel) {
		in.explainClosed(ctx, f)
	}
}

// explainClosed tells data that is closed to the asker from data that is absent.
// The guard words the refusal, as it does all others.
func (in *inquiry) explainClosed(ctx context.Context, f *finding) {
	db, column := f.db.DB, schema.ClosedIn(f.text, f.tables)
	s, err := in.source(db.Name)
	if column == nil || err != nil {
		return
	}
	err = s.Check(ctx, in.Who, "SELECT "+db.Dialect.Ident(column.Name)+" FROM "+db.TableSQL(column.Table))
	if fault, ok := errors.AsType[*sql.QueryError](err); ok && fault.Cause == sql.Closed {
		f.gap = &Answer{Outcome: Refused, Text: asSentence(fault.Hint)}
	}
}

func (in *inquiry) runDirect(ctx context.Context, f *finding) error {
	reading := f.compiled.reading
	in.notes.record(Step{Name: "direct", Input: f.text, Output: reading.Counted}, time.Now(), nil)
	result, err := in.run(ctx, f.db, reading.SQL)
	if err != nil {
		return err
	}
	for _, pick := range reading.Chosen {
		in.notes.used(Choice{Topic: pick.Topic, Option: pick.Option})
	}
	for _, warning := range reading.Warnings {
		in.notes.warn(warning)
	}
	for _, pick := range reading.Assumed {
		in.assumed(pick.Topic, pick.Option)
	}
	f.query = &Query{Database: f.db.DB.Name, Source: Direct, SQL: reading.SQL, Counted: reading.Counted, Formats: reading.Formats, Attempts: 1}
	setResult(f.query, result)
	f.title, f.figures = reading.Title, reading.Figures
	for _, warning := range in.review(ctx, f, reading.SQL, result).warnings {
		in.notes.warn(warning)
	}
	return nil
}

func (in *inquiry) assumed(topic, option string) {
	in.notes.warn(fmt.Sprintf("I assumed that %q means %q.", topic, option))
}

// run is the agent's one way to a database.
func (in *inquiry) run(ctx context.Context, db *route.Candidate, statement string) (*sql.Result, error) {
	s, err := in.source(db.DB.Name)
	if err != nil {
		return nil, err
	}
	started, step := time.Now(), Step{Name: "sql", Input: statement}
	result, err := s.Query(ctx, in.Who, statement, in.MaxRows)
	if err != nil {
		err = s.publicError(err)
	} else {
		step.Output = fmt.Sprintf("rows: %d", len(result.Rows))
	}
	in.notes.record(step, started, err)
	return result, err
}

// queryFailure words the last of some attempts that gave no result.
func (in *inquiry) queryFailure(err error, attempts int) Answer {
	fault, ok := errors.AsType[*sql.QueryError](err)
	switch {
	case !ok:
		return in.failure(err)
	case fault.Cause == sql.Writes:
		return Answer{Outcome: Refused, Text: readOnly}
	case fault.Refused():
		return Answer{Outcome: Refused, Text: "The query was refused: " + fault.Hint}
	case attempts > 1:
		return Answer{Outcome: Failed, Text: fmt.Sprintf("I could not write a working SQL query in %d attempts. The last one failed: %s", attempts, fault.Hint)}
	}
	return Answer{Outcome: Failed, Text: "The SQL query failed: " + fault.Hint}
}

func setResult(q *Query, result *sql.Result) {
	q.Columns, q.Rows, q.RowCount, q.Truncated = result.Columns, orEmpty(result.Rows), len(result.Rows), result.Truncated
	q.ElapsedMS = result.Elapsed.Milliseconds()
	// A float holds 15 digits. The rest, as in 826.6500000000001, is noise.
	for _, row := range q.Rows {
		for i, cell := range row {
			if number, ok := cell.(float64); ok {
				row[i], _ = strconv.ParseFloat(strconv.FormatFloat(number, 'g', 15, 64), 64)
			}
		}
	}
}

// isEmpty also holds for the one row of NULLs that a sum over nothing gives.
func isEmpty(q *Query) bool {
	return len(q.Rows) == 0 || len(q.Rows) == 1 && !slices.ContainsFunc(q.Rows[0], func(cell any) bool { return cell != nil })
}
