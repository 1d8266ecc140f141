package plan

import (
	"context"
	"slices"
	"strings"

	"footnote/agent/internal/english"
	"footnote/agent/internal/route"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/task"
)

// split looks for two halves that have different sources.
func (r *Router) split(ctx context.Context, t *task.Task) (Plan, bool) {
	databases := len(t.Tools.SQL.All())
	if t.Incomplete || databases == 0 || databases == 1 && !t.Tools.Docs.Exist() {
		return Plan{}, false
	}
	for _, halves := range route.Splits(t.Text) {
		first, ok := r.sourceOf(ctx, t, halves[0], halves[1])
		if !ok {
			continue
		}
		second, ok := r.sourceOf(ctx, t, halves[1], halves[0])
		if ok && areApart(first, second) {
			if r.mayNeedJoin(t, first, second) {
				first.Reading, first.Ambiguity, second.Reading, second.Ambiguity = nil, nil, nil, nil
			}
			return Plan{Parts: []Part{first, second}, Why: "The question has two parts. " + first.why() + " " + second.why()}, true
		}
	}
	return Plan{}, false
}

// mayNeedJoin reports whether one database's half may be measured against the
// other's. Each would then be misread alone: "target by region" is no count.
func (r *Router) mayNeedJoin(t *task.Task, a, b Part) bool {
	areTwoQuestions := slices.Contains(strings.Fields(strings.ToLower(t.Text)), "and") || strings.Count(t.Text, "?") > 1
	return a.DB != nil && b.DB != nil && !areTwoQuestions && (r.HasModel || len(t.Files) > 0)
}

// areApart reports whether neither half could be answered by the other's source.
func areApart(a, b Part) bool {
	if a.DB == nil || b.DB == nil {
		return a.DB != b.DB
	}
	fits := func(db *schema.Database, p Part) bool {
		return route.Rank([]*schema.Database{db}, p.Text)[0].Fit > p.DB.Fit/2
	}
	return !fits(a.DB.DB, b) && !fits(b.DB.DB, a)
}

// sourceOf routes half of a question. The other half helps the search along.
func (r *Router) sourceOf(ctx context.Context, t *task.Task, half, other string) (Part, bool) {
	if !route.HasSubject(half) {
		return Part{}, false
	}
	candidates := route.Rank(t.Tools.SQL.All(), half)
	if parts := r.Compile(ctx, t, candidates, half); len(parts) > 0 && len(parts[0].DB.Found) > 0 {
		if r.leavesToModel(parts[0]) {
			parts[0].Reading, parts[0].Ambiguity = nil, nil
		}
		return parts[0], true
	}
	best, ours := candidates[0], english.IsAboutUs(half)
	docs := search(ctx, t, half, other)
	wanted := t.Tools.Docs.Exist() && !ours && (route.AsksOfDocuments(half) || best.Fit < r.Floor && english.IsAboutUs(other))
	if wanted && len(docs.Passages) == 0 {
		docs.Passages = search(ctx, t, t.Text).Passages
	}
	if wanted || !ours && r.prefersDocuments(candidates, docs) {
		return docs, true
	}
	p := r.partOn(best, half)
	p.Absent = len(best.Found) == 0
	return p, ours || !p.Absent && best.Fit >= r.Floor
}
