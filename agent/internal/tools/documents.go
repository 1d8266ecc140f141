package tools

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"footnote/agent/internal/english"
	"footnote/internal/answer"
	"footnote/rag"
)

const (
	mostPagesRead      = 6
	mostDocumentsNamed = 8
)

// Documents are those that the readers of a question may read.
type Documents struct {
	*binding
	libraries libraries
	// WordsOnly is as in rag.Query, for every search.
	WordsOnly bool
}

// Exist reports whether the question may be looked up in documents.
func (d *Documents) Exist() bool { return len(d.libraries) > 0 && d.question.Database == "" }

// List lists those that the asker may read.
func (d *Documents) List(ctx context.Context) ([]rag.Document, error) {
	if !d.Exist() {
		return nil, nil
	}
	return d.libraries.Documents(ctx, d.question.Who)
}

// Search returns passages, best first, and leaves no evidence. Its error may be
// shown to the asker.
func (d *Documents) Search(ctx context.Context, q rag.Query) ([]rag.Passage, error) {
	if !d.Exist() {
		return nil, nil
	}
	started := time.Now()
	q.WordsOnly = d.WordsOnly
	passages, err := d.libraries.Search(ctx, d.question.Who, q)
	err = d.publicError(ctx, err)
	found := make([]string, len(passages))
	for i, p := range passages {
		found[i] = fmt.Sprintf("%s (%.2f)", Place(p), p.Relevance)
	}
	d.trace.Record(answer.Step{Name: "search", Input: q.Text, Output: strings.Join(found, "; ")}, started, err)
	return passages, err
}

// publicError hides why the index is down, which may name its host.
func (d *Documents) publicError(ctx context.Context, err error) error {
	switch {
	case err == nil || ctx.Err() != nil:
		return err
	case errors.Is(err, rag.ErrNotFound):
		return argumentError(err.Error())
	}
	d.config.Log.Warn("the documents cannot be searched", "error", err)
	return errors.New(`the documents cannot be searched just now; "bot doctor" says why`)
}

func (t *Tools) searchDocuments(ctx context.Context, c Call) output {
	passages, err := t.Docs.Search(ctx, rag.Query{Text: c.Query, Document: c.Document, Floor: rag.NoFloor})
	out := output{items: passageItems(passages), err: err}
	if err != nil {
		return out
	}
	if len(passages) == 0 {
		out.text = "No passage has these words.\n"
	}
	if c.Document == "" {
		// The search has just read the same list, so this seldom fails, and then costs only a hint.
		named, _ := t.Docs.libraries.FindDocuments(ctx, t.question.Who, c.Query)
		if len(named) > 0 {
			out.text += "Documents whose names match:\n" + ListDocuments(named[:min(len(named), mostDocumentsNamed)])
		}
	}
	return out
}

func (t *Tools) readDocument(ctx context.Context, c Call) output {
	numbers, err := parsePages(c.Pages)
	if err != nil {
		return output{err: err}
	}
	document, pages, err := t.Docs.libraries.Read(ctx, t.question.Who, c.Document, numbers...)
	if err != nil {
		return output{err: t.Docs.publicError(ctx, err)}
	}
	out := output{text: ListDocuments([]rag.Document{document}), items: passageItems(pages[:min(len(pages), mostPagesRead)])}
	if len(pages) > mostPagesRead {
		out.text += fmt.Sprintf("One call reads at most %d pages.\n", mostPagesRead)
	}
	return out
}

// parsePages reads a list such as "3-5, 9". It stops one past the most that are read.
func parsePages(list string) (pages []int, err error) {
	for span := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == ';' }) {
		from, to, isRange := strings.Cut(strings.ReplaceAll(span, "–", "-"), "-")
		if !isRange {
			to = from
		}
		first, badFirst := strconv.Atoi(strings.TrimSpace(from))
		last, badLast := strconv.Atoi(strings.TrimSpace(to))
		if badFirst != nil || badLast != nil || first < 1 || last < first {
			return nil, argumentError(`pages must be numbers from 1, as in "3-5, 9"`)
		}
		for page := first; page <= last && len(pages) <= mostPagesRead; page++ {
			pages = append(pages, page)
		}
	}
	return pages, nil
}

func passageItems(passages []rag.Passage) []*Item {
	items := make([]*Item, len(passages))
	for i := range passages {
		items[i] = &Item{Passage: &passages[i]}
	}
	return items
}

// ListDocuments writes a line for each document, for a model.
func ListDocuments(documents []rag.Document) string {
	var text strings.Builder
	for _, d := range documents {
		length := fmt.Sprintf("%d pages", d.Pages)
		if d.Pages == 0 {
			length = fmt.Sprintf("%d parts", d.Parts)
		}
		fmt.Fprintf(&text, "%s: %s (%s)\n", english.OneLine(d.Path), english.OneLine(fmt.Sprintf("%.80s %s", d.Title, d.Date)), length)
	}
	return text.String()
}

// Sources lists the sets of documents that the asker may read.
func (d *Documents) Sources(ctx context.Context) (sources []answer.Source) {
	documents, err := d.List(ctx)
	if err != nil {
		return []answer.Source{{Name: "documents", Kind: answer.RouteDocs, Contents: []string{}, Examples: []string{}, Down: true}}
	}
	for _, document := range documents {
		if len(sources) == 0 || sources[len(sources)-1].Name != document.Source {
			sources = append(sources, answer.Source{Name: document.Source, Kind: answer.RouteDocs, Examples: []string{}})
		}
		last := &sources[len(sources)-1]
		last.Contents = append(last.Contents, document.Path)
		if len(last.Examples) == 0 && document.Title != "" {
			last.Examples = []string{"What does the document “" + document.Title + "” say?"}
		}
	}
	return sources
}
