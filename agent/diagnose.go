package agent

import (
	"context"
	"strings"

	"footnote/agent/internal/english"
	"footnote/agent/internal/strategy"
	"footnote/agent/internal/task"
	"footnote/internal/access"
)

// TermKey is the same for the forms of one term, such as "Refund rates" and
// "refund rate". It has a word for each of the term's.
func TermKey(term string) string { return strings.Join(english.Stems(term), " ") }

// Diagnoser returns a function that says why q, which got the answer earlier,
// would go unanswered today. It runs no query and calls no model. It tells
// denied from missing only for data that reviewer may see.
//
// The function reads each role's schemas once, so it serves one list, and is not
// safe for concurrent use.
func (a *Agent) Diagnoser(ctx context.Context, reviewer access.Principal) func(q Question, earlier Answer) Diagnosis {
	type view struct{ rights, database string }
	loaded := map[view]*task.Task{}
	taskFor := func(q Question) *task.Task {
		key := view{q.Who.Rights(), q.Database}
		t := loaded[key]
		if t == nil {
			t = a.newTask(Question{Who: q.Who, Database: q.Database})
			t.Tools.Docs.WordsOnly = true
			_ = t.Tools.LoadReady(ctx) // it fails for a database that is gone, whose data is then missing
			loaded[key] = t
		}
		return &task.Task{Question: q, Now: t.Now, Tools: t.Tools, Trace: t.Trace}
	}
	diagnoser := strategy.Diagnoser{Verified: a.verified, Router: a.router.WordsOnly()}
	return func(q Question, earlier Answer) Diagnosis {
		asker := taskFor(q)
		q.Who = reviewer
		return diagnoser.Diagnose(ctx, asker, taskFor(q), earlier)
	}
}
