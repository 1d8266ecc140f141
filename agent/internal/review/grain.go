package review

import (
	"slices"

	"footnote/agent/internal/schema"
	"footnote/agent/internal/sqltree"
	"footnote/agent/internal/xslices"
)

// This file works out, from keys and equalities, what one row of a block stands for.

func isAggregate(e *sqltree.Expr) bool {
	return !e.Windowed && (e.Is("SUM", "TOTAL", "AVG", "COUNT", "COUNT_IF", "GROUP_CONCAT", "STRING_AGG", "ARRAY_AGG", "STDDEV", "PERCENTILE_CONT") ||
		e.Is("MIN", "MAX") && len(e.Args) == 1)
}

// aggregates returns the block's calls of the given aggregates, or of any.
func (b *block) aggregates(names ...string) (calls []*sqltree.Expr) {
	for e := range b.Exprs() {
		if isAggregate(e) && len(e.Args) > 0 && (len(names) == 0 || e.Is(names...)) {
			calls = append(calls, e)
		}
	}
	return calls
}

// passesRows reports whether each row that b reads is one row of its result.
func (b *block) passesRows() bool {
	return len(b.relations) > 0 && !b.Distinct && b.Limit+len(b.DistinctOn)+len(b.groups)+len(b.aggregates()) == 0
}

// keys returns the sets of fields that identify a row of r. An empty set means
// that it has only one.
func (s *statement) keys(r *relation) (keys [][]*field) {
	if r.table != nil {
		for _, key := range r.table.Keys() {
			keys = append(keys, r.holding(key...))
		}
		return keys
	}
	b := r.inner
	if b == nil || len(b.Items) == 0 {
		return nil
	}
	grain := slices.Concat(b.groups, b.DistinctOn)
	switch {
	case b.Limit == 1, len(b.relations) == 0, len(grain) == 0 && len(b.aggregates()) > 0:
		return [][]*field{{}}
	case b.Distinct:
		return [][]*field{r.fields}
	case len(grain) > 0:
		key := xslices.Map(grain, func(e *sqltree.Expr) *field {
			return xslices.First(r.fields, func(f *field) bool {
				return f.origin != nil && f.origin == s.fields[e] || f.expr != nil && f.expr.In(s.source) == e.In(s.source)
			})
		})
		if slices.Contains(key, nil) {
			return nil
		}
		return [][]*field{key}
	case len(b.relations) == 1 && b.relations[0].table != nil:
		for _, key := range b.relations[0].table.Keys() {
			if fields := r.holding(key...); fields != nil {
				keys = append(keys, fields)
			}
		}
	}
	return keys
}

// loose returns the relations of b of which several rows may remain, once the
// given relations are each down to one row and the given fields to one value.
func (s *statement) loose(b *block, relations []*relation, fields []*field) []*relation {
	known, equal := map[*field]bool{}, slices.Clone(b.shared)
	for _, f := range fields {
		known[f] = true
	}
	for _, e := range b.conditions() {
		if !e.Is("=") {
			continue
		}
		for i, side := range e.Args {
			f, other := s.fields[side], e.Args[1-i]
			switch {
			case f == nil:
			case !other.Is("ANY") && !slices.ContainsFunc(s.mentioned(other), func(f *field) bool { return f.relation.owner == b }):
				known[f] = true
			case s.fields[other] != nil:
				equal = append(equal, [2]*field{f, s.fields[other]})
			}
		}
	}
	isKnown := func(f *field) bool { return f != nil && (known[f] || slices.Contains(relations, f.relation)) }
	loose := slices.DeleteFunc(slices.Clone(b.relations), func(r *relation) bool { return slices.Contains(relations, r) })
	for changed := true; changed; {
		changed = false
		for _, pair := range equal {
			if isKnown(pair[0]) != isKnown(pair[1]) {
				known[pair[0]], known[pair[1]], changed = true, true, true
			}
		}
		loose = slices.DeleteFunc(loose, func(r *relation) bool {
			fixed := slices.ContainsFunc(s.keys(r), func(key []*field) bool { return xslices.All(key, isKnown) })
			if fixed {
				relations, changed = xslices.Append(relations, r), true
			}
			return fixed
		})
	}
	return loose
}

func (s *statement) groupFields(b *block) []*field {
	return xslices.Map(b.groups, func(e *sqltree.Expr) *field { return s.fields[e] })
}

// amounts returns the fields whose values make up e, without those that only
// choose between values.
func (s *statement) amounts(e *sqltree.Expr) (fields []*field) {
	parts := e.Args
	switch {
	case s.fields[e] != nil:
		return []*field{s.fields[e]}
	case e.Kind == sqltree.Case:
		parts = e.Results
	case e.Is("IF", "IIF") && len(parts) > 0:
		parts = parts[1:]
	case e.Is("=", "<>", "<", "<=", ">", ">=", "IS", "IN", "LIKE", "BETWEEN", "AND", "OR", "NOT"):
		return nil
	}
	for _, part := range parts {
		fields = append(fields, s.amounts(part)...)
	}
	return fields
}

func relationsOf(fields []*field) (relations []*relation) {
	for _, f := range fields {
		relations = xslices.AppendMissing(relations, f.relation)
	}
	return relations
}

// joinBetween returns a known join from child to parent, or nil.
func joinBetween(child, parent *relation) *schema.Join {
	if child.table == nil {
		return nil
	}
	return xslices.First(child.table.Parents, func(j *schema.Join) bool { return j.Parent() == parent.table })
}

// contributing returns the conditions under which a row changes an aggregate.
func (r *reviewer) contributing(call *sqltree.Expr) []string {
	argument := call.Args[0]
	conditions := []string{"(" + r.text(argument) + ") IS NOT NULL"}
	if argument.Kind == sqltree.Case && !call.Is("AVG") {
		conditions[0] = "(" + r.text(argument) + ") <> 0"
	}
	if call.Filter != nil {
		conditions = append(conditions, "("+r.text(call.Filter)+")")
	}
	return conditions
}
