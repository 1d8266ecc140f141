package review

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"footnote/agent/internal/sqltree"
	"footnote/agent/internal/xslices"
	"footnote/internal/display"
)

// checkNamesakes finds groups that merge different things because they share a name.
func (r *reviewer) checkNamesakes(ctx context.Context, b *block) {
	if len(b.groups) == 0 || len(b.aggregates()) == 0 {
		return
	}
	var names []*field
	for _, group := range b.groups {
		names = append(names, r.mentioned(group)...)
	}
	loose := r.loose(b, nil, r.groupFields(b))
	names = slices.DeleteFunc(names, func(f *field) bool {
		return f.column == nil || !f.column.MayHaveNamesakes() || !slices.Contains(loose, f.relation)
	})
	for _, owner := range relationsOf(names) {
		own := slices.DeleteFunc(slices.Clone(names), func(f *field) bool { return f.relation != owner })
		table := own[0].column.Table
		key := owner.holding(table.Key...)
		if len(key) != 1 || slices.Contains(r.groupFields(b), key[0]) || r.countsNamesakes(b, key[0]) {
			continue
		}
		if row := r.mergedGroup(ctx, b, append([]string{"COUNT(DISTINCT " + key[0].qualified() + ")"}, xslices.Map(own, lowest)...)); row != nil {
			name := strings.Join(xslices.Map(row[1:], func(cell any) string { return fmt.Sprint(cell) }), " ")
			r.report(Finding{
				Kind:    Namesakes,
				Warning: fmt.Sprintf("Grouping by %s merges different rows of %s that share it, such as the %v called %.60q.", own[0].column.Noun(), table.ID(), row[0], name),
				Repair:  fmt.Sprintf("Different rows of %s share a %s, and GROUP BY merges them. Group by %s as well.", table.ID(), own[0].name, key[0].qualified()),
			})
		}
	}
}

func lowest(f *field) string { return "MIN(" + f.qualified() + ")" }

// countsNamesakes reports whether the point of a block is how often a name occurs.
func (r *reviewer) countsNamesakes(b *block, key *field) bool {
	if slices.ContainsFunc(b.aggregates("COUNT"), func(e *sqltree.Expr) bool { return e.Distinct && r.fields[e.Args[0]] == key }) {
		return true
	}
	oneRowEach := len(r.loose(b, []*relation{key.relation}, nil)) == 0 && (key.relation.table != nil || len(r.keys(key.relation)) > 0)
	return oneRowEach && (len(b.relations) == 1 && key.relation.table != nil || len(b.aggregates("COUNT")) == len(b.aggregates()))
}

// mergedGroup returns columns for a group in which the first of them exceeds one.
// Where only the largest are kept, a merged group that is left out does no harm.
func (r *reviewer) mergedGroup(ctx context.Context, b *block, columns []string) []any {
	var rows [][]any
	if cut := b.Offset + b.Limit; cut <= longestRanking && r.keepsLargest(b) {
		rows = r.widened(ctx, b, columns, cut)
	} else {
		s := scan{selection: strings.Join(columns, ", "), groupBy: r.texts(b.groups), having: columns[0] + " > 1", limit: 1}
		if b.Having.Is(">", ">=") && !b.Having.Has(func(e *sqltree.Expr) bool { return e.Kind == sqltree.Column && r.fields[e] == nil }) {
			s.having += " AND (" + r.text(b.Having) + ")"
		}
		rows, _ = r.scan(ctx, b, s)
	}
	for _, row := range rows {
		row = row[len(row)-len(columns):]
		if n, _ := display.Float(row[0]); n > 1 && row[1] != nil {
			return row
		}
	}
	return nil
}
