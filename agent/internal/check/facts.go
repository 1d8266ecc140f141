package check

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"footnote/agent/internal/english"
	"footnote/internal/display"
)

// A fact is a number that evidence holds.
type fact struct {
	value  float64
	source int
	// unit is the "million" that the source left out of value, or 0.
	unit     float64
	currency currencies
	// row holds the words of the labels beside it, when it is one of several rows.
	row []string
	// percent is set when it may be stated as a percentage, and share when it may
	// be once multiplied by 100.
	percent, share bool
	// signed is set where the sign is certain: prose says "fell 3%".
	signed bool
	cut    bool
}

func (f fact) operand() operand {
	o := operand{value: f.value, cut: f.cut, currency: f.currency}
	if f.unit > 0 {
		o.units = []float64{f.unit}
	}
	return o
}

var scaleNote = regexp.MustCompile(`(thousand|million|billion|lakh|crore)s|(?:\b(?:in|usd|eur|gbp|rs\.?) |[_($€£¥₹] ?)(thousand|million|billion|lakh|crore|mm|mn|bn|k|m)\b|(?:\b000s|[$€£'’]000)\b`)

// unitsIn returns what a heading such as "in millions" makes bare amounts mean.
func unitsIn(text string) (units []float64) {
	for _, note := range scaleNote.FindAllStringSubmatch(strings.ToLower(text), -1) {
		units = union(units, []float64{max(scaleOf(note[1]+note[2]), 1e3)})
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

// factsIn reads the numbers of text. If text names no unit, the cells of its
// tables may be in one of otherUnits.
func factsIn(text string, source int, otherUnits ...float64) (facts []fact) {
	figures := figuresIn(text)
	if len(figures) == 0 {
		return nil
	}
	units, currency := unitsIn(text), pageCurrencies(text)
	for i, f := range figures {
		// A table may give its percent sign in a heading only.
		known := fact{value: f.readings[0].value, source: source, currency: f.currency, percent: f.percent || f.scale == 1 && f.currency == 0}
		if known.currency == 0 {
			known.currency = currency
		}
		isCell := isTableCell(text, figures, i)
		isAmount := !f.percent && !f.spelled && (f.currency != 0 || isCell || !f.isYear() && len(f.text) > 2)
		switch {
		case f.scale != 1:
			facts = append(facts, known.inUnits(f.scale)...)
			facts[len(facts)-1].percent = f.percent // basis points
		case isAmount && len(units) > 0:
			facts = append(facts, known.inUnits(units...)...)
		case isAmount && isCell && len(otherUnits) > 0:
			facts = append(facts, known.inUnits(otherUnits...)...)
		case f.shortYear:
			facts = append(facts, known, fact{value: 2000 + known.value, source: source})
		default:
			facts = append(facts, known)
		}
	}
	return facts
}

var (
	endsCell    = regexp.MustCompile(`^\)?[ \t]*(?:\n|$|[|$€£(—–-]|\d)`)
	precedeDate = regexp.MustCompile(`(?i)(?:\b(?:(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:[a-z]{0,3}(?:y|ber)|ch|il|e|ust|t)?\.?(?: \d\d?,)?|in|of|for|fiscal|year|page|note|item) |\d[-/]|\n)$`)
)

// isTableCell tells figure i of a row from a day or a year. Only there is 28
// or 2018 an amount in the table's unit.
func isTableCell(text string, figures []figure, i int) bool {
	f := figures[i]
	if f.start == 0 || f.label || !endsCell.MatchString(text[f.start+len(f.text):]) || precedeDate.MatchString(text[max(0, f.start-20):f.start]) {
		return false
	}
	return !f.isYear() || !slices.ContainsFunc(figures[max(0, i-3):min(len(figures), i+4)], func(other figure) bool {
		gap := other.readings[0].value - f.readings[0].value
		return other.isYear() && (gap == 1 || gap == -1) && !strings.Contains(text[min(f.start, other.start):max(f.start, other.start)], "\n")
	})
}

func (s Source) isResult() bool { return s.Rows != nil || s.SQL != "" }

func (s Source) facts(otherUnits ...float64) []fact {
	facts := factsIn(s.Text, s.N, otherUnits...)
	if !s.isResult() {
		return facts
	}
	units, currency := unitsIn(s.Text), pageCurrencies(s.Text)
	for _, row := range s.Rows {
		facts = append(facts, s.rowFacts(row, units, currency)...)
	}
	if !s.Cut {
		facts = append(facts, fact{value: float64(len(s.Rows)), source: s.N})
	}
	return append(facts, s.conditionFacts()...)
}

func (s Source) rowFacts(row []any, units []float64, currency currencies) (facts []fact) {
	var labels []string
	for _, cell := range row {
		text, _ := cell.(string)
		if len(s.Rows) > 1 && strings.ContainsFunc(text, func(r rune) bool { return r > '9' }) {
			labels = append(labels, spaced(text))
		}
		if len(text) == len("EUR") && text == strings.ToUpper(text) {
			currency |= currenciesIn(text)
		}
	}
	for i, cell := range row {
		value, isNumber := display.Float(cell)
		if !isNumber {
			facts = append(facts, factsIn(display.Value(cell, display.Plain), s.N)...)
			continue
		}
		format := ""
		if i < len(s.Formats) {
			format = s.Formats[i]
		}
		isAmount := strings.HasPrefix(format, display.Money) || format == display.Plain
		known := fact{value: value, source: s.N, currency: currency, row: labels, percent: !isAmount, share: !isAmount, signed: true, cut: s.Cut}
		if code, ok := strings.CutPrefix(format, display.Money+":"); ok {
			known.currency = currenciesIn(code)
		}
		facts = append(append(facts, known), known.inUnits(units...)...)
	}
	return facts
}

var (
	condition = regexp.MustCompile(`(?i)'[^']*'|(?:[<>=]|\b(?:between|and|interval))\s*-?[\d.]+|\bin\s*\([\d\s,.-]+\)`)
	isoDate   = regexp.MustCompile(`\d{4}-\d\d-\d\d`)
)

// conditionFacts are the numbers by which a query chose its rows, as in "no
// orders in 2024" or "those above 10%".
func (s Source) conditionFacts() (facts []fact) {
	text := strings.Join(condition.FindAllString(s.SQL, -1), "; ")
	for _, date := range isoDate.FindAllString(text, -1) {
		// Before 1 January is up to 31 December.
		if day, err := time.Parse(time.DateOnly, date); err == nil {
			text += "; " + day.AddDate(0, 0, -1).Format(time.DateOnly)
		}
	}
	for _, f := range figuresIn(text) {
		value := f.readings[0].value
		facts = append(facts, fact{value: value, source: s.N, percent: true, share: value < 1})
	}
	return facts
}

// totals returns the sum of each column of a whole result.
func (s Source) totals() (totals []fact) {
	if s.Cut || len(s.Rows) < 2 {
		return nil
	}
	sums := make([]any, len(s.Rows[0]))
	for i := range sums {
		sum, count := 0.0, 0
		for _, row := range s.Rows {
			if value, ok := display.Float(row[i]); ok {
				sum, count = sum+value, count+1
			}
		}
		if count > 1 {
			sums[i] = sum
		}
	}
	return s.rowFacts(sums, unitsIn(s.Text), pageCurrencies(s.Text))
}

// hasRowsOf reports whether exactly n rows of a whole result share a value that clause names.
func (s Source) hasRowsOf(n float64, clause string) bool {
	counts := map[string]float64{}
	for _, row := range s.Rows {
		for _, cell := range row {
			if text, ok := cell.(string); ok {
				counts[text]++
			}
		}
	}
	clause = spaced(clause)
	for text, count := range counts {
		if count == n && !s.Cut && text != "" && strings.Contains(clause, spaced(text)) {
			return true
		}
	}
	return false
}

// spaced lets "Hip Hop" be found as "hip-hop", and only as whole words.
func spaced(text string) string { return english.Spaced(english.Fields(text)) }
