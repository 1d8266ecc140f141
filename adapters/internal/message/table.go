package message

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"footnote/agent"
	"footnote/internal/display"
	"footnote/internal/shape"
)

// A Table is the part of a result that is shown. Its cells are single lines,
// and every row has one for each column.
type Table struct {
	Header  []string
	Numeric []bool // which columns are aligned to the right
	Rows    [][]string
	// Values holds the number behind each cell, or nil.
	Values [][]*float64
	// AllRows and AllColumns give the size of the result, and Truncated says
	// that the query had yet more rows to give.
	AllRows, AllColumns int
	Truncated           bool
	// Latest is set for a trend, which gives up its first rows and not its last.
	Latest bool

	clipped bool
}

// Room bounds a Table.
type Room struct {
	Rows, Columns, Cell int
	// Cells, when set, lets a table of few columns have more rows.
	Cells int
}

func (room Room) rowsOf(columns int) int {
	const mostPaged = 100
	return max(room.Rows, min(room.Cells/max(columns, 1), mostPaged))
}

func newTable(q agent.Query, room Room) Table {
	grid := shape.Of(q).Grid(room.Columns)
	t := Table{AllRows: len(grid.Rows), AllColumns: len(grid.Header), Truncated: q.Truncated, Latest: grid.EndsLatest}
	for _, name := range grid.Header[:min(len(grid.Header), room.Columns)] {
		t.Header = append(t.Header, Clip(OneLine(name), room.Cell))
	}
	t.Numeric = make([]bool, len(t.Header))
	for _, row := range keep(grid.Rows, room.rowsOf(len(t.Header)), t.Latest) {
		cells, values := make([]string, len(t.Header)), make([]*float64, len(t.Header))
		for i, cell := range row[:len(cells)] {
			whole := OneLine(cell.Text)
			cells[i], values[i] = Clip(whole, room.Cell), cell.Number
			t.clipped, t.Numeric[i] = t.clipped || cells[i] != whole, t.Numeric[i] || cell.Number != nil
		}
		t.Rows, t.Values = append(t.Rows, cells), append(t.Values, values)
	}
	return t
}

// keep returns the first n rows, or the last.
func keep[T any](rows []T, n int, last bool) []T {
	n = min(n, len(rows))
	if last {
		return rows[len(rows)-n:]
	}
	return rows[:n]
}

// Holds reports whether a table in this room shows all of a result.
func (room Room) Holds(q agent.Query) bool {
	t := newTable(q, room)
	return len(t.Rows) == t.AllRows && len(t.Header) == t.AllColumns && !t.clipped
}

// Caption says what is left out, and is empty when nothing is.
func (t Table) Caption() string {
	var cuts []string
	all := display.Value(t.AllRows, display.Number)
	switch {
	case t.Truncated:
		cuts = append(cuts, fmt.Sprintf("%d of more than %s rows", len(t.Rows), all))
	case len(t.Rows) < t.AllRows && t.Latest:
		cuts = append(cuts, fmt.Sprintf("the latest %d of %s rows", len(t.Rows), all))
	case len(t.Rows) < t.AllRows:
		cuts = append(cuts, fmt.Sprintf("%d of %s rows", len(t.Rows), all))
	}
	if len(t.Header) < t.AllColumns {
		cuts = append(cuts, fmt.Sprintf("%d of %d columns", len(t.Header), t.AllColumns))
	}
	if cuts == nil {
		return ""
	}
	return "Showing " + strings.Join(cuts, " and ") + "."
}

// String lays the table out for a font of fixed width.
func (t Table) String() string {
	lines := slices.Concat([][]string{t.Header, make([]string, len(t.Header))}, t.Rows)
	for i := range t.Header {
		widest := 1
		for _, cells := range lines {
			widest = max(widest, columnsOf(cells[i]))
		}
		lines[1][i] = strings.Repeat("─", widest)
	}
	text := make([]string, len(lines))
	for n, cells := range lines {
		padded := make([]string, len(cells))
		for i, cell := range cells {
			gap := strings.Repeat(" ", max(0, columnsOf(lines[1][i])-columnsOf(cell)))
			padded[i] = cell + gap
			if t.Numeric[i] {
				padded[i] = gap + cell
			}
		}
		text[n] = strings.TrimRight(strings.Join(padded, "  "), " ")
	}
	return strings.Join(text, "\n")
}

// columnsOf returns how wide text is on a terminal.
func columnsOf(text string) int {
	n := 0
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		case kind == width.EastAsianWide, kind == width.EastAsianFullwidth:
			n += 2
		default:
			n++
		}
	}
	return n
}
