package review

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"footnote/agent/internal/schema"
	"footnote/agent/internal/sqltree"
	"footnote/agent/internal/xslices"
	"footnote/internal/sqlsyntax"
)

// checkTotals finds totals over rows that must not be added together.
func (r *reviewer) checkTotals(ctx context.Context, b *block) {
	type subject struct {
		kind     Kind
		relation *relation
	}
	done := map[subject]bool{}
	for _, call := range b.aggregates("SUM", "TOTAL", "AVG") {
		for _, amount := range r.amounts(call.Args[0]) {
			if amount.column == nil {
				r.checkDailyTotals(ctx, b, call, amount)
				continue
			}
			once := func(kind Kind, applies bool, check func(context.Context, *block, *sqltree.Expr, *field)) {
				if s := (subject{kind, amount.relation}); applies && !done[s] {
					done[s] = true
					check(ctx, b, call, amount)
				}
			}
			c, sums := amount.column, !call.Is("AVG")
			once(Snapshots, sums && c.IsLevel(), r.checkSnapshots)
			once(MixedCurrencies, c.MayBeMoney() && !c.NamesCurrency(), r.checkCurrencies)
			once(MixedStatuses, sums && !r.isMetric(call), r.checkStatuses)
		}
	}
}

// isMetric reports whether the catalog has agreed on what call adds up.
func (r *reviewer) isMetric(call *sqltree.Expr) bool {
	return slices.ContainsFunc(r.DB.Metrics, func(m *schema.Metric) bool {
		return sqlsyntax.Contains(m.SQL, r.text(call)) && xslices.All(m.Columns, r.reads)
	})
}

func (r *reviewer) checkSnapshots(ctx context.Context, b *block, call *sqltree.Expr, amount *field) {
	table := amount.column.Table
	fields := amount.relation.holding(append([]*schema.Column{table.Snapshot.Date}, table.Snapshot.Per...)...)
	if fields == nil {
		return
	}
	date, per := fields[0], fields[1:]
	// A change between two dates, or an average over them, is sound.
	spansDates := slices.ContainsFunc(b.aggregates("COUNT"), func(e *sqltree.Expr) bool { return e.Distinct && slices.Contains(r.mentioned(e), date) })
	if spansDates || slices.Contains(r.mentioned(call), date) || slices.Contains(r.groupFields(b), date) {
		return
	}
	found, ok := r.anyGroup(ctx, b, r.contributing(call), xslices.Map(per, (*field).qualified), "COUNT(DISTINCT "+date.qualified()+") > 1")
	if !ok {
		found = !r.reads(date.column)
	}
	if found {
		r.reportSnapshots(call, amount.column)
	}
}

// checkDailyTotals finds a sum over a subquery's sums of a level, one for each date.
func (r *reviewer) checkDailyTotals(ctx context.Context, b *block, call *sqltree.Expr, total *field) {
	if call.Is("AVG") || len(b.aggregates("COUNT")) > 0 || r.fields[call.Args[0]] != total || !total.expr.Is("SUM", "TOTAL") || len(total.expr.Args) != 1 {
		return
	}
	level := r.column(total.expr.Args[0])
	if level == nil || !level.IsLevel() {
		return
	}
	snapshot := level.Table.Snapshot
	date := xslices.First(total.relation.fields, func(f *field) bool {
		return f.sql != "" && !f.expr.Has(isAggregate) && slices.ContainsFunc(r.mentioned(f.expr), func(f *field) bool { return f.column == snapshot.Date })
	})
	if date == nil {
		return
	}
	per := xslices.Map(total.relation.holding(snapshot.Per...), (*field).qualified)
	// Each subject's latest row may be of another date, which is sound.
	if len(per) == 0 && len(total.relation.inner.conditions()) > 0 {
		return
	}
	if found, _ := r.anyGroup(ctx, b, nil, per, "COUNT(DISTINCT "+date.qualified()+") > 1"); found {
		r.reportSnapshots(call, level)
	}
}

func (r *reviewer) reportSnapshots(call *sqltree.Expr, level *schema.Column) {
	table := level.Table
	r.report(Finding{
		Kind:    Snapshots,
		Warning: fmt.Sprintf("%s holds snapshots, and this total adds up the %s of several dates instead of taking the latest.", table.ID(), level.Noun()),
		Repair:  fmt.Sprintf("%s adds up snapshots of several dates. In %s, keep only %s.", r.quote(call), table.ID(), table.Snapshot.Latest()),
	})
}

func (r *reviewer) checkCurrencies(ctx context.Context, b *block, call *sqltree.Expr, amount *field) {
	// The currency is in the same row, or in one that the row belongs to.
	loose := r.loose(b, []*relation{amount.relation}, nil)
	var currency *field
	for _, holder := range append([]*relation{amount.relation}, b.relations...) {
		if currency == nil && !slices.Contains(loose, holder) {
			currency = xslices.First(holder.fields, func(f *field) bool { return f.column != nil && f.column.IsCurrency() && f.column.MayVary() })
		}
	}
	converts := slices.ContainsFunc(r.mentioned(call), func(f *field) bool { return f == currency || f.column == nil || f.column.IsRate() })
	if currency == nil || converts || slices.Contains(r.groupFields(b), currency) {
		return
	}
	if found, _ := r.anyGroup(ctx, b, r.contributing(call), nil, "COUNT(DISTINCT "+currency.qualified()+") > 1"); found {
		r.report(Finding{
			Kind:    MixedCurrencies,
			Warning: fmt.Sprintf("This mixes amounts in several currencies; ask for it by %s.", currency.column.Noun()),
			Repair:  fmt.Sprintf("%s mixes amounts in several currencies. Select and group by %s as well.", r.quote(call), currency.qualified()),
		})
	}
}

// checkStatuses offers no repair: whether a refund counts is for the business to say.
func (r *reviewer) checkStatuses(ctx context.Context, b *block, call *sqltree.Expr, amount *field) {
	status, header := amount.column.Table.Status()
	if status == nil || r.reads(status) {
		return
	}
	void := status.VoidValues()
	list := " IN (" + strings.Join(xslices.Map(void, r.DB.Dialect.String), ", ") + ")"
	var test string
	if own := amount.relation.holding(status); own != nil {
		test = own[0].qualified() + list
	} else if header != nil && amount.relation.holding(header.From...) != nil {
		ident := r.DB.Dialect.Ident
		test = fmt.Sprintf("%s IN (SELECT %s FROM %s WHERE %s%s)",
			amount.relation.holding(header.From...)[0].qualified(), ident(header.To[0].Name), r.DB.TableSQL(status.Table), ident(status.Name), list)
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
