package review

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"footnote/agent/internal/bind"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/sqltree"
	"footnote/agent/internal/xslices"
	"footnote/sql"
)

// An aggregate is a sum or an average, followed to the block whose joins feed it.
type aggregate struct {
	call            *sqltree.Expr
	block           *bind.Block
	amounts, groups []*bind.Field
	where           []string
	// filtered is set once where holds the conditions of an outer block.
	filtered bool
}

type fanOutCheck struct{ *reviewer }

// checkFanOut finds a sum or average whose values a join repeats.
func (r fanOutCheck) checkFanOut(ctx context.Context, b *bind.Block) {
	var seen [][]*bind.Relation
	for _, call := range b.Aggregates("SUM", "TOTAL", "AVG") {
		t := aggregate{call: call, block: b, amounts: r.Operands(call.Args[0]), groups: r.GroupFields(b), where: r.contributing(call)}
		owners := relationsOf(t.amounts)
		if call.Distinct {
			r.checkDistinct(ctx, t)
			continue
		}
		if slices.ContainsFunc(seen, func(done []*bind.Relation) bool { return slices.Equal(done, owners) }) {
			continue
		}
		for len(t.amounts) > 0 {
			if r.checkAggregate(ctx, t) {
				seen = append(seen, owners)
				break
			}
			t = r.intoSubquery(t)
		}
	}
}

// intoSubquery follows an aggregate into the subquery that hands it its rows one by one.
func (r fanOutCheck) intoSubquery(t aggregate) aggregate {
	owners := relationsOf(t.amounts)
	inner := owners[0].Inner
	if len(owners) > 1 || inner == nil || !inner.PassesRows() || t.filtered {
		return aggregate{}
	}
	next := aggregate{call: t.call, block: inner}
	for _, condition := range t.block.Conditions() {
		if !slices.Equal(relationsOf(r.FieldsIn(condition)), owners) {
			continue
		}
		// It may pick one of the repeats, so it has to come along.
		text, ok := r.rewriteForSubquery(condition)
		if !ok {
			return aggregate{}
		}
		next.where, next.filtered = append(next.where, "("+text+")"), true
	}
	for _, f := range t.amounts {
		if f.Origin != nil {
			next.amounts = append(next.amounts, f.Origin)
		} else if f.Expr != nil {
			next.amounts = append(next.amounts, r.Operands(f.Expr)...)
		}
	}
	for _, f := range t.groups {
		if f != nil && f.Relation == owners[0] && f.Origin != nil {
			next.groups = append(next.groups, f.Origin)
		}
	}
	return next
}

// rewriteForSubquery writes a condition on a subquery's outputs in the subquery's own terms.
func (r fanOutCheck) rewriteForSubquery(condition *sqltree.Expr) (text string, ok bool) {
	var columns []*sqltree.Expr
	for e := range condition.All() {
		if f := r.Fields[e]; e.Kind == sqltree.Subquery || f != nil && f.Origin == nil {
			return "", false
		} else if f != nil {
			columns = append(columns, e)
		}
	}
	slices.SortFunc(columns, func(a, b *sqltree.Expr) int { return a.Start - b.Start })
	at := condition.Start
	for _, e := range columns {
		text, at = text+r.SQL[at:e.Start]+"("+r.Fields[e].Origin.Qualified()+")", e.End
	}
	return text + r.SQL[at:condition.End], true
}

// checkDistinct finds DISTINCT used as a cure for repeats, where it also drops
// other rows that happen to have the same value.
func (r fanOutCheck) checkDistinct(ctx context.Context, t aggregate) {
	amount := r.Fields[t.call.Args[0]]
	if amount == nil || len(r.Repeating(t.block, []*bind.Relation{amount.Relation}, t.groups)) == 0 {
		return
	}
	keys := r.Keys(amount.Relation)
	if len(keys) == 0 || len(keys[0]) != 1 {
		return
	}
	drops := fmt.Sprintf("COUNT(DISTINCT %s) > COUNT(DISTINCT %s)", keys[0][0].Qualified(), amount.Qualified())
	if found, _ := r.anyGroup(ctx, t.block, t.where, nil, drops); found {
		r.report(Finding{
			Kind:    FanOut,
			Warning: fmt.Sprintf("%s counts different rows of %s only once when their values are equal.", r.quote(t.call), amount.Relation),
			Repair:  fmt.Sprintf("%s also drops different rows with equal values. Aggregate before joining, or filter with EXISTS in place of the join.", r.quote(t.call)),
		})
	}
}

func (r fanOutCheck) checkAggregate(ctx context.Context, t aggregate) (faulty bool) {
	b, owners := t.block, relationsOf(t.amounts)
	repeating := r.Repeating(b, owners, t.groups)
	if len(repeating) == 0 || r.repeatsOnPurpose(t, repeating) {
		return false
	}
	culprit := xslices.First(repeating, func(child *bind.Relation) bool {
		return slices.ContainsFunc(b.Relations, func(parent *bind.Relation) bool {
			return !slices.Contains(repeating, parent) && joinBetween(child, parent) != nil
		})
	})
	repeats, ok := r.repeats(ctx, t, owners)
	verb := "counts"
	switch {
	case !ok && culprit != nil && !b.Dependent:
		verb = "may count"
	case !repeats:
		return false
	case culprit == nil:
		culprit = repeating[0]
	}
	figure := "total"
	if t.call.Is("AVG") {
		figure = "average"
	}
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
func (r fanOutCheck) repeatsOnPurpose(t aggregate, repeating []*bind.Relation) bool {
	finest := xslices.First(repeating, func(sale *bind.Relation) bool { return len(r.Repeating(t.block, []*bind.Relation{sale}, nil)) == 0 })
	if finest == nil || !xslices.All(t.amounts, func(f *bind.Field) bool { return f.Column != nil }) {
		return false
	}
	if t.call.Is("AVG") {
		return finest.Stored != nil && finest.Stored.IsNamedIn(r.Question) && !t.amounts[0].Column.Table.IsNamedIn(r.Question)
	}
	return xslices.All(t.amounts, func(f *bind.Field) bool { return f.Column.IsUnitPrice() })
}

// repeats asks whether any row of the owners is in one group twice.
func (r fanOutCheck) repeats(ctx context.Context, t aggregate, owners []*bind.Relation) (repeats, ok bool) {
	var by []string
	var keyless []*bind.Relation
	for _, owner := range owners {
		if keys := r.Keys(owner); len(keys) > 0 {
			by = append(by, xslices.Map(keys[0], (*bind.Field).Qualified)...)
		} else if whole := wholeRow(owner); len(whole) > 0 {
			by, keyless = append(by, whole...), append(keyless, owner)
		} else {
			return false, false
		}
	}
	for _, f := range t.groups {
		if f != nil && len(t.block.Groups) == 0 {
			by = append(by, f.Qualified())
		}
	}
	repeats, ok = r.anyGroup(ctx, t.block, t.where, by, "COUNT(*) > 1")
	if !repeats {
		return false, ok
	}
	// Without a key, rows that were alike before the join look like repeats.
	for _, owner := range keyless {
		twins, ok := r.probe(ctx, fmt.Sprintf("%sSELECT COUNT(*) FROM %s GROUP BY %s HAVING COUNT(*) > 1 LIMIT 1",
			t.block.WithSQL, owner.In(r.SQL), strings.Join(wholeRow(owner), ", ")), 1)
		if !ok || len(twins) > 0 {
			return false, false
		}
	}
	return true, true
}

// wholeRow lists the fields of r that can be grouped by.
func wholeRow(r *bind.Relation) (fields []string) {
	for _, f := range r.Fields {
		if f.SQL != "" && (f.Column == nil || f.Column.Kind != sql.Other || f.Column.Type == "") {
			fields = append(fields, f.Qualified())
		}
	}
	return fields
}

func relationsOf(fields []*bind.Field) []*bind.Relation {
	return xslices.AppendMissing(nil, xslices.Map(fields, func(f *bind.Field) *bind.Relation { return f.Relation })...)
}

// joinBetween returns a known join from child to parent, or nil.
func joinBetween(child, parent *bind.Relation) *schema.Join {
	if child.Stored == nil {
		return nil
	}
	return xslices.First(child.Stored.Parents, func(j *schema.Join) bool { return j.Parent() == parent.Stored })
}
