package compose

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"footnote/agent/internal/english"
	"footnote/internal/answer"
	"footnote/internal/display"
	"footnote/internal/shape"
)

// gap writes how far to is from from, and what percentage of from that is. Each
// has sign before it.
func (f finding) gap(column int, from, to float64, sign string) string {
	size := math.Abs(to - from)
	text := sign + f.Locale.Value(size, f.Formats[column])
	switch {
	case f.IsPercentage(column) && f.View.Language != "":
		return strings.TrimSuffix(text, "%") + " pp"
	case f.IsPercentage(column):
		return strings.TrimSuffix(text, "%") + " percentage points"
	case from <= 0: // a percentage of that would mislead
		return text
	}
	percent := 100 * size / from
	if percent >= 1 {
		percent = math.Round(10*percent) / 10
	}
	return text + " (" + sign + f.Locale.Value(percent, display.Percent) + ")"
}

// change is gap with its sign.
func (f finding) change(column int, from, to float64) string {
	if to < from {
		return f.gap(column, from, to, "-")
	}
	return f.gap(column, from, to, "+")
}

func (f finding) movement(column int, from, to float64) string {
	switch {
	case to > from:
		return "up " + f.gap(column, from, to, "")
	case to < from:
		return "down " + f.gap(column, from, to, "")
	}
	return "unchanged"
}

// changeInRow states the change between two periods that one row holds side by
// side, unless the row has it as a percentage already.
func (f finding) changeInRow() string {
	periods, row := f.PeriodColumns(), f.Rows[0]
	if len(periods) != 2 {
		return ""
	}
	if row[periods[0]] == nil || row[periods[1]] == nil {
		return ""
	}
	from, to := number(row[periods[0]]), number(row[periods[1]])
	change := f.change(periods[1], from, to)
	for _, i := range f.Measures {
		if f.IsPercentage(i) && !f.IsPercentage(periods[0]) {
			return ""
		}
	}
	for _, i := range f.Measures {
		const cent = 0.01
		if !slices.Contains(periods, i) && math.Abs(math.Abs(number(row[i]))-math.Abs(to-from)) < cent {
			_, percentage, _ := strings.Cut(change, " (") // the row has the difference itself
			return strings.TrimSuffix(" ("+percentage, " (")
		}
	}
	if f.View.Language != "" {
		return "; Δ " + change
	}
	return "; a change of " + change
}

var marker = regexp.MustCompile(`\s*\[\d+\]`)

// Unmarked puts an earlier answer on one line without its markers, which would
// pass for this one's.
func Unmarked(text string) string { return english.OneLine(marker.ReplaceAllString(text, "")) }

// Effect returns a paragraph on how an answer differs from the one before it, or
// "" if that one's rows are not at hand.
func Effect(before, after answer.Answer) string {
	if len(before.Queries) == 0 || before.Queries[0].Columns == nil {
		return ""
	}
	old, f := shape.Of(before.Queries[0]), finding{Shape: shape.Of(after.Queries[0])}
	isOneFigure := func(s shape.Shape) bool { return len(s.Rows) == 1 && len(s.Measures) == 1 }
	switch {
	case old.RowCount == len(old.Rows) && fmt.Sprint(old.Rows) == fmt.Sprint(f.Rows):
		return "\n\nThat is the same as before."
	case isOneFigure(old) && isOneFigure(f.Shape):
		was, column := old.Rows[0][old.Measures[0]], f.Measures[0]
		return fmt.Sprintf("\n\nBefore, it was %s, so it is %s.", old.Cell(old.Measures[0], was), f.movement(column, number(was), number(f.Rows[0][column])))
	case before.Proposal != nil:
		return ""
	}
	return "\n\nBefore: " + Unmarked(before.Text)
}
