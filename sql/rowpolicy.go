package sql

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"footnote/internal/access"
)

// A rowPolicy says which tables of a snapshot are filtered by row rules, and
// which are closed because they cannot be.
type rowPolicy struct {
	roles []roleRules
	// closed holds the reason for each table, worded for the asker.
	closed map[Source]string
	// valid holds each ruleUse that the engine has accepted.
	valid sync.Map
}

// roleRules are one role's rules, by the table that they filter.
type roleRules struct {
	role    string
	byTable map[Source][]tableRule
}

// A tableRule is a rule, and the table that it was written for. That table's
// parts have the rule too.
type tableRule struct {
	access.RowRule
	owner *Table
}

func newRowPolicy(s *snapshot, who access.Principal) *rowPolicy {
	p := &rowPolicy{closed: map[Source]string{}}
	for _, given := range who.RowRules(s.database) {
		r := roleRules{role: given.Role, byTable: map[Source][]tableRule{}}
		unmatched := r.match(s, given.Rules)
		for _, t := range s.schema.Tables {
			why := r.whyClosed(s, t, given.Audience)
			if unmatched != "" { // the table may be there under a new name
				why = fmt.Sprintf("its row rule for %s matches no table; correcting that under access.roles.%s.rows would open it", unmatched, r.role)
			}
			if why != "" {
				p.closed[t.source("")] = fmt.Sprintf("The table %s is closed to the role %s, because %s.", t.ID(), r.role, why)
			}
		}
		p.roles = append(p.roles, r)
	}
	return p
}

func (p *rowPolicy) filters(t *Table) bool {
	return slices.ContainsFunc(p.roles, func(r roleRules) bool { return r.byTable[t.source("")] != nil })
}

// match gives each table its rules, and returns the pattern of one that was
// meant for this database and has no table.
func (r roleRules) match(s *snapshot, rules []access.RowRule) (unmatched string) {
	for _, rule := range rules {
		matched := false
		for _, t := range s.schema.Tables {
			if rule.Table.Matches(s.object(t.source(""))) {
				matched = true
				r.add(s, t.source(""), tableRule{rule, t})
			}
		}
		if !matched && rule.Table.NamesDatabase(s.database) {
			unmatched = rule.Table.String()
		}
	}
	return unmatched
}

func (r roleRules) add(s *snapshot, table Source, rule tableRule) {
	if s.tables[table] == nil || r.has(table, rule) {
		return
	}
	r.byTable[table] = append(r.byTable[table], rule)
	for _, part := range s.tables[table].Parts {
		r.add(s, part, rule)
	}
}

func (r roleRules) has(table Source, rule tableRule) bool {
	return slices.ContainsFunc(r.byTable[table], func(own tableRule) bool { return own.Condition == rule.Condition })
}

// whyClosed says how t would show hidden rows, if it would.
func (r roleRules) whyClosed(s *snapshot, t *Table, audience bool) string {
	table := t.source("")
	remedy := fmt.Sprintf("rule for %s.%s under access.roles.%s.rows would open it", s.database, t.ID(), r.role)
	if part, found := r.stricterPart(s, t, table); found {
		return fmt.Sprintf("it holds the rows of %s, which has a row rule; the same %s", s.name(part), remedy)
	}
	if audience && r.isPersonal(table, map[Source]bool{}) {
		return "its row rule gives each person other rows; ask in private"
	}
	if r.byTable[table] != nil {
		return ""
	}
	switch origin, found := r.filteredOrigin(s, t, map[Source]bool{}); {
	case !found:
		return ""
	case origin == Source{}:
		return "its definition cannot be traced, and may read rows that a row rule hides; a " + remedy
	default:
		return fmt.Sprintf("it is made from %s, which has a row rule; a %s", s.name(origin), remedy)
	}
}

// isPersonal reports whether a table's rows depend on the asker: by its own
// rules, or by those of a table that they may read.
func (r roleRules) isPersonal(table Source, seen map[Source]bool) bool {
	if seen[table] {
		return false
	}
	seen[table] = true
	for _, rule := range r.byTable[table] {
		if rule.IsPersonal() {
			return true
		}
		for other := range r.byTable {
			if strings.Contains(strings.ToLower(rule.Condition), strings.ToLower(other.Table)) && r.isPersonal(other, seen) {
				return true
			}
		}
	}
	return false
}

// stricterPart finds a part of t, at any depth, with a rule that whole lacks.
func (r roleRules) stricterPart(s *snapshot, t *Table, whole Source) (Source, bool) {
	for _, part := range t.Parts {
		if slices.ContainsFunc(r.byTable[part], func(rule tableRule) bool { return !r.has(whole, rule) }) {
			return part, true
		}
		if s.tables[part] == nil {
			continue
		}
		if deeper, found := r.stricterPart(s, s.tables[part], whole); found {
			return deeper, true
		}
	}
	return Source{}, false
}

// filteredOrigin finds a table with a rule among all that t is made from. It
// returns the zero Source for a definition that could read anything.
func (r roleRules) filteredOrigin(s *snapshot, t *Table, seen map[Source]bool) (Source, bool) {
	for _, origin := range t.origins() {
		if origin == (Source{}) || r.byTable[origin] != nil {
			return origin, true
		}
		if seen[origin] || s.tables[origin] == nil {
			continue
		}
		seen[origin] = true
		if deeper, found := r.filteredOrigin(s, s.tables[origin], seen); found {
			return deeper, true
		}
	}
	return Source{}, false
}

// origins names the tables that t reads, with the zero Source for unknown ones.
func (t *Table) origins() []Source {
	origins := slices.Concat(t.Sources, t.Parts)
	if t.View { // a generated column reads only its own row
		for _, c := range t.Columns {
			origins = append(origins, c.Sources...)
		}
	}
	for i := range origins {
		origins[i].Column = ""
	}
	return origins
}
