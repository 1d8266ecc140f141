// Package repair corrects the slips in a model's SQL that have one reading only,
// and explains the others. Its statements pass the guard like any other.
//
// It never puts a look-alike in place of a missing column, and adds no table:
// either would turn an honest failure into a plausible wrong answer.
package repair

import (
	"fmt"
	"slices"
	"strings"

	"footnote/agent/internal/english"
	"footnote/agent/internal/schema"
	"footnote/internal/sqlsyntax"
)

type statement struct {
	db     *schema.Database
	text   string
	tokens []sqlsyntax.Token
}

// Rewrite returns text, which the database rejected, with its columns under the
// right tables and its joins on the declared keys.
func Rewrite(db *schema.Database, text string) string {
	s := &statement{db, text, sqlsyntax.Scan(text)}
	var out strings.Builder
	copied := 0
	replace := func(first, last int, with string) {
		out.WriteString(text[copied:s.tokens[first].Start] + with)
		copied = s.tokens[last].End
	}
	uses := s.uses()
	for i := 0; i < len(uses); i++ {
		u := uses[i]
		if i+1 < len(uses) {
			if condition := s.joinOnKeys(u, uses[i+1]); condition != "" {
				replace(u.first, uses[i+1].last, condition)
				i++
				continue
			}
		}
		if owner := s.owner(u, uses); owner != nil {
			replace(u.first, u.last, s.write(*owner, owner.table.Column(u.column)))
		}
	}
	return out.String() + text[copied:]
}

func (s *statement) write(r ref, column *schema.Column) string {
	return r.written + "." + s.db.Dialect.Ident(column.Name)
}

// joinOnKeys rewrites "ON a.x = b.y" where x or y is a guess at a key's name,
// and one declared key links the two tables.
func (s *statement) joinOnKeys(a, b use) string {
	if !s.isJoin(a, b) || len(a.named()) != 1 || len(b.named()) != 1 || !a.isUnknown() && !b.isUnknown() {
		return ""
	}
	var conditions []string
	for _, pair := range [][2]ref{{a.named()[0], b.named()[0]}, {b.named()[0], a.named()[0]}} {
		for _, join := range pair[0].table.Parents {
			if join.Parent() != pair[1].table {
				continue
			}
			if len(join.From) > 1 || !meansKey(a.column, join) || !meansKey(b.column, join) {
				return ""
			}
			conditions = append(conditions, s.write(pair[0], join.From[0])+" = "+s.write(pair[1], join.To[0]))
		}
	}
	if len(conditions) != 1 {
		return ""
	}
	return conditions[0]
}

// isJoin reports whether a and b are the two sides of "ON a = b".
func (s *statement) isJoin(a, b use) bool {
	return s.at(a.first-1).Is("ON") && s.at(a.last+1).Is("=") && b.first == a.last+2 && a.qualifier != "" && b.qualifier != ""
}

// meansKey reports whether name says no more than "the key between these tables".
func meansKey(name string, join *schema.Join) bool {
	key := english.Key(name)
	return key == "id" || slices.ContainsFunc([]string{join.From[0].Name, join.To[0].Name, join.Parent().Name + " id", join.Child().Name + " id"},
		func(known string) bool { return english.Key(known) == key })
}

// owner returns the table that u must mean, if the statement fails to say so.
func (s *statement) owner(u use, all []use) *ref {
	holders := having(u.refs, u.column)
	meant := s.db.Table(u.qualifier)
	switch {
	case len(holders) == 0:
	case u.qualifier == "":
		if len(holders) == 2 && !s.has("LEFT", "RIGHT", "FULL", "USING", "NATURAL") && s.equates(u, all) {
			return &holders[0]
		}
	case !u.isUnknown():
	case len(u.named()) == 0 && meant != nil: // the table's name, though it has an alias
		if holders = slices.DeleteFunc(holders, func(r ref) bool { return r.table != meant }); len(holders) == 1 {
			return &holders[0]
		}
	case len(holders) == 1 && len(s.tablesWith(u.column)) == 1:
		return &holders[0]
	}
	return nil
}

// equates reports whether a join makes the two columns of u's name equal.
func (s *statement) equates(u use, all []use) bool {
	for i := 1; i < len(all); i++ {
		a, b := all[i-1], all[i]
		if a.scope == u.scope && s.isJoin(a, b) && strings.EqualFold(a.column, u.column) && strings.EqualFold(b.column, u.column) {
			return true
		}
	}
	return false
}

func (s *statement) has(keywords ...string) bool {
	return slices.ContainsFunc(s.tokens, func(t sqlsyntax.Token) bool { return t.Is(keywords...) })
}

func (s *statement) tablesWith(column string) []*schema.Table {
	return slices.DeleteFunc(slices.Clone(s.db.Tables), func(t *schema.Table) bool { return t.Column(column) == nil })
}

// Advice says, for a model, where the columns are that text looks for in the
// wrong place among the tables shown, and which alias it gives twice.
func Advice(db *schema.Database, shown []*schema.Table, text string) string {
	const most = 4
	s := &statement{db, text, sqlsyntax.Scan(text)}
	var notes []string
	for _, u := range s.uses() {
		var note string
		tables := slices.DeleteFunc(slices.Clone(shown), func(t *schema.Table) bool { return t.Column(u.column) == nil })
		switch {
		case u.qualifier != "" && len(u.named()) > 1:
			note = fmt.Sprintf("%s stands for two tables; write the tables' names instead.", u.qualifier)
		case len(tables) > 0 && u.isUnknown():
			var places []string
			for _, table := range tables {
				places = append(places, db.ColumnSQL(table.Column(u.column)))
			}
			note = fmt.Sprintf("For %s, read %s.", u.column, strings.Join(places, " or "))
		}
		if note != "" && len(notes) < most && !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	return strings.Join(notes, " ")
}
