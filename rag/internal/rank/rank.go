// Package rank decides which documents a question is about, which of their
// passages answer it, and which sentences of those to quote.
package rank

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"footnote/rag/internal/index"
	"footnote/rag/internal/words"
)

const (
	// Documents that weigh at least focusWeight are searched on their own, so
	// that the rest of a large library cannot crowd them out.
	focusWeight = 0.75
	// Candidates are asked for in these numbers, or more for a long list of results.
	focusCandidates = 80
	otherCandidates = 20
	// They are found by at most this many terms.
	focusTerms, otherTerms = 16, 3
	// secondLook passages are ranked again, by their excerpts.
	secondLook = 12
	// nameShare is what remains of the value of a name.
	nameShare = 0.2
)

// A Ranking is one question put to a set of documents.
type Ranking struct {
	*question
	profiles      map[string]*Profile // by version
	weights       map[string]float64
	inFocus, rest []string
	meanLength    float64
	// targets is empty unless the question names several. targetOf holds their places, by version.
	targets  []target
	targetOf map[string]int
}

// New prepares a search of the given documents. No others affect its outcome.
func New(text string, hints []string, profiles []*Profile) *Ranking {
	r := &Ranking{question: parse(text, hints), profiles: make(map[string]*Profile, len(profiles))}
	r.weights = r.focus(profiles)
	var focused []*Profile
	for _, p := range profiles {
		r.profiles[p.version] = p
		if r.weights[p.version] >= focusWeight {
			r.inFocus, focused = append(r.inFocus, p.version), append(focused, p)
		} else {
			r.rest = append(r.rest, p.version)
		}
	}
	passages, terms := 0, 0
	for _, p := range focused {
		passages, terms = passages+p.passages, terms+p.terms
	}
	r.meanLength = max(float64(terms)/float64(max(passages, 1)), 1)
	for _, t := range r.terms {
		r.appraise(t, profiles, focused)
	}
	r.findTargets(profiles)
	return r
}

// appraise sets what a term is worth. Rarity within the focus is what tells
// its pages apart, unless the term is only rare because they are about
// something else.
func (r *Ranking) appraise(t *term, all, focused []*Profile) {
	t.rarity, t.occurs = rarity(t.id, all)
	local := t.rarity
	if len(focused) < len(all) {
		local, _ = rarity(t.id, focused)
	}
	t.value = t.weight * min(local, 1.5*t.rarity)
	t.headingValue, t.heads = rarity(index.IDOf(words.InHeading(t.text)), focused)
	t.headingValue *= t.weight
	// Names and years have done their work in choosing the documents.
	if slices.Contains(r.naming, t) {
		t.value *= nameShare
		t.headingValue = t.value
	} else if words.IsYear(t.text) {
		t.headingValue = t.value
	}
}

// rarity is BM25's inverse frequency of a term among the documents' passages.
func rarity(term index.TermID, profiles []*Profile) (idf float64, occurs bool) {
	with, all := 0, 0
	for _, p := range profiles {
		with, all = with+p.vocabulary.Passages(term), all+p.passages
	}
	return math.Log(1 + (float64(all-with)+0.5)/(float64(with)+0.5)), with > 0
}

// Probes returns what to ask the index in order to rank limit passages.
func (r *Ranking) Probes(limit int) (probes []index.Probe) {
	if len(r.terms) == 0 || len(r.inFocus) == 0 {
		return nil
	}
	terms := slices.DeleteFunc(slices.Clone(r.terms), func(t *term) bool { return !t.occurs || t.weight == requestWeight && !t.isAsked })
	slices.SortStableFunc(terms, func(a, b *term) int { return cmp.Compare(b.value+b.headingWorth(), a.value+a.headingWorth()) })
	// Within a company's own documents, its name says nothing about a page.
	topic := slices.DeleteFunc(slices.Clone(terms), func(t *term) bool { return slices.Contains(r.naming, t) })
	if len(topic) == 0 {
		topic = terms
	}
	probes = []index.Probe{{Versions: r.inFocus, Terms: probeTerms(topic, focusTerms), Limit: max(focusCandidates, 2*limit)}}
	for _, t := range r.targets {
		probes = append(probes, index.Probe{Versions: t.versions, Terms: probes[0].Terms, Limit: max(otherCandidates, limit)})
	}
	if len(r.rest) > 0 {
		slices.SortStableFunc(terms, func(a, b *term) int { return cmp.Compare(b.weight*b.rarity, a.weight*a.rarity) })
		probes = append(probes, index.Probe{Versions: r.rest, Terms: probeTerms(terms, otherTerms), Limit: max(otherCandidates, limit)})
	}
	return probes
}

func (t *term) headingWorth() float64 {
	if !t.heads {
		return 0
	}
	return headingBonus * t.headingValue
}

// probeTerms keeps to the best terms: common ones cost an index most of its
// time and change little. All of them count in the ranking.
func probeTerms(best []*term, limit int) (texts []string) {
	for _, t := range best[:min(len(best), limit)] {
		texts = append(texts, t.text)
		if t.heads {
			texts = append(texts, words.InHeading(t.text))
		}
	}
	return texts
}

// A Result is a ranked passage. Its Text may be only the best part of the hit's.
type Result struct {
	index.Hit
	Excerpt          string
	Score, Relevance float64
}

// Best returns up to limit of the hits that reach the floor, best first. The
// leading ones get a second look: a page that answers in one sentence beats
// one that only has the words. If the question names several companies or
// reports, they take turns.
func (r *Ranking) Best(hits []index.Hit, limit int, floor float64) []Result {
	results := slices.CompactFunc(inOrder(r.score(hits)), func(a, b Result) bool { return a.Version == b.Version && a.Number == b.Number })
	results = slices.DeleteFunc(results, func(result Result) bool { return result.Relevance < floor || r.isTitleOnly(result.Hit) })
	var best []Result
	for _, result := range r.inTurns(results, max(limit, secondLook)) {
		if len(best) == max(limit, secondLook) {
			break
		}
		if !slices.ContainsFunc(best, func(b Result) bool { return r.repeats(b.Hit, result.Hit) }) {
			best = append(best, result)
		}
	}
	for i := range best {
		quoted := r.quote(best[i].Text)
		best[i].Text, best[i].Excerpt = quoted.text, quoted.excerpt
		if i < secondLook { // or the first results would depend on the limit
			best[i].Score += quoteBonus * quoted.quality * r.weights[best[i].Version]
		}
	}
	return r.inTurns(inOrder(best), limit)[:min(len(best), limit)]
}

func inOrder(results []Result) []Result {
	slices.SortFunc(results, func(a, b Result) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Number, b.Number), cmp.Compare(a.Version, b.Version))
	})
	return results
}

// repeats is true of two parts of one page, and of one page in copies of a file.
func (r *Ranking) repeats(a, b index.Hit) bool {
	if a.Version == b.Version {
		return a.Page > 0 && a.Page == b.Page
	}
	return a.Text == b.Text && slices.Equal(r.profiles[a.Version].vocabulary, r.profiles[b.Version].vocabulary)
}

// isTitleOnly is true of a cover or a divider, which names a topic and says nothing of it.
func (r *Ranking) isTitleOnly(hit index.Hit) bool {
	const mostLines = 3
	if r.profiles[hit.Version].passages == 1 || len(hit.Text) > maxExcerpt {
		return false
	}
	all := statements(hit.Text)
	return len(all) <= mostLines && !slices.ContainsFunc(all, func(s statement) bool {
		text := hit.Text[s.start:s.end]
		return s.kind != heading || !words.IsHeader(text) || hit.Page == 0 && !strings.Contains(hit.Heading, text)
	}) && (hit.Page <= 1 || len(all) == 1)
}
