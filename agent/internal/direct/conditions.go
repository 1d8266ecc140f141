package direct

import (
	"math/big"
	"slices"
	"strings"

	"footnote/agent/internal/calendar"
	"footnote/agent/internal/english"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/xslices"
	"footnote/sql"
)

// This file parses the conditions that rows must meet.

// filter adds a comparison of figure with numbers, and goes on at end.
func (p *parser) filter(s state, f filter, figure term, end int) {
	if f.term = figure; s.absent == nil && (figure.isAggregate() || figure.column.IsNumber()) {
		s.filters = xslices.Append(s.filters, f)
		p.next(s, end, nothing)
	}
}

// number reads a number as an SQL literal. end is 0 when there is none.
func (p *parser) number(pos int) (literal string, end int) {
	pos = p.skipAny(pos, "$", "€", "£")
	value := new(big.Rat)
	if n, ok := calendar.Count(p.word(pos)); ok {
		value.SetInt64(int64(n))
	} else if pos >= len(p.tokens) || p.tokens[pos].Kind != english.Number {
		return "", 0
	} else if _, ok := value.SetString(strings.ReplaceAll(p.word(pos), ",", "")); !ok {
		return "", 0
	}
	end = pos + 1
	if factor, after := multipliers.at(p.tokens, end); after > 0 {
		value, end = value.Mul(value, big.NewRat(factor, 1)), after
	}
	decimals, _ := value.FloatPrec()
	return value.FloatString(decimals), end
}

// comparison reads "over 5", "between 1 and 5", "5 or more" or just "5".
func (p *parser) comparison(pos int) (f filter, end int) {
	operator, after := comparisons.at(p.tokens, pos)
	number, end := p.number(max(pos, after))
	if end == 0 {
		return filter{}, 0
	}
	f = filter{operator: operator, numbers: []string{number}}
	switch bound, more := openBounds.at(p.tokens, end); {
	case operator == "BETWEEN":
		if p.word(end) != "and" {
			return filter{}, 0
		}
		_, firstScaled := multipliers.at(p.tokens, end-1)
		number, end = p.number(end + 1)
		if _, scaled := multipliers.at(p.tokens, max(0, end-1)); scaled > 0 && firstScaled == 0 {
			return filter{}, 0 // "between 1 and 5 million" may start at one, or at a million
		}
		f.numbers = append(f.numbers, number)
	case operator == "" && more > 0:
		f.operator, end = bound, more
	case operator == "":
		f.operator = "="
	}
	return f, end
}

func (p *parser) afterCopula(pos int) int {
	for range 2 {
		if _, end := copulas.at(p.tokens, pos); end > 0 {
			pos = end
		}
	}
	return pos
}

func (p *parser) negation(pos int) (negated bool, after int) {
	_, end := negations.at(p.tokens, pos)
	return end > 0, max(pos, end)
}

// condition reads a condition that starts with a column's or a table's name.
func (p *parser) condition(s state) {
	for _, r := range p.reachable(p.events[s.pos]) {
		if p.periods[r.end].length > 0 {
			p.during(p.using(s, r, qualifier), r.column, r.end)
		}
	}
	_, afterGrouping := groupings.at(p.tokens, max(0, s.pos-1))
	for _, r := range p.reachable(p.columns[s.pos]) {
		named := p.using(s, r, qualifier)
		negated, pos := p.negation(p.afterCopula(r.end))
		if negated && afterGrouping == s.pos && s.pos > 0 {
			continue // "by country excluding Spain" is grouped by country
		}
		if test, end := p.comparison(pos); end > 0 && !hidesUnit(r) && (p.word(r.end) != "in" || p.periods[r.end].length == 0) {
			test.negated = negated
			p.filter(named, test, plain(r.column), end)
		}
		if p.periods[r.end].length > 0 && (r.column.IsDate() || r.column.IsYear()) {
			p.during(named, r.column, r.end)
		} else if p.periods[pos].length > 0 && !negated && r.column.IsDate() {
			p.during(named, r.column, pos)
		}
		column := r.column
		if r.meansRow && p.leadsThrough(column.Join) {
			column = column.Join.Parent().Label[0]
			named.mentions = xslices.Append(named.mentions, mention{table: column.Table})
		}
		p.valuesOf(named, pos, filter{negated: negated}, func(c *schema.Column) bool { return c == column })
		p.text(named, pos, filter{term: plain(column), negated: negated})
	}
	if _, end := lacking.at(p.tokens, s.pos); end > 0 {
		for _, r := range p.reachable(p.columns[p.skip(end)]) {
			p.valuesOf(p.using(s, r, qualifier), p.afterCopula(r.end), filter{negated: true}, func(c *schema.Column) bool { return c == r.column })
		}
	}
	for _, r := range p.reachable(p.tables[s.pos]) {
		named, pos := p.using(s, r, qualifier), p.skipAny(r.end, "named", "called", "titled", "is", "#")
		p.valuesOf(named, pos, filter{}, func(c *schema.Column) bool { return c.Table == r.table && (c.IsLabel() || c.IsKey()) })
		if p.periods[pos].length == 0 && len(r.table.Key) == 1 && !p.isPlural(r) {
			if number, end := p.number(pos); end > 0 {
				p.filter(named, filter{operator: "=", numbers: []string{number}}, plain(r.table.Key[0]), end)
			}
		}
	}
}

// hidesUnit reports whether r's words leave out a unit, as "amount" does for
// amount_cents, so that a number beside them may be in another.
func hidesUnit(r ref) bool { return r.cost > 0 && smallUnits.Any(r.column.Names[0].Stems) }

func (p *parser) isPlural(r ref) bool { return isPlural(p.word(r.end - 1)) }

func isPlural(noun string) bool {
	return strings.HasSuffix(noun, "s") && !strings.HasSuffix(noun, "ss") && !strings.HasSuffix(noun, "us") || strings.HasSuffix(noun, "people")
}

// text reads a pattern, or a quoted text that the sample does not hold.
func (p *parser) text(s state, pos int, f filter) {
	pattern, end := patterns.at(p.tokens, p.skipAny(pos, "that", "which"))
	if pos = max(pos, end); pos >= len(p.tokens) || f.column.Kind != sql.Text || f.column.Enum != nil || s.absent != nil {
		return
	}
	t := p.tokens[pos]
	unknown := t.Kind == english.Quoted && len(p.values[pos]) == 0
	if end == 0 && !unknown || t.Kind == english.Mark || t.Kind == english.Word && english.Function[t.Text] || strings.ContainsAny(t.Raw, `%_\`) {
		return
	}
	if end == 0 {
		pattern = "?"
	}
	f.operator, f.texts = "LIKE", []string{strings.Replace(pattern, "?", t.Raw, 1)}
	s.filters = xslices.Append(s.filters, f)
	p.next(s, pos+1, nothing)
}

// value reads a value that does not follow the name of its column.
func (p *parser) value(s state) {
	negated, pos := p.negation(s.pos)
	p.valuesOf(s, p.skip(pos), filter{negated: negated, bare: true}, func(*schema.Column) bool { return true })
	if pos != p.skip(pos) { // "The" may be part of the value
		p.valuesOf(s, pos, filter{negated: negated, bare: true}, func(*schema.Column) bool { return true })
	}
}

// valuesOf reads one or more values, at pos, of a column that fits.
func (p *parser) valuesOf(s state, pos int, f filter, fits func(*schema.Column) bool) {
	if s.absent != nil {
		return
	}
	for _, r := range p.reachable(p.values[pos]) {
		if !fits(r.column) {
			continue
		}
		found, first := p.using(s, r, qualifier), f
		first.term, first.operator, first.texts, first.snippet = plain(r.column), "IN", r.values, r.snippet
		if f.bare || r.snippet {
			found.picks = xslices.Append(found.picks, p.pick(r))
		}
		p.moreValues(found, first, r, r.end)
	}
}

func (p *parser) pick(r ref) Pick {
	kind, sense := r.column.Noun(), head(r.column.Names[0].Stems)
	if r.column.IsLabel() {
		kind, sense = singular(r.table.Noun()), head(r.table.Names[0].Stems)
	} else if r.column.Join != nil {
		sense = head(r.column.Join.Parent().Names[0].Stems)
	}
	return Pick{Topic: p.said(r.start, r.end), Option: r.values[0] + " (" + kind + ")", sense: sense + " " + english.Key(r.values[0])}
}

// moreValues reads "or Jazz" after a value, and then ends the filter.
func (p *parser) moreValues(s state, f filter, first ref, end int) {
	if after := p.skipAny(end, ",", "or", "and", "vs", "versus", "."); after > end {
		for _, r := range p.values[p.skipAny(after, "in", "from", "the")] {
			if r.column == f.column && !r.snippet {
				more := f
				more.texts, more.several = xslices.AppendMissing(f.texts, r.values...), f.several || p.word(after-1) != "or" && p.word(after-1) != ","
				p.moreValues(p.using(s, r, qualifier), more, first, r.end)
			}
		}
	}
	if !f.negated { // "and for Spain?" must not come to exclude it
		s.parts = xslices.Append(s.parts, part{kind: valuePart, start: first.start, end: end, column: f.column})
	}
	finish := func(s state, f filter, end int, lead lead) {
		s.filters = xslices.Append(s.filters, f)
		p.next(s, end, lead)
	}
	if !f.bare {
		finish(s, f, end, nothing)
		return
	}
	// The column or table may be named afterwards: "the Rock genre".
	for _, r := range slices.Concat(p.columns[end], p.tables[end]) {
		if r.column == f.column || r.column == nil && r.table == f.table && (f.column.IsLabel() || f.column.IsKey()) && !p.isPlural(r) {
			named, explicit := p.using(s, r, qualifier), f
			if explicit.bare = false; !f.snippet {
				named.picks = named.picks[:len(named.picks)-1]
			}
			finish(named, explicit, r.end, nothing)
		}
	}
	if p.standsAlone(first) {
		s.cost += costOfBare
		finish(s, f, end, modifying)
	}
}

// standsAlone reports whether words are likely to mean the value that they
// match. Among thousands of titles, some title matches any word.
func (p *parser) standsAlone(r ref) bool {
	first, before := p.tokens[r.start], p.word(r.start-1)
	if first.Kind == english.Number && r.end == r.start+1 {
		return false
	}
	introduced := slices.Contains([]string{"from", "by", "for", "of", "to", "named", "called", "does", "did"}, before)
	if r.snippet {
		return introduced
	}
	const few = 50
	return introduced || before == "in" || first.Kind == english.Quoted || first.Capital() || r.end > r.start+1 || len(r.column.Sample.Values) <= few
}

// flag reads a yes-or-no column used as an adjective: "active customers".
func (p *parser) flag(s state) {
	negated, pos := p.negation(s.pos)
	for _, r := range p.reachable(p.columns[pos]) {
		truth := truthOf(r.column)
		if truth == "" || s.absent != nil || r.cost > costOfSuffix {
			continue
		}
		f := filter{term: plain(r.column), operator: "=", numbers: []string{truth}, negated: negated}
		flagged := p.using(s, r, subject)
		flagged.filters, flagged.cost = xslices.Append(s.filters, f), flagged.cost+1
		p.next(flagged, r.end, modifying)
	}
}

// truthOf returns the literal for yes in a yes-or-no column, and otherwise "".
func truthOf(c *schema.Column) string {
	switch {
	case len(c.Sample.Values) > 0:
	case c.Kind == sql.Boolean:
		return "TRUE"
	case c.Kind == sql.Integer && (strings.HasPrefix(c.Noun(), "is ") || strings.HasPrefix(c.Noun(), "has ")):
		return "1"
	}
	return ""
}

func (p *parser) period(s state) {
	if p.periods[s.pos].length > 0 {
		s.cost += costOfBare
		p.during(s, nil, s.pos)
	}
}

func (p *parser) during(s state, column *schema.Column, start int) {
	if s.absent != nil || p.word(start-1) == "by" || p.word(start-1) == "to" { // "by 2024" is not in 2024
		return
	}
	f, end := filter{period: p.periods[start].Period}, start+p.periods[start].length
	if column != nil {
		f.term = plain(column)
	}
	// "2024 and 2025" asks for each of them.
	if at := p.skipAny(end, "and", "vs", "versus", "with", "."); at > end && column == nil && p.periods[at].length > 0 {
		both, ok := f.period.YearsWith(p.periods[at].Period)
		if !ok {
			return
		}
		f.period, end, s.groups = both, at+p.periods[at].length, xslices.AppendMissing(s.groups, group{unit: sql.Year})
	}
	s.filters, s.parts = xslices.Append(s.filters, f), xslices.Append(s.parts, part{kind: periodPart, start: start, end: end, period: f.period})
	p.next(s, end, modifying)
}

// absence reads "without orders". No condition may follow, since it could be
// about either table, and so could a period before it that names no column.
func (p *parser) absence(s state) {
	if slices.ContainsFunc(s.filters, func(f filter) bool { return f.isPeriod() && f.column == nil }) {
		return
	}
	if _, end := absences.at(p.tokens, s.pos); end > 0 && s.absent == nil {
		for _, r := range p.tables[p.skip(end)] {
			without := s
			without.absent, without.cost = r.table, s.cost+r.cost
			p.next(without, r.end, nothing)
		}
	}
}
