// Package calendar turns phrases such as "last quarter" into exact days.
package calendar

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"footnote/agent/internal/english"
	"footnote/agent/internal/xslices"
	"footnote/sql"
)

// A Period runs from the start of the day From up to, but not including, the
// day To. A zero time leaves that end open.
type Period struct{ From, To time.Time }

// String gives the first and the last day, as people count them.
func (p Period) String() string {
	first, last := p.From.Format(time.DateOnly), p.To.AddDate(0, 0, -1).Format(time.DateOnly)
	switch {
	case p.From.IsZero():
		return "up to " + last
	case p.To.IsZero():
		return "since " + first
	case first == last:
		return "on " + first
	}
	return "from " + first + " to " + last
}

// WholeYears reports whether both ends fall on a new year.
func (p Period) WholeYears() bool { return p.From.YearDay() == 1 && p.To.YearDay() == 1 }

// YearsWith joins two whole years that follow each other.
func (p Period) YearsWith(other Period) (Period, bool) {
	if other.From.Before(p.From) {
		p, other = other, p
	}
	return Period{p.From, other.To}, p == Calendar{}.Around(p.From, sql.Year) && other == Calendar{}.Around(p.To, sql.Year)
}

// Day returns the date of t in its own zone, as a Period holds it.
func Day(t time.Time) time.Time { return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC) }

// Units are the words for lengths of time, by stem.
var Units = map[string]sql.Unit{"year": sql.Year, "quarter": sql.Quarter, "month": sql.Month, "week": sql.Week, "day": sql.Day}

// Parse reads a period at the start of tokens, and returns how many it used:
// 0 when there is none. now gives today's date in its own time zone.
func (c Calendar) Parse(tokens []english.Token, now time.Time) (Period, int) {
	r := reader{c, tokens, Day(now)}
	switch r.word(0) {
	case "between", "from":
		first, next := r.span(1)
		if next == 0 {
			return Period{}, 0
		}
		if r.is(next, "onward", "onwards") || r.is(next, "on") && (next+1 == len(tokens) || tokens[next+1].Kind == english.Mark) {
			return Period{From: first.From}, next + 1
		}
		if !r.is(next, "and", "to", "through", "until", "-") {
			break
		}
		last, end := r.span(next + 1)
		if end > 0 && c.lacksYear(tokens[1:next]) { // "January to March 2023" share a year
			first, _ = reader{r.Calendar, r.tokens, last.From}.span(1)
		}
		if end > 0 && first.From.Before(last.To) {
			return Period{first.From, last.To}, end
		}
	case "before":
		p, end := r.span(1)
		return Period{To: p.From}, end
	case "until", "through":
		p, end := r.span(1)
		return Period{To: p.To}, end
	case "after":
		p, end := r.span(1)
		return Period{From: p.To}, end
	case "since":
		p, end := r.span(1)
		return Period{From: p.From}, end
	case "in", "during", "for", "on", "within":
		return r.span(1)
	case "over":
		if _, isNumber := r.year(1); !isNumber {
			return r.span(1)
		}
	}
	return r.span(0)
}

// LacksYear reports whether text is a period, such as "in March", that a year could follow.
func (c Calendar) LacksYear(text string) bool { return c.lacksYear(english.Tokenize(text)) }

func (c Calendar) lacksYear(tokens []english.Token) bool {
	_, length := c.Parse(xslices.Append(tokens, english.Token{Kind: english.Number, Text: "2000"}), time.Time{})
	return length > len(tokens)
}

type reader struct {
	Calendar
	tokens []english.Token
	today  time.Time
}

func (r reader) word(i int) string {
	if i < 0 || i >= len(r.tokens) {
		return ""
	}
	return r.tokens[i].Text
}

func (r reader) is(i int, texts ...string) bool { return slices.Contains(texts, r.word(i)) }

func (r reader) unit(i int) sql.Unit { return Units[strings.TrimSuffix(r.word(i), "s")] }

// span reads one stretch of time at i, and returns the index after it, or 0.
func (r reader) span(i int) (Period, int) {
	if r.is(i, "the") {
		i++
	}
	for _, form := range []func(int) (Period, int){r.qualified, r.relative, r.toDate, r.date, r.quarter, r.month, r.wholeYear} {
		if period, end := form(i); end > 0 {
			return period, end
		}
	}
	return Period{}, 0
}

func (r reader) relative(i int) (Period, int) {
	tomorrow := r.today.AddDate(0, 0, 1)
	count, counted := english.Count(r.word(i + 1))
	switch unit := r.unit(i + 1); {
	case r.is(i, "today"):
		return r.Around(r.today, sql.Day), i + 1
	case r.is(i, "yesterday"):
		return r.Around(r.today.AddDate(0, 0, -1), sql.Day), i + 1
	case r.is(i, "last", "past") && counted && count > 0 && count < 10_000 && r.unit(i+2) != "":
		return Period{shift(tomorrow, r.unit(i+2), -count), tomorrow}, i + 3
	case unit == "" || strings.HasSuffix(r.word(i+1), "s"):
	case r.is(i, "this", "current"):
		return r.Around(r.today, unit), i + 2
	case r.is(i, "past"), r.is(i, "last") && r.is(i-1, "the"):
		return Period{shift(tomorrow, unit, -1), tomorrow}, i + 2
	case r.is(i, "last", "previous", "prior"):
		return r.Around(shift(r.today, unit, -1), unit), i + 2
	case r.is(i, "next"):
		return r.Around(shift(r.today, unit, 1), unit), i + 2
	}
	return Period{}, 0
}

func (r reader) toDate(i int) (Period, int) {
	unit, end := map[string]sql.Unit{"ytd": sql.Year, "qtd": sql.Quarter, "mtd": sql.Month}[r.word(i)], i+1
	switch {
	case r.is(i+1, "to") && r.is(i+2, "date"):
		unit, end = r.unit(i), i+3
	case r.is(i+1, "-") && r.is(i+2, "to") && r.is(i+4, "date"):
		unit, end = r.unit(i), i+5
	}
	if unit == "" {
		return Period{}, 0
	}
	return Period{r.Around(r.today, unit).From, r.today.AddDate(0, 0, 1)}, end
}

func (r reader) date(i int) (Period, int) {
	day, err := time.Parse(time.DateOnly, r.word(i))
	if err != nil {
		return Period{}, 0
	}
	return r.Around(day, sql.Day), i + 1
}

func (r reader) quarter(i int) (Period, int) {
	number, end := map[string]int{"q1": 1, "q2": 2, "q3": 3, "q4": 4}[r.word(i)], i+1
	if r.is(i+1, "quarter") {
		number, end = map[string]int{"first": 1, "second": 2, "third": 3, "fourth": 4}[r.word(i)], i+2
	}
	if number == 0 {
		return Period{}, 0
	}
	if r.YearStart != 0 {
		return r.fiscalQuarter(number, end)
	}
	return r.inYear(time.Month(3*number-2), 1, sql.Quarter, end)
}

// month reads "March", "March 2025", "March 3, 2025" and "3 March 2025".
func (r reader) month(i int) (Period, int) {
	if day, ok := r.dayOfMonth(i); ok && r.monthName(i+1) > 0 {
		return r.inYear(r.monthName(i+1), day, sql.Day, i+2)
	}
	month := r.monthName(i)
	if month == 0 {
		return Period{}, 0
	}
	if day, ok := r.dayOfMonth(i + 1); ok {
		return r.inYear(month, day, sql.Day, i+2)
	}
	period, end := r.inYear(month, 1, sql.Month, i+1)
	if end == i+1 && !r.is(i-1, "in", "during", "since", "before", "after", "until", "between", "and", "for", "from", "to") {
		return Period{}, 0 // April and June are people too
	}
	return period, end
}

func (r reader) monthName(i int) time.Month {
	for month := time.January; month <= time.December; month++ {
		if name := strings.ToLower(month.String()); r.is(i, name, name[:3]) {
			return month
		}
	}
	return 0
}

func (r reader) dayOfMonth(i int) (int, bool) {
	day, err := strconv.Atoi(strings.TrimRight(r.word(i), "stndrh"))
	return day, err == nil && day >= 1 && day <= 31
}

// inYear reads the year at i. Without one, the latest such time is meant.
func (r reader) inYear(month time.Month, day int, unit sql.Unit, i int) (Period, int) {
	at := i
	if r.is(at, ",", "of") {
		at++
	}
	year := r.today.Year()
	if given, ok := r.year(at); ok {
		year, i = given, at+1
	} else if time.Date(year, month, day, 0, 0, 0, 0, time.UTC).After(r.today) {
		year--
	}
	start := time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
	if start.Month() != month {
		return Period{}, 0
	}
	return r.Around(start, unit), i
}

func (r reader) wholeYear(i int) (Period, int) {
	if r.is(i, "year") {
		i++
	}
	year, ok := r.year(i)
	if !ok {
		return Period{}, 0
	}
	return Calendar{}.Around(time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC), sql.Year), i + 1
}

func (r reader) year(i int) (int, bool) {
	year, err := strconv.Atoi(r.word(i))
	return year, err == nil && isYear(year)
}

func isYear(n int) bool { return n >= 1800 && n <= 2199 }

// shift keeps to the end of a shorter month, where AddDate would spill over.
func shift(day time.Time, unit sql.Unit, by int) time.Time {
	length, monthly := months[unit]
	if !monthly {
		return day.AddDate(0, 0, by*map[sql.Unit]int{sql.Week: 7, sql.Day: 1}[unit])
	}
	shifted := day.AddDate(0, by*length, 0)
	if shifted.Day() != day.Day() {
		return shifted.AddDate(0, 0, -shifted.Day())
	}
	return shifted
}
