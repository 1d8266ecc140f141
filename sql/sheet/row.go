package sheet

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// sampleRows is how far a sheet is read to learn its layout.
const sampleRows = 200

// A row is a line of a sheet, as it was saved.
type row struct {
	line  int
	cells []string
	// section is the label of the section row above it.
	section    string
	afterBlank bool
	// spans is set when a workbook merged its first cell across columns.
	spans bool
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

func (r *row) at(i int) string {
	if i >= len(r.cells) {
		return ""
	}
	return r.cells[i]
}

// filled counts r's cells that hold something.
func (r *row) filled() (n int) {
	for _, cell := range r.cells {
		if cell != "" {
			n++
		}
	}
	return n
}

// extent is how far r's filled cells reach.
func (r *row) extent() int {
	n := len(r.cells)
	for n > 0 && r.cells[n-1] == "" {
		n--
	}
	return n
}

func (r *row) first() string { return cmp.Or(r.cells...) }

func (r *row) onlyWords() bool { return !slices.ContainsFunc(r.cells, isValue) }

// isEmpty also holds for a rule and for a Markdown fence.
func (r *row) isEmpty() bool {
	return !slices.ContainsFunc(r.cells, func(cell string) bool {
		return strings.TrimLeft(cell, "-=") != "" && !strings.HasPrefix(cell, "```")
	})
}

var invisible = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u2007", " ", "\u200b", "", "\u2060", "", "\ufeff", "", "\u00ad", "", "\u200e", "", "\u200f", "")

// tidy removes invisible marks and the space around a cell, and joins accents
// to their letters, as a keyboard does. A figure in full-width digits gets plain ones.
func tidy(cell string) string {
	for i := range len(cell) {
		if cell[i] >= utf8.RuneSelf {
			cell = invisible.Replace(norm.NFC.String(cell))
			if strings.ContainsAny(cell, "０１２３４５６７８９") && isValue(width.Fold.String(cell)) {
				cell = width.Fold.String(cell)
			}
			break
		}
	}
	return strings.TrimFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || r == 0 || r == 0x1a })
}

// A rowStream gives a sheet's rows without the empty ones, and can look ahead.
type rowStream struct {
	// read returns the next row and the line on which it ends, or io.EOF.
	read func() (r *row, lastLine int, err error)
	// delimiter is zero in a workbook, where a cell cannot spill into the next.
	delimiter rune
	// unterminated is set once the text has ended without a line end.
	unterminated bool
	// doubts hold for each table of the sheet.
	doubts []string

	ahead    []*row
	lastLine int
	ended    bool
	err      error
}

// peek returns the row that comes after i others, or nil at the end or an error.
func (s *rowStream) peek(i int) *row {
	for len(s.ahead) <= i && !s.ended {
		r, lastLine, err := s.read()
		switch {
		case errors.Is(err, io.EOF):
			s.ended = true
		case err != nil:
			s.ended, s.err = true, err
		case !r.isEmpty():
			r.afterBlank = r.line > s.lastLine+1
			s.ahead, s.lastLine = append(s.ahead, r), lastLine
		}
	}
	if i >= len(s.ahead) {
		return nil
	}
	return s.ahead[i]
}

// head returns up to n rows, without taking them.
func (s *rowStream) head(n int) []*row {
	s.peek(n - 1)
	return s.ahead[:min(n, len(s.ahead))]
}

// skip takes n rows that have been peeked at.
func (s *rowStream) skip(n int) { s.ahead = slices.Delete(s.ahead, 0, n) }

// A scratch is a file that has no name, where the system allows that, so that
// nothing is left of it however the process ends.
type scratch struct {
	file *os.File
	*bufio.Writer
}

func newScratch(dir string) (scratch, error) {
	file, err := os.CreateTemp(dir, "sheet-*.partial")
	if err != nil {
		return scratch{}, cacheError{err}
	}
	_ = os.Remove(file.Name()) // close tries again
	return scratch{file, bufio.NewWriterSize(file, 64<<10)}, nil
}

func (s scratch) close() {
	_ = s.file.Close() // nothing in it is needed any more
	_ = os.Remove(s.file.Name())
}

// A spool keeps rows on disk between the two passes. Each is its length, then
// its section and cells with spoolSeparator between them.
type spool struct {
	scratch
	record []byte
}

// spoolSeparator is a byte that UTF-8 never has.
const spoolSeparator = "\xff"

func newSpool(dir string) (*spool, error) {
	file, err := newScratch(dir)
	return &spool{scratch: file}, err
}

func (s *spool) add(r *row) error {
	s.record = append(append(s.record[:0], 0, 0, 0, 0), r.section...)
	for _, cell := range r.cells[:r.extent()] {
		s.record = append(append(s.record, spoolSeparator...), cell...)
	}
	binary.LittleEndian.PutUint32(s.record, uint32(len(s.record)-4))
	_, err := s.Write(s.record)
	return inCache(err)
}

// each reads the rows back. The row that it passes is reused.
func (s *spool) each(ctx context.Context, skipFirst bool, use func(*row) error) error {
	if err := s.Flush(); err != nil {
		return cacheError{err}
	}
	in := bufio.NewReaderSize(io.NewSectionReader(s.file, 0, 1<<62), 64<<10)
	var r row
	var length [4]byte
	for n := 0; ctx.Err() == nil; n++ {
		_, err := io.ReadFull(in, length[:])
		if errors.Is(err, io.EOF) {
			return nil
		}
		size := int(binary.LittleEndian.Uint32(length[:]))
		s.record = slices.Grow(s.record[:0], size)[:size]
		if err == nil {
			_, err = io.ReadFull(in, s.record)
		}
		if err != nil {
			return cacheError{err}
		}
		section, cells, _ := strings.Cut(string(s.record), spoolSeparator)
		r.section, r.cells = section, slices.AppendSeq(r.cells[:0], strings.SplitSeq(cells, spoolSeparator))
		if n == 0 && skipFirst {
			continue
		}
		if err := use(&r); err != nil {
			return err
		}
	}
	return ctx.Err()
}
