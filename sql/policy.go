package sql

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"footnote/internal/access"
)

// A policy is what one set of rights may read of a snapshot.
type policy struct {
	*snapshot
	who     access.Principal
	unknown ruling // on what could be anything: the worst of the rest
	visible *Schema
	// restricted is set when any column is closed.
	restricted bool
	rows       *rowPolicy
	// found holds the columns that were known to be sensitive by their values.
	found *columnSet
}

// A ruling says whether something is closed, by which role, and on account of
// which table or column: itself, or one that it is made from.
type ruling struct {
	verdict access.Verdict
	role    string
	cause   Source
}

func newPolicy(s *snapshot, who access.Principal, found *columnSet) *policy {
	p := &policy{snapshot: s, who: who, found: found, rows: newRowPolicy(s, who)}
	// What cannot be traced may come from a table that the account cannot see.
	p.unknown.verdict, p.unknown.role = who.Check(access.Object{Database: s.database}, true)
	for _, t := range s.schema.Tables {
		for _, c := range t.Columns {
			if verdict, role := who.Check(s.object(t.source(c.Name)), false); verdict > p.unknown.verdict {
				p.unknown = ruling{verdict: verdict, role: role}
			}
		}
	}
	p.visible = p.filter()
	return p
}

// rule follows source through views and generated columns, and records what
// it finds in seen.
func (p *policy) rule(source Source, seen map[Source]ruling) ruling {
	if source == (Source{}) {
		return p.unknown
	}
	if r, ok := seen[source]; ok {
		return r
	}
	sensitive, from := p.describe(source, p.found)
	r := ruling{cause: source}
	r.verdict, r.role = p.who.Check(p.object(source), sensitive)
	seen[source] = r // ends a cycle of views
	for _, origin := range from {
		inherited := p.rule(origin, seen)
		if inherited.verdict == access.Sensitive {
			// An allow pattern on the view opens it as well.
			inherited.verdict, _ = p.who.Check(p.object(source), true)
		}
		if inherited.verdict > r.verdict {
			r = inherited
		}
	}
	seen[source] = r
	return r
}

// filter copies the open part of the schema.
func (p *policy) filter() *Schema {
	visible := &Schema{Version: p.schema.Version}
	byID, seen := make(map[string]*Table, len(p.schema.Tables)), map[Source]ruling{}
	for _, t := range p.schema.Tables {
		open := p.openPart(t, seen)
		p.restricted = p.restricted || len(open.Columns) < len(t.Columns)
		if len(open.Columns) > 0 {
			visible.Tables = append(visible.Tables, open)
			byID[t.ID()] = open
		}
	}
	lacks := func(t *Table, columns []string) bool {
		return t == nil || slices.ContainsFunc(columns, func(name string) bool { return t.Column(name) == nil })
	}
	for _, t := range visible.Tables {
		if lacks(t, t.PrimaryKey) {
			t.PrimaryKey = nil
		}
		t.Unique = slices.DeleteFunc(slices.Clone(t.Unique), func(key []string) bool { return lacks(t, key) })
		t.ForeignKeys = slices.DeleteFunc(slices.Clone(t.ForeignKeys), func(key ForeignKey) bool {
			return lacks(t, key.Columns) || lacks(byID[key.RefTable], key.RefColumns)
		})
	}
	return visible
}

func (p *policy) openPart(t *Table, seen map[Source]ruling) *Table {
	open := *t
	open.Columns, open.Sources, open.Parts, open.Filtered = nil, nil, nil, p.rows.filters(t)
	if t.Hidden || !p.listed(t) || p.rows.closed[t.source("")] != "" || p.rule(t.source(""), seen).verdict != access.Open {
		return &open
	}
	open.Columns = make([]Column, 0, len(t.Columns))
	for _, c := range t.Columns {
		c.Sensitive = c.Sensitive || p.found.has[t.source(c.Name)]
		verdict, _ := p.who.Check(p.object(t.source(c.Name)), c.Sensitive)
		if len(t.Sources)+len(c.Sources) > 0 {
			verdict = p.rule(t.source(c.Name), seen).verdict
		}
		if !c.Hidden && verdict == access.Open {
			c.Sensitive = c.Sensitive || p.inheritsSensitivity(c.Sources, map[Source]bool{})
			c.Sources = nil
			open.Columns = append(open.Columns, c)
		}
	}
	return &open
}

func (p *policy) inheritsSensitivity(from []Source, seen map[Source]bool) bool {
	return slices.ContainsFunc(from, func(source Source) bool {
		if seen[source] {
			return false
		}
		seen[source] = true
		sensitive, further := p.describe(source, p.found)
		return sensitive || p.inheritsSensitivity(further, seen)
	})
}

// judge refuses a statement that uses anything closed, and otherwise returns
// the IDs of its tables.
func (p *policy) judge(usage *Usage) ([]string, error) {
	for _, name := range slices.Sorted(maps.Keys(usage.Functions)) {
		if !p.mayCall(name, usage.Functions[name]) {
			return nil, &QueryError{Cause: Forbidden, Hint: fmt.Sprintf(
				"The function %s is not allowed; use this dialect's standard functions, or have it added to guard.allow_functions.", name)}
		}
	}
	var ids []string
	seen := map[Source]ruling{}
	for _, t := range usage.Tables {
		if t.Hidden {
			return nil, &QueryError{Cause: Forbidden, Hint: fmt.Sprintf("The table %s cannot be read; use the tables that were listed.", t.ID())}
		}
		if !p.listed(t) {
			return nil, &QueryError{Cause: Closed, Hint: fmt.Sprintf(
				"The table %s is closed to everyone; adding it to this database's tables list would open it.", t.ID())}
		}
		if err := p.mayRead(t.source(""), seen); err != nil {
			return nil, err
		}
		if why := p.rows.closed[t.source("")]; why != "" {
			return nil, &QueryError{Cause: Closed, Hint: why}
		}
		if !slices.Contains(ids, t.ID()) {
			ids = append(ids, t.ID())
		}
	}
	for _, column := range usage.Columns {
		if err := p.mayRead(column, seen); err != nil {
			return nil, err
		}
	}
	return ids, nil
}

func (p *policy) mayCall(name string, harmless bool) bool {
	named := func(listed string) bool { return strings.EqualFold(listed, name) }
	return (harmless || slices.ContainsFunc(p.options.AllowFunctions, named)) && !slices.ContainsFunc(p.options.DenyFunctions, named)
}

func (p *policy) mayRead(source Source, seen map[Source]ruling) error {
	r := p.rule(source, seen)
	if r.verdict == access.Open {
		return nil
	}
	return &QueryError{Cause: Closed, Hint: p.whyClosed(source, r)}
}
