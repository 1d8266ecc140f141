package rank

import (
	"cmp"
	"math"
	"slices"

	"footnote/rag/internal/words"
)

// IsLabelled reports whether the document's title, subject, year and path hold
// all of terms, and there are some.
func (p *Profile) IsLabelled(terms []string) bool {
	return len(terms) > 0 && !slices.ContainsFunc(terms, func(term string) bool { return !p.label[term] })
}

// ByLabel returns the places of the profiles whose titles, subjects or paths
// match text, best first. If text names a subject, they are all of that
// subject's documents, so that a reader sees which editions there are.
func ByLabel(text string, profiles []*Profile) (places []int) {
	q := parse(text, nil)
	weights := q.focus(profiles)
	scores := make([]float64, len(profiles))
	hasWord := make([]bool, len(profiles)) // a year alone matches too much
	onlyFigures := !slices.ContainsFunc(q.terms, func(t *term) bool { return !words.IsNumeric(t.text) })
	for _, t := range q.terms {
		var labelled []int
		for i, p := range profiles {
			if p.label[t.text] {
				labelled = append(labelled, i)
			}
		}
		for _, i := range labelled {
			scores[i] += math.Log(1 + float64(len(profiles))/float64(len(labelled)))
			hasWord[i] = hasWord[i] || onlyFigures || !words.IsYear(t.text)
		}
	}
	top := 0.0
	for i := range profiles {
		if hasWord[i] {
			top = max(top, scores[i])
		}
	}
	for i, p := range profiles {
		isClose := hasWord[i] && scores[i] >= top/2
		if len(q.named) > 0 {
			isClose = hasWord[i] && scores[i] == top && len(p.subject) == 0
		}
		if q.named[p.version] || isClose {
			places = append(places, i)
		}
	}
	slices.SortStableFunc(places, func(a, b int) int {
		return cmp.Compare((1+scores[b])*weights[profiles[b].version], (1+scores[a])*weights[profiles[a].version])
	})
	return places
}
