package agent

import (
	"context"
	"strings"
	"time"

	"footnote/agent/internal/direct"
	"footnote/agent/internal/english"
	"footnote/agent/internal/task"
)

// followUp makes the question whole where code can, and otherwise marks it as
// one for the model. It returns an answer only if neither can be done.
func (a *Agent) followUp(ctx context.Context, t *task.Task) *Answer {
	refersBack := english.RefersBack(t.Text)
	if len(t.History) == 0 || t.SQL != "" || !refersBack && a.verified.Covers(ctx, t) {
		return nil
	}
	started, last := time.Now(), t.History[len(t.History)-1]
	whole := followDirectly(ctx, t, last)
	switch {
	case whole != "":
	case !refersBack && (len(english.Stems(t.Text)) > 2 || len(a.router.Compile(ctx, t, t.Candidates(), t.Text)) > 0):
		return nil
	case a.options.Model != nil:
		t.Previous, t.Incomplete = last, true
		return nil
	case !refersBack:
		return nil
	case last.SQL == "":
		whole = strings.TrimRight(last.Question, "?. ") + ", " + t.Text // a search needs no grammar
	default:
		return &Answer{Outcome: NeedsModel, Text: "Without a language model I cannot tell how that changes the last question; please ask it in full."}
	}
	t.Trace.Record(Step{Name: "follow_up", Input: t.Text, Output: whole}, started, nil)
	t.Text, t.Previous = whole, last
	return a.screen(t)
}

// followDirectly returns the whole question, if the compiler can tell it.
func followDirectly(ctx context.Context, t *task.Task, last Turn) string {
	db, err := t.Tools.Database(last.Database)
	if err != nil || last.Database == "" {
		return ""
	}
	if _, err := direct.Compile(db, t.LiveRequest(ctx, db, t.Text)); err == nil && !english.IsFragment(t.Text) {
		return "" // it is whole already
	}
	if whole, ok := direct.FollowUp(db, t.LiveRequest(ctx, db, last.Question), t.Text); ok {
		return whole
	}
	return ""
}
