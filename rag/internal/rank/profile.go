package rank

import (
	"path"
	"slices"
	"strconv"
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
	// label holds the terms of its title, subject, year and path.
	label map[string]bool
	// called holds the terms by which people would name it: those of its path, and
	// of its title unless that reads as a sentence.
	called map[string]bool
	// subject is the name of whom it is about, as words and as terms.
	subject, subjectTerms []string
	group                 string // the same for documents with one subject
	// fileAlias is the first word of its file's name, which may be a name that
	// the subject took later.
	fileAlias  string
	date, kind string
	// year is the one that it reports on, and firstYear the earliest with
	// which it compares that. Both are 0 when unknown.
	year, firstYear int
}

const maxNameTerms = 4

var legalForms = words.Set(`the inc incorporated corp corporation co company companies com ltd limited plc llc gmbh
	ag se sa nv group holdings`)

// NewProfile describes a file that has the given path below its source.
func NewProfile(file index.File, name string, vocabulary index.Vocabulary) *Profile {
	name = strings.ReplaceAll(strings.TrimSuffix(name, path.Ext(name)), "_", " ")
	dated := file.Date[:min(len(file.Date), 4)]
	p := &Profile{
		version: file.Version, passages: file.Passages, terms: file.Terms, vocabulary: vocabulary, date: file.Date, kind: file.Kind,
		label: termSet(strings.Join([]string{file.Title, file.Subject, dated, name}, "\n")),
	}
	p.called = termSet(name)
	if len(words.Terms(file.Title)) <= maxNameTerms {
		p.called = termSet(name + "\n" + file.Title)
	}
	for word := range words.Split(strings.ReplaceAll(file.Subject, " & ", " n ")) {
		if folded, term := words.Fold(word), words.Term(word); !legalForms[folded] {
			p.subject = append(p.subject, folded)
			if len(term) > 1 && !slices.Contains(p.subjectTerms, term) {
				p.subjectTerms = append(p.subjectTerms, term)
			}
		}
	}
	p.group = strings.Join(p.subject, " ")
	if terms := words.Terms(path.Base(name)); len(terms) > 0 && len(p.subject) > 0 && !words.IsFigure(terms[0]) {
		p.fileAlias = terms[0]
	}
	if kinds := extract.KindsIn(name); p.kind == "" && len(kinds) > 0 {
		p.kind = kinds[0]
	}
	if dated == "" {
		if at := slices.IndexFunc(words.Terms(name), words.IsYear); at >= 0 {
			dated = words.Terms(name)[at]
		}
	}
	p.findYears(dated)
	return p
}

// findYears goes by the years that a long document keeps mentioning, since a
// fiscal year's name and a release's date often differ from the calendar's.
func (p *Profile) findYears(dated string) {
	const longDocument = 8 // passages
	if words.IsYear(dated) {
		p.year, _ = strconv.Atoi(dated) // a year is a number
		p.firstYear = p.year
	}
	if p.passages < longDocument {
		return
	}
	from, to := 1950, 2099
	if p.year > 0 {
		from, to = p.year-3, p.year+1
	}
	mentions := make([]int, to-from+1)
	for i := range mentions {
		mentions[i] = p.vocabulary.Passages(index.IDOf(strconv.Itoa(from + i)))
	}
	most := slices.Max(mentions)
	if most*4 < p.passages {
		return
	}
	p.firstYear = from + slices.IndexFunc(mentions, func(n int) bool { return n*10 >= most*3 })
	for i, n := range mentions {
		if n*10 >= most*6 {
			p.year = from + i
		}
	}
}

// share returns the part of the document's passages that hold t.
func (p *Profile) share(t *term) float64 {
	return float64(p.vocabulary.Passages(t.id)) / float64(max(p.passages, 1))
}
