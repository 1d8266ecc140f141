package check

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"footnote/agent/internal/english"
	"footnote/internal/display"
)

// A fact is a number that evidence holds.
type fact struct {
	value  float64
	source int
	// unit is the "million" that the source left out of value, or 0.
	unit float64
	// row holds the words of the labels beside it, when it is one of several rows.
	row []string
	// percent is set when it may be stated as a percentage, and share when it may
	// be once multiplied by 100.
	percent, share bool
	// signed is set where the sign is certain: prose says "fell 3%".
	signed bool
	cut    bool
}

type evidence struct {
	sources []Source
	asked   []fact
	facts   []fact
	derived []derivation
	rows    int
}

// A derivation is the result of a calculation, and the unit of its operands.
type derivation struct{ value, unit float64 }

func newEvidence(question string, sources []Source) *evidence {
	e := &evidence{sources: sources, asked: factsIn(question, 0)}
	for _, source := range sources {
		e.facts, e.rows = append(e.facts, source.facts()...), max(e.rows, len(source.Rows))
	}
	return e
}

var scaleNote = regexp.MustCompile(`thousands|millions|billions|\b000s|[_($€£](?:k|m|mm|mn|bn)\b`)

// unitsIn returns what a heading such as "in millions" makes bare amounts mean.
func unitsIn(text string) (units []float64) {
	for _, note := range scaleNote.FindAllString(strings.ToLower(text), -1) {
		unit := map[byte]float64{'t': 1e3, '0': 1e3, 'k': 1e3, 'm': 1e6, 'b': 1e9}[strings.TrimLeft(note, "_($€£")[0]]
		if !slices.Contains(units, unit) {
			units = append(units, unit)
		}
	}
	return units
}

func (f fact) inUnits(units ...float64) (facts []fact) {
	for _, unit := range units {
		bare, whole := f, f
		bare.unit, whole.value, whole.percent, whole.share = unit, f.value*unit, false, false
		facts = append(facts, bare, whole)
	}
	return facts
}

func factsIn(text string, source int) (facts []fact) {
	units := unitsIn(text)
	for _, f := range figuresIn(text) {
		// A table may give its percent sign in a heading only.
		known := fact{value: f.readings[0].value, source: source, percent: f.percent || f.scale == 1 && !f.money}
		isAmount := !f.percent && !f.spelled && !f.isYear() && (f.money || len(f.text) > 2)
		switch {
		case f.scale > 1:
			facts = append(facts, known.inUnits(f.scale)...)
		case isAmount && len(units) > 0:
			facts = append(facts, known.inUnits(units...)...)
		default:
			facts = append(facts, known)
		}
	}
	return facts
}

func (s Source) facts() []fact {
	facts := factsIn(s.Text, s.N)
	for _, row := range s.Rows {
		facts = append(facts, s.rowFacts(row)...)
	}
	if s.Rows != nil && !s.Cut {
		facts = append(facts, fact{value: float64(len(s.Rows)), source: s.N})
	}
	return facts
}

func (s Source) rowFacts(row []any) (facts []fact) {
	var labels []string
	for _, cell := range row {
		if text, ok := cell.(string); ok && len(s.Rows) > 1 && strings.ContainsFunc(text, func(r rune) bool { return r > '9' }) {
			labels = append(labels, spaced(text))
		}
	}
	for i, cell := range row {
		value, isNumber := display.Float(cell)
		if !isNumber {
			facts = append(facts, factsIn(display.Value(cell, display.Plain), s.N)...)
			continue
		}
		isAmount := i < len(s.Formats) && (strings.HasPrefix(s.Formats[i], display.Money) || s.Formats[i] == display.Plain)
		known := fact{value: value, source: s.N, row: labels, percent: !isAmount, share: !isAmount, signed: true, cut: s.Cut}
		facts = append(append(facts, known), known.inUnits(unitsIn(s.Text)...)...)
	}
	return facts
}

// spaced lets "Hip Hop" be found as "hip-hop", and only as whole words.
func spaced(text string) string { return " " + strings.Join(english.Fields(text), " ") + " " }

func (f figure) matches(known fact) bool {
	switch {
	case f.negative && known.signed && known.value > 0, f.isYear() && known.value != math.Trunc(known.value):
		return false
	case f.percent:
		return known.percent && f.states(known.value) || known.share && f.states(100*known.value)
	case f.label && len(f.text) == 2 && f.states(known.value-2000): // FY22
		return true
	}
	return f.states(known.value)
}

func (f figure) isResultOf(d derivation) bool {
	return f.states(d.value) || f.percent && f.states(100*d.value) || d.unit > 0 && f.states(d.value*d.unit)
}

// claims returns the figures in text that need support. Small counts, as in "the
// two sources", "the top 3" or "Q4", are how people talk about the evidence.
func claims(text string, rows int) []figure {
	return slices.DeleteFunc(figuresIn(markers.ReplaceAllString(text, "")), func(f figure) bool {
		value := f.readings[0].value
		small := f.spelled && value <= float64(max(2, min(rows, 10))) || f.rank && value <= float64(rows) || f.label && value <= 4
		return small && f.scale == 1 && !f.percent
	})
}

var admitsCut = regexp.MustCompile(`(?i)\b(?:first|shown|listed|more than|at least|over)\b`)

func (e *evidence) checkClause(clause string, cited []int) (faults []string) {
	figures := claims(clause, e.rows)
	for i, f := range figures {
		if slices.ContainsFunc(e.asked, f.matches) || slices.ContainsFunc(e.derived, f.isResultOf) {
			continue
		}
		found := slices.DeleteFunc(slices.Clone(e.facts), func(known fact) bool { return !f.matches(known) })
		inCited := slices.DeleteFunc(slices.Clone(found), func(known fact) bool { return !slices.Contains(cited, known.source) })
		countsCutRows := slices.ContainsFunc(e.sources, func(s Source) bool { return s.Cut && f.text == fmt.Sprint(len(s.Rows)) })
		switch {
		case countsCutRows && admitsCut.MatchString(clause):
		case countsCutRows:
			faults = append(faults, fmt.Sprintf("%s is only where the result was cut, not how many there are.", f.text))
		case len(found) == 0:
			faults = append(faults, fmt.Sprintf("%s is not in the evidence, and no calculation from the evidence gives it.", f.text))
		case f.isYear():
		case len(inCited) == 0:
			faults = append(faults, fmt.Sprintf("%s is in source [%d], which is not the one cited for it.", f.text, found[0].source))
		case e.isMislabelled(clause, figures, i, inCited):
			faults = append(faults, fmt.Sprintf("%s belongs to the row %q, not to the one named.", f.text, strings.TrimSpace(inCited[0].row[0])))
		}
	}
	return faults
}

// isMislabelled reports whether the words before figure i name some row, while
// neither they nor the words after it name the figure's own.
func (e *evidence) isMislabelled(clause string, figures []figure, i int, own []fact) bool {
	namedIn := func(from, to int) func(fact) bool {
		text := spaced(clause[from:to])
		return func(known fact) bool {
			return slices.ContainsFunc(known.row, func(label string) bool { return len(label) > 3 && strings.Contains(text, label) })
		}
	}
	from, to := 0, len(clause)
	if i > 0 {
		from = figures[i-1].start
	}
	if i+1 < len(figures) {
		to = figures[i+1].start
	}
	return slices.ContainsFunc(e.facts, namedIn(from, figures[i].start)) &&
		!slices.ContainsFunc(own, namedIn(from, to)) && !slices.ContainsFunc(own, func(known fact) bool { return len(known.row) == 0 })
}
