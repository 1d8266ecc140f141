package direct

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"footnote/agent/internal/calendar"
	"footnote/agent/internal/english"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/xslices"
)

// maxSteps bounds the search, which is exponential in the worst case.
const maxSteps = 30_000

// A parser searches depth first. Each rule reads one clause in every way it
// can, and goes on from each with a copy of the state.
type parser struct {
	*lattice
	// reach holds the tables that the root being tried leads to.
	reach  map[*schema.Table]schema.Path
	accept func(state)

	steps     int
	furthest  int
	objection error
}

type state struct {
	query
	pos, cost int
	lead      lead
	// slot is open from "average" or "highest" until the thing that they apply to.
	slot slot
}

func (p *parser) parse(s state) {
	if p.steps--; p.steps < 0 {
		return
	}
	p.furthest = max(p.furthest, s.pos)
	if s.pos == len(p.tokens) {
		if !s.slot.open {
			p.accept(s)
		}
		return
	}
	p.value(s)
	p.flag(s)
	p.period(s)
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
	p.condition(s)
	p.threshold(s)
	p.absence(s)
	p.sorting(s)
	p.ranking(s)
}

// next goes on at end.
func (p *parser) next(s state, end int, lead lead) {
	s.pos, s.lead = end, cmp.Or(lead, s.lead)
	p.parse(s)
}

func (p *parser) failure() error {
	switch {
	case p.objection != nil:
		return p.objection
	case p.furthest < len(p.tokens):
		return fmt.Errorf("nothing accounts for %q", p.tokens[p.furthest].Raw)
	}
	return errNoReading
}

func (p *parser) word(pos int) string {
	if pos < 0 || pos >= len(p.tokens) || p.tokens[pos].Kind == english.Quoted {
		return ""
	}
	return p.tokens[pos].Text
}

// skip returns the position after any determiners at pos.
func (p *parser) skip(pos int) int {
	for determiners[p.word(pos)] && !p.stressed[pos] {
		pos++
	}
	return pos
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

// using returns s with r's cost paid, and the table that it names noted.
func (p *parser) using(s state, r ref, role role) state {
	s.cost += r.cost
	switch {
	case r.values != nil || r.metric != nil:
	case r.column == nil:
		s.mentions = xslices.Append(s.mentions, mention{r.table, strings.ToLower(p.said(r.start, r.end)), role, p.isPlural(r) && s.lead != relating})
	case r.ofTable:
		s.mentions = xslices.Append(s.mentions, mention{r.table, strings.ToLower(p.said(r.end-1, r.end)), role, false})
	case r.namesTable:
		s.mentions = xslices.Append(s.mentions, mention{table: r.table})
	}
	return s
}

func (p *parser) connective(s state) {
	word := p.word(s.pos)
	if p.stressed[s.pos] && (word != "the" || len(p.values[s.pos+1]) == 0) {
		return
	}
	if s.slot.open {
		if determiners[word] || word == "-" || word == "of" {
			p.next(s, s.pos+1, unchanged)
		}
		return
	}
	if s.pos == 0 && yesOrNo[word] {
		return
	}
	if word == "," {
		p.next(s, s.pos+1, adding)
	}
	if lead, end := connectives.at(p.tokens, s.pos); end > 0 && (lead != having || !p.saysAll(end)) {
		after := s
		if lead == relating {
			after.cost++ // so that "name of customer" is read as one name where it can be
		}
		switch {
		case s.lead != nothing:
		case word == "which":
			lead = unchanged
		case word == "'s":
			lead = asking
		case word == "do" || word == "does" || word == "did":
			lead = relating
		}
		p.next(after, end, lead)
	}
	if _, end := lightVerbs.at(p.tokens, s.pos); end > 0 {
		s.cost += costPerJoin
		if s.lead == nothing {
			s.lead = having
		}
		p.next(s, end, unchanged)
	}
}

// saysAll finds the "all" in "customers whose orders are all paid", which is no filler.
func (p *parser) saysAll(from int) bool {
	return slices.ContainsFunc(p.tokens[from:], func(t english.Token) bool { return t.Kind == english.Word && t.Raw == "all" })
}

func (p *parser) distinct(s state) {
	if _, end := distinct.at(p.tokens, s.pos); end > 0 {
		if s.slot.open {
			s.slot.distinct = true
		} else {
			s.distinct = true
		}
		p.next(s, end, unchanged)
	}
}

// mention reads a table's name where it is not counted or grouped by.
func (p *parser) mention(s state) {
	if s.lead == nothing || s.lead == adding && len(s.mentions)+len(s.outputs) > 0 {
		return
	}
	start, role := s.pos, subject
	if _, numbered := calendar.Count(p.word(start)); numbered && p.word(start-1) == "all" {
		start++ // the asker's idea of how many there are changes nothing
	}
	if s.subject() != nil || s.lead == having || len(s.aggregates()) > 0 && s.lead != relating && s.lead != modifying {
		role = companion
	}
	if role == companion && s.lead != having && s.lead != modifying {
		role = qualifier
	}
	for _, r := range p.reachable(p.tables[start]) {
		if s.lead != modifying || !s.namesTwoKinds(r.table) {
			p.next(p.using(s, r, role), r.end, nothing)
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
	if s.lead != asking && s.lead != adding && (s.lead != modifying || len(s.outputs) > 0) {
		return
	}
	if _, end := everything.at(p.tokens, s.pos); end > 0 {
		all := s
		all.everything, all.cost = true, all.cost+costPerJoin
		p.next(all, end, relating)
	}
	if unit, end := p.db.Calendar.Unit(p.tokens, s.pos); unit != "" {
		timed := s
		timed.groups, timed.cost = xslices.Append(s.groups, group{unit: unit, asked: true}), s.cost+costPerJoin
		p.next(timed, end, nothing)
	}
	for _, r := range p.reachable(p.columns[s.pos]) {
		if p.isAdjective(r) {
			continue
		}
		shown := p.using(s, r, subject)
		if r.meansRow {
			// "Customers with web orders" are listed once each, and not once for each order.
			parent := r.column.Join.Parent()
			if lead, _ := connectives.at(p.tokens, p.skipAny(r.end, "that", "who", "which")); !p.leadsThrough(r.column.Join) || lead == having && p.namesTable(s.pos, parent) {
				continue
			}
			shown.mentions = xslices.Append(shown.mentions, mention{table: parent})
			shown.outputs = xslices.AppendMissing(s.outputs, plainAll(parent.Label)...)
		} else {
			shown.outputs = xslices.AppendMissing(s.outputs, plain(r.column))
		}
		if r.cost >= costOfPart || !r.namesTable && generic.All(r.column.Names[0].Stems) {
			shown.vague = xslices.Append(s.vague, r.column)
		}
		if !p.mayShareOwner(s, r) {
			p.next(shown, r.end, nothing)
		}
	}
	p.wholeName(s)
}

// isAdjective reports whether r's words pick rows, and ask for no column:
// "cancelled orders" are not every order's cancelled_at, nor "active users" their is_active.
func (p *parser) isAdjective(r ref) bool {
	name, last := strings.Fields(r.column.Noun()), p.tokens[r.end-1]
	if r.column.IsDate() && len(name) > 1 && english.Function[name[len(name)-1]] {
		return last.Text != name[len(name)-1]
	}
	endsInTable := !slices.ContainsFunc(r.column.Names, func(n schema.Name) bool { return slices.Contains(n.Stems, last.Stem) || n.Key == last.Text })
	if truthOf(r.column) == "" {
		return r.namesTable && !r.ofTable && endsInTable
	}
	next := p.skipAny(r.end, "and", ",")
	more := len(p.values[next])+len(p.tables[r.end]) > 0 || slices.ContainsFunc(p.columns[next], func(r ref) bool { return truthOf(r.column) != "" })
	return !r.ofTable && (r.namesTable || more)
}

// mayShareOwner reports whether r's "of" could reach back to the output before
// it: in "the name and date of the project" there may be a project_name.
func (p *parser) mayShareOwner(s state, r ref) bool {
	if r.namesTable || len(s.outputs) == 0 || !slices.ContainsFunc(p.tokens[r.start:r.end], isOf) {
		return false
	}
	before := s.outputs[len(s.outputs)-1].column
	return before != nil && slices.ContainsFunc(r.table.Columns, func(c *schema.Column) bool {
		return c != before && c != r.column && slices.Equal(c.Names[0].Beyond(before.Names[0]), []string{p.tokens[r.end-1].Stem})
	})
}

func isOf(t english.Token) bool { return t.Text == "of" }

// wholeName reads "name" where that is two columns, or is called a title.
func (p *parser) wholeName(s state) {
	_, end := wholeNames.at(p.tokens, s.pos)
	if end == 0 {
		return
	}
	for table := range p.reach {
		if len(table.Label) == 2 || len(table.Label) == 1 && end == s.pos+1 && table.Label[0].Noun() == "title" {
			named := s
			named.vague, named.cost = xslices.Append(s.vague, table.Label...), s.cost+costOfSuffix
			named.outputs = xslices.AppendMissing(s.outputs, plainAll(table.Label)...)
			p.next(named, end, nothing)
		}
	}
}

// leadsThrough reports whether join is how the root reaches its parent.
func (p *parser) leadsThrough(join *schema.Join) bool {
	return slices.Contains(p.reach[join.Parent()].Joins, join)
}

func (p *parser) grouping(s state) {
	if unit, end := periodicals.at(p.tokens, s.pos); end > 0 {
		timed := s
		timed.groups, timed.parts = xslices.Append(s.groups, group{unit: unit}), xslices.Append(s.parts, part{kind: groupPart, start: s.pos, end: end})
		p.next(timed, end, unchanged)
	}
	if each, end := groupings.at(p.tokens, s.pos); end > 0 {
		p.dimension(s, end, each)
	}
}

// dimension reads what is grouped by, at pos, and any more after "and".
func (p *parser) dimension(s state, pos int, each bool) {
	if _, end := distinct.at(p.tokens, p.skip(pos)); end > 0 {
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
		p.next(s, end, nothing)
	}
	if unit, end := p.db.Calendar.Unit(p.tokens, pos); unit != "" {
		timed := s
		timed.cost += costOfSuffix
		grouped(timed, group{unit: unit}, end)
	}
	for _, r := range p.reachable(p.tables[pos]) {
		grouped(p.using(s, r, qualifier), group{table: r.table}, r.end)
	}
	for _, r := range p.reachable(p.columns[pos]) {
		switch named := p.using(s, r, qualifier); {
		case r.meansRow && p.leadsThrough(r.column.Join):
			named.mentions = xslices.Append(named.mentions, mention{table: r.column.Join.Parent()})
			grouped(named, group{table: r.column.Join.Parent()}, r.end)
		case !r.column.IsAdditive() && !r.meansRow:
			grouped(named, group{column: r.column}, r.end)
		}
	}
}
