package scheduled

import (
	"context"
	"slices"

	"footnote/agent/internal/compose"
	"footnote/agent/internal/task"
	"footnote/agent/internal/tools"
	"footnote/internal/access"
	"footnote/internal/answer"
	"footnote/internal/sqlsyntax"
)

// toStore keeps as much of a result as is worth storing for a comparison.
func toStore(q answer.Query) answer.Query {
	const budget = 32 << 10
	rows := answer.FirstRows(q.Rows, budget)
	return answer.Query{Database: q.Database, SQL: q.SQL, Columns: q.Columns, Rows: rows, Truncated: q.Truncated || len(rows) < len(q.Rows)}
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
