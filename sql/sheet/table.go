package sheet

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A table is the data within a grid.
type table struct {
	name    string
	columns []*column
	rows    []row
	notes   []string // on what was left out
}

func newTable(g *grid, options Options) (*table, error) {
	at := findHeader(g.rows[:min(len(g.rows), sampleRows)])
	header, t := g.rows[at], &table{}
	if at > 0 {
		t.notes = append(t.notes, fmt.Sprintf("what stands above line %d was taken for a title", header.line))
	}
	// Printed reports repeat their header on each page.
	t.rows = slices.DeleteFunc(g.rows[at+1:], func(r row) bool { return header.filled() > 1 && slices.Equal(r.cells, header.cells) })
	t.dropFooter(header)
	t.dropLeadingTotal()
	if err := cmp.Or(checkSubtotals(t.rows), checkOneTable(t.rows)); err != nil {
		return nil, err
	}
	labels := header
	if at > 0 && !header.afterBlank {
		labels = withGroups(header, g.rows[at-1])
	}
	if err := t.findColumns(labels, g.delimiter); err != nil {
		return nil, err
	}
	if err := typeColumns(t.columns, t.rows, g.delimiter, options); err != nil {
		return nil, err
	}
	for _, c := range t.columns {
		if c.couldHold(header.at(c.index)) {
			return nil, fmt.Errorf("line %d holds data where the columns' names should be; put one row of names above the data", header.line)
		}
	}
	return t, nil
}

// findHeader skips the title rows above a table.
func findHeader(rows []row) int {
	tally := map[int]int{}
	for _, r := range rows {
		if r.filled() > 1 {
			tally[r.filled()]++
		}
	}
	usual, times := commonest(tally)
	if times*4 < len(rows) && times < 3 { // a single column, or nearly empty ones
		usual = 0
	}
	for i, r := range rows {
		// One name may be missing, as above the index of a data frame.
		wide := r.filled() >= usual || r.filled() == usual-1 && r.extent() >= usual
		if wide && !isPreamble(r, rows[i+1:min(len(rows), i+10)]) {
			return i
		}
	}
	return 0
}

// isPreamble reports whether r, though as wide as much of the data, is a line
// such as "Exported:, 2025-01-31" above a row that makes a better header.
func isPreamble(r row, below []row) bool {
	label := strings.HasSuffix(r.first(), ":") || strings.HasPrefix(r.first(), "#") && r.filled() == 1
	return slices.ContainsFunc(below, func(next row) bool {
		if !onlyWords(next) || next.filled() < r.filled() {
			return false
		}
		wider := next.filled() > r.filled()
		lone := r.filled() == 1 && (wider || below[0].afterBlank && strings.Contains(r.first(), " "))
		return label || lone || next.afterBlank && (wider || !onlyWords(r))
	})
}

func onlyWords(r row) bool { return !slices.ContainsFunc(r.cells, isValue) }

func isValue(cell string) bool {
	_, isDate := parseDate(cell)
	return isDate || isNumber(cell)
}

// heading writes a cell as a column's name.
func heading(cell string) string {
	text, _, _ := cutExact(cell)
	return strings.TrimSuffix(text, " 00:00:00")
}

// withGroups tells a header's repeated names apart by the labels above them,
// each of which reaches to the next: "2024 units", "2025 units".
func withGroups(header, above row) row {
	counts := map[string]int{}
	for _, cell := range header.cells {
		counts[cell]++
	}
	header.cells = slices.Clone(header.cells)
	group := ""
	for i, cell := range header.cells {
		group = cmp.Or(heading(above.at(i)), group)
		if above.filled() > 1 && cell != "" && counts[cell] > 1 {
			header.cells[i] = group + " " + heading(cell)
		}
	}
	return header
}

// checkOneTable refuses a second header: words below a gap, where every row
// above has a number or a date.
func checkOneTable(rows []row) error {
	for n := 2; n < len(rows)-1; n++ {
		r := rows[n]
		if gap := r.afterBlank || rows[n-1].afterBlank && rows[n-1].filled() == 1; !gap || r.filled() < 2 || !onlyWords(r) {
			continue
		}
		for i, cell := range r.cells {
			lacksValue := func(above row) bool { return above.filled() > 1 && !isValue(above.at(i)) }
			if !isBlank(cell) && !strings.ContainsAny(cell, "0123456789") && !slices.ContainsFunc(rows[:min(n, sampleRows)], lacksValue) {
				return fmt.Errorf("line %d starts a second table; give it a sheet or a file of its own", r.line)
			}
		}
	}
	return nil
}

func (t *table) findColumns(header row, delimiter rune) error {
	used := make([]bool, len(header.cells))
	for _, r := range t.rows {
		if delimiter != 0 && r.extent() > len(header.cells) {
			return fmt.Errorf("line %d has %d cells and the header has %d; put quotes around any cell that holds %q", r.line, r.extent(), len(header.cells), delimiter)
		}
		used = append(used, make([]bool, max(r.extent()-len(used), 0))...)
		for i, cell := range r.cells[:r.extent()] {
			used[i] = used[i] || cell != ""
		}
	}
	taken := map[string]bool{}
	for i := range used {
		if used[i] || header.at(i) != "" {
			t.columns = append(t.columns, &column{index: i, name: uniqueName(heading(header.at(i)), fmt.Sprint("column_", i+1), taken)})
		}
	}
	if len(t.columns) > maxColumns {
		return fmt.Errorf("it has more than %d columns; remove some, or turn them into rows", maxColumns)
	}
	return nil
}
