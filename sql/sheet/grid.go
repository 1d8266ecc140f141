package sheet

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const (
	maxFileBytes = 128 << 20
	maxColumns   = 2000 // SQLite's own limit
	// sampleRows is how far a file is read to learn its layout.
	sampleRows = 200
)

// A grid is a sheet's rows as they were saved, without the blank ones.
type grid struct {
	name string
	rows []row
	// delimiter is zero in a workbook, where a cell cannot spill into the next.
	delimiter rune
}

type row struct {
	line       int
	cells      []string
	afterBlank bool
}

// exact starts a cell that a workbook stored as a number. Its decimal mark is a
// point, whatever the text around it uses. A second one comes before the unit
// that the cell's format shows, if any.
const exact = "\x00"

// cutExact splits a cell that a workbook stored as a number. It leaves any other as it is.
func cutExact(cell string) (text, shownUnit string, ok bool) {
	text, ok = strings.CutPrefix(cell, exact)
	if ok {
		text, shownUnit, _ = strings.Cut(text, exact)
	}
	return text, shownUnit, ok
}

func (r row) at(i int) string {
	if i >= len(r.cells) {
		return ""
	}
	return r.cells[i]
}

// filled counts r's cells that hold something.
func (r row) filled() (n int) {
	for _, cell := range r.cells {
		if cell != "" {
			n++
		}
	}
	return n
}

// extent is how far r's filled cells reach.
func (r row) extent() int {
	n := len(r.cells)
	for n > 0 && r.cells[n-1] == "" {
		n--
	}
	return n
}

func (r row) first() string { return cmp.Or(r.cells...) }

// add appends a row unless it is blank, a rule or a Markdown fence. lastLine is
// where the row before it ended.
func (g *grid) add(line, lastLine int, cells []string) bool {
	if !slices.ContainsFunc(cells, func(cell string) bool { return strings.Trim(cell, "-=") != "" && !strings.HasPrefix(cell, "```") }) {
		return false
	}
	g.rows = append(g.rows, row{line: line, cells: cells, afterBlank: line > lastLine+1})
	return true
}

// tidy removes the space and invisible marks around a cell, and joins accents
// to their letters, as a keyboard does.
func tidy(cell string) string {
	return strings.TrimFunc(norm.NFC.String(cell), func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune("\x00\x1a\uFEFF\u200B", r)
	})
}

var unnamedSheet = regexp.MustCompile(`(?i)^(sheet|tabelle|feuil|feuille|hoja|foglio|planilha|blad|лист) ?1?$`)

func readTables(path string, options Options) ([]*table, error) {
	read := readDelimited
	if strings.HasPrefix(strings.ToLower(filepath.Ext(path)), ".xls") {
		read = readWorkbook
	}
	grids, err := read(path)
	if err != nil {
		return nil, err
	}
	grids = slices.DeleteFunc(grids, func(g *grid) bool { return len(g.rows) == 0 })
	if len(grids) == 0 {
		return nil, errors.New("it is empty; it needs a row of column names, then the data")
	}
	if only := grids[0]; len(grids) == 1 && (only.name == "" || unnamedSheet.MatchString(only.name)) {
		only.name = strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	}
	tables, taken := make([]*table, len(grids)), map[string]bool{}
	for i, g := range grids {
		tables[i], err = newTable(g, options)
		if err != nil && len(grids) > 1 {
			return nil, fmt.Errorf("sheet %s: %w", g.name, err)
		} else if err != nil {
			return nil, err
		}
		tables[i].name = uniqueName(g.name, "sheet", taken)
	}
	return tables, nil
}

var reservedPrefix = regexp.MustCompile(`(?i)^(sqlite)_`)

// uniqueName makes a name that SQLite accepts and an access pattern can match.
func uniqueName(name, fallback string, taken map[string]bool) string {
	words := strings.FieldsFunc(name, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	name = strings.ReplaceAll(strings.TrimRight(strings.Join(words, " "), "."), ". ", " ")
	name = cmp.Or(reservedPrefix.ReplaceAllString(strings.ReplaceAll(name, ".", "_"), "$1 "), fallback)
	unique := name
	for n := 2; taken[strings.ToLower(unique)]; n++ {
		unique = fmt.Sprintf("%s_%d", name, n)
	}
	taken[strings.ToLower(unique)] = true
	return unique
}

// commonest returns the count that occurs most, the larger on a tie.
func commonest(tally map[int]int) (value, times int) {
	for v, n := range tally {
		if n > times || n == times && v > value {
			value, times = v, n
		}
	}
	return value, times
}
