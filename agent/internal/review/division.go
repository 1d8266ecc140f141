package review

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"footnote/agent/internal/bind"
	"footnote/agent/internal/sqltree"
	"footnote/agent/internal/xslices"
	"footnote/sql"
)

type divisionCheck struct{ *reviewer }

// checkDivision finds a ratio that loses its fraction. The proof is that the
// statement gives other rows once the fraction is kept.
func (r divisionCheck) checkDivision(ctx context.Context) {
	if !r.DB.Dialect.DropsFractions() {
		return
	}
	for _, b := range r.Blocks {
		var meant []*sqltree.Expr
		for e := range b.Exprs() {
			if e.Is("FLOOR", "TRUNC") || e.Kind == sqltree.Cast && isIntegerType(e.Text) {
				meant = append(meant, e.Args...)
			}
			if !e.Is("/") || slices.Contains(meant, e) || !r.isRatio(e) {
				continue
			}
			dividend := e.Args[0]
			exact := r.SQL[:dividend.Start] + " 1e0 * (" + r.text(dividend) + ")" + r.SQL[dividend.End:]
			limit := len(r.Result.Rows)
			if !r.Result.Truncated {
				limit++
			}
			if rows, ok := r.probe(ctx, exact, limit); ok && !sameRows(rows, r.Result.Rows) {
				r.report(Finding{
					Kind:    IntegerDivision,
					Warning: fmt.Sprintf("%s divides whole numbers, which drops the fraction.", r.quote(e)),
					Repair:  fmt.Sprintf("%s divides integers, which drops the fraction. Multiply the dividend by 1e0 first.", r.quote(e)),
				})
				return
			}
		}
	}
}

// isRatio leaves out a row's value over a constant, which is how buckets such as decades are made.
func (r divisionCheck) isRatio(e *sqltree.Expr) bool {
	dividend, divisor := e.Args[0], e.Args[1]
	return r.mayBeWhole(dividend) && r.mayBeWhole(divisor) && (divisor.Kind != sqltree.Number || dividend.Has(bind.IsAggregate))
}

// mayBeWhole is false only for what surely has a fraction. SQLite keeps a whole
// number in a decimal column as an integer.
func (r divisionCheck) mayBeWhole(e *sqltree.Expr) bool {
	switch {
	case e.Kind == sqltree.Number:
		return !strings.ContainsAny(e.Text, ".eE")
	case e.Kind == sqltree.Cast:
		return isIntegerType(e.Text) || e.Text == "DATE" || slices.Contains([]string{"NUMERIC", "DECIMAL"}, e.Text) && r.mayBeWhole(e.Args[0])
	case e.Kind == sqltree.Case:
		return slices.ContainsFunc(e.Results, r.mayBeWhole)
	case e.Is("AVG", "TOTAL", "JULIANDAY", "INTERVAL"):
		return false
	case e.Is("+", "-", "*", "/", "SUM", "MIN", "MAX", "ABS"):
		return xslices.All(e.Args, r.mayBeWhole)
	case e.Is("NULLIF", "COALESCE", "IFNULL") && len(e.Args) > 0:
		return r.mayBeWhole(e.Args[0])
	}
	if f := r.Fields[e]; f != nil && f.Column != nil {
		return f.Column.Kind != sql.Decimal || f.Column.Sample.Integers > 0 || f.Column.Sample.Seen == 0
	} else if f != nil && f.Expr != nil {
		return r.mayBeWhole(f.Expr)
	}
	return true
}

func isIntegerType(name string) bool {
	return strings.Contains(name, "INT") && name != "INTERVAL"
}
