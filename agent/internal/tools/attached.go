package tools

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"footnote/internal/access"
	"footnote/internal/answer"
	"footnote/rag"
)

// attachFiles adds the question's files to its sources. One that cannot be read counts as down.
func (t *Tools) attachFiles(ctx context.Context) {
	if t.SQL.attached != nil || len(t.question.Files) == 0 {
		return
	}
	t.SQL.attached, t.SQL.unreadable = map[string]bool{}, map[string]error{}
	for _, file := range t.question.Files {
		opened, err := t.config.Files.Open(ctx, file)
		switch {
		case err != nil:
			t.SQL.unreadable[file.Name] = fmt.Errorf("the file %s cannot be read: %w", file.Name, err)
		case opened.Library != nil:
			t.Docs.libraries = append(t.Docs.libraries, opened.Library)
		default:
			t.SQL.attached[opened.Source.Name()] = true
			t.config.Sources = append(slices.Clip(t.config.Sources), opened.Source)
		}
	}
}

// IsAttached reports whether a database is a file of this conversation.
func (d *Databases) IsAttached(database string) bool { return d.attached[database] }

// Files names those that were attached to this conversation.
func (t *Tools) Files() (names []string) {
	for _, file := range t.question.Files {
		names = append(names, file.Name)
	}
	return names
}

// markAttached notes on a query of an attached file under which rights it ran,
// since the guard cannot be asked about it once the file is out of reach.
func (d *Databases) markAttached(q *answer.Query) {
	if d.IsAttached(q.Database) {
		q.Attachment = rightsDigest(d.question.Who)
	}
}

func rightsDigest(who access.Principal) string {
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(who.Rights())))
}

// libraries are the configured documents, followed by each attached one.
type libraries []*rag.Library

func (all libraries) Documents(ctx context.Context, who access.Principal) (documents []rag.Document, err error) {
	for _, l := range slices.Backward(all) {
		own, err := l.Documents(ctx, who)
		if err != nil {
			return nil, err
		}
		documents = append(documents, own...)
	}
	return documents, nil
}

func (all libraries) FindDocuments(ctx context.Context, who access.Principal, text string) (documents []rag.Document, err error) {
	for _, l := range slices.Backward(all) {
		own, err := l.FindDocuments(ctx, who, text)
		if err != nil {
			return nil, err
		}
		documents = append(documents, own...)
	}
	return documents, nil
}

// Search fails with rag.ErrNotFound only if no library has the document that q names.
func (all libraries) Search(ctx context.Context, who access.Principal, q rag.Query) (passages []rag.Passage, err error) {
	if len(all) == 1 {
		return all[0].Search(ctx, who, q)
	}
	var notFound []error
	most := 0
	for _, l := range slices.Backward(all) {
		own, err := l.Search(ctx, who, q)
		if errors.Is(err, rag.ErrNotFound) {
			notFound = append(notFound, err)
		} else if err != nil {
			return nil, err
		}
		passages, most = append(passages, own...), max(most, len(own))
	}
	if len(notFound) == len(all) {
		return nil, notFound[len(all)-1]
	}
	slices.SortStableFunc(passages, func(a, b rag.Passage) int { return cmp.Compare(b.Relevance, a.Relevance) })
	return passages[:min(len(passages), max(most, rag.DefaultTopK)+len(all)-1)], nil
}

func (all libraries) Read(ctx context.Context, who access.Principal, name string, pages ...int) (document rag.Document, passages []rag.Passage, err error) {
	for _, l := range slices.Backward(all) {
		document, passages, err = l.Read(ctx, who, name, pages...)
		if !errors.Is(err, rag.ErrNotFound) {
			break
		}
	}
	return document, passages, err
}
