package message

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"footnote/agent"
	"footnote/internal/display"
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
	t := Table{AllRows: len(q.Rows), AllColumns: len(q.Columns), Truncated: q.Truncated}
	for _, name := range q.Columns[:min(len(q.Columns), room.Columns)] {
		t.Header = append(t.Header, Clip(OneLine(name), room.Cell))
	}
	t.Numeric = make([]bool, len(t.Header))
	for _, row := range q.Rows[:min(len(q.Rows), room.rowsOf(len(t.Header)))] {
		cells, values := make([]string, len(t.Header)), make([]*float64, len(t.Header))
		for i, value := range row[:min(len(row), len(cells))] {
			format := ""
			if i < len(q.Formats) {
				format = q.Formats[i]
			}
			whole := OneLine(display.Value(value, format))
			cells[i] = Clip(whole, room.Cell)
			t.clipped = t.clipped || cells[i] != whole
			if number, ok := display.Float(value); ok {
				t.Numeric[i], values[i] = true, &number
			}
		}
		t.Rows, t.Values = append(t.Rows, cells), append(t.Values, values)
	}
	return t
}

// Holds reports whether a table in this room shows all of a result.
func (room Room) Holds(q agent.Query) bool {
	return len(q.Rows) <= room.rowsOf(len(q.Columns)) && len(q.Columns) <= room.Columns && !newTable(q, room).clipped
}

// Caption says what is left out, and is empty when nothing is.
func (t Table) Caption() string {
	var cuts []string
	all := display.Value(t.AllRows, display.Number)
	switch {
	case t.Truncated:
		cuts = append(cuts, fmt.Sprintf("%d of more than %s rows", len(t.Rows), all))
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
