package sheet

import (
	"archive/zip"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html/charset"
)

// maxPartBytes bounds the parts of a workbook that are held in memory whole.
const maxPartBytes = 64 << 20

// A workbook is an xlsx file being read. Its XML is streamed here, because
// excelize gives a cell's type and style only after loading the whole sheet.
type workbook struct {
	parts    map[string]*zip.File // by name in lower case
	room     int64                // what each part may unpack to
	cellRoom int64                // what is left for the text of all cells
	sheets   []sheetPart          // the visible ones
	from1904 bool
	formats  []numberFormat // by style
	strings  sharedStrings
}

type sheetPart struct{ name, part string }

var (
	errNoWorkbook = errors.New("it is not an xlsx workbook, is cut short or has a password; save it as a plain .xlsx or .csv")
	unnamedSheet  = regexp.MustCompile(`(?i)^(sheet|tabelle|feuil|feuille|hoja|foglio|planilha|blad|лист) ?1?$`)
)

func (c *converter) readWorkbook(ctx context.Context, name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	overflow, err := newScratch(c.dir)
	if err != nil {
		return err
	}
	defer overflow.close()
	w, err := openWorkbook(file, overflow)
	if err != nil {
		return err
	}
	sheets := slices.DeleteFunc(w.sheets, w.isEmpty)
	if len(sheets) == 0 {
		return errEmpty
	}
	for _, sheet := range sheets {
		table, origin := sheet.name, sheet.name
		switch {
		case len(sheets) == 1 && (c.inFolder || unnamedSheet.MatchString(sheet.name)):
			table, origin = stem(name), filepath.Base(name)
		case c.inFolder:
			table, origin = stem(name)+" "+sheet.name, filepath.Base(name)+", "+sheet.name
		}
		err := w.withRows(sheet, func(s *rowStream) error { return c.readSheet(ctx, s, table, origin) })
		if err != nil && len(sheets) > 1 {
			err = c.addUnreadable(table, "The sheet "+origin, err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *workbook) isEmpty(sheet sheetPart) bool {
	reader, err := w.openSheet(sheet, nil)
	if err != nil {
		return false // so that the fault is reported
	}
	defer reader.content.Close()
	s := &rowStream{read: reader.next}
	return s.peek(0) == nil && s.err == nil
}

func openWorkbook(file *os.File, overflow scratch) (*workbook, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(file, info.Size())
	if err != nil {
		return nil, errNoWorkbook
	}
	w := &workbook{parts: map[string]*zip.File{}, room: unpackLimit(info.Size()), strings: sharedStrings{overflow: overflow}}
	w.cellRoom = w.room
	for _, part := range archive.File {
		w.parts[strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))] = part
	}
	root, err := w.relations("")
	if err != nil {
		return nil, errNoWorkbook
	}
	main := root.ofType("officeDocument")
	var book struct {
		Properties struct {
			Date1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			ID    string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	related, err := w.relations(main)
	if err != nil || w.decode(main, &book) != nil || len(book.Sheets) == 0 {
		return nil, errNoWorkbook
	}
	w.from1904 = book.Properties.Date1904
	for _, sheet := range book.Sheets {
		for _, r := range related {
			if r.ID == sheet.ID && path.Base(r.Type) == "worksheet" && cmp.Or(sheet.State, "visible") == "visible" {
				w.sheets = append(w.sheets, sheetPart{sheet.Name, r.Target})
			}
		}
	}
	return w, cmp.Or(w.readStyles(related.ofType("styles")), w.readStrings(related.ofType("sharedStrings")))
}

// A relation leads from one part of a workbook to another.
type relation struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

type relations []relation

// relations returns those of a part, with targets from the archive's root.
func (w *workbook) relations(part string) (relations, error) {
	var list struct {
		All relations `xml:"Relationship"`
	}
	dir, name := path.Split(part)
	err := w.decode(dir+"_rels/"+name+".rels", &list)
	for i, r := range list.All {
		if !path.IsAbs(r.Target) {
			r.Target = path.Join(dir, r.Target)
		}
		list.All[i].Target = strings.TrimPrefix(r.Target, "/")
	}
	return list.All, err
}

func (all relations) ofType(kind string) string {
	for _, r := range all {
		if path.Base(r.Type) == kind {
			return r.Target
		}
	}
	return ""
}

func (w *workbook) has(part string) bool { return w.parts[strings.ToLower(part)] != nil }

func (w *workbook) open(part string) (io.ReadCloser, error) {
	if !w.has(part) {
		return nil, errDamaged
	}
	content, err := w.parts[strings.ToLower(part)].Open()
	if err != nil {
		return nil, errDamaged
	}
	return struct {
		io.Reader
		io.Closer
	}{&unpacker{content, w.room}, content}, nil
}

func newDecoder(content io.Reader) *xml.Decoder {
	decoder := xml.NewDecoder(content)
	decoder.CharsetReader = charset.NewReaderLabel
	return decoder
}

// xmlError words a fault in a part, without quoting it.
func xmlError(err error) error {
	if _, ok := errors.AsType[*xml.SyntaxError](err); ok {
		return errDamaged
	}
	return err
}

func (w *workbook) decode(part string, into any) error {
	content, err := w.open(part)
	if err != nil {
		return err
	}
	defer content.Close()
	if newDecoder(io.LimitReader(content, maxPartBytes)).Decode(into) != nil {
		return errDamaged
	}
	return nil
}

// sharedStrings holds a workbook's texts: the first in memory, and the rest on disk.
type sharedStrings struct {
	first    []string
	size     int
	overflow scratch
	ends     []uint32 // of those in overflow
}

func (w *workbook) readStrings(part string) error {
	if !w.has(part) {
		return nil
	}
	content, err := w.open(part)
	if err != nil {
		return err
	}
	defer content.Close()
	decoder := newDecoder(content)
	for {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) {
			return inCache(w.strings.overflow.Flush())
		}
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "si" {
			var item cellContent
			if item, err = readContent(decoder, "si"); err == nil {
				err = w.strings.add(tidy(unescape(item.text)))
			}
		}
		if err != nil {
			return xmlError(err)
		}
	}
}

func (s *sharedStrings) add(text string) error {
	const inMemory, overhead, onDisk, most = 16 << 20, 32, 2 << 30, 30_000_000
	if s.size < inMemory {
		s.first, s.size = append(s.first, text), s.size+len(text)+overhead
		return nil
	}
	if s.ends == nil {
		s.ends = []uint32{0}
	}
	end := s.ends[len(s.ends)-1] + uint32(len(text))
	if end > onDisk || len(s.ends) > most {
		return errors.New("it holds too much text for a workbook; save it as CSV")
	}
	s.ends = append(s.ends, end)
	_, err := s.overflow.WriteString(text)
	return inCache(err)
}

func (s *sharedStrings) at(index string) (string, error) {
	i, err := strconv.Atoi(strings.TrimSpace(index))
	if err != nil || i < 0 || i >= len(s.first)+max(len(s.ends)-1, 0) {
		return "", errDamaged
	}
	if i < len(s.first) {
		return s.first[i], nil
	}
	i -= len(s.first)
	text := make([]byte, s.ends[i+1]-s.ends[i])
	_, err = s.overflow.file.ReadAt(text, int64(s.ends[i]))
	return string(text), inCache(err)
}

// escapedCharacter is how a workbook writes what XML cannot hold, such as _x000D_.
var escapedCharacter = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapedCharacter.ReplaceAllStringFunc(text, func(escape string) string {
		code, _ := strconv.ParseInt(escape[2:6], 16, 32) // the pattern allows only hex digits
		return fmt.Sprintf("%c", code)
	})
}
