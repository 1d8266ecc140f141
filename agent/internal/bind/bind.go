// Package bind resolves the names in a parsed query against a database's
// schema. The review and the repair both read statements through it.
package bind

import (
	"slices"
	"strconv"
	"strings"

	"footnote/agent/internal/schema"
	"footnote/agent/internal/sqltree"
	"footnote/agent/internal/xslices"
)

// A Statement is a parsed query whose names have been looked up.
type Statement struct {
	Schema *schema.Database
	Source string
	Root   *Block
	Blocks []*Block
	// Fields holds what each column reference means, or nil.
	Fields map[*sqltree.Expr]*Field
}

// A Block is one SELECT, or one set operation.
type Block struct {
	*sqltree.Query
	Outer *Block
	// WithSQL is the WITH clause that the block needs in order to run alone. A
	// dependent one cannot: it reads a row of an outer block, or itself.
	WithSQL   string
	Dependent bool
	Relations []*Relation
	Outputs   []*Field
	// Groups is GROUP BY with positions and aliases spelt out.
	Groups []*sqltree.Expr
	// Shared holds the pairs that USING and NATURAL make equal.
	Shared [][2]*Field
}

// A Relation is a table or an inner block. With neither, nothing is known of it.
type Relation struct {
	*sqltree.Relation
	Owner  *Block
	Stored *schema.Table
	Inner  *Block
	Fields []*Field
	// Name is what the statement calls it, and SQL is that as written.
	Name, SQL string
}

// A Field is a column of a relation, or an output of a block.
type Field struct {
	Relation  *Relation
	Name, SQL string
	// Column is the stored column that it passes on unchanged, if any.
	Column *schema.Column
	// A field that is no table's is computed by Expr, or else copies Origin, or both.
	Expr   *sqltree.Expr
	Origin *Field
}

// Qualified writes f with its relation, as the statement would.
func (f *Field) Qualified() string { return f.Relation.SQL + "." + f.SQL }

func (f *Field) String() string {
	if f.Column != nil {
		return f.Column.String()
	}
	return f.Name
}

func (r *Relation) String() string {
	if r.Stored != nil {
		return r.Stored.ID()
	}
	return r.Name
}

func (r *Relation) field(name string) *Field {
	return xslices.First(r.Fields, func(f *Field) bool { return strings.EqualFold(f.Name, name) })
}

// FieldsFor returns the fields that pass columns on, or nil unless all are there.
func (r *Relation) FieldsFor(columns ...*schema.Column) (fields []*Field) {
	for _, column := range columns {
		fields = append(fields, xslices.First(r.Fields, func(f *Field) bool { return f.Column == column }))
	}
	if slices.Contains(fields, nil) {
		return nil
	}
	return fields
}

// A definition is a named query that a block can use. Its block is nil within itself.
type definition struct {
	sqltree.Named
	block     *Block
	recursive bool
}

// Parse reads a statement and resolves its names. An unknown name is no error.
func Parse(db *schema.Database, source string) (*Statement, error) {
	tree, err := sqltree.Parse(source)
	if err != nil {
		return nil, err
	}
	s := &Statement{Schema: db, Source: source, Fields: map[*sqltree.Expr]*Field{}}
	s.Root = s.bindBlock(tree, nil, nil)
	return s, nil
}

func (s *Statement) bindBlock(q *sqltree.Query, outer *Block, visible []definition) *Block {
	for _, named := range q.With {
		within := visible
		if q.Recursive {
			within = xslices.Append(visible, definition{named, nil, true})
		}
		visible = xslices.Append(visible, definition{named, s.bindBlock(named.Query, outer, within), q.Recursive})
	}
	b := &Block{Query: q, Outer: outer, WithSQL: s.withClause(visible)}
	for i, arm := range q.Arms {
		if inner := s.bindBlock(arm, b, visible); i == 0 {
			b.Outputs = xslices.Map(inner.Outputs, func(f *Field) *Field { return &Field{Name: f.Name, SQL: f.SQL} })
		}
	}
	for _, from := range q.From {
		b.add(s.bindRelation(from, b, visible))
	}
	for e := range q.Exprs() {
		switch e.Kind {
		case sqltree.Column:
			s.Fields[e] = b.lookUp(e.Name)
		case sqltree.Subquery:
			s.bindBlock(e.Query, b, visible)
		}
	}
	for _, item := range q.Items {
		b.Outputs = append(b.Outputs, s.outputsOf(b, item)...)
	}
	for _, group := range q.GroupBy {
		if i := b.Position(group); i >= 0 && s.Fields[group] == nil && b.Outputs[i].Expr != nil {
			group = b.Outputs[i].Expr
		}
		b.Groups = append(b.Groups, group)
	}
	s.Blocks = append(s.Blocks, b)
	return b
}

func (s *Statement) withClause(visible []definition) string {
	keyword := "WITH "
	if slices.ContainsFunc(visible, func(d definition) bool { return d.recursive }) {
		keyword = "WITH RECURSIVE "
	}
	if len(visible) == 0 {
		return ""
	}
	return keyword + strings.Join(xslices.Map(visible, func(d definition) string { return d.In(s.Source) }), ", ") + " "
}

func (s *Statement) bindRelation(from *sqltree.Relation, owner *Block, visible []definition) *Relation {
	r := &Relation{Relation: from, Owner: owner, Name: from.Alias.Text, SQL: from.Alias.In(s.Source)}
	renamed := from.Columns
	if from.Query != nil {
		r.Inner = s.bindBlock(from.Query, owner, visible)
	} else if parts := from.Table; len(parts) > 0 {
		last := parts[len(parts)-1]
		if r.Name == "" {
			r.Name, r.SQL = last.Text, s.Source[parts[0].Start:last.End]
		}
		if d := defined(visible, parts); d == nil {
			r.Stored = s.Schema.Table(strings.Join(xslices.Map(parts[max(0, len(parts)-2):], func(n sqltree.Name) string { return n.Text }), "."))
		} else {
			r.Inner, renamed = d.block, d.Columns
			owner.Dependent = owner.Dependent || d.block == nil
		}
	}
	if r.Stored != nil {
		r.Fields = xslices.Map(r.Stored.Columns, func(c *schema.Column) *Field {
			return &Field{Relation: r, Name: c.Name, SQL: s.Schema.Dialect.Ident(c.Name), Column: c}
		})
	} else if r.Inner != nil {
		r.Fields = xslices.Map(r.Inner.Outputs, func(output *Field) *Field {
			f := *output
			f.Relation = r
			return &f
		})
	}
	for i, name := range renamed[:min(len(renamed), len(r.Fields))] {
		r.Fields[i].Name, r.Fields[i].SQL = name.Text, name.In(s.Source)
	}
	return r
}

func defined(visible []definition, name []sqltree.Name) *definition {
	for i, d := range slices.Backward(visible) {
		if len(name) == 1 && strings.EqualFold(d.Name, name[0].Text) {
			return &visible[i]
		}
	}
	return nil
}

func (b *Block) add(r *Relation) {
	for _, f := range r.Fields {
		if !r.Natural && !slices.ContainsFunc(r.Using, func(n sqltree.Name) bool { return strings.EqualFold(n.Text, f.Name) }) {
			continue
		}
		if left := xslices.First(b.Relations, func(earlier *Relation) bool { return earlier.field(f.Name) != nil }); left != nil {
			b.Shared = append(b.Shared, [2]*Field{left.field(f.Name), f})
		}
	}
	b.Relations = append(b.Relations, r)
}

// lookUp returns the field that a name means, or nil for an alias or a keyword.
func (b *Block) lookUp(name []sqltree.Name) *Field {
	for scope := b; scope != nil; scope = scope.Outer {
		if f := scope.own(name); f != nil {
			for inner := b; inner != scope; inner = inner.Outer {
				inner.Dependent = true
			}
			return f
		}
		if len(name) == 1 && slices.ContainsFunc(scope.Items, func(item sqltree.Item) bool { return strings.EqualFold(item.Alias.Text, name[0].Text) }) {
			break
		}
	}
	return nil
}

func (b *Block) own(name []sqltree.Name) (guess *Field) {
	column := name[len(name)-1].Text
	for _, r := range b.Relations {
		if len(name) > 1 && !strings.EqualFold(r.Name, name[len(name)-2].Text) {
			continue
		}
		if f := r.field(column); f != nil {
			return f
		}
		if len(name) > 1 || len(r.Fields) == 0 {
			guess = &Field{Relation: r, Name: column}
		}
	}
	return guess
}

func (s *Statement) outputsOf(b *Block, item sqltree.Item) (outputs []*Field) {
	if item.Kind == sqltree.Star {
		for _, r := range b.Relations {
			if len(item.Name) == 0 || strings.EqualFold(r.Name, item.Name[len(item.Name)-1].Text) {
				outputs = append(outputs, xslices.Map(r.Fields, func(f *Field) *Field { return &Field{Name: f.Name, SQL: f.SQL, Column: f.Column, Origin: f} })...)
			}
		}
		return outputs
	}
	name, output := item.Alias, &Field{Expr: item.Expr, Origin: s.Fields[item.Expr]}
	if name.Text == "" && item.Kind == sqltree.Column {
		name = item.Name[len(item.Name)-1]
	}
	output.Name, output.SQL = name.Text, name.In(s.Source)
	if output.Origin != nil {
		output.Column = output.Origin.Column
	}
	return []*Field{output}
}

// Position returns the output that e gives the number or the name of, or -1.
func (b *Block) Position(e *sqltree.Expr) int {
	if n, err := strconv.Atoi(e.Text); e.Kind == sqltree.Number && err == nil && n <= len(b.Outputs) {
		return n - 1
	}
	if e.Kind != sqltree.Column || len(e.Name) > 1 {
		return -1
	}
	return slices.IndexFunc(b.Outputs, func(f *Field) bool { return strings.EqualFold(f.Name, e.Name[0].Text) })
}

// Conditions returns all that a block's rows must meet.
func (b *Block) Conditions() []*sqltree.Expr {
	conditions := b.Where.Conjuncts()
	for _, r := range b.Relations {
		conditions = append(conditions, r.On.Conjuncts()...)
	}
	return conditions
}

// FieldsIn returns the fields that e reads, those in its subqueries too.
func (s *Statement) FieldsIn(e *sqltree.Expr) (fields []*Field) {
	var visit func(*sqltree.Expr)
	visit = func(inner *sqltree.Expr) {
		if f := s.Fields[inner]; f != nil && !slices.Contains(fields, f) {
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

// Column returns the stored column that e is, or nil.
func (s *Statement) Column(e *sqltree.Expr) *schema.Column {
	if f := s.Fields[e]; f != nil {
		return f.Column
	}
	return nil
}

// Reads reports whether the statement names column anywhere.
func (s *Statement) Reads(column *schema.Column) bool {
	for e := range s.Fields {
		if s.Column(e) == column {
			return true
		}
	}
	return false
}

// IsWithin reports whether b is nested in outer.
func (b *Block) IsWithin(outer *Block) bool {
	return b.Outer != nil && (b.Outer == outer || b.Outer.IsWithin(outer))
}
