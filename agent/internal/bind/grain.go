package bind

import (
	"slices"

	"footnote/agent/internal/sqltree"
	"footnote/agent/internal/xslices"
)

// This file works out, from keys and equalities, what one row of a block stands for.

// IsAggregate reports whether e combines the rows of a group.
func IsAggregate(e *sqltree.Expr) bool {
	return !e.Windowed && (e.Is("SUM", "TOTAL", "AVG", "COUNT", "COUNT_IF", "GROUP_CONCAT", "STRING_AGG", "ARRAY_AGG", "STDDEV", "PERCENTILE_CONT") ||
		e.Is("MIN", "MAX") && len(e.Args) == 1)
}

// Aggregates returns the block's calls of the given aggregates, or of any.
func (b *Block) Aggregates(names ...string) (calls []*sqltree.Expr) {
	for e := range b.Exprs() {
		if IsAggregate(e) && len(e.Args) > 0 && (len(names) == 0 || e.Is(names...)) {
			calls = append(calls, e)
		}
	}
	return calls
}

// PassesRows reports whether each row that b reads is one row of its result.
func (b *Block) PassesRows() bool {
	return len(b.Relations) > 0 && !b.Distinct && b.Limit+len(b.DistinctOn)+len(b.Groups)+len(b.Aggregates()) == 0
}

// Keys returns the sets of fields that identify a row of r. An empty set means
// that it has only one.
func (s *Statement) Keys(r *Relation) (keys [][]*Field) {
	if r.Stored != nil {
		for _, key := range r.Stored.Keys() {
			keys = append(keys, r.FieldsFor(key...))
		}
		return keys
	}
	b := r.Inner
	if b == nil || len(b.Items) == 0 {
		return nil
	}
	grain := slices.Concat(b.Groups, b.DistinctOn)
	switch {
	case b.Limit == 1, len(b.Relations) == 0, len(grain) == 0 && len(b.Aggregates()) > 0:
		return [][]*Field{{}}
	case b.Distinct:
		return [][]*Field{r.Fields}
	case len(grain) > 0:
		key := xslices.Map(grain, func(e *sqltree.Expr) *Field {
			return xslices.First(r.Fields, func(f *Field) bool {
				return f.Origin != nil && f.Origin == s.Fields[e] || f.Expr != nil && f.Expr.In(s.Source) == e.In(s.Source)
			})
		})
		if slices.Contains(key, nil) {
			return nil
		}
		return [][]*Field{key}
	case len(b.Relations) == 1 && b.Relations[0].Stored != nil:
		for _, key := range b.Relations[0].Stored.Keys() {
			if fields := r.FieldsFor(key...); fields != nil {
				keys = append(keys, fields)
			}
		}
	}
	return keys
}

// Repeating returns the relations of b of which several rows may remain, once the
// given relations are each down to one row and the given fields to one value.
func (s *Statement) Repeating(b *Block, relations []*Relation, fields []*Field) []*Relation {
	known, equal := map[*Field]bool{}, slices.Clone(b.Shared)
	for _, f := range fields {
		known[f] = true
	}
	for _, e := range b.Conditions() {
		if !e.Is("=") {
			continue
		}
		for i, side := range e.Args {
			f, other := s.Fields[side], e.Args[1-i]
			switch {
			case f == nil:
			case !other.Is("ANY") && !slices.ContainsFunc(s.FieldsIn(other), func(f *Field) bool { return f.Relation.Owner == b }):
				known[f] = true
			case s.Fields[other] != nil:
				equal = append(equal, [2]*Field{f, s.Fields[other]})
			}
		}
	}
	isKnown := func(f *Field) bool { return f != nil && (known[f] || slices.Contains(relations, f.Relation)) }
	repeating := slices.DeleteFunc(slices.Clone(b.Relations), func(r *Relation) bool { return slices.Contains(relations, r) })
	for changed := true; changed; {
		changed = false
		for _, pair := range equal {
			if isKnown(pair[0]) != isKnown(pair[1]) {
				known[pair[0]], known[pair[1]], changed = true, true, true
			}
		}
		repeating = slices.DeleteFunc(repeating, func(r *Relation) bool {
			fixed := slices.ContainsFunc(s.Keys(r), func(key []*Field) bool { return xslices.All(key, isKnown) })
			if fixed {
				relations, changed = xslices.Append(relations, r), true
			}
			return fixed
		})
	}
	return repeating
}

// GroupFields returns the field of each of b's groups, or nil for an expression.
func (s *Statement) GroupFields(b *Block) []*Field {
	return xslices.Map(b.Groups, func(e *sqltree.Expr) *Field { return s.Fields[e] })
}

// Operands returns the fields whose values make up e, without those that only
// choose between values.
func (s *Statement) Operands(e *sqltree.Expr) (fields []*Field) {
	parts := e.Args
	switch {
	case s.Fields[e] != nil:
		return []*Field{s.Fields[e]}
	case e.Kind == sqltree.Case:
		parts = e.Results
	case e.Is("IF", "IIF") && len(parts) > 0:
		parts = parts[1:]
	case e.Is("=", "<>", "<", "<=", ">", ">=", "IS", "IN", "LIKE", "BETWEEN", "AND", "OR", "NOT"):
		return nil
	}
	for _, part := range parts {
		fields = append(fields, s.Operands(part)...)
	}
	return fields
}
