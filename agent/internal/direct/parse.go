package direct

import (
	"cmp"
	"fmt"
	"slices"

	"footnote/agent/internal/english"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/xslices"
)

// maxSteps bounds the search, which is exponential in the worst case.
const maxSteps = 30_000

// A parser searches depth first. Each rule reads one clause in every way it
// can, and goes on from each with a copy of the state.
type parser struct {
	*links
	// reach holds the tables that the root being tried leads to.
	reach  map[*schema.Table]schema.Path
	accept func(state)

	steps     int
	furthest  int
	rejection error
}

type state struct {
	query
	pos, cost int
	lead      english.Lead
	// slot is open from "average" or "highest" until the thing that they apply to.
	slot slot
}

func (p *parser) parse(s state) {
	p.steps--
	if p.steps < 0 {
		return
	}
	p.furthest = max(p.furthest, s.pos)
	if s.pos == len(p.tokens) {
		if !s.slot.open {
			p.accept(s)
		}
		return
	}
	filters := filterParser{p}
	filters.value(s)
	filters.flag(s)
	filters.period(s)
	p.distinct(s)
	p.aggregate(s)
	p.operand(s)
	p.connective(s)
	if s.slot.open {
		return
	}
	p.mention(s)
	p.output(s)
	p.grouping(s)
	filters.condition(s)
	p.threshold(s)
	filters.absence(s)
	p.sorting(s)
	p.ranking(s)
}

// next goes on at end.
func (p *parser) next(s state, end int, lead english.Lead) {
	s.pos, s.lead = end, cmp.Or(lead, s.lead)
	p.parse(s)
}

// Unread is the error for the word at which the parser could not go on.
type Unread struct{ Word string }

func (u *Unread) Error() string { return fmt.Sprintf("nothing accounts for %q", u.Word) }

func (p *parser) failure() error {
	switch {
	case p.rejection != nil:
		return p.rejection
	case p.furthest < len(p.tokens):
		return &Unread{p.tokens[p.furthest].Raw}
	}
	return errNoReading
}

// isValue reports whether the words from start up to end are a value that the root leads to.
func (p *parser) isValue(start, end int) bool {
	return slices.ContainsFunc(p.reachable(p.values[start]), func(r ref) bool { return r.end == end && !r.prefix && !r.unchecked })
}

// reachable returns those of refs that the root leads to.
func (p *parser) reachable(refs []ref) (found []ref) {
	for _, r := range refs {
		if _, ok := p.reach[r.table]; ok {
			found = append(found, r)
		}
	}
	return found
}

func (p *parser) connective(s state) {
	word := p.word(s.pos)
	if p.emphasized[s.pos] && (word != "the" || len(p.values[s.pos+1]) == 0) {
		return
	}
	if s.slot.open {
		if english.Determiners[word] || word == "-" || word == "of" {
			p.next(s, s.pos+1, english.SameLead)
		}
		return
	}
	if s.pos == 0 && english.Auxiliaries[word] {
		return
	}
	if word == "," {
		p.next(s, s.pos+1, english.Adding)
	}
	if lead, end := english.Connectives.At(p.tokens, s.pos); end > 0 && (lead != english.Having || !p.saysAll(end)) {
		after := s
		if lead == english.Relating {
			after.cost++ // so that "name of customer" is read as one name where it can be
		}
		switch {
		case s.lead != english.NoLead:
		case word == "which":
			lead = english.SameLead
		case word == "'s":
			lead = english.Asking
		case word == "do" || word == "does" || word == "did":
			lead = english.Relating
		}
		p.next(after, end, lead)
	}
	if links, end := english.LightVerbs.At(p.tokens, s.pos); end > 0 {
		s.cost, s.inexact = s.cost+costPerJoin, true
		if links && (p.skipAny(end, "?", ".", "!") == len(p.tokens) || p.periods[end].length > 0) || p.isValue(s.pos, end) {
			s.unsure = &Unread{p.typed(s.pos, end)}
		}
		if s.lead == english.NoLead {
			s.lead = english.Having
		}
		p.next(s, end, english.SameLead)
	}
}

func (p *parser) distinct(s state) {
	if _, end := english.Distinct.At(p.tokens, s.pos); end > 0 {
		if s.slot.open {
			s.slot.distinct = true
		} else {
			s.distinct = true
		}
		p.next(s, end, english.SameLead)
	}
}

// mention reads a table's name where it is not counted or grouped by.
func (p *parser) mention(s state) {
	if s.lead == english.NoLead || s.lead == english.Adding && len(s.mentions)+len(s.outputs) > 0 {
		return
	}
	start, role := s.pos, subject
	if _, numbered := english.Count(p.word(start)); numbered && p.word(start-1) == "all" {
		start++ // the asker's idea of how many there are changes nothing
	}
	if s.subject() != nil || s.lead == english.Having || len(s.aggregates()) > 0 && s.lead != english.Relating && s.lead != english.Modifying {
		role = companion
	}
	if role == companion && s.lead != english.Having && s.lead != english.Modifying {
		role = qualifier
	}
	for _, r := range p.reachable(p.tables[start]) {
		if s.lead != english.Modifying || !s.namesTwoKinds(r.table) {
			p.next(p.use(s, r, role), r.end, english.NoLead)
		}
	}
}

// namesTwoKinds holds at the end of "web orders and cancelled orders", which need not be the same rows.
func (q *query) namesTwoKinds(table *schema.Table) bool {
	own := slices.DeleteFunc(slices.Clone(q.filters), func(f filter) bool { return f.table != table })
	return len(own) > 1 && slices.ContainsFunc(q.mentions, func(m mention) bool { return m.table == table && m.said != "" })
}

// output reads something to show.
func (p *parser) output(s state) {
	if s.lead != english.Asking && s.lead != english.Adding && (s.lead != english.Modifying || len(s.outputs) > 0) {
		return
	}
	if _, end := english.Everything.At(p.tokens, s.pos); end > 0 {
		all := s
		all.everything, all.cost = true, all.cost+costPerJoin
		p.next(all, end, english.Relating)
	}
	if unit, end := p.db.Calendar.Unit(p.tokens, s.pos); unit != "" {
		timed := s
		timed.groups, timed.cost = xslices.Append(s.groups, group{unit: unit, asked: true}), s.cost+costPerJoin
		p.next(timed, end, english.NoLead)
	}
	for _, r := range p.reachable(p.columns[s.pos]) {
		if p.isAdjective(r) {
			continue
		}
		shown := p.use(s, r, subject)
		if r.meansRow {
			// "Customers with web orders" are listed once each, and not once for each order.
			parent := r.column.Join.Parent()
			if lead, _ := english.Connectives.At(p.tokens, p.skipAny(r.end, "that", "who", "which")); !p.leadsThrough(r.column.Join) || lead == english.Having && p.namesTable(s.pos, parent) {
				continue
			}
			shown.mentions = xslices.Append(shown.mentions, mention{table: parent})
			shown.outputs = xslices.AppendMissing(s.outputs, columnTerms(parent.Label)...)
		} else {
			shown.outputs = xslices.AppendMissing(s.outputs, columnTerm(r.column))
		}
		if r.cost >= costOfPart || !r.namesTable && english.GenericColumns.All(r.column.Names[0].Stems) {
			shown.vague = xslices.Append(s.vague, r.column)
		}
		if !p.mayShareOwner(s, r) {
			p.next(shown, r.end, english.NoLead)
		}
	}
	p.wholeName(s)
}

func isOf(t english.Token) bool { return t.Text == "of" }

// wholeName reads "name" where that is two columns, or is called a title.
func (p *parser) wholeName(s state) {
	_, end := english.WholeNames.At(p.tokens, s.pos)
	if end == 0 {
		return
	}
	for table := range p.reach {
		if len(table.Label) == 2 || len(table.Label) == 1 && end == s.pos+1 && table.Label[0].Noun() == "title" {
			named := s
			named.vague, named.cost = xslices.Append(s.vague, table.Label...), s.cost+costOfSuffix
			named.outputs = xslices.AppendMissing(s.outputs, columnTerms(table.Label)...)
			p.next(named, end, english.NoLead)
		}
	}
}

// leadsThrough reports whether join is how the root reaches its parent.
func (p *parser) leadsThrough(join *schema.Join) bool {
	return slices.Contains(p.reach[join.Parent()].Joins, join)
}

func (p *parser) grouping(s state) {
	if unit, end := english.Periodicals.At(p.tokens, s.pos); end > 0 {
		timed := s
		if p.isValue(s.pos, end) { // "annual subscriptions"
			timed.unsure = fmt.Errorf("%q could be a value or a period", p.typed(s.pos, end))
		}
		timed.groups, timed.parts = xslices.Append(s.groups, group{unit: unit}), xslices.Append(s.parts, part{kind: groupPart, start: s.pos, end: end})
		p.next(timed, end, english.SameLead)
	}
	if each, end := english.Groupings.At(p.tokens, s.pos); end > 0 {
		p.dimension(s, end, each)
	}
}

// dimension reads what is grouped by, at pos, and any more after "and".
func (p *parser) dimension(s state, pos int, each bool) {
	if _, end := english.Distinct.At(p.tokens, p.skip(pos)); end > 0 {
		pos = end
	}
	pos = p.skip(pos)
	grouped := func(s state, g group, end int) {
		g.each = each
		s.groups = xslices.Append(s.groups, g)
		if word := p.word(end); word == "and" || word == "," || word == "per" {
			p.dimension(s, end+1, each)
		}
		s.parts, s.cost = xslices.Append(s.parts, part{kind: groupPart, start: s.pos, end: end}), s.cost+1
		p.next(s, end, english.NoLead)
	}
	if unit, end := p.db.Calendar.Unit(p.tokens, pos); unit != "" {
		timed := s
		timed.cost += costOfSuffix
		grouped(timed, group{unit: unit}, end)
	}
	for _, r := range p.reachable(p.tables[pos]) {
		grouped(p.use(s, r, qualifier), group{table: r.table}, r.end)
	}
	for _, r := range p.reachable(p.columns[pos]) {
		switch named := p.use(s, r, qualifier); {
		case r.meansRow && p.leadsThrough(r.column.Join):
			named.mentions = xslices.Append(named.mentions, mention{table: r.column.Join.Parent()})
			grouped(named, group{table: r.column.Join.Parent()}, r.end)
		case !r.column.IsAdditive() && !r.meansRow:
			grouped(named, group{column: r.column}, r.end)
		}
	}
}
