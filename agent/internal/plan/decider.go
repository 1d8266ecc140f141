package plan

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"footnote/agent/internal/route"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/task"
	"footnote/internal/answer"
	"footnote/llm"
)

// A Decider says, for each description, whether a question needs that source.
type Decider interface {
	Decide(ctx context.Context, question string, descriptions []string) ([]bool, llm.Usage, error)
}

const (
	tablesOffered = 20
	// offerBytes bounds the descriptions in one call.
	offerBytes = 100_000
)

// An offer is a source that a decider may pick: a table, a database, or with
// neither, the documents.
type offer struct {
	name, description string
	db                *route.Candidate
	table             *schema.Table
}

// decide asks for databases, and then for their tables. It reports false when
// there is no decider, or it fails.
func (r *Router) decide(ctx context.Context, t *task.Task, docs Part) (Plan, bool) {
	if r.Decider == nil {
		return Plan{}, false
	}
	sources, err := r.pick(ctx, t, sourceOffers(ctx, t))
	if err != nil {
		return Plan{}, false
	}
	tables, err := r.pick(ctx, t, tableOffers(sources))
	if err != nil {
		return Plan{}, false
	}
	parts := r.partsFor(t, sources, tables, docs)
	if len(parts) == 0 {
		return nowhere(t.Candidates()), true
	}
	p := Plan{Parts: parts, Why: "The question's words left it open, so a model chose the sources."}
	if len(parts) > 1 && p.Route() == answer.RouteSQL && len(route.Splits(t.Text)) == 0 {
		least := (1 - r.Margin) * parts[0].DB.Score
		return OneOf(t, slices.DeleteFunc(parts, func(p Part) bool { return p.DB.Score < least })), true
	}
	for _, part := range parts {
		p.Why += " " + part.why()
	}
	return p, true
}

func (r *Router) partsFor(t *task.Task, sources, tables []offer, docs Part) (parts []Part) {
	const mostParts = 3
	for _, source := range sources[:min(len(sources), mostParts)] {
		if source.db == nil {
			parts = append(parts, docs)
			continue
		}
		var picked []*schema.Table
		for _, o := range tables {
			if o.db == source.db {
				picked = append(picked, o.table)
			}
		}
		part := r.partOn(source.db, t.Text)
		part.Tables = route.Connect(slices.Concat(picked, part.Tables))
		parts = append(parts, part)
	}
	return parts
}

// pick drops the last offers, which are the least likely, to fit one call.
func (r *Router) pick(ctx context.Context, t *task.Task, offers []offer) (picked []offer, err error) {
	var descriptions, names []string
	size := 0
	for _, o := range offers {
		size += len(o.name) + len(o.description)
		if size <= offerBytes {
			descriptions = append(descriptions, o.name+": "+o.description)
		}
	}
	if len(descriptions) == 0 {
		return nil, nil
	}
	started := time.Now()
	verdicts, usage, err := r.Decider.Decide(ctx, t.Subject(), descriptions)
	for i, needed := range verdicts {
		if needed {
			picked, names = append(picked, offers[i]), append(names, offers[i].name)
		}
	}
	t.Trace.Spend(usage)
	t.Trace.Record(answer.Step{Name: "model", Input: "decider", Output: strings.Join(names, ", ")}, started, err)
	return picked, err
}

func sourceOffers(ctx context.Context, t *task.Task) (offers []offer) {
	documents, _ := t.Tools.Docs.List(ctx) // a search that fails is reported where it is made
	var titles []string
	for _, document := range documents[:min(len(documents), tablesOffered)] {
		titles = append(titles, fmt.Sprintf("%.80s", cmp.Or(document.Title, document.Path)))
	}
	if len(titles) > 0 {
		offers = append(offers, offer{name: "documents", description: "written texts, such as " + strings.Join(titles, "; ")})
	}
	for _, c := range t.Candidates() {
		tables := strings.Join(schema.TableIDs(c.Likeliest(tablesOffered)), ", ")
		offers = append(offers, offer{name: c.DB.Name, description: strings.TrimSpace(fmt.Sprintf("%.200s tables %s", c.DB.Description, tables)), db: c})
	}
	return offers
}

func tableOffers(sources []offer) (offers []offer) {
	for _, source := range sources {
		if source.db == nil {
			continue
		}
		for _, table := range source.db.Likeliest(tablesOffered) {
			offers = append(offers, offer{name: source.name + "." + table.ID(), description: table.Summary(), db: source.db, table: table})
		}
	}
	return offers
}
