package agent

import (
	"context"
	"slices"
	"strings"

	"footnote/agent/internal/english"
	"footnote/agent/internal/route"
	"footnote/agent/internal/task"
	"footnote/rag"
)

// load reads the schemas that the asker may see. If mayLeaveOut is set, it does
// not wait for a slow source when another fits the question.
func (a *Agent) load(ctx context.Context, t *task.Task, mayLeaveOut bool) error {
	if mayLeaveOut {
		err := t.Tools.LoadReady(ctx)
		if err != nil || len(t.Tools.SQL.Loading()) == 0 || a.fitsWhatIsReady(ctx, t) {
			return err
		}
		t.Trace.Progress("Waiting for a database to load")
	}
	return t.Tools.Load(ctx)
}

func (a *Agent) fitsWhatIsReady(ctx context.Context, t *task.Task) bool {
	loading := t.Tools.SQL.Loading()
	if slices.ContainsFunc(loading, func(name string) bool { return english.Uses(t.Text, strings.ReplaceAll(name, "_", " ")) }) {
		return false
	}
	if slices.Contains(loading, t.Last().Turn().Database) {
		return false
	}
	ranked := route.Rank(t.Tools.SQL.All(), t.Text)
	if len(ranked) > 0 && ranked[0].Fit >= a.router.Floor {
		return true
	}
	passages, _ := t.Tools.Docs.Search(ctx, rag.Query{Text: t.Text}) // a failure is met again, and reported then
	return len(passages) > 0
}

func leftOutWarning(loading []string) string {
	return "I did not look in " + english.List(loading, "or") + ", which is still loading or slow to respond."
}
