package rag

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"footnote/internal/textfile"
	"footnote/rag/internal/extract"
)

// Reading says how files are read. The zero value works.
type Reading struct {
	// CacheDir keeps the compiled PDF engine, which saves seconds at each start.
	CacheDir string
	// Worker is a command that calls [ServeReading]. With it, PDFs and large
	// files are read in child processes, which enforce the time limit.
	Worker []string
}

func (r Reading) reader() *extract.Reader { return extract.NewReader(r.CacheDir, r.Worker) }

// ServeReading reads files for the Library that started this process, which
// talks to it through in and out.
func ServeReading(ctx context.Context, in io.Reader, out io.Writer) error {
	return extract.Serve(ctx, in, out)
}

// Extract returns the text that would be indexed for the file at path, with
// a form feed between pages, and a warning if some pages could not be read.
func (r Reading) Extract(ctx context.Context, path string) (text, warning string, err error) {
	reader := r.reader()
	defer reader.Rest()
	data, err := readFile(path)
	if err != nil {
		return "", "", fmt.Errorf("cannot read %s: %s", path, reason(err))
	}
	document, err := reader.Read(ctx, path, "", data)
	if err != nil {
		return "", "", fmt.Errorf("cannot read %s: %w", path, err)
	}
	texts := make([]string, len(document.Sections))
	for i, section := range document.Sections {
		texts[i] = section.Text + "\n"
	}
	if document.Pages > 0 {
		return strings.Join(texts, "\f"), imagePagesNote(document.ImagePages), nil
	}
	if document.AssumedEncoding {
		warning = textfile.Assumed
	}
	return strings.Join(texts, "\n"), warning, nil
}

func readFile(path string) ([]byte, error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a file; name one document")
	case info.Size() > extract.MaxSize:
		return nil, extract.ErrTooLarge
	}
	return os.ReadFile(path)
}

// reason words an error for a message that already names the file.
func reason(err error) string {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "it does not exist; check the path"
	case errors.Is(err, fs.ErrPermission):
		return "permission is denied; let the bot's user read it"
	}
	if onPath, ok := errors.AsType[*fs.PathError](err); ok {
		return onPath.Err.Error()
	}
	return err.Error()
}

func imagePagesNote(pages []int) string {
	const listed = 10
	var numbers []string
	for _, page := range pages[:min(len(pages), listed)] {
		numbers = append(numbers, strconv.Itoa(page))
	}
	list := strings.Join(numbers, ", ")
	switch {
	case len(pages) == 0:
		return ""
	case len(pages) == 1:
		return "page " + list + " is only an image; run OCR to make it searchable"
	case len(pages) > listed:
		list += fmt.Sprintf(" and %d more", len(pages)-listed)
	}
	return "pages " + list + " are only images; run OCR to make them searchable"
}

// IsDocument reports whether a file's name is that of a document.
func IsDocument(name string) bool { return extract.IsDocument(name) }
