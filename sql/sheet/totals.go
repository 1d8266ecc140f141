package sheet

import (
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
	noteStart    = regexp.MustCompile(`(?i)^(\*|(sources?|notes?):)`)
)

// totals finds the rows that sum others. Arithmetic finds them under any name;
// a name such as "Total" only settles what chance could also explain.
type totals struct {
	// all sums the rows of data, and group those since the last subtotal or section.
	all, group runningSum
	chains     []chain
	// sure and likely were left out, and suspect were kept.
	sure, likely, suspect lines
}

// A runningSum adds up each column of some rows.
type runningSum struct {
	columns []columnSum
	rows    int
	// leastFilled is the fewest cells that any of the rows has.
	leastFilled int
}

// A columnSum is by each decimal mark, since the column's is not yet known.
type columnSum struct {
	byPoint, byComma float64
	terms            int // that are not zero
}

// A chain follows a column in which row after row is the sum of those since the last such row.
type chain struct {
	columnSum
	links lines
}

// isTerm reports whether a cell would change a sum.
func (r *reading) isTerm() bool { return r.kind == numberCell && r.byPoint != 0 }

// startsWithKey reports whether a row starts with a number or a date, as a total does not.
func startsWithKey(readings []reading) bool {
	return readings[0].kind == numberCell || readings[0].kind == dateCell
}

func (s *columnSum) add(r *reading) {
	if r.isTerm() {
		s.byPoint, s.byComma, s.terms = s.byPoint+r.byPoint, s.byComma+r.byComma, s.terms+1
	}
}

// equals allows for terms that were rounded after they were added.
func (s *columnSum) equals(r *reading) bool {
	isNear := func(sum, total float64) bool {
		tolerance := 0.011 + 1e-4*math.Abs(sum)
		if s.terms > 3 && math.Abs(sum) >= 500 {
			tolerance = 0.002 * math.Abs(sum)
		}
		return math.Abs(sum-total) <= tolerance
	}
	return r.isTerm() && s.terms > 0 && (isNear(s.byPoint, r.byPoint) || isNear(s.byComma, r.byComma))
}

func (s *runningSum) add(r *row, readings []reading) {
	for len(s.columns) < len(readings) {
		s.columns = append(s.columns, columnSum{})
	}
	for i := range readings {
		s.columns[i].add(&readings[i])
	}
	if filled := r.filled(); s.rows == 0 || filled < s.leastFilled {
		s.leastFilled = filled
	}
	s.rows++
}

// A match says how well a row sums others.
type match struct {
	// numbers counts its cells that are not zero, and sums those of them that add up.
	numbers, sums int
	// terms is the most terms that one of the sums has.
	terms     int
	isEmptier bool
}

func (s *runningSum) match(r *row, readings []reading) (m match) {
	for i := range readings {
		if readings[i].isTerm() {
			m.numbers++
		}
		if i < len(s.columns) && s.columns[i].equals(&readings[i]) {
			m.sums, m.terms = m.sums+1, max(m.terms, s.columns[i].terms)
		}
	}
	m.isEmptier = s.rows > 0 && r.filled() < s.leastFilled
	return m
}

// isTelling reports whether chance is a poor explanation for a row at an end of the table.
func (m match) isTelling() bool {
	return m.terms >= 3 || m.terms == 2 && (m.sums > 1 || m.isEmptier)
}

func (t *totals) startGroup() {
	clear(t.group.columns)
	t.group.rows = 0
}

func (t *totals) add(r *row, readings []reading) {
	t.all.add(r, readings)
	t.group.add(r, readings)
	for len(t.chains) < len(readings) {
		t.chains = append(t.chains, chain{})
	}
	for i := range readings {
		c := &t.chains[i]
		if c.terms > 1 && c.equals(&readings[i]) {
			c.columnSum = columnSum{}
			c.links.add(r.line)
		} else {
			c.add(&readings[i])
		}
	}
}

// isTotal reports whether r is no data, but a sum or another statistic of the rows above it.
func (t *totals) isTotal(r *row, readings []reading, isLast func() bool) bool {
	all, group := t.all.match(r, readings), t.group.match(r, readings)
	label := r.first()
	// These are quick tests for the rows of a long file, nearly all of which are data.
	isStatistic := len(label) <= len("grand gesamtergebnis:") && mayBeStatistic(label) && summaryLabel.MatchString(label)
	if all.sums+group.sums == 0 && !isStatistic {
		return false
	}
	isNamed := totalLabel.MatchString(label) || slices.ContainsFunc(r.cells, isGroupLabel)
	hasNoKey := !startsWithKey(readings)
	var found *lines
	switch {
	case isNamed && group.sums > 0 && (group.isEmptier || group.terms > 1 && (totalLabel.MatchString(label) || group.sums == group.numbers)),
		isNamed && group.sums > 0 && t.sure.count > 0,
		isStatistic && group.sums == group.numbers && group.sums > 0 && strings.HasPrefix(strings.ToLower(label), "sub"),
		isNamed && all.sums > 0 && (all.isEmptier || all.terms > 1 && (totalLabel.MatchString(label) || all.sums == all.numbers)),
		isStatistic && t.all.rows > 1 && (all.isEmptier || t.sure.count > 0 || slices.Contains(r.cells, noResult)) && isLast():
		found = &t.sure
		if !isStatistic && !all.isEmptier && !isLast() { // "Total" also names firms and products
			found = &t.likely
		}
	case hasNoKey && all.isTelling() && isLast(),
		hasNoKey && group.terms > 1 && group.isEmptier && group.sums == group.numbers,
		hasNoKey && t.group.rows < t.all.rows && group.isTelling() && group.sums == group.numbers && t.likely.count > 0:
		found = &t.likely
	case isStatistic && totalLabel.MatchString(label) && all.numbers > 0,
		hasNoKey && all.terms == 2 && all.sums == all.numbers && !isThirdInSequence(readings) && isLast():
		t.suspect.add(r.line)
		return false
	default:
		return false
	}
	found.add(r.line)
	t.startGroup()
	return true
}

// mayBeStatistic is true for all that summaryLabel matches, and is far quicker.
func mayBeStatistic(label string) bool {
	if len(label) < 3 {
		return false
	}
	switch string([]byte{label[0] | ' ', label[1] | ' ', label[2] | ' '}) {
	case "tot", "gra", "sub", "sum", "ges", "erg", "som", "ave", "avg", "mea", "med", "min", "max", "cou":
		return true
	}
	return false
}

// isThirdInSequence reports whether a row's only claim to be a sum may be that 1 + 2 = 3.
func isThirdInSequence(readings []reading) bool {
	return slices.ContainsFunc(readings, func(r reading) bool { return r.kind == numberCell && r.byPoint == 3 })
}

// isGroupLabel matches "North Total", as spreadsheets head a group's sum.
func isGroupLabel(cell string) bool {
	return totalLabel.MatchString(cell[strings.LastIndexByte(cell, ' ')+1:])
}

// isLeadingTotal reports whether the first row, which has been added, sums the rest.
func (t *totals) isLeadingTotal(first *row, readings []reading) bool {
	rest := runningSum{columns: slices.Clone(t.all.columns)}
	for i, r := range readings {
		if r.isTerm() {
			s := &rest.columns[i]
			s.byPoint, s.byComma, s.terms = s.byPoint-r.byPoint, s.byComma-r.byComma, s.terms-1
		}
	}
	m := rest.match(first, readings)
	switch {
	case m.terms > 1 && totalLabel.MatchString(first.first()):
		if t.suspect == (lines{first.line, 1}) { // with others, the warning stays for their sake
			t.suspect = lines{}
		}
		t.sure.add(first.line)
	case m.isTelling() && !startsWithKey(readings) && (m.sums > 1 || m.sums == m.numbers):
		t.likely.add(first.line)
	default:
		return false
	}
	return true
}

// chainIn returns the rows that may be subtotals in a column, if they reach to its end.
func (t *totals) chainIn(i int) lines {
	if i < len(t.chains) && t.chains[i].terms == 0 && t.chains[i].links.count > 1 {
		return t.chains[i].links
	}
	return lines{}
}

func (t *totals) report(to *table) {
	if t.sure.count > 0 {
		to.note("totals were left out (%s)", &t.sure)
	}
	if t.likely.count > 0 {
		to.doubt("a row that equals the sum of others (%s) was taken for a total and left out", &t.likely)
	}
	if t.suspect.count > 0 {
		to.doubt("a row that may be a total (%s) was kept as data; if it is one, it is counted twice", &t.suspect)
	}
}
