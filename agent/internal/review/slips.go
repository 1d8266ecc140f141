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

// A slipCheck finds the mistakes that a lenient engine runs without complaint.
type slipCheck struct{ *reviewer }

// checkGrouping finds a column beside an aggregate with no GROUP BY, which shows one row's value at random.
func (r slipCheck) checkGrouping(ctx context.Context, b *bind.Block) {
	calls := b.Aggregates()
	// SQLite takes the other columns from the row of a lone MIN or MAX.
	if len(b.GroupBy) > 0 || len(calls) == 0 || len(calls) == 1 && calls[0].Is("MIN", "MAX") && r.DB.Dialect.Name() == "SQLite" {
		return
	}
	for _, item := range b.Items {
		own := slices.ContainsFunc(r.FieldsIn(item.Expr), func(f *bind.Field) bool { return f.Relation.Owner == b })
		if !own || item.Has(func(e *sqltree.Expr) bool { return bind.IsAggregate(e) || e.Windowed || e.Kind == sqltree.Subquery }) || !r.isPlainValue(item.Expr) {
			continue
		}
		if varies, _ := r.anyGroup(ctx, b, nil, nil, "COUNT(DISTINCT "+r.text(item.Expr)+") > 1"); varies {
			r.report(Finding{
				Kind:    Ungrouped,
				Warning: fmt.Sprintf("The figure is for all rows together, and the %s beside it is that of just one of them.", r.quote(item.Expr)),
				Repair:  fmt.Sprintf("%s stands beside an aggregate with no GROUP BY. Group by it, or leave it out.", r.quote(item.Expr)),
			})
		}
	}
}

// isPlainValue is false for a call that may be an aggregate that the parser does not know.
func (r slipCheck) isPlainValue(e *sqltree.Expr) bool {
	return !e.Has(func(inner *sqltree.Expr) bool {
		return inner.Kind == sqltree.Call && !readsDate(inner) && !inner.Is("LOWER", "UPPER", "TRIM", "COALESCE", "SUBSTR", "LOCAL_TIME")
	})
}

// checkConstants finds a column's name in the quotes of a text.
func (r slipCheck) checkConstants(_ context.Context, b *bind.Block) {
	suspects := slices.Clone(b.GroupBy)
	for _, item := range b.Items {
		// 'revenue' AS measure is a label, and so is a text in one arm of a UNION.
		if item.Alias.Text == "" && (b.Outer == nil || len(b.Outer.Arms) == 0) {
			suspects = append(suspects, item.Expr)
		}
	}
	for _, order := range b.OrderBy {
		suspects = append(suspects, order.Expr)
	}
	for e := range b.Exprs() {
		compares := isComparison(e) || e.Is("IN", "LIKE", "IS")
		if bind.IsAggregate(e) && len(e.Args) > 0 || compares && xslices.All(e.Args, r.isConstant) {
			suspects = append(suspects, e.Args[0])
		}
	}
	for _, e := range suspects {
		text, isText := r.asText(e)
		for _, relation := range b.Relations {
			f := xslices.First(relation.Fields, func(f *bind.Field) bool { return strings.EqualFold(f.Name, text) })
			if isText && f != nil {
				r.report(Finding{
					Kind:    Constant,
					Warning: fmt.Sprintf("The query has the text %s where the column %s was meant.", r.quote(e), f),
					Repair:  fmt.Sprintf("%s is a text in %s, and no column. Write %s.", r.quote(e), r.DB.Dialect.Name(), r.DB.Dialect.Ident(f.Name)),
				})
			}
		}
	}
}

func (r slipCheck) isConstant(e *sqltree.Expr) bool {
	_, isText := r.asText(e)
	return isText || e.Kind == sqltree.Number || e.Kind == sqltree.Keyword
}

// asText returns the text that the engine takes e for. MySQL does so with double quotes too.
func (r slipCheck) asText(e *sqltree.Expr) (string, bool) {
	if e.Kind == sqltree.Column && len(e.Name) == 1 && strings.HasPrefix(r.text(e), `"`) && r.DB.Dialect.Name() == "MySQL" {
		return e.Name[0].Text, true
	}
	return e.Text, e.Kind == sqltree.String
}
