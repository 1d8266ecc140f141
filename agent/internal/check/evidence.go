package check

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
)

// evidence is all that one answer may rest on.
type evidence struct {
	sources []Source
	asked   []fact
	facts   []fact
	rows    int // in the longest result
	// From the calculations: their results, their names, and factors such as 365.
	derived   []operand
	variables map[string]operand
	constants []float64
	// From the answer: the years that it or the question names, and its list items.
	years []float64
	items int
}

var listItem = regexp.MustCompile(`(?m)^\s*(?:[-*•]|\d{1,2}[.)])\s`)

func newEvidence(text, question string, sources []Source) *evidence {
	e := &evidence{sources: sources, asked: factsIn(question, 0), variables: map[string]operand{}, items: len(listItem.FindAllString(text, -1))}
	units := map[string][]float64{}
	for _, source := range sources {
		if source.Document != "" {
			units[source.Document] = union(units[source.Document], unitsIn(source.Text))
		}
	}
	for _, source := range sources {
		e.facts = slices.Concat(e.facts, source.facts(units[source.Document]...), source.totals())
		e.rows = max(e.rows, len(source.Rows))
	}
	for _, known := range factsIn(question+"\n"+text, 0) {
		if isYear(known.value) {
			e.years = append(e.years, known.value)
		}
	}
	return e
}

func (f figure) matches(known fact) bool {
	switch {
	case f.negative && known.signed && known.value > 0, f.isYear() && known.value != math.Trunc(known.value):
		return false
	case f.percent:
		// A column of basis points has no sign of its own.
		return known.percent && (f.states(known.value) || f.states(f.scale*known.value)) || known.share && f.states(100*known.value)
	case f.shortYear && f.states(known.value-2000):
		return true
	}
	return f.states(known.value)
}

func (f figure) isResultOf(d operand) bool {
	return f.states(d.value) || f.percent && (f.states(100*d.value) || f.states(f.scale*d.value)) ||
		slices.ContainsFunc(d.units, func(unit float64) bool { return f.states(d.value * unit) })
}

var formName = regexp.MustCompile(`\b\d{1,2}-[A-Z]s?\b`)

// claims returns the figures in text that need support. Small counts, as in "the
// two sources", "the top 3" or "Q4", are how people talk about the evidence.
func claims(text string, rows int) []figure {
	blank := func(s string) string { return strings.Repeat(" ", len(s)) }
	return slices.DeleteFunc(figuresIn(formName.ReplaceAllStringFunc(markers.ReplaceAllStringFunc(text, blank), blank)), func(f figure) bool {
		value := f.readings[0].value
		small := f.spelled && value <= float64(max(2, min(rows, 10))) || f.rank && value <= float64(rows) || f.label && value <= 4
		return small && f.scale == 1 && !f.percent
	})
}

var admitsCut = regexp.MustCompile(`(?i)\b(?:first|shown|listed|more than|at least|over|read|reviewed|sampled?|latest|most recent)\b`)

// A clause is a part of a sentence, and the sources that it cites.
type clause struct {
	text  string
	cited []int
}

func (e *evidence) checkSentence(clauses []clause) (faults []string) {
	type doubt struct {
		figure
		fault string
	}
	var doubts []doubt
	var supported []operand
	for _, c := range clauses {
		figures := claims(c.text, e.rows)
		for i, f := range figures {
			origins, fault := e.checkFigure(c, figures, i)
			if fault != "" {
				doubts = append(doubts, doubt{f, fault})
			} else if len(origins) > 0 && !f.isYear() && !f.label {
				supported = append(supported, origins[0])
			}
		}
	}
	for _, d := range doubts {
		if !d.compares(supported) {
			faults = append(faults, d.fault)
		}
	}
	return faults
}

// compares reports whether f is the difference, ratio or change between two
// figures that follow each other in its sentence. That needs no calculation,
// unless f has so few digits that it could fit by chance.
func (f figure) compares(figures []operand) bool {
	if f.isYear() || f.readings[0].value < 10*f.readings[0].precision {
		return false
	}
	for i := 1; i < len(figures); i++ {
		x, y := figures[i-1], figures[i]
		difference, _ := combine(x, "-", y)
		if f.isResultOf(difference) && difference.currency.allows(f.currency) {
			return true
		}
		for _, ratio := range []float64{x.value / y.value, y.value / x.value} {
			if f.percent && (f.states(100*ratio) || f.states(100*(ratio-1))) || !f.percent && f.currency == 0 && f.states(ratio) {
				return true
			}
		}
	}
	return false
}

// checkFigure returns what figure i of a clause rests on, or what is wrong with it.
func (e *evidence) checkFigure(c clause, figures []figure, i int) (origins []operand, fault string) {
	f := figures[i]
	if slices.ContainsFunc(e.asked, f.matches) {
		return []operand{{value: f.readings[0].value * f.scale}}, ""
	}
	found := filter(e.facts, f.matches)
	cited := filter(found, func(known fact) bool { return slices.Contains(c.cited, known.source) })
	derived := filter(e.derived, f.isResultOf)
	for _, known := range cited {
		origins = append(origins, known.operand())
	}
	origins = append(origins, derived...)
	countsCutRows := slices.ContainsFunc(e.sources, func(s Source) bool { return s.Cut && f.isPlain() && f.readings[0].value == float64(len(s.Rows)) })
	switch {
	case len(origins) > 0 && !slices.ContainsFunc(origins, func(o operand) bool { return o.currency.allows(f.currency) }):
		return nil, fmt.Sprintf("%s is in %s in the evidence, not in %s.", f.text, origins[0].currency, f.currency)
	case len(derived) > 0, f.isYear() && len(found) > 0:
	case len(cited) > 0 && e.isMislabelled(c.text, figures, i, cited):
		return nil, fmt.Sprintf("%s belongs to the row %q, not to the one named.", f.text, strings.TrimSpace(cited[0].row[0]))
	case len(cited) > 0, countsCutRows && admitsCut.MatchString(c.text):
	case countsCutRows:
		return nil, fmt.Sprintf("%s is only where the result was cut, not how many there are.", f.text)
	case f.isPlain() && (e.isMethod(f, c.text) || e.isCount(f, c)):
	case len(found) == 0:
		return nil, fmt.Sprintf("%s is not in the evidence, and no calculation from the evidence gives it.", f.text)
	default:
		return nil, fmt.Sprintf("%s is in source [%d], which is not the one cited for it.", f.text, found[0].source)
	}
	return origins, ""
}

var (
	operatorBefore = regexp.MustCompile(`(?:[×÷/^−]| [*x]|\) ?-|\b(?:divided|multiplied) by|\btimes) ?\(?$`)
	operatorAfter  = regexp.MustCompile(`^(?: ?[×÷/]| [*x] )`)
	durationAfter  = regexp.MustCompile(`^[ -](?:fiscal )?(day|week|month|quarter|year)`)
	ratioBefore    = regexp.MustCompile(`\d(?::| to )$`)
)

// isMethod reports whether f says how something was worked out or judged, as in
// "× 365", "the 3-year average" or "below 1".
func (e *evidence) isMethod(f figure, text string) bool {
	value, before, after := f.readings[0].value, text[max(0, f.start-20):f.start], text[f.start+len(f.text):]
	duration := durationAfter.FindStringSubmatch(after)
	switch {
	case value == 1 && (f.bound != 0 || ratioBefore.MatchString(before)):
		return true
	case duration == nil:
		return isDivisor(value) && (operatorBefore.MatchString(before) || operatorAfter.MatchString(after))
	case duration[1] == "year" && len(e.years) > 1:
		spans := func(from float64) bool {
			return slices.Contains(e.years, from+value) || slices.Contains(e.years, from+value-1)
		}
		return slices.ContainsFunc(e.years, spans) || slices.Contains(e.constants, value)
	}
	return slices.Contains(e.constants, value)
}

var (
	aside         = regexp.MustCompile(` ?\([^()]*\)`)
	listStart     = regexp.MustCompile(`: |\(|—`)
	listSeparator = regexp.MustCompile(`[,;] (?:and )?| and `)
)

// isCount reports whether f counts the items that the answer lists, or the rows that have some value.
func (e *evidence) isCount(f figure, c clause) bool {
	value, after := f.readings[0].value, c.text[f.start+len(f.text):]
	if value > 1 && value == float64(e.items) && strings.HasSuffix(strings.TrimRight(after, "\n "), ":") {
		return true
	}
	start := listStart.FindStringIndex(after)
	if start != nil && value > 1 && value == float64(len(listSeparator.Split(aside.ReplaceAllString(after[start[1]:], ""), -1))) {
		return true
	}
	return slices.ContainsFunc(e.sources, func(s Source) bool { return slices.Contains(c.cited, s.N) && s.hasRowsOf(value, c.text) })
}

// isMislabelled reports whether the words before figure i name another row of its
// result, while neither they nor the words after it name the figure's own.
func (e *evidence) isMislabelled(clause string, figures []figure, i int, own []fact) bool {
	if slices.ContainsFunc(own, func(known fact) bool { return len(known.row) == 0 }) {
		return false
	}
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
	neighbours := filter(e.facts, func(known fact) bool { return known.source == own[0].source })
	return slices.ContainsFunc(neighbours, namedIn(from, figures[i].start)) && !slices.ContainsFunc(own, namedIn(from, to))
}

func filter[T any](all []T, keep func(T) bool) (kept []T) {
	for _, one := range all {
		if keep(one) {
			kept = append(kept, one)
		}
	}
	return kept
}
