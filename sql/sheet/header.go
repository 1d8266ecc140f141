package sheet

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A header is what the rows above a table's data say.
type header struct {
	// rows are the header as written, which printed reports repeat on each page.
	rows []*row
	// names and remarks are by column. A remark is a unit or a label that is not part of the name.
	names, remarks []string
	// scale is what a title says of the figures, such as "thousands of USD".
	scale string
}

// readHeader takes the titles and the header from the start of s.
func readHeader(s *rowStream, t *table) (*header, error) {
	rows := s.head(sampleRows)
	at := findHeader(rows)
	// A header that leaves several columns unnamed looks like a title above the first row of data.
	if above := namesAbove(rows, at); above >= 0 && holdsData(rows[at], rows[at+1:]) {
		at = above
	}
	second := secondRowOf(rows, at)
	if second == betterHeader {
		t.doubt("line %d was taken for the columns' names, and line %d for a note", rows[at+1].line, rows[at].line)
		at++
	}
	if at > 0 {
		t.note("what stands above line %d was taken for a title", rows[at].line)
	}
	top := rows[at]
	h := &header{rows: []*row{top}, names: make([]string, len(top.cells)), remarks: make([]string, len(top.cells))}
	for i, cell := range top.cells {
		h.names[i] = heading(cell)
	}
	switch {
	case second == unitsRow:
		h.addUnits(rows[at+1])
	case second == subHeader:
		if !h.addSubHeader(rows[at+1]) {
			t.doubt("line %d was taken for a second row of the header, and not for data", rows[at+1].line)
		}
	case at > 0 && !top.afterBlank && second != betterHeader:
		h.addGroups(rows[at-1])
	}
	for _, title := range rows[:at] {
		h.scale = cmp.Or(h.scale, scaleIn(title))
	}
	data := rows[at+len(h.rows):]
	if holdsData(top, data) {
		return nil, fmt.Errorf("line %d holds data where the columns' names should be; put one row of names above the data", top.line)
	}
	spilled := slices.DeleteFunc(slices.Clone(data), func(r *row) bool { return r.extent() <= len(h.names) })
	if s.delimiter != 0 && 2*len(spilled) > len(data) {
		return nil, fmt.Errorf("line %d has %d cells and the header has %d; put quotes around any cell that holds %q", spilled[0].line, spilled[0].extent(), len(h.names), s.delimiter)
	}
	s.skip(at + len(h.rows))
	return h, nil
}

// findHeader skips the title rows above a table.
func findHeader(rows []*row) int {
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

// namesAbove returns the nearest row of several names above rows[at], or -1.
func namesAbove(rows []*row, at int) int {
	for i := at - 1; i >= 0; i-- {
		if r := rows[i]; r.filled() > 1 && !strings.HasSuffix(r.first(), ":") && !holdsData(r, rows[at:]) {
			return i
		}
	}
	return -1
}

// isPreamble reports whether r, though as wide as much of the data, is a line
// such as "Exported:, 2025-01-31" above a row that makes a better header.
func isPreamble(r *row, below []*row) bool {
	label := strings.HasSuffix(r.first(), ":") || strings.HasPrefix(r.first(), "#") && r.filled() == 1
	return slices.ContainsFunc(below, func(next *row) bool {
		if !next.onlyWords() || next.filled() < r.filled() {
			return false
		}
		wider := next.filled() > r.filled()
		lone := r.filled() == 1 && (wider || below[0].afterBlank && strings.Contains(r.first(), " "))
		return label || lone || next.afterBlank && (wider || !r.onlyWords())
	})
}

func isValue(cell string) bool { return isDate(cell) || isNumber(cell) }

// heading writes a cell as a column's name.
func heading(cell string) string {
	text, _, _ := cutExact(cell)
	return strings.TrimSuffix(text, " 00:00:00")
}

// A secondRow is what the row below the header is.
type secondRow int

const (
	dataRow      secondRow = iota
	unitsRow               // kg, (EUR)
	subHeader              // it divides or explains the names above it
	betterHeader           // the row above it was a note
)

var unitCell = regexp.MustCompile(`^(?:\(.{1,30}\)|\[.{1,30}\]|(?i:in) .{1,30}|(?:` + currency + `).{0,12}|[%#]|°[CF]|(?:[kmcµ]?[gmlt]|[kMG]?Wh?|h|s|ms|min|hrs?|lbs?|pcs|units|days|hours|years|count)(?:[23²³]|/\pL+)?)$`)

// secondRowOf looks at the row below the header in the columns that hold numbers or dates further down.
func secondRowOf(rows []*row, at int) secondRow {
	if at+2 >= len(rows) {
		return dataRow
	}
	top, r, below := rows[at], rows[at+1], rows[at+2:]
	var words, units, blanks int
	for i := range max(len(top.cells), len(r.cells)) {
		cell, values := r.at(i), countIn(below, i, isValue)
		switch {
		case values == 0 || values*10 < countIn(below, i, isPresent)*8:
		case unitCell.MatchString(cell) && !isValue(cell) || scalePhrase.MatchString(cell):
			units++
		case isValue(cell) && (!isYear(cell) || r.at(0) != "" || countIn(below, i, isYear) > 0):
			return dataRow
		case isPresent(cell) && !isMarker(cell):
			words++
		case cell == "" && values == len(below) && i == 0:
			blanks++
		}
	}
	isFull := r.filled() >= top.filled() && r.extent() == r.filled() && top.extent() == top.filled()
	switch {
	case units > 0 && units >= words:
		return unitsRow
	case r.filled() < 2:
	case words > 0 && isFull && at > 0 && !top.afterBlank && r.onlyWords():
		return betterHeader
	case words > 1, words > 0 && !isFull && (r.at(0) == "" || top.extent() > top.filled() || r.extent() > top.extent()):
		return subHeader
	case blanks > 0 && r.onlyWords() && !slices.ContainsFunc(below, r.sharesCell):
		return subHeader
	}
	return dataRow
}

func countIn(rows []*row, i int, is func(cell string) bool) (n int) {
	for _, r := range rows {
		if is(r.at(i)) {
			n++
		}
	}
	return n
}

// sharesCell reports whether two rows have the same text in some column.
func (r *row) sharesCell(other *row) bool {
	for i, cell := range r.cells {
		if cell != "" && cell == other.at(i) {
			return true
		}
	}
	return false
}

func isYear(cell string) bool {
	text := heading(cell)
	return len(text) == 4 && text >= "1900" && text <= "2100" && countDigits(text) == 4
}

// holdsData reports whether a header has a number above numbers, or a date
// above dates. A year may well head a column of numbers.
func holdsData(top *row, data []*row) bool {
	if countsUp(top) {
		return false
	}
	for i, cell := range top.cells {
		if isDate(cell) && countIn(data, i, isDate) > 0 {
			return true
		}
		if !isNumber(cell) || isYear(cell) {
			continue
		}
		if numbers := countIn(data, i, isNumber); numbers > 0 && numbers == countIn(data, i, isPresent) {
			return true
		}
	}
	return false
}

// countsUp reports whether r is a name, and then numbers such as the weeks 1, 2, 3.
func countsUp(r *row) bool {
	var numbers []int
	for _, cell := range r.cells {
		if isNumber(cell) {
			numbers = append(numbers, atoi(heading(cell)))
		}
	}
	for i, n := range numbers {
		if n != numbers[0]+i {
			return false
		}
	}
	return len(numbers) >= 3 && !isValue(r.first())
}

func (h *header) widen(width int) {
	for len(h.names) < width {
		h.names, h.remarks = append(h.names, ""), append(h.remarks, "")
	}
}

func (h *header) addUnits(r *row) {
	h.rows = append(h.rows, r)
	h.widen(len(r.cells))
	for i, cell := range r.cells {
		if cell != "" {
			h.remarks[i] = "in " + strings.TrimPrefix(strings.Trim(heading(cell), "()[]"), "in ")
		}
	}
}

// addSubHeader joins a name that reaches over several columns to the names
// below it, and reports whether there was such a name.
func (h *header) addSubHeader(r *row) (joined bool) {
	top, group := h.rows[0], ""
	h.rows = append(h.rows, r)
	h.widen(len(r.cells))
	for i, cell := range r.cells {
		own := heading(top.at(i))
		group = cmp.Or(own, group)
		isShared := own == "" || top.at(i+1) == top.at(i) || i > 0 && top.at(i-1) == top.at(i) || top.at(i+1) == "" && r.at(i+1) != ""
		if cell != "" && isShared {
			h.names[i], joined = group+" "+heading(cell), true
		} else {
			h.remarks[i] = heading(cell)
		}
	}
	return joined
}

// addGroups tells repeated names apart by the labels above them, each of which
// reaches to the next: "2024 units", "2025 units". A missing name is the label itself.
func (h *header) addGroups(above *row) {
	if above.filled() < 2 || strings.HasSuffix(above.first(), ":") {
		return
	}
	counts := map[string]int{}
	for _, name := range h.names {
		counts[name]++
	}
	h.widen(above.extent())
	group := ""
	for i, name := range h.names {
		group = cmp.Or(heading(above.at(i)), group)
		switch {
		case name == "":
			h.names[i] = heading(above.at(i))
		case counts[name] > 1:
			h.names[i] = group + " " + name
		case above.at(0) == "" && group != "" && group != name:
			h.remarks[i] = "under " + group
		}
	}
}

var scalePhrase = regexp.MustCompile(`(?i)(?:\bin |\(|\p{Sc} ?|\b(?:USD|EUR|GBP|CHF) )(?:(?:\p{Sc}|USD|EUR|GBP|CHF) ?)?` +
	`(?:thousands?|millions?|billions?|['’]?000s?|tausend|tsd|mio|mrd|milliers|millones)\b(?: of (?:US )?\pL+| (?:USD|EUR|GBP|CHF|dollars|euros))?` +
	`|\p{Sc} ?(?:k|m|mn|mm|bn)\b|\b(?:USD|EUR|GBP|CHF) ?(?:k|m|mn|bn)\b|\b[kmt](?:USD|EUR|CHF)\b|^(?:thousands|millions|billions)\b(?: of \pL+)?`)

// scaleIn returns the words of a title or a note that say in what multiples figures are.
func scaleIn(r *row) string {
	for _, cell := range r.cells {
		if found := scalePhrase.FindString(cell); found != "" {
			return strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(found, "("), "In "), "in ")
		}
	}
	return ""
}
