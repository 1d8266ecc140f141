// Package shape reads what kind of result a query gave: which columns label its
// rows, which measure them, and which were asked about. Sentences, tables and
// charts all go by it, so that they tell one story.
package shape

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"footnote/internal/answer"
	"footnote/internal/display"
)

// A Shape is a result with its columns sorted by what they do. Every row has a
// cell, and every column a format.
type Shape struct {
	answer.Query
	Locale display.Locale
	// Dimensions label the rows, and Measures are their figures.
	Dimensions, Measures []int

	hasShares bool
}

// Of reads a result, and adds the shares that its view asks for.
func Of(q answer.Query) Shape {
	s := Shape{Query: q, Locale: display.LocaleOf(q.View.Language)}
	s.Formats = make([]string, len(q.Columns))
	copy(s.Formats, q.Formats)
	s.Rows = slices.Clone(q.Rows)
	for n, row := range s.Rows {
		if len(row) != len(q.Columns) {
			s.Rows[n] = make([]any, len(q.Columns))
			copy(s.Rows[n], row)
		}
	}
	s.classify()
	if q.View.Shares {
		s.addShares()
	}
	return s
}

// classify takes ids and whole numbers as labels only where the rows need them
// to be told apart.
func (s *Shape) classify() {
	var spare []int
	for i, format := range s.Formats {
		numbers, others, years, fractions := 0, 0, 0, 0
		for _, row := range s.Rows {
			n, isNumber := display.Float(row[i])
			switch {
			case isNumber && n != math.Trunc(n):
				fractions++
			case isNumber && n >= firstYear && n <= lastYear:
				years++
			case !isNumber && row[i] != nil:
				others++
			}
			if isNumber {
				numbers++
			}
		}
		switch {
		case others > 0, format == display.Plain && years == len(s.Rows):
			s.Dimensions = append(s.Dimensions, i)
		case format == display.Plain:
			spare = append(spare, i)
		case numbers > 0:
			s.Measures = append(s.Measures, i)
			if fractions == 0 && i < len(s.Columns)-1 && cmp.Or(format, display.Number) == display.Number {
				spare = append(spare, i)
			}
		}
	}
	if len(s.Rows) < 2 || s.Identifies(s.Dimensions) {
		return
	}
	for _, i := range spare {
		if with := append(slices.Clone(s.Dimensions), i); s.Identifies(with) {
			s.Dimensions, s.Measures = slices.Sorted(slices.Values(with)), slices.DeleteFunc(s.Measures, func(m int) bool { return m == i })
			return
		}
	}
}

// Identifies reports whether no two rows agree in all of columns.
func (s Shape) Identifies(columns []int) bool {
	seen := map[string]bool{}
	for _, row := range s.Rows {
		var key strings.Builder
		for _, i := range columns {
			fmt.Fprint(&key, row[i], "\x00")
		}
		if seen[key.String()] {
			return false
		}
		seen[key.String()] = true
	}
	return true
}

func (s *Shape) addShares() {
	if s.Truncated || len(s.Rows) < 2 || len(s.Measures) == 0 {
		return
	}
	measure, total := s.Focus()[0], 0.0
	values := s.Values(measure)
	for _, value := range values {
		if value < 0 {
			return
		} else if !math.IsNaN(value) {
			total += value
		}
	}
	if total == 0 || s.IsPercentage(measure) {
		return
	}
	for n, value := range values {
		s.Rows[n] = append(slices.Clip(s.Rows[n]), nil)
		if !math.IsNaN(value) {
			s.Rows[n][len(s.Columns)] = 100 * value / total
		}
	}
	s.hasShares, s.Measures = true, append(s.Measures, len(s.Columns))
	s.Columns, s.Formats = append(slices.Clip(s.Columns), "share of "+s.Name(measure)), append(s.Formats, display.Percent)
}

// HasShares reports whether the last column was added as each row's share of the total.
func (s Shape) HasShares() bool { return s.hasShares }

// IsPercentage reports whether a column is shown with a percent sign.
func (s Shape) IsPercentage(column int) bool {
	return s.Formats[column] == display.Percent || s.Formats[column] == display.Ratio
}

// Values returns a column's numbers, with NaN for any other cell.
func (s Shape) Values(column int) []float64 {
	values := make([]float64, len(s.Rows))
	for n, row := range s.Rows {
		values[n] = math.NaN()
		if value, ok := display.Float(row[column]); ok {
			values[n] = value
		}
	}
	return values
}

// Order returns -1 if the rows fall by a column, 1 if they rise, and otherwise 0.
func (s Shape) Order(column int) int {
	values := slices.DeleteFunc(s.Values(column), math.IsNaN)
	switch {
	case slices.IsSortedFunc(values, func(a, b float64) int { return cmp.Compare(b, a) }):
		return -1
	case slices.IsSorted(values):
		return 1
	}
	return 0
}

// Focus returns the measures that were asked about: one, or a few of one kind.
// There must be a measure.
func (s Shape) Focus() []int {
	if s.HasShares() {
		return []int{len(s.Columns) - 1}
	}
	named := slices.DeleteFunc(slices.Clone(s.Measures), func(i int) bool { return !slices.Contains(s.View.Plot, s.Columns[i]) })
	periods := s.PeriodColumns()
	switch {
	case len(periods) > 1 && (len(named) == 0 || slices.Contains(named, periods[0]) && slices.Contains(named, periods[1])):
		return periods
	case len(named) > 0:
		return slices.DeleteFunc(slices.Clone(named), func(i int) bool { return s.Formats[i] != s.Formats[named[0]] })
	case s.TimeAxis() >= 0:
		return s.Measures[:1]
	}
	// The measure that the rows are ranked by is the one that was asked about.
	return []int{s.Measures[max(0, slices.IndexFunc(s.Measures, func(i int) bool { return s.Order(i) < 0 }))]}
}

var periodWord = regexp.MustCompile(`(?i)\b(?:y?(?:19|20)\d\d(?: [01]\d)?|[qh][1-4]|this|last|current|previous|prior|prev|before|after|` +
	`jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b`)

// PeriodColumns returns the measures that are one figure for different periods,
// as revenue_2024 and revenue_2025 are. Of two, the earlier comes first if the
// names tell.
func (s Shape) PeriodColumns() (columns []int) {
	rest := func(i int) string {
		return strings.Join(strings.Fields(periodWord.ReplaceAllString(s.Name(i), "")), " ")
	}
	for _, i := range s.Measures {
		if periodWord.MatchString(s.Name(i)) && (columns == nil || rest(i) == rest(columns[0])) {
			columns = append(columns, i)
		}
	}
	if len(columns) == 2 && isLater(s.Name(columns[0]), s.Name(columns[1])) {
		slices.Reverse(columns)
	}
	return columns
}

var (
	year    = regexp.MustCompile(`(?:19|20)\d\d`)
	present = regexp.MustCompile(`(?i)\b(?:this|current|after)\b`)
	past    = regexp.MustCompile(`(?i)\b(?:previous|prior|prev|before)\b`)
)

func isLater(a, b string) bool {
	return present.MatchString(a) || past.MatchString(b) && !past.MatchString(a) || year.MatchString(b) && year.FindString(a) > year.FindString(b)
}

// Name returns a column's name as words.
func (s Shape) Name(column int) string {
	name := s.Columns[column]
	if strings.ContainsAny(name, "(*+/") || name == "?column?" {
		return "result"
	}
	return strings.ReplaceAll(strings.TrimSuffix(name, "_pct"), "_", " ")
}

var changeWord = regexp.MustCompile(`(?i)change|growth|diff`)

// Cell writes a value of a column for people to read.
func (s Shape) Cell(column int, value any) string {
	isLabel := slices.Contains(s.Dimensions, column)
	number, _ := display.Float(value)
	switch {
	case value == nil && isLabel:
		return "(none)"
	case value == nil:
		return "–"
	case value == "" && isLabel:
		return "(blank)"
	case number > 0 && s.IsPercentage(column) && changeWord.MatchString(s.Columns[column]):
		return "+" + s.Locale.Value(value, s.Formats[column])
	}
	return s.Locale.Value(value, s.Formats[column])
}

// Label is Cell on one line, where a bare number comes with its column's name.
func (s Shape) Label(column int, value any) string {
	const longest = 200
	label := strings.Join(strings.Fields(s.Cell(column, value)), " ")
	if n, isNumber := display.Float(value); isNumber && (n < firstYear || n > lastYear) {
		return s.Name(column) + " " + label
	}
	if len([]rune(label)) > longest {
		return fmt.Sprintf("%.*s…", longest, label)
	}
	return label
}
