package review

import (
	"context"
	"fmt"
	"slices"

	"footnote/agent/internal/bind"
	"footnote/agent/internal/english"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/sqltree"
	"footnote/agent/internal/xslices"
	"footnote/internal/sqlsyntax"
)

type ruleCheck struct{ *reviewer }

// checkFilters finds rows that a standing filter leaves out, or that a flag marks as deleted or as tests.
func (r ruleCheck) checkFilters(ctx context.Context, b *bind.Block) {
	for _, relation := range b.Relations {
		table := relation.Stored
		if table == nil || r.onlyDatesRows(b) {
			continue
		}
		if table.LacksRule() {
			r.report(Finding{Kind: Unfiltered, Warning: fmt.Sprintf("A standing filter on %s could not be applied, so rows that should not count may be included.", table.ID())})
		}
		for _, rule := range table.Rules() {
			isJoined := len(rule.Joins) > 0 && slices.ContainsFunc(b.Relations, func(other *bind.Relation) bool { return other.Stored == rule.Table() })
			if !isJoined && !r.isLifted(rule.Filter) && !r.isAppliedLater(b, rule.Filter) {
				r.checkFilter(ctx, b, relation, rule)
			}
		}
	}
}

// onlyDatesRows holds for a subquery that finds the latest date, which any row may give.
func (r ruleCheck) onlyDatesRows(b *bind.Block) bool {
	calls := b.Aggregates()
	return b != r.Root && len(calls) > 0 && xslices.All(calls, func(call *sqltree.Expr) bool {
		return call.Is("MAX") && r.isDate(call.Args[0])
	})
}

// isLifted reports whether the question asks for the rows that f leaves out.
func (r ruleCheck) isLifted(f *schema.Filter) bool {
	overrides := slices.ContainsFunc(r.DB.MetricsIn(r.Question), func(m *schema.Metric) bool { return m.Overrides(f) })
	reads := xslices.All(f.Columns, r.Reads)
	return reads && (overrides || f.Proposed) || f.IsNamedIn(r.Question) && !english.Excludes(r.Question)
}

// isAppliedLater reports whether f's columns are tested after b's own conditions:
// in its aggregates or groups, or in a block that takes its rows.
func (r ruleCheck) isAppliedLater(b *bind.Block, f *schema.Filter) bool {
	reads := func(e *sqltree.Expr) bool { return slices.Contains(f.Columns, r.Column(e)) }
	for _, e := range slices.Concat(b.Aggregates(), b.Groups) {
		if e.Has(reads) && (f.TestsFlag() || e.Filter != nil || e.Has(func(inner *sqltree.Expr) bool { return inner.Kind == sqltree.Case })) {
			return true
		}
	}
	for _, other := range r.Blocks {
		takesRows := b.Outer == other && (len(b.Aggregates()) == 0 || b.Dependent) || slices.ContainsFunc(other.Relations, func(relation *bind.Relation) bool { return relation.Inner == b })
		if takesRows && (slices.ContainsFunc(other.Conditions(), func(e *sqltree.Expr) bool { return e.Has(reads) }) || r.isAppliedLater(other, f)) {
			return true
		}
	}
	return false
}

func (r ruleCheck) checkFilter(ctx context.Context, b *bind.Block, relation *bind.Relation, rule schema.Rule) {
	name := func(c *schema.Column) string { return relation.FieldsFor(c)[0].Qualified() }
	where := []string{r.DB.BreachSQL(rule, name)}
	if key := relation.Stored.Key; len(key) > 0 && len(b.Relations) > 1 {
		where = append(where, name(key[0])+" IS NOT NULL") // an outer join's missing row breaks no rule
	}
	rows, ok := r.scan(ctx, b, scan{selection: "1", where: where, limit: 1})
	if ok && len(rows) == 0 || !ok && (rule.Proposed || xslices.All(rule.Columns, r.Reads)) {
		return
	}
	if rule.Proposed {
		r.report(Finding{Kind: Flagged, Warning: fmt.Sprintf("This includes rows that are marked by %s. To leave them out, give the table a filter in the catalog; bot catalog proposes one.", rule.Columns[0])})
		return
	}
	r.report(Finding{
		Kind:    Unfiltered,
		Warning: fmt.Sprintf("This includes rows that the standing filter %s leaves out.", rule.SQL),
		Repair:  fmt.Sprintf("The catalog has a standing filter on %s. Add the condition %s.", rule.Table().ID(), r.DB.RuleSQL(rule, name)),
	})
}

// checkLevels finds a level that is not read from the rows that counted at the time.
func (r ruleCheck) checkLevels(ctx context.Context, b *bind.Block) {
	for _, m := range r.DB.MetricsIn(r.Question) {
		relation := xslices.First(b.Relations, func(relation *bind.Relation) bool { return relation.Stored == m.Table })
		if m.During == nil || relation == nil || !r.computes(b, m) || r.asksForMovement(m) || !r.misreadsLevel(ctx, b, relation, m) {
			continue
		}
		condition := r.clock.Level(m.During, r.DB.ColumnSQL, func(*schema.Column) string { return "END" })
		r.report(Finding{
			Kind:    Level,
			Warning: fmt.Sprintf("%s is a level, and this query does not read it from the rows that counted at the end of the period.", m.Name),
			Repair: fmt.Sprintf("%s is a level. Keep the rows where %s, with END the first day after the period, or tomorrow if there is none. For several periods, join a list of their ends.",
				m.Name, condition),
		})
	}
}

// computes reports whether b has one of m's aggregates, however it is spelt.
func (r ruleCheck) computes(b *bind.Block, m *schema.Metric) bool {
	return slices.ContainsFunc(b.Aggregates("SUM", "TOTAL", "COUNT"), func(call *sqltree.Expr) bool {
		if call.Is("COUNT") {
			return sqlsyntax.Scan(m.SQL).Has("COUNT")
		}
		return slices.ContainsFunc(r.Operands(call.Args[0]), func(f *bind.Field) bool { return f.Column != nil && sqlsyntax.Contains(m.SQL, f.Column.Name) })
	})
}

// asksForMovement holds for "new MRR" and "MRR cancelled in March", which are no levels.
func (r ruleCheck) asksForMovement(m *schema.Metric) bool {
	asked := english.Stems(r.Question)
	names := func(c *schema.Column) bool {
		return c != nil && slices.Contains(asked, c.Names[0].Stems[0]) && !slices.Contains(m.Table.Names[0].Stems, c.Names[0].Stems[0])
	}
	moves := slices.ContainsFunc(asked, func(stem string) bool { return english.FlowWords[stem] && stem != "chang" })
	return moves || names(m.During.From) || names(m.During.Until)
}

func (r ruleCheck) misreadsLevel(ctx context.Context, b *bind.Block, relation *bind.Relation, m *schema.Metric) bool {
	from, until := m.During.From, m.During.Until
	if starts := relation.FieldsFor(from); starts != nil {
		isRunningTotal := sqlsyntax.Scan(r.SQL).Has("OVER")
		_, bucketed := periodCheck(r).bucket(b, starts[0])
		if bucketed && !isRunningTotal || !periodCheck(r).window(ctx, b, starts[0]).From.IsZero() {
			return true // it adds up what began in the period
		}
	}
	if r.DB.Calendar.SpeaksOfTime(r.Question, r.Now) {
		return !r.Reads(from) || until != nil && !r.Reads(until)
	}
	if until == nil || r.Reads(until) || relation.FieldsFor(until) == nil {
		return false
	}
	ended := relation.FieldsFor(until)[0].Qualified() + " < " + r.clock.Day(until, periodCheck(r).tomorrow())
	rows, ok := r.scan(ctx, b, scan{selection: "1", where: []string{ended}, limit: 1})
	return !ok || len(rows) > 0
}
