package rank

import (
	"math"
	"path"
	"slices"
	"strings"

	"footnote/rag/internal/extract"
	"footnote/rag/internal/index"
	"footnote/rag/internal/words"
)

// A Profile is what ranking knows of a document without reading it.
type Profile struct {
	version         string
	passages, terms int
	vocabulary      index.Vocabulary
	// label holds the terms of its title, subject, date and path.
	label map[string]bool
	// subject holds the words of the name of whom it is about.
	subject []string
	years   []string
	kind    string
}

var legalForms = words.Set("the inc incorporated corp corporation co company companies com ltd limited plc llc gmbh ag se sa nv group holdings")

// NewProfile describes a file that has the given path below its source.
func NewProfile(file index.File, name string, vocabulary index.Vocabulary) *Profile {
	name = strings.ReplaceAll(strings.TrimSuffix(name, path.Ext(name)), "_", " ")
	p := &Profile{
		version: file.Version, passages: file.Passages, terms: file.Terms, vocabulary: vocabulary, kind: file.Kind,
		label: termSet(strings.Join([]string{file.Title, file.Subject, file.Date[:min(len(file.Date), 4)], name}, "\n")),
	}
	for word := range words.Split(strings.ReplaceAll(file.Subject, " & ", " n ")) {
		if !legalForms[words.Fold(word)] {
			p.subject = append(p.subject, words.Fold(word))
		}
	}
	for term := range p.label {
		if words.IsYear(term) {
			p.years = append(p.years, term)
		}
	}
	if kinds := extract.KindsIn(name); p.kind == "" && len(kinds) > 0 {
		p.kind = kinds[0]
	}
	return p
}

// focus weighs each document by how well it fits the company, year and kind
// that the question names. The best fit weighs 1.
func (q *question) focus(profiles []*Profile) map[string]float64 {
	weights := make(map[string]float64, len(profiles))
	named := make([]float64, len(profiles))
	anyNamed := false
	for i, p := range profiles {
		named[i] = q.names(p)
		anyNamed = anyNamed || named[i] > 0
	}
	top := 0.0
	for i, p := range profiles {
		weight := q.yearFit(p) * q.kindFit(p)
		if anyNamed && named[i] == 0 {
			weight *= 0.3
		}
		weights[p.version], top = weight, math.Max(top, weight)
	}
	for version := range weights {
		weights[version] /= top
	}
	return weights
}

func (q *question) names(p *Profile) float64 {
	if len(p.subject) == 0 {
		return 0
	}
	at, ok := q.place[words.Term(p.subject[0])]
	if !ok {
		return 0
	}
	q.terms[at].naming = true
	return 1
}

func (q *question) yearFit(p *Profile) float64 {
	if len(q.years) == 0 || slices.Contains(p.years, slices.Max(q.years)) {
		return 1
	}
	return 0.7
}

func (q *question) kindFit(p *Profile) float64 {
	if len(q.kinds) == 0 || slices.Contains(q.kinds, p.kind) {
		return 1
	}
	return 0.7
}
