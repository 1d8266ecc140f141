package change

import (
	"fmt"
	"iter"
	"math"
	"strings"
	"time"

	"footnote/agent/internal/calendar"
	"footnote/agent/internal/english"
	"footnote/internal/answer"
	"footnote/sql"
)

// Periods are the two that are compared.
type Periods struct {
	Before, After calendar.Period
	// Partial is set when After is not over, so that both were cut to its whole days.
	Partial bool

	calendar calendar.Calendar
	// A period like After comes every so many months, or else days.
	months, days int
}

const (
	errOverlap  UnfitError = "its two periods overlap, or one has no start or no end"
	errNotBegun UnfitError = "no whole day of that period has passed yet"
)

// Compare returns the periods to compare. A zero before is the period just before
// after, or for less than a week, the same days of the week before.
func Compare(by calendar.Calendar, before, after calendar.Period, now time.Time) (Periods, error) {
	if before.From.After(after.From) {
		before, after = after, before
	}
	if after.To.IsZero() {
		after.To = calendar.Day(now)
	}
	p := Periods{Before: before, After: after, calendar: by, days: max(7, int(days(after)))}
	if after.From.Day() == 1 && after.To.Day() == 1 {
		p.months = 12*(after.To.Year()-after.From.Year()) + int(after.To.Month()-after.From.Month())
	} else if after.From.Day() == 1 && after.To.After(calendar.Day(now)) { // "month to date" and the like
		p.months = map[int]int{0: 1, 1: 3, 2: 3}[int(lastDay(after).Month()-after.From.Month())]
		if p.months == 0 {
			p.months = 12
		}
	}
	if before == (calendar.Period{}) {
		p.Before = p.back(after, 1)
	}
	if after.From.IsZero() || p.Before.From.IsZero() || p.Before.To.IsZero() || p.Before.To.After(after.From) {
		return p, errOverlap
	}
	if today := calendar.Day(now); after.To.After(today) {
		if !today.After(after.From) {
			return p, errNotBegun
		}
		p.After.To, p.Partial = today, true
		if end := p.Before.From.AddDate(0, 0, int(days(p.After))); end.Before(p.Before.To) {
			p.Before.To = end
		}
	}
	return p, nil
}

// back returns the period that lies some steps before another.
func (p Periods) back(period calendar.Period, steps int) calendar.Period {
	if p.months == 0 {
		return calendar.Period{From: period.From.AddDate(0, 0, -steps*p.days), To: period.To.AddDate(0, 0, -steps*p.days)}
	}
	return calendar.Period{From: period.From.AddDate(0, -steps*p.months, 0), To: period.To.AddDate(0, -steps*p.months, 0)}
}

// past returns the periods before After that show how the figure usually moves,
// latest first. For months it reaches the same two months a year earlier.
func (p Periods) past() (periods []calendar.Period) {
	const most, mostYears = 13, 4
	for steps := 1; steps <= most; steps++ {
		if period := p.back(p.After, steps); period.From.After(p.After.From.AddDate(-mostYears, 0, -1)) {
			periods = append(periods, period)
		}
	}
	return periods
}

// name writes a period as people say it.
func (p Periods) name(period calendar.Period) string {
	switch {
	case period == p.calendar.Around(period.From, sql.Month):
		return period.From.Format("January 2006")
	case period == p.calendar.Around(period.From, sql.Quarter):
		year, quarter, _ := strings.Cut(p.calendar.Label(period.From, sql.Quarter), "-")
		return quarter + " " + year
	case period == calendar.Calendar{}.Around(period.From, sql.Year):
		return period.From.Format("2006")
	case days(period) == 1:
		return period.From.Format(time.DateOnly)
	}
	return fmt.Sprintf("%s to %s", period.From.Format(time.DateOnly), lastDay(period).Format(time.DateOnly))
}

// ParsePeriod reads a text that is one period, such as "July 2025" or "2025-07-01 to 2025-07-15".
func ParsePeriod(by calendar.Calendar, text string, now time.Time) (calendar.Period, bool) {
	for _, lead := range []string{"in ", "from ", ""} {
		tokens := english.Tokenize(lead + strings.TrimSpace(text))
		if period, length := by.Parse(tokens, now); length > 0 && length == len(tokens) {
			return period, true
		}
	}
	return calendar.Period{}, false
}

func daysOf(p calendar.Period) answer.Days {
	return answer.Days{First: p.From.Format(time.DateOnly), Last: lastDay(p).Format(time.DateOnly)}
}

// PeriodOf reads the days of an earlier explanation.
func PeriodOf(d answer.Days) calendar.Period {
	first, _ := time.Parse(time.DateOnly, d.First)
	last, _ := time.Parse(time.DateOnly, d.Last)
	return calendar.Period{From: first, To: last.AddDate(0, 0, 1)}
}

func lastDay(p calendar.Period) time.Time { return p.To.AddDate(0, 0, -1) }

func days(p calendar.Period) float64 { return math.Round(p.To.Sub(p.From).Hours() / 24) }

func eachDay(p calendar.Period) iter.Seq[time.Time] {
	return func(yield func(time.Time) bool) {
		for day := p.From; day.Before(p.To) && yield(day); {
			day = day.AddDate(0, 0, 1)
		}
	}
}
