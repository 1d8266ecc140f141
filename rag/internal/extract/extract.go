// Package extract reads the text of documents, page by page or section by
// section, and works out what each document is.
package extract

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"
)

// The limits on one file.
const (
	MaxSize     = 256 << 20
	MaxPages    = 10_000
	MaxTime     = 5 * time.Minute
	maxUnpacked = 256 << 20 // the XML of a docx or pptx
	maxText     = 64 << 20
)

// A Document is the text of a file, and what it says about itself.
type Document struct {
	Title   string
	Subject string // the company or body that it is about, or from
	Date    string // 2024, 2024-03 or 2024-03-31
	Kind    string // one of the kinds of [KindsIn]
	Pages   int    // 0 for unpaged formats
	// Sections are the pages, including empty ones, or else the stretches
	// between headings.
	Sections []Section
	// ImagePages have pictures and no text.
	ImagePages []int
	// AssumedEncoding is set when the text was not Unicode, and nothing said what it was.
	AssumedEncoding bool
}

// A Section is a page, or the text from one heading to the next.
type Section struct {
	Page    int
	Heading string
	// Text has an empty line between paragraphs and one line for each row of
	// a table.
	Text string
}

// An Unreadable is the reason why a file's content cannot be used. Reading
// the same bytes again would not help.
type Unreadable string

func (u Unreadable) Error() string { return string(u) }

const (
	errEncrypted   Unreadable = "it is encrypted; save a copy without the password"
	errNoTextLayer Unreadable = "it has no text layer, like a scan; run OCR on it first, for example with ocrmypdf"
	errEmpty       Unreadable = "it holds no text"
	errDamaged     Unreadable = "it is damaged, or is not what its name says; save or download it again"
)

// The limits as reasons.
var (
	ErrTooLarge  = Unreadable(fmt.Sprintf("it is larger than the limit of %d MB; split it", MaxSize>>20))
	errTooLong   = Unreadable(fmt.Sprintf("it has more than the limit of %d pages; split it", MaxPages))
	errTooSlow   = Unreadable(fmt.Sprintf("reading it took longer than the limit of %.0f minutes; split it", MaxTime.Minutes()))
	errTooPacked = Unreadable(fmt.Sprintf("it unpacks to more than the limit of %d MB; split it", maxUnpacked>>20))
	errTooWordy  = Unreadable(fmt.Sprintf("it holds more than the limit of %d MB of text; split it", maxText>>20))
)

type format int

const (
	formatPDF format = iota + 1
	formatOffice
	formatHTML
	formatMarkdown
	formatText
	formatConvertible // a document, but not one that can be read
)

var formats = map[string]format{
	".pdf": formatPDF, ".docx": formatOffice, ".docm": formatOffice, ".pptx": formatOffice, ".pptm": formatOffice,
	".html": formatHTML, ".htm": formatHTML, ".xhtml": formatHTML,
	".md": formatMarkdown, ".markdown": formatMarkdown, ".mdx": formatMarkdown,
	".txt": formatText, ".text": formatText, ".rst": formatText,
	".doc": formatConvertible, ".ppt": formatConvertible, ".odt": formatConvertible, ".odp": formatConvertible,
	".rtf": formatConvertible, ".epub": formatConvertible, ".pages": formatConvertible,
}

func formatOf(name string) format { return formats[strings.ToLower(filepath.Ext(name))] }

// IsDocument reports whether the named file is worth reading, or worth saying
// that it cannot be read. Pictures, data and programs are neither.
func IsDocument(name string) bool { return formatOf(name) != 0 }

// A Reader reads documents. It is safe for concurrent use.
type Reader struct {
	cacheDir string
	children workers
}

// NewReader returns a Reader that keeps the compiled PDF engine in cacheDir.
// With a worker command, which must call [Serve], PDFs and large files are
// read in child processes, so that one that hangs can be stopped.
func NewReader(cacheDir string, worker []string) *Reader {
	return &Reader{cacheDir: cacheDir, children: workers{command: worker}}
}

// Rest ends idle child processes. The Reader stays usable.
func (r *Reader) Rest() { r.children.rest() }

// Read returns the document in data, or an [Unreadable].
func (r *Reader) Read(ctx context.Context, name, encoding string, data []byte) (*Document, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, MaxTime, errTooSlow)
	defer cancel()
	read, req := parse, request{CacheDir: r.cacheDir, Name: name, Encoding: encoding, Data: data}
	if len(r.children.command) > 0 && (req.isPDF() || len(data) > smallFile) {
		read = r.children.read
	}
	draft, err := read(ctx, req)
	if err != nil {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		return nil, err
	}
	return draft.finish()
}

// smallFile is a size that any parser but the PDF engine gets through quickly.
const smallFile = 32 << 10

// A request is a file to read.
type request struct {
	CacheDir, Name, Encoding string
	Data                     []byte
}

// isPDF looks at the content too, since downloads are often misnamed.
func (r request) isPDF() bool {
	return formatOf(r.Name) == formatPDF || bytes.HasPrefix(r.Data, []byte("%PDF-"))
}

func parse(ctx context.Context, req request) (*draft, error) {
	name, data := req.Name, req.Data
	named := formatOf(name)
	switch {
	case len(data) == 0:
		return nil, errEmpty
	case named == formatConvertible:
		return nil, Unreadable(fmt.Sprintf("%s files are not read; save it as PDF, docx or pptx", filepath.Ext(name)))
	case req.isPDF():
		return readPDF(ctx, req.CacheDir, data)
	case named == formatOffice:
		return readOffice(data)
	case named == 0:
		return nil, Unreadable("only PDF, docx, pptx, HTML, Markdown and text files are read; list tables under databases")
	case len(data) > maxText:
		return nil, errTooWordy
	}
	text, assumed, err := decode(data, req.Encoding, named == formatHTML)
	var read *draft
	switch {
	case err != nil:
	case named == formatHTML:
		read, err = readHTML(text)
	case named == formatMarkdown:
		read, err = readMarkdown(text)
	default:
		read = readText(text)
	}
	if err != nil {
		return nil, err
	}
	read.AssumedEncoding = assumed
	return read, nil
}

// A draft is what a format's reader found. Its fields are exported for the
// way back from a child process.
type draft struct {
	Document
	// Cover holds the first lines, from which the document is described.
	Cover []coverLine
	// Declared is the title in the file's properties, which is often stale.
	Declared string
}

type coverLine struct {
	Text string
	Size float64 // of the type, relative to the body's
}

func (d *draft) finish() (*Document, error) {
	size := 0
	for _, section := range d.Sections {
		size += len(section.Text)
	}
	switch {
	case size > maxText:
		return nil, errTooWordy
	case size > 0:
		d.describe()
		return &d.Document, nil
	case len(d.ImagePages) > 0:
		return nil, errNoTextLayer
	}
	return nil, errEmpty
}

// asUnreadable blames the file for an error that gives no better reason.
func asUnreadable(err error) Unreadable {
	if reason, ok := errors.AsType[Unreadable](err); ok {
		return reason
	}
	return errDamaged
}
