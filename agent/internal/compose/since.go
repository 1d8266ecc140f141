package compose

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"footnote/agent/internal/check"
	"footnote/agent/internal/english"
	"footnote/agent/internal/xslices"
	"footnote/internal/answer"
	"footnote/internal/display"
	"footnote/internal/shape"
)

// SameRows reports whether two results hold the same, also after a trip through JSON.
func SameRows(a, b answer.Query) bool {
	sameCell := func(x, y any) bool { return display.Value(x, display.Plain) == display.Value(y, display.Plain) }
	return slices.EqualFunc(a.Rows, b.Rows, func(x, y []any) bool { return slices.EqualFunc(x, y, sameCell) })
}

// SinceLastTime returns a paragraph on how a result differs from that of an earlier
// run, or "" if they cannot be compared. It names no row that is not in after.
func SinceLastTime(before, after answer.Query) string {
	f := newFinding(shape.Of(after), time.Time{})
	var clauses []string
	switch {
	case before.Columns == nil || !slices.Equal(before.Columns, after.Columns):
		return ""
	case SameRows(before, after) && after.Truncated:
		return "\n\nThese first rows are the same as last time."
	case SameRows(before, after):
		return "\n\nThat is the same as last time."
	case len(before.Rows) == 1 && len(after.Rows) == 1 && f.isSameThing(before.Rows[0]):
		clauses = f.movedFigures(before.Rows[0])
	default:
		clauses = f.movedRows(before)
	}
	if len(clauses) == 0 {
		return ""
	}
	return "\n\nSince last time, " + check.Disarm(strings.Join(clauses, "; ")) + "."
}

// isSameThing reports whether a lone row is about what old was, though perhaps in another period.
func (f finding) isSameThing(old []any) bool {
	named := slices.DeleteFunc(slices.Clone(f.Dimensions), func(i int) bool { return f.Times(i) != nil })
	return rowKey(old, named) == rowKey(f.Rows[0], named)
}

func rowKey(row []any, columns []int) string {
	return strings.Join(xslices.Map(columns, func(i int) string { return display.Value(row[i], display.Plain) }), "\x00")
}

func (f finding) moved(name string, column int, old, row []any) string {
	return fmt.Sprintf("%s is %s, from %s", name, f.movement(column, number(old[column]), number(row[column])), f.Cell(column, old[column]))
}

func hasMoved(column int, old, row []any) bool {
	from, wasNumber := display.Float(old[column])
	to, isNumber := display.Float(row[column])
	return wasNumber && isNumber && from != to
}

func (f finding) movedFigures(old []any) (clauses []string) {
	for _, column := range f.Measures {
		name := f.Name(column)
		if len(f.Measures) == 1 {
			name = "it"
		}
		if hasMoved(column, old, f.Rows[0]) && len(clauses) < firstNamed {
			clauses = append(clauses, f.moved(name, column, old, f.Rows[0]))
		}
	}
	return clauses
}

// movedRows names the rows that changed most and those that are new, and counts those that are gone.
func (f finding) movedRows(before answer.Query) (clauses []string) {
	keys := f.Dimensions
	if !f.Identifies(keys) || len(keys) == 0 {
		f.measure, keys = -1, nil
		for i := range f.Columns {
			keys = append(keys, i)
		}
	}
	old := map[string][]any{}
	for _, row := range before.Rows {
		old[rowKey(row, keys)] = row
	}
	var added, changed [][]any
	for _, row := range f.Rows {
		if was, ok := old[rowKey(row, keys)]; !ok {
			added = append(added, row)
		} else if f.measure >= 0 && hasMoved(f.measure, was, row) {
			changed = append(changed, row)
		}
	}
	size := func(row []any) float64 { return math.Abs(f.value(row) - f.value(old[rowKey(row, keys)])) }
	slices.SortStableFunc(changed, func(a, b []any) int { return cmp.Compare(size(b), size(a)) })
	for _, row := range changed[:min(len(changed), firstNamed)] {
		clauses = append(clauses, f.moved(f.label(row), f.measure, old[rowKey(row, keys)], row))
	}
	if others := len(changed) - firstNamed; others > 0 {
		clauses = append(clauses, fmt.Sprintf("%d more changed", others))
	}
	if before.Truncated || f.Truncated { // a row may only have crossed the cut
		return clauses
	}
	isAre := func(n int) string {
		if n == 1 {
			return " is"
		}
		return " are"
	}
	switch {
	case len(added) > firstNamed:
		clauses = append(clauses, fmt.Sprintf("%d rows are new", len(added)))
	case len(added) > 0:
		clauses = append(clauses, english.List(xslices.Map(added, f.label), "and")+isAre(len(added))+" new")
	}
	if gone := len(before.Rows) - len(f.Rows) + len(added); gone > 0 {
		clauses = append(clauses, fmt.Sprintf("%d of its rows%s gone", gone, isAre(gone)))
	}
	return clauses
}

// Movement words a change in a figure, as in "down 12 (4%)".
func Movement(format string, from, to float64) string {
	return finding{Shape: shape.Of(answer.Query{Columns: []string{""}, Formats: []string{format}})}.movement(0, from, to)
}

// Item names a row of a result, with its figure in a column.
func Item(s shape.Shape, row, column int) string {
	return finding{Shape: s, measure: column}.item(s.Rows[row])
}

// Append adds another answer's words to a, after a lead, with its queries numbered on.
func Append(a *answer.Answer, lead string, other answer.Answer) {
	offset := len(a.Queries)
	text := marker.ReplaceAllStringFunc(other.Text, func(m string) string {
		n, _ := strconv.Atoi(strings.Trim(m, " \n[]")) // the pattern holds digits
		return fmt.Sprintf(" [%d]", n+offset)
	})
	a.Text, a.Warnings = a.Text+"\n\n"+lead+" "+text, xslices.AppendMissing(a.Warnings, other.Warnings...)
	for _, q := range other.Queries {
		q.N += offset
		a.Queries = append(a.Queries, q)
	}
}
