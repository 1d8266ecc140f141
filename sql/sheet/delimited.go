package sheet

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"footnote/internal/textfile"
)

// Excel reads a first line such as sep=; as naming the delimiter.
var declaredDelimiter = regexp.MustCompile(`(?i)^"?sep=([,;|\t])"?[,;\t ]*\n`)

func readDelimited(path string) ([]*grid, error) {
	text, err := textfile.Read(path, maxFileBytes)
	if errors.Is(err, textfile.ErrBinary) || strings.HasPrefix(text, "PK\x03\x04") || strings.Contains(text, "\x00") {
		return nil, errors.New("it is not text; if it is a workbook, its name must end in .xlsx")
	} else if err != nil {
		return nil, err
	}
	g := &grid{}
	if declared := declaredDelimiter.FindStringSubmatch(text); declared != nil {
		g.delimiter, text = rune(declared[1][0]), text[len(declared[0])-1:]
	} else {
		g.delimiter = findDelimiter(text)
	}
	reader, lastLine := newReader(text, g.delimiter), 0
	for {
		start := reader.InputOffset()
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return []*grid{g}, nil
		} else if err != nil {
			return nil, err
		}
		line, _ := reader.FieldPos(0)
		written := strings.Trim(text[start:reader.InputOffset()], "\n")
		if runsOn(written, g.delimiter, cells) {
			return nil, fmt.Errorf("line %d opens a quote that does not close where its cell ends; close it, and double any quote within", line)
		}
		for i, cell := range cells {
			cells[i] = unwrap(tidy(cell))
		}
		if g.add(line, lastLine, cells) {
			lastLine = line + strings.Count(written, "\n")
		}
	}
}

// newReader forgives a stray quote, as in 12" single.
func newReader(text string, delimiter rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = delimiter, -1, true
	reader.TrimLeadingSpace = delimiter != '\t'
	return reader
}

// runsOn reports whether a forgiven quote has swallowed other cells or lines.
func runsOn(record string, delimiter rune, cells []string) bool {
	if !strings.Contains(record, `"`) || !strings.ContainsAny(strings.Join(cells, ""), "\n"+string(delimiter)) {
		return false
	}
	strict := newReader(record, delimiter)
	strict.LazyQuotes = false
	_, err := strict.Read()
	return errors.Is(err, csv.ErrQuote)
}

// unwrap undoes ="007", by which exports keep a spreadsheet from dropping zeros.
func unwrap(cell string) string {
	if len(cell) > 2 && strings.HasPrefix(cell, `="`) && strings.HasSuffix(cell, `"`) {
		return cell[2 : len(cell)-1]
	}
	return cell
}

// findDelimiter picks the one that cuts the most rows into equally many cells.
// The comma comes last, being the likeliest to stand within a cell.
func findDelimiter(text string) rune {
	best, bestRows, bestWidth := ',', 0, 0
	for _, delimiter := range "\t;|," {
		reader, widths, total := newReader(text, delimiter), map[int]int{}, 0
		for ; total < sampleRows; total++ {
			cells, err := reader.Read()
			if err != nil {
				break
			}
			if len(cells) > 1 {
				widths[len(cells)]++
			}
		}
		width, rows := commonest(widths)
		if rows > bestRows && rows >= min(2, total) || rows > 0 && rows == bestRows && width > 2*bestWidth {
			best, bestRows, bestWidth = delimiter, rows, width
		}
	}
	return best
}
