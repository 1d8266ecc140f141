package sheet

import (
	"fmt"
	"math"
	"regexp"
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
	if err := t.findColumns(header, g.delimiter); err != nil {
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

func onlyWords(r row) bool {
	return !slices.ContainsFunc(r.cells, func(cell string) bool {
		_, isDate := parseDate(cell)
		return isDate || isNumber(cell)
	})
}

var totalLabel = regexp.MustCompile(`(?i)^(grand |sub-?)?(totals?|totale|totaal|sum|summe|gesamt|gesamtsumme|gesamtergebnis|somme|suma)\b`)

// dropFooter removes the notes and the row of totals below a table.
func (t *table) dropFooter(header row) {
	end := len(t.rows)
	notes := end
	for header.filled() > 1 && notes > 0 && t.rows[notes-1].filled() == 1 {
		notes--
	}
	// A row with one cell may be data, unless something sets it apart.
	for i := notes; i < end && i > 0; i++ {
		r, above := t.rows[i], t.rows[i-1]
		if !isNumber(r.first()) && !isBlank(r.first()) && (r.afterBlank || len(r.cells) == 1 && len(above.cells) > 2 || totalLabel.MatchString(above.first()) ||
			r.at(0) != "" && onlyWords(r) && !onlyWords(row{cells: above.cells[:1]})) {
			end = i
		}
	}
	if end > 1 && isTotal(t.rows[end-1], t.rows[:end-1]) {
		end--
	}
	if end < len(t.rows) {
		t.notes = append(t.notes, fmt.Sprintf("line %d and below were taken for totals or notes", t.rows[end].line))
		t.rows = t.rows[:end]
	}
}

// isTotal reports whether r sums the rows above: in some column if it says so,
// and in all of them if it has no label where they do.
func isTotal(r row, above []row) bool {
	labelled := totalLabel.MatchString(r.first())
	if !labelled && (r.at(0) != "" || above[0].at(0) == "" || len(above) < 3) {
		return false
	}
	sums := 0
	for i, cell := range r.cells {
		if isNumber(cell) && (addsUp(r, above, i, '.') || addsUp(r, above, i, ',')) {
			sums++
		}
	}
	return labelled && sums > 0 || sums == r.filled()
}

func addsUp(r row, above []row, i int, mark byte) bool {
	total, ok := parseNumber(r.at(i), mark)
	sum := 0.0
	for _, other := range above {
		if n, ok := parseNumber(other.at(i), mark); ok && !totalLabel.MatchString(other.first()) {
			sum += n.float()
		}
	}
	return ok && math.Abs(sum-total.float()) <= 0.011+1e-4*math.Abs(sum)
}

func (t *table) findColumns(header row, delimiter rune) error {
	used := make([]bool, len(header.cells))
	for n, r := range t.rows {
		if delimiter != 0 && r.extent() > len(header.cells) {
			return fmt.Errorf("line %d has %d cells and the header has %d; put quotes around any cell that holds %q", r.line, r.extent(), len(header.cells), delimiter)
		}
		if n > 1 && n < len(t.rows)-1 && totalLabel.MatchString(r.first()) && isSubtotal(r, t.rows[:n]) {
			return fmt.Errorf("line %d is a subtotal, which would be counted twice; remove such rows", r.line)
		}
		used = append(used, make([]bool, max(r.extent()-len(used), 0))...)
		for i, cell := range r.cells[:r.extent()] {
			used[i] = used[i] || cell != ""
		}
	}
	taken := map[string]bool{}
	for i := range used {
		if used[i] || header.at(i) != "" {
			name := strings.TrimSuffix(header.at(i), " 00:00:00")
			t.columns = append(t.columns, &column{index: i, name: uniqueName(name, fmt.Sprint("column_", i+1), taken)})
		}
	}
	if len(t.columns) > maxColumns {
		return fmt.Errorf("it has more than %d columns; remove some, or turn them into rows", maxColumns)
	}
	return nil
}

// isSubtotal looks only at a table's first group, so that a long file of firms
// called Total stays quick to read.
func isSubtotal(r row, above []row) bool { return len(above) <= 10*sampleRows && isTotal(r, above) }
