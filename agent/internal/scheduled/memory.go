package scheduled

import (
	"context"
	"encoding/json"
	"slices"

	"footnote/agent/internal/compose"
	"footnote/agent/internal/task"
	"footnote/agent/internal/tools"
	"footnote/internal/access"
	"footnote/internal/answer"
	"footnote/internal/sqlsyntax"
)

// firstRows keeps as much of a result as is worth storing for a comparison.
func firstRows(q answer.Query) answer.Query {
	kept := answer.Query{Database: q.Database, SQL: q.SQL, Columns: q.Columns, Rows: q.Rows, Truncated: q.Truncated}
	budget := 32 << 10 // bytes
	for n, row := range q.Rows {
		encoded, err := json.Marshal(row)
		budget -= len(encoded)
		if err != nil || budget < 0 {
			kept.Rows, kept.Truncated = q.Rows[:n], true
			break
		}
	}
	return kept
}

// mayLoseRows reports whether an answer's rows can close to who with no change of
// rights, as an account does when it is handed to another owner.
func mayLoseRows(who access.Principal, a answer.Answer) bool {
	followsData := func(rule access.RowRule) bool {
		return rule.IsPersonal() || sqlsyntax.Scan(rule.Condition).Has("select")
	}
	return slices.ContainsFunc(a.Queries, func(q answer.Query) bool {
		return q.RowRules != "" && slices.ContainsFunc(who.RowRules(q.Database), func(role access.RowRules) bool {
			return slices.ContainsFunc(role.Rules, followsData)
		})
	})
}

// sinceLastTime compares an answer with the result that was stored. If that may
// hold rows which are closed by now, it reads the earlier period afresh.
func sinceLastTime(ctx context.Context, t *task.Task, before answer.Query, a answer.Answer) string {
	shown := a.Queries[0]
	if before.Columns == nil || !mayLoseRows(t.Who, a) || before.SQL == shown.SQL && compose.SameRows(before, shown) {
		return compose.SinceLastTime(before, shown)
	}
	if before.SQL != shown.SQL && !shown.Combined {
		if rows, err := t.Tools.SQL.Query(ctx, before.Database, before.SQL, t.MaxRows); err == nil {
			tools.SetRows(&before, rows)
			return compose.SinceLastTime(before, shown)
		}
	}
	return "\n\nI have not compared this with last time, since the rows that are open to you may have changed."
}
