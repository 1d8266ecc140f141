package sheet

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
)

const totalWord = `(grand |sub-?)?(totals?|totale|totaal|sum|summe|gesamt|gesamtsumme|gesamtergebnis|ergebnis|somme|suma)`

var (
	totalLabel = regexp.MustCompile(`(?i)^` + totalWord + `\b`)
	// summaryLabel matches a cell that only names a statistic.
	summaryLabel = regexp.MustCompile(`(?i)^(` + totalWord + `|average|avg|mean|median|min|minimum|max|maximum|count):?$`)
)

// dropFooter removes the notes and the rows of totals below a table.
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
	end = summariesStart(t.rows[:end])
	if end > 1 && isTotal(t.rows[end-1], t.rows[:end-1]) {
		end--
	}
	if end < len(t.rows) {
		t.notes = append(t.notes, fmt.Sprintf("line %d and below were taken for totals or notes", t.rows[end].line))
		t.rows = t.rows[:end]
	}
}

// summariesStart finds the last rows that name a statistic and are emptier than
// any row of data. They need not add up: a filter may have hidden some rows.
func summariesStart(rows []row) int {
	start := len(rows)
	for start > 0 && summaryLabel.MatchString(rows[start-1].first()) {
		start--
	}
	if start < 2 || slices.ContainsFunc(rows[start:], func(r row) bool { return !isEmptier(r, rows[:min(start, sampleRows)]) }) {
		return len(rows)
	}
	return start
}

func isEmptier(r row, others []row) bool {
	return !slices.ContainsFunc(others, func(other row) bool { return other.filled() <= r.filled() })
}

// dropLeadingTotal removes a first row that sums the rest.
func (t *table) dropLeadingTotal() {
	if len(t.rows) > 2 && totalLabel.MatchString(t.rows[0].first()) && isTotal(t.rows[0], t.rows[1:]) {
		t.notes = append(t.notes, fmt.Sprintf("line %d was taken for totals", t.rows[0].line))
		t.rows = t.rows[1:]
	}
}

// checkSubtotals refuses a labelled row that sums those since the last such row.
func checkSubtotals(rows []row) error {
	start := 0
	for n, r := range rows {
		if !totalLabel.MatchString(r.first()) && !slices.ContainsFunc(r.cells, isGroupLabel) {
			continue
		}
		if isSubtotal(r, rows[start:n], start == 0) {
			return fmt.Errorf("line %d is a subtotal, which would be counted twice; remove such rows", r.line)
		}
		start = n + 1
	}
	return nil
}

// isSubtotal asks for more than one sum where chance could give it: "Total" also
// names firms and products, and a long file has many short groups between them.
func isSubtotal(r row, group []row, first bool) bool {
	n := sums(r, group)
	return len(group) > 1 && n > 0 && (isEmptier(r, group) || first && (totalLabel.MatchString(r.first()) || n == r.filled()-1))
}

// isGroupLabel matches "North Total", as spreadsheets head a group's sum.
func isGroupLabel(cell string) bool {
	return totalLabel.MatchString(cell[strings.LastIndexByte(cell, ' ')+1:])
}

// isTotal reports whether r sums the other rows: in some column if it says so,
// and in all of them if it has no label where they do.
func isTotal(r row, others []row) bool {
	if totalLabel.MatchString(r.first()) {
		return sums(r, others) > 0
	}
	return r.at(0) == "" && others[0].at(0) != "" && len(others) >= 3 && sums(r, others) == r.filled()
}

// sums counts the columns in which r sums the other rows, unless they are all zeros.
func sums(r row, others []row) int {
	n, telling := 0, false
	for i, cell := range r.cells {
		if isNumber(cell) && (addsUp(r, others, i, '.') || addsUp(r, others, i, ',')) {
			n, telling = n+1, telling || strings.ContainsAny(cell, "123456789")
		}
	}
	if !telling {
		return 0
	}
	return n
}

func addsUp(r row, others []row, i int, mark byte) bool {
	total, ok := parseNumber(r.at(i), mark)
	sum := 0.0
	for _, other := range others {
		if n, ok := parseNumber(other.at(i), mark); ok && !totalLabel.MatchString(other.first()) {
			sum += n.float()
		}
	}
	return ok && math.Abs(sum-total.float()) <= 0.011+1e-4*math.Abs(sum)
}
