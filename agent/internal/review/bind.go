package review

import (
	"slices"
	"strconv"
	"strings"

	"footnote/agent/internal/schema"
	"footnote/agent/internal/sqltree"
	"footnote/agent/internal/xslices"
)

// A statement is a parsed query whose names have been looked up.
type statement struct {
	db     *schema.Database
	source string
	root   *block
	blocks []*block
	fields map[*sqltree.Expr]*field
	nested map[*sqltree.Expr]*block
}

// A block is one SELECT, or one set operation.
type block struct {
	*sqltree.Query
	outer *block
	// with is the WITH clause that the block needs in order to run alone. A
	// dependent one cannot: it reads a row of an outer block, or itself.
	with      string
	dependent bool
	relations []*relation
	outputs   []*field
	// groups is GROUP BY with positions and aliases spelt out.
	groups []*sqltree.Expr
	// shared holds the pairs that USING and NATURAL make equal.
	shared [][2]*field
}

// A relation is a table or an inner block. With neither, nothing is known of it.
type relation struct {
	*sqltree.Relation
	owner  *block
	table  *schema.Table
	inner  *block
	fields []*field
	// name is what the statement calls it, and sql is that as written.
	name, sql string
}

// A field is a column of a relation, or an output of a block.
type field struct {
	relation  *relation
	name, sql string
	// column is the stored column that it passes on unchanged, if any.
	column *schema.Column
	// A field that is no table's is computed by expr, or else copies origin, or both.
	expr   *sqltree.Expr
	origin *field
}

func (f *field) qualified() string { return f.relation.sql + "." + f.sql }

func (f *field) String() string {
	if f.column != nil {
		return f.column.String()
	}
	return f.name
}

func (r *relation) String() string {
	if r.table != nil {
		return r.table.ID()
	}
	return r.name
}

func (r *relation) field(name string) *field {
	return xslices.First(r.fields, func(f *field) bool { return strings.EqualFold(f.name, name) })
}

// holding returns the fields that pass columns on, or nil unless all are there.
func (r *relation) holding(columns ...*schema.Column) (fields []*field) {
	for _, column := range columns {
		fields = append(fields, xslices.First(r.fields, func(f *field) bool { return f.column == column }))
	}
	if slices.Contains(fields, nil) {
		return nil
	}
	return fields
}

// A definition is a named query in reach. Its block is nil within itself.
type definition struct {
	sqltree.Named
	block     *block
	recursive bool
}

func bind(db *schema.Database, source string, tree *sqltree.Query) *statement {
	s := &statement{db: db, source: source, fields: map[*sqltree.Expr]*field{}, nested: map[*sqltree.Expr]*block{}}
	s.root = s.bindBlock(tree, nil, nil)
	return s
}

func (s *statement) bindBlock(q *sqltree.Query, outer *block, reach []definition) *block {
	for _, named := range q.With {
		within := reach
		if q.Recursive {
			within = xslices.Append(reach, definition{named, nil, true})
		}
		reach = xslices.Append(reach, definition{named, s.bindBlock(named.Query, outer, within), q.Recursive})
	}
	b := &block{Query: q, outer: outer, with: s.withClause(reach)}
	for i, arm := range q.Arms {
		if inner := s.bindBlock(arm, b, reach); i == 0 {
			b.outputs = xslices.Map(inner.outputs, func(f *field) *field { return &field{name: f.name, sql: f.sql} })
		}
	}
	for _, from := range q.From {
		b.add(s.bindRelation(from, b, reach))
	}
	for e := range q.Exprs() {
		switch e.Kind {
		case sqltree.Column:
			s.fields[e] = b.lookUp(e.Name)
		case sqltree.Subquery:
			s.nested[e] = s.bindBlock(e.Query, b, reach)
		}
	}
	for _, item := range q.Items {
		b.outputs = append(b.outputs, s.outputsOf(b, item)...)
	}
	for _, group := range q.GroupBy {
		if i := b.position(group); i >= 0 && s.fields[group] == nil && b.outputs[i].expr != nil {
			group = b.outputs[i].expr
		}
		b.groups = append(b.groups, group)
	}
	s.blocks = append(s.blocks, b)
	return b
}

func (s *statement) withClause(reach []definition) string {
	keyword := "WITH "
	if slices.ContainsFunc(reach, func(d definition) bool { return d.recursive }) {
		keyword = "WITH RECURSIVE "
	}
	if len(reach) == 0 {
		return ""
	}
	return keyword + strings.Join(xslices.Map(reach, func(d definition) string { return d.In(s.source) }), ", ") + " "
}

func (s *statement) bindRelation(from *sqltree.Relation, owner *block, reach []definition) *relation {
	r := &relation{Relation: from, owner: owner, name: from.Alias.Text, sql: from.Alias.In(s.source)}
	renamed := from.Columns
	if from.Query != nil {
		r.inner = s.bindBlock(from.Query, owner, reach)
	} else if parts := from.Table; len(parts) > 0 {
		last := parts[len(parts)-1]
		if r.name == "" {
			r.name, r.sql = last.Text, s.source[parts[0].Start:last.End]
		}
		if d := defined(reach, parts); d == nil {
			r.table = s.db.Table(strings.Join(xslices.Map(parts[max(0, len(parts)-2):], func(n sqltree.Name) string { return n.Text }), "."))
		} else if r.inner, renamed = d.block, d.Columns; d.block == nil {
			owner.dependent = true
		}
	}
	if r.table != nil {
		r.fields = xslices.Map(r.table.Columns, func(c *schema.Column) *field {
			return &field{relation: r, name: c.Name, sql: s.db.Dialect.Ident(c.Name), column: c}
		})
	} else if r.inner != nil {
		r.fields = xslices.Map(r.inner.outputs, func(output *field) *field {
			f := *output
			f.relation = r
			return &f
		})
	}
	for i, name := range renamed[:min(len(renamed), len(r.fields))] {
		r.fields[i].name, r.fields[i].sql = name.Text, name.In(s.source)
	}
	return r
}

func defined(reach []definition, name []sqltree.Name) *definition {
	for i, d := range slices.Backward(reach) {
		if len(name) == 1 && strings.EqualFold(d.Name, name[0].Text) {
			return &reach[i]
		}
	}
	return nil
}

func (b *block) add(r *relation) {
	for _, f := range r.fields {
		if !r.Natural && !slices.ContainsFunc(r.Using, func(n sqltree.Name) bool { return strings.EqualFold(n.Text, f.name) }) {
			continue
		}
		if left := xslices.First(b.relations, func(earlier *relation) bool { return earlier.field(f.name) != nil }); left != nil {
			b.shared = append(b.shared, [2]*field{left.field(f.name), f})
		}
	}
	b.relations = append(b.relations, r)
}

// lookUp returns the field that a name means, or nil for an alias or a keyword.
func (b *block) lookUp(name []sqltree.Name) *field {
	for scope := b; scope != nil; scope = scope.outer {
		if f := scope.own(name); f != nil {
			for inner := b; inner != scope; inner = inner.outer {
				inner.dependent = true
			}
			return f
		}
		if len(name) == 1 && slices.ContainsFunc(scope.Items, func(item sqltree.Item) bool { return strings.EqualFold(item.Alias.Text, name[0].Text) }) {
			break
		}
	}
	return nil
}

func (b *block) own(name []sqltree.Name) (guess *field) {
	column := name[len(name)-1].Text
	for _, r := range b.relations {
		if len(name) > 1 && !strings.EqualFold(r.name, name[len(name)-2].Text) {
			continue
		}
		if f := r.field(column); f != nil {
			return f
		}
		if len(name) > 1 || len(r.fields) == 0 {
			guess = &field{relation: r, name: column}
		}
	}
	return guess
}

func (s *statement) outputsOf(b *block, item sqltree.Item) (outputs []*field) {
	if item.Kind == sqltree.Star {
		for _, r := range b.relations {
			if len(item.Name) == 0 || strings.EqualFold(r.name, item.Name[len(item.Name)-1].Text) {
				outputs = append(outputs, xslices.Map(r.fields, func(f *field) *field { return &field{name: f.name, sql: f.sql, column: f.column, origin: f} })...)
			}
		}
		return outputs
	}
	name, output := item.Alias, &field{expr: item.Expr, origin: s.fields[item.Expr]}
	if name.Text == "" && item.Kind == sqltree.Column {
		name = item.Name[len(item.Name)-1]
	}
	if output.name, output.sql = name.Text, name.In(s.source); output.origin != nil {
		output.column = output.origin.column
	}
	return []*field{output}
}

// position returns the output that e gives the number or the name of, or -1.
func (b *block) position(e *sqltree.Expr) int {
	if n, err := strconv.Atoi(e.Text); e.Kind == sqltree.Number && err == nil && n <= len(b.outputs) {
		return n - 1
	}
	if e.Kind != sqltree.Column || len(e.Name) > 1 {
		return -1
	}
	return slices.IndexFunc(b.outputs, func(f *field) bool { return strings.EqualFold(f.name, e.Name[0].Text) })
}

// conditions returns all that a block's rows must meet.
func (b *block) conditions() []*sqltree.Expr {
	conditions := b.Where.Conjuncts()
	for _, r := range b.relations {
		conditions = append(conditions, r.On.Conjuncts()...)
	}
	return conditions
}

// mentioned returns the fields that e reads, those in its subqueries too.
func (s *statement) mentioned(e *sqltree.Expr) (fields []*field) {
	var visit func(*sqltree.Expr)
	visit = func(inner *sqltree.Expr) {
		if f := s.fields[inner]; f != nil && !slices.Contains(fields, f) {
			fields = append(fields, f)
		}
		if inner.Kind == sqltree.Subquery {
			for _, q := range append([]*sqltree.Query{inner.Query}, inner.Query.Arms...) {
				for deeper := range q.Exprs() {
					visit(deeper)
				}
			}
		}
	}
	for inner := range e.All() {
		visit(inner)
	}
	return fields
}

// column returns the stored column that e is, or nil.
func (s *statement) column(e *sqltree.Expr) *schema.Column {
	if f := s.fields[e]; f != nil {
		return f.column
	}
	return nil
}

// reads reports whether the statement names column anywhere.
func (s *statement) reads(column *schema.Column) bool {
	for e := range s.fields {
		if s.column(e) == column {
			return true
		}
	}
	return false
}
