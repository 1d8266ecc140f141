package review

import (
	"context"
	"fmt"
	"slices"

	"footnote/agent/internal/bind"
	"footnote/agent/internal/english"
	"footnote/agent/internal/sqltree"
	"footnote/agent/internal/xslices"
)

// checkCount finds a count of things that a join repeats. The statement does
// not say what COUNT(*) is meant to count, so the question has to.
func (r fanOutCheck) checkCount(ctx context.Context, b *bind.Block) {
	asked, calls := english.AsksCount.FindAllStringSubmatch(r.Question, 2), b.Aggregates("COUNT")
	if b != r.Root || len(b.Relations) < 2 || len(asked) != 1 || len(calls) == 0 || slices.ContainsFunc(calls, func(e *sqltree.Expr) bool { return e.Distinct }) {
		return
	}
	stems := english.Stems(english.Counted(r.Question))
	counted := xslices.First(b.Relations, func(relation *bind.Relation) bool {
		return relation.Stored != nil && len(relation.Stored.Key) == 1 && slices.Equal(relation.Stored.Names[0].Stems, stems)
	})
	if counted == nil {
		return
	}
	call, owners, key := calls[0], []*bind.Relation{counted}, counted.FieldsFor(counted.Stored.Key...)[0]
	repeating := r.Repeating(b, owners, r.GroupFields(b))
	countsOther := slices.ContainsFunc(r.FieldsIn(call), func(f *bind.Field) bool { return f.Relation != counted })
	if len(repeating) == 0 || countsOther || call.Filter != nil || call.Args[0].Kind == sqltree.Case || slices.Contains(r.GroupFields(b), key) {
		return
	}
	if found, _ := r.anyGroup(ctx, b, []string{key.Qualified() + " IS NOT NULL"}, []string{key.Qualified()}, "COUNT(*) > 1"); found {
		r.report(Finding{
			Kind:    FanOut,
			Warning: fmt.Sprintf("The count takes some rows of %s more than once, because the join to %s repeats them.", counted, repeating[0]),
			Repair:  fmt.Sprintf("%s counts a row of %s once for each matching row of %s. Use COUNT(DISTINCT %s).", r.quote(call), counted, repeating[0], key.Qualified()),
		})
	}
}
