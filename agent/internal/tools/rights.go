package tools

import (
	"context"
	"slices"
	"strings"

	"footnote/internal/answer"
)

// MayRead reports whether the asker may see all of an answer's evidence today.
func (t *Tools) MayRead(ctx context.Context, a answer.Answer) bool {
	return !slices.ContainsFunc(a.Queries, func(q answer.Query) bool { return t.Check(ctx, q.Database, q.SQL) != nil }) &&
		!slices.ContainsFunc(a.Citations, func(c answer.Citation) bool { return !t.mayReadDocument(c) && !t.mayReadEntry(ctx, c) })
}

func (t *Tools) mayReadDocument(c answer.Citation) bool {
	return t.config.Library != nil && t.config.Library.MayRead(t.question.Who, c.Source, c.Document)
}

// mayReadEntry reports whether the asker would be shown the same catalog entry.
func (t *Tools) mayReadEntry(ctx context.Context, c answer.Citation) bool {
	name, ok := strings.CutPrefix(c.Document, catalogOf)
	if !ok {
		return false
	}
	s, err := t.config.Sources.Named(name)
	if err != nil {
		return false
	}
	db, err := s.View(ctx, t.question.Who, 0)
	if err != nil {
		return false
	}
	entry, ok := db.Entry(c.Heading)
	return ok && entry.Text == c.Quote
}
