package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"footnote/agent/internal/route"
	"footnote/rag"
)

func (p part) relevance() (best float64) {
	for _, passage := range p.passages {
		best = max(best, passage.Relevance)
	}
	return best
}

func (in *inquiry) hasDocuments() bool { return in.options.Library != nil && in.Database == "" }

func (in *inquiry) search(ctx context.Context, text string, hints []string) part {
	p := part{text: text}
	if !in.hasDocuments() || !route.HasSubject(text) {
		return p
	}
	started := time.Now()
	p.passages, p.searchErr = in.options.Library.Search(ctx, in.Who, rag.Query{Text: text, Hints: slices.Concat(hints, in.glossary)})
	var found []string
	for _, passage := range p.passages {
		found = append(found, fmt.Sprintf("%s (%.2f)", place(passage), passage.Relevance))
	}
	if p.searchErr != nil && ctx.Err() == nil {
		in.options.Log.Warn("the documents cannot be searched", "error", p.searchErr)
		p.searchErr = errors.New(`the documents cannot be searched just now; "bot doctor" says why`)
	}
	in.notes.record(Step{Name: "search", Input: text, Output: strings.Join(found, "; ")}, started, p.searchErr)
	return p
}

func place(p rag.Passage) string {
	if p.Page > 0 {
		return fmt.Sprintf("%s, page %d", p.Document, p.Page)
	}
	return p.Document
}
