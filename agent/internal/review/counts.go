package review

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"footnote/agent/internal/english"
	"footnote/agent/internal/sqltree"
	"footnote/agent/internal/xslices"
)

// asksCount does not take "the phone number of customers" for a count.
var asksCount = regexp.MustCompile(`(?i)(?:\bhow many|(?:^|, |\b(?:the|and|by|total|most|least|\w+est) )(?:number|count) of) ([\pL_ ]+)`)

// checkCount finds a count of things that a join repeats. The statement does
// not say what COUNT(*) is meant to count, so the question has to.
func (r *reviewer) checkCount(ctx context.Context, b *block) {
	asked, calls := asksCount.FindAllStringSubmatch(r.Question, 2), b.aggregates("COUNT")
	if b != r.root || len(b.relations) < 2 || len(asked) != 1 || len(calls) == 0 || slices.ContainsFunc(calls, func(e *sqltree.Expr) bool { return e.Distinct }) {
		return
	}
	noun := strings.Fields(asked[0][1])
	if end := slices.IndexFunc(noun, func(word string) bool { return english.Function[strings.ToLower(word)] }); end >= 0 {
		noun = noun[:end]
	}
	stems := english.Stems(strings.Join(noun, " "))
	counted := xslices.First(b.relations, func(relation *relation) bool {
		return relation.table != nil && len(relation.table.Key) == 1 && slices.Equal(relation.table.Names[0].Stems, stems)
	})
	if counted == nil {
		return
	}
	call, owners, key := calls[0], []*relation{counted}, counted.holding(counted.table.Key...)[0]
	loose := r.loose(b, owners, r.groupFields(b))
	countsOther := slices.ContainsFunc(r.mentioned(call), func(f *field) bool { return f.relation != counted })
	if len(loose) == 0 || countsOther || call.Filter != nil || call.Args[0].Kind == sqltree.Case || slices.Contains(r.groupFields(b), key) {
		return
	}
	if found, _ := r.anyGroup(ctx, b, []string{key.qualified() + " IS NOT NULL"}, []string{key.qualified()}, "COUNT(*) > 1"); found {
		r.report(Finding{
			Kind:    FanOut,
			Warning: fmt.Sprintf("The count takes some rows of %s more than once, because the join to %s repeats them.", counted, loose[0]),
			Repair:  fmt.Sprintf("%s counts a row of %s once for each matching row of %s. Use COUNT(DISTINCT %s).", r.quote(call), counted, loose[0], key.qualified()),
		})
	}
}
