package agent

import (
	"context"

	"footnote/agent/internal/route"
	"footnote/agent/internal/schema"
)

// planSplit looks for two halves that have different sources.
func (in *inquiry) planSplit(ctx context.Context, v view) (plan, bool) {
	if len(v.databases) < 2 && (!in.hasDocuments() || len(v.databases) == 0) {
		return plan{}, false
	}
	for _, halves := range route.Splits(in.Text) {
		first, ok := in.sourceOf(ctx, v, halves[0], halves[1])
		if !ok {
			continue
		}
		second, ok := in.sourceOf(ctx, v, halves[1], halves[0])
		if !ok || first.db == nil && second.db == nil || first.db != nil && second.db != nil && !areApart(first, second) {
			continue
		}
		return plan{parts: []part{first, second}, why: "The question has two parts. " + first.why() + " " + second.why()}, true
	}
	return plan{}, false
}

// areApart reports whether neither half could be answered by the other's database.
func areApart(a, b part) bool {
	fits := func(db *schema.Database, p part) bool {
		return route.Rank([]*schema.Database{db}, p.text)[0].Fit > p.db.Fit/2
	}
	return !fits(a.db.DB, b) && !fits(b.db.DB, a)
}

// sourceOf routes half of a question. The other half helps the search along.
func (in *inquiry) sourceOf(ctx context.Context, v view, half, other string) (part, bool) {
	if !route.HasSubject(half) {
		return part{}, false
	}
	candidates := route.Rank(v.databases, half)
	if readings := in.compile(candidates, half); len(readings) > 0 && len(readings[0].db.Found) > 0 {
		return in.sqlPart(half, readings[0]), true
	}
	best, ours := candidates[0], ownWords.MatchString(half)
	docs := in.search(ctx, half, []string{other})
	wanted := in.hasDocuments() && !ours && (route.AsksOfDocuments(half) || best.Fit < in.options.Router.Floor && ownWords.MatchString(other))
	if wanted && len(docs.passages) == 0 {
		docs.passages = in.search(ctx, in.Text, nil).passages
	}
	if wanted || !ours && in.prefersDocuments(best, docs) {
		return docs, true
	}
	p := in.sqlPart(half, compiled{db: best})
	p.absent = len(best.Found) == 0 && in.options.Model == nil
	return p, ours || len(best.Found) > 0 && best.Fit >= in.options.Router.Floor
}
