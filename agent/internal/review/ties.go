package review

import (
	"context"
	"fmt"
	"slices"

	"footnote/agent/internal/bind"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/sqltree"
	"footnote/agent/internal/xslices"
	"footnote/internal/display"
)

const (
	// A tie is counted up to mostTied rows past the cut, and a cut beyond
	// longestRanking is a cap, not a ranking.
	mostTied       = 500
	longestRanking = 1000
)

type tieCheck struct{ *reviewer }

// checkTies finds a ranking whose cut falls between rows that are level.
func (r tieCheck) checkTies(ctx context.Context, b *bind.Block) {
	cut := b.Offset + b.Limit
	if b.Limit == 0 || cut > longestRanking || b == r.Root && len(r.Result.Rows) < b.Limit {
		return
	}
	places, extra := r.rankedBy(b)
	if len(places) == 0 {
		return
	}
	rows := r.selectWith(ctx, b, extra, cut+mostTied)
	if len(rows) <= cut {
		return
	}
	shown := len(rows[0]) - len(extra)
	if shown != len(b.Outputs) {
		return // a star hid some columns, so the places are wrong
	}
	rank := func(row []any) string { return fingerprint(xslices.Map(places, func(i int) any { return row[i] })) }
	last := rows[cut-1]
	var level, kept int
	var differ bool
	for i, row := range rows {
		if rank(row) == rank(last) {
			level++
			if i < cut {
				kept++
			}
			differ = differ || fingerprint(row[:shown]) != fingerprint(last[:shown])
		}
	}
	if level == kept || !differ {
		return
	}
	count := fmt.Sprint(level)
	if len(rows) == cut+mostTied && rank(rows[len(rows)-1]) == rank(last) {
		count = "at least " + count
	}
	at := "have no value"
	if value := last[places[0]]; value != nil && value != "" {
		at = fmt.Sprintf("are level at %.40s", display.Value(value, display.Plain))
	}
	r.report(Finding{Kind: Tie, Warning: fmt.Sprintf("The ranking ends in a tie: %s rows %s, and the query keeps %d of them.", count, at, kept)})
}

// rankedBy returns the places, in a widened row, of what a block ranks by, and
// the columns to widen it with.
func (r tieCheck) rankedBy(b *bind.Block) (places []int, extra []string) {
	for _, order := range b.OrderBy {
		place, column := b.Position(order.Expr), r.Column(order.Expr)
		if place >= 0 {
			column = b.Outputs[place].Column
		}
		if breaksTies(order, column, len(places) > 0) {
			break
		}
		if order.Is("IS") || order.Kind == sqltree.Case && len(b.OrderBy) > 1 {
			continue // it only puts some rows last
		}
		if place < 0 {
			place, extra = len(b.Outputs)+len(extra), append(extra, r.text(order.Expr))
		}
		places = append(places, place)
	}
	return places, extra
}

// breaksTies holds for chance, and for names and keys, which rank nothing.
func breaksTies(order sqltree.Order, column *schema.Column, followsFigure bool) bool {
	return column != nil && (column.IsLabel() && column.IsText() || followsFigure && (column.IsText() || column.IsKey())) ||
		order.Has(func(e *sqltree.Expr) bool { return e.Is("RANDOM", "RAND") })
}

// checkNumbering finds a tie at the cut of "the first of each", which is made
// with ROW_NUMBER. The proof is that RANK lets more different rows through.
func (r tieCheck) checkNumbering(ctx context.Context, b *bind.Block) {
	for _, e := range b.Conditions() {
		if r.Result.Truncated || !e.Is("=", "<=", "<") || e.Args[1].Kind != sqltree.Number {
			continue
		}
		f := r.Fields[e.Args[0]]
		for f != nil && f.Origin != nil {
			f = f.Origin
		}
		if f == nil || !f.Expr.Is("ROW_NUMBER") {
			continue
		}
		var figures []string
		for _, order := range f.Expr.OrderBy {
			if breaksTies(order, r.Column(order.Expr), len(figures) > 0) {
				break
			}
			figures = append(figures, order.Whole.In(r.SQL))
		}
		// The latest row of each is no ranking, and a later key does say which came last.
		if len(figures) == 0 || r.isDate(f.Expr.OrderBy[0].Expr) {
			continue
		}
		rank := "RANK() OVER (" + clause("PARTITION BY", ", ", r.texts(f.Expr.PartitionBy)...) + clause("ORDER BY", ", ", figures...) + ")"
		rows, _ := r.probe(ctx, r.SQL[:f.Expr.Start]+rank+r.SQL[f.Expr.End:], len(r.Result.Rows)+mostTied)
		if left := len(xslices.SortedSet(xslices.Map(rows, fingerprint))) - len(r.Result.Rows); left > 0 {
			count := fmt.Sprint(left)
			if len(rows) == len(r.Result.Rows)+mostTied {
				count = "at least " + count
			}
			r.report(Finding{Kind: Tie, Warning: "The ranking ends in a tie: of the rows that are level with one shown, the query leaves out " + count + "."})
		}
	}
}

// fingerprint is equal for rows that differ only in the noise of floats.
func fingerprint(row []any) string {
	return fmt.Sprintf("%q", xslices.Map(row, func(cell any) string {
		if _, whole := cell.(int64); !whole {
			if number, ok := display.Float(cell); ok && number != float64(int64(number)) {
				return fmt.Sprintf("%.12g", number)
			} else if ok {
				cell = int64(number)
			}
		}
		return fmt.Sprint(cell)
	}))
}

func sameRows(a, b [][]any) bool {
	return slices.Equal(slices.Sorted(slices.Values(xslices.Map(a, fingerprint))), slices.Sorted(slices.Values(xslices.Map(b, fingerprint))))
}
