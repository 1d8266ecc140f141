package sql

import (
	"slices"
	"strings"
	"sync"

	"footnote/internal/access"
	"footnote/internal/storeschema"
	"footnote/sql/internal/names"
)

// A snapshot is a database's whole schema at one moment, with what each set
// of rights may see of it.
type snapshot struct {
	database string
	options  Options
	schema   *Schema
	tables   map[Source]*Table
	scanner  *scanner
	policies sync.Map // by access.Principal.Rights
}

func newSnapshot(database string, options Options, tables []*Table, version string, scanner *scanner) *snapshot {
	s := &snapshot{
		database: database, options: options, scanner: scanner,
		schema: &Schema{Tables: tables, Version: version},
		tables: make(map[Source]*Table, len(tables)),
	}
	for _, t := range tables {
		s.tables[t.source("")] = t
		t.Hidden = t.Hidden || storeschema.Is(t.Schema)
		for i := range t.Columns {
			c := &t.Columns[i]
			c.Sensitive = s.looksSensitive(t.source(c.Name), c.Kind)
		}
	}
	return s
}

func (t *Table) source(column string) Source { return Source{t.Schema, t.Name, column} }

func (s *snapshot) object(source Source) access.Object {
	return access.Object{Database: s.database, Schema: source.Schema, Table: source.Table, Column: source.Column}
}

func (s *snapshot) matches(patterns []access.Pattern, source Source) bool {
	return slices.ContainsFunc(patterns, func(p access.Pattern) bool { return p.Matches(s.object(source)) })
}

func (s *snapshot) looksSensitive(column Source, kind Kind) bool {
	return s.matches(s.options.Sensitive, column) || kind != Boolean && names.Sensitive(column.Table, column.Column)
}

// listed reports whether the configuration lets anyone read t.
func (s *snapshot) listed(t *Table) bool {
	return len(s.options.Tables) == 0 || s.matches(s.options.Tables, t.source(""))
}

// describe says whether source is sensitive in itself, and what it is made
// from. A view can rest on tables that the account cannot see; of those, only
// the names are known.
func (s *snapshot) describe(source Source, found *columnSet) (sensitive bool, from []Source) {
	if t := s.tables[Source{Schema: source.Schema, Table: source.Table}]; t != nil {
		if source.Column == "" {
			return false, t.Sources
		}
		if c := t.Column(source.Column); c != nil {
			return c.Sensitive || found.has[t.source(c.Name)], slices.Concat(c.Sources, t.Sources)
		}
	}
	return source.Column != "" && s.looksSensitive(source, Other), nil
}

// name writes source as people know it: orders, or sales.orders.total.
func (s *snapshot) name(source Source) string {
	name := strings.TrimPrefix(source.Schema+"."+source.Table, ".")
	if t := s.tables[Source{Schema: source.Schema, Table: source.Table}]; t != nil {
		name = t.ID()
	}
	if source.Column == "" {
		return name
	}
	return name + "." + source.Column
}

func (s *snapshot) policy(who access.Principal) *policy {
	who.ID = "" // one policy serves every asker, whose ID is filled in for each statement
	rights, found := who.Rights(), s.scanner.found.Load()
	cached, ok := s.policies.Load(rights)
	if ok && cached.(*policy).found == found {
		return cached.(*policy)
	}
	p := newPolicy(s, who, found)
	s.policies.Store(rights, p)
	return p
}
