package agent

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"
	"time"

	"footnote/agent/internal/route"
	"footnote/agent/internal/schema"
	"footnote/llm"
)

// tableVectors remembers the embedding of each table's summary. The summary is
// made from one role's map, so a vector is only reached by those who may see it.
type tableVectors struct {
	mu     sync.Mutex
	byText map[string][]float32
}

// of returns a vector for each text, and embeds only those that are new.
func (t *tableVectors) of(ctx context.Context, embedder llm.Embedder, texts []string) ([][]float32, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	known, missing := make(map[string][]float32, len(texts)), []string{}
	for _, text := range texts {
		if _, seen := known[text]; !seen {
			if known[text] = t.byText[text]; known[text] == nil {
				missing = append(missing, text)
			}
		}
	}
	made, err := embedder.Embed(ctx, missing)
	if err != nil {
		return nil, err
	}
	if t.byText == nil {
		t.byText = map[string][]float32{}
	}
	for i, text := range missing {
		known[text], t.byText[text] = made[i], made[i]
	}
	vectors := make([][]float32, len(texts))
	for i, text := range texts {
		vectors[i] = known[text]
	}
	return vectors, nil
}

// rankByMeaning moves up the tables that are nearest to the question. It leaves
// Fit alone, since no similarity means the same under every embedding model.
func (in *inquiry) rankByMeaning(ctx context.Context, candidates []*route.Candidate) {
	const nearest, bonus = 3, 0.15
	if in.options.Embedder == nil || len(candidates) == 0 {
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
	asked, err := in.options.Embedder.Embed(ctx, []string{in.Text})
	var vectors [][]float32
	if err == nil {
		vectors, err = in.vectors.of(ctx, in.options.Embedder, texts)
	}
	if in.notes.record(Step{Name: "route", Input: "tables by meaning"}, started, err); err != nil {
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
