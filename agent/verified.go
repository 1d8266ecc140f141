package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"footnote/agent/internal/direct"
	"footnote/agent/internal/route"
	"footnote/agent/internal/schema"
	"footnote/internal/sqlsyntax"
	"footnote/sql"
)

// lookupTimeout keeps a store that hangs from holding up every question.
const lookupTimeout = 5 * time.Second

// A vouched query was approved for the question, or came with it.
type vouched struct {
	db        *schema.Database
	statement string
	// verified is nil for a person's correction.
	verified *VerifiedQuery
}

func (q *vouched) plan(text string) plan {
	p := plan{parts: []part{{text: text, db: &route.Candidate{DB: q.db}, vouched: q}}, why: "The query was given as a correction."}
	if q.verified != nil {
		p.why = strings.TrimSpace("This question has a verified query on the database " + q.db.Name + ". " + q.verified.Reading())
	}
	return p
}

// isVouched reports whether a person stands behind the result, so that no
// model is needed to word it.
func (e evidence) isVouched() bool { return len(e.results) == 1 && e.results[0].vouched != nil }

// planVouched finds the query that a person vouches for, if there is one.
func (in *inquiry) planVouched(ctx context.Context, v view) (plan, bool) {
	if in.SQL != "" {
		return in.planCorrection(ctx, v), true
	}
	found := in.approved(ctx, v)
	if len(found) == 0 {
		return plan{}, false
	}
	if len(found) == 1 {
		return found[0].plan(in.Text), true
	}
	// Several databases have one, so routing chooses among them as it always does.
	p := in.route(ctx, v)
	for _, q := range found {
		if len(p.parts) == 1 && p.parts[0].db != nil && p.parts[0].db.DB.Name == q.db.Name {
			return q.plan(in.Text), true
		}
	}
	return p, true
}

// needsNoHistory reports whether the question is known to be whole as it stands.
func (in *inquiry) needsNoHistory(ctx context.Context, v view) bool {
	return in.SQL != "" || !fragment.MatchString(in.Text) && !pointer.MatchString(in.Text) && len(in.approved(ctx, v)) > 0
}

// approved returns the verified queries that can answer the question today. It
// asks the store every time, so that a withdrawal holds on every replica at once.
func (in *inquiry) approved(ctx context.Context, v view) (usable []*vouched) {
	if in.options.Approvals == nil || in.ThinkHarder {
		return nil
	}
	started := time.Now()
	lookup, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	queries, err := in.options.Approvals.ApprovedFor(lookup, QuestionKey(in.Text))
	if err != nil {
		in.options.Log.Warn("verified queries cannot be read", "error", err)
		in.notes.warn("I could not look for a verified query, so none was used.")
	}
	for _, q := range queries {
		i := slices.IndexFunc(v.databases, func(db *schema.Database) bool { return db.Name == q.Database })
		if i < 0 || in.leavesOut(q) || in.meansOtherwise(q) {
			continue
		}
		statement, err := in.statementOf(ctx, q)
		if err != nil {
			// The cause may name a table that is closed to the asker.
			in.options.Log.Info("a verified query is suspended", "id", q.ID, "cause", err)
			in.notes.warn("The verified query for this question was not used: it is suspended until someone approves it again.")
			continue
		}
		usable = append(usable, &vouched{db: v.databases[i], statement: statement, verified: &q})
	}
	if len(queries) > 0 {
		in.notes.record(Step{Name: "verified", Input: in.Text, Output: fmt.Sprintf("usable: %d of %d", len(usable), len(queries))}, started, nil)
	}
	return usable
}

func (in *inquiry) leavesOut(q VerifiedQuery) bool {
	return in.LeaveOut != nil && in.LeaveOut(q.Question)
}

// meansOtherwise reports whether the asker settled a word differently than q does.
func (in *inquiry) meansOtherwise(q VerifiedQuery) bool {
	return slices.ContainsFunc(q.Choices, func(approved Choice) bool {
		return slices.ContainsFunc(in.Choices, func(own Choice) bool {
			return strings.EqualFold(own.Topic, approved.Topic) && !strings.EqualFold(own.Option, approved.Option)
		})
	})
}

func (in *inquiry) statementOf(ctx context.Context, q VerifiedQuery) (string, error) {
	s, err := in.source(q.Database)
	if err != nil {
		return "", err
	}
	schema, err := s.Schema(ctx, surveyor)
	if err != nil {
		return "", err
	}
	if err := checkSchema(q, schema); err != nil {
		return "", err
	}
	return in.statementOn(in.now, q)
}

// planCorrection takes the likeliest database whose guard accepts the
// statement or, if none does, the likeliest, which will say why not.
func (in *inquiry) planCorrection(ctx context.Context, v view) plan {
	candidates := route.Rank(v.databases, in.Text)
	if len(candidates) == 0 {
		ending := Answer{Outcome: Refused, Text: "No database that is open to you can run that query."}
		for _, err := range v.down {
			ending = in.failure(err)
		}
		return plan{ending: &ending, why: "Nothing was looked up."}
	}
	i := slices.IndexFunc(candidates, func(c *route.Candidate) bool {
		s, err := in.source(c.DB.Name)
		return len(candidates) == 1 || err == nil && s.Check(ctx, in.Who, in.SQL) == nil
	})
	return (&vouched{db: candidates[max(0, i)].DB, statement: strings.TrimSpace(in.SQL)}).plan(in.Text)
}

// runVouched never falls back on another query: one that is refused stays refused.
func (in *inquiry) runVouched(ctx context.Context, f *finding) {
	db, statement := f.db.DB, f.vouched.statement
	result, err := in.run(ctx, f.db, statement)
	if err != nil {
		f.gap = new(in.queryFailure(err, 1))
		if fault, ok := errors.AsType[*sql.QueryError](err); ok && !fault.Refused() && f.vouched.verified != nil {
			f.gap.Text += " It is the verified query " + f.vouched.verified.ID + ", which someone should withdraw or replace."
		}
		return
	}
	for _, table := range result.Tables {
		if t := db.Table(table); t != nil {
			f.tables = append(f.tables, t)
		}
	}
	f.query = &Query{Database: db.Name, Source: ByPerson, SQL: statement, Counted: reads(statement, result.Tables), Attempts: 1}
	for _, name := range result.Columns {
		f.query.Formats = append(f.query.Formats, formatOf(db, result.Tables, name))
	}
	request := in.request(f.text)
	if q := f.vouched.verified; q != nil {
		f.query.Source, f.query.Approval = Verified, &q.Approval
		for _, choice := range q.Choices {
			request.Choices[strings.ToLower(choice.Topic)] = choice.Option
		}
	} else {
		for _, choice := range in.choicesFor(in.Text) {
			in.notes.used(choice)
		}
	}
	// An approved direct answer reads as it did before.
	if reading, err := direct.Compile(db, request); err == nil && reading.SQL == statement {
		f.query.Counted, f.query.Formats, f.title, f.figures = reading.Counted, reading.Formats, reading.Title, reading.Figures
		for _, warning := range reading.Warnings {
			in.notes.warn(warning)
		}
	}
	for _, warning := range in.review(ctx, f, statement, result).warnings {
		in.notes.warn(warning)
	}
	setResult(f.query, result)
}

// reads describes a statement by its tables and filters.
func reads(statement string, tables []string) string {
	const longest = 300
	line, filters := "From "+cmp.Or(strings.Join(tables, ", "), "no table"), strings.Join(sqlsyntax.Conditions(statement), "; ")
	switch {
	case filters == "":
		return line + ", with no filter"
	case len(filters) > longest:
		return fmt.Sprintf("%s, where %.*s…", line, longest, filters)
	}
	return line + ", where " + filters
}
