package direct

import (
	"slices"
	"strings"

	"footnote/agent/internal/english"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/xslices"
	"footnote/sql"
)

// A filterParser has the rules for the conditions that rows must meet.
type filterParser struct{ *parser }

// addFilter adds a comparison of figure with numbers, and goes on at end.
func (p *parser) addFilter(s state, f filter, figure term, end int) {
	f.term = figure
	if s.absent == nil && (figure.isAggregate() || figure.column.IsNumber()) {
		s.filters = xslices.Append(s.filters, f)
		p.next(s, end, english.NoLead)
	}
}

// condition reads a condition that starts with a column's or a table's name.
func (p filterParser) condition(s state) {
	for _, r := range p.reachable(p.dates[s.pos]) {
		if p.periods[r.end].length > 0 {
			p.during(p.use(s, r, qualifier), r.column, r.end)
		}
	}
	_, afterGrouping := english.Groupings.At(p.tokens, max(0, s.pos-1))
	for _, r := range p.reachable(p.columns[s.pos]) {
		named := p.use(s, r, qualifier)
		negated, pos := p.negation(p.afterCopula(r.end))
		if negated && afterGrouping == s.pos && s.pos > 0 {
			continue // "by country excluding Spain" is grouped by country
		}
		if test, end := p.comparison(pos); end > 0 && !hidesUnit(r) && (p.word(r.end) != "in" || p.periods[r.end].length == 0) {
			test.negated = negated
			p.addFilter(named, test, columnTerm(r.column), end)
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
		p.textPattern(named, pos, filter{term: columnTerm(column), negated: negated})
	}
	if _, end := english.Lacking.At(p.tokens, s.pos); end > 0 {
		for _, r := range p.reachable(p.columns[p.skip(end)]) {
			p.valuesOf(p.use(s, r, qualifier), p.afterCopula(r.end), filter{negated: true}, func(c *schema.Column) bool { return c == r.column })
		}
	}
	for _, r := range p.reachable(p.tables[s.pos]) {
		named, pos := p.use(s, r, qualifier), p.skipAny(r.end, "named", "called", "titled", "is", "#")
		p.valuesOf(named, pos, filter{}, func(c *schema.Column) bool { return c.Table == r.table && (c.IsLabel() || c.IsKey()) })
		if p.periods[pos].length == 0 && len(r.table.Key) == 1 && !p.isPlural(r) {
			if number, end := p.number(pos); end > 0 {
				p.addFilter(named, filter{operator: "=", numbers: []string{number}}, columnTerm(r.table.Key[0]), end)
			}
		}
	}
}

// hidesUnit reports whether r's words leave out a unit, as "amount" does for
// amount_cents, so that a number beside them may be in another.
func hidesUnit(r ref) bool { return r.cost > 0 && english.SmallUnits.Any(r.column.Names[0].Stems) }

func isPlural(noun string) bool {
	return strings.HasSuffix(noun, "s") && !strings.HasSuffix(noun, "ss") && !strings.HasSuffix(noun, "us") || strings.HasSuffix(noun, "people")
}

// textPattern reads a pattern, or a quoted text that the sample does not hold.
func (p filterParser) textPattern(s state, pos int, f filter) {
	pattern, end := english.TextPatterns.At(p.tokens, p.skipAny(pos, "that", "which"))
	pos = max(pos, end)
	if pos >= len(p.tokens) || f.column.Kind != sql.Text || f.column.Enum != nil || s.absent != nil {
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
	p.next(s, pos+1, english.NoLead)
}

// value reads a value that does not follow the name of its column.
func (p filterParser) value(s state) {
	negated, pos := p.negation(s.pos)
	p.valuesOf(s, p.skip(pos), filter{negated: negated, bare: true}, func(*schema.Column) bool { return true })
	if pos != p.skip(pos) { // "The" may be part of the value
		p.valuesOf(s, pos, filter{negated: negated, bare: true}, func(*schema.Column) bool { return true })
	}
}

// valuesOf reads one or more values, at pos, of a column that fits.
func (p filterParser) valuesOf(s state, pos int, f filter, fits func(*schema.Column) bool) {
	if s.absent != nil {
		return
	}
	for _, r := range p.reachable(p.values[pos]) {
		if !fits(r.column) {
			continue
		}
		found, first := p.use(s, r, qualifier), f
		first.term, first.operator, first.texts, first.prefix = columnTerm(r.column), "IN", r.values, r.prefix
		if f.bare || r.prefix {
			found.picks = xslices.Append(found.picks, p.pick(r))
		}
		p.moreValues(found, first, r, r.end)
	}
}

// moreValues reads "or Jazz" after a value, and then ends the filter.
func (p filterParser) moreValues(s state, f filter, first ref, end int) {
	if after := p.skipAny(end, ",", "or", "and", "vs", "versus", "."); after > end {
		for _, r := range p.values[p.skipAny(after, "in", "from", "the")] {
			if r.column == f.column && !r.prefix {
				more := f
				more.texts, more.several = xslices.AppendMissing(f.texts, r.values...), f.several || p.word(after-1) != "or" && p.word(after-1) != ","
				p.moreValues(p.use(s, r, qualifier), more, first, r.end)
			}
		}
	}
	if !f.negated { // "and for Spain?" must not come to exclude it
		s.parts = xslices.Append(s.parts, part{kind: valuePart, start: first.start, end: end, column: f.column})
	}
	finish := func(s state, f filter, end int, lead english.Lead) {
		s.filters = xslices.Append(s.filters, f)
		p.next(s, end, lead)
	}
	if !f.bare {
		finish(s, f, end, english.NoLead)
		return
	}
	// The column or table may be named afterwards: "the Rock genre".
	for _, r := range slices.Concat(p.columns[end], p.tables[end]) {
		if r.column == f.column || r.column == nil && r.table == f.table && (f.column.IsLabel() || f.column.IsKey()) && !p.isPlural(r) {
			named, explicit := p.use(s, r, qualifier), f
			explicit.bare = false
			if !f.prefix {
				named.picks = named.picks[:len(named.picks)-1]
			}
			finish(named, explicit, r.end, english.NoLead)
		}
	}
	if p.standsAlone(first) {
		s.cost += costOfBare
		finish(s, f, end, english.Modifying)
	}
}

// flag reads a yes-or-no column used as an adjective: "active customers".
func (p filterParser) flag(s state) {
	negated, pos := p.negation(s.pos)
	for _, r := range p.reachable(p.columns[pos]) {
		truth := trueLiteral(r.column)
		if truth == "" || s.absent != nil || r.cost > costOfSuffix {
			continue
		}
		f := filter{term: columnTerm(r.column), operator: "=", numbers: []string{truth}, negated: negated}
		flagged := p.use(s, r, subject)
		flagged.filters, flagged.cost = xslices.Append(s.filters, f), flagged.cost+1
		p.next(flagged, r.end, english.Modifying)
	}
}

// trueLiteral returns the literal for yes in a yes-or-no column, and otherwise "".
func trueLiteral(c *schema.Column) string {
	switch {
	case len(c.Sample.Values) > 0:
	case c.Kind == sql.Boolean:
		return "TRUE"
	case c.Kind == sql.Integer && (strings.HasPrefix(c.Noun(), "is ") || strings.HasPrefix(c.Noun(), "has ")):
		return "1"
	}
	return ""
}

func (p filterParser) period(s state) {
	if p.periods[s.pos].length > 0 {
		s.cost += costOfBare
		p.during(s, nil, s.pos)
	}
	if _, end := english.AsOf.At(p.tokens, s.pos); end > 0 && p.periods[end].length > 0 {
		s.asOf = true
		p.during(s, nil, end)
	}
}

func (p filterParser) during(s state, column *schema.Column, start int) {
	if s.absent != nil || p.word(start-1) == "by" || p.word(start-1) == "to" { // "by 2024" is not in 2024
		return
	}
	f, end := filter{period: p.periods[start].Period}, start+p.periods[start].length
	if column != nil {
		f.term, s.namedDates = columnTerm(column), xslices.Append(s.namedDates, column)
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
	p.next(s, end, english.Modifying)
}

// absence reads "without orders". No condition may follow, since it could be
// about either table, and so could a period before it that names no column.
func (p filterParser) absence(s state) {
	if slices.ContainsFunc(s.filters, func(f filter) bool { return f.isPeriod() && f.column == nil }) {
		return
	}
	if _, end := english.Absences.At(p.tokens, s.pos); end > 0 && s.absent == nil {
		for _, r := range p.tables[p.skip(end)] {
			without := s
			without.absent, without.cost = r.table, s.cost+r.cost
			p.next(without, r.end, english.NoLead)
		}
	}
}
