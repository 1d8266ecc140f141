package rag

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"footnote/internal/access"
	"footnote/rag/internal/index"
)

// ErrNotFound is matched by the error for a name that fits no document or
// several, and for a page that a document lacks. The error's text says what to
// ask for instead. A document that is closed to the asker does not exist.
var ErrNotFound = errors.New("no such document or page")

type notFoundError string

func (e notFoundError) Error() string      { return string(e) }
func (notFoundError) Is(target error) bool { return target == ErrNotFound }

// A Document is a file that can be searched.
type Document struct {
	Source string
	Path   string // below the source's folder, with forward slashes
	Title  string
	Date   string // 2024, 2024-03 or 2024-03-31, when the document says
	Pages  int    // 0 for unpaged formats
	Parts  int    // the numbered sections of an unpaged format; 0 for others
}

func (e *entry) document() Document {
	d := Document{Source: e.source.Name, Path: e.name, Title: e.title, Date: e.Date, Pages: e.Pages}
	if e.Pages == 0 {
		d.Parts = e.Passages
	}
	return d
}

func (e *entry) passage(p index.Passage) Passage {
	passage := Passage{
		Source: e.source.Name, Document: e.name, Title: e.title, Date: e.Date,
		URL: e.source.link(e.name, p.Page), Page: p.Page, Heading: p.Heading, Text: p.Text,
	}
	if e.Pages == 0 {
		passage.Part = p.Number + 1
	}
	return passage
}

// Documents lists what who may read, by source and path.
func (l *Library) Documents(ctx context.Context, who access.Principal) ([]Document, error) {
	entries, err := l.catalog.readable(ctx, who)
	if err != nil {
		return nil, fmt.Errorf("cannot list the documents: %w", err)
	}
	documents := documentsOf(entries)
	slices.SortFunc(documents, func(a, b Document) int {
		return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Path, b.Path))
	})
	return documents, nil
}

// FindDocuments lists the documents that who may read and whose names, titles
// or subjects match text, best first.
func (l *Library) FindDocuments(ctx context.Context, who access.Principal, text string) ([]Document, error) {
	entries, err := l.catalog.readable(ctx, who)
	if err != nil {
		return nil, fmt.Errorf("cannot list the documents: %w", err)
	}
	return documentsOf(matching(entries, text)), nil
}

func documentsOf(entries []*entry) []Document {
	documents := make([]Document, len(entries))
	for i, e := range entries {
		documents[i] = e.document()
	}
	return documents
}

// Read returns a document and the given pages of it, whole and in order, or
// all of them if none is given. In a document without pages the numbers are
// those of its parts. A page that is only an image has no Text.
//
// The name is a path, with or without its source in front, or anything else
// that fits one document only: a file name, a title, or words of these.
func (l *Library) Read(ctx context.Context, who access.Principal, name string, pages ...int) (Document, []Passage, error) {
	l.replacing.RLock()
	defer l.replacing.RUnlock()
	entries, err := l.catalog.readable(ctx, who)
	if err != nil {
		return Document{}, nil, fmt.Errorf("cannot list the documents: %w", err)
	}
	e, err := named(entries, name)
	if err != nil {
		return Document{}, nil, err
	}
	all, err := l.pagesOf(ctx, e)
	if err != nil {
		return Document{}, nil, fmt.Errorf("cannot read %s: %w", e.name, err)
	}
	if len(pages) == 0 {
		return e.document(), all, nil
	}
	var chosen []Passage
	for _, number := range slices.Compact(slices.Sorted(slices.Values(pages))) {
		if number >= 1 && number <= len(all) {
			chosen = append(chosen, all[number-1])
		}
	}
	if len(chosen) == 0 { // a range may run past the end
		unit := "pages"
		if e.Pages == 0 {
			unit = "parts"
		}
		return Document{}, nil, notFoundError(fmt.Sprintf("%s has only %s 1 to %d", e.name, unit, len(all)))
	}
	return e.document(), chosen, nil
}

// pagesOf returns a document's pages or parts. A long page is stored in pieces.
func (l *Library) pagesOf(ctx context.Context, e *entry) ([]Passage, error) {
	stored, err := l.index.Passages(ctx, e.Version)
	if err != nil {
		return nil, err
	}
	if len(stored) < e.Passages {
		l.catalog.invalidate()
		return nil, errors.New("it has just changed; try again")
	}
	pages := make([]Passage, e.Pages)
	for i := range pages {
		pages[i] = e.passage(index.Passage{Page: i + 1})
	}
	for _, p := range stored {
		switch {
		case p.Page < 1 || p.Page > e.Pages:
			pages = append(pages, e.passage(p))
		case pages[p.Page-1].Text == "":
			pages[p.Page-1] = e.passage(p)
		default:
			pages[p.Page-1].Text += "\n" + p.Text
		}
	}
	return pages, nil
}
