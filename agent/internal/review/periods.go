package review

import (
	"context"
	"fmt"
	"slices"
	"time"

	"footnote/agent/internal/bind"
	"footnote/agent/internal/calendar"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/sqltree"
)

const day = 24 * time.Hour

type periodCheck struct{ *reviewer }

// checkPeriods finds a period that the data does not reach, or does not fill.
func (r periodCheck) checkPeriods(ctx context.Context, b *bind.Block) {
	var dates []*bind.Field
	for _, e := range append(b.Where.Conjuncts(), b.Groups...) {
		for _, f := range r.FieldsIn(e) {
			isDate := f.Column != nil && (f.Column.IsDate() || f.Column.IsYear() && r.isEmpty())
			if isDate && f.Relation.Owner == b && !slices.Contains(dates, f) {
				dates = append(dates, f)
			}
		}
	}
	for _, date := range dates {
		r.checkPeriod(ctx, b, date)
	}
}

func (r periodCheck) checkPeriod(ctx context.Context, b *bind.Block, date *bind.Field) {
	column, asked := date.Column, r.window(ctx, b, date)
	adds := len(b.Aggregates("SUM", "TOTAL", "COUNT")) > 0 && column.IsEventDate()
	bucket, bucketed := r.bucket(b, date)
	// A short period wins no ranking of the largest.
	bucketed = bucketed && adds && !keepsLargest(b)

	judge := func(latest time.Time) *Finding {
		until := fmt.Sprintf("the latest %s is %s", column, latest.Format(time.DateOnly))
		if column.IsYear() {
			until = fmt.Sprintf("the latest %s is %d", column, latest.Year())
		}
		last := bucket.around(latest)
		switch {
		case asked.From.After(latest):
			return &Finding{Kind: PastTheData, Warning: "The period lies past the end of the data: " + until + "."}
		case !asked.To.IsZero() && !asked.To.After(latest):
		case bucketed && r.isIncomplete(column, latest, last) && (asked.To.IsZero() || asked.To.Sub(latest) > day):
			return &Finding{Kind: PartialPeriod, Warning: fmt.Sprintf("The last %s is incomplete: %s.", bucket.unit, until)}
		case adds && asked.exact && !asked.From.IsZero() && !asked.To.IsZero() && r.isIncomplete(column, latest, asked.Period):
			return &Finding{Kind: PartialPeriod, Warning: fmt.Sprintf("The period runs to %s, but %s.", asked.To.Add(-day).Format(time.DateOnly), until)}
		}
		return nil
	}
	if asked.From.IsZero() && !bucketed {
		return
	}
	// Data only grows, so a period that the sample covers needs no probe.
	if sampled, _, ok := parseDate(column.Sample.Latest); ok && judge(sampled) == nil && (column.Sample.Whole || !bucketed || !asked.To.IsZero() && !asked.To.After(sampled)) {
		return
	}
	if latest, ok := r.latest(ctx, column); ok && judge(latest) != nil {
		r.report(*judge(latest))
	}
}

func (r periodCheck) latest(ctx context.Context, column *schema.Column) (time.Time, bool) {
	rows, _ := r.probe(ctx, "SELECT MAX("+r.DB.Dialect.Ident(column.Name)+") FROM "+r.DB.TableSQL(column.Table), 1)
	if len(rows) == 0 {
		return time.Time{}, false
	}
	text := fmt.Sprint(rows[0][0])
	if instant, err := time.Parse(time.RFC3339, text); err == nil {
		text = instant.In(r.Now.Location()).Format(time.DateOnly)
	}
	latest, _, ok := parseDate(text)
	return latest, ok
}

// isIncomplete reports whether enough of a period is missing after latest to
// matter. Once the period is over, a lull that is usual in this data is no gap.
func (r periodCheck) isIncomplete(column *schema.Column, latest time.Time, period calendar.Period) bool {
	const leastShare, plainShare, lulls, longWeekend = 20, 4, 4, 3 * day
	missing := period.To.Sub(latest) - day
	if missing <= 0 || missing < period.To.Sub(period.From)/leastShare {
		return false
	}
	if period.To.After(r.tomorrow()) || missing > longWeekend && missing >= period.To.Sub(period.From)/plainShare {
		return true
	}
	earliest, _, ok := parseDate(column.Sample.Earliest)
	sampled, _, _ := parseDate(column.Sample.Latest)
	return missing > day && (!ok || column.Sample.Distinct > 1 && missing/lulls > sampled.Sub(earliest)/time.Duration(column.Sample.Distinct-1))
}

func (r periodCheck) tomorrow() time.Time { return calendar.Day(r.Now).AddDate(0, 0, 1) }

// A window is the days that a block's conditions on one date allow.
type window struct {
	calendar.Period
	// exact is set when every such condition was understood.
	exact bool
}

func (r periodCheck) window(ctx context.Context, b *bind.Block, date *bind.Field) window {
	w, rolling := window{exact: true}, false
	for _, e := range b.Where.Conjuncts() {
		if slices.Contains(r.FieldsIn(e), date) {
			p, ok := r.allowed(ctx, e, date)
			w.exact = w.exact && ok
			if p.From.After(w.From) {
				w.From, rolling = p.From, e.Has(isNow)
			}
			if !p.To.IsZero() && (w.To.IsZero() || p.To.Before(w.To)) {
				w.To = p.To
			}
		}
	}
	if rolling && w.To.IsZero() {
		w.To = r.tomorrow()
	}
	return w
}

func isNow(e *sqltree.Expr) bool {
	return e.Is("NOW", "CURDATE") || e.Kind == sqltree.String && e.Text == "now" ||
		e.Kind == sqltree.Keyword && !slices.Contains([]string{"NULL", "TRUE", "FALSE"}, e.Text)
}
