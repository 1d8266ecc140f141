package sheet

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/width"

	"footnote/sql/internal/names"
)

// A cellKind is what a cell could be read as.
type cellKind uint8

const (
	blankCell  cellKind = iota
	markerCell          // it stands for a value that is withheld or could not be worked out
	numberCell
	dateCell
	booleanCell
	wordCell
)

// A reading is a cell's kind and, if it has one, its value.
type reading struct {
	kind cellKind
	// byPoint and byComma are its value by each decimal mark, or by the one that fits.
	byPoint, byComma     float64
	fitsPoint, fitsComma bool
	number               number
	date                 date
}

var (
	// blanks mean "no value" among numbers and dates. Among text they may be real.
	blanks = names.NewSet(`- -- – — ? . na n/a n.a. nan null none nil \n 0000-00-00`)
	// marker matches a spreadsheet's error, and what statistics print in place of a figure.
	marker = regexp.MustCompile(`^(?:#[A-Z/0_]+[!?]?|[<>≤≥]=? ?[\d.,]+%?|[\[(]\pL{1,3}[\])]|[xX])$`)
)

func isBlank(cell string) bool {
	if cell != "" && cell[0] >= '1' && cell[0] <= '9' {
		return false
	}
	cell = strings.TrimSuffix(cell, " 00:00:00")
	return cell == "" || len(cell) <= len(time.DateOnly) && blanks[strings.ToLower(cell)]
}

func isPresent(cell string) bool { return !isBlank(cell) }

func isMarker(cell string) bool {
	isText := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	return cell != "" && len(cell) <= 20 && (!strings.ContainsFunc(cell, isText) || marker.MatchString(cell))
}

func isDate(cell string) bool {
	_, ok := parseDate(cell)
	return ok
}

// read works out what a cell could be, unless its column is known to hold text.
func read(cell string, inText bool) (r reading) {
	if inText && cell != "" {
		return reading{kind: wordCell}
	}
	if isBlank(cell) {
		return r
	}
	var ok bool
	if r.date, ok = parseISODate(cell); ok {
		r.kind = dateCell
		return r
	}
	if r.readNumber(cell) {
		return r
	}
	r.date, ok = parseDate(cell)
	switch {
	case ok:
		r.kind = dateCell
	case strings.EqualFold(cell, "true") || strings.EqualFold(cell, "false"):
		r.kind = booleanCell
	case isMarker(cell):
		r.kind = markerCell
	default:
		r.kind = wordCell
	}
	return r
}

func (r *reading) readNumber(cell string) bool {
	point, fitsPoint := parseNumber(cell, '.')
	comma, fitsComma := point, fitsPoint
	if cell[:1] != exact && (strings.Contains(cell, ".") || strings.Contains(cell, ",")) {
		comma, fitsComma = parseNumber(cell, ',')
	}
	switch {
	case !fitsPoint && !fitsComma:
		return false
	case !fitsPoint:
		point = comma
	case !fitsComma:
		comma = point
	}
	r.kind, r.number, r.fitsPoint, r.fitsComma = numberCell, point, fitsPoint, fitsComma
	r.byPoint = point.float()
	r.byComma = r.byPoint
	if comma.digits != point.digits {
		r.byComma = comma.float()
	}
	return true
}

// A cellStats counts how a column's cells can be read. Each line is the first
// that shows something, or zero.
type cellStats struct {
	filled, values, numbers, dates, booleans int

	words, markers lines
	uncalculated   lines
	codes          bool // 007 or 12B: digits that are not a quantity
	fractions      bool
	notSerial      bool
	unit           string
	secondUnit     int
	shownUnits     []string // by a workbook's formats
	needsPoint     int      // 1,234.5
	needsComma     int      // 1.234,5
	eitherMark     int      // 1.234
	commaOnly      bool
	needsDay       int // 31/01/2025
	needsMonth     int // 01/31/2025
	eitherOrder    int // 01/02/2025
	dotted         bool
	clock, zone    bool
	// repeats is set when a cell has been the same as the last filled one above it.
	repeats  bool
	previous string
}

// isSurelyText spares a long column of words the attempts to read them as anything else.
func (s *cellStats) isSurelyText() bool {
	return s.words.count > 5000 && s.words.count > 9*(s.numbers+s.dates)
}

func (s *cellStats) add(cell string, r *reading, line int) {
	if cell == "" {
		return
	}
	s.filled++
	s.repeats, s.previous = s.repeats || cell == s.previous, cell
	switch r.kind {
	case blankCell:
		return
	case markerCell:
		if cell == noResult {
			s.uncalculated.add(line)
		} else {
			s.markers.add(line)
		}
		return
	case numberCell:
		s.addNumber(cell, r, line)
	case dateCell:
		s.addDate(r.date, line)
	case booleanCell:
		s.booleans++
	case wordCell:
		s.words.add(line)
		s.codes = s.codes || !s.isSurelyText() && strings.ContainsAny(cell, "0123456789") && !strings.Contains(cell, " ")
	}
	s.values++
}

func (s *cellStats) addNumber(cell string, r *reading, line int) {
	n, isAmbiguous := r.number, r.byPoint != r.byComma
	switch {
	case !r.fitsComma:
		s.needsPoint = earliest(s.needsPoint, line)
	case !r.fitsPoint:
		s.needsComma = earliest(s.needsComma, line)
	case isAmbiguous:
		s.eitherMark, s.commaOnly = earliest(s.eitherMark, line), s.commaOnly || strings.Contains(cell, ",")
	}
	s.numbers++
	s.codes = s.codes || n.code
	if n.shownUnit != "" && len(s.shownUnits) < 4 && !slices.Contains(s.shownUnits, n.shownUnit) {
		s.shownUnits = append(s.shownUnits, n.shownUnit)
		slices.Sort(s.shownUnits)
	}
	s.notSerial = s.notSerial || n.unit != "" || r.byPoint < firstSerial || r.byPoint > lastSerial
	s.fractions = s.fractions || !isAmbiguous && !n.whole()
	s.unit = cmp.Or(s.unit, n.unit)
	if n.unit != "" && n.unit != s.unit {
		s.secondUnit = earliest(s.secondUnit, line)
	}
}

func (s *cellStats) addDate(d date, line int) {
	s.dates++
	s.clock, s.zone = s.clock || d.clock != 0, s.zone || d.zoned
	if d.ordered {
		return
	}
	dayFirst, byDay := d.resolve(true)
	monthFirst, byMonth := d.resolve(false)
	switch {
	case !byMonth:
		s.needsDay = earliest(s.needsDay, line)
	case !byDay:
		s.needsMonth = earliest(s.needsMonth, line)
	case !dayFirst.Equal(monthFirst):
		s.eitherOrder, s.dotted = earliest(s.eitherOrder, line), d.dotted
	}
}

// The most texts that are remembered of a table and of one column.
const maxSpellings, maxColumnSpellings = 200_000, 20_000

// spellings counts a column's texts, to find those that differ only in case, spacing or a full stop.
type spellings struct {
	counts map[string]*int
	room   *int
}

func (s *spellings) add(text string) {
	const longest = 80
	if count := s.counts[text]; count != nil {
		*count++
		return
	}
	if len(text) > longest || *s.room == 0 || len(s.counts) == maxColumnSpellings {
		return
	}
	if s.counts == nil {
		s.counts = map[string]*int{}
	}
	s.counts[strings.Clone(text)] = new(1)
	*s.room--
}

// variants maps each text to a commoner spelling of it. Short texts and those
// with digits may be codes, in which case matters, so they are only counted.
func (s *spellings) variants() (usual map[string]string, keptApart int) {
	groups := map[string][]string{}
	for text := range s.counts {
		key := strings.ToLower(strings.Join(strings.Fields(strings.TrimSuffix(width.Fold.String(text), ".")), " "))
		groups[key] = append(groups[key], text)
	}
	usual = map[string]string{}
	for key, texts := range groups {
		if len(texts) > 1 && (len(key) < 3 || strings.ContainsAny(key, "0123456789")) {
			keptApart++
			continue
		}
		best := slices.MaxFunc(texts, func(a, b string) int {
			return cmp.Or(*s.counts[a]-*s.counts[b], caseRank(a)-caseRank(b), len(b)-len(a), strings.Compare(b, a))
		})
		for _, text := range texts {
			if text != best {
				usual[text] = best
			}
		}
	}
	return usual, keptApart
}

// caseRank prefers North to NORTH and north.
func caseRank(text string) int {
	if text == strings.ToUpper(text) || text == strings.ToLower(text) {
		return 0
	}
	return 1
}
