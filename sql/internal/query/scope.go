package query

import (
	"cmp"
	"slices"

	"footnote/sql"
	"footnote/sql/internal/refuse"
)

// A column is one that a relation offers.
type column struct {
	name   string     // empty if unknown
	source sql.Source // zero unless it is a table's own
	vague  bool       // the server may not have it under this name
	hidden bool       // from *
}

// A relation is a resolved entry of FROM.
type relation struct {
	name    string
	table   *sql.Table // nil if derived
	aliased bool
	columns []column
}

// A scope holds the relations that a clause sees, within those of outer queries.
type scope struct {
	relations []*relation
	outer     *scope
	// vague is set when the server may not see all of relations.
	vague bool
	// items are the names in the select list, where the clause may use them.
	items []column
}

// column notes every column that ref may mean, from the innermost scope out,
// until one is surely the server's choice.
func (r *resolver) column(ref Ref, in *scope) error {
	found := false
	for s := in; s != nil; s = s.outer {
		sure := false
		for _, rel := range s.relations {
			if ref.Table != "" && !r.answersTo(rel, ref) {
				continue
			}
			maybe, surely, err := r.columnOf(rel, ref)
			if err != nil {
				return err
			}
			found, sure = found || maybe, sure || surely
		}
		if sure && !s.vague {
			return nil
		}
		if ref.Table == "" && slices.ContainsFunc(s.items, func(c column) bool { return r.rules.Alike(c.name, ref.Column) }) {
			found, r.itemsNamed = true, true
		}
	}
	if ref.Table == "" && r.rules.Callable != nil && r.wholeRow(Ref{Table: ref.Column}, in) {
		return nil
	}
	if !found {
		return r.unknownColumn(ref, in)
	}
	return nil
}

func (r *resolver) columnOf(rel *relation, ref Ref) (maybe, surely bool, err error) {
	for _, c := range rel.columns {
		if c.name == "" {
			maybe = true
		} else if r.rules.Alike(c.name, ref.Column) {
			r.read(c.source)
			maybe, surely = true, surely || !c.vague && r.rules.Same(c.name, ref.Column)
		}
	}
	switch {
	case !surely && rel.table != nil && r.rules.Pseudo(ref.Column):
		return false, false, refuse.Catalog(ref.Column)
	case surely || ref.Table == "" || r.rules.Callable == nil:
	case r.rules.Callable(ref.Column):
		return false, false, r.rowCall(ref, rel, maybe)
	case !maybe:
		return false, false, r.unknownColumn(ref, &scope{relations: []*relation{rel}})
	}
	return maybe, surely && (ref.Table == "" || ref.Table == rel.name), nil
}

// rowCall refuses a t.f that the server could run as f(t).
func (r *resolver) rowCall(ref Ref, rel *relation, mayBeColumn bool) error {
	if mayBeColumn {
		return refuse.Forbidden("%s.%s is not known to be a column; name the columns of %[1]s with AS, as in AS %[1]s(%[2]s).", ref.Table, ref.Column)
	}
	r.noteReach(&scope{relations: []*relation{rel}})
	return refuse.Forbidden("There is no column %s.%s, so it would call %[2]s on the whole row; check its spelling and its table's alias.", ref.Table, ref.Column)
}

// answersTo reports whether ref's qualifier may mean rel.
func (r *resolver) answersTo(rel *relation, ref Ref) bool {
	if !r.rules.Alike(rel.name, ref.Table) {
		return false
	}
	if ref.Schema == "" {
		return true
	}
	return rel.table != nil && (rel.table.Schema == "" || !rel.aliased && rel.table.Schema == ref.Schema)
}

// expand returns the columns that a star stands for, and whether its
// qualifier, if any, names a relation. A bare star is never an outer query's.
func (r *resolver) expand(star Ref, in *scope) (columns []column, found bool) {
	for s := in; s != nil; s = s.outer {
		sure := star.Table == ""
		for _, rel := range s.relations {
			if star.Table != "" && !r.answersTo(rel, star) {
				continue
			}
			for _, c := range rel.columns {
				if !c.hidden {
					c.vague = c.vague || found && star.Table != ""
					columns = append(columns, c)
				}
			}
			found, sure = true, sure || rel.name == star.Table && !s.vague
		}
		if sure {
			return columns, true
		}
	}
	return columns, found
}

func (r *resolver) wholeRow(star Ref, in *scope) bool {
	columns, found := r.expand(star, in)
	for _, c := range columns {
		r.read(c.source)
	}
	return found
}

// noteReach records the tables whose columns would help with a wrong name.
func (r *resolver) noteReach(in *scope) {
	r.inReach = &sql.Usage{}
	for s := in; s != nil; s = s.outer {
		for _, rel := range s.relations {
			if rel.table != nil {
				r.inReach.Tables = append(r.inReach.Tables, rel.table)
			}
		}
	}
	if r.inReach.Tables == nil {
		r.inReach.Tables = r.tables
	}
}

func (r *resolver) unknownColumn(ref Ref, in *scope) error {
	r.noteReach(in)
	name := cmp.Or(ref.Column, "*")
	if ref.Table != "" {
		name = ref.Table + "." + name
	}
	return refuse.Invalid("There is no column %s at that point; check its spelling and its table's alias, and put text in single quotes.", name)
}

// compare notes the columns that USING or NATURAL may compare.
func (r *resolver) compare(join Join, operands []*relation) {
	if !join.Natural && join.Using == nil {
		return
	}
	for _, rel := range operands {
		for _, c := range rel.columns {
			alike := func(name string) bool { return r.rules.Alike(name, c.name) }
			recurs := func(other *relation) bool {
				return other != rel && slices.ContainsFunc(other.columns, func(o column) bool { return o.name == "" || alike(o.name) })
			}
			if slices.ContainsFunc(join.Using, alike) || join.Natural && slices.ContainsFunc(operands, recurs) {
				r.read(c.source)
			}
		}
	}
}
