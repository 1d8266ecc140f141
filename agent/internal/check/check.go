// Package check verifies that text written by a model rests on its evidence:
// each figure must be in the source that its sentence cites, or be the result
// of a calculation that is redone here.
package check

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"footnote/internal/display"
)

// A Source is one numbered piece of evidence.
type Source struct {
	N int
	// Text is a passage, or what describes a result.
	Text string
	Rows [][]any
	// Cut is set when Rows are only the first of a result.
	Cut bool
}

// A fact is a number that evidence holds.
type fact struct {
	value  float64
	source int
	// row holds the texts beside the number, when it is one of several rows.
	row []string
	// percent is set when the source wrote it as one, and bare when it wrote no
	// unit, so that a heading may supply it.
	percent, bare bool
	// signed is set where the sign is certain: prose says "fell 3%".
	signed bool
	cut    bool
}

var (
	markers = regexp.MustCompile(`\[(\d{1,3}(?:\s*[,;]\s*\d{1,3})*)\]`)
	// A sentence takes in the markers that follow its full stop.
	sentenceEnd = regexp.MustCompile(`[.!?]["”]?(?:\s*\[[\d,; ]+\])*(?:\s+|$)|\n`)
	listNumber  = regexp.MustCompile(`(?m)^\s*\d{1,2}[.)]\s`)
	digitRun    = regexp.MustCompile(`\d+`)
	scaleNote   = regexp.MustCompile(`(?i)thousands|millions|billions|\b000s|[_($€£](?:k|m|mm|mn|bn)\b`)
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

// Supports reports whether passage holds one of the figures in text.
func Supports(passage, text string) bool {
	facts := factsIn(passage, 0)
	return slices.ContainsFunc(claims(text, 0), func(f figure) bool { return !f.isYear() && slices.ContainsFunc(facts, f.matches) })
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
	e := newEvidence(question, sources)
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
	sentences := Sentences(listNumber.ReplaceAllString(text, ""))
	for i, sentence := range sentences {
		faults = append(faults, e.checkSentence(sentence, nearestMarkers(sentences, i))...)
	}
	return faults
}

// nearestMarkers lets a sentence without a marker share its neighbours'.
func nearestMarkers(sentences []string, i int) []int {
	if own := Cited(sentences[i]); len(own) > 0 {
		return own
	}
	return Cited(strings.Join(sentences, " "))
}

type evidence struct {
	asked []fact
	facts []fact
	// derived holds the results of calculations, and the sources of their operands.
	derived []derivation
	rows    int
}

type derivation struct {
	value   float64
	sources []int
}

func newEvidence(question string, sources []Source) *evidence {
	e := &evidence{asked: factsIn(question, 0)}
	for _, source := range sources {
		facts := factsIn(source.Text, source.N)
		for _, row := range source.Rows {
			facts = append(facts, rowFacts(row, source)...)
		}
		if scaleNote.MatchString(source.Text) {
			facts = withScales(facts, source.Text)
		}
		if source.Rows != nil && !source.Cut {
			facts = append(facts, fact{value: float64(len(source.Rows)), source: source.N})
		}
		e.facts, e.rows = append(e.facts, facts...), max(e.rows, len(source.Rows))
	}
	return e
}

func factsIn(text string, source int) (facts []fact) {
	for _, f := range figuresIn(text) {
		facts = append(facts, fact{value: f.readings[0].value * f.scale, source: source, percent: f.percent, bare: f.scale == 1 && !f.percent})
		if f.scale != 1 { // "3M" may be a name
			facts = append(facts, fact{value: f.readings[0].value, source: source})
		}
	}
	return facts
}

func rowFacts(row []any, source Source) (facts []fact) {
	var labels []string
	for _, cell := range row {
		if text, ok := cell.(string); ok && len(source.Rows) > 1 && strings.ContainsFunc(text, func(r rune) bool { return r > '9' }) {
			labels = append(labels, strings.ToLower(strings.TrimSpace(text)))
		}
	}
	for _, cell := range row {
		if value, ok := display.Float(cell); ok {
			facts = append(facts, fact{value: value, source: source.N, row: labels, bare: true, signed: true, cut: source.Cut})
		} else if cell != nil {
			facts = append(facts, factsIn(display.Value(cell, display.Plain), source.N)...)
		}
	}
	return facts
}

// withScales adds what bare numbers mean under a heading such as "in millions".
func withScales(facts []fact, text string) []fact {
	var factors []float64
	for _, note := range scaleNote.FindAllString(strings.ToLower(text), -1) {
		factor := map[byte]float64{'t': 1e3, '0': 1e3, 'k': 1e3, 'm': 1e6, 'b': 1e9}[strings.TrimLeft(note, "_($€£")[0]]
		if !slices.Contains(factors, factor) {
			factors = append(factors, factor)
		}
	}
	for _, f := range facts {
		for _, factor := range factors {
			if scaled := f; f.bare {
				scaled.value, scaled.bare = f.value*factor, false
				facts = append(facts, scaled)
			}
		}
	}
	return facts
}

func (f figure) matches(known fact) bool {
	if f.negative && known.signed && known.value > 0 || f.isYear() && known.value != math.Trunc(known.value) {
		return false
	}
	if f.percent && !known.percent && !known.bare {
		return false
	}
	// A result may hold a share as 0.048.
	return f.states(known.value) || f.percent && known.signed && f.states(100*known.value)
}

func (f figure) isYear() bool {
	r := f.readings[0]
	return f.scale == 1 && len(f.text) == 4 && r.value >= 1900 && r.value < 2100
}

// claims returns the figures in text that need support. Small counts in words,
// as in "the two sources" or "the top three", are how people talk about rows.
func claims(text string, rows int) []figure {
	return slices.DeleteFunc(figuresIn(markers.ReplaceAllString(text, "")), func(f figure) bool {
		small := f.readings[0].value <= float64(max(2, min(rows, 10)))
		return f.scale == 1 && !f.percent && (f.spelled && small || f.label && f.readings[0].value <= 4)
	})
}

func (e *evidence) checkSentence(sentence string, cited []int) (faults []string) {
	lower := strings.ToLower(sentence)
	named := func(f fact) bool {
		return slices.ContainsFunc(f.row, func(label string) bool { return len(label) > 1 && strings.Contains(lower, label) })
	}
	for _, f := range claims(sentence, e.rows) {
		if slices.ContainsFunc(e.asked, f.matches) || slices.ContainsFunc(e.derived, f.isResultOf) {
			continue
		}
		found := slices.DeleteFunc(slices.Clone(e.facts), func(known fact) bool { return !f.matches(known) })
		inCited := slices.DeleteFunc(slices.Clone(found), func(known fact) bool { return !slices.Contains(cited, known.source) })
		switch {
		case len(found) == 0:
			faults = append(faults, fmt.Sprintf("%s is not in the evidence, and no calculation from the evidence gives it.", f.text))
		case f.isYear():
		case len(inCited) == 0:
			faults = append(faults, fmt.Sprintf("%s is in source [%d], which its sentence does not cite.", f.text, found[0].source))
		case !slices.ContainsFunc(inCited, func(known fact) bool { return len(known.row) == 0 || named(known) }) && slices.ContainsFunc(e.facts, named):
			faults = append(faults, fmt.Sprintf("%s belongs to the row %q, which its sentence does not name.", f.text, inCited[0].row[0]))
		}
	}
	return faults
}

func (f figure) isResultOf(d derivation) bool {
	// Operands may have been given in the unit that the figure names.
	return f.states(d.value) || f.percent && f.states(100*d.value) || f.states(d.value*f.scale) && len(d.sources) > 0
}
