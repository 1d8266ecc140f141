// Package check verifies that text written by a model rests on its evidence:
// each figure must be in the source that its sentence cites, or be the result
// of a calculation that is redone here.
package check

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Source is one numbered piece of evidence.
type Source struct {
	N int
	// Text is a passage, or what describes a result.
	Text string
	// Document names a passage's file. Its pages share a note such as "in millions".
	Document string
	// SQL is the query of a result. The text may repeat its conditions.
	SQL  string
	Rows [][]any
	// Formats says how each column of Rows is shown.
	Formats []string
	// Cut is set when Rows are only the first of a result.
	Cut bool
}

var (
	markers = regexp.MustCompile(`\[(\d{1,3}(?:\s*[,;]\s*\d{1,3})*)\]`)
	// A sentence takes in the markers that follow its full stop.
	sentenceEnd = regexp.MustCompile(`[.!?]["”]?(?:\s*\[[\d,; ]+\])*(?:\s+|$)|\n`)
	listNumber  = regexp.MustCompile(`(?m)^\s*\d{1,2}[.)]\s`)
	digitRun    = regexp.MustCompile(`\d+`)
	oddMarker   = regexp.MustCompile(`(?i)[\[(]source:? ?(\d{1,3})[\])]|【(\d{1,3})】`)
	markerRun   = regexp.MustCompile(`(?:\[[\d,; ]+\]\s*)+`)
)

// Cited returns the numbers of the sources that text cites, in order.
func Cited(text string) (numbers []int) {
	for _, digits := range digitRun.FindAllString(strings.Join(markers.FindAllString(text, -1), " "), -1) {
		if n, _ := strconv.Atoi(digits); !slices.Contains(numbers, n) {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

// Renumber rewrites each marker in text, and splits "[1, 2]" into "[1][2]".
func Renumber(text string, number map[int]int) string {
	return markers.ReplaceAllStringFunc(text, func(marker string) (out string) {
		for _, n := range Cited(marker) {
			out += "[" + strconv.Itoa(number[n]) + "]"
		}
		return out
	})
}

// Disarm keeps text that comes from data from passing for a marker.
func Disarm(text string) string { return markers.ReplaceAllString(text, "($1)") }

// Unsupported returns the first figure in text that known does not hold, or "".
func Unsupported(text, known string) string {
	facts := factsIn(known, 0)
	for _, f := range claims(text, 0) {
		if !slices.ContainsFunc(facts, f.matches) {
			return f.text
		}
	}
	return ""
}

// Support counts the figures of text that passage holds, other than years and
// small numbers, which any passage may hold by chance.
func Support(passage, text string) int { return support(factsIn(passage, 0), text) }

func support(facts []fact, text string) (n int) {
	for _, f := range claims(text, 0) {
		telling := !f.isYear() && (len(f.text) > 1 || f.scale > 1)
		if telling && slices.ContainsFunc(facts, f.matches) {
			n++
		}
	}
	return n
}

// Attribute writes markers in the one form that Answer reads. If text has none,
// each sentence gets those of the sources that hold its figures.
func Attribute(text string, sources []Source) string {
	text = oddMarker.ReplaceAllString(text, "[$1$2]")
	if len(Cited(text)) > 0 {
		return text
	}
	sentences, held := Sentences(text), make([][]fact, len(sources))
	for n, source := range sources {
		held[n] = source.facts()
	}
	for i, sentence := range sentences {
		var facts []fact
		added := ""
		for n, source := range sources {
			if more := slices.Concat(facts, held[n]); support(more, sentence) > support(facts, sentence) {
				facts, added = more, fmt.Sprintf("%s[%d]", added, source.N)
			}
		}
		if body := strings.TrimRight(sentence, ".!? \n"); added != "" {
			sentences[i] = body + " " + added + sentence[len(body):]
		}
	}
	return strings.Join(sentences, "")
}

// Sentences cuts text after each sentence and line.
func Sentences(text string) (sentences []string) {
	start := 0
	for _, m := range sentenceEnd.FindAllStringIndex(text, -1) {
		if next := text[m[1]:]; next == "" || text[m[0]] == '\n' || next[0] < 'a' || next[0] > 'z' {
			sentences, start = append(sentences, text[start:m[1]]), m[1]
		}
	}
	if start < len(text) {
		sentences = append(sentences, text[start:])
	}
	return sentences
}

// Answer returns what is wrong with text, in sentences that a model can act on.
func Answer(text, question string, sources []Source, calculations []string) (faults []string) {
	e := newEvidence(text, question, sources)
	for _, n := range Cited(text) {
		if !slices.ContainsFunc(sources, func(s Source) bool { return s.N == n }) {
			faults = append(faults, fmt.Sprintf("There is no source [%d].", n))
		}
	}
	if len(Cited(text)) == 0 {
		return []string{"The answer cites no source: put [n] after each claim."}
	}
	for _, expression := range calculations {
		e.calculate(expression)
	}
	for _, sentence := range Sentences(listNumber.ReplaceAllString(text, "")) {
		// A marker answers for the figures before it. Those that no marker follows
		// may rest on any that the sentence, or failing that the text, has.
		var clauses []clause
		start := 0
		for _, run := range markerRun.FindAllStringIndex(sentence, -1) {
			clauses, start = append(clauses, clause{sentence[start:run[0]], Cited(sentence[run[0]:run[1]])}), run[1]
		}
		cited := Cited(sentence)
		if len(cited) == 0 {
			cited = Cited(text)
		}
		faults = append(faults, e.checkSentence(append(clauses, clause{sentence[start:], cited}))...)
	}
	return faults
}
