// Package repair corrects the naming mistakes in a model's SQL that have only one fix,
// and explains the others. Its statements pass the guard like any other.
//
// It never puts a look-alike in place of a missing column, and adds no table:
// either would turn an honest failure into a plausible wrong answer.
package repair

import (
	"fmt"
	"slices"
	"strings"

	"footnote/agent/internal/bind"
	"footnote/agent/internal/english"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/sqltree"
	"footnote/agent/internal/xslices"
	"footnote/internal/sqlsyntax"
)

// A reference is a column name in a statement.
type reference struct {
	*sqltree.Expr
	block             *bind.Block
	qualifier, column string
	// unknown is set when it surely names no column that its block can read.
	unknown bool
}

// references returns those of a statement in order, or none if it cannot be parsed.
func references(db *schema.Database, text string) (found []reference) {
	s, err := bind.Parse(db, text)
	if err != nil {
		return nil
	}
	for _, block := range s.Blocks {
		for e := range block.Exprs() {
			if e.Kind != sqltree.Column || len(e.Name) > 2 {
				continue
			}
			ref := reference{Expr: e, block: block, column: e.Name[len(e.Name)-1].Text, unknown: s.Column(e) == nil && readsOnlyTables(block)}
			if len(e.Name) == 2 {
				ref.qualifier = e.Name[0].Text
			}
			found = append(found, ref)
		}
	}
	slices.SortFunc(found, func(a, b reference) int { return a.Start - b.Start })
	return found
}

func readsOnlyTables(b *bind.Block) bool {
	return b == nil || xslices.All(b.Relations, func(r *bind.Relation) bool { return r.Stored != nil }) && readsOnlyTables(b.Outer)
}

// tables returns the stored tables of ref's block that fit.
func (ref reference) tables(fits func(*bind.Relation) bool) []*bind.Relation {
	return slices.DeleteFunc(slices.Clone(ref.block.Relations), func(r *bind.Relation) bool { return r.Stored == nil || !fits(r) })
}

// named returns the tables that ref's qualifier could mean.
func (ref reference) named() []*bind.Relation {
	return ref.tables(func(r *bind.Relation) bool { return strings.EqualFold(r.Name, ref.qualifier) })
}

// Rewrite returns text, which the database rejected, with its columns under the
// right tables and its joins on the declared keys.
func Rewrite(db *schema.Database, text string) string {
	var out strings.Builder
	copied := 0
	replace := func(first, last reference, with string) {
		out.WriteString(text[copied:first.Name[0].Start] + with)
		copied = last.Name[len(last.Name)-1].End
	}
	refs := references(db, text)
	plainJoins := !sqlsyntax.Scan(text).Has("LEFT", "RIGHT", "FULL", "USING", "NATURAL")
	for i := 0; i < len(refs); i++ {
		ref := refs[i]
		if i+1 < len(refs) {
			if condition := joinOnKeys(ref, refs[i+1]); condition != "" {
				replace(ref, refs[i+1], condition)
				i++
				continue
			}
		}
		if r := owner(db, ref, plainJoins && isJoinColumn(ref, refs)); r != nil {
			replace(ref, ref, qualified(r, r.Stored.Column(ref.column)))
		}
	}
	return out.String() + text[copied:]
}

func qualified(r *bind.Relation, column *schema.Column) string {
	return r.FieldsFor(column)[0].Qualified()
}

// joinOnKeys rewrites "ON a.x = b.y" where x or y is a guess at a key's name,
// and one declared key links the two tables.
func joinOnKeys(a, b reference) string {
	if !isJoin(a, b) || len(a.named()) != 1 || len(b.named()) != 1 || !a.unknown && !b.unknown {
		return ""
	}
	var conditions []string
	for _, pair := range [][2]*bind.Relation{{a.named()[0], b.named()[0]}, {b.named()[0], a.named()[0]}} {
		for _, join := range pair[0].Stored.Parents {
			if join.Parent() != pair[1].Stored {
				continue
			}
			if len(join.From) > 1 || !meansKey(a.column, join) || !meansKey(b.column, join) {
				return ""
			}
			conditions = append(conditions, qualified(pair[0], join.From[0])+" = "+qualified(pair[1], join.To[0]))
		}
	}
	if len(conditions) != 1 {
		return ""
	}
	return conditions[0]
}

// isJoin reports whether a and b are the two sides of "ON a = b".
func isJoin(a, b reference) bool {
	return a.qualifier != "" && b.qualifier != "" && slices.ContainsFunc(a.block.Relations, func(r *bind.Relation) bool {
		on := r.On.Conjuncts()
		return len(on) > 0 && on[0].Is("=") && on[0].Args[0] == a.Expr && on[0].Args[1] == b.Expr &&
			a.End == a.Name[1].End && b.Start == b.Name[0].Start // with no parenthesis between them
	})
}

// meansKey reports whether name says no more than "the key between these tables".
func meansKey(name string, join *schema.Join) bool {
	key := english.Key(name)
	return key == "id" || slices.ContainsFunc([]string{join.From[0].Name, join.To[0].Name, join.Parent().Name + " id", join.Child().Name + " id"},
		func(known string) bool { return english.Key(known) == key })
}

// owner returns the table that ref must mean, if the statement fails to say so.
// Either of two will do when a join makes their columns equal.
func owner(db *schema.Database, ref reference, equal bool) *bind.Relation {
	holders := ref.tables(func(r *bind.Relation) bool { return r.Stored.Column(ref.column) != nil })
	meant := db.Table(ref.qualifier)
	switch {
	case ref.qualifier == "":
		if len(holders) == 2 && equal {
			return holders[0]
		}
	case !ref.unknown:
	case len(ref.named()) == 0 && meant != nil: // the table's name, though it has an alias
		return xslices.Only(holders, func(r *bind.Relation) bool { return r.Stored == meant })
	case len(holders) == 1 && len(tablesWith(db.Tables, ref.column)) == 1:
		return holders[0]
	}
	return nil
}

// isJoinColumn reports whether a join makes two columns of ref's name equal.
func isJoinColumn(ref reference, all []reference) bool {
	for i := 1; i < len(all); i++ {
		a, b := all[i-1], all[i]
		if a.block == ref.block && strings.EqualFold(a.column, ref.column) && strings.EqualFold(b.column, ref.column) && isJoin(a, b) {
			return true
		}
	}
	return false
}

func tablesWith(tables []*schema.Table, column string) []*schema.Table {
	return slices.DeleteFunc(slices.Clone(tables), func(t *schema.Table) bool { return t.Column(column) == nil })
}

// Advice says, for a model, where the columns are that text looks for in the
// wrong place among the tables shown, and which alias it gives twice.
func Advice(db *schema.Database, shown []*schema.Table, text string) string {
	const most = 4
	var notes []string
	for _, ref := range references(db, text) {
		places := xslices.Map(tablesWith(shown, ref.column), func(t *schema.Table) string { return db.ColumnSQL(t.Column(ref.column)) })
		switch {
		case len(ref.named()) > 1:
			notes = xslices.AppendMissing(notes, fmt.Sprintf("%s stands for two tables; write the tables' names instead.", ref.qualifier))
		case len(places) > 0 && ref.unknown:
			notes = xslices.AppendMissing(notes, fmt.Sprintf("For %s, read %s.", ref.column, strings.Join(places, " or ")))
		}
	}
	return strings.Join(notes[:min(len(notes), most)], " ")
}
