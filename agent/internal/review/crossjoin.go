package review

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"footnote/agent/internal/bind"
	"footnote/agent/internal/sqltree"
	"footnote/agent/internal/xslices"
)

type joinCheck struct{ *reviewer }

// checkConditions finds relations that no condition ties together.
func (r joinCheck) checkConditions(ctx context.Context, b *bind.Block) {
	if len(b.Relations) < 2 {
		return
	}
	for _, joined := range b.Relations[1:] {
		if on := joined.On; on.Is("=") && r.Fields[on.Args[0]] != nil && r.Fields[on.Args[0]] == r.Fields[on.Args[1]] {
			r.reportCrossJoin(b.Relations[0], joined, r.quote(on)+" compares a column with itself.")
			return
		}
	}
	groups := r.connectedGroups(b)
	for i, group := range groups {
		for _, other := range groups[:i] {
			if left, right, join := r.missingJoin(other, group); join != "" {
				r.reportCrossJoin(left, right, "Join them on "+join+".")
				return
			}
		}
	}
	if len(groups) < 2 || ignoresRepeats(b) {
		return
	}
	// One row beside many is a total or a setting, and a grid that is spelt
	// CROSS JOIN over a list made for it is meant.
	groups = slices.DeleteFunc(groups, func(group []*bind.Relation) bool {
		isGrid := slices.ContainsFunc(b.Relations, func(r *bind.Relation) bool { return r.Cross }) && group[0].Stored == nil
		return isGrid || !r.hasSeveralRows(ctx, b, group)
	})
	if len(groups) > 1 {
		r.reportCrossJoin(groups[0][0], groups[1][0], "Add the condition, and any table that lies between them.")
	}
}

// ignoresRepeats holds for one row of distinct counts, least and greatest values.
func ignoresRepeats(b *bind.Block) bool {
	calls := b.Aggregates()
	return len(calls) > 0 && len(b.Groups) == 0 && b.Where == nil && xslices.All(calls, func(e *sqltree.Expr) bool { return e.Distinct || e.Is("MIN", "MAX") })
}

func (r joinCheck) reportCrossJoin(left, right *bind.Relation, advice string) {
	r.report(Finding{
		Kind:    CrossJoin,
		Warning: fmt.Sprintf("The query joins %s and %s with no condition, so every row of one is paired with every row of the other.", left, right),
		Repair:  fmt.Sprintf("No condition ties %s to %s, so every row is paired with every other. %s", left, right, advice),
	})
}

// connectedGroups groups the relations that conditions connect. It leaves out those
// that hang on an outer row, or that nothing is known of.
func (r joinCheck) connectedGroups(b *bind.Block) (groups [][]*bind.Relation) {
	const excluded = -1
	label := map[*bind.Relation]int{}
	for i, relation := range b.Relations {
		label[relation] = i + 1
		if len(relation.Fields) == 0 || relation.Inner != nil && relation.Inner.Dependent {
			label[relation] = excluded
		}
	}
	link := func(fields ...*bind.Field) {
		var labels []int
		for _, f := range fields {
			if f.Relation.Owner == b {
				labels = append(labels, label[f.Relation])
			} else if b.IsWithin(f.Relation.Owner) {
				labels = append(labels, excluded)
			}
		}
		for relation, own := range label {
			if slices.Contains(labels, own) {
				label[relation] = slices.Min(labels)
			}
		}
	}
	for _, pair := range b.Shared {
		link(pair[:]...)
	}
	for _, condition := range b.Conditions() {
		for _, test := range comparisons(condition) {
			link(r.FieldsIn(test)...)
		}
	}
	for i := range b.Relations {
		if group := slices.DeleteFunc(slices.Clone(b.Relations), func(r *bind.Relation) bool { return label[r] != i+1 }); len(group) > 0 {
			groups = append(groups, group)
		}
	}
	return groups
}

// comparisons returns the comparisons in a condition. One about each of two tables
// does not tie them together, even with OR between.
func comparisons(condition *sqltree.Expr) (found []*sqltree.Expr) {
	if !condition.Is("AND", "OR", "NOT") {
		return []*sqltree.Expr{condition}
	}
	for _, part := range condition.Args {
		found = append(found, comparisons(part)...)
	}
	return found
}

// missingJoin returns a known join between two groups, as the statement would write it.
func (r joinCheck) missingJoin(one, other []*bind.Relation) (left, right *bind.Relation, condition string) {
	for _, left := range one {
		for _, right := range other {
			for _, pair := range [][2]*bind.Relation{{left, right}, {right, left}} {
				if join := joinBetween(pair[0], pair[1]); join != nil && left.Stored != right.Stored {
					from, to := pair[0].FieldsFor(join.From...), pair[1].FieldsFor(join.To...)
					equalities := make([]string, len(from))
					for i := range from {
						equalities[i] = from[i].Qualified() + " = " + to[i].Qualified()
					}
					return left, right, strings.Join(equalities, " AND ")
				}
			}
		}
	}
	return nil, nil, ""
}

// hasSeveralRows takes a table that is only filtered, and never read, to have
// them: its filter was meant for the other side.
func (r joinCheck) hasSeveralRows(ctx context.Context, b *bind.Block, group []*bind.Relation) bool {
	if len(group) == 1 && slices.ContainsFunc(r.Keys(group[0]), func(key []*bind.Field) bool { return len(key) == 0 }) {
		return false
	}
	within := func(f *bind.Field) bool { return slices.Contains(group, f.Relation) }
	var where []string
	for _, condition := range b.Conditions() {
		if fields := r.FieldsIn(condition); len(fields) > 0 && xslices.All(fields, within) {
			where = append(where, "("+r.text(condition)+")")
		}
	}
	if !slices.ContainsFunc(b.Outputs, func(f *bind.Field) bool { return f.Expr == nil || slices.ContainsFunc(r.FieldsIn(f.Expr), within) }) {
		where = nil
	}
	from := strings.Join(xslices.Map(group, func(relation *bind.Relation) string { return relation.In(r.SQL) }), ", ")
	rows, ok := r.probe(ctx, b.WithSQL+"SELECT 1 FROM "+from+clause("WHERE", " AND ", where...)+" LIMIT 2", 2)
	return len(rows) > 1 || !ok && group[0].Stored != nil
}
