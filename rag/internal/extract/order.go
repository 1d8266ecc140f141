package extract

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"footnote/rag/internal/words"
)

// A box is a place on a page, in points from the bottom left. The zero box is
// an unknown place.
type box struct{ left, right, bottom, height float64 }

// isLevel reports whether two boxes share a line, as a superscript does too.
func (b box) isLevel(other box) bool {
	overlap := min(b.bottom+b.height, other.bottom+other.height) - max(b.bottom, other.bottom)
	return overlap >= 0.55*min(b.height, other.height) || b.height == 0 || other.height == 0
}

// A line is a word, or words side by side.
type line struct {
	box
	text       string
	hyphenated bool   // its last word goes on in the next line
	inMargin   bool   // at the top or foot of the page
	cells      int    // how many phrases it has, set apart by gaps
	block      *block // the lines above and below it
}

// joinLine makes one line of parts. The longest sets its level and size.
func joinLine(parts []line) line {
	joined := slices.MaxFunc(parts, func(a, b line) int { return cmp.Compare(len(a.text), len(b.text)) })
	texts := make([]string, len(parts))
	joined.cells = 0
	for i, part := range parts {
		texts[i] = part.text
		joined.cells += part.cells
		if part.height > 0 {
			joined.left, joined.right = min(joined.left, part.left), max(joined.right, part.right)
		}
	}
	joined.text, joined.hyphenated = strings.Join(texts, " "), parts[len(parts)-1].hyphenated
	return joined
}

// joinWhere joins each part to the one before it, where they belong together.
func joinWhere(parts []line, together func(before, after line) bool) (lines []line) {
	start := 0
	for i := 1; i <= len(parts); i++ {
		if i == len(parts) || parts[i-1].hyphenated || !parts[i-1].isLevel(parts[i].box) || !together(parts[i-1], parts[i]) {
			lines, start = append(lines, joinLine(parts[start:i])), i
		}
	}
	return lines
}

// readingOrder turns a page's words into lines. It trusts the order in which
// they were drawn, which is nearly always the author's, except for columns and
// tables whose places on the page say otherwise.
func readingOrder(drawn []line) []line {
	phrases := joinWhere(drawn, func(a, b line) bool {
		return a.height == 0 || b.height == 0 || max(b.left-a.right, a.left-b.right) < max(a.height, b.height)
	})
	for i := range phrases {
		phrases[i].cells = 1
	}
	markColumns(stack(phrases))
	lines := joinWhere(phrases, func(a, b line) bool {
		return b.left >= a.left && (a.block == b.block || !a.block.isColumn || !b.block.isColumn)
	})
	return joinRows(gatherColumns(lines))
}

// A block is a stack of phrases, each just below the one before.
type block struct {
	top, bottom, left, right float64
	last                     box
	lines, words, runOn      int // runOn lines start in lower case
	isColumn                 bool
	before                   *block // a column to its right that was drawn first
}

// isProse tells running text from a table's cells and a chart's labels.
func (b *block) isProse() bool { return b.runOn >= 2 && b.runOn*3 >= b.lines && b.words >= 3*b.lines }

// stack puts each phrase in a block, and returns the blocks.
func stack(phrases []line) (blocks []*block) {
	const lookBack = 12
	for i, p := range phrases {
		var own *block
		for _, b := range slices.Backward(blocks[max(len(blocks)-lookBack, 0):]) {
			drop, width := b.last.bottom-p.bottom, b.right-b.left
			aligned := math.Abs(p.left-b.last.left) < 3*p.height && p.right-p.left < 1.5*width+3*p.height
			// A full-width paragraph does not run on into the column below it.
			narrows := drop > 1.5*p.height && p.right-p.left < 0.55*width && len(p.text) > 25
			if drop > p.height/2 && drop < 2.6*p.height && aligned && !narrows {
				own = b
				break
			}
		}
		if own == nil {
			own = &block{top: p.bottom + p.height, left: p.left, right: p.right}
			blocks = append(blocks, own)
		}
		own.last, own.bottom, own.left, own.right = p.box, p.bottom, min(own.left, p.left), max(own.right, p.right)
		own.lines++
		own.words += strings.Count(p.text, " ") + 1
		if startsLower(p.text) {
			own.runOn++
		}
		phrases[i].block = own
	}
	return blocks
}

// markColumns finds blocks of prose that stand side by side.
func markColumns(blocks []*block) {
	const maxColumns = 200
	prose := slices.DeleteFunc(blocks, func(b *block) bool { return !b.isProse() })
	for i, later := range prose[:min(len(prose), maxColumns)] {
		for _, earlier := range prose[:i] {
			overlap := min(earlier.top, later.top) - max(earlier.bottom, later.bottom)
			if overlap < min(earlier.top-earlier.bottom, later.top-later.bottom)/2 || earlier.left < later.right && later.left < earlier.right {
				continue
			}
			earlier.isColumn, later.isColumn = true, true
			if later.right <= earlier.left && later.before == nil {
				later.before = earlier
			}
		}
	}
}

// gatherColumns keeps each column's lines together, and puts the left one first.
func gatherColumns(lines []line) []line {
	type placed struct {
		line
		rank float64
	}
	ranks := map[*block]float64{}
	order := make([]placed, len(lines))
	for i, l := range lines {
		rank, started := ranks[l.block]
		if !started || !l.block.isColumn {
			rank = float64(i)
		}
		if right, ok := ranks[l.block.before]; ok && !started {
			rank = right - 0.01
		}
		ranks[l.block], order[i] = rank, placed{l, rank}
	}
	slices.SortStableFunc(order, func(a, b placed) int { return cmp.Compare(a.rank, b.rank) })
	for i := range order {
		lines[i] = order[i].line
	}
	return lines
}

// joinRows mends tables that were drawn column by column, or with their
// figures apart from their labels.
func joinRows(lines []line) []line {
	const tableRows = 5 // this many mended rows show that the order of drawing means nothing
	levels := levelsOf(lines)
	var mended []int
	for n, level := range levels {
		if len(level) > 1 && slices.ContainsFunc(level, func(i int) bool { return isFigures(lines[i].text) }) {
			mended = append(mended, n)
		}
	}
	if len(mended) < tableRows {
		for _, n := range mended {
			lines[levels[n][0]] = takeRow(lines, levels[n])
		}
		return slices.DeleteFunc(lines, func(l line) bool { return l.text == "" })
	}
	first := mended[0]
	if first > 0 && len(levels[first-1]) > 1 { // its header
		first--
	}
	var table []line
	at := len(lines)
	for _, level := range levels[first : mended[len(mended)-1]+1] {
		at = min(at, slices.Min(level))
		table = append(table, takeRow(lines, level))
	}
	return slices.DeleteFunc(slices.Insert(lines, at, table...), func(l line) bool { return l.text == "" })
}

// levelsOf groups the lines that are not prose by level, from the top down
// and from left to right. It returns their indexes.
func levelsOf(lines []line) (levels [][]int) {
	var cells []int
	for i, l := range lines {
		if l.height > 0 && !l.block.isProse() {
			cells = append(cells, i)
		}
	}
	slices.SortStableFunc(cells, func(a, b int) int { return cmp.Compare(lines[b].bottom, lines[a].bottom) })
	for start, i := 0, 1; i <= len(cells); i++ {
		if i == len(cells) || lines[cells[start]].bottom-lines[cells[i]].bottom > lines[cells[i]].height/3 {
			level := cells[start:i]
			slices.SortStableFunc(level, func(a, b int) int { return cmp.Compare(lines[a].left, lines[b].left) })
			levels, start = append(levels, level), i
		}
	}
	return levels
}

// takeRow returns the lines at the given indexes as one, and empties them.
func takeRow(lines []line, indexes []int) line {
	cells := make([]line, len(indexes))
	for n, i := range indexes {
		cells[n], lines[i] = lines[i], line{}
	}
	return joinLine(cells)
}

func isFigures(text string) bool { return words.IsFigure(text) && !strings.HasSuffix(text, ",") }

func startsLower(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return unicode.IsLower(first)
}
