package strategy

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"footnote/agent/internal/compose"
	"footnote/agent/internal/english"
	"footnote/agent/internal/loop"
	"footnote/agent/internal/plan"
	"footnote/agent/internal/task"
	"footnote/agent/internal/tools"
	"footnote/internal/answer"
)

// Model lets a model investigate with the tools. It never passes.
type Model struct {
	Router *plan.Router
	Loop   loop.Config
	// LocalOnly takes the router's word that none of several sources fits.
	LocalOnly bool
}

// Answer implements Strategy.
func (s Model) Answer(ctx context.Context, t *task.Task) (answer.Answer, bool) {
	if t.NoModel {
		return answer.Answer{Outcome: answer.NeedsModel, Text: "This question needs the language model."}, true
	}
	started := time.Now()
	p := s.Router.Plan(ctx, t)
	s.Router.Report(t, p, started)
	databases := len(t.Tools.SQL.All())
	if len(p.Parts) == 0 && (s.LocalOnly && len(t.Files) == 0 && databases != 1 && !partlyMatches(t, p) || databases == 0 && !hasDocuments(ctx, t)) {
		return routed(nothingFits(ctx, t, p), p), true
	}
	for _, part := range p.Parts {
		if part.Reading != nil {
			_, _ = runDirect(ctx, t, part) // its result is evidence; if it fails, the model writes its own
		}
	}
	a := loop.Run(ctx, s.Loop, t, p)
	if t.Incomplete && (t.Follows || english.RefersBack(t.Text)) {
		t.Text, t.Follows = strings.TrimSpace(t.Previous.Question+" "+t.Text), true // the model gave no whole question, so keep both
	}
	t.Incomplete = false
	if a.Outcome == answer.NoData {
		a = explainNoData(ctx, t, p, a)
	}
	reason := a.Why
	a.Route, a.Why = p.Route(), p.Why
	if used := routeOfEvidence(a); used != answer.RouteNone && !followsPlan(a, p) {
		a.Route, a.Why = used, "The model chose where to look."
	}
	a.Why = cmp.Or(reason, a.Why)
	return a, true
}

func hasDocuments(ctx context.Context, t *task.Task) bool {
	documents, _ := t.Tools.Docs.List(ctx) // the search has reported any failure
	return len(documents) > 0
}

// routeOfEvidence counts the catalog as part of its database.
func routeOfEvidence(a answer.Answer) answer.Route {
	fromCatalog := slices.ContainsFunc(a.Citations, tools.IsCatalog)
	fromDocuments := slices.ContainsFunc(a.Citations, func(c answer.Citation) bool { return !tools.IsCatalog(c) })
	return answer.RouteOf(len(a.Queries) > 0 || fromCatalog, fromDocuments)
}

// followsPlan reports whether an answer rests on the sources that routing chose.
func followsPlan(a answer.Answer, p plan.Plan) bool {
	planned := map[string]bool{}
	for _, part := range p.Parts {
		if part.DB != nil {
			planned[part.DB.DB.Name] = true
		}
	}
	for _, q := range a.Queries {
		if !planned[q.Database] {
			return false
		}
	}
	return routeOfEvidence(a) == p.Route() && p.Topic == ""
}

// explainNoData gives the truer reason where there is one: the data is closed
// to the asker, or a source could not be looked at.
func explainNoData(ctx context.Context, t *task.Task, p plan.Plan, a answer.Answer) answer.Answer {
	parts, last := slices.Clone(p.Parts), t.Last().Turn()
	for _, c := range p.Candidates {
		if t.Follows && c.DB.Name == last.Database { // routing saw only the follow-up's own words
			parts = append(parts, plan.Part{Text: t.Text, DB: c, Tables: tools.TablesOf(c.DB, last.SQL)})
		}
	}
	for _, part := range parts {
		if part.DB == nil {
			continue
		}
		if refusal, closed := refuseClosed(ctx, t, part); closed {
			return refusal
		}
	}
	if err := unreadSource(t, p); err != nil {
		return compose.Failure(ctx, err)
	}
	if len(p.Candidates) > 0 && p.Route() != answer.RouteDocs {
		best := p.Candidates[0]
		a.Suggestions = Examples(best.DB, best.Likeliest(nearestTables), t.Now)
	}
	return a
}
