package query

import (
	"cmp"
	"slices"
	"strings"

	"footnote/sql"
	"footnote/sql/internal/refuse"
)

// maxColumns stops stars over stars from doubling without end. No server
// returns half as many.
const maxColumns = 10_000

// Resolve returns the tables, columns and functions that q uses. When a name does not
// resolve, it returns the tables in reach along with the error.
func Resolve(q *Query, rules Rules) (*sql.Usage, error) {
	r := &resolver{rules: rules}
	if _, err := r.query(q, nil, nil); err != nil {
		return r.inReach, err
	}
	return &sql.Usage{Tables: r.tables, Columns: distinct(r.reads), Functions: q.Functions}, nil
}

type resolver struct {
	rules  Rules
	tables []*sql.Table
	reads  []sql.Source
	// itemsNamed is set once a clause may have referred to a select list.
	itemsNamed bool
	inReach    *sql.Usage // set with an error about a name
	// top, if set, is the query whose items' reads go to itemReads instead.
	top       *Query
	itemReads [][]sql.Source
}

// A named is a WITH query in force, and through outer, all the others.
type named struct {
	name    string
	columns []column
	pending bool // defined further on in a recursive list
	outer   *named
}

func (r *resolver) read(source sql.Source) {
	if source != (sql.Source{}) {
		r.reads = append(r.reads, source)
	}
}

// query returns the columns that q gives.
func (r *resolver) query(q *Query, outer *scope, with *named) ([]column, error) {
	with, err := r.define(q, outer, with)
	if err != nil {
		return nil, err
	}
	if q.Arms != nil {
		return r.setOperation(q, outer, with, nil)
	}
	in, err := r.from(q, outer, with)
	if err != nil {
		return nil, err
	}
	items, err := r.items(q, in, with)
	if err != nil {
		return nil, err
	}
	if err := r.expr(q.Filters, in, with); err != nil {
		return nil, err
	}
	return items, r.grouping(q, &scope{relations: in.relations, outer: outer, items: items}, with)
}

func (r *resolver) define(q *Query, outer *scope, with *named) (*named, error) {
	if r.rules.LooseScopes {
		outer = nil
	}
	if q.Recursive {
		for _, w := range q.With {
			with = &named{name: w.Name, pending: true, outer: with}
		}
	}
	for _, w := range q.With {
		self := &named{name: w.Name, outer: with}
		var columns []column
		var err error
		if body := w.Query; q.Recursive && body.Arms != nil {
			var inner *named
			if inner, err = r.define(body, outer, self); err == nil {
				columns, err = r.setOperation(body, outer, inner, func(first []column) { self.columns = rename(first, w.Columns) })
			}
		} else {
			columns, err = r.query(body, outer, with)
		}
		if err != nil {
			return nil, err
		}
		self.columns, with = rename(columns, w.Columns), self
		for _, name := range w.Added {
			self.columns = append(self.columns, column{name: name})
		}
	}
	return with, nil
}

// setOperation tells onFirst the columns of the first arm, which the later
// arms of a recursive query need.
func (r *resolver) setOperation(q *Query, outer *scope, with *named, onFirst func([]column)) (first []column, err error) {
	for i, arm := range q.Arms {
		var columns []column
		if i == 0 && onFirst != nil && arm.Arms != nil && arm.With == nil {
			columns, err = r.setOperation(arm, outer, with, onFirst)
		} else {
			columns, err = r.query(arm, outer, with)
		}
		if err != nil {
			return nil, err
		}
		if i == 0 {
			first = columns
			if onFirst != nil {
				onFirst(first)
			}
		}
	}
	// Around a lone SELECT, a server may let ORDER BY see that SELECT's tables.
	if len(q.Arms) == 1 && (q.Grouping.Refs != nil || q.Grouping.Subqueries != nil) {
		return nil, refuse.Forbidden("Put ORDER BY inside the parentheses, or remove them.")
	}
	if err := r.expr(q.Filters, outer, with); err != nil {
		return nil, err
	}
	return first, r.grouping(q, &scope{items: first}, with)
}

func (r *resolver) from(q *Query, outer *scope, with *named) (*scope, error) {
	in := &scope{outer: outer}
	for _, from := range q.From {
		sees := outer
		if from.Lateral {
			sees = &scope{relations: in.relations, outer: outer, vague: r.rules.LooseScopes}
		}
		rel, err := r.relation(from, sees, with)
		if err != nil {
			return nil, err
		}
		in.relations = append(in.relations, rel)
	}
	for _, join := range q.Joins {
		operands := in.relations
		if !r.rules.LooseScopes {
			operands = operands[join.Start:join.End]
		}
		r.compare(join, operands)
		if err := r.expr(join.On, &scope{relations: operands, outer: outer, vague: r.rules.LooseScopes}, with); err != nil {
			return nil, err
		}
	}
	return in, nil
}

func (r *resolver) relation(from Relation, sees *scope, with *named) (*relation, error) {
	rel := &relation{name: cmp.Or(from.Alias, from.Name), aliased: from.Alias != ""}
	var err error
	if from.Subquery != nil {
		rel.columns, err = r.query(from.Subquery, sees, with)
		for i := range rel.columns {
			rel.columns[i].vague = rel.columns[i].vague || from.Vague
		}
	} else {
		rel.table, rel.columns, err = r.lookup(from, with)
	}
	rel.columns = rename(rel.columns, from.Columns)
	if from.Vague {
		rel.columns = append(rel.columns, column{})
	}
	return rel, err
}

func (r *resolver) lookup(from Relation, with *named) (*sql.Table, []column, error) {
	for w := with; w != nil && from.Schema == ""; w = w.outer {
		switch {
		case w.name == from.Name && !w.pending:
			return nil, w.columns, nil
		case w.name == from.Name:
			return nil, nil, refuse.Forbidden("Define %s before it is used, and make it a UNION if it refers to itself.", w.name)
		case r.rules.Alike(w.name, from.Name):
			return nil, nil, refuse.Forbidden("%s could be a table or the WITH query %s; spell it one way, or rename the query.", from.Name, w.name)
		}
	}
	t, err := r.rules.Table(from.Schema, from.Name)
	if err != nil {
		return nil, nil, err
	}
	if t == nil {
		r.inReach = &sql.Usage{}
		return nil, nil, refuse.Invalid("There is no table %s.", strings.TrimPrefix(from.Schema+"."+from.Name, "."))
	}
	r.tables = append(r.tables, t)
	columns := make([]column, len(t.Columns))
	for i, c := range t.Columns {
		columns[i] = column{name: c.Name, source: sql.Source{Schema: t.Schema, Table: t.Name, Column: c.Name}, hidden: c.Hidden}
	}
	return t, columns, nil
}

// rename applies a list of aliases. A star over USING merges columns, which is
// not modelled, so in a derived relation it is unsure which keep their names.
func rename(columns []column, aliases []string) []column {
	if aliases == nil {
		return columns
	}
	renamed := make([]column, max(len(columns), len(aliases)))
	copy(renamed, columns)
	for i := range renamed {
		if i < len(aliases) {
			renamed[i].name, renamed[i].vague = aliases[i], false
		} else if renamed[i].source == (sql.Source{}) {
			renamed[i] = column{}
		}
	}
	return renamed
}

func (r *resolver) items(q *Query, in *scope, with *named) (items []column, err error) {
	give := func(c column, since int) {
		items = append(items, column{name: c.name, vague: c.vague})
		if q == r.top {
			r.itemReads = append(r.itemReads, slices.Clone(r.reads[since:]))
			r.reads = r.reads[:since]
		}
	}
	for _, item := range q.Items {
		if item.Star == nil {
			since := len(r.reads)
			if err := r.expr(item.Expr, in, with); err != nil {
				return nil, err
			}
			give(column{name: item.Name}, since)
			continue
		}
		columns, found := r.expand(*item.Star, in)
		if !found {
			return nil, r.unknownColumn(*item.Star, in)
		}
		if len(items)+len(columns) > maxColumns {
			return nil, refuse.Forbidden("The statement selects too many columns; name the ones that are needed.")
		}
		for _, c := range columns {
			since := len(r.reads)
			r.read(c.source)
			give(c, since)
		}
	}
	return items, nil
}

func (r *resolver) grouping(q *Query, in *scope, with *named) error {
	for _, name := range q.SortNames {
		if slices.ContainsFunc(in.items, func(c column) bool { return !c.vague && r.rules.Same(c.name, name) }) {
			r.itemsNamed = true
		} else if err := r.column(Ref{Column: name}, in); err != nil {
			return err
		}
	}
	// An item's name may win here over an input column's, or lose to it.
	for _, ref := range q.Grouping.Refs {
		if ref.Table == "" && slices.ContainsFunc(in.items, func(c column) bool { return r.rules.Alike(c.name, ref.Column) }) {
			r.itemsNamed = true
		}
	}
	return r.expr(q.Grouping, in, with)
}

func (r *resolver) expr(e Expr, in *scope, with *named) error {
	for _, ref := range e.Refs {
		if ref.Column != "" {
			if err := r.column(ref, in); err != nil {
				return err
			}
		} else if !r.wholeRow(ref, in) {
			return r.unknownColumn(ref, in)
		}
	}
	for _, subquery := range e.Subqueries {
		if _, err := r.query(subquery, in, with); err != nil {
			return err
		}
	}
	return nil
}

func distinct(sources []sql.Source) []sql.Source {
	seen := make(map[sql.Source]bool, len(sources))
	return slices.DeleteFunc(sources, func(s sql.Source) bool {
		repeated := seen[s]
		seen[s] = true
		return repeated
	})
}
