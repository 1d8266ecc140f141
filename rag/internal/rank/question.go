package rank

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"footnote/rag/internal/extract"
	"footnote/rag/internal/index"
	"footnote/rag/internal/words"
)

// Past these, more of a question adds time and no precision.
const (
	maxQuestion = 4000
	maxTerms    = 64
)

// The weight of a term, by where it comes from.
const (
	askedWeight  = 1.0
	hintWeight   = 0.6
	mannerWeight = 0.15
)

// mannerTerms say how to answer or where to look, not what about.
var mannerTerms = termSet(`according amount answer approximately ask assume based briefly calculate cite clearly compute
	decimal define describe detail document explain extract find following give help information know let list look
	mention need please provide question report respond response round say show shown state summarize summarise
	tell think use using utilize want fy`)

// A term is a word of the question, or of a hint.
type term struct {
	text   string
	id     index.TermID
	word   string // as it was first written
	weight float64
	isName bool // it is capitalised as names are
	// Its inverse frequency among all readable passages, and among those of
	// the documents in focus.
	rarity, focusRarity float64
	passages            int
	naming              bool // it chose the documents in focus
}

// A question is a query taken apart.
type question struct {
	terms []*term
	place map[string]int // in terms
	// pairs are terms that follow one another, by their places.
	pairs map[[2]int]bool
	// asked holds the places of the terms that an answer has to account for.
	asked       []int
	years       []string
	kinds       []string
	wantsFigure bool
}

var (
	shortYear   = regexp.MustCompile(`(?i)\b(FY|CY)\s?'?([0-3]\d)\b`)
	sentenceEnd = regexp.MustCompile(`[.?!:]\s+|[。？！\n]`)
	figureAsked = regexp.MustCompile(`(?i)\bhow (much|many|big|large|fast|high|low|long)\b|%|\b(percent\w*|rate|share|total|amount|number|value|size|grow\w*|grew|ratio|margin|average|price|cost|revenues?|sales)\b`)
)

func parse(text string, hints []string) *question {
	text = shortYear.ReplaceAllString(words.Clip(text, maxQuestion), "$1 20$2")
	q := &question{place: map[string]int{}, pairs: map[[2]int]bool{}, kinds: extract.KindsIn(text), wantsFigure: figureAsked.MatchString(text)}
	sentences := splitAfter(text, sentenceEnd)
	hasQuestionMark := strings.ContainsAny(text, "?？")
	for _, sentence := range sentences {
		places := q.add(sentence, askedWeight)
		// Beside a sentence with a question mark, the others are instructions.
		if strings.ContainsAny(sentence, "?？") || !hasQuestionMark {
			q.asked = append(q.asked, places...)
		}
	}
	q.settleAsked()
	for _, t := range q.terms {
		if words.IsYear(t.text) {
			q.years = append(q.years, t.text)
		}
	}
	for _, hint := range hints {
		q.add(words.Clip(hint, maxQuestion), hintWeight)
	}
	return q
}

// settleAsked drops words of manner, and falls back on every term if nothing is left.
func (q *question) settleAsked() {
	isManner := func(at int) bool { return q.terms[at].weight < askedWeight }
	all := make([]int, len(q.terms))
	for i := range all {
		all[i] = i
	}
	for _, choice := range [][]int{slices.DeleteFunc(q.asked, isManner), slices.DeleteFunc(slices.Clone(all), isManner), all} {
		if len(choice) > 0 {
			slices.Sort(choice)
			q.asked = slices.Compact(choice)
			return
		}
	}
}

// add takes in a sentence's terms and returns their places.
func (q *question) add(sentence string, weight float64) (places []int) {
	for word := range words.Split(sentence) {
		text := words.Term(word)
		at, known := q.place[text]
		if text == "" || !known && len(q.terms) == maxTerms {
			continue
		}
		if !known {
			at = len(q.terms)
			q.place[text] = at
			q.terms = append(q.terms, &term{text: text, id: index.IDOf(text), word: word})
		}
		t := q.terms[at]
		if mannerTerms[text] {
			t.weight = mannerWeight
		} else {
			t.weight = max(t.weight, weight)
		}
		t.isName = t.isName || weight == askedWeight && strings.ContainsFunc(word, unicode.IsUpper)
		if len(places) > 0 {
			q.pairs[[2]int{places[len(places)-1], at}] = true
		}
		places = append(places, at)
	}
	return places
}

func splitAfter(text string, end *regexp.Regexp) (parts []string) {
	start := 0
	for _, match := range end.FindAllStringIndex(text, -1) {
		parts, start = append(parts, text[start:match[1]]), match[1]
	}
	return append(parts, text[start:])
}

func termSet(text string) map[string]bool { return words.Set(strings.Join(words.Terms(text), " ")) }
