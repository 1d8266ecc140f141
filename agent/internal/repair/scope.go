package repair

import (
	"strings"

	"footnote/agent/internal/schema"
	"footnote/internal/sqlsyntax"
)

// A scope is one SELECT, with the tables that it reads.
type scope struct {
	outer *scope
	depth int
	refs  []ref
	// opaque is set when it reads something whose columns are not known.
	opaque bool
	inFrom bool
}

// A ref is a table in a FROM clause.
type ref struct {
	table *schema.Table
	// name is what qualifies its columns, and written how the statement spells that.
	name, written string
}

// A use is a name that may be a column. Its tokens run from first to last.
type use struct {
	*scope
	qualifier, column string
	first, last       int
}

var afterTable = strings.Fields("ON USING WHERE GROUP ORDER HAVING LIMIT FETCH OFFSET WINDOW JOIN INNER LEFT RIGHT FULL CROSS NATURAL UNION INTERSECT EXCEPT")

// uses finds every name that is no table, alias or function.
func (s *statement) uses() (uses []use) {
	var in *scope
	for i := 0; i < len(s.tokens); i++ {
		t := s.tokens[i]
		for in != nil && (t.Depth < in.depth || t.Depth == in.depth && t.Is("SELECT")) {
			in = in.outer
		}
		switch {
		case t.Is("SELECT"):
			in = &scope{outer: in, depth: t.Depth}
		case in == nil:
		case t.Depth == in.depth && (t.Is("FROM") && !s.at(i-1).Is("DISTINCT") || t.Is("JOIN") || in.inFrom && t.Is(",")):
			in.inFrom, i = true, s.readTable(in, i+1)
		case t.Depth == in.depth && t.Is("WHERE", "GROUP", "ORDER", "HAVING", "LIMIT"):
			in.inFrom = false
		case t.IsName() && !s.at(i-1).Is("AS"):
			parts, last := s.dotted(i)
			if !s.at(last+1).Is("(", ".") && len(parts) <= 2 {
				uses = append(uses, use{in, strings.Join(parts[:len(parts)-1], ""), parts[len(parts)-1], i, last})
			}
			i = last
		}
	}
	return uses
}

// readTable adds the table at i to a scope, and returns its last token.
func (s *statement) readTable(in *scope, i int) int {
	parts, last := s.dotted(i)
	table := s.db.Table(strings.Join(parts, "."))
	if table == nil || s.tokens[0].Is("WITH") && s.defines(parts[0]) {
		in.opaque = true
		return i - 1
	}
	if s.at(last + 1).Is("AS") {
		last++
	}
	if s.at(last+1).IsName() && !s.at(last+1).Is(afterTable...) {
		last++
	}
	in.refs = append(in.refs, ref{table, s.tokens[last].Value, s.text[s.tokens[last].Start:s.tokens[last].End]})
	return last
}

// defines reports whether name is a common table expression's.
func (s *statement) defines(name string) bool {
	for i, t := range s.tokens {
		if strings.EqualFold(t.Value, name) && s.at(i-1).Is("WITH", "RECURSIVE", ",") && s.at(i+1).Is("AS", "(") {
			return true
		}
	}
	return false
}

// dotted reads a.b.c at i, and returns its last token.
func (s *statement) dotted(i int) (parts []string, last int) {
	parts = []string{s.at(i).Value}
	for last = i; s.at(last+1).Is(".") && s.at(last+2).IsName(); last += 2 {
		parts = append(parts, s.at(last+2).Value)
	}
	return parts, last
}

func (s *statement) at(i int) sqlsyntax.Token {
	if i < 0 || i >= len(s.tokens) {
		return sqlsyntax.Token{Kind: sqlsyntax.Symbol}
	}
	return s.tokens[i]
}

// named returns the tables that u's qualifier could mean, or with none, all of its scope's.
func (u use) named() (refs []ref) {
	for _, r := range u.refs {
		if u.qualifier == "" || strings.EqualFold(r.name, u.qualifier) {
			refs = append(refs, r)
		}
	}
	return refs
}

func having(refs []ref, column string) (holders []ref) {
	for _, r := range refs {
		if r.table.Column(column) != nil {
			holders = append(holders, r)
		}
	}
	return holders
}

// isUnknown reports whether u surely names no column in reach.
func (u use) isUnknown() bool {
	for ; u.scope != nil; u.scope = u.outer {
		if u.opaque || len(having(u.named(), u.column)) > 0 {
			return false
		}
	}
	return true
}
