// Package review finds the ways in which a query that ran can still give a
// plausible wrong answer. It calls no model.
//
// Each check first reads the statement against the schema's keys and
// samples, which clears most queries at no cost. What is still suspect is put to
// the data in a probe, cut from the statement's own text, so that only a fault
// that touches these very rows is reported.
package review

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"footnote/agent/internal/bind"
	"footnote/agent/internal/english"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/sqltree"
	"footnote/agent/internal/xslices"
	"footnote/internal/display"
	"footnote/sql"
)

// The budgets of one review. Past them, only what needs no probe is found. A
// probe reads what the statement did, so a slow statement earns more time.
const (
	maxProbes  = 24
	leastTime  = 4 * time.Second
	timeFactor = 2
)

// A Query is a statement that has run.
type Query struct {
	DB            *schema.Database
	Question, SQL string
	Result        *sql.Result
	// Now is the present, in the zone in which days begin.
	Now time.Time
	// Probe runs a statement through the guard, as the asker.
	Probe func(ctx context.Context, statement string, maxRows int) (*sql.Result, error)
}

// A Kind is a sort of fault.
type Kind string

// The faults that are looked for.
const (
	FanOut          Kind = "fan-out"
	CrossJoin       Kind = "cross join"
	Tie             Kind = "tie"
	Namesakes       Kind = "namesakes"
	IntegerDivision Kind = "integer division"
	NearValue       Kind = "near value"
	Snapshots       Kind = "snapshots"
	MixedStatuses   Kind = "mixed statuses"
	MixedCurrencies Kind = "mixed currencies"
	PartialPeriod   Kind = "partial period"
	PastTheData     Kind = "past the data"
	NoSuchValue     Kind = "no such value"
	LastDay         Kind = "last day"
	Epoch           Kind = "epoch"
	TextDate        Kind = "text date"
	TimeZone        Kind = "time zone"
	Ungrouped       Kind = "ungrouped"
	Constant        Kind = "constant"
	TotalRow        Kind = "total row"
	Unfiltered      Kind = "standing filter"
	Flagged         Kind = "flagged rows"
	Level           Kind = "level"
	Unreviewed      Kind = "not reviewed"
)

// A Finding is one fault.
type Finding struct {
	Kind Kind
	// Warning is for the asker. Repair is for a model, and is empty where no
	// other statement would do better.
	Warning, Repair string
	// Quotes is set when Repair holds a value from the data.
	Quotes bool
}

// A reviewer is what all checks share: the statement, its probes and the findings.
type reviewer struct {
	Query
	*bind.Statement
	clock  schema.Clock
	probes int
	// cutShort is set once a probe has lacked the time or the budget.
	cutShort bool
	findings []Finding
}

// Check returns the faults of s. If s cannot be read, that is the one finding, and the error says why.
func Check(ctx context.Context, s Query) ([]Finding, error) {
	statement, err := bind.Parse(s.DB, s.SQL)
	if err != nil {
		return []Finding{{Kind: Unreviewed, Warning: "This query could not be reviewed, so it was not checked for repeated rows, missing filters or other faults."}}, err
	}
	ctx, cancel := context.WithTimeout(ctx, leastTime+timeFactor*s.Result.Elapsed)
	defer cancel()
	r := &reviewer{Query: s, Statement: statement, clock: s.DB.Clock(s.Now.Location())}
	for _, b := range r.Blocks {
		joinCheck{r}.checkConditions(ctx, b)
	}
	if len(r.findings) > 0 {
		return r.findings, nil // all else would follow from that, and be slow to probe
	}
	divisionCheck{r}.checkDivision(ctx)
	for _, check := range []func(context.Context, *bind.Block){
		slipCheck{r}.checkConstants, slipCheck{r}.checkGrouping, ruleCheck{r}.checkFilters, ruleCheck{r}.checkLevels, timeCheck{r}.checkTimes,
		valueCheck{r}.checkValues, valueCheck{r}.checkJSON, fanOutCheck{r}.checkFanOut, fanOutCheck{r}.checkCount, namesakeCheck{r}.checkNamesakes,
		totalCheck{r}.checkTotals, totalCheck{r}.checkTotalRows, totalCheck{r}.checkRepeatedAmounts,
		tieCheck{r}.checkTies, tieCheck{r}.checkNumbering, periodCheck{r}.checkPeriods,
	} {
		for _, b := range r.Blocks {
			check(ctx, b)
		}
	}
	if r.cutShort {
		r.report(Finding{Kind: Unreviewed, Warning: "This query could be reviewed only in part, because checking it against the data took too long."})
	}
	return r.findings, nil
}

func (r *reviewer) report(f Finding) {
	if !slices.ContainsFunc(r.findings, func(known Finding) bool { return known.Warning == f.Warning }) {
		r.findings = append(r.findings, f)
	}
}

// probe returns the first rows of a statement. ok is false when they could not
// be had, for whatever reason.
func (r *reviewer) probe(ctx context.Context, statement string, maxRows int) (rows [][]any, ok bool) {
	r.probes++
	if r.probes > maxProbes || ctx.Err() != nil {
		r.cutShort = true
		return nil, false
	}
	result, err := r.Probe(ctx, statement, maxRows)
	if err != nil {
		failure, ok := errors.AsType[*sql.QueryError](err)
		r.cutShort = r.cutShort || ctx.Err() != nil || ok && failure.Cause == sql.TimedOut
		return nil, false
	}
	return result.Rows, true
}

// A scan is a question about the rows that a block reads.
type scan struct {
	selection string
	// where narrows the block's own conditions.
	where, groupBy []string
	having         string
	limit          int
}

func (r *reviewer) scan(ctx context.Context, b *bind.Block, s scan) (rows [][]any, ok bool) {
	if b.Dependent {
		return nil, false
	}
	if b.Where != nil {
		s.where = append([]string{"(" + r.text(b.Where) + ")"}, s.where...)
	}
	statement := b.WithSQL + "SELECT " + s.selection + " FROM " + b.Tables.In(r.SQL) +
		clause("WHERE", " AND ", s.where...) + clause("GROUP BY", ", ", s.groupBy...) + clause("HAVING", "", s.having)
	return r.probe(ctx, fmt.Sprintf("%s LIMIT %d", statement, s.limit), s.limit)
}

// anyGroup reports whether having holds for any of a block's groups, once
// those are split further by the given columns.
func (r *reviewer) anyGroup(ctx context.Context, b *bind.Block, where, by []string, having string) (found, ok bool) {
	rows, ok := r.scan(ctx, b, scan{selection: "COUNT(*)", where: where, groupBy: append(r.texts(b.Groups), by...), having: having, limit: 1})
	return len(rows) > 0, ok
}

// selectWith returns the first rows of a block itself, with more columns at the end.
func (r *reviewer) selectWith(ctx context.Context, b *bind.Block, columns []string, limit int) [][]any {
	if b.Dependent || len(b.Arms) > 0 && len(columns) > 0 {
		return nil
	}
	statement := b.Body.In(r.SQL)
	if len(columns) > 0 {
		statement = b.Head.In(r.SQL) + ", " + strings.Join(columns, ", ") + r.SQL[b.Head.End:b.Body.End]
	}
	rows, _ := r.probe(ctx, fmt.Sprintf("%s%s LIMIT %d", b.WithSQL, statement, limit), limit)
	return rows
}

func clause(keyword, separator string, parts ...string) string {
	if text := strings.Join(parts, separator); text != "" {
		return " " + keyword + " " + text
	}
	return ""
}

func (r *reviewer) text(e *sqltree.Expr) string { return e.In(r.SQL) }

func (r *reviewer) texts(exprs []*sqltree.Expr) []string { return xslices.Map(exprs, r.text) }

func (r *reviewer) isDate(e *sqltree.Expr) bool { return r.Column(e) != nil && r.Column(e).IsDate() }

// quote shows a piece of the statement in a sentence.
func (r *reviewer) quote(e *sqltree.Expr) string {
	const longest = 80
	return english.Shorten(english.OneLine(r.text(e)), longest)
}

// isEmpty also holds for the one row that a count or sum over nothing gives.
func (r *reviewer) isEmpty() bool {
	rows := r.Result.Rows
	return len(rows) == 0 || len(rows) == 1 && !slices.ContainsFunc(rows[0], func(cell any) bool {
		n, isNumber := display.Float(cell)
		return cell != nil && (!isNumber || n != 0)
	})
}

// contributing returns the conditions under which a row changes an aggregate.
func (r *reviewer) contributing(call *sqltree.Expr) []string {
	argument := call.Args[0]
	conditions := []string{"(" + r.text(argument) + ") IS NOT NULL"}
	if argument.Kind == sqltree.Case && !call.Is("AVG") {
		conditions[0] = "(" + r.text(argument) + ") <> 0"
	}
	if call.Filter != nil {
		conditions = append(conditions, "("+r.text(call.Filter)+")")
	}
	return conditions
}

// keepsLargest reports whether a block keeps only the groups with the greatest count or sum.
func keepsLargest(b *bind.Block) bool {
	if b.Limit == 0 || len(b.OrderBy) == 0 || !b.OrderBy[0].Descending {
		return false
	}
	figure := b.OrderBy[0].Expr
	if i := b.Position(figure); i >= 0 {
		figure = b.Outputs[i].Expr
	}
	return figure.Has(func(e *sqltree.Expr) bool { return e.Is("COUNT", "SUM", "TOTAL") }) && !figure.Has(func(e *sqltree.Expr) bool { return e.Is("/") })
}
