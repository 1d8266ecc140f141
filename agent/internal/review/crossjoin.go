package review

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"footnote/agent/internal/sqltree"
	"footnote/agent/internal/xslices"
)

// checkConditions finds relations that no condition ties together.
func (r *reviewer) checkConditions(ctx context.Context, b *block) {
	if len(b.relations) < 2 {
		return
	}
	for _, joined := range b.relations[1:] {
		if on := joined.On; on.Is("=") && r.fields[on.Args[0]] != nil && r.fields[on.Args[0]] == r.fields[on.Args[1]] {
			r.reportCrossJoin(b.relations[0], joined, r.quote(on)+" compares a column with itself.")
			return
		}
	}
	islands := r.islands(b)
	for i, island := range islands {
		for _, other := range islands[:i] {
			if left, right, join := r.missingJoin(other, island); join != "" {
				r.reportCrossJoin(left, right, "Join them on "+join+".")
				return
			}
		}
	}
	if len(islands) < 2 || b.ignoresRepeats() {
		return
	}
	// One row beside many is a total or a setting, and a grid that is spelt
	// CROSS JOIN over a list made for it is meant.
	islands = slices.DeleteFunc(islands, func(island []*relation) bool {
		isGrid := slices.ContainsFunc(b.relations, func(r *relation) bool { return r.Cross }) && island[0].table == nil
		return isGrid || !r.hasSeveralRows(ctx, b, island)
	})
	if len(islands) > 1 {
		r.reportCrossJoin(islands[0][0], islands[1][0], "Add the condition, and any table that lies between them.")
	}
}

// ignoresRepeats holds for one row of distinct counts, least and greatest values.
func (b *block) ignoresRepeats() bool {
	calls := b.aggregates()
	return len(calls) > 0 && len(b.groups) == 0 && b.Where == nil && xslices.All(calls, func(e *sqltree.Expr) bool { return e.Distinct || e.Is("MIN", "MAX") })
}

func (r *reviewer) reportCrossJoin(left, right *relation, advice string) {
	r.report(Finding{
		Kind:    CrossJoin,
		Warning: fmt.Sprintf("The query joins %s and %s with no condition, so every row of one is paired with every row of the other.", left, right),
		Repair:  fmt.Sprintf("No condition ties %s to %s, so every row is paired with every other. %s", left, right, advice),
	})
}

// islands groups the relations that conditions connect. It leaves out those
// that hang on an outer row, or that nothing is known of.
func (r *reviewer) islands(b *block) (islands [][]*relation) {
	const adrift = -1
	label := map[*relation]int{}
	for i, relation := range b.relations {
		if label[relation] = i + 1; len(relation.fields) == 0 || relation.inner != nil && relation.inner.dependent {
			label[relation] = adrift
		}
	}
	link := func(fields ...*field) {
		var labels []int
		for _, f := range fields {
			if f.relation.owner == b {
				labels = append(labels, label[f.relation])
			} else if b.isWithin(f.relation.owner) {
				labels = append(labels, adrift)
			}
		}
		for relation, own := range label {
			if slices.Contains(labels, own) {
				label[relation] = slices.Min(labels)
			}
		}
	}
	for _, pair := range b.shared {
		link(pair[:]...)
	}
	for _, condition := range b.conditions() {
		for _, test := range tests(condition) {
			link(r.mentioned(test)...)
		}
	}
	for i := range b.relations {
		if island := slices.DeleteFunc(slices.Clone(b.relations), func(r *relation) bool { return label[r] != i+1 }); len(island) > 0 {
			islands = append(islands, island)
		}
	}
	return islands
}

// tests returns the comparisons in a condition. One about each of two tables
// does not tie them together, even with OR between.
func tests(condition *sqltree.Expr) (found []*sqltree.Expr) {
	if !condition.Is("AND", "OR", "NOT") {
		return []*sqltree.Expr{condition}
	}
	for _, part := range condition.Args {
		found = append(found, tests(part)...)
	}
	return found
}

func (b *block) isWithin(outer *block) bool {
	return b.outer != nil && (b.outer == outer || b.outer.isWithin(outer))
}

// missingJoin returns a known join between two islands, as the statement would write it.
func (r *reviewer) missingJoin(one, other []*relation) (left, right *relation, condition string) {
	for _, left := range one {
		for _, right := range other {
			for _, pair := range [][2]*relation{{left, right}, {right, left}} {
				if join := joinBetween(pair[0], pair[1]); join != nil && left.table != right.table {
					from, to := pair[0].holding(join.From...), pair[1].holding(join.To...)
					equalities := make([]string, len(from))
					for i := range from {
						equalities[i] = from[i].qualified() + " = " + to[i].qualified()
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
func (r *reviewer) hasSeveralRows(ctx context.Context, b *block, island []*relation) bool {
	if len(island) == 1 && slices.ContainsFunc(r.keys(island[0]), func(key []*field) bool { return len(key) == 0 }) {
		return false
	}
	within := func(f *field) bool { return slices.Contains(island, f.relation) }
	var where []string
	for _, condition := range b.conditions() {
		if fields := r.mentioned(condition); len(fields) > 0 && xslices.All(fields, within) {
			where = append(where, "("+r.text(condition)+")")
		}
	}
	if !slices.ContainsFunc(b.outputs, func(f *field) bool { return f.expr == nil || slices.ContainsFunc(r.mentioned(f.expr), within) }) {
		where = nil
	}
	from := strings.Join(xslices.Map(island, func(relation *relation) string { return relation.In(r.SQL) }), ", ")
	rows, ok := r.probe(ctx, b.with+"SELECT 1 FROM "+from+clause("WHERE", " AND ", where...)+" LIMIT 2", 2)
	return len(rows) > 1 || !ok && island[0].table != nil
}
