package sheet

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"footnote/sql/internal/names"
)

// A column is one of a table's, and how its cells are read.
type column struct {
	name     string
	index    int    // in a row's cells
	declared string // its type in SQLite
	mark     byte   // its decimal mark
	dayFirst bool
	serial   bool // its dates are a spreadsheet's counts of days
	cellStats
}

// A cellStats counts how a column's cells can be read. Each line is the first
// that shows something, or zero.
type cellStats struct {
	values, numbers, dates, booleans int

	strayLine   int  // of a word among numbers or dates
	codes       bool // 007 or 12B: digits that are not a quantity
	fractions   bool
	notSerial   bool
	unit        string
	secondUnit  int
	shownUnits  []string // by a workbook's formats
	needsPoint  int      // 1,234.5
	needsComma  int      // 1.234,5
	eitherMark  int      // 1.234
	commaOnly   bool
	needsDay    int // 31/01/2025
	needsMonth  int // 01/31/2025
	eitherOrder int // 01/02/2025
	dotted      bool
	clock, zone bool
}

// blanks mean "no value" among numbers and dates. Among text they may be real.
var blanks = names.NewSet(`- -- – — ? . na n/a n.a. nan null none nil \n #n/a #div/0! #value! #ref! #num! #name? #null! 0000-00-00`)

func isBlank(cell string) bool {
	cell = strings.TrimSuffix(cell, " 00:00:00")
	return cell == "" || len(cell) <= len(time.DateOnly) && blanks[strings.ToLower(cell)]
}

func (s *cellStats) add(cell string, line int) {
	if isBlank(cell) {
		return
	}
	s.values++
	if s.addNumber(cell, line) {
		s.numbers++
	} else if d, ok := parseDate(cell); ok {
		s.addDate(d, line)
	} else if strings.EqualFold(cell, "true") || strings.EqualFold(cell, "false") {
		s.booleans++
	} else {
		s.strayLine = cmp.Or(s.strayLine, line)
		s.codes = s.codes || strings.ContainsAny(cell, "0123456789") && !strings.Contains(cell, " ")
	}
}

func (s *cellStats) addNumber(cell string, line int) bool {
	point, byPoint := parseNumber(cell, '.')
	comma, byComma := point, byPoint
	if strings.ContainsAny(cell, ".,") {
		comma, byComma = parseNumber(cell, ',')
	}
	n := point
	switch {
	case !byPoint && !byComma:
		return false
	case !byComma:
		s.needsPoint = cmp.Or(s.needsPoint, line)
	case !byPoint:
		s.needsComma, n = cmp.Or(s.needsComma, line), comma
	case point.digits != comma.digits:
		s.eitherMark, s.commaOnly = cmp.Or(s.eitherMark, line), s.commaOnly || strings.Contains(cell, ",")
	}
	s.codes = s.codes || n.code
	if n.shownUnit != "" && len(s.shownUnits) < 4 && !slices.Contains(s.shownUnits, n.shownUnit) {
		s.shownUnits = append(s.shownUnits, n.shownUnit)
	}
	s.notSerial = s.notSerial || n.unit != "" || n.float() < firstSerial || n.float() > lastSerial
	s.fractions = s.fractions || !n.whole() && (byPoint != byComma || point.digits == comma.digits)
	s.unit = cmp.Or(s.unit, n.unit)
	if n.unit != "" && n.unit != s.unit {
		s.secondUnit = cmp.Or(s.secondUnit, line)
	}
	return true
}

func (s *cellStats) addDate(d date, line int) {
	s.dates++
	s.clock, s.zone = s.clock || d.clock != 0, s.zone || d.zoned
	dayFirst, byDay := d.resolve(true)
	monthFirst, byMonth := d.resolve(false)
	switch {
	case !byMonth:
		s.needsDay = cmp.Or(s.needsDay, line)
	case !byDay:
		s.needsMonth = cmp.Or(s.needsMonth, line)
	case !dayFirst.Equal(monthFirst):
		s.eitherOrder, s.dotted = cmp.Or(s.eitherOrder, line), d.dotted
	}
}

// typeColumns decides how each column is read. Where a column's own cells allow
// two readings, the rest of the table may settle it.
func typeColumns(columns []*column, rows []row, delimiter rune, options Options) error {
	for _, r := range rows {
		for _, c := range columns {
			if words := c.values - c.numbers - c.dates - c.booleans; words*3 <= len(rows) { // else it is text for sure
				c.add(r.at(c.index), r.line)
			}
		}
	}
	var whole cellStats
	for _, c := range columns {
		if slices.ContainsFunc(options.TextColumns, func(name string) bool { return strings.EqualFold(name, c.name) }) {
			c.cellStats = cellStats{}
		}
		if c.numbers == c.values && !c.codes {
			whole.needsPoint, whole.needsComma = cmp.Or(whole.needsPoint, c.needsPoint), cmp.Or(whole.needsComma, c.needsComma)
		} else if c.dates == c.values {
			whole.needsDay, whole.needsMonth = cmp.Or(whole.needsDay, c.needsDay), cmp.Or(whole.needsMonth, c.needsMonth)
		}
	}
	for _, c := range columns {
		if err := c.decide(whole, delimiter, options); err != nil {
			return fmt.Errorf("column %s: %w", c.name, err)
		}
	}
	return nil
}

const keepAsText = "or list the column under text_columns in this database's config"

func (c *column) decide(whole cellStats, delimiter rune, options Options) error {
	mostly := func(n int) bool { return n*3 >= c.values*2 }
	c.declared = "TEXT"
	switch {
	case c.values == 0:
	case c.booleans == c.values:
		c.declared = "BOOLEAN"
	case c.dates == c.values:
		return c.decideDates(whole, options)
	case c.numbers == c.values && !c.codes:
		return c.decideNumbers(whole, delimiter, options)
	case mostly(c.dates):
		return fmt.Errorf("it holds dates, but %s does not; correct or empty that cell, %s", lineOrSome(c.strayLine), keepAsText)
	case mostly(c.numbers) && (!c.codes || c.unit != "" || c.fractions && c.numbers*10 >= c.values*9 && c.strayLine > 0):
		return fmt.Errorf("it holds numbers, but %s does not; correct or empty that cell, %s", lineOrSome(c.strayLine), keepAsText)
	}
	return nil
}

func lineOrSome(line int) string {
	if line == 0 {
		return "one row"
	}
	return fmt.Sprint("line ", line)
}

func (c *column) decideNumbers(whole cellStats, delimiter rune, options Options) error {
	switch {
	case c.secondUnit > 0:
		return fmt.Errorf("line %d has another currency or unit than those above; give the unit a column of its own, %s", c.secondUnit, keepAsText)
	case c.needsPoint > 0 && c.needsComma > 0:
		return fmt.Errorf("line %d has a decimal point and line %d a decimal comma; write them one way, %s", c.needsPoint, c.needsComma, keepAsText)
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
		return fmt.Errorf(`line %d is ambiguous, as the mark in 1.234 or 1,234 may be decimal or for thousands; set decimal_mark to "." or "," in this database's config`, c.eitherMark)
	}
	c.declared = "INTEGER"
	if c.fractions || c.hundredths() || c.eitherMark > 0 && c.commaOnly == (c.mark == ',') {
		c.declared = "REAL"
	}
	c.serial = !c.notSerial && dateName.MatchString(c.name) && !runningTotal.MatchString(c.name)
	if c.serial {
		c.declared = map[string]string{"INTEGER": "DATE", "REAL": "DATETIME"}[c.declared]
	}
	return nil
}

func (c *column) decideDates(whole cellStats, options Options) error {
	switch {
	case c.needsDay > 0 && c.needsMonth > 0:
		return fmt.Errorf("line %d has the day first and line %d the month; write the dates one way, best as 2025-01-31", c.needsDay, c.needsMonth)
	case c.needsDay > 0 || c.needsMonth > 0 || c.eitherOrder == 0:
		c.dayFirst = c.needsDay > 0
	case options.DateOrder != "":
		c.dayFirst = options.DateOrder == "dmy"
	case (whole.needsDay > 0) != (whole.needsMonth > 0):
		c.dayFirst = whole.needsDay > 0
	case c.dotted: // nobody writes month.day.year
		c.dayFirst = true
	default:
		return fmt.Errorf("line %d is ambiguous, as a date like 01/02/2025 may have the day or the month first; set date_order to dmy or mdy in this database's config", c.eitherOrder)
	}
	c.declared = "DATE"
	if c.clock || c.zone {
		c.declared = "DATETIME"
	}
	return nil
}

// value reads one of c's cells.
func (c *column) value(cell string) any {
	switch {
	case c.declared == "TEXT" && cell != "" && cell != "NULL" && cell != `\N`:
		text, _, _ := cutExact(cell)
		return text
	case isBlank(cell):
		return nil
	case c.declared == "BOOLEAN":
		return strings.EqualFold(cell, "true")
	case c.declared == "DATE":
		return c.moment(cell).Format(time.DateOnly)
	case c.declared == "DATETIME":
		return c.moment(cell).Format("2006-01-02 15:04:05.999999999")
	}
	n, _ := parseNumber(cell, c.mark)
	if n.unit == "%" && c.hundredths() {
		return n.float() / 100
	}
	if integer, err := strconv.ParseInt(n.digits, 10, 64); err == nil {
		return integer
	}
	return n.float()
}

// hundredths reports whether c holds 0.12 for 12%, as a workbook does.
func (c *column) hundredths() bool { return slices.Contains(c.shownUnits, "%") }

func (c *column) moment(cell string) time.Time {
	if c.serial {
		n, _ := parseNumber(cell, c.mark)
		return fromSerial(n.float())
	}
	d, _ := parseDate(cell)
	moment, _ := d.resolve(c.dayFirst)
	return moment
}

// couldHold reports whether a header's cell is more likely one of c's values.
// A year may well head a column of numbers.
func (c *column) couldHold(cell string) bool {
	if _, isDate := parseDate(cell); isDate {
		return c.dates > 0
	}
	n, ok := parseNumber(cell, cmp.Or(c.mark, '.'))
	isYear := len(n.digits) == 4 && n.whole() && n.float() >= 1900 && n.float() <= 2100
	return ok && !isYear && c.numbers > 0 && c.numbers == c.values
}

// comment keeps what reading a column has taken off its cells.
func (c *column) comment() string {
	units := c.shownUnits
	if c.unit != "" && !slices.Contains(units, c.unit) {
		units = append(slices.Clip(units), c.unit)
	}
	switch {
	case c.declared == "TEXT":
		return ""
	case len(units) > 1:
		return "in mixed units (" + strings.Join(units, ", ") + "), so not to be added up"
	case c.hundredths():
		return "a fraction: 0.12 is 12%"
	case len(units) == 1:
		return "in " + units[0]
	case c.zone:
		return "in UTC"
	}
	return ""
}
