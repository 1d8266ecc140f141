package rank

import (
	"regexp"
	"slices"
	"strconv"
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
	askedWeight   = 1.0
	hintWeight    = 0.6
	requestWeight = 0.15
)

// requestTerms are how people ask for anything, and say nothing of the topic.
var requestTerms = termSet("please tell show give find list explain describe summarize summarise know want need say mention according document report fy")

// A term is a word of the question, or of a hint.
type term struct {
	text   string
	id     index.TermID
	word   string // as it was first written
	weight float64
	isOwn  bool // the question has it, not only a hint
	isName bool // it is capitalised as names are
	owns   bool // it is followed by 's
	opens  bool // it came first in a sentence, where any word is capitalised

	isAsked bool    // an answer has to account for it
	occurs  bool    // in a readable passage
	heads   bool    // in a heading of the documents in focus
	rarity  float64 // among readable passages
	// What it is worth to find it in a passage, and in a heading.
	value, headingValue float64
}

// A question is a query taken apart.
type question struct {
	terms []*term
	place map[string]int // in terms
	// pairs are terms that follow one another, by their places.
	pairs    map[[2]int]bool
	pairList [][2]int // the same in order, so that sums come out the same every time
	// asked holds the places of the terms that an answer has to account for.
	asked []int
	// hints holds the places of the terms that each hint adds.
	hints   [][]int
	wants   wish
	counted []string // the terms after "how many"

	// What it says of the documents to look in.
	naming    []*term
	named     map[string]bool    // the versions that naming names
	namedBy   map[string][]*term // the terms that name each version
	years     []int
	date      string
	kinds     []string
	quarterly bool
}

var (
	shortYear   = regexp.MustCompile(`(?i)\b(FY|CY)\s?'?([0-3]\d)\b`)
	quarter     = regexp.MustCompile(`(?i)q[1-4]\b|\bquarter`)
	sentenceEnd = regexp.MustCompile(`[.?!:]\s+|[。？！\n]`)
)

func parse(text string, hints []string) *question {
	text = shortYear.ReplaceAllString(words.Clip(text, maxQuestion), "$1 20$2")
	q := &question{place: map[string]int{}, pairs: map[[2]int]bool{}, kinds: extract.KindsIn(text)}
	q.date, q.quarterly = extract.DateIn(text), quarter.MatchString(text)
	sentences := splitAfter(text, sentenceEnd)
	hasQuestionMark := strings.ContainsAny(text, "?？")
	for _, sentence := range sentences {
		places := q.add(sentence, askedWeight)
		// Beside a sentence with a question mark, the others need no answer.
		if strings.ContainsAny(sentence, "?？") || !hasQuestionMark {
			q.asked = append(q.asked, places...)
		}
	}
	q.settleAsked()
	q.wants, q.counted = wishOf(text)
	for _, t := range q.terms {
		if year, err := strconv.Atoi(t.text); err == nil && words.IsYear(t.text) {
			q.years = append(q.years, year)
		}
	}
	for _, hint := range slices.Concat(hints, otherSpellings(text)) {
		added := slices.DeleteFunc(q.add(words.Clip(hint, maxQuestion), hintWeight), func(at int) bool { return q.terms[at].isOwn })
		q.hints = append(q.hints, added)
	}
	return q
}

var code = regexp.MustCompile(`\b(?:(\p{Lu}\pL+)(-?)(\d{1,3})|(\d{1,3})(-?)(\p{Lu}))\b`)

// otherSpellings returns COVID-19 for COVID19 and the reverse, and 10K for 10-K.
func otherSpellings(text string) (spellings []string) {
	for _, m := range code.FindAllStringSubmatch(text, 8) {
		if m[2]+m[5] != "" {
			spellings = append(spellings, m[1]+m[3]+m[4]+m[6])
		} else if m[1] != "" {
			spellings = append(spellings, m[1]+"-"+m[3])
		}
	}
	return spellings
}

// A wish is the kind of figure that a question asks for.
type wish int

const (
	anything wish = iota
	anAmount
	aShare
	aCount
)

var (
	reasonAsked = regexp.MustCompile(`(?i)^\W*(?:why|who|where)\b`)
	countAsked  = regexp.MustCompile(`(?i)\b(?:how many|number of)\s+(.+?)(?:\s(?:did|do|does|are|is|was|were|has|have|had|in|at|of)\b|[?.]|$)`)
	shareAsked  = regexp.MustCompile(`(?i)%|\b(?:percent\w*|rates?|(?:what|market) share|share of|proportion|margins?|grow\w*|grew|how fast)\b`)
	amountAsked = regexp.MustCompile(`(?i)\b(?:how (?:much|big|large|high|low|long)|total|amount|value|size|ratio|average|price|costs?|revenues?|sales|income|profits?|worth)\b`)
)

func wishOf(text string) (wants wish, counted []string) {
	switch count := countAsked.FindStringSubmatch(text); {
	case reasonAsked.MatchString(text):
		return anything, nil
	case count != nil:
		return aCount, words.Terms(count[1])
	case shareAsked.MatchString(text):
		return aShare, nil
	case amountAsked.MatchString(text):
		return anAmount, nil
	}
	return anything, nil
}

// settleAsked drops words of request, and falls back on every term if nothing is left.
func (q *question) settleAsked() {
	isRequest := func(at int) bool { return q.terms[at].weight < askedWeight }
	all := make([]int, len(q.terms))
	for i := range all {
		all[i] = i
	}
	for _, choice := range [][]int{slices.DeleteFunc(q.asked, isRequest), slices.DeleteFunc(slices.Clone(all), isRequest), all} {
		if len(choice) > 0 {
			slices.Sort(choice)
			q.asked = slices.Compact(choice)
			for _, at := range q.asked {
				q.terms[at].isAsked = true
			}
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
		if requestTerms[text] {
			t.weight = requestWeight
		} else {
			t.weight = max(t.weight, weight)
		}
		if weight == askedWeight {
			t.isOwn, t.isName = true, t.isName || strings.ContainsFunc(word, unicode.IsUpper)
			t.owns = t.owns || strings.Contains(sentence, word+"'s") || strings.Contains(sentence, word+"’s")
			t.opens = t.opens || len(places) == 0 && strings.HasPrefix(sentence, word)
		}
		if n := len(places) - 1; n >= 0 && places[n] != at && !q.pairs[pair(places[n], at)] {
			q.pairs[pair(places[n], at)], q.pairList = true, append(q.pairList, pair(places[n], at))
		}
		places = append(places, at)
	}
	return places
}

// pair ignores order, since "income statement" asks for a "statement of income".
func pair(a, b int) [2]int { return [2]int{min(a, b), max(a, b)} }

func splitAfter(text string, end *regexp.Regexp) (parts []string) {
	start := 0
	for _, match := range end.FindAllStringIndex(text, -1) {
		parts, start = append(parts, text[start:match[1]]), match[1]
	}
	return append(parts, text[start:])
}

func termSet(text string) map[string]bool { return words.Set(strings.Join(words.Terms(text), " ")) }
