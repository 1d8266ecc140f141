package rank

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"footnote/rag/internal/words"
)

// focus weighs each document by how well it fits the company, year and kind
// that the question names. The best fit weighs 1. No weight is 0, so that a
// wrong guess costs a document its lead and not its place.
func (q *question) focus(profiles []*Profile) map[string]float64 {
	fits := q.nameFits(profiles)
	best := map[string]float64{} // for each subject, so that each of two companies gets its turn
	editions := make([]float64, len(profiles))
	newest := map[string]int{}
	for _, p := range profiles {
		newest[p.group] = max(newest[p.group], p.year)
	}
	for i, p := range profiles {
		editions[i] = q.yearFit(p, newest[p.group]) * q.kindFit(p)
		best[p.group] = max(best[p.group], editions[i])
	}
	weights := make(map[string]float64, len(profiles))
	top := 0.0
	for i, p := range profiles {
		weights[p.version] = fits[i] * editions[i]
		if len(q.naming) > 0 && fits[i] == 1 {
			weights[p.version] /= best[p.group]
		}
		top = max(top, weights[p.version])
	}
	for version := range weights {
		weights[version] /= top
	}
	return weights
}

// How well a document fits a question that names someone.
const (
	namedFit      = 1
	mentionsFit   = 0.7
	silentFit     = 0.45
	otherPartyFit = 0.3
)

func (q *question) nameFits(profiles []*Profile) []float64 {
	var names [][]*term
	for _, find := range []func(*Profile) []*term{q.subjectFinder(profiles), q.aliasesOf} {
		if len(q.naming) == 0 {
			names = q.noteNames(profiles, find)
		}
	}
	byTheme := len(q.naming) == 0
	if byTheme {
		names = q.noteNames(profiles, q.themeFinder(profiles))
	}
	q.named, q.namedBy = map[string]bool{}, map[string][]*term{}
	fits := make([]float64, len(profiles))
	for i, p := range profiles {
		most := 0.0
		for _, t := range q.naming {
			most = max(most, p.share(t))
		}
		switch {
		case len(q.naming) == 0:
			fits[i] = namedFit
		case len(names[i]) > 0, len(p.subject) == 0 && most >= themeShare:
			fits[i], q.named[p.version], q.namedBy[p.version] = namedFit, true, names[i]
		case len(p.subject) > 0 && !byTheme:
			fits[i] = otherPartyFit
		case most > 0:
			fits[i] = mentionsFit
		default:
			fits[i] = silentFit
		}
	}
	return fits
}

// noteNames records and returns the terms that name each document. A match that
// is only part of another is dropped, so that American Express does not name
// American Airlines too.
func (q *question) noteNames(profiles []*Profile, find func(*Profile) []*term) [][]*term {
	names := make([][]*term, len(profiles))
	longest := map[*term]int{}
	for i, p := range profiles {
		names[i] = find(p)
		for _, t := range names[i] {
			longest[t] = max(longest[t], len(names[i]))
		}
	}
	for i, name := range names {
		if !slices.ContainsFunc(name, func(t *term) bool { return longest[t] == len(name) }) {
			names[i] = nil
		}
	}
	for _, t := range q.terms {
		if longest[t] > 0 {
			q.naming = append(q.naming, t)
		}
	}
	return names
}

// subjectFinder returns a function that finds the terms of the question that
// name a document's subject. Part of a name will do if it is rare elsewhere.
func (q *question) subjectFinder(profiles []*Profile) func(*Profile) []*term {
	elsewhere := map[*term]float64{}
	isRare := func(t *term) bool {
		if _, known := elsewhere[t]; !known {
			elsewhere[t] = shareOutside(profiles, t, func(p *Profile) bool { return slices.Contains(p.subjectTerms, t.text) })
		}
		return elsewhere[t] < 0.01 || t.isName && elsewhere[t] < 0.04
	}
	return func(p *Profile) (name []*term) {
		for _, text := range p.subjectTerms {
			if at, ok := q.place[text]; ok && q.terms[at].isOwn {
				name = append(name, q.terms[at])
			}
		}
		isWhole := len(name) > 0 && len(name) == len(p.subjectTerms)
		if isWhole && (name[0].isName || len(name) > 1 && q.pairs[pair(q.place[name[0].text], q.place[name[1].text])]) {
			return name
		}
		// A lone later word is too often a plain noun, as in Northern Copper.
		if slices.ContainsFunc(name, func(t *term) bool { return (t.isName || t.text == p.subjectTerms[0]) && isRare(t) }) {
			return name
		}
		return nil
	}
}

// aliasesOf finds an abbreviation of the subject, or the name of its file.
func (q *question) aliasesOf(p *Profile) []*term {
	for _, t := range q.terms {
		if !t.isName || len(p.subject) == 0 {
			continue
		}
		isShort := len(t.word) >= 3 && len(t.word) <= 8 && strings.ContainsFunc(t.word[1:], unicode.IsUpper)
		if t.text == p.fileAlias || isShort && abbreviates(words.Fold(t.word), p.subject) {
			return []*term{t}
		}
	}
	return nil
}

// abbreviates reports whether short is made of the beginnings of name's first
// words, as in AMEX and IBM.
func abbreviates(short string, name []string) bool {
	if short == "" || len(name) == 0 {
		return short == ""
	}
	for n := 1; n <= min(len(short), len(name[0])) && short[n-1] == name[0][n-1]; n++ {
		if abbreviates(short[n:], name[1:]) {
			return true
		}
	}
	return false
}

// A name on this share of a long document's passages is what it is about.
const themeShare = 0.2

// themeFinder returns a function that finds the names in the question that run
// through a document and are rare outside such documents. It serves reports
// whose covers are pictures.
func (q *question) themeFinder(profiles []*Profile) func(*Profile) []*term {
	isTheme := func(p *Profile, t *term) bool { return p.passages >= 10 && p.share(t) >= themeShare }
	var candidates []*term
	for _, t := range q.terms {
		isThemeOf := func(p *Profile) bool { return isTheme(p, t) }
		if t.isName && !t.opens && slices.ContainsFunc(profiles, isThemeOf) && shareOutside(profiles, t, isThemeOf) < 0.02 {
			candidates = append(candidates, t)
		}
	}
	return func(p *Profile) []*term {
		return slices.DeleteFunc(slices.Clone(candidates), func(t *term) bool { return !isTheme(p, t) })
	}
}

// shareOutside returns the part of the other documents' passages that hold t.
func shareOutside(profiles []*Profile, t *term, isInside func(*Profile) bool) float64 {
	with, all := 0, 1
	for _, p := range profiles {
		if !isInside(p) {
			with, all = with+p.vocabulary.Passages(t.id), all+p.passages
		}
	}
	return float64(with) / float64(all)
}

// yearFit wants the edition of the last year asked about, which also holds the
// years before it; without a year, it leans towards the newest.
func (q *question) yearFit(p *Profile, newest int) float64 {
	if len(q.years) == 0 {
		if p.year > 0 && p.year < newest {
			return 0.9
		}
		return 1
	}
	switch year := slices.Max(q.years); {
	case p.year == year:
		return 1
	case p.label[strconv.Itoa(year)]:
		return 0.9
	case p.year == 0:
		return 0.85
	case p.firstYear <= year && year < p.year, year == p.year+1: // comparatives, or an outlook
		return 0.7
	case slices.Contains(q.years, p.year):
		return 0.65
	}
	return 0.5
}

func (q *question) kindFit(p *Profile) float64 {
	switch {
	case len(p.date) == len("2006-01-02") && p.date == q.date, slices.Contains(q.kinds, p.kind):
		return 1.2
	case len(q.kinds) > 0:
		return 0.8
	case q.quarterly && p.kind == "annual":
		return 0.85
	}
	return 1
}
