package sheet

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	sheetColumns = 16384 // the most that a workbook can have
	// noResult stands for a formula that was saved without its result. It reads as an error.
	noResult = "#UNCALCULATED!"
)

// A sheetReader streams the rows of one worksheet.
type sheetReader struct {
	book    *workbook
	content io.ReadCloser
	decoder *xml.Decoder
	line    int
	// merges are those not yet reached, from the top, and open those that span the current row.
	merges, open []merge
}

// A merge is a cell that spans others. Columns count from 0, and rows from 1.
type merge struct {
	left, top, right, bottom int
	text                     string
}

func (w *workbook) openSheet(sheet sheetPart, merges []merge) (*sheetReader, error) {
	content, err := w.open(sheet.part)
	if err != nil {
		return nil, err
	}
	return &sheetReader{book: w, content: content, decoder: newDecoder(content), merges: merges}, nil
}

func (w *workbook) withRows(sheet sheetPart, use func(*rowStream) error) error {
	merges, err := w.findMerges(sheet)
	if err != nil {
		return err
	}
	reader, err := w.openSheet(sheet, merges)
	if err != nil {
		return err
	}
	defer reader.content.Close()
	return use(&rowStream{read: reader.next})
}

var mergeTag = regexp.MustCompile(`^(?:\w+:)?mergeCell\s+ref=["']([A-Z]+\d+):([A-Z]+\d+)`)

// findMerges scans for the merged cells, which are listed after the rows. That
// takes a tenth of the time of parsing.
func (w *workbook) findMerges(sheet sheetPart) (merges []merge, err error) {
	const most = 1_000_000
	content, err := w.open(sheet.part)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	tags := bufio.NewReaderSize(content, 64<<10)
	for {
		tag, err := tags.ReadSlice('<')
		if errors.Is(err, io.EOF) {
			slices.SortFunc(merges, func(a, b merge) int { return a.top - b.top })
			return merges, nil
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, err
		}
		if !bytes.Contains(tag, []byte("mergeCell")) || len(merges) == most {
			continue
		}
		if found := mergeTag.FindSubmatch(tag); found != nil {
			var m merge
			m.left, m.top = parseReference(string(found[1]))
			m.right, m.bottom = parseReference(string(found[2]))
			merges = append(merges, m)
		}
	}
}

// parseReference reads B3 as column 1 of row 3.
func parseReference(reference string) (column, line int) {
	digits := strings.TrimLeft(reference, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	for _, letter := range reference[:len(reference)-len(digits)] {
		column = min(column*26+int(letter-'A')+1, sheetColumns+1)
	}
	return column - 1, atoi(digits)
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (s *sheetReader) next() (*row, int, error) {
	r, column := &row{}, -1
	for {
		token, err := s.decoder.RawToken()
		if errors.Is(err, io.EOF) && r.line > 0 {
			return nil, 0, errDamaged
		}
		if err != nil {
			return nil, 0, xmlError(err)
		}
		switch element := token.(type) {
		case xml.StartElement:
			switch element.Name.Local {
			case "row":
				s.line = max(s.line+1, atoi(attribute(element, "r")))
				r.line = s.line
			case "c":
				stated, _ := parseReference(attribute(element, "r"))
				column = max(column+1, stated)
				if err := s.readCell(element, r, column); err != nil {
					return nil, 0, xmlError(err)
				}
			}
		case xml.EndElement:
			if element.Name.Local == "row" {
				s.fillMerged(r)
				return r, r.line, nil
			}
		}
	}
}

// readCell writes a value as text that reads back one way only.
func (s *sheetReader) readCell(element xml.StartElement, r *row, column int) error {
	content, err := readContent(s.decoder, "c")
	if err != nil || column >= sheetColumns {
		return errDamaged
	}
	text := content.text
	switch kind := attribute(element, "t"); {
	case text == "" && content.isFormula && (kind != "str" || !content.hasValue):
		text = noResult
	case text == "":
		return nil
	case kind == "s":
		text, err = s.book.strings.at(text)
	case kind == "b":
		text = strconv.FormatBool(text != "0" && text != "false")
	case kind == "" || kind == "n":
		text = s.book.number(text, atoi(attribute(element, "s")))
	default:
		text = tidy(unescape(text))
	}
	s.book.cellRoom -= int64(len(text) + column - len(r.cells) + 1)
	if s.book.cellRoom < 0 { // one shared string, or one far column, can be named any number of times
		return errTooPacked
	}
	r.set(column, text)
	return err
}

func (r *row) set(i int, cell string) {
	for len(r.cells) <= i {
		r.cells = append(r.cells, "")
	}
	r.cells[i] = cell
}

// cellContent is what stands within a cell or a shared string.
type cellContent struct {
	text                string
	isFormula, hasValue bool
}

// readContent reads to the end of an element. It leaves out phonetic guides.
func readContent(decoder *xml.Decoder, element string) (content cellContent, err error) {
	var text []byte
	isText, isPhonetic := false, false
	for len(text) <= maxRowBytes {
		token, err := decoder.RawToken()
		if err != nil {
			return content, errDamaged
		}
		switch token := token.(type) {
		case xml.StartElement:
			name := token.Name.Local
			isText, isPhonetic = name == "v" || name == "t", isPhonetic || name == "rPh"
			content.isFormula, content.hasValue = content.isFormula || name == "f", content.hasValue || isText
		case xml.CharData:
			if isText && !isPhonetic {
				text = append(text, token...)
			}
		case xml.EndElement:
			if token.Name.Local == element {
				content.text = string(text)
				return content, nil
			}
			isText, isPhonetic = false, isPhonetic && token.Name.Local != "rPh"
		}
	}
	return content, errDamaged
}

// fillMerged repeats a label down the rows that its cell spans. A number is
// left in the first, or it would be counted twice.
func (s *sheetReader) fillMerged(r *row) {
	for len(s.merges) > 0 && s.merges[0].top <= r.line {
		m := s.merges[0]
		s.merges = s.merges[1:]
		if m.top == r.line && m.left >= 0 && r.at(m.left) != "" {
			m.text = r.at(m.left)
			r.spans = r.spans || m.right > m.left && r.filled() == 1
			s.open = append(s.open, m)
		}
	}
	s.open = slices.DeleteFunc(s.open, func(m merge) bool {
		return m.bottom < r.line || m.left != m.right || strings.HasPrefix(m.text, exact) && !isYear(m.text)
	})
	for _, m := range s.open {
		r.set(m.left, m.text)
	}
}
