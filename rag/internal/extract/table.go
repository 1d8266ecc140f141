package extract

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"footnote/rag/internal/words"
)

// The limits on cells that span rows or columns.
const (
	maxSpan        = 50
	maxRepeatedLen = 100
)

// A grid collects a table's rows. A cell that spans rows is repeated in each,
// so that every row reads on its own and keeps its columns.
type grid struct {
	rows [][]string
	// lastRow holds, for each column, the last row that a cell above reaches.
	lastRow [maxSpan]int
}

func (g *grid) startRow() { g.rows = append(g.rows, nil) }

func (g *grid) add(text string, columns, rows int) {
	g.fill()
	row := len(g.rows) - 1
	for range min(max(columns, 1), maxSpan) {
		if column := len(g.rows[row]); column < maxSpan {
			g.lastRow[column] = row + max(rows, 1) - 1
		}
		g.rows[row], text = append(g.rows[row], text), ""
	}
}

// fill adds the cells that reach down to the next places of the current row.
func (g *grid) fill() {
	row := len(g.rows) - 1
	for row > 0 && len(g.rows[row]) < maxSpan && g.lastRow[len(g.rows[row])] >= row {
		g.rows[row] = append(g.rows[row], g.above())
	}
}

// above returns the cell over the next place of the current row.
func (g *grid) above() string {
	row := len(g.rows) - 1
	column := len(g.rows[row])
	if row == 0 || column >= len(g.rows[row-1]) {
		return ""
	}
	return words.Clip(g.rows[row-1][column], maxRepeatedLen)
}

// repeatHeaders gives a table that goes on from the page before its header again.
func repeatHeaders(pages [][]line) {
	for n := 1; n < len(pages); n++ {
		at := slices.IndexFunc(pages[n], func(l line) bool { return !l.inMargin || l.cells > 1 })
		if at < 0 || !pages[n][at].isDataRow() {
			continue
		}
		first := pages[n][at]
		header := slices.Clone(headerAbove(pages[n-1], first))
		for i := range header {
			header[i].height, header[i].bottom = first.height, first.bottom+1.2*first.height*float64(len(header)-i)
		}
		pages[n] = slices.Insert(pages[n], at, header...)
	}
}

// headerAbove returns the header of the table with which page ends, if next
// lines up with its last row.
func headerAbove(page []line, next line) []line {
	const mostLabels, mostHeaderLines = 2, 3 // labels are lines of one cell between rows
	end := len(page) - 1
	for end >= 0 && page[end].inMargin && !page[end].isDataRow() {
		end--
	}
	if end < 0 || !page[end].isDataRow() || math.Abs(page[end].right-next.right) > 3*next.height || math.Abs(page[end].left-next.left) > 3*next.height {
		return nil
	}
	for labels := 0; end >= 0 && labels <= mostLabels; end-- {
		if page[end].isHeader() {
			start := end
			for start > 0 && end-start+1 < mostHeaderLines && page[start-1].isHeader() {
				start--
			}
			return page[start : end+1]
		}
		labels++
		if page[end].isDataRow() {
			labels = 0
		}
	}
	return nil
}

func (l line) isHeader() bool {
	return l.cells > 1 && words.IsHeader(l.text)
}

func (l line) isDataRow() bool {
	return l.cells > 1 && strings.ContainsFunc(l.text, unicode.IsDigit) && !l.isHeader()
}
