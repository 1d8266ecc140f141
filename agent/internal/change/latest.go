package change

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"footnote/agent/internal/calendar"
	"footnote/agent/internal/series"
	"footnote/sql"
)

// Latest is a figure's last whole period, set against its history.
type Latest struct {
	// Metric and Period are in words, and Format says how to show the values.
	Metric, Format, Period string
	Unit                   sql.Unit
	// Previous is of the period before; for a day, of the same day a week earlier.
	Value, Previous, Expected float64
	// Known is false when there is too little history to tell whether Value is unusual.
	Known, Unusual bool
	// Stale is set when the rows end before the period does, which they usually do
	// not. Value is then too low, and never Unusual.
	Stale bool
	// LastDay is that of the table's latest row, or zero if it has none.
	LastDay time.Time
	// IsTotal is set when the figure builds up over a period.
	IsTotal bool
	// Recent is a statement for the figure in each of the last few periods, and in
	// the one under way, which it labels Current.
	Recent, Current string
}

// LastPeriod returns the latest period of a unit that is over.
func LastPeriod(by calendar.Calendar, unit sql.Unit, now time.Time) calendar.Period {
	return by.Around(by.Around(calendar.Day(now), unit).From.AddDate(0, 0, -1), unit)
}

// Latest judges the last whole period before now. It runs at most three statements.
func (m *Measure) Latest(ctx context.Context, query Querier, unit sql.Unit, now time.Time) (Latest, error) {
	by, length := m.db.Calendar, series.Length(unit)
	if m.level != nil {
		length = min(length, 60) // each moment is another pass over the rows
	}
	periods := []calendar.Period{LastPeriod(by, unit, now)}
	for len(periods) < length {
		periods = append(periods, LastPeriod(by, unit, periods[len(periods)-1].From))
	}
	last := periods[0]
	slices.Reverse(periods)
	values, err := m.readSeries(ctx, query, unit, periods)
	if err != nil {
		return Latest{}, err
	}
	previous := length - 2
	if unit == sql.Day {
		previous = length - 8
	}
	l := Latest{
		Metric: m.Name, Format: m.Format, Period: Periods{calendar: by}.name(last), Unit: unit,
		Value: tidy(orZero(values[length-1])), Previous: tidy(orZero(values[previous])),
	}
	current := by.Around(last.To, unit)
	recent := append(slices.Clone(periods[max(0, length-recentPeriods):]), current)
	l.IsTotal, l.Current = !m.IsRatio() && m.level == nil, by.Label(current.From, unit)
	l.Recent = m.seriesSQL(unit, recent) + "\nORDER BY 1"
	// A total is judged by the day, since months differ in length.
	size := func(p calendar.Period) float64 {
		if m.IsRatio() || m.level != nil {
			return 1
		}
		return days(p)
	}
	for i, p := range periods {
		values[i] /= size(p)
	}
	verdict := series.Judge(values, unit)
	l.LastDay, l.Stale, err = m.freshness(ctx, query, last, now)
	l.Expected, l.Known, l.Unusual = tidy(verdict.Expected*size(last)), verdict.Known, verdict.Unusual && !l.Stale
	return l, err
}

func orZero(value float64) float64 {
	if math.IsNaN(value) {
		return 0
	}
	return value
}

const recentPeriods = 8

func (m *Measure) seriesSQL(unit sql.Unit, periods []calendar.Period) string {
	label, source := m.day(), ""
	if m.level != nil {
		source = m.source(nil, periods...)
	} else {
		label = m.clock.Period(m.date, m.column(m.date), unit, m.db.Calendar)
		source = m.source(nil, calendar.Period{From: periods[0].From, To: periods[len(periods)-1].To})
	}
	return fmt.Sprintf("SELECT %s, %s%s\nGROUP BY 1", label, m.figure, source)
}

// readSeries gives NaN for the periods before the first row, and for a ratio of no rows.
func (m *Measure) readSeries(ctx context.Context, query Querier, unit sql.Unit, periods []calendar.Period) ([]float64, error) {
	result, err := query(ctx, m.seriesSQL(unit, periods), 2*len(periods))
	if err != nil {
		return nil, err
	}
	found := map[any]any{}
	for _, row := range result.Rows {
		found[row[0]] = row[1]
	}
	values, begun := make([]float64, len(periods)), false
	for i, p := range periods {
		cell := found[m.db.Calendar.Label(p.From, unit)]
		if m.level != nil {
			cell = found[lastDay(p).Format(time.DateOnly)]
		}
		values[i], begun = number(cell), begun || cell != nil
		if cell == nil && (m.IsRatio() || !begun) {
			values[i] = math.NaN()
		}
	}
	return values, nil
}

// freshness returns the day of the latest row, and whether p lacks rows that should
// be there by now. It drops the filters: a segment that falls silent is no late load.
func (m *Measure) freshness(ctx context.Context, query Querier, p calendar.Period, now time.Time) (last time.Time, stale bool, err error) {
	const window = 120 // days
	all := *m
	all.where = nil
	if m.level != nil {
		all.level, all.date = nil, m.level.From
	}
	last, err = all.LastDay(ctx, query, now)
	if err != nil || last.IsZero() || !last.Before(p.To) {
		return last, err == nil && last.IsZero(), err
	}
	recent := calendar.Period{From: last.AddDate(0, 0, -window), To: last.AddDate(0, 0, 1)}
	result, err := query(ctx, fmt.Sprintf("SELECT %s, MAX(%s), COUNT(*)%s\nGROUP BY 1\nORDER BY 1", all.day(), all.clock.Date(all.date, all.column(all.date)), all.source(nil, recent)), 2*window)
	if err != nil {
		return last, false, err
	}
	var past []activeDay
	for _, row := range result.Rows {
		if date, ok := dayIn(row[0]); ok {
			past = append(past, activeDay{date, lastRowAt(row[1], date, m.zone), number(row[2])})
		}
	}
	return last, len(past) > 1 && (missesDays(past, p) || stopsEarly(past)), nil
}

// An activeDay is one with rows, of which the last came so long after its start.
type activeDay struct {
	date  time.Time
	until time.Duration
	rows  float64
}

func lastRowAt(cell any, date time.Time, zone *time.Location) time.Duration {
	text, _ := cell.(string)
	text = strings.Replace(text, " ", "T", 1)
	if instant, err := time.Parse(time.RFC3339, text); err == nil {
		text = instant.In(zone).Format(time.RFC3339)
	}
	const layout = "2006-01-02T15:04"
	at, err := time.Parse(layout, text[:min(len(text), len(layout))])
	if err != nil {
		return 0
	}
	return at.Sub(date)
}

// missesDays reports whether the silence up to the end of p is longer than any
// before it, or takes in a weekday that nearly always has rows.
func missesDays(past []activeDay, p calendar.Period) bool {
	const nearlyAlways, fewestWeeks = 0.85, 3
	var longest time.Duration
	var weekdays [7]float64
	for i, day := range past {
		longest = max(longest, day.date.Sub(past[max(0, i-1)].date))
		weekdays[day.date.Weekday()]++
	}
	last := past[len(past)-1].date
	weeks := days(calendar.Period{From: past[0].date, To: last}) / 7
	for day := range eachDay(calendar.Period{From: last.AddDate(0, 0, 1), To: p.To}) {
		if day.Sub(last) > longest || weekdays[day.Weekday()] >= max(fewestWeeks, nearlyAlways*weeks) {
			return true
		}
	}
	return false
}

// stopsEarly reports whether the last day's rows end hours before those of that weekday ever
// did, and more abruptly than a slow day's would.
func stopsEarly(past []activeDay) bool {
	const fewestWeeks, margin, usualGaps = 4, 2 * time.Hour, 6
	last := past[len(past)-1]
	var ends []time.Duration
	for _, day := range past[:len(past)-1] {
		if day.date.Weekday() == last.date.Weekday() {
			ends = append(ends, day.until)
		}
	}
	if len(ends) < fewestWeeks {
		return false
	}
	earliest := slices.Min(ends)
	return last.until < earliest-max(margin, slices.Max(ends)-earliest, usualGaps*last.until/time.Duration(last.rows))
}
