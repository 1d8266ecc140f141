package review

import (
	"context"
	"fmt"
	"math"
	"slices"

	"footnote/agent/internal/bind"
	"footnote/agent/internal/english"
	"footnote/agent/internal/sqltree"
	"footnote/agent/internal/xslices"
	"footnote/internal/display"
)

// This file finds rows that repeat what other rows of their table hold.

// mostParts is the most values among which a total is looked for.
const mostParts = 500

// checkTotalRows finds a row such as World that is added to its parts, or ranked among them.
func (r totalCheck) checkTotalRows(ctx context.Context, b *bind.Block) {
	amounts := xslices.Map(b.Aggregates("SUM", "TOTAL", "AVG", "MAX"), func(call *sqltree.Expr) *bind.Field { return r.Fields[call.Args[0]] })
	if b.Limit > 0 && len(b.OrderBy) > 0 && b.OrderBy[0].Descending {
		amounts = append(amounts, r.Fields[b.OrderBy[0].Expr])
	}
	amount := xslices.First(amounts, func(f *bind.Field) bool {
		return f != nil && f.Column != nil && f.Column.IsNumber() && !f.Column.IsKey()
	})
	if amount == nil {
		return
	}
	const mostGuesses = 2
	guesses := 0
	for _, relation := range b.Relations {
		for _, label := range relation.Fields {
			c := label.Column
			if c == nil || !c.IsText() || len(c.Sample.Values) > mostParts || b.Limit == 0 && slices.Contains(r.GroupFields(b), label) {
				continue
			}
			// A small table with no key is a report, whose total may go by any name.
			isReport := c.Sample.Whole && len(c.Table.Key) == 0 && relation == amount.Relation && len(c.Sample.Values) > 3 && guesses < mostGuesses
			if isReport {
				guesses++
			}
			if isReport || slices.ContainsFunc(c.Sample.Values, english.NamesTotal) {
				r.checkTotalRow(ctx, b, label, amount)
			}
		}
	}
}

func (r totalCheck) checkTotalRow(ctx context.Context, b *bind.Block, label, amount *bind.Field) {
	rows, _ := r.scan(ctx, b, scan{selection: label.Qualified() + ", SUM(" + amount.Qualified() + ")", groupBy: []string{label.Qualified()}, limit: mostParts})
	var all, largest float64
	var name string
	for _, row := range rows {
		sum, _ := display.Float(row[1])
		all += sum
		if text, _ := row[0].(string); sum > largest || sum == largest && english.NamesTotal(text) {
			largest, name = sum, text
		}
	}
	if name == "" || len(rows) < 2 || !isTotalOf(name, largest, all-largest, len(rows)-1) {
		return
	}
	r.report(Finding{
		Kind:    TotalRow,
		Warning: fmt.Sprintf("The rows whose %s is %.60q look like the total of the others, and are counted beside them.", label, name),
		Repair:  fmt.Sprintf("The rows where %s = %s are totals of the others. Leave them out, or use them alone.", label.Qualified(), r.DB.Dialect.String(name)),
		Quotes:  true,
	})
}

// isTotalOf needs an exact sum from a name that does not say so, and more parts, since 30 is 10 and 20 by chance.
func isTotalOf(name string, sum, others float64, parts int) bool {
	const leastParts, leastSum, rounding, subtotals = 3, 100, 1e-6, 4
	if english.NamesTotal(name) {
		return sum >= others/subtotals
	}
	return parts >= leastParts && sum > leastSum && math.Abs(sum-others) <= rounding*sum
}

// checkRepeatedAmounts finds a total of what an export repeats on each line of an order.
func (r totalCheck) checkRepeatedAmounts(ctx context.Context, b *bind.Block) {
	for _, call := range b.Aggregates("SUM", "TOTAL", "AVG") {
		amount := r.Fields[call.Args[0]]
		if amount == nil || amount.Column == nil || amount.Relation.Stored == nil || call.Distinct || amount.Column.Table.Snapshot != nil {
			continue
		}
		id := amount.Column.Table.RepeatedID()
		if id == nil {
			continue
		}
		by, value := []string{amount.Relation.FieldsFor(id)[0].Qualified()}, amount.Qualified()
		repeated, _ := r.anyGroup(ctx, b, nil, by, "COUNT("+value+") > 1")
		if !repeated {
			continue
		}
		if varies, ok := r.anyGroup(ctx, b, nil, by, "COUNT(DISTINCT "+value+") > 1"); ok && !varies {
			r.report(Finding{
				Kind:    FanOut,
				Warning: fmt.Sprintf("%s has the same %s on every row of one %s, so this may count it more than once.", id.Table.ID(), amount.Column.Noun(), id.Noun()),
				Repair:  fmt.Sprintf("%s takes the same value once for each row of one %s. If it belongs to the whole, take it once.", r.quote(call), by[0]),
			})
		}
	}
}
