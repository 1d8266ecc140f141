package rank

import (
	"slices"
	"strings"

	"footnote/rag/internal/index"
	"footnote/rag/internal/words"
)

// BM25's usual constants.
const (
	saturation   = 1.5
	lengthEffect = 0.75
)

// What else a term earns, as a multiple of its value.
const (
	headingBonus = 0.3
	rowBonus     = 1.0
	pairBonus    = 0.3
)

// The parts of a passage's score, in which the best keyword match counts 1.
const (
	meaningShare   = 0.5
	keyTableBonus  = 1.5
	relevanceBonus = 0.2
	quoteBonus     = 0.6
)

// A match is where a text holds the question's terms.
type match struct {
	counts []int // by a term's place
	pairs  map[[2]int]bool
	// inRow marks the terms of a row whose label is what the question asks for.
	inRow []bool
	// found lists the terms in order, with their positions.
	found  []occurrence
	length int // in terms, figures aside
}

type occurrence struct{ place, position int }

func (m match) hasAll(places []int) bool {
	return len(places) > 0 && !slices.ContainsFunc(places, func(at int) bool { return m.counts[at] == 0 })
}

func (r *Ranking) match(terms string) match {
	m := match{counts: make([]int, len(r.terms)), inRow: make([]bool, len(r.terms)), pairs: map[[2]int]bool{}}
	previous := -1
	var label []int
	for line := range strings.Lines(terms) {
		label = label[:0]
		start, figures := m.length, 0
		for text := range strings.FieldsSeq(line) {
			isFigure := words.IsNumeric(text)
			if isFigure {
				figures++
			} else {
				m.length++
			}
			at, asked := r.place[text]
			if !asked {
				previous = -1
				continue
			}
			m.counts[at]++
			m.found = append(m.found, occurrence{at, m.length})
			if r.pairs[pair(previous, at)] {
				m.pairs[pair(previous, at)] = true
			}
			previous = at
			if !isFigure {
				label = append(label, at)
			}
		}
		if figures >= 2 && 3*len(label) >= 2*(m.length-start) {
			for _, at := range label {
				m.inRow[at] = true
			}
		}
	}
	return m
}

// score fuses keywords and meaning, each relative to the best candidate's.
func (r *Ranking) score(hits []index.Hit) []Result {
	results := make([]Result, len(hits))
	near := rangeOf(hits)
	topScore, topRelevance := 1e-9, map[string]float64{}
	for i, hit := range hits {
		headingTerms, bodyTerms, _ := strings.Cut(hit.Terms, "\n")
		heading, body := r.match(strings.ReplaceAll(headingTerms, words.InHeading(""), "")), r.match(bodyTerms)
		profile := r.profiles[hit.Version]
		relevance := max(r.coverage(profile, heading, body), near.relevance(hit.Similarity))
		if r.isAboutOthers(profile) {
			relevance *= strangerShare
		}
		results[i] = Result{Hit: hit, Score: r.keywordScore(heading, body), Relevance: relevance}
		topScore = max(topScore, results[i].Score*r.weights[hit.Version])
		topRelevance[hit.Version] = max(topRelevance[hit.Version], relevance)
	}
	for i, hit := range hits {
		score, key := results[i].Score/topScore, r.keyTable(hit)
		if hit.Similarity > 0 { // a file still waiting for its vectors is judged by keywords alone
			score += meaningShare * (near.score(hit.Similarity) - score)
		}
		results[i].Score = (score + keyTableBonus*key + relevanceBonus*results[i].Relevance) * r.weights[hit.Version]
		if r.named[hit.Version] { // its key tables bear on whatever a report bears on
			results[i].Relevance = max(results[i].Relevance, min(2*key, 0.6)*topRelevance[hit.Version])
		}
	}
	return results
}

// keywordScore is BM25 with more for headings, row labels and adjacent words.
func (r *Ranking) keywordScore(heading, body match) (score float64) {
	norm := saturation * (1 - lengthEffect + lengthEffect*float64(body.length)/r.meanLength)
	for i, t := range r.terms {
		count := float64(body.counts[i])
		score += t.value * count * (saturation + 1) / (count + norm)
		if heading.counts[i] > 0 {
			score += headingBonus * t.headingValue
		}
		if body.inRow[i] {
			score += rowBonus * t.value
		}
	}
	for _, p := range r.pairList {
		a, b := r.terms[p[0]], r.terms[p[1]]
		if body.pairs[p] {
			score += pairBonus * (a.value + b.value) / 2
		}
		if heading.pairs[p] {
			score += headingBonus * (a.headingValue + b.headingValue) / 2
		}
	}
	return score
}

// keyTable is high for a page of rows whose figures the rest of its document
// keeps quoting. Analysts work from such pages, but often ask for a measure
// that is derived from them and printed nowhere.
func (r *Ranking) keyTable(hit index.Hit) float64 {
	const (
		echoes     = 3  // other pages on which a figure has to recur to count in full
		fewFigures = 10 // so that a handful cannot make a key table
	)
	vocabulary := r.profiles[hit.Version].vocabulary
	rows := rowShare(hit.Text)
	if rows == 0 {
		return 0
	}
	figures, echoed := fewFigures, 0
	for term := range strings.FieldsSeq(hit.Terms) {
		if words.IsNumeric(term) && len(term) >= 4 && !words.IsYear(term) { // shorter ones recur by chance
			figures++
			echoed += min(vocabulary.Passages(index.IDOf(term))-1, echoes)
		}
	}
	return rows * float64(echoed) / float64(echoes*figures)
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

// A similarityRange holds the least and greatest cosine among the candidates.
// Embedding models differ widely in how alike they find unrelated texts, so a
// cosine only means something beside these.
type similarityRange struct{ least, most float64 }

func rangeOf(hits []index.Hit) similarityRange {
	s := similarityRange{least: 1}
	for _, hit := range hits {
		if hit.Similarity > 0 {
			s.least, s.most = min(s.least, hit.Similarity), max(s.most, hit.Similarity)
		}
	}
	return s
}

// score is 1 for the nearest candidate and 0 for the farthest.
func (s similarityRange) score(cosine float64) float64 {
	return 1 - (s.most-cosine)/max(s.most-s.least, 0.05)
}

// relevance measures how far a cosine has come from the farthest candidate's
// towards identity. The first part of that way is chance.
func (s similarityRange) relevance(cosine float64) float64 {
	const chance, certain = 0.2, 0.8
	way := (cosine - s.least) / max(1-s.least, 0.05)
	return min(max((way-chance)/(certain-chance), 0), 1)
}
