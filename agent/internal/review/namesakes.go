package review

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"footnote/agent/internal/bind"
	"footnote/agent/internal/sqltree"
	"footnote/agent/internal/xslices"
	"footnote/internal/display"
)

type namesakeCheck struct{ *reviewer }

// checkNamesakes finds groups that merge different things because they share a name.
func (r namesakeCheck) checkNamesakes(ctx context.Context, b *bind.Block) {
	if len(b.Groups) == 0 || len(b.Aggregates()) == 0 {
		return
	}
	var names []*bind.Field
	for _, group := range b.Groups {
		names = append(names, r.FieldsIn(group)...)
	}
	repeating := r.Repeating(b, nil, r.GroupFields(b))
	names = slices.DeleteFunc(names, func(f *bind.Field) bool {
		return f.Column == nil || !f.Column.MayHaveNamesakes() || !slices.Contains(repeating, f.Relation)
	})
	for _, owner := range relationsOf(names) {
		own := slices.DeleteFunc(slices.Clone(names), func(f *bind.Field) bool { return f.Relation != owner })
		table := own[0].Column.Table
		key := owner.FieldsFor(table.Key...)
		if len(key) != 1 || slices.Contains(r.GroupFields(b), key[0]) || r.countsNamesakes(b, key[0]) {
			continue
		}
		if row := r.mergedGroup(ctx, b, append([]string{"COUNT(DISTINCT " + key[0].Qualified() + ")"}, xslices.Map(own, minOf)...)); row != nil {
			name := strings.Join(xslices.Map(row[1:], func(cell any) string { return fmt.Sprint(cell) }), " ")
			r.report(Finding{
				Kind:    Namesakes,
				Warning: fmt.Sprintf("Grouping by %s merges different rows of %s that share it, such as the %v called %.60q.", own[0].Column.Noun(), table.ID(), row[0], name),
				Repair:  fmt.Sprintf("Different rows of %s share a %s, and GROUP BY merges them. Group by %s as well.", table.ID(), own[0].Name, key[0].Qualified()),
			})
		}
	}
}

func minOf(f *bind.Field) string { return "MIN(" + f.Qualified() + ")" }

// countsNamesakes reports whether the point of a block is how often a name occurs.
func (r namesakeCheck) countsNamesakes(b *bind.Block, key *bind.Field) bool {
	if slices.ContainsFunc(b.Aggregates("COUNT"), func(e *sqltree.Expr) bool { return e.Distinct && r.Fields[e.Args[0]] == key }) {
		return true
	}
	oneRowEach := len(r.Repeating(b, []*bind.Relation{key.Relation}, nil)) == 0 && (key.Relation.Stored != nil || len(r.Keys(key.Relation)) > 0)
	return oneRowEach && (len(b.Relations) == 1 && key.Relation.Stored != nil || len(b.Aggregates("COUNT")) == len(b.Aggregates()))
}

// mergedGroup returns columns for a group in which the first of them exceeds one.
// Where only the largest are kept, a merged group that is left out does no harm.
func (r namesakeCheck) mergedGroup(ctx context.Context, b *bind.Block, columns []string) []any {
	var rows [][]any
	if cut := b.Offset + b.Limit; cut <= longestRanking && keepsLargest(b) {
		rows = r.selectWith(ctx, b, columns, cut)
	} else {
		s := scan{selection: strings.Join(columns, ", "), groupBy: r.texts(b.Groups), having: columns[0] + " > 1", limit: 1}
		if b.Having.Is(">", ">=") && !b.Having.Has(func(e *sqltree.Expr) bool { return e.Kind == sqltree.Column && r.Fields[e] == nil }) {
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
