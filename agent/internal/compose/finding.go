package compose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"footnote/agent/internal/calendar"
	"footnote/agent/internal/english"
	"footnote/agent/internal/xslices"
	"footnote/internal/display"
	"footnote/internal/shape"
	"footnote/internal/sqlsyntax"
)

// A result of up to allNamed rows is named in full, and a longer one by its first few.
const allNamed, firstNamed = 5, 3

// A finding states what a result of several rows shows. All of its figures are
// cells, or are computed here.
type finding struct {
	shape.Shape
	// measure is the column that was asked about, or -1.
	measure int
	day     time.Time
}

func newFinding(s shape.Shape, day time.Time) finding {
	f := finding{Shape: s, measure: -1, day: day}
	if len(s.Measures) > 0 && len(s.Dimensions) > 0 {
		f.measure = s.Focus()[0]
	}
	return f
}

// title names the result when nothing else does.
func (f finding) title() string {
	if f.isList() {
		return ""
	}
	if len(f.Focus()) > 1 {
		return "By " + f.Name(f.Dimensions[0])
	}
	if f.IsTwoWay() {
		return f.Name(f.measure) + " by " + f.Name(f.Dimensions[0]) + " and " + f.Name(f.Dimensions[1])
	}
	return f.Name(f.measure)
}

// isList reports whether the rows are things that were listed, and not figures that were compared.
func (f finding) isList() bool {
	return f.measure < 0 || len(f.rowsWithFigure()) < 2 || !sqlsyntax.Scan(f.SQL).Has("group", "union", "count", "sum", "avg") && f.Order(f.measure) == 0
}

func (f finding) String() string {
	if f.isList() {
		return f.list()
	}
	rows, axis := f.rowsWithFigure(), f.TimeAxis()
	switch periods := f.PeriodColumns(); {
	case len(periods) == 2 && !f.Truncated && (slices.Contains(periods, f.measure) || f.Order(f.measure) == 0):
		return f.movers(periods[0], periods[1])
	case axis >= 0 && len(f.Dimensions) == 1 && !f.Truncated && !f.HasShares():
		return f.trend(axis, rows)
	case f.IsTwoWay() && !f.Truncated && f.periodsOfSeries() >= 0:
		return f.latestOfEach(f.periodsOfSeries(), rows)
	case len(f.Rows) == 2 && !f.Truncated && !f.HasShares():
		return f.comparison(rows[0], rows[1])
	case f.Order(f.measure) != 0:
		return f.ranking(rows)
	case f.Truncated:
		return "the first rows are " + english.List(xslices.Map(rows[:min(len(rows), firstNamed)], f.item), "and")
	}
	return f.extremes(rows)
}

func (f finding) rowsWithFigure() [][]any {
	return slices.DeleteFunc(slices.Clone(f.Rows), func(row []any) bool { return row[f.measure] == nil })
}

func (f finding) value(row []any) float64 { return number(row[f.measure]) }
func (f finding) byValue(a, b []any) int  { return cmp.Compare(f.value(a), f.value(b)) }
func (f finding) figure(row []any) string { return f.Cell(f.measure, row[f.measure]) }
func (f finding) item(row []any) string   { return f.label(row) + " (" + f.figure(row) + ")" }

func number(cell any) float64 {
	value, _ := display.Float(cell)
	return value
}

// label names a row by as few dimensions as tell the rows apart, but keeps a
// first and a last name together.
func (f finding) label(row []any) string {
	columns := f.Dimensions
	if len(columns) == 0 {
		columns = []int{0}
	}
	label := f.Label(columns[0], row[columns[0]])
	for n := 1; n < min(len(columns), firstNamed); n++ {
		isSurname := strings.HasPrefix(strings.ToLower(f.Columns[columns[n-1]]), "first") && strings.Contains(strings.ToLower(f.Columns[columns[n]]), "name")
		switch next := f.Label(columns[n], row[columns[n]]); {
		case isSurname:
			label += " " + next
		case f.Identifies(columns[:n]):
			return label
		default:
			label += " / " + next
		}
	}
	return label
}

func (f finding) count() string {
	count := f.Locale.Value(len(f.Rows), display.Number)
	if f.Truncated {
		return "more than " + count
	}
	return count
}

func (f finding) named(rows [][]any) [][]any {
	if len(rows) > allNamed {
		return rows[:firstNamed]
	}
	return rows
}

func (f finding) list() string {
	name := f.label
	switch {
	case len(f.Measures) == 1 && f.measure >= 0:
		name = f.item
	case len(f.Columns) == 2 && len(f.Dimensions) == 2 && f.label(f.Rows[0]) == f.Label(0, f.Rows[0][0]):
		name = func(row []any) string { return f.label(row) + " (" + f.Label(1, row[1]) + ")" }
	}
	rows := f.named(f.Rows)
	names := english.List(xslices.Map(rows, name), "and")
	if len(rows) < len(f.Rows) || f.Truncated {
		return "there are " + f.count() + ", starting with " + names
	}
	return "there are " + f.count() + ": " + names
}

// bare lists rows without words, for a language that code does not write.
func (f finding) bare() string {
	if f.isList() {
		return f.sample(f.Rows, f.label)
	}
	rows, axis := f.rowsWithFigure(), f.TimeAxis()
	if axis >= 0 && len(f.Dimensions) == 1 && !f.Truncated {
		rows = f.oldestFirst(axis, rows)
		before, after := rows[len(rows)-2], rows[len(rows)-1]
		text := strings.Join(xslices.Map(rows[max(0, len(rows)-allNamed):len(rows)-1], f.item), ", ") + " → " + f.item(after)
		if f.isUnderWay(axis, before, after) {
			return text
		}
		return text + ", " + f.change(f.measure, f.value(before), f.value(after))
	}
	if len(f.Rows) == 2 && !f.Truncated {
		return fmt.Sprintf("%s, %s; Δ %s", f.item(rows[0]), f.item(rows[1]), f.change(f.measure, f.value(rows[1]), f.value(rows[0])))
	}
	return f.sample(rows, f.item)
}

func (f finding) sample(rows [][]any, name func([]any) string) string {
	names := xslices.Map(f.named(rows), name)
	if len(names) < len(f.Rows) || f.Truncated {
		names = append(names, "…")
	}
	return strings.Join(names, ", ")
}

func (f finding) ranking(rows [][]any) string {
	level := 1
	for level < len(rows) && f.value(rows[level]) == f.value(rows[0]) {
		level++
	}
	end := map[int]string{-1: "highest", 1: "lowest"}[f.Order(f.measure)]
	text := f.item(rows[0]) + " is " + end
	switch {
	case level > allNamed:
		text = fmt.Sprintf("%d are level at %s, among them %s", level, f.figure(rows[0]), english.List(xslices.Map(rows[:firstNamed], f.label), "and"))
	case level > 1:
		text = fmt.Sprintf("%s are level at %s", english.List(xslices.Map(rows[:level], f.label), "and"), f.figure(rows[0]))
	}
	if named := f.named(rows); level < len(named) {
		text += ", followed by " + english.List(xslices.Map(named[level:], f.item), "and")
	}
	if len(f.Rows) > allNamed {
		text += "; " + f.count() + " rows in all"
	}
	return text
}

func (f finding) extremes(rows [][]any) string {
	if len(rows) <= allNamed {
		slices.SortStableFunc(rows, func(a, b []any) int { return f.byValue(b, a) })
		f.Rows = rows
		return f.ranking(rows)
	}
	return fmt.Sprintf("the highest of %s is %s, and the lowest %s", f.count(), f.item(slices.MaxFunc(rows, f.byValue)), f.item(slices.MinFunc(rows, f.byValue)))
}

func (f finding) comparison(a, b []any) string {
	difference := f.value(a) - f.value(b)
	if difference == 0 {
		return fmt.Sprintf("%s and %s are level at %s", f.label(a), f.label(b), f.figure(a))
	}
	side := "above"
	if difference < 0 {
		side = "below"
	}
	return fmt.Sprintf("%s is %s %s %s", f.item(a), f.gap(f.measure, f.value(b), f.value(a), ""), side, f.item(b))
}

func (f finding) oldestFirst(axis int, rows [][]any) [][]any {
	if times := f.Times(axis); times[0].After(times[len(times)-1]) {
		slices.Reverse(rows)
	}
	return rows
}

func (f finding) trend(axis int, rows [][]any) string {
	rows = f.oldestFirst(axis, rows)
	before, latest := rows[len(rows)-2], rows[len(rows)-1]
	text := fmt.Sprintf("%s in %s, %s from %s in %s", f.figure(latest), f.label(latest), f.movement(f.measure, f.value(before), f.value(latest)), f.figure(before), f.label(before))
	if f.isUnderWay(axis, before, latest) { // a part is not compared with a whole
		text = fmt.Sprintf("%s so far in %s, after %s in %s", f.figure(latest), f.label(latest), f.figure(before), f.label(before))
	}
	switch earlier := rows[:len(rows)-2]; {
	case len(rows) > allNamed:
		text += fmt.Sprintf("; the highest of the %d periods is %s", len(rows), f.item(slices.MaxFunc(rows, f.byValue)))
	case len(earlier) > 0:
		text += "; before that, " + english.List(xslices.Map(earlier, f.item), "and")
	}
	return text
}

// isUnderWay takes the latest period to be as long as the one before it.
func (f finding) isUnderWay(axis int, before, latest []any) bool {
	from, _ := shape.ParsePeriod(fmt.Sprint(before[axis]))
	start, _ := shape.ParsePeriod(fmt.Sprint(latest[axis]))
	end := start.Add(start.Sub(from))
	if start.Day() == 1 && from.Day() == 1 {
		end = start.AddDate(start.Year()-from.Year(), int(start.Month()-from.Month()), 0)
	}
	today := calendar.Day(f.day)
	return !today.Before(start) && today.Before(end)
}

func (f finding) seriesOf(axis int) int { return f.Dimensions[0] + f.Dimensions[1] - axis }

// periodsOfSeries returns the dimension of time if the other one has names, or else
// -1. Cohorts have none, and their latest has hardly begun.
func (f finding) periodsOfSeries() int {
	for _, axis := range f.Dimensions {
		_, isNumber := display.Float(f.Rows[0][f.seriesOf(axis)])
		if f.Times(axis) != nil && !isNumber && f.Times(f.seriesOf(axis)) == nil {
			return axis
		}
	}
	return -1
}

func (f finding) latestOfEach(axis int, rows [][]any) string {
	period := slices.Max(xslices.Map(rows, func(row []any) string { return f.Label(axis, row[axis]) })) // periods sort as text
	f.Rows = slices.DeleteFunc(rows, func(row []any) bool { return f.Label(axis, row[axis]) != period })
	f.Dimensions = []int{f.seriesOf(axis)}
	slices.SortStableFunc(f.Rows, func(a, b []any) int { return f.byValue(b, a) })
	return "in " + period + ", the latest period, " + strings.TrimSuffix(f.ranking(f.Rows), "; "+f.count()+" rows in all")
}

// movers names the rows that changed most from one column to another.
func (f finding) movers(from, to int) string {
	rows := slices.DeleteFunc(slices.Clone(f.Rows), func(row []any) bool { return row[from] == nil || row[to] == nil })
	if len(rows) == 0 {
		return f.list()
	}
	change := func(row []any) float64 { return number(row[to]) - number(row[from]) }
	byChange := func(a, b []any) int { return cmp.Compare(change(a), change(b)) }
	var clauses []string
	if most := slices.MaxFunc(rows, byChange); change(most) > 0 {
		clauses = append(clauses, f.label(most)+" rose most, by "+f.gap(to, number(most[from]), number(most[to]), ""))
	}
	if least := slices.MinFunc(rows, byChange); change(least) < 0 {
		clauses = append(clauses, f.label(least)+" fell most, by "+f.gap(to, number(least[from]), number(least[to]), ""))
	}
	return fmt.Sprintf("from %s to %s, %s", f.Name(from), f.Name(to), cmp.Or(strings.Join(clauses, ", and "), "nothing changed"))
}
