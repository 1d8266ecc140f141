package direct

import (
	"fmt"
	"slices"
	"strings"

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
	name, end := english.Aggregates.At(p.tokens, s.pos)
	fn := function(name)
	if end == 0 {
		return
	}
	if !s.slot.open {
		switch {
		case s.lead == english.Having && fn != maximum && fn != minimum:
			s.slot.purpose = toTest
		case s.lead == english.Having && s.pos > 0 && p.word(s.pos-1) != "the":
			return
		case s.lead == english.Having, len(s.filters) > 0 && len(s.aggregates()) > 0:
			return // a ranking, or a second question with conditions of its own
		}
	} else if len(s.slot.functions) > 0 && fn != count && p.word(s.pos-1) != "," && p.word(s.pos-1) != "and" && p.word(s.pos-1) != "the" {
		return // "average total" is the average of something called total
	}
	if _, grouped := english.Groupings.At(p.tokens, end); grouped > 0 && fn == count && !s.slot.open && len(slices.Concat(p.tables...)) == 0 {
		p.countBy(s, end)
	}
	s.slot.open, s.slot.functions = true, xslices.Append(s.slot.functions, fn)
	p.next(s, end, english.SameLead)
	// "the minimum, maximum and average price"
	for p.word(end) == "," || p.word(end) == "and" {
		end++
		if s.slot.purpose == toShow && fn != count {
			if _, more := english.Aggregates.At(p.tokens, p.skip(end)); more > 0 {
				p.next(s, p.skip(end), english.SameLead)
			}
		}
	}
}

// countBy reads "count by gender" as a count of the rows of the table that has that column.
func (p *parser) countBy(s state, end int) {
	for _, r := range p.reachable(p.columns[p.skip(end+1)]) {
		if len(p.reach[r.table].Joins) == 0 && r.column.Join == nil {
			counted := s
			counted.inexact = true
			p.fillSlot(counted, end, countOf(r.table))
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
		p.table(s, r)
	}
	for _, r := range p.reachable(p.ids[s.pos]) {
		if xslices.Subset(s.slot.functions, []function{sum, count}) && slices.Contains(s.slot.functions, count) {
			p.fillSlot(p.use(s, r, qualifier), r.end, term{function: count, table: r.table, column: r.column})
		}
	}
	for _, r := range p.reachable(p.columns[s.pos]) {
		if figures := s.slot.ofColumn(r); figures != nil {
			filled := p.use(s, r, qualifier)
			if figures[0].function == count && r.column.Join != nil && r.cost > 0 && !s.slot.distinct {
				filled.unsure = fmt.Errorf("%q could be those of %s, or all of them", p.typed(r.start, r.end), r.table.ID())
			}
			if figures[0].function == count {
				filled.cost += costOfPart // a table of that name is likelier
			}
			p.fillSlot(filled, r.end, figures...)
		}
	}
}

// table reads a table's name as a figure, unless it is a column of numbers too.
func (p *parser) table(s state, r ref) {
	figure, ok := s.slot.ofTable(r.table)
	if !ok {
		return
	}
	if r.meansRows {
		figure.column, s.countsRows = nil, true
	}
	words := english.Stems(p.typed(r.start, r.end))
	for _, rival := range p.db.Terms(p.tokens[r.end-1].Stem) {
		c := rival.Column
		switch {
		case c == nil || rival.Closed || rival.Name == nil || !slices.Equal(rival.Name.Stems, words):
		case !c.IsNumber() || c.IsKey() || c.Table.Original != nil || strings.HasSuffix(c.Noun(), " no"):
		case c.IsTally() && c.Table == r.table && slices.Equal(s.slot.functions, []function{sum}):
			return // "total signups" adds up signups.signups
		case c.IsTally() || !slices.Contains(s.slot.functions, count):
			s.unsure = fmt.Errorf("%q could be the table %s or the column %s", p.typed(r.start, r.end), r.table.ID(), c)
		}
	}
	p.fillSlot(p.use(s, r, qualifier), r.end, figure)
}

func (p *parser) metric(s state, r ref) {
	counted := slices.Contains(s.slot.functions, count)
	if counted && strings.HasPrefix(r.metric.Format, display.Money) || !xslices.Subset(s.slot.functions, []function{sum, count}) {
		return
	}
	if !s.slot.open && s.lead == english.Having {
		s.slot.purpose = toTest
	}
	// The catalog's word on what a name means outranks a column of that name.
	s.cost -= costPerJoin
	s.parts = xslices.Append(s.parts, part{kind: metricPart, start: r.start, end: r.end})
	p.fillSlot(s, r.end, metricTerm(r.metric))
}

func (s slot) ofTable(table *schema.Table) (term, bool) {
	switch {
	case s.distinct && len(table.Key) != 1:
		return term{}, false // it is not clear what makes two of its rows the same
	case slices.Contains(s.functions, count):
		return countOf(table), xslices.Subset(s.functions, []function{sum, count})
	case len(s.functions) == 0 && s.purpose == toTest:
		return countOf(table), !table.IsMoney()
	case len(s.functions) == 0 && s.counts, slices.Equal(s.functions, []function{sum}):
		return sizeOf(table)
	}
	return term{}, false
}

func (s slot) ofColumn(r ref) (figures []term) {
	column, functions := r.column, s.functions
	quantity := column.IsNumber() && !column.IsKey() && !column.IsYear()
	if slices.Contains(functions, count) {
		if s.distinct || !quantity {
			// "How many products" are the rows of products, not those that were ordered.
			if !xslices.Subset(functions, []function{sum, count}) || (column.IsDate() || r.meansRow || trueLiteral(column) != "") && !s.distinct {
				return nil
			}
			return []term{{function: count, table: column.Table, column: column}}
		}
		// "the average number of seats" counts nothing: seats is a number.
		functions = slices.DeleteFunc(slices.Clone(functions), func(f function) bool { return f == count })
		if len(functions) == 0 && s.purpose == toShow {
			if total, ok := columnTerm(column).summed(); ok {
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
		return []term{columnTerm(column)}
	}
	for _, fn := range functions {
		if s.distinct || !ordered || !quantity && (fn == sum || fn == average) {
			return nil
		}
		figures = append(figures, term{function: fn, table: column.Table, column: column})
	}
	return figures
}

// fillSlot closes the slot with figures, and goes on at end.
func (p *parser) fillSlot(s state, end int, figures ...term) {
	slot, lead := s.slot, english.NoLead
	s.slot = state{}.slot
	if slot.beforeNoun {
		lead = english.Modifying
		if len(p.tables[end]) == 0 {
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
		p.addFilter(s, slot.test, figures[0], end)
	case slot.purpose == toTest:
		if test, end := p.comparison(p.afterCopula(end)); end > 0 {
			p.addFilter(s, test, figures[0], end)
		}
	}
}

// threshold reads a comparison that comes before what is compared: "more than
// 10 tracks", "8 cylinders", "older than 20".
func (p *parser) threshold(s state) {
	if quality, end := english.Comparatives.At(p.tokens, s.pos); end > 0 {
		number, end := p.number(end)
		operator := "<"
		if quality.More {
			operator = ">"
		}
		for _, column := range p.columnsFor(quality) {
			if end > 0 {
				p.addFilter(s, filter{operator: operator, numbers: []string{number}}, columnTerm(column), end)
			}
		}
	}
	if operator, end := english.Comparisons.At(p.tokens, s.pos); end > 0 && operator != "BETWEEN" { // "below the age of 30"
		for _, r := range p.reachable(p.columns[p.skip(end)]) {
			if number, end := p.number(p.skipAny(r.end, "of")); end > 0 {
				p.addFilter(p.use(s, r, qualifier), filter{operator: operator, numbers: []string{number}}, columnTerm(r.column), end)
			}
		}
	}
	if test, end := p.comparison(s.pos); end > 0 && s.lead == english.Having {
		s.slot = slot{open: true, purpose: toTest, test: test}
		p.next(s, end, english.SameLead)
	}
}

// columnsFor returns the columns that an adjective could be about.
func (p *parser) columnsFor(q english.Adjective) (columns []*schema.Column) {
	nouns := english.NewSet(q.Nouns)
	for table := range p.reach {
		if q.Nouns == "" && table.Date != nil {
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
			p.next(s, pos+1, english.SameLead)
		}
	}
	if _, end := english.Sortings.At(p.tokens, s.pos); end > 0 {
		by(s, end)
		if _, more := english.Directions.At(p.tokens, p.skipAny(end, "in", "an", "the")); more > 0 {
			p.next(s, end, english.NoLead)
		}
	}
	if greatestFirst, end := english.Directions.At(p.tokens, s.pos); end > 0 && s.direction == noDirection {
		directed := s
		directed.direction = directionOf(greatestFirst)
		by(directed, end)
		p.next(directed, end, english.NoLead)
	}
	if p.word(s.pos) == "by" {
		s.looseOrder = true
		by(s, s.pos)
	}
}

// ranking reads the words that ask for only the first rows.
func (p *parser) ranking(s state) {
	if n, ok := english.Count(p.word(s.pos)); ok && n > 0 && s.limit == 0 && p.mayBeLimit(s) {
		limited := s
		limited.limit, limited.parts = n, xslices.Append(s.parts, part{kind: limitPart, start: s.pos, end: s.pos + 1})
		p.next(limited, s.pos+1, english.Modifying)
	}
	if s.order != (term{}) {
		return
	}
	rank := func(greatestFirst bool) state {
		ranked := s
		ranked.ranked, ranked.direction = true, directionOf(greatestFirst)
		ranked.rankedAt, ranked.filtersBeforeRank = s.pos, len(s.filters)
		return ranked
	}
	if greatestFirst, end := english.Superlatives.At(p.tokens, s.pos); end > 0 {
		ranked := rank(greatestFirst)
		ranked.slot = slot{open: true, purpose: toSort, counts: true, beforeNoun: s.lead != english.Having}
		p.next(ranked, end, english.SameLead)
	}
	if greatestFirst, end := english.TopOrBottom.At(p.tokens, s.pos); end > 0 && s.lead != english.Having {
		p.topOrBottom(rank(greatestFirst), end)
	}
	if quality, end := english.Extremes.At(p.tokens, s.pos); end > 0 && s.lead != english.Having {
		for _, column := range p.columnsFor(quality) {
			ranked := rank(quality.More)
			ranked.order, ranked.inexact = columnTerm(column), true
			if p.namesTable(end, column.Table) {
				p.next(ranked, end, english.Modifying)
			}
		}
	}
	if greatestFirst, end := english.Frequencies.At(p.tokens, s.pos); end > 0 {
		for _, r := range p.reachable(p.columns[p.skip(end)]) {
			ranked := rank(greatestFirst)
			ranked.order, ranked.groups = term{function: count, table: r.table}, xslices.Append(s.groups, group{column: r.column, asked: true})
			p.next(p.use(ranked, r, qualifier), r.end, english.NoLead)
		}
	}
}

// topOrBottom goes on after "top" or "best". When the question never says by what,
// each figure that could be meant is a reading of its own.
func (p *parser) topOrBottom(s state, end int) {
	p.next(s, end, english.Modifying)
	before := s
	before.slot = slot{open: true, purpose: toSort, beforeNoun: true}
	p.next(before, end, english.SameLead)
	at := end
	if _, numbered := english.Count(p.word(at)); numbered {
		at++
	}
	if slices.ContainsFunc(p.tokens[at:], func(t english.Token) bool { return t.Text == "by" }) {
		return
	}
	for _, r := range p.reachable(p.tables[at]) {
		for _, figure := range p.rankingFigures(r.table) {
			option := "by " + s.label(figure)
			guess := s
			guess.order, guess.cost = figure, s.cost+2*costPerJoin
			guess.picks = xslices.Append(s.picks, Pick{Topic: p.tokens[s.pos].Text + " " + strings.ToLower(p.typed(at, r.end)), Option: option, sense: option})
			p.next(guess, end, english.Modifying)
		}
	}
}

func (p *parser) rankingFigures(table *schema.Table) (figures []term) {
	for _, metric := range p.db.Metrics {
		if metric.Table != table {
			figures = append(figures, metricTerm(metric))
		}
	}
	for _, column := range table.Columns {
		if column.IsAdditive() || column.IsNumber() && english.RatingWords.Any(column.Names[0].Stems) {
			figures = append(figures, columnTerm(column))
		}
	}
	for _, join := range table.Children {
		if child := join.Child(); len(p.db.Metrics) < 2 && child != table && !child.IsBridge() {
			figures = xslices.AppendMissing(figures, term{function: count, table: child})
			for _, column := range child.Columns {
				if total, ok := columnTerm(column).summed(); ok {
					figures = xslices.AppendMissing(figures, total)
				}
			}
		}
	}
	return slices.DeleteFunc(figures, func(t term) bool { _, ok := p.reach[t.table]; return !ok })
}
