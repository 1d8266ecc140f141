package direct

import (
	"slices"
	"strings"

	"footnote/agent/internal/calendar"
	"footnote/agent/internal/english"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/xslices"
	"footnote/internal/display"
)

// This file parses figures, and the orders and thresholds that use them.

// A slot waits for the table, column or metric that its words apply to.
type slot struct {
	open      bool
	purpose   purpose
	functions []function
	distinct  bool
	// counts is set when a bare table's name means its rows: "the most tracks".
	counts bool
	// beforeNoun is set when a table's name must follow: "highest rated film".
	beforeNoun bool
	// test is the comparison, when that came first.
	test filter
}

type purpose int

const (
	toShow purpose = iota
	toSort
	toTest
)

func (p *parser) aggregate(s state) {
	fn, end := aggregates.at(p.tokens, s.pos)
	if end == 0 {
		return
	}
	if !s.slot.open {
		switch {
		case s.lead == having && fn != maximum && fn != minimum:
			s.slot.purpose = toTest
		case s.lead == having && s.pos > 0 && p.word(s.pos-1) != "the":
			return
		case s.lead == having, len(s.filters) > 0 && len(s.aggregates()) > 0:
			return // a ranking, or a second question with conditions of its own
		}
	} else if len(s.slot.functions) > 0 && fn != count && p.word(s.pos-1) != "," && p.word(s.pos-1) != "and" && p.word(s.pos-1) != "the" {
		return // "average total" is the average of something called total
	}
	s.slot.open, s.slot.functions = true, xslices.Append(s.slot.functions, fn)
	p.next(s, end, unchanged)
	// "the minimum, maximum and average price"
	for p.word(end) == "," || p.word(end) == "and" {
		if end++; s.slot.purpose == toShow && fn != count {
			if _, more := aggregates.at(p.tokens, p.skip(end)); more > 0 {
				p.next(s, p.skip(end), unchanged)
			}
		}
	}
}

// operand reads what an open slot applies to. A metric needs no opening.
func (p *parser) operand(s state) {
	for _, r := range p.reachable(p.metrics[s.pos]) {
		p.metric(s, r)
	}
	if !s.slot.open {
		return
	}
	for _, r := range p.reachable(p.tables[s.pos]) {
		if figure, ok := s.slot.ofTable(r.table); ok {
			p.fill(p.using(s, r, qualifier), r.end, figure)
		}
	}
	for _, r := range p.reachable(p.things[s.pos]) {
		if xslices.Subset(s.slot.functions, []function{sum, count}) && slices.Contains(s.slot.functions, count) {
			p.fill(p.using(s, r, qualifier), r.end, term{function: count, table: r.table, column: r.column})
		}
	}
	for _, r := range p.reachable(p.columns[s.pos]) {
		if figures := s.slot.ofColumn(r); figures != nil {
			filled := p.using(s, r, qualifier)
			if figures[0].function == count {
				filled.cost += costOfPart // a table of that name is likelier
			}
			p.fill(filled, r.end, figures...)
		}
	}
}

func (p *parser) metric(s state, r ref) {
	counted := slices.Contains(s.slot.functions, count)
	if counted && strings.HasPrefix(r.metric.Format, display.Money) || !xslices.Subset(s.slot.functions, []function{sum, count}) {
		return
	}
	if !s.slot.open && s.lead == having {
		s.slot.purpose = toTest
	}
	// The catalog's word on what a name means outranks a column of that name.
	s.cost -= costPerJoin
	s.parts = xslices.Append(s.parts, part{kind: metricPart, start: r.start, end: r.end})
	p.fill(s, r.end, metricTerm(r.metric))
}

func (s slot) ofTable(table *schema.Table) (term, bool) {
	switch {
	case slices.ContainsFunc(table.Columns, func(c *schema.Column) bool { return c.IsNumber() && c.Noun() == "count" }):
		return term{}, false // its rows are tallies already
	case s.distinct && len(table.Key) != 1:
		return term{}, false // it is not clear what makes two of its rows the same
	case slices.Contains(s.functions, count):
		return term{function: count, table: table}, xslices.Subset(s.functions, []function{sum, count})
	case len(s.functions) == 0 && s.purpose == toTest:
		return term{function: count, table: table}, !table.IsMoney()
	case len(s.functions) == 0 && s.counts, slices.Equal(s.functions, []function{sum}):
		return size(table)
	}
	return term{}, false
}

func (s slot) ofColumn(r ref) (figures []term) {
	column, functions := r.column, s.functions
	quantity := column.IsNumber() && !column.IsKey() && !column.IsYear()
	if slices.Contains(functions, count) {
		if s.distinct || !quantity {
			// "How many products" are the rows of products, not those that were ordered.
			if !xslices.Subset(functions, []function{sum, count}) || (column.IsDate() || r.meansRow || truthOf(column) != "") && !s.distinct {
				return nil
			}
			return []term{{function: count, table: column.Table, column: column}}
		}
		// "the average number of seats" counts nothing: seats is a number.
		if functions = slices.DeleteFunc(slices.Clone(functions), func(f function) bool { return f == count }); len(functions) == 0 && s.purpose == toShow {
			if total, ok := plain(column).summed(); ok {
				return []term{total}
			}
			return nil
		}
	}
	ordered := column.IsNumber() || column.IsDate()
	if len(functions) == 0 {
		if r.meansRow || !ordered && (s.purpose != toSort || s.counts || !column.IsText()) {
			return nil
		}
		return []term{plain(column)}
	}
	for _, fn := range functions {
		if s.distinct || !ordered || !quantity && (fn == sum || fn == average) {
			return nil
		}
		figures = append(figures, term{function: fn, table: column.Table, column: column})
	}
	return figures
}

// fill closes the slot with figures, and goes on at end.
func (p *parser) fill(s state, end int, figures ...term) {
	slot, lead := s.slot, nothing
	s.slot = state{}.slot
	if slot.beforeNoun {
		if lead = modifying; len(p.tables[end]) == 0 {
			return
		}
	}
	switch {
	case slot.purpose == toShow:
		s.outputs = xslices.AppendMissing(s.outputs, figures...)
		p.next(s, end, lead)
	case len(figures) > 1:
	case slot.purpose == toSort && s.order == term{}:
		s.order = figures[0]
		p.next(s, end, lead)
	case slot.purpose == toTest && slot.test.operator != "":
		p.filter(s, slot.test, figures[0], end)
	case slot.purpose == toTest:
		if test, end := p.comparison(p.afterCopula(end)); end > 0 {
			p.filter(s, test, figures[0], end)
		}
	}
}

// threshold reads a comparison that comes before what is compared: "more than
// 10 tracks", "8 cylinders", "older than 20".
func (p *parser) threshold(s state) {
	if quality, end := comparatives.at(p.tokens, s.pos); end > 0 {
		number, end := p.number(end)
		for _, column := range p.qualified(quality) {
			if end > 0 {
				p.filter(s, filter{operator: map[bool]string{true: ">", false: "<"}[quality.more], numbers: []string{number}}, plain(column), end)
			}
		}
	}
	if operator, end := comparisons.at(p.tokens, s.pos); end > 0 && operator != "BETWEEN" { // "below the age of 30"
		for _, r := range p.reachable(p.columns[p.skip(end)]) {
			if number, end := p.number(p.skipAny(r.end, "of")); end > 0 {
				p.filter(p.using(s, r, qualifier), filter{operator: operator, numbers: []string{number}}, plain(r.column), end)
			}
		}
	}
	if test, end := p.comparison(s.pos); end > 0 && s.lead == having {
		s.slot = slot{open: true, purpose: toTest, test: test}
		p.next(s, end, unchanged)
	}
}

// qualified returns the columns that an adjective could be about.
func (p *parser) qualified(q quality) (columns []*schema.Column) {
	nouns := english.NewSet(q.nouns)
	for table := range p.reach {
		if q.nouns == "" && table.Date != nil {
			columns = append(columns, table.Date)
		}
		for _, column := range table.Columns {
			if column.IsNumber() && !column.IsKey() && nouns[head(column.Names[0].Stems)] {
				columns = append(columns, column)
			}
		}
	}
	return columns
}

// sorting reads "ordered by X", "in descending order of X" and a bare "by X".
func (p *parser) sorting(s state) {
	by := func(s state, pos int) {
		if word := p.word(pos); (word == "by" || word == "of" || word == "on") && s.order == (term{}) {
			s.slot = slot{open: true, purpose: toSort, counts: s.ranked}
			p.next(s, pos+1, unchanged)
		}
	}
	if _, end := sortings.at(p.tokens, s.pos); end > 0 {
		by(s, end)
		if _, more := directions.at(p.tokens, p.skipAny(end, "in", "an", "the")); more > 0 {
			p.next(s, end, nothing)
		}
	}
	if greatestFirst, end := directions.at(p.tokens, s.pos); end > 0 && s.direction == unsaid {
		directed := s
		directed.direction = towards(greatestFirst)
		by(directed, end)
		p.next(directed, end, nothing)
	}
	if p.word(s.pos) == "by" {
		s.looseOrder = true
		by(s, s.pos)
	}
}

func (p *parser) skipAny(pos int, texts ...string) int {
	for slices.Contains(texts, p.word(pos)) {
		pos++
	}
	return pos
}

// ranking reads the words that ask for only the first rows.
func (p *parser) ranking(s state) {
	if n, ok := calendar.Count(p.word(s.pos)); ok && n > 0 && s.limit == 0 && p.mayBeLimit(s) {
		limited := s
		limited.limit, limited.parts = n, xslices.Append(s.parts, part{kind: limitPart, start: s.pos, end: s.pos + 1})
		p.next(limited, s.pos+1, modifying)
	}
	if s.order != (term{}) {
		return
	}
	rank := func(greatestFirst bool) state {
		ranked := s
		ranked.ranked, ranked.direction = true, towards(greatestFirst)
		return ranked
	}
	if greatestFirst, end := superlatives.at(p.tokens, s.pos); end > 0 {
		ranked := rank(greatestFirst)
		ranked.slot = slot{open: true, purpose: toSort, counts: true, beforeNoun: s.lead != having}
		p.next(ranked, end, unchanged)
	}
	if greatestFirst, end := merits.at(p.tokens, s.pos); end > 0 && s.lead != having {
		p.merit(rank(greatestFirst), end)
	}
	if quality, end := extremes.at(p.tokens, s.pos); end > 0 && s.lead != having {
		for _, column := range p.qualified(quality) {
			ranked := rank(quality.more)
			if ranked.order = plain(column); p.namesTable(end, column.Table) {
				p.next(ranked, end, modifying)
			}
		}
	}
	if greatestFirst, end := frequencies.at(p.tokens, s.pos); end > 0 {
		for _, r := range p.reachable(p.columns[p.skip(end)]) {
			ranked := rank(greatestFirst)
			ranked.order, ranked.groups = term{function: count, table: r.table}, xslices.Append(s.groups, group{column: r.column, asked: true})
			p.next(p.using(ranked, r, qualifier), r.end, nothing)
		}
	}
}

// mayBeLimit tells "the 3 cheapest" and "top 2000" from "in 2000".
func (p *parser) mayBeLimit(s state) bool {
	if _, end := merits.at(p.tokens, max(0, s.pos-1)); end == s.pos && end > 0 {
		return true
	}
	afterOf := p.word(s.pos-1) == "of" || p.word(s.pos-1) == "the" && p.word(s.pos-2) == "of"
	return p.periods[s.pos].length == 0 && p.word(s.pos-1) != "all" && (s.lead == asking || s.lead == modifying || afterOf)
}

func (p *parser) namesTable(pos int, table *schema.Table) bool {
	return slices.ContainsFunc(p.tables[pos], func(r ref) bool { return r.table == table })
}

// merit goes on after "top" or "best". When the question never says by what,
// each figure that could be meant is a reading of its own.
func (p *parser) merit(s state, end int) {
	p.next(s, end, modifying)
	before := s
	before.slot = slot{open: true, purpose: toSort, beforeNoun: true}
	p.next(before, end, unchanged)
	at := end
	if _, numbered := calendar.Count(p.word(at)); numbered {
		at++
	}
	if slices.ContainsFunc(p.tokens[at:], func(t english.Token) bool { return t.Text == "by" }) {
		return
	}
	for _, r := range p.reachable(p.tables[at]) {
		for _, figure := range p.merits(r.table) {
			option := "by " + s.label(figure)
			guess := s
			guess.order, guess.cost = figure, s.cost+2*costPerJoin
			guess.picks = xslices.Append(s.picks, Pick{Topic: p.tokens[s.pos].Text + " " + strings.ToLower(p.said(at, r.end)), Option: option, sense: option})
			p.next(guess, end, modifying)
		}
	}
}

func (p *parser) merits(table *schema.Table) (figures []term) {
	for _, metric := range p.db.Metrics {
		if metric.Table != table {
			figures = append(figures, metricTerm(metric))
		}
	}
	for _, column := range table.Columns {
		if column.IsAdditive() || column.IsNumber() && rating.Any(column.Names[0].Stems) {
			figures = append(figures, plain(column))
		}
	}
	for _, join := range table.Children {
		if child := join.Child(); len(p.db.Metrics) < 2 && child != table && !child.IsBridge() {
			figures = xslices.AppendMissing(figures, term{function: count, table: child})
			for _, column := range child.Columns {
				if total, ok := plain(column).summed(); ok {
					figures = xslices.AppendMissing(figures, total)
				}
			}
		}
	}
	return slices.DeleteFunc(figures, func(t term) bool { _, ok := p.reach[t.table]; return !ok })
}
