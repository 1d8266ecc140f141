package eval

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"footnote/agent"
	"footnote/sql"
)

const (
	// mostRows are compared, and keptRows of them are saved with a result.
	mostRows = 1_000_000
	keptRows = 100
)

func cut(q *agent.Query) {
	if len(q.Rows) > keptRows {
		q.Rows, q.Truncated = slices.Clone(q.Rows[:keptRows]), true
	}
}

func isTruncated(q agent.Query) bool { return q.Truncated }

// wholeRows returns the answer's queries with all their rows, and brings
// result.Gold up to date. When one side must run again both do, so that they see
// the same data.
func (r Runner) wholeRows(ctx context.Context, result *Result) (whole []agent.Query, err error) {
	c, queries := result.Case, result.Answer.Queries
	saved := len(result.Gold) > 0
	if saved && !r.Refresh && !slices.ContainsFunc(slices.Concat(result.Gold, queries), isTruncated) &&
		slices.EqualFunc(result.Gold, c.GoldSQL, func(q agent.Query, statement string) bool { return q.SQL == statement }) {
		return queries, nil
	}
	result.Gold = nil
	if !c.wantsRows() {
		return nil, nil
	}
	for _, statement := range c.GoldSQL {
		gold, failure := r.runGold(ctx, c.Database, statement)
		if failure != nil {
			err = fmt.Errorf("the gold query failed: %w", failure)
			continue
		}
		result.Gold = append(result.Gold, gold)
	}
	for _, q := range queries {
		if saved || q.Truncated {
			var failure error
			q, failure = r.Agent.Export(ctx, r.Who, q, mostRows)
			if failure != nil {
				return nil, fmt.Errorf("the answer's query failed when it ran again: %w", failure)
			}
		}
		whole = append(whole, q)
	}
	return whole, err
}

var quoted = regexp.MustCompile(`'(?:[^']|'')*'|"[^"]*"`)

// runGold reads "text" as 'text' wherever the database knows no such name. Much
// gold SQL was written for SQLite with double-quoted strings on, as ours is not.
func (r Runner) runGold(ctx context.Context, database, statement string) (agent.Query, error) {
	for tried := statement; ; {
		gold, err := r.Agent.Export(ctx, r.Who, agent.Query{Database: database, SQL: tried}, mostRows)
		fault, ok := errors.AsType[*sql.QueryError](err)
		gold.SQL = statement
		if !ok {
			return gold, err
		}
		next := quoted.ReplaceAllStringFunc(tried, func(token string) string {
			if token[0] == '\'' || !strings.Contains(fault.Hint, token) {
				return token
			}
			return "'" + strings.ReplaceAll(token[1:len(token)-1], "'", "''") + "'"
		})
		if next == tried {
			return gold, err
		}
		tried = next
	}
}
