package calendar

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"footnote/agent/internal/english"
	"footnote/sql"
)

// A Calendar says where years and weeks begin. The zero value has no fiscal
// year, and weeks from Monday.
//
// With a fiscal year, quarters and relative years follow it, while a bare
// "2024" stays the calendar year. It is named after the year in which it ends.
type Calendar struct {
	YearStart time.Month
	// WeekLead is how many days before Monday a week starts.
	WeekLead int
}

func (c Calendar) yearLead() int { return (13 - max(int(c.YearStart), 1)) % 12 }

// SQL returns c as a dialect takes it.
func (c Calendar) SQL(zone *time.Location) sql.Calendar {
	return sql.Calendar{Zone: zone.String(), WeekLead: c.WeekLead, YearLead: c.yearLead()}
}

// Around returns the unit of time that holds day.
func (c Calendar) Around(day time.Time, unit sql.Unit) Period {
	if length, ok := months[unit]; ok {
		elapsed := (int(day.Month()) - 1 + c.yearLead()) % length
		day = time.Date(day.Year(), day.Month()-time.Month(elapsed), 1, 0, 0, 0, 0, time.UTC)
	} else if unit == sql.Week {
		day = day.AddDate(0, 0, -(int(day.Weekday())+6+c.WeekLead)%7)
	}
	return Period{day, shift(day, unit, 1)}
}

// InOneYear reports whether two days share both their calendar and their fiscal year.
func (c Calendar) InOneYear(a, b time.Time) bool {
	return a.Year() == b.Year() && c.Around(a, sql.Year) == c.Around(b, sql.Year)
}

var months = map[sql.Unit]int{sql.Year: 12, sql.Quarter: 3, sql.Month: 1}

// Unit reads "month" or "fiscal years" at i, and returns the index after it.
func (c Calendar) Unit(tokens []english.Token, i int) (sql.Unit, int) {
	r := reader{Calendar: c, tokens: tokens}
	if r.saysFiscal(i) {
		i++
	}
	return r.unit(i), i + 1
}

// saysFiscal is false where no fiscal year is set, since none must be guessed.
func (r reader) saysFiscal(i int) bool { return r.YearStart != 0 && r.is(i, "fiscal", "financial") }

// qualified reads a period that says which calendar it is in: "FY25", "last
// fiscal quarter", "this calendar year".
func (r reader) qualified(i int) (Period, int) {
	if year, end := r.fiscalYear(i); end > 0 {
		return year, end
	}
	for at := i; at <= i+2 && at+1 < len(r.tokens); at++ {
		if !r.saysFiscal(at) && !r.is(at, "calendar") {
			continue
		}
		plain := r
		plain.tokens = slices.Delete(slices.Clone(r.tokens), at, at+1)
		if r.is(at, "calendar") {
			plain.YearStart = 0
		}
		if period, end := plain.span(i); end > at {
			return period, end + 1
		}
		break
	}
	return Period{}, 0
}

// fiscalYear reads "FY2025", "FY 25" and "fiscal year 2025".
func (r reader) fiscalYear(i int) (Period, int) {
	digits, short := strings.CutPrefix(r.word(i), "fy")
	switch {
	case r.YearStart == 0, !short && !r.saysFiscal(i):
		return Period{}, 0
	case !short && r.is(i+1, "year"):
		digits, i = r.word(i+2), i+2
	case !short || digits == "":
		digits, i = r.word(i+1), i+1
	}
	if short && len(digits) == 2 {
		digits = "20" + digits
	}
	year, err := strconv.Atoi(digits)
	if err != nil || !isYear(year) {
		return Period{}, 0
	}
	return r.endingIn(year), i + 1
}

func (c Calendar) endingIn(year int) Period {
	return c.Around(time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC), sql.Year)
}

// fiscalQuarter reads the year of a quarter at i. Without one, the latest such quarter is meant.
func (r reader) fiscalQuarter(number, i int) (Period, int) {
	at := i
	if r.is(at, ",", "of") {
		at++
	}
	year, end := r.fiscalYear(at)
	if bare, ok := r.year(at); ok {
		year, end = r.endingIn(bare), at+1
	}
	if end == 0 {
		year = r.Around(r.today, sql.Year)
	}
	start := shift(year.From, sql.Quarter, number-1)
	if end == 0 && start.After(r.today) {
		start = shift(start, sql.Year, -1)
	}
	return r.Around(start, sql.Quarter), max(i, end)
}

// Label names the unit of time that holds day, as sql.Dialect's Period does.
func (c Calendar) Label(day time.Time, unit sql.Unit) string {
	shifted := time.Date(day.Year(), day.Month()+time.Month(c.yearLead()), 1, 0, 0, 0, 0, time.UTC)
	year := strconv.Itoa(shifted.Year())
	if c.yearLead() > 0 {
		year = "FY" + year
	}
	switch unit {
	case sql.Year:
		return year
	case sql.Quarter:
		return year + "-Q" + strconv.Itoa((int(shifted.Month())+2)/3)
	case sql.Month:
		return day.Format("2006-01")
	}
	return c.Around(day, unit).From.Format(time.DateOnly)
}
