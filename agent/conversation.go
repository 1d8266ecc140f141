package agent

import (
	"context"

	"footnote/agent/internal/strategy"
	"footnote/agent/internal/task"
	"footnote/agent/internal/verified"
)

// converse answers a question in the light of what came before it.
func (a *Agent) converse(ctx context.Context, t *task.Task) Answer {
	a.takeReply(ctx, t)
	if redrawn, ok := (strategy.Redraw{Router: a.router}).Answer(ctx, t); ok {
		return redrawn
	}
	if a.options.Model == nil && a.learnTerm(ctx, t, t.Text) {
		return propose(t, Answer{Outcome: Chatter})
	}
	if ended := a.followUp(ctx, t); ended != nil {
		return *ended
	}
	a.countIfListed(ctx, t)
	asked := t.Text
	answer := strategy.First(ctx, t, a.strategies...)
	if t.Proposal != nil {
		return propose(t, answer)
	}
	if a.learnTerm(ctx, t, asked) { // the model missed it
		t.Text = asked
		return propose(t, Answer{Outcome: Chatter})
	}
	// The question that the model made whole may be one that has a verified query.
	if t.Text != asked && len(answer.Queries) == 1 && answer.Queries[0].Source == ByModel {
		if approved, ok := a.verified.Answer(ctx, t); ok {
			answer = approved
		}
	}
	if (answer.Outcome == NoData || answer.Outcome == NeedsModel) && len(answer.Queries) == 0 && t.Tools.Rights.RowRules() != "" {
		answer.Warnings = append(answer.Warnings, "Only some rows are open to you here, and I know nothing of the others.")
	}
	noteLineage(t, &answer)
	answer.Definitions = t.Tools.Approved.DefinitionsIn(ctx, answer)
	return answer
}

// noteLineage says whether a follow-up kept to a query that a person stands behind.
func noteLineage(t *task.Task, a *Answer) {
	last := t.Last()
	if !t.Follows || len(last.Queries) == 0 || len(a.Queries) == 0 || a.Queries[0].Source == Verified {
		return
	}
	base := last.Queries[0]
	kind, isTrusted := map[Origin]string{Verified: "verified", ByPerson: "corrected"}[base.Source]
	switch {
	case !isTrusted:
	case isCompiled(t, last) && a.Queries[0].Source == Direct, verified.BuildsOn(a.Queries[0].SQL, base.SQL):
		a.Why += " It builds on the " + kind + " query of the last answer."
	default:
		a.Warnings = append(a.Warnings, "This does not build on the "+kind+" query of the last answer, so the figures may not agree.")
	}
}

func exchangeOf(turn Turn) Exchange {
	e := Exchange{Answer: Answer{Outcome: Answered, Question: turn.Question}, Asked: turn.Question}
	if turn.SQL != "" {
		e.Queries = []Query{{Database: turn.Database, SQL: turn.SQL}}
	}
	return e
}
