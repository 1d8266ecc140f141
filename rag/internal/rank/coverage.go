package rank

import (
	"slices"
	"strings"

	"footnote/rag/internal/words"
)

const (
	// Terms belong to one thought if they lie within a stretch this many times
	// as long as the question. Others on the page count for scatteredShare.
	stretch        = 6
	scatteredShare = 0.5
	// loneShare is what remains of a match that rests on one word, or on names
	// and years alone, when the question has more to it.
	loneShare = 0.35
	// Missing importance beyond enough counts for surplusShare.
	enough, surplusShare = 20, 0.25
	// strangerShare is what remains when the question is about someone else.
	strangerShare = 0.2
)

// coverage is the share of the question, weighted by rarity, that a passage
// and the label of its document account for.
func (r *Ranking) coverage(p *Profile, heading, body match) float64 {
	together := r.densest(body)
	var covered, all, missing float64
	var topics, topicsFound, found, scattered int
	for _, at := range r.asked {
		t := r.terms[at]
		isName := slices.Contains(r.naming, t)
		share := 0.0
		switch {
		case together[at], heading.counts[at] > 0, p.label[t.text], isName && r.named[p.version], r.namesAnother(p, t):
			share = 1
			found++
		case body.counts[at] > 0:
			share = scatteredShare
			scattered++
		}
		if !isName && !words.IsYear(t.text) {
			topics++
			if share > 0 {
				topicsFound++
			}
		}
		covered, all = covered+share*t.importance(), all+t.importance()
		missing = max(missing, (1-share)*t.importance())
	}
	// A hint that is found whole stands in for a word that is not.
	if missing > 0 && slices.ContainsFunc(r.hints, body.hasAll) {
		covered, found, topicsFound = covered+missing, found+1, topicsFound+1
	}
	// Two words of a short question share many a page by chance.
	if len(r.asked) > 3 {
		found += scattered
	}
	if found < min(2, len(r.asked)) || topicsFound < min(1, topics) {
		covered *= loneShare
	}
	// No passage repeats every word of a long question, so beyond about four
	// telling words, those that are missing count for less.
	if spare := max(covered, enough); all > spare {
		all = spare + (all-spare)*surplusShare
	}
	return covered / all
}

// isAboutOthers reports whether the question names someone of whom a document
// has never heard. One company's figure is no answer about another. A capital
// alone is weak evidence, so it only counts against a company's own reports.
func (r *Ranking) isAboutOthers(p *Profile) bool {
	_, hasTurn := r.targetOf[p.version]
	return !r.named[p.version] && !hasTurn && slices.ContainsFunc(r.terms, func(t *term) bool {
		isSomeone := t.isAsked && t.isName && (t.owns || len(p.subject) > 0 && !t.opens && t.word != strings.ToUpper(t.word))
		return isSomeone && !p.label[t.text] && p.share(t) == 0 && !slices.ContainsFunc(r.naming, func(name *term) bool { return p.share(name) > 0 })
	})
}

// importance levels rarity off, so that it means much the same among three
// passages as among a million. But the larger a library, the more it says
// that a word is nowhere in it.
func (t *term) importance() float64 {
	if !t.occurs {
		return 1 + max(t.rarity, 2*t.rarity-5)
	}
	return 1 + min(t.rarity, 5)
}

// densest marks the asked terms of the stretch of text that holds the most of them.
func (r *Ranking) densest(body match) []bool {
	found := slices.DeleteFunc(slices.Clone(body.found), func(o occurrence) bool { return !r.terms[o.place].isAsked })
	counts := make([]int, len(r.terms))
	var weight, top float64
	var best []occurrence
	start := 0
	for end, o := range found {
		counts[o.place]++
		if counts[o.place] == 1 {
			weight += r.terms[o.place].importance()
		}
		for ; o.position-found[start].position > stretch*len(r.asked); start++ {
			first := found[start].place
			counts[first]--
			if counts[first] == 0 {
				weight -= r.terms[first].importance()
			}
		}
		if weight > top {
			top, best = weight, found[start:end+1]
		}
	}
	together := make([]bool, len(r.terms))
	for _, o := range best {
		together[o.place] = true
	}
	return together
}
