package change

import (
	"math"
	"slices"
	"time"

	"footnote/agent/internal/calendar"
)

// This file finds what is more likely wrong with the data than with the business.

// A gap is the days of a period that lack rows, and what such days usually add to the figure.
type gap struct {
	days  []time.Time
	usual float64
}

// gapIn finds runs of days that have next to no rows where many are usual.
func (h *history) gapIn(p calendar.Period) (g gap) {
	const nearlyNone, manyRows = 0.05, 12
	if !h.daily {
		return g
	}
	var run gap
	var runRows float64
	endRun := func() {
		if runRows >= manyRows || h.hasFixedRows() {
			g.days, g.usual = append(g.days, run.days...), g.usual+run.usual
		}
		run, runRows = gap{}, 0
	}
	for date := range eachDay(p) {
		rows, value := h.usualDay(date)
		switch day := h.days[date]; {
		case day != nil && day.all.n > nearlyNone*rows:
			if len(run.days) > 0 {
				endRun()
			}
		case rows > 0:
			run.days, run.usual, runRows = append(run.days, date), run.usual+value, runRows+rows
		}
	}
	endRun()
	return g
}

// usualDay returns the median rows and total of the nearest days with a date's weekday.
func (h *history) usualDay(date time.Time) (rows, total float64) {
	const weeks = 9
	var counts, totals []float64
	for distance := 1; distance <= 60 && len(counts) < weeks; distance++ {
		for _, other := range []time.Time{date.AddDate(0, 0, -7*distance), date.AddDate(0, 0, 7*distance)} {
			if !other.Before(h.first) && !other.After(h.last) {
				s := h.sum(calendar.Period{From: other, To: other.AddDate(0, 0, 1)}, everything)
				counts, totals = append(counts, s.n), append(totals, s.x)
			}
		}
	}
	return median(counts), median(totals)
}

// An outlier is a single row, and what it adds to the change.
type outlier struct {
	day           time.Time
	value, effect float64
}

// outlier finds a row that makes half of the change, and dwarfs the largest rows of other
// periods. It is zero if there is none.
func (h *history) outlier(change float64) (best outlier) {
	const dwarfs, leastShare = 5, 0.02
	p := h.periods
	if h.level != nil || h.fraction.top.isCount() {
		return best
	}
	for _, period := range []calendar.Period{p.Before, p.After} {
		o, s := h.extremeIn(period), h.sum(period, everything)
		o.effect = o.value
		if h.IsRatio() {
			o.effect = s.rate() - divide(s.x-o.value, s.d-divide(s.d, s.n))
		}
		if period == p.Before {
			o.effect = -o.effect
		}
		usual := h.usualExtreme(period)
		standsOut := usual > 0 && math.Abs(o.value) > max(dwarfs*usual, leastShare*math.Abs(s.x))
		if standsOut && divide(o.effect, change) >= 0.5 && math.Abs(o.effect) > math.Abs(best.effect) {
			best = o
		}
	}
	return best
}

// outgrownRow finds a period's largest row if what it has over the usual largest is
// most of the change in a total. Among few rows that need not be much, and is no broad move.
func (h *history) outgrownRow(change float64) outlier {
	const most = 0.8
	if h.level != nil || h.fraction.top.isCount() || h.IsRatio() {
		return outlier{}
	}
	period := h.periods.After
	if change < 0 {
		period = h.periods.Before
	}
	o := h.extremeIn(period)
	excess := o.value - h.usualExtreme(period)
	if excess < most*math.Abs(change) {
		return outlier{}
	}
	o.effect = math.Copysign(excess, change)
	return o
}

// usualExtreme is the median size of the largest row, in the periods other than one.
func (h *history) usualExtreme(except calendar.Period) float64 {
	var sizes []float64
	for _, p := range append(h.periods.past(), h.periods.Before, h.periods.After) {
		if size := math.Abs(h.extremeIn(p).value); p != except && size > 0 {
			sizes = append(sizes, size)
		}
	}
	return median(sizes)
}

func (h *history) extremeIn(p calendar.Period) (o outlier) {
	for date := range eachDay(p) {
		if day := h.days[date]; day != nil {
			value := slices.MaxFunc([]float64{day.largest, day.smallest}, byMagnitude)
			if byMagnitude(value, o.value) > 0 {
				o = outlier{day: date, value: value}
			}
		}
	}
	return o
}
