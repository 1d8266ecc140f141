package sheet

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
)

// mostNotes is how many rows of notes or totals may follow a table.
const mostNotes = 100

// A body reads the rows below a header, and keeps those that are data.
type body struct {
	stream *rowStream
	table  *table
	header *header
	kept   *spool
	// width counts the header's names.
	width int

	// rows counts the rows of data. first is counted in stats last, since it may
	// turn out to be their total, which sets skipFirst.
	rows        int
	first, last *row
	skipFirst   bool
	stats       []*column
	// spellingRoom bounds the texts that all columns remember.
	spellingRoom int
	readings     []reading
	totals       totals
	afterTotal   bool

	// section is the current label, in a table that hasSections.
	section     string
	hasSections bool
	sections    lines
	spilled     lines
	// isRagged is set when a row of data has had fewer cells than the header.
	isRagged bool
}

// lines counts the rows of some kind, and remembers the first.
type lines struct{ first, count int }

func (l *lines) add(line int) { l.first, l.count = earliest(l.first, line), l.count+1 }

func (l *lines) String() string {
	if l.count == 1 {
		return fmt.Sprint("line ", l.first)
	}
	return fmt.Sprintf("line %d and %d more", l.first, l.count-1)
}

// earliest returns the lower of two lines, where zero is none.
func earliest(known, line int) int { return min(cmp.Or(known, line), line) }

func newBody(s *rowStream, t *table, h *header, kept *spool) *body {
	b := &body{stream: s, table: t, header: h, kept: kept, spellingRoom: maxSpellings}
	b.width = (&row{cells: h.names}).filled()
	b.hasSections = b.width > 1 && startsWithSection(s.head(sampleRows))
	b.widen(len(h.names))
	return b
}

// startsWithSection reports whether rows are divided by labels on rows of their own.
func startsWithSection(rows []*row) bool {
	if len(rows) < 2 || !isLabel(rows[0]) {
		return false
	}
	labels := 0
	for i, r := range rows[:len(rows)-1] {
		if isLabel(r) && !rows[i+1].onlyWords() {
			labels++
		}
	}
	return rows[0].spans || labels > 1
}

func isLabel(r *row) bool {
	return r.filled() == 1 && isPresent(r.first()) && (r.spans || r.extent() <= 2 && (r.onlyWords() || isYear(r.first())))
}

func (b *body) widen(width int) {
	for len(b.stats) < width {
		b.stats = append(b.stats, &column{index: len(b.stats), spellings: spellings{room: &b.spellingRoom}})
	}
}

// read stops at the end of the sheet, or before another table.
func (b *body) read(ctx context.Context) error {
	for ctx.Err() == nil && !b.endsAt(0) {
		if n := b.notesAt(0, b.afterTotal); n > 0 {
			b.skipNotes(n)
			continue
		}
		r := b.stream.peek(0)
		if err := b.take(r); err != nil {
			return err
		}
		b.stream.skip(1)
	}
	if err := cmp.Or(ctx.Err(), b.stream.err); err != nil {
		return err
	}
	b.finish()
	return nil
}

func (b *body) skipNotes(n int) {
	notes := b.stream.head(n)
	b.table.note("line %d and below were taken for notes", notes[0].line)
	for _, note := range notes {
		b.header.scale = cmp.Or(b.header.scale, scaleIn(note))
	}
	b.stream.skip(n)
}

// take sorts the next row into data, and what only structures it.
func (b *body) take(r *row) error {
	switch {
	case b.repeatsHeader(r):
		return nil
	case b.width > 1 && (b.hasSections || r.spans) && isLabel(r):
		b.section, b.hasSections = heading(r.first()), true
		b.totals.startGroup()
		if !r.spans {
			b.sections.add(r.line)
		}
		return nil
	case b.stream.delimiter != 0 && r.extent() > len(b.header.names):
		b.spilled.add(r.line)
		return nil
	}
	b.widen(r.extent())
	b.readings = b.readAll(r)
	b.afterTotal = b.totals.isTotal(r, b.readings, func() bool { return b.isLast(1) })
	if b.afterTotal {
		return nil
	}
	isShort := len(r.cells) < b.header.rows[0].extent()
	if isShort && !b.isRagged && b.rows > 1 && b.stream.peek(1) == nil && b.stream.unterminated {
		return fmt.Errorf("it ends in the middle of line %d, so it may be only half written; export it again, or complete that line", r.line)
	}
	b.isRagged = b.isRagged || isShort
	b.totals.add(r, b.readings)
	if b.rows == 0 {
		b.first = r
	} else {
		b.count(r)
	}
	r.section, b.last = b.section, r
	b.rows++
	return b.kept.add(r)
}

func (b *body) repeatsHeader(r *row) bool {
	return b.width > 1 && slices.ContainsFunc(b.header.rows, func(h *row) bool { return slices.Equal(r.cells, h.cells) })
}

func (b *body) readAll(r *row) []reading {
	readings := b.readings[:0]
	for i, cell := range r.cells[:r.extent()] {
		readings = append(readings, read(cell, b.stats[i].isSurelyText()))
	}
	return readings
}

func (b *body) count(r *row) {
	for i := range b.readings {
		b.stats[i].add(r.cells[i], &b.readings[i], r.line)
	}
}

func (b *body) finish() {
	if b.first != nil {
		b.readings = b.readAll(b.first)
		b.skipFirst = b.totals.isLeadingTotal(b.first, b.readings)
	}
	if b.skipFirst {
		b.rows--
	} else if b.first != nil {
		b.count(b.first)
	}
	b.totals.report(b.table)
	if b.sections.count > 0 {
		b.table.doubt("the labels that stand alone (%s) were taken for headings and not for rows; they are in the column section", &b.sections)
	}
	if b.spilled.count > 0 {
		b.table.doubt("rows with more cells than the header (%s) were left out; put quotes around any cell that holds %q", &b.spilled, b.stream.delimiter)
	}
}

// endsAt reports whether the table has ended before the row i places ahead.
// Another starts with words below a gap, where this one has only numbers or dates.
func (b *body) endsAt(i int) bool {
	r := b.stream.peek(i)
	if r == nil {
		return true
	}
	above := b.last
	if i > 0 {
		above = b.stream.peek(i - 1)
	}
	hasGap := r.afterBlank || above != nil && above.afterBlank && above.filled() == 1
	isAfterNotes := i == 0 && above != nil && r.line > above.line+2
	if !hasGap && !isAfterNotes || b.rows < 2 || r.filled() < 2 || !r.onlyWords() || b.repeatsHeader(r) {
		return false
	}
	if below := b.stream.peek(i + 1); below == nil || below.filled() < 2 {
		return false
	}
	for j, c := range b.stats {
		cell := r.at(j)
		if isPresent(cell) && !isMarker(cell) && !strings.ContainsAny(cell, "0123456789") && c.values > 0 && c.values == c.numbers+c.dates {
			return true
		}
	}
	return false
}

// notesAt counts the rows from i places ahead that are notes below the table.
// A row with one cell may be data, unless something sets it apart.
func (b *body) notesAt(i int, afterTotal bool) (n int) {
	r := b.stream.peek(i)
	if b.width < 2 || b.rows == 0 || !isNote(r) {
		return 0
	}
	lacksDelimiters := len(r.cells) == 1 && len(b.last.cells) > 2
	mayBeCutShort := b.stream.unterminated && !strings.Contains(r.first(), " ")
	isApart := r.afterBlank || afterTotal || r.spans || lacksDelimiters && !mayBeCutShort ||
		r.at(0) != "" && r.onlyWords() && isValue(b.last.at(0)) || noteStart.MatchString(r.first())
	if !isApart {
		return 0
	}
	for n < mostNotes && !b.endsAt(i+n) && isNote(b.stream.peek(i+n)) {
		n++
	}
	if !b.endsAt(i + n) {
		return 0
	}
	return n
}

func isNote(r *row) bool {
	filled := r.filled()
	if filled > 2 {
		return false
	}
	first := r.first()
	return filled == 1 && !isNumber(first) && isPresent(first) || strings.HasSuffix(first, ":") && !summaryLabel.MatchString(first)
}

// isLast reports whether only statistics and notes come from i places ahead.
func (b *body) isLast(i int) bool {
	for i < mostNotes && !b.endsAt(i) && summaryLabel.MatchString(b.stream.peek(i).first()) {
		i++
	}
	return b.endsAt(i) || b.notesAt(i, true) > 0
}

// columns returns those that have a name or a value.
func (b *body) columns() (columns []*column) {
	h, taken := b.header, map[string]bool{}
	h.widen(len(b.stats))
	for i, c := range b.stats {
		if c.filled > 0 || h.names[i] != "" {
			c.name, c.remark = uniqueName(h.names[i], fmt.Sprint("column_", i+1), taken), h.remarks[i]
			c.startsFilled = b.first != nil && b.first.at(i) != ""
			c.subtotals = b.totals.chainIn(i)
			columns = append(columns, c)
		}
	}
	if b.hasSections {
		columns = append(columns, &column{index: sectionIndex, name: uniqueName("section", "", taken), remark: "the heading above the row"})
	}
	return columns
}
