package rank

import (
	"strings"

	"footnote/rag/internal/index"
	"footnote/rag/internal/words"
)

// BM25's usual constants.
const (
	saturation   = 1.2
	lengthEffect = 0.75
)

// A match is where a passage holds the question's terms.
type match struct {
	counts    []int // by a term's place
	inHeading []bool
	pairs     map[[2]int]bool
	length    int
}

func (r *Ranking) match(terms string) match {
	m := match{counts: make([]int, len(r.terms)), inHeading: make([]bool, len(r.terms)), pairs: map[[2]int]bool{}}
	heading, _, _ := strings.Cut(terms, "\n")
	for text := range strings.FieldsSeq(heading) {
		if at, ok := r.place[text]; ok {
			m.inHeading[at] = true
		}
	}
	previous := -1
	for text := range strings.FieldsSeq(terms) {
		m.length++
		at, ok := r.place[text]
		if !ok {
			previous = -1
			continue
		}
		m.counts[at]++
		if pair := [2]int{previous, at}; previous >= 0 && r.pairs[pair] {
			m.pairs[pair] = true
		}
		previous = at
	}
	return m
}

func (r *Ranking) score(hits []index.Hit) []Result {
	results := make([]Result, len(hits))
	for i, hit := range hits {
		m := r.match(hit.Terms)
		results[i] = Result{Hit: hit, Score: r.keywordScore(hit, m) * r.weights[hit.Version], Relevance: r.relevance(hit, m)}
	}
	return results
}

func (r *Ranking) keywordScore(hit index.Hit, m match) (score float64) {
	norm := saturation * (1 - lengthEffect + lengthEffect*float64(m.length)/r.meanLength)
	for i, t := range r.terms {
		count := float64(m.counts[i])
		score += t.weight * t.focusRarity * count * (saturation + 1) / (count + norm)
		if m.inHeading[i] {
			score += 0.5 * t.weight * t.focusRarity
		}
	}
	if r.wantsFigure {
		score *= 1 + 0.5*rowShare(hit.Text)
	}
	return score
}

func rowShare(text string) float64 {
	rows, lines := 0, 1
	for line := range strings.Lines(text) {
		if words.IsRow(line) {
			rows++
		}
		if line != "\n" {
			lines++
		}
	}
	return float64(rows) / float64(lines)
}

func (r *Ranking) relevance(hit index.Hit, m match) float64 {
	var covered, all float64
	matched := 0
	for _, at := range r.asked {
		t := r.terms[at]
		weight := 1 + t.rarity
		all += weight
		if m.counts[at] > 0 || r.profiles[hit.Version].label[t.text] {
			covered += weight
			matched++
		}
	}
	if matched == 1 && len(r.asked) > 1 {
		covered *= 0.4
	}
	return covered / all
}
