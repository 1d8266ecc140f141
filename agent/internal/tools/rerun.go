package tools

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"

	"footnote/internal/answer"
)

// Rerun runs an answer's queries again, and returns their results in the same order.
// It replaces the evidence, so that each input has the number that combine knew it by.
func (t *Tools) Rerun(ctx context.Context, queries []answer.Query) ([]*Result, error) {
	numberOf := func(i int) int {
		match := resultName.FindStringSubmatch(queries[i].Alias)
		if match == nil {
			return math.MaxInt
		}
		n, _ := strconv.Atoi(match[1]) // it is a few digits
		return n
	}
	order := make([]int, len(queries))
	for i := range order {
		order[i] = i
	}
	// An input was numbered before whatever was combined from it.
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(numberOf(a), numberOf(b)) })
	results := make([]*Result, len(queries))
	t.Evidence = nil
	for _, i := range order {
		result, err := t.rerun(ctx, queries[i])
		if err != nil {
			return nil, err
		}
		for n := numberOf(i); n < math.MaxInt && len(t.Evidence) < n-1; {
			t.Evidence = append(t.Evidence, &Item{})
		}
		results[i] = t.Evidence.Add(&Item{Result: result}).Result
	}
	return results, nil
}

func (t *Tools) rerun(ctx context.Context, q answer.Query) (*Result, error) {
	if q.Combined && t.config.Combine != nil {
		out := t.combine(ctx, Call{SQL: q.SQL})
		if out.err != nil {
			return nil, out.err
		}
		return out.items[0].Result, nil
	}
	db, err := t.SQL.Named(q.Database)
	if err != nil {
		return nil, err
	}
	return t.SQL.run(ctx, Statement{DB: db, SQL: q.SQL, Question: t.question.Text, Source: q.Source})
}
