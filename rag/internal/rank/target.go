package rank

import (
	"cmp"
	"slices"
	"strconv"

	"footnote/rag/internal/words"
)

// maxTargets bounds the searches that one question takes.
const maxTargets = 10

// A target is one of several companies or reports that a question names. Each
// is searched on its own, so that the wordiest cannot take every place.
type target struct {
	name     []*term
	versions []string
}

// Targets returns how many companies or reports the question names, if several.
func (r *Ranking) Targets() int { return len(r.targets) }

func (r *Ranking) findTargets(profiles []*Profile) {
	byKey := map[string]*target{}
	var keys []string
	names := r.documentNames(profiles)
	for _, p := range profiles {
		name := r.nameOf(p, names)
		if len(name) == 0 {
			continue
		}
		key := cmp.Or(p.group, name[0].text)
		if r.weights[p.version] < focusWeight && r.named[p.version] {
			if !r.isOnlyEdition(p, profiles) {
				continue
			}
			key += " " + strconv.Itoa(p.year)
		}
		if byKey[key] == nil {
			byKey[key], keys = &target{name: name}, append(keys, key)
		}
		byKey[key].versions = append(byKey[key].versions, p.version)
	}
	if len(keys) < 2 {
		return
	}
	r.targetOf = map[string]int{}
	for i, key := range keys[:min(len(keys), maxTargets)] {
		r.targets = append(r.targets, *byKey[key])
		for _, version := range byKey[key].versions {
			r.targetOf[version] = i
		}
	}
}

// documentNames returns the capitalised terms by which documents are called. A
// word that mostly stands in long titles is a topic instead.
func (r *Ranking) documentNames(profiles []*Profile) []*term {
	return slices.DeleteFunc(slices.Clone(r.terms), func(t *term) bool {
		if !t.isName || t.weight < askedWeight || words.IsNumeric(t.text) {
			return true
		}
		called, labelled := 0, 0
		for _, p := range profiles {
			if p.called[t.text] {
				called++
			}
			if p.label[t.text] {
				labelled++
			}
		}
		return 2*called < labelled
	})
}

// nameOf returns the terms that name a document: its subject or, if it has none,
// the proper names in its path or short title. The most distinctive comes first.
func (r *Ranking) nameOf(p *Profile, documentNames []*term) []*term {
	name := slices.Clone(r.namedBy[p.version])
	if len(name) == 0 && len(p.subject) == 0 {
		name = slices.DeleteFunc(slices.Clone(documentNames), func(t *term) bool { return !p.called[t.text] })
	}
	slices.SortStableFunc(name, func(a, b *term) int { return cmp.Compare(b.rarity, a.rarity) })
	return name
}

// isOnlyEdition reports whether p is on a year in the question that the
// editions in focus do not go back to.
func (r *Ranking) isOnlyEdition(p *Profile, profiles []*Profile) bool {
	return slices.Contains(r.years, p.year) && !slices.ContainsFunc(profiles, func(other *Profile) bool {
		return other.group == p.group && r.weights[other.version] >= focusWeight && other.firstYear <= p.year
	})
}

// namesAnother reports whether t names a target beside p's own, which p need not mention.
func (r *Ranking) namesAnother(p *Profile, t *term) bool {
	_, isTarget := r.targetOf[p.version]
	return isTarget && slices.ContainsFunc(r.targets, func(other target) bool { return slices.Contains(other.name, t) })
}

// inTurns moves forward each target's share of limit places: the best result of
// each, then the second best. The rest follow in their order.
func (r *Ranking) inTurns(results []Result, limit int) []Result {
	if len(r.targets) == 0 {
		return results
	}
	share := max(limit/len(r.targets), 1)
	turns, taken := make([][]Result, share+1), make([]int, len(r.targets))
	for _, result := range results {
		turn := share
		if at, ok := r.targetOf[result.Version]; ok {
			turn = min(taken[at], share)
			taken[at]++
		}
		turns[turn] = append(turns[turn], result)
	}
	return slices.Concat(turns...)
}
