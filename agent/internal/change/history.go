package change

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"footnote/agent/internal/calendar"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/xslices"
	"footnote/internal/display"
)

// A history holds the figure's rows by day, and within a day by the first
// candidate that they belong to.
type history struct {
	*Measure
	periods Periods
	source  Source
	days    map[time.Time]*daySums
	// daily is false when each period's rows stand under its last day.
	daily bool
	// first and last are the days between which it has rows.
	first, last time.Time
}

type daySums struct {
	// parts starts with the rows of no candidate.
	parts             [maxCandidates + 1]sums
	all               sums
	smallest, largest float64
}

func (m *reader) readHistory(ctx context.Context, candidates []candidate) (*history, error) {
	p := m.periods
	keys := []key{{m.day(), m.db.Dialect.Ident("day")}}
	var columns []*schema.Column
	if len(candidates) > 0 {
		part := "CASE"
		for i, c := range candidates {
			part, columns = fmt.Sprintf("%s WHEN %s THEN %d", part, m.test(c.Segment), i+1), append(columns, c.columns()...)
		}
		keys = append(keys, key{part + " ELSE 0 END", "part"})
	}
	periods := xslices.AppendMissing([]calendar.Period{p.After, p.Before}, p.past()...)
	h := &history{Measure: m.Measure, periods: p, days: map[time.Time]*daySums{}, daily: m.addsUpByDay()}
	if m.level == nil {
		if !h.daily {
			keys[0].sql = m.lastDayAmong(periods)
		}
		start := slices.MinFunc(periods, func(a, b calendar.Period) int { return a.From.Compare(b.From) }).From
		periods = []calendar.Period{{From: start, To: p.After.To}}
	}
	h.source = Source{SQL: m.sumsSQL(keys, m.source(columns, periods...), true) + "\nORDER BY 1 DESC", Counted: m.counted("its history", periods...)}
	result, err := m.query(ctx, h.source.SQL, 10*maxCells)
	if err != nil {
		return nil, err
	}
	h.source.Result, h.source.Formats = result, slices.Repeat([]string{display.Number}, len(result.Columns))
	for _, row := range result.Rows {
		date, ok := dayIn(row[0])
		if !ok {
			continue
		}
		day := h.days[date]
		if day == nil {
			day = &daySums{}
			h.days[date] = day
		}
		part, s := 0, m.sumsIn(row[len(keys):])
		if len(candidates) > 0 {
			part = int(number(row[1]))
		}
		day.parts[part], day.all = s, day.all.plus(s)
		day.smallest, day.largest = min(day.smallest, number(row[len(row)-2])), max(day.largest, number(row[len(row)-1]))
		h.first = date
		if h.last.IsZero() {
			h.last = date
		}
	}
	return h, nil
}

// lastDayAmong writes the last day of the first of periods that a row is in.
func (m *Measure) lastDayAmong(periods []calendar.Period) string {
	cases := xslices.Map(periods, func(p calendar.Period) string {
		return "WHEN " + m.in(p) + " THEN " + m.db.Dialect.String(lastDay(p).Format(time.DateOnly))
	})
	return "CASE " + strings.Join(cases, " ") + " END"
}

// everything stands for all parts of a day.
const everything = -1

func (h *history) sum(p calendar.Period, part int) (s sums) {
	if !h.daily {
		p.From = lastDay(p)
	}
	for date := range eachDay(p) {
		switch day := h.days[date]; {
		case day == nil:
		case part == everything:
			s = s.plus(day.all)
		default:
			s = s.plus(day.parts[part])
		}
	}
	return s
}

// A step is a period and the one after it.
type step struct{ before, after calendar.Period }

func (h *history) now() step { return step{h.periods.Before, h.periods.After} }

func (h *history) move(s step, part int) move {
	return move{h.sum(s.before, part), h.sum(s.after, part)}
}

// steps pairs each of some periods, latest first, with the one before it, back to where the rows begin.
func (h *history) steps(periods []calendar.Period) (steps []step) {
	const lateStart = 3 // days, as a month may begin with a weekend
	for i := 1; i < len(periods); i++ {
		began := periods[i].From.AddDate(0, 0, min(lateStart, int(days(periods[i]))/7))
		if !h.daily {
			began = lastDay(periods[i])
		}
		if h.first.After(began) {
			break
		}
		steps = append(steps, step{periods[i], periods[i-1]})
	}
	return steps
}

// weeks gives more steps than the past periods do, and some where those give none.
func (h *history) weeks() []step {
	if !h.daily || days(h.periods.After) <= 7 {
		return nil
	}
	var weeks []calendar.Period
	for end := h.periods.After.From; end.After(h.first); end = end.AddDate(0, 0, -7) {
		weeks = append(weeks, calendar.Period{From: end.AddDate(0, 0, -7), To: end})
	}
	return h.steps(weeks)
}

// isUnusual reports whether a candidate still passes its threshold once its
// contrast is measured in its own past contrasts. Real rows are not independent:
// an order has many lines, and a large customer comes and goes.
func (h *history) isUnusual(part int, c candidate, turnover float64) bool {
	if c.threshold == 0 {
		return h.breaksHabit(part, turnover)
	}
	contrastAt := func(s step) contrast { return h.contrast(h.move(s, part), h.move(s, 0)) }
	volume, rate := turnover*max(1, h.clumping(part)), turnover
	for _, steps := range [][]step{h.steps(h.periods.past()), h.weeks()} {
		past, yearAgo := xslices.Map(steps, contrastAt), slices.IndexFunc(steps, h.isYearAgo)
		volume = max(volume, usualSquare(xslices.Map(past, func(c contrast) float64 { return c.volume }), yearAgo))
		rate = max(rate, usualSquare(xslices.Map(past, func(c contrast) float64 { return c.rate }), yearAgo))
	}
	now := contrastAt(h.now())
	return now.volume*now.volume/volume+now.rate*now.rate/rate >= c.threshold
}

// clumping says how many rows of a part tend to come together, as the lines of an order
// do. It sets each day against the same day a week before, so it needs little history,
// and a lasting change hardly moves it.
func (h *history) clumping(part int) float64 {
	isAfter := func(date time.Time) bool { return !date.Before(h.periods.After.From) }
	var observed, byChance float64
	for date := range eachDay(calendar.Period{From: h.first, To: h.last.AddDate(0, 0, 1)}) {
		a, b := h.days[date.AddDate(0, 0, -7)], h.days[date]
		if !h.daily || a == nil || b == nil || isAfter(date) != isAfter(date.AddDate(0, 0, -7)) {
			continue
		}
		share := (a.parts[part].n + b.parts[part].n) / (a.all.n + b.all.n)
		miss := b.parts[part].n - share*b.all.n
		observed, byChance = observed+miss*miss, byChance+share*(1-share)*a.all.n*b.all.n/(a.all.n+b.all.n)
	}
	return divide(observed, byChance)
}

// isYearAgo reports whether s is the step that is asked about, a year earlier.
func (h *history) isYearAgo(s step) bool {
	return s.after.From.AddDate(1, 0, 0).Equal(h.periods.After.From) && s.before.From.AddDate(1, 0, 0).Equal(h.periods.Before.From)
}

// usualSquare is the mean square of some sizes, capped so that one past upheaval does
// not make the next ordinary. The size at index seasonal, if any, counts in full.
func usualSquare(sizes []float64, seasonal int) float64 {
	const farOut = 4 // times the median
	capped, ceiling := slices.Clone(sizes), farOut*median(sizes)
	for i := range capped {
		if i != seasonal {
			capped[i] = min(capped[i], ceiling)
		}
	}
	return meanSquare(capped)
}

func meanSquare(values []float64) (sum float64) {
	for _, v := range values {
		sum += v * v
	}
	return divide(sum, float64(len(values)))
}

func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}

// A variation sets a change of the whole figure against its past changes. All are relative.
type variation struct {
	// change allows for the periods' lengths and weekdays, which alone would give calendar.
	change, calendar float64
	// usual is the standard deviation of a change, and past how many it rests on.
	usual float64
	past  int
	// seasonal is set when the same step a year earlier was much like it.
	seasonal bool
}

func (v variation) isOrdinary() bool { return v.seasonal || math.Abs(v.change) <= clearly*v.usual }

func (h *history) variation(turnover float64) variation {
	weights := h.weekdayWeights()
	length := func(p calendar.Period) (weight float64) {
		for day := range eachDay(p) {
			weight += weights[day.Weekday()]
		}
		if weight <= 0 {
			return 1
		}
		return weight
	}
	changeAt := func(s step) float64 {
		m := h.move(s, everything)
		return relative(h.value(m.before)/length(s.before), h.value(m.after)/length(s.after))
	}
	now, steps := h.now(), h.steps(h.periods.past())
	v := variation{change: changeAt(now), calendar: relative(length(now.before), length(now.after)), past: len(steps)}
	past := xslices.Map(steps, func(s step) float64 { return math.Abs(changeAt(s)) })
	chance := turnover * h.chance(h.move(now, everything))
	v.usual = math.Sqrt(max(usualSquare(past, -1), chance))
	if spread, ok := steadySpread(past, -1, chance); ok {
		v.usual = spread
	}
	if i := slices.IndexFunc(steps, h.isYearAgo); i >= 0 {
		v.seasonal = math.Abs(v.change) > v.usual && math.Abs(v.change-changeAt(steps[i])) < min(clearly*v.usual, math.Abs(v.change)/2)
	}
	return v
}

// chance is the variance of the figure's relative change if rows are independent.
func (h *history) chance(m move) float64 {
	if h.IsRatio() {
		_, variance, _ := m.rateChange()
		return variance
	}
	size := (math.Abs(m.before.x) + math.Abs(m.after.x)) / 2
	return divide(m.both().xx, size*size)
}

// hasFixedRows holds for a table of daily totals, whose number of rows is no matter of chance.
func (h *history) hasFixedRows() bool {
	counts := map[float64]int{}
	for _, day := range h.days {
		counts[day.all.n]++
	}
	for _, n := range counts {
		if n >= 14 && 10*n >= 9*len(h.days) {
			return true
		}
	}
	return false
}

// weekdayWeights returns the rows of an average day, for each day of the week. They are
// zero if the figure does not grow with the days, as a ratio or monthly billing does not.
func (h *history) weekdayWeights() (weights [7]float64) {
	span := calendar.Period{From: h.first, To: h.last.AddDate(0, 0, 1)}
	if h.IsRatio() || !h.daily || days(span) > 2*float64(len(h.days)) {
		return weights
	}
	var count [7]float64
	for date := range eachDay(span) {
		count[date.Weekday()]++
		if day := h.days[date]; day != nil {
			weights[date.Weekday()] += day.all.n
		}
	}
	for i := range weights {
		weights[i] = divide(weights[i], count[i])
	}
	return weights
}
