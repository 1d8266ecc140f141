package review

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"footnote/agent/internal/sqltree"
	"footnote/agent/internal/xslices"
	"footnote/sql"
)

// A tally is a sum or an average, followed to the block whose joins feed it.
type tally struct {
	call            *sqltree.Expr
	block           *block
	amounts, groups []*field
	where           []string
	// filtered is set once where holds the conditions of an outer block.
	filtered bool
}

// checkFanOut finds a sum or average whose values a join repeats.
func (r *reviewer) checkFanOut(ctx context.Context, b *block) {
	var seen [][]*relation
	for _, call := range b.aggregates("SUM", "TOTAL", "AVG") {
		t := tally{call: call, block: b, amounts: r.amounts(call.Args[0]), groups: r.groupFields(b), where: r.contributing(call)}
		owners := relationsOf(t.amounts)
		if call.Distinct {
			r.checkDistinct(ctx, t)
			continue
		}
		if slices.ContainsFunc(seen, func(done []*relation) bool { return slices.Equal(done, owners) }) {
			continue
		}
		for len(t.amounts) > 0 {
			if r.checkTally(ctx, t) {
				seen = append(seen, owners)
				break
			}
			t = r.inward(t)
		}
	}
}

// inward follows a tally into the subquery that hands it its rows one by one.
func (r *reviewer) inward(t tally) tally {
	owners := relationsOf(t.amounts)
	inner := owners[0].inner
	if len(owners) > 1 || inner == nil || !inner.passesRows() || t.filtered {
		return tally{}
	}
	next := tally{call: t.call, block: inner}
	for _, condition := range t.block.conditions() {
		if !slices.Equal(relationsOf(r.mentioned(condition)), owners) {
			continue
		}
		// It may pick one of the repeats, so it has to come along.
		text, ok := r.within(condition)
		if !ok {
			return tally{}
		}
		next.where, next.filtered = append(next.where, "("+text+")"), true
	}
	for _, f := range t.amounts {
		if f.origin != nil {
			next.amounts = append(next.amounts, f.origin)
		} else if f.expr != nil {
			next.amounts = append(next.amounts, r.amounts(f.expr)...)
		}
	}
	for _, f := range t.groups {
		if f != nil && f.relation == owners[0] && f.origin != nil {
			next.groups = append(next.groups, f.origin)
		}
	}
	return next
}

// within writes a condition on a subquery's outputs in the subquery's own terms.
func (r *reviewer) within(condition *sqltree.Expr) (text string, ok bool) {
	var columns []*sqltree.Expr
	for e := range condition.All() {
		if f := r.fields[e]; e.Kind == sqltree.Subquery || f != nil && f.origin == nil {
			return "", false
		} else if f != nil {
			columns = append(columns, e)
		}
	}
	slices.SortFunc(columns, func(a, b *sqltree.Expr) int { return a.Start - b.Start })
	at := condition.Start
	for _, e := range columns {
		text, at = text+r.SQL[at:e.Start]+"("+r.fields[e].origin.qualified()+")", e.End
	}
	return text + r.SQL[at:condition.End], true
}

// checkDistinct finds DISTINCT used as a cure for repeats, where it also drops
// other rows that happen to have the same value.
func (r *reviewer) checkDistinct(ctx context.Context, t tally) {
	amount := r.fields[t.call.Args[0]]
	if amount == nil || len(r.loose(t.block, []*relation{amount.relation}, t.groups)) == 0 {
		return
	}
	keys := r.keys(amount.relation)
	if len(keys) == 0 || len(keys[0]) != 1 {
		return
	}
	drops := fmt.Sprintf("COUNT(DISTINCT %s) > COUNT(DISTINCT %s)", keys[0][0].qualified(), amount.qualified())
	if found, _ := r.anyGroup(ctx, t.block, t.where, nil, drops); found {
		r.report(Finding{
			Kind:    FanOut,
			Warning: fmt.Sprintf("%s counts different rows of %s only once when their values are equal.", r.quote(t.call), amount.relation),
			Repair:  fmt.Sprintf("%s also drops different rows with equal values. Aggregate before joining, or filter with EXISTS in place of the join.", r.quote(t.call)),
		})
	}
}

func (r *reviewer) checkTally(ctx context.Context, t tally) (faulty bool) {
	b, owners := t.block, relationsOf(t.amounts)
	loose := r.loose(b, owners, t.groups)
	if len(loose) == 0 || r.repeatsOnPurpose(t, loose) {
		return false
	}
	culprit := xslices.First(loose, func(child *relation) bool {
		return slices.ContainsFunc(b.relations, func(parent *relation) bool {
			return !slices.Contains(loose, parent) && joinBetween(child, parent) != nil
		})
	})
	repeats, ok := r.repeats(ctx, t, owners)
	verb := "counts"
	switch {
	case !ok && culprit != nil && !b.dependent:
		verb = "may count"
	case !repeats:
		return false
	case culprit == nil:
		culprit = loose[0]
	}
	figure := map[bool]string{true: "average", false: "total"}[t.call.Is("AVG")]
	r.report(Finding{
		Kind:    FanOut,
		Warning: fmt.Sprintf("The %s of %s %s some rows more than once, because the join to %s repeats them.", figure, t.amounts[0], verb, culprit),
		Repair: fmt.Sprintf("%s counts a row of %s once for each matching row of %s. Use a column of %[3]s instead, or aggregate before joining, or filter with EXISTS in place of the join.",
			r.quote(t.call), owners[0], culprit),
	})
	return true
}

// repeatsOnPurpose holds for a product's price added up over its sales, and for
// its weight averaged over them when the question is about the sales alone.
func (r *reviewer) repeatsOnPurpose(t tally, loose []*relation) bool {
	finest := xslices.First(loose, func(sale *relation) bool { return len(r.loose(t.block, []*relation{sale}, nil)) == 0 })
	if finest == nil || !xslices.All(t.amounts, func(f *field) bool { return f.column != nil }) {
		return false
	}
	if t.call.Is("AVG") {
		return finest.table != nil && finest.table.IsNamedIn(r.Question) && !t.amounts[0].column.Table.IsNamedIn(r.Question)
	}
	return xslices.All(t.amounts, func(f *field) bool { return f.column.IsUnitPrice() })
}

// repeats asks whether any row of the owners is in one group twice.
func (r *reviewer) repeats(ctx context.Context, t tally, owners []*relation) (repeats, ok bool) {
	var by []string
	var keyless []*relation
	for _, owner := range owners {
		if keys := r.keys(owner); len(keys) > 0 {
			by = append(by, xslices.Map(keys[0], (*field).qualified)...)
		} else if whole := wholeRow(owner); len(whole) > 0 {
			by, keyless = append(by, whole...), append(keyless, owner)
		} else {
			return false, false
		}
	}
	for _, f := range t.groups {
		if f != nil && len(t.block.groups) == 0 {
			by = append(by, f.qualified())
		}
	}
	if repeats, ok = r.anyGroup(ctx, t.block, t.where, by, "COUNT(*) > 1"); !repeats {
		return false, ok
	}
	// Without a key, rows that were alike before the join look like repeats.
	for _, owner := range keyless {
		twins, ok := r.probe(ctx, fmt.Sprintf("%sSELECT COUNT(*) FROM %s GROUP BY %s HAVING COUNT(*) > 1 LIMIT 1",
			t.block.with, owner.In(r.SQL), strings.Join(wholeRow(owner), ", ")), 1)
		if !ok || len(twins) > 0 {
			return false, false
		}
	}
	return true, true
}

// wholeRow lists the fields of r that can be grouped by.
func wholeRow(r *relation) (fields []string) {
	for _, f := range r.fields {
		if f.sql != "" && (f.column == nil || f.column.Kind != sql.Other || f.column.Type == "") {
			fields = append(fields, f.qualified())
		}
	}
	return fields
}
