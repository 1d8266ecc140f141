package agent

import (
	"context"
	"math"
	"regexp"
	"slices"

	"footnote/agent/internal/route"
)

// ownWords mark a question as being about the asker's own business.
var ownWords = regexp.MustCompile(`(?i)\b(?:our|ours|we|my)\b`)

// Route says where Ask would look, without running any query.
func (a *Agent) Route(ctx context.Context, q Question) (Routing, error) {
	in := a.inquire(q)
	if refusal := in.screen(); refusal != nil {
		return in.routing(plan{why: refusal.Text}), nil
	}
	view, err := in.survey(ctx, in.Who, in.Database)
	if err != nil {
		return in.routing(plan{}), err
	}
	return in.routing(in.route(ctx, view)), ctx.Err()
}

func (in *inquiry) routing(plan plan) Routing {
	const mostListed = 10
	routing := Routing{Route: plan.route(), Why: plan.why, Databases: []Ranked{}, Tables: []string{}}
	parts := slices.Clip(plan.parts)
	if len(parts) == 0 && len(plan.candidates) > 0 && plan.candidates[0].Score > 0 {
		parts = []part{in.sqlPart(in.Text, compiled{db: plan.candidates[0]})} // as if it were asked all the same
	}
	// Those in contention are offered to the model that chooses.
	for _, c := range alike(plan.candidates, contention, mostContenders) {
		if len(parts) > 0 && parts[0].db != nil && !slices.ContainsFunc(parts, func(p part) bool { return p.db == c }) {
			parts = append(parts, part{db: c, tables: c.Tables(contenderTables)})
		}
	}
	ranked := slices.Clone(plan.candidates)
	for i, p := range slices.DeleteFunc(slices.Clone(parts), func(p part) bool { return p.db == nil }) {
		for _, id := range tableIDs(p.tables) {
			routing.Tables = append(routing.Tables, p.db.DB.Name+"."+id)
		}
		if at := slices.IndexFunc(ranked, func(c *route.Candidate) bool { return c.DB == p.db.DB }); at > i {
			moved := ranked[at]
			ranked = slices.Insert(slices.Delete(ranked, at, at+1), i, moved)
		}
	}
	for _, c := range ranked[:min(len(ranked), mostListed)] {
		routing.Databases = append(routing.Databases, Ranked{c.DB.Name, math.Round(1000*c.Score) / 1000, math.Round(1000*c.Fit) / 1000})
	}
	return routing
}
