package sheet

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"footnote/sql/internal/bulk"
)

// sectionIndex is the index of the column that is made from section rows.
const sectionIndex = -1

// A column is one of a table's, and how its cells are read.
type column struct {
	name, remark string
	index        int // in a row's cells
	cellStats
	spellings    spellings
	startsFilled bool
	subtotals    lines

	declared string // its type in SQLite
	mark     byte   // its decimal mark
	dayFirst bool
	serial   bool // its dates are a spreadsheet's counts of days
	location *time.Location
	// usual maps a text to the spelling that is stored.
	usual map[string]string
	// fillsDown is set when an empty cell means above, the last filled one.
	fillsDown bool
	above     string
	doubts    []string
}

func (c *column) add(cell string, r *reading, line int) {
	c.cellStats.add(cell, r, line)
	if r.kind == wordCell {
		c.spellings.add(cell)
	}
}

func (c *column) doubt(format string, args ...any) {
	c.doubts = append(c.doubts, fmt.Sprintf(format, args...))
}

// typeColumns decides how each column is read. Where a column's own cells allow
// two readings, the rest of the table may settle it.
func typeColumns(columns []*column, delimiter rune, options Options) {
	var whole cellStats
	for _, c := range columns {
		if slices.ContainsFunc(options.TextColumns, func(name string) bool { return strings.EqualFold(name, c.name) }) {
			c.cellStats, c.spellings = cellStats{filled: c.filled}, spellings{}
		}
		if c.numbers == c.values && !c.codes {
			whole.needsPoint, whole.needsComma = cmp.Or(whole.needsPoint, c.needsPoint), cmp.Or(whole.needsComma, c.needsComma)
		} else if c.dates == c.values {
			whole.needsDay, whole.needsMonth = cmp.Or(whole.needsDay, c.needsDay), cmp.Or(whole.needsMonth, c.needsMonth)
		}
	}
	for _, c := range columns {
		c.decide(&whole, delimiter, options)
	}
}

const keepAsText = "list the column under text_columns in this database's config to keep them"

// codeName matches the name of a column in which 1.10 is not 1.1.
var codeName = regexp.MustCompile(`(?i)(^|[ _])(version|code|sku|phone|clause)$`)

func (c *column) decide(whole *cellStats, delimiter rune, options Options) {
	mostly := func(n int) bool { return n*3 >= c.values*2 }
	isQuantity := !c.codes || c.unit != "" || c.fractions && c.numbers*10 >= c.values*9 && c.words.count > 0
	c.declared, c.location = "TEXT", options.Location
	switch {
	case c.values == 0:
	case c.booleans == c.values:
		c.declared = "BOOLEAN"
	case mostly(c.dates):
		c.decideDates(whole, delimiter, options)
		c.doubtStrays("a date", c.dates)
	case c.numbers > 0 && codeName.MatchString(c.name) && (c.fractions || c.eitherMark > 0 || c.words.count > 0):
	case mostly(c.numbers) && isQuantity && c.secondUnit > 0:
		c.doubt("line %d has another currency or unit than others, so it is kept as text and cannot be added up; give the unit a column of its own", c.secondUnit)
	case mostly(c.numbers) && isQuantity:
		c.decideNumbers(whole, delimiter, options)
		c.doubtStrays("a number", c.numbers)
	case c.numbers*3 >= c.values && c.words.count > 0 && (isQuantity || c.fractions):
		c.doubt("it mixes numbers with words (%s), so it is kept as text, and sums and comparisons may be wrong", &c.words)
	}
	if c.uncalculated.count > 0 {
		c.doubt("formulas that were saved without their results (%s) are counted as empty; open the file in a spreadsheet program and save it again", &c.uncalculated)
	}
	if c.declared == "TEXT" {
		c.decideSpellings()
	}
}

func (c *column) doubtStrays(kind string, good int) {
	if c.markers.count > 0 {
		c.doubt("an error or a marker in place of %s (%s) is counted as empty", kind, &c.markers)
	}
	switch strays := c.values - good; strays {
	case 0:
	case c.words.count:
		c.doubt("cells that do not hold %s (%s) are counted as empty; %s", kind, &c.words, keepAsText)
	default:
		c.doubt("%d cells that do not hold %s are counted as empty; %s", strays, kind, keepAsText)
	}
}

func (c *column) decideSpellings() {
	var keptApart int
	c.usual, keptApart = c.spellings.variants()
	if len(c.usual) > 0 {
		c.doubt("values that differ only in capitals, spaces or a full stop were taken for the same")
	}
	if keptApart > 0 {
		c.doubt("some codes differ only in capitals or spaces, and were kept apart")
	}
}

func (c *column) decideNumbers(whole *cellStats, delimiter rune, options Options) {
	switch {
	case c.needsPoint > 0 && c.needsComma > 0:
		c.mark = cmp.Or(options.DecimalMark, ".")[0]
		c.doubt("line %d has a decimal point and line %d a decimal comma, and each was read its own way; write them one way", c.needsPoint, c.needsComma)
	case c.needsPoint > 0 || c.eitherMark == 0 && c.needsComma == 0:
		c.mark = '.'
	case c.needsComma > 0:
		c.mark = ','
	case options.DecimalMark != "":
		c.mark = options.DecimalMark[0]
	case whole.needsComma > 0 && whole.needsPoint == 0:
		c.mark = ','
	case whole.needsComma == 0 && (whole.needsPoint > 0 || delimiter == ',' || delimiter != ';' && !c.commaOnly):
		c.mark = '.'
	default:
		c.mark = '.'
		if delimiter == ';' {
			c.mark = ','
		}
		c.doubt(`line %d is ambiguous, as the mark in 1.234 or 1,234 may be decimal or for thousands; "%c" was taken for the decimal mark, so set decimal_mark in this database's config`, c.eitherMark, c.mark)
	}
	c.declared = "INTEGER"
	if c.fractions || c.hundredths() || c.eitherMark > 0 && c.commaOnly == (c.mark == ',') {
		c.declared = "REAL"
	}
	c.serial = !c.notSerial && dateName.MatchString(c.name) && !runningTotal.MatchString(c.name)
	if c.serial {
		c.declared = map[string]string{"INTEGER": "DATE", "REAL": "DATETIME"}[c.declared]
	}
	if c.subtotals.count > 0 {
		c.doubt("some rows (%s) equal the sum of those before them; if they are subtotals, they are counted twice", &c.subtotals)
	}
}

func (c *column) decideDates(whole *cellStats, delimiter rune, options Options) {
	switch {
	case c.needsDay > 0 && c.needsMonth > 0:
		c.dayFirst = options.DateOrder == "dmy"
		c.doubt("line %d has the day first and line %d the month, so some dates may be misread; write them one way, best as 2025-01-31", c.needsDay, c.needsMonth)
	case c.needsDay > 0 || c.needsMonth > 0 || c.eitherOrder == 0:
		c.dayFirst = c.needsDay > 0
	case options.DateOrder != "":
		c.dayFirst = options.DateOrder == "dmy"
	case (whole.needsDay > 0) != (whole.needsMonth > 0):
		c.dayFirst = whole.needsDay > 0
	case c.dotted: // nobody writes month.day.year
		c.dayFirst = true
	default:
		c.dayFirst = delimiter == ';'
		first := "month"
		if c.dayFirst {
			first = "day"
		}
		c.doubt("line %d is ambiguous, as a date like 01/02/2025 may have the day or the month first; the %s was taken to be first, so set date_order to dmy or mdy in this database's config, or write 2025-01-31",
			c.eitherOrder, first)
	}
	c.declared = "DATE"
	if c.clock || c.zone {
		c.declared = "DATETIME"
	}
}

// findFillDown finds the leftmost columns that name each group only on its first row.
func findFillDown(columns []*column, rows int) {
	for i, c := range columns[:len(columns)-1] {
		empty := rows - c.filled
		hasDetail := slices.ContainsFunc(columns[i+1:], func(other *column) bool { return other.filled == rows })
		if empty == 0 || !c.startsFilled || c.repeats && i == 0 || c.values == 0 || c.declared == "REAL" || c.declared == "INTEGER" && i > 0 || !hasDetail {
			return
		}
		c.fillsDown = empty*4 >= rows && (i == 0 || c.filled >= columns[i-1].filled && columns[i+1].declared == "TEXT")
		if !c.fillsDown {
			c.doubt(`its empty cells (%d) were left empty, though they may mean "as above"`, empty)
			return
		}
		c.doubt(`its empty cells (%d) were taken to mean "as above"`, empty)
	}
}

// tableBeside returns the first column after an empty one, if the two sides differ in length.
func tableBeside(columns []*column) *column {
	length := func(side []*column) int {
		return slices.MaxFunc(side, func(a, b *column) int { return a.filled - b.filled }).filled
	}
	for i := 1; i < len(columns)-1; i++ {
		if columns[i].index > columns[i-1].index+1 && length(columns[:i]) != length(columns[i:]) {
			return columns[i]
		}
	}
	return nil
}

// store inserts c's cell of a row. Rows come in order.
func (c *column) store(insert *bulk.Insert, r *row) {
	cell := r.section
	if c.index != sectionIndex {
		cell = r.at(c.index)
	}
	if c.fillsDown {
		cell = cmp.Or(cell, c.above)
		c.above = cell
	}
	switch {
	case c.declared == "TEXT" && cell != "" && cell != "NULL" && cell != `\N` && cell != noResult:
		text, _, _ := cutExact(cell)
		insert.Text(cmp.Or(c.usual[text], text))
	case cell == "" || c.declared == "TEXT":
		insert.Null()
	case c.declared == "BOOLEAN":
		if read(cell, false).kind == booleanCell {
			insert.Bool(strings.EqualFold(cell, "true"))
		} else {
			insert.Null()
		}
	case c.declared == "DATE" || c.declared == "DATETIME":
		c.storeDate(insert, cell)
	default:
		c.storeNumber(insert, cell)
	}
}

// number reads a cell by c's decimal mark, or else by the other.
func (c *column) number(cell string) (number, bool) {
	if n, ok := parseNumber(cell, c.mark); ok {
		return n, true
	}
	if c.mark == '.' {
		return parseNumber(cell, ',')
	}
	return parseNumber(cell, '.')
}

func (c *column) storeNumber(insert *bulk.Insert, cell string) {
	n, ok := c.number(cell)
	switch {
	case !ok:
		insert.Null()
	case n.unit == "%" && c.hundredths():
		insert.Float(n.float() / 100)
	case c.declared == "REAL":
		insert.Float(n.float())
	default:
		if integer, err := strconv.ParseInt(n.digits, 10, 64); err == nil {
			insert.Int(integer)
		} else {
			insert.Float(n.float())
		}
	}
}

const dateTimeLayout = "2006-01-02 15:04:05.999999999"

func (c *column) storeDate(insert *bulk.Insert, cell string) {
	if _, isPlain := parsePlainDate(cell); isPlain && c.declared == "DATE" {
		insert.Text(cell)
		return
	}
	moment, ok := c.moment(cell)
	switch {
	case !ok:
		insert.Null()
	case c.declared == "DATE":
		insert.Text(moment.Format(time.DateOnly))
	default:
		insert.Text(moment.Format(dateTimeLayout))
	}
}

func (c *column) moment(cell string) (time.Time, bool) {
	if c.serial {
		n, ok := c.number(cell)
		return fromSerial(n.float()), ok
	}
	d, ok := parseDate(cell)
	moment, fits := d.resolve(c.dayFirst)
	if !fits {
		moment, _ = d.resolve(!c.dayFirst)
	}
	if d.zoned {
		moment = moment.In(c.location)
	}
	return moment, ok
}

// hundredths reports whether c holds 0.12 for 12%, as a workbook does.
func (c *column) hundredths() bool { return slices.Contains(c.shownUnits, "%") }

// field describes c, given the scale that the table's title states.
func (c *column) field(scale string) field {
	f := field{Name: c.name, Type: c.declared, Doubts: c.doubts}
	comments := []string{c.remark, c.unitComment()}
	isFigure := (c.declared == "INTEGER" || c.declared == "REAL") && c.unit != "%" && !c.hundredths() && !strings.EqualFold(c.name, "year")
	switch own := scaleIn(&row{cells: []string{c.remark}}); {
	case isFigure && own != "":
		f.Doubts = append(f.Doubts, "the header says that its figures are in "+own+", and they are shown as written")
	case isFigure && scale != "":
		comments = append(comments, "the table's title says: in "+scale)
		f.Doubts = append(f.Doubts, "the table's title says that figures are in "+scale+", and they are shown as written")
	}
	if c.declared != "TEXT" && len(c.units()) > 1 {
		f.Doubts = append(f.Doubts, "its cells are formatted in several units, which a total would mix")
	}
	f.Comment = strings.Join(slices.DeleteFunc(comments, func(comment string) bool { return comment == "" }), "; ")
	return f
}

func (c *column) units() []string {
	if c.unit != "" && !slices.Contains(c.shownUnits, c.unit) {
		return append(slices.Clip(c.shownUnits), c.unit)
	}
	return c.shownUnits
}

// unitComment keeps what reading a column has taken off its cells.
func (c *column) unitComment() string {
	switch units := c.units(); {
	case c.declared == "TEXT":
		return ""
	case len(units) > 1:
		return "in mixed units (" + strings.Join(units, ", ") + "), so not to be added up"
	case c.hundredths():
		return "a fraction: 0.12 is 12%"
	case len(units) == 1:
		return "in " + units[0]
	case c.zone:
		return "in " + c.location.String()
	}
	return ""
}
