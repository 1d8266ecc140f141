// Package rank decides which documents a question is about, which of their
// passages answer it, and which sentences of those to quote.
package rank

import (
	"cmp"
	"math"
	"slices"

	"footnote/rag/internal/index"
)

const (
	// Documents that weigh at least focusWeight are searched on their own, so
	// that the rest of a large library cannot crowd them out.
	focusWeight = 0.75
	// Candidates are asked for in these numbers, or more for a long list of results.
	focusCandidates = 80
	otherCandidates = 20
)

// A Ranking is one question put to a set of documents.
type Ranking struct {
	*question
	profiles      map[string]*Profile // by version
	weights       map[string]float64
	inFocus, rest []string
	meanLength    float64
}

// New prepares a search of the given documents. No others affect its outcome.
func New(text string, hints []string, profiles []*Profile) *Ranking {
	r := &Ranking{question: parse(text, hints), profiles: make(map[string]*Profile, len(profiles))}
	r.weights = r.focus(profiles)
	var all, focused, length int
	inFocus := make([]int, len(r.terms))
	for _, p := range profiles {
		r.profiles[p.version] = p
		isFocus := r.weights[p.version] >= focusWeight
		all += p.passages
		if isFocus {
			r.inFocus, focused, length = append(r.inFocus, p.version), focused+p.passages, length+p.terms
		} else {
			r.rest = append(r.rest, p.version)
		}
		for i, t := range r.terms {
			count := p.vocabulary.Passages(t.id)
			if t.passages += count; isFocus {
				inFocus[i] += count
			}
		}
	}
	for i, t := range r.terms {
		t.rarity, t.focusRarity = rarity(t.passages, all), rarity(inFocus[i], focused)
	}
	r.meanLength = max(float64(length)/float64(max(focused, 1)), 1)
	return r
}

// rarity is BM25's inverse document frequency.
func rarity(with, all int) float64 {
	return math.Log(1 + (float64(all-with)+0.5)/(float64(with)+0.5))
}

// Probes returns what to ask the index in order to rank limit passages.
func (r *Ranking) Probes(limit int) (probes []index.Probe) {
	if len(r.terms) == 0 || len(r.inFocus) == 0 {
		return nil
	}
	var terms []string
	for i, t := range r.terms {
		if t.passages > 0 && (t.weight > mannerWeight || slices.Contains(r.asked, i)) {
			terms = append(terms, t.text)
		}
	}
	probes = []index.Probe{{Versions: r.inFocus, Terms: terms, Limit: max(focusCandidates, 2*limit)}}
	if len(r.rest) > 0 {
		probes = append(probes, index.Probe{Versions: r.rest, Terms: terms, Limit: max(otherCandidates, limit)})
	}
	return probes
}

// A Result is a ranked passage. Its Text may be only the best part of the hit's.
type Result struct {
	index.Hit
	Excerpt          string
	Score, Relevance float64
}

// Best returns up to limit of the hits that reach the floor, best first.
func (r *Ranking) Best(hits []index.Hit, limit int, floor float64) []Result {
	results := r.score(hits)
	slices.SortFunc(results, func(a, b Result) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Number, b.Number), cmp.Compare(a.Version, b.Version))
	})
	var best []Result
	for _, result := range results {
		if len(best) == limit {
			break
		}
		if result.Relevance < floor || slices.ContainsFunc(best, func(b Result) bool { return r.repeats(b.Hit, result.Hit) }) {
			continue
		}
		best = append(best, result)
	}
	for i := range best {
		best[i].Text, best[i].Excerpt = r.quote(best[i].Passage)
	}
	return best
}

// repeats is true of two parts of one page, and of one page in copies of a file.
func (r *Ranking) repeats(a, b index.Hit) bool {
	if a.Version == b.Version {
		return a.Page > 0 && a.Page == b.Page
	}
	return a.Text == b.Text && slices.Equal(r.profiles[a.Version].vocabulary, r.profiles[b.Version].vocabulary)
}
