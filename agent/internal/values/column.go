package values

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"footnote/internal/display"
)

const maxValueLength = 100

// A Column is what was seen of one column.
type Column struct {
	Table, Name string
	// Values are distinct texts, commonest first.
	Values []string
	// Complete is set when Values holds all there were.
	Complete bool
	Repeats  bool
	// Seen counts the values that were not NULL, and Numbers and Dates those
	// among them that were numbers and ISO dates. Digits counts numbers that
	// were stored as text.
	Seen, Numbers, Dates, Digits int
	// Distinct counts the different values among those seen, and Integers the
	// values that were stored as such.
	Distinct, Integers int
	// Zoned counts the dates that end in a zone, and Offsets those in which that is not UTC.
	Zoned, Offsets int
	// Whole is set when every row of the table was seen.
	Whole bool
	// Earliest and Latest are the days between which its dates lay.
	Earliest, Latest string
	// Hashes holds the smallest hashes of a column that could be a key. See Within.
	Hashes  []uint32
	Profile Profile
}

var (
	isoDate = regexp.MustCompile(`^\d{4}-\d\d-\d\d($|[ T]\d\d:\d\d)`)
	isoZone = regexp.MustCompile(`(?:Z|UTC|[+-]\d\d(?::?\d\d)?)$`)
)

func observe(rows [][]any, i, most int) *Column {
	column := &Column{Complete: true}
	counts := map[string]int{}
	for _, row := range rows {
		if row[i] == nil {
			continue
		}
		column.Seen++
		text, isText := row[i].(string)
		if _, isNumber := display.Float(row[i]); isNumber {
			column.Numbers++
		}
		if !isText {
			continue
		}
		if column.countShape(text) && (counts[text] > 0 || len(counts) < most) {
			counts[text]++
			column.Repeats = column.Repeats || counts[text] > 1
		} else {
			column.Complete = false
		}
	}
	column.Values = commonestFirst(counts)
	return column
}

// countShape counts text's shape, and reports whether it is worth keeping. Of dates,
// a few are enough to show how they are written.
func (c *Column) countShape(text string) bool {
	if text == "" || text[0] > '9' {
		return len(text) <= maxValueLength
	}
	if isoDate.MatchString(text) {
		day := text[:len(time.DateOnly)]
		c.Dates, c.Earliest, c.Latest = c.Dates+1, min(cmp.Or(c.Earliest, day), day), max(c.Latest, day)
		if zone := isoZone.FindString(text[len(day):]); zone != "" {
			c.Zoned++
			if strings.ContainsAny(zone, "123456789") {
				c.Offsets++
			}
		}
		return c.Dates <= 2
	}
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		c.Digits++
	}
	return len(text) <= maxValueLength
}
