package eval

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"footnote/internal/display"
)

// sameRows reports whether got holds gold's rows, each as often, and in the same
// order if that matters. Columns may come in any order, and got may have more.
func sameRows(gold, got [][]any, ordered bool) bool {
	if len(gold) != len(got) || len(gold) == 0 {
		return len(gold) == len(got)
	}
	want, have := columnsOf(gold), columnsOf(got)
	// Each gold column takes a column of got in turn, as long as the rows so far agree.
	tries := 10_000 // many equal columns could otherwise take for ever
	var assign func(taken []int, wantRows, haveRows []string) bool
	assign = func(taken []int, wantRows, haveRows []string) bool {
		if len(taken) == len(want) {
			return true
		}
		wantRows = widened(wantRows, want[len(taken)])
		for i, column := range have {
			tries--
			if tries < 0 || slices.Contains(taken, i) {
				continue
			}
			if rows := widened(haveRows, column); equal(wantRows, rows, ordered) && assign(append(slices.Clip(taken), i), wantRows, rows) {
				return true
			}
		}
		return false
	}
	return assign(nil, make([]string, len(gold)), make([]string, len(got)))
}

func columnsOf(rows [][]any) [][]string {
	columns := make([][]string, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			columns[i] = append(columns[i], canonical(cell))
		}
	}
	return columns
}

// canonical evens out how engines spell one value: 3 and 3.0, the last digits of
// a float, a date with midnight after it.
func canonical(cell any) string {
	number, ok := display.Float(cell)
	switch {
	case cell == nil:
		return "\x00"
	case !ok:
		return strings.TrimSuffix(strings.TrimSuffix(display.Value(cell, display.Plain), "T00:00:00Z"), "T00:00:00")
	case number == math.Trunc(number):
		return display.Value(cell, display.Plain)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(number, 'g', 9, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

// toCents rounds the numbers from 1 up to two places, as a query for people may.
func toCents(rows [][]any) [][]any {
	rounded := make([][]any, len(rows))
	for i, row := range rows {
		rounded[i] = slices.Clone(row)
		for j, cell := range row {
			if number, ok := display.Float(cell); ok && math.Abs(number) >= 1 && number != math.Trunc(number) {
				rounded[i][j] = math.Round(100*number) / 100
			}
		}
	}
	return rounded
}

func widened(rows, column []string) []string {
	out := make([]string, len(rows))
	for i := range rows {
		out[i] = rows[i] + "\x1f" + column[i]
	}
	return out
}

func equal(a, b []string, ordered bool) bool {
	if !ordered {
		a, b = slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b))
	}
	return slices.Equal(a, b)
}

var (
	parenthesised = regexp.MustCompile(`'[^']*'|\([^()']*\)`)
	orderBy       = regexp.MustCompile(`(?i)\border\s+by\b`)
)

// isOrdered reports whether a statement's outermost query has an ORDER BY.
func isOrdered(statement string) bool {
	for parenthesised.MatchString(statement) {
		statement = parenthesised.ReplaceAllString(statement, " ")
	}
	return orderBy.MatchString(statement)
}
