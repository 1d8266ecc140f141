package sheet

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"footnote/internal/textfile"
)

const (
	maxTextBytes = 8 << 30
	// maxPacking is how many times its size a file may unpack to, past the first packingFloor bytes.
	maxPacking, packingFloor = 50, 256 << 20
	maxRowBytes              = 8 << 20
	sampleBytes              = 256 << 10
)

// Excel reads a first line such as sep=; as naming the delimiter.
var declaredDelimiter = regexp.MustCompile(`(?i)^"?sep=([,;|\t])"?[,;\t ]*\n`)

func (c *converter) readDelimited(ctx context.Context, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	declared, err := textfile.Named(c.options.Encoding)
	if err != nil {
		return err
	}
	content, err := unpack(file)
	if err != nil {
		return err
	}
	encoding, assumed, err := textfile.Choose(content, declared)
	if err != nil {
		return err
	}
	if content, err = unpack(file); err != nil {
		return err
	}
	s, err := newDelimitedStream(textfile.NewReader(content, encoding))
	if err != nil {
		return err
	}
	if assumed {
		s.doubts = []string{textfile.Assumed}
	}
	if s.peek(0) == nil && s.err == nil {
		return errEmpty
	}
	return c.readSheet(ctx, s, stem(path), filepath.Base(path))
}

// unpack reads a file from its start, through gzip if its name says so.
func unpack(file *os.File) (io.Reader, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > maxTextBytes {
		return nil, fmt.Errorf("it is larger than %d GB; load it into a database server or Trino", maxTextBytes>>30)
	}
	content := io.NewSectionReader(file, 0, info.Size())
	if !isGzip(file.Name()) {
		return content, nil
	}
	unpacked, err := gzip.NewReader(bufio.NewReader(content))
	if err != nil {
		return nil, errors.New("it is not a gzip file; take .gz off its name")
	}
	return &unpacker{unpacked, unpackLimit(info.Size())}, nil
}

func unpackLimit(size int64) int64 { return min(maxTextBytes, packingFloor+maxPacking*size) }

// An unpacker bounds what a packed file gives, and words its faults.
type unpacker struct {
	io.Reader
	room int64
}

var (
	errDamaged   = errors.New("it is damaged or cut short; save or export it again")
	errTooPacked = fmt.Errorf("it unpacks to more than %d times its size or %d GB; save it as plain CSV", maxPacking, maxTextBytes>>30)
)

func (u *unpacker) Read(p []byte) (int, error) {
	n, err := u.Reader.Read(p)
	u.room -= int64(n)
	_, onDisk := errors.AsType[*fs.PathError](err)
	switch {
	case u.room < 0:
		return n, errTooPacked
	case err != nil && !errors.Is(err, io.EOF) && !onDisk:
		return n, errDamaged
	}
	return n, err
}

func newDelimitedStream(text io.Reader) (*rowStream, error) {
	buffered := bufio.NewReaderSize(text, sampleBytes)
	sample, err := buffered.Peek(sampleBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if bytes.HasPrefix(sample, []byte("PK\x03\x04")) || bytes.Count(bytes.TrimRight(sample, "\x00\x1a"), []byte{0}) > 2+len(sample)/1000 {
		return nil, errors.New("it is not text; if it is a workbook, its name must end in .xlsx")
	}
	s := &rowStream{}
	if declared := declaredDelimiter.FindSubmatch(sample); declared != nil {
		s.delimiter = rune(declared[1][0])
		_, _ = buffered.Discard(len(declared[0]) - 1) // it has been peeked at
	} else {
		s.delimiter = findDelimiter(string(sample))
	}
	source := &recorder{reader: buffered}
	reader := newReader(source, s.delimiter)
	s.read = func() (*row, int, error) {
		cells, err := reader.Read()
		if err != nil {
			return nil, 0, err
		}
		line, _ := reader.FieldPos(0)
		written := source.take(reader.InputOffset())
		s.unterminated = !bytes.HasSuffix(written, []byte("\n"))
		written = bytes.Trim(written, "\n")
		if runsOn(written, s.delimiter, cells) {
			return nil, 0, fmt.Errorf("line %d opens a quote that does not close where its cell ends; close it, and double any quote within", line)
		}
		for i, cell := range cells {
			cells[i] = unwrap(tidy(strings.ReplaceAll(cell, "\x00", "")))
		}
		return &row{line: line, cells: cells}, line + bytes.Count(written, []byte("\n")), nil
	}
	return s, nil
}

// A recorder keeps what was read until it is taken, to show how a row was written.
type recorder struct {
	reader io.Reader
	kept   bytes.Buffer
	taken  int64
}

func (r *recorder) Read(p []byte) (int, error) {
	if r.kept.Len() > maxRowBytes {
		return 0, fmt.Errorf("a row is longer than %d MB; look for a quote that does not close", maxRowBytes>>20)
	}
	n, err := r.reader.Read(p)
	r.kept.Write(p[:n])
	return n, err
}

func (r *recorder) take(until int64) []byte {
	n := until - r.taken
	r.taken = until
	return r.kept.Next(int(n))
}

// newReader forgives a stray quote, as in 12" single.
func newReader(text io.Reader, delimiter rune) *csv.Reader {
	reader := csv.NewReader(text)
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = delimiter, -1, true
	reader.TrimLeadingSpace = delimiter != '\t'
	return reader
}

// runsOn reports whether a forgiven quote has swallowed other cells or lines.
func runsOn(record []byte, delimiter rune, cells []string) bool {
	if !bytes.Contains(record, []byte(`"`)) {
		return false
	}
	holdsBreak := func(cell string) bool { return strings.ContainsRune(cell, delimiter) || strings.Contains(cell, "\n") }
	holdsQuote := func(cell string) bool { return strings.Contains(cell, `"`) }
	isPaired := bytes.Count(record, []byte(`"`))%2 == 0 && !slices.ContainsFunc(cells, holdsQuote)
	if isPaired || !slices.ContainsFunc(cells, holdsBreak) {
		return false
	}
	strict := newReader(bytes.NewReader(record), delimiter)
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
		reader, widths, total := newReader(strings.NewReader(text), delimiter), map[int]int{}, 0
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

// commonest returns the count that occurs most, the larger on a tie.
func commonest(tally map[int]int) (value, times int) {
	for v, n := range tally {
		if n > times || n == times && v > value {
			value, times = v, n
		}
	}
	return value, times
}
