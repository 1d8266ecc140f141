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
	"footnote/internal/sqlsyntax"
)

type totalCheck struct{ *reviewer }

// checkTotals finds totals over rows that must not be added together.
func (r totalCheck) checkTotals(ctx context.Context, b *bind.Block) {
	type subject struct {
		kind     Kind
		relation *bind.Relation
	}
	done := map[subject]bool{}
	for _, call := range b.Aggregates("SUM", "TOTAL", "AVG") {
		for _, amount := range r.Operands(call.Args[0]) {
			if amount.Column == nil {
				r.checkDailyTotals(ctx, b, call, amount)
				continue
			}
			once := func(kind Kind, applies bool, check func(context.Context, *bind.Block, *sqltree.Expr, *bind.Field)) {
				if s := (subject{kind, amount.Relation}); applies && !done[s] {
					done[s] = true
					check(ctx, b, call, amount)
				}
			}
			c, sums := amount.Column, !call.Is("AVG")
			once(Snapshots, sums && c.IsLevel(), r.checkSnapshots)
			once(MixedCurrencies, c.MayBeMoney() && !c.NamesCurrency(), r.checkCurrencies)
			once(MixedStatuses, sums && !r.isMetric(call), r.checkStatuses)
		}
	}
}

// isMetric reports whether the catalog has agreed on what call adds up.
func (r totalCheck) isMetric(call *sqltree.Expr) bool {
	return slices.ContainsFunc(r.DB.Metrics, func(m *schema.Metric) bool {
		return sqlsyntax.Contains(m.SQL, r.text(call)) && xslices.All(m.Columns, r.Reads)
	})
}

func (r totalCheck) checkSnapshots(ctx context.Context, b *bind.Block, call *sqltree.Expr, amount *bind.Field) {
	table := amount.Column.Table
	fields := amount.Relation.FieldsFor(append([]*schema.Column{table.Snapshot.Date}, table.Snapshot.Per...)...)
	if fields == nil {
		return
	}
	date, per := fields[0], fields[1:]
	// A change between two dates, or an average over them, is sound.
	spansDates := slices.ContainsFunc(b.Aggregates("COUNT"), func(e *sqltree.Expr) bool { return e.Distinct && slices.Contains(r.FieldsIn(e), date) })
	if spansDates || slices.Contains(r.FieldsIn(call), date) || slices.Contains(r.GroupFields(b), date) {
		return
	}
	found, ok := r.anyGroup(ctx, b, r.contributing(call), xslices.Map(per, (*bind.Field).Qualified), "COUNT(DISTINCT "+date.Qualified()+") > 1")
	if !ok {
		found = !r.Reads(date.Column)
	}
	if found {
		r.reportSnapshots(call, amount.Column)
	}
}

// checkDailyTotals finds a sum over a subquery's sums of a level, one for each date.
func (r totalCheck) checkDailyTotals(ctx context.Context, b *bind.Block, call *sqltree.Expr, total *bind.Field) {
	if call.Is("AVG") || len(b.Aggregates("COUNT")) > 0 || r.Fields[call.Args[0]] != total || !total.Expr.Is("SUM", "TOTAL") || len(total.Expr.Args) != 1 {
		return
	}
	level := r.Column(total.Expr.Args[0])
	if level == nil || !level.IsLevel() {
		return
	}
	snapshot := level.Table.Snapshot
	date := xslices.First(total.Relation.Fields, func(f *bind.Field) bool {
		return f.SQL != "" && !f.Expr.Has(bind.IsAggregate) && slices.ContainsFunc(r.FieldsIn(f.Expr), func(f *bind.Field) bool { return f.Column == snapshot.Date })
	})
	if date == nil {
		return
	}
	per := xslices.Map(total.Relation.FieldsFor(snapshot.Per...), (*bind.Field).Qualified)
	// Each subject's latest row may be of another date, which is sound.
	if len(per) == 0 && len(total.Relation.Inner.Conditions()) > 0 {
		return
	}
	if found, _ := r.anyGroup(ctx, b, nil, per, "COUNT(DISTINCT "+date.Qualified()+") > 1"); found {
		r.reportSnapshots(call, level)
	}
}

func (r totalCheck) reportSnapshots(call *sqltree.Expr, level *schema.Column) {
	table := level.Table
	r.report(Finding{
		Kind:    Snapshots,
		Warning: fmt.Sprintf("%s holds snapshots, and this total adds up the %s of several dates instead of taking the latest.", table.ID(), level.Noun()),
		Repair:  fmt.Sprintf("%s adds up snapshots of several dates. In %s, keep only %s.", r.quote(call), table.ID(), table.Snapshot.Latest()),
	})
}

func (r totalCheck) checkCurrencies(ctx context.Context, b *bind.Block, call *sqltree.Expr, amount *bind.Field) {
	// The currency is in the same row, or in one that the row belongs to.
	repeating := r.Repeating(b, []*bind.Relation{amount.Relation}, nil)
	var currency *bind.Field
	for _, holder := range append([]*bind.Relation{amount.Relation}, b.Relations...) {
		if currency == nil && !slices.Contains(repeating, holder) {
			currency = xslices.First(holder.Fields, func(f *bind.Field) bool { return f.Column != nil && f.Column.IsCurrency() && f.Column.MayVary() })
		}
	}
	converts := slices.ContainsFunc(r.FieldsIn(call), func(f *bind.Field) bool { return f == currency || f.Column == nil || f.Column.IsRate() })
	if currency == nil || converts || slices.Contains(r.GroupFields(b), currency) {
		return
	}
	if found, _ := r.anyGroup(ctx, b, r.contributing(call), nil, "COUNT(DISTINCT "+currency.Qualified()+") > 1"); found {
		r.report(Finding{
			Kind:    MixedCurrencies,
			Warning: fmt.Sprintf("This mixes amounts in several currencies; ask for it by %s.", currency.Column.Noun()),
			Repair:  fmt.Sprintf("%s mixes amounts in several currencies. Select and group by %s as well.", r.quote(call), currency.Qualified()),
		})
	}
}

// checkStatuses offers no repair: whether a refund counts is for the business to say.
func (r totalCheck) checkStatuses(ctx context.Context, b *bind.Block, call *sqltree.Expr, amount *bind.Field) {
	status, header := amount.Column.Table.Status()
	if status == nil || r.Reads(status) {
		return
	}
	void := status.VoidValues()
	list := " IN (" + strings.Join(xslices.Map(void, r.DB.Dialect.String), ", ") + ")"
	var test string
	if own := amount.Relation.FieldsFor(status); own != nil {
		test = own[0].Qualified() + list
	} else if header != nil && amount.Relation.FieldsFor(header.From...) != nil {
		ident := r.DB.Dialect.Ident
		test = fmt.Sprintf("%s IN (SELECT %s FROM %s WHERE %s%s)",
			amount.Relation.FieldsFor(header.From...)[0].Qualified(), ident(header.To[0].Name), r.DB.TableSQL(status.Table), ident(status.Name), list)
	} else {
		return
	}
	if rows, _ := r.scan(ctx, b, scan{selection: "1", where: append(r.contributing(call), test), limit: 1}); len(rows) > 0 {
		r.report(Finding{
			Kind:    MixedStatuses,
			Warning: fmt.Sprintf("The total includes rows whose %s is %s.", status, strings.Join(void, " or ")),
		})
	}
}
