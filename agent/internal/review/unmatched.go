package review

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"footnote/agent/internal/bind"
	"footnote/agent/internal/sqltree"
	"footnote/internal/display"
)

// An Unmatched is the keys on one side of a join that have no partner on the other.
type Unmatched struct {
	// Table and Other are as the statement names them, before any alias, or "" if they are no one table.
	Table, Other string
	Count        int
	// Keys are the first few.
	Keys []string
}

// A join is the expressions that a block makes equal between two relations.
type join struct {
	sides [2]*bind.Relation
	keys  [2][]string
}

// FindUnmatched returns the keys that found no partner in a statement's joins.
// It is for SQLite. checked is false if some join could not be looked at.
func FindUnmatched(ctx context.Context, q Query) (all []Unmatched, checked bool) {
	statement, err := bind.Parse(q.DB, q.SQL)
	if err != nil {
		return nil, false
	}
	r := &reviewer{Query: q, Statement: statement}
	checked = true
	for _, b := range r.Blocks {
		for _, j := range r.joinsIn(b) {
			for side := range j.sides {
				found, err := r.unmatched(ctx, b, j, side)
				checked = checked && err == nil
				if found.Count > 0 {
					all = append(all, found)
				}
			}
		}
	}
	return all, checked
}

func (r *reviewer) joinsIn(b *bind.Block) (joins []*join) {
	add := func(left, right *bind.Relation, leftKey, rightKey string) {
		// A lookup in a subquery joins to a relation outside it.
		if left == nil || right == nil || left == right || left.Owner != b && right.Owner != b {
			return
		}
		if left.Start > right.Start {
			left, right, leftKey, rightKey = right, left, rightKey, leftKey
		}
		sides := [2]*bind.Relation{left, right}
		i := slices.IndexFunc(joins, func(j *join) bool { return j.sides == sides })
		if i < 0 {
			i, joins = len(joins), append(joins, &join{sides: sides})
		}
		joins[i].keys = [2][]string{append(joins[i].keys[0], leftKey), append(joins[i].keys[1], rightKey)}
	}
	for _, e := range b.Conditions() {
		if e.Is("=", "==", "IS") && !e.Negated && len(e.Args) == 2 {
			add(r.onlyRelation(e.Args[0]), r.onlyRelation(e.Args[1]), r.text(e.Args[0]), r.text(e.Args[1]))
		}
	}
	for _, pair := range b.Shared {
		add(pair[0].Relation, pair[1].Relation, pair[0].Qualified(), pair[1].Qualified())
	}
	return joins
}

// onlyRelation returns the relation that all of e's fields belong to, or nil.
func (r *reviewer) onlyRelation(e *sqltree.Expr) *bind.Relation {
	if relations := relationsOf(r.FieldsIn(e)); len(relations) == 1 {
		return relations[0]
	}
	return nil
}

func (r *reviewer) unmatched(ctx context.Context, b *bind.Block, j *join, side int) (Unmatched, error) {
	const mostShown = 5
	own, other := j.sides[side], j.sides[1-side]
	// Rows that the statement filters out are not missed.
	var where []string
	for _, e := range b.Conditions() {
		if r.onlyRelation(e) == own {
			where = append(where, "("+r.text(e)+")")
		}
	}
	var otherPresent []string
	for _, key := range j.keys[1-side] {
		otherPresent = append(otherPresent, "("+key+") IS NOT NULL")
	}
	keys := strings.Join(j.keys[side], ", ")
	where = append(where, fmt.Sprintf("((%s) IN (SELECT %s FROM %s%s)) IS NOT TRUE",
		keys, strings.Join(j.keys[1-side], ", "), other.In(r.SQL), clause("WHERE", " AND ", otherPresent...)))
	result, err := r.Probe(ctx, fmt.Sprintf("%sSELECT COUNT(*) OVER (), * FROM (SELECT DISTINCT %s FROM %s%s) LIMIT %d",
		b.WithSQL, keys, own.In(r.SQL), clause("WHERE", " AND ", where...), mostShown), mostShown)
	if err != nil {
		return Unmatched{}, err
	}
	found := Unmatched{Table: tableName(own), Other: tableName(other)}
	for _, row := range result.Rows {
		count, _ := row[0].(int64)
		var parts []string
		for _, cell := range row[1:] {
			if cell == nil {
				cell = "(empty)"
			}
			parts = append(parts, fmt.Sprintf("%.60s", display.Value(cell, display.Plain)))
		}
		found.Count, found.Keys = int(count), append(found.Keys, strings.Join(parts, " / "))
	}
	return found, nil
}

// tableName looks through a subquery or a WITH query on one table. It is "" for any other.
func tableName(r *bind.Relation) string {
	switch {
	case r.Stored != nil:
		return r.Stored.ID()
	case r.Inner != nil && len(r.Inner.Relations) == 1 && !r.Inner.Dependent:
		return tableName(r.Inner.Relations[0])
	}
	return ""
}
