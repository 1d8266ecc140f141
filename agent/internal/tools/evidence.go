package tools

import (
	"fmt"
	"slices"
	"strings"

	"footnote/agent/internal/check"
	"footnote/agent/internal/schema"
	"footnote/internal/answer"
	"footnote/rag"
)

// Evidence is all that an answer may rest on, numbered from 1.
type Evidence []*Item

// An Item is one piece of evidence: a result, a passage or a catalog entry.
type Item struct {
	N       int
	Result  *Result
	Passage *rag.Passage
	Entry   *answer.Citation
	// Shown is as much of it as a model has been shown, and so may quote.
	Shown check.Source
}

// Add numbers item, and returns it. One that is there already keeps its number.
func (e *Evidence) Add(item *Item) *Item {
	i := slices.IndexFunc(*e, item.isSame)
	if i >= 0 {
		return (*e)[i]
	}
	item.N = len(*e) + 1
	*e = append(*e, item)
	return item
}

func (item *Item) isSame(other *Item) bool {
	switch {
	case item.Passage != nil && other.Passage != nil:
		a, b := item.Passage, other.Passage
		return a.Source == b.Source && a.Document == b.Document && a.Page == b.Page && a.Text == b.Text
	case item.Entry != nil && other.Entry != nil:
		return *item.Entry == *other.Entry
	}
	return item.Result != nil && item.Result == other.Result
}

// Item returns the item with number n, or nil.
func (e Evidence) Item(n int) *Item {
	if n < 1 || n > len(e) {
		return nil
	}
	return e[n-1]
}

// Results returns the results among the items.
func (e Evidence) Results() (results []*Result) {
	for _, item := range e {
		if item.Result != nil {
			results = append(results, item.Result)
		}
	}
	return results
}

// Shown returns what a model has been shown, in the form that the check reads.
func (e Evidence) Shown() (sources []check.Source) {
	for _, item := range e {
		if item.Shown.N > 0 {
			sources = append(sources, item.Shown)
		}
	}
	return sources
}

// catalogOf comes before the database's name in the Document of a catalog's citation.
const catalogOf = "catalog of "

// CiteEntry returns the citation of a catalog entry, without a number.
func CiteEntry(db *schema.Database, entry schema.Entry) answer.Citation {
	return answer.Citation{Source: "catalog", Document: catalogOf + db.Name, Heading: entry.Place, Quote: entry.Text}
}

// IsCatalog reports whether c cites a catalog, and not a document.
func IsCatalog(c answer.Citation) bool {
	return c.Source == "catalog" && strings.HasPrefix(c.Document, catalogOf)
}

// Place names where a passage stands.
func Place(p rag.Passage) string {
	if p.Page > 0 {
		return fmt.Sprintf("%s, page %d", p.Document, p.Page)
	}
	return p.Document
}
