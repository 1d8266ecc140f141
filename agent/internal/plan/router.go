package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"footnote/agent/internal/direct"
	"footnote/agent/internal/english"
	"footnote/agent/internal/route"
	"footnote/agent/internal/task"
	"footnote/agent/internal/xslices"
	"footnote/internal/answer"
	"footnote/llm"
	"footnote/rag"
)

const (
	mostRivals, mostContenders = 4, 3
	// A database whose score is within this share of the best is a contender.
	contention = 0.2
	// smallDatabase is the most tables among which no help is needed to choose.
	smallDatabase = 16
)

// A Router makes plans. It is safe for concurrent use.
type Router struct {
	// Floor, Sure, Margin and MaxTables are as in agent.RouterOptions.
	Floor, Sure, Margin float64
	MaxTables           int
	// NoDirect compiles nothing. HasModel lets a question ask for the same.
	NoDirect, HasModel bool
	// Embedder and Decider, if set, help when words alone are unsure.
	Embedder llm.Embedder
	Decider  Decider

	vectors vectorCache
}

// WordsOnly returns a router like r that calls no model.
func (r *Router) WordsOnly() *Router {
	return &Router{Floor: r.Floor, Sure: r.Sure, Margin: r.Margin, MaxTables: r.MaxTables, NoDirect: r.NoDirect, HasModel: r.HasModel}
}

// Report puts a plan that is about to be followed in the trace, and tells the asker.
func (r *Router) Report(t *task.Task, p Plan, started time.Time) {
	t.Trace.Record(answer.Step{Name: "route", Input: t.Text, Output: string(p.Route()) + ": " + p.Why}, started, nil)
	if t.Routed != nil {
		t.Routed(p.Routing(r.MaxTables))
		t.Routed = nil // a later strategy may look again
	}
}

// Best returns the direct plan if there is one, and else the plan by words.
func (r *Router) Best(ctx context.Context, t *task.Task) Plan {
	if p, ok := r.Direct(ctx, t); ok {
		return p
	}
	return r.Plan(ctx, t)
}

// Direct returns a plan if the question compiles on a database that fits best.
// If a model could read it better, the reading becomes the task's Draft instead.
func (r *Router) Direct(ctx context.Context, t *task.Task) (Plan, bool) {
	parts := r.Compile(ctx, t, t.Candidates(), t.Text)
	if len(parts) == 0 {
		return Plan{}, false
	}
	// A table that is named beats a column that is only counted.
	least := slices.MinFunc(parts, func(a, b Part) int { return a.cost() - b.cost() }).cost()
	parts = slices.DeleteFunc(parts, func(p Part) bool { return p.cost() > least })
	if slices.ContainsFunc(parts, r.leavesToModel) {
		if len(parts) == 1 && parts[0].Reading != nil {
			t.Draft = parts[0].Reading.SQL
		}
		return Plan{}, false
	}
	p := OneOf(t, parts)
	p.Candidates = t.Candidates()
	return p, true
}

func (r *Router) leavesToModel(p Part) bool {
	return r.HasModel && (p.Reading != nil && !p.Reading.Plain || p.Ambiguity != nil && !p.Ambiguity.Plain)
}

func (p Part) cost() int {
	if p.Reading == nil {
		return 0
	}
	return p.Reading.Cost
}

// Compile returns a part for each of the best candidates on which text compiles,
// or would once the asker has settled a word.
func (r *Router) Compile(ctx context.Context, t *task.Task, candidates []*route.Candidate, text string) (parts []Part) {
	if r.NoDirect || t.Incomplete || t.SkipDirect || t.ThinkHarder && r.HasModel {
		return nil
	}
	for _, c := range alike(candidates, r.Margin, mostRivals) {
		if c.Score == 0 && len(candidates) > 1 {
			break // "how many rows?" does not say where
		}
		reading, err := direct.Compile(c.DB, t.LiveRequest(ctx, c.DB, text))
		ambiguity, isAmbiguous := errors.AsType[*direct.Ambiguity](err)
		if err != nil && !isAmbiguous {
			if c == candidates[0] {
				abstain(t, text, err)
			}
			if _, doubted := errors.AsType[*direct.Doubt](err); doubted {
				return nil // a rival that is sure may only know less
			}
			continue
		}
		part := r.partOn(c, text)
		part.Reading, part.Ambiguity = reading, ambiguity
		if reading != nil {
			part.Tables = route.Connect(slices.Concat(reading.Tables, part.Tables))
		}
		parts = append(parts, part)
	}
	return parts
}

func abstain(t *task.Task, text string, why error) {
	t.Trace.Record(answer.Step{Name: "direct", Input: text}, time.Now(), why)
	if text != t.Text {
		return
	}
	t.Abstention = why
	if doubt, ok := errors.AsType[*direct.Doubt](why); ok {
		t.Draft = doubt.Draft + "\n(The doubt: " + doubt.Error() + ".)"
	}
}

func (r *Router) partOn(c *route.Candidate, text string) Part {
	return Part{Text: text, DB: c, Tables: c.Tables(r.MaxTables)}
}

// alike returns the first candidates whose scores are within margin of the best.
func alike(candidates []*route.Candidate, margin float64, most int) []*route.Candidate {
	n := min(1, len(candidates))
	for n < min(len(candidates), most) && candidates[n].Score > 0 && candidates[n].Score >= (1-margin)*candidates[0].Score {
		n++
	}
	return candidates[:n]
}

// OneOf takes the one database among rivals that is meant. If that is not
// known, the plan keeps them all and has a Topic.
func OneOf(t *task.Task, rivals []Part) (p Plan) {
	names := xslices.Map(rivals, func(rival Part) string { return rival.DB.DB.Name })
	topic := strings.ToLower(cmp.Or(strings.Join(rivals[0].DB.Found, " "), t.Text))
	chosen := direct.MatchOption(t.DirectRequest("").Choices[topic], names)
	switch {
	case len(rivals) == 1:
	case chosen != "":
		t.Trace.UseChoice(answer.Choice{Topic: topic, Option: chosen})
	case slices.Contains(names, t.Previous.Database):
		chosen = t.Previous.Database
	case t.Assume:
		p.Assumed = fmt.Sprintf("I assumed that you mean the database %s; %s would fit too.", names[0], english.List(names[1:], "and"))
	default:
		return Plan{Parts: rivals, Topic: topic, Why: english.List(names, "and") + " fit the question alike."}
	}
	part := rivals[max(0, slices.Index(names, chosen))]
	p.Parts, p.Why = []Part{part}, part.why()
	return p
}

// Plan weighs the question's words against the databases and the documents.
func (r *Router) Plan(ctx context.Context, t *task.Task) Plan {
	candidates := t.Candidates()
	p, found := r.split(ctx, t)
	if found {
		p.Candidates = candidates
		return p
	}
	docs := search(ctx, t, t.Subject())
	if !r.isSure(t, docs) {
		r.rankByMeaning(ctx, t, candidates)
		p, found = r.decide(ctx, t, docs)
	}
	if !found {
		p = r.byWords(t, docs)
	}
	p.Candidates, p.Documents = candidates, docs
	return p
}

// search is helped by hints, and by the catalogs' notes on the question's terms.
func search(ctx context.Context, t *task.Task, text string, hints ...string) Part {
	p := Part{Text: text}
	if !t.Tools.Docs.Exist() || !route.HasSubject(text) {
		return p
	}
	for _, db := range t.Tools.SQL.All() {
		for _, note := range db.NotesFor(t.Text) {
			hints = append(hints, note.Text)
		}
	}
	p.Passages, p.SearchErr = t.Tools.Docs.Search(ctx, rag.Query{Text: english.Tidy(text), Hints: hints})
	return p
}

// isSure reports whether words alone leave nothing to ask about.
func (r *Router) isSure(t *task.Task, docs Part) bool {
	const clearLead = 0.15
	candidates, matched := t.Candidates(), len(docs.Passages) > 0
	if len(candidates) == 0 {
		return matched
	}
	best := candidates[0]
	switch {
	case matched && best.Fit < r.Floor:
		return docs.relevance() >= r.Floor && !english.IsAboutUs(t.Text)
	case matched && len(best.Missing) > 0 && best.Fit < docs.relevance()+clearLead:
		return false
	case len(candidates) == 1 && (best.Fit >= r.Floor || !t.Tools.Docs.Exist() && len(best.DB.Tables) <= smallDatabase):
		return true
	}
	return best.Fit >= r.Sure && len(alike(candidates, contention, mostRivals)) == 1
}

// prefersDocuments lets documents win only where they are asked for, or account
// for words that the database does not.
func (r *Router) prefersDocuments(candidates []*route.Candidate, docs Part) bool {
	switch {
	case len(docs.Passages) == 0:
		return false
	case len(candidates) == 0 || route.AsksOfDocuments(docs.Text):
		return true
	}
	best := candidates[0]
	return best.Fit < r.Floor || len(best.Missing) > 0 && docs.relevance() > best.Fit
}

func (r *Router) byWords(t *task.Task, docs Part) Plan {
	candidates := t.Candidates()
	switch {
	case r.prefersDocuments(candidates, docs):
		return Plan{Parts: []Part{docs}, Why: docs.why()}
	case len(candidates) == 0:
	case candidates[0].Fit >= r.Floor, len(candidates) == 1 && english.IsAboutUs(t.Text) && !route.HasSubject(t.Text):
		var rivals []Part
		for _, c := range alike(candidates, r.Margin, mostRivals) {
			rivals = append(rivals, r.partOn(c, t.Text))
		}
		return OneOf(t, rivals)
	}
	return nowhere(candidates)
}

func nowhere(candidates []*route.Candidate) Plan {
	if len(candidates) > 0 && len(candidates[0].Missing) > 0 {
		return Plan{Why: "No table that you can read matches " + english.QuotedList(candidates[0].Missing) + "."}
	}
	return Plan{Why: "No database or document fits the question."}
}
