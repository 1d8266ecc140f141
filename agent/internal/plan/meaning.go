package plan

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"footnote/agent/internal/route"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/task"
	"footnote/agent/internal/xslices"
	"footnote/internal/answer"
	"footnote/llm"
)

// A vectorCache holds the embedding of each table's summary. The summary is
// made from one role's view, so a vector is only reached by those who may see it.
type vectorCache struct{ byText sync.Map }

// get returns a vector for each text, and embeds only those that are new. Two
// first questions may both embed them, so that neither waits for the other.
func (c *vectorCache) get(ctx context.Context, embedder llm.Embedder, texts []string) ([][]float32, error) {
	var missing []string
	for _, text := range texts {
		if _, ok := c.byText.Load(text); !ok {
			missing = append(missing, text)
		}
	}
	missing = xslices.SortedSet(missing)
	made, err := embedder.Embed(ctx, missing)
	if err != nil {
		return nil, err
	}
	for i, text := range missing {
		c.byText.Store(text, made[i])
	}
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		vector, _ := c.byText.Load(text)
		vectors[i], _ = vector.([]float32)
	}
	return vectors, nil
}

// rankByMeaning moves up the tables that are nearest to the question. It leaves
// Fit alone, since no similarity means the same under every embedding model.
func (r *Router) rankByMeaning(ctx context.Context, t *task.Task, candidates []*route.Candidate) {
	const nearest, bonus = 3, 0.15
	if r.Embedder == nil || len(candidates) == 0 {
		return
	}
	type neighbour struct {
		db         *route.Candidate
		table      *schema.Table
		similarity float64
	}
	var neighbours []neighbour
	var texts []string
	for _, c := range candidates {
		for _, table := range c.DB.Tables {
			neighbours, texts = append(neighbours, neighbour{db: c, table: table}), append(texts, table.Noun()+": "+table.Summary())
		}
	}
	started := time.Now()
	asked, err := r.Embedder.Embed(ctx, []string{t.Subject()})
	var vectors [][]float32
	if err == nil {
		vectors, err = r.vectors.get(ctx, r.Embedder, texts)
	}
	t.Trace.Record(answer.Step{Name: "route", Input: "tables by meaning"}, started, err)
	if err != nil {
		return
	}
	for i := range neighbours {
		neighbours[i].similarity = cosine(asked[0], vectors[i])
	}
	slices.SortStableFunc(neighbours, func(a, b neighbour) int { return cmp.Compare(b.similarity, a.similarity) })
	for place, n := range neighbours[:min(nearest, len(neighbours))] {
		if n.similarity > 0 {
			n.db.Suggest(n.table, 1/float64(place+1))
			n.db.Score += (1 - n.db.Score) * bonus / float64(place+1)
		}
	}
	slices.SortStableFunc(candidates, func(a, b *route.Candidate) int { return cmp.Compare(b.Score, a.Score) })
}

func cosine(a, b []float32) float64 {
	var ab, aa, bb float32
	for i := range min(len(a), len(b)) {
		ab, aa, bb = ab+a[i]*b[i], aa+a[i]*a[i], bb+b[i]*b[i]
	}
	return float64(ab) / max(math.Sqrt(float64(aa*bb)), 1e-12)
}
