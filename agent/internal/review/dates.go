package review

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"footnote/agent/internal/bind"
	"footnote/agent/internal/calendar"
	"footnote/agent/internal/sqltree"
	"footnote/agent/internal/xslices"
	"footnote/internal/sqlsyntax"
	"footnote/sql"
)

// This file reads the many ways in which SQL speaks of dates.

var isoPrefix = regexp.MustCompile(`^[12]\d{3}(?:-\d\d(?:-\d\d)?)?`)

// parseDate reads a year, a month or a day, and drops any time of day.
func parseDate(text string) (start time.Time, unit sql.Unit, ok bool) {
	prefix := isoPrefix.FindString(text)
	if prefix == "" || len(prefix) < len(time.DateOnly) && strings.Trim(text[len(prefix):], "-%") != "" {
		return time.Time{}, "", false
	}
	start, err := time.Parse(time.DateOnly[:len(prefix)], prefix)
	return start, map[int]sql.Unit{4: sql.Year, 7: sql.Month, 10: sql.Day}[len(prefix)], err == nil
}

// A bucket is a way to cut time into periods.
type bucket struct {
	unit     sql.Unit
	calendar calendar.Calendar
}

func (b bucket) around(day time.Time) calendar.Period { return b.calendar.Around(day, b.unit) }

var (
	units   = []sql.Unit{sql.Day, sql.Week, sql.Month, sql.Quarter, sql.Year} // finest first
	formats = map[sql.Unit]*regexp.Regexp{
		sql.Day: regexp.MustCompile(`%[dejwaH]|DD|Day`), sql.Week: regexp.MustCompile(`%[WUuVv]|[IW]W`), sql.Month: regexp.MustCompile(`%[mcbM]|MM|Mon`),
		sql.Quarter: regexp.MustCompile(`Q`), sql.Year: regexp.MustCompile(`%[Yy]|YY`),
	}
)

// dateParts returns the units of a date that e keeps. It knows nothing of arithmetic.
func (r periodCheck) dateParts(e *sqltree.Expr) (kept []sql.Unit) {
	if e.Kind == sqltree.Cast {
		return r.dateParts(e.Args[0])
	}
	var word string
	if literal := xslices.First(e.Args, func(arg *sqltree.Expr) bool { return arg.Kind == sqltree.String }); literal != nil {
		word = literal.Text
	}
	switch {
	case e.Kind == sqltree.Column:
		return units
	case e.Is("DATE", "DATETIME") && len(e.Args) == 1, e.Is("LOCAL_TIME") && len(e.Args) == 2:
		return r.dateParts(e.Args[0])
	case e.Is("DATE_TRUNC"), e.Is("DATE") && len(e.Args) == 2:
		return []sql.Unit{sql.Unit(strings.TrimPrefix(strings.ToLower(word), "start of ")), sql.Year}
	case e.Is("EXTRACT", "DATE_PART"):
		return []sql.Unit{sql.Unit(strings.ToLower(word))}
	case e.Is("YEAR", "QUARTER", "MONTH", "WEEK", "DAY"):
		return []sql.Unit{sql.Unit(strings.ToLower(e.Text))}
	case e.Is("STRFTIME", "TO_CHAR", "DATE_FORMAT"):
		return slices.DeleteFunc(slices.Clone(units), func(unit sql.Unit) bool { return !formats[unit].MatchString(word) })
	case e.Is("SUBSTR", "SUBSTRING", "LEFT") && len(e.Args) > 1 && (len(e.Args) == 2) == e.Is("LEFT") && (e.Is("LEFT") || e.Args[1].Text == "1"):
		return map[string][]sql.Unit{"4": {sql.Year}, "7": {sql.Month, sql.Year}, "10": units}[e.Args[len(e.Args)-1].Text]
	}
	return nil
}

// finest returns the unit that parts cut time into. Without the year they are seasons, and cut nothing.
func finest(parts []sql.Unit) (sql.Unit, bool) {
	if !slices.Contains(parts, sql.Year) || !xslices.All(parts, func(unit sql.Unit) bool { return slices.Contains(units, unit) }) {
		return "", false
	}
	return units[slices.IndexFunc(units, func(unit sql.Unit) bool { return slices.Contains(parts, unit) })], true
}

// bucket returns the periods, longer than a day, by which a block groups a date.
func (r periodCheck) bucket(b *bind.Block, date *bind.Field) (bucket, bool) {
	var parts []sql.Unit
	for _, group := range b.Groups {
		if !slices.Contains(r.FieldsIn(group), date) {
			continue
		}
		if bucket, ok := r.ownBucket(group, date); ok {
			return bucket, true
		}
		parts = append(parts, r.dateParts(group)...)
	}
	unit, ok := finest(parts)
	if !ok {
		return bucket{unit: sql.Day}, false
	}
	return bucket{unit: unit}, unit != sql.Day
}

// ownBucket recognises what the dialect writes for a period, which may follow the fiscal year.
func (r periodCheck) ownBucket(group *sqltree.Expr, date *bind.Field) (bucket, bool) {
	outline := sqlsyntax.Outline(r.text(group))
	for _, by := range slices.Compact([]calendar.Calendar{r.DB.Calendar, {}}) {
		for _, unit := range units[1:] {
			if outline == sqlsyntax.Outline(r.clock.Period(date.Column, date.SQL, unit, by)) {
				return bucket{unit, by}, true
			}
		}
	}
	return bucket{}, false
}

var mirrored = map[string]string{"=": "=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}

// allowed returns the days that one condition on a date lets through.
func (r periodCheck) allowed(ctx context.Context, e *sqltree.Expr, date *bind.Field) (calendar.Period, bool) {
	if !e.Is("=", "<", "<=", ">", ">=", "BETWEEN", "LIKE") || e.Negated {
		return calendar.Period{}, e.Is("IS")
	}
	operator, term, bounds := e.Text, e.Args[0], e.Args[1:]
	if len(r.FieldsIn(term)) == 0 && mirrored[operator] != "" {
		operator, term, bounds = mirrored[operator], e.Args[1], e.Args[:1]
	}
	unit, ok := finest(r.dateParts(term))
	if !ok || !slices.Equal(r.FieldsIn(term), []*bind.Field{date}) {
		return calendar.Period{}, false
	}
	var spans []calendar.Period
	for _, bound := range bounds {
		start, written, ok := parseDate(r.evaluate(ctx, bound))
		if !ok {
			return calendar.Period{}, false
		}
		coarser := units[max(slices.Index(units, unit), slices.Index(units, written))]
		spans = append(spans, calendar.Calendar{}.Around(start, coarser))
	}
	switch span := spans[0]; operator {
	case "<":
		return calendar.Period{To: span.From}, true
	case "<=":
		return calendar.Period{To: span.To}, true
	case ">=":
		return calendar.Period{From: span.From}, true
	case ">":
		if span.To.Sub(span.From) > day {
			span.From = span.To
		}
		return calendar.Period{From: span.From}, true
	}
	return calendar.Period{From: spans[0].From, To: spans[len(spans)-1].To}, true
}

// evaluate returns the value of a constant, or "". The database works out any that is not a literal.
func (r periodCheck) evaluate(ctx context.Context, e *sqltree.Expr) string {
	switch {
	case e.Kind == sqltree.String, e.Kind == sqltree.Number:
		return e.Text
	case e.Kind == sqltree.Cast && e.Args[0].Kind != sqltree.Keyword && len(e.Args[0].Args) <= 1 && !e.Has(isNow):
		return r.evaluate(ctx, e.Args[0])
	case len(r.FieldsIn(e)) > 0, e.Has(func(inner *sqltree.Expr) bool { return inner.Kind == sqltree.Subquery }):
		return ""
	}
	if rows, _ := r.probe(ctx, "SELECT "+r.text(e), 1); len(rows) > 0 {
		return fmt.Sprint(rows[0][0])
	}
	return ""
}
