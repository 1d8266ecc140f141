// Package plan says where to look first for a question, by the cheapest means
// that is sure. It never answers, and never limits what a model can reach.
package plan

import (
	"fmt"
	"math"
	"slices"

	"footnote/agent/internal/direct"
	"footnote/agent/internal/english"
	"footnote/agent/internal/route"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/tools"
	"footnote/internal/answer"
	"footnote/rag"
)

// A Plan has no Parts when no source fits.
type Plan struct {
	Parts []Part
	Why   string
	// Topic is set when Parts are databases that fit alike. It holds the words
	// that they share.
	Topic string
	// Assumed says which of such databases was taken without asking.
	Assumed string
	// Candidates are all the databases, best first.
	Candidates []*route.Candidate
	// Documents is what a search for the whole question found.
	Documents Part
}

// A Part is a question, or half of one, and its one source: a database or,
// when DB is nil, the documents.
type Part struct {
	Text   string
	DB     *route.Candidate
	Tables []*schema.Table
	// Reading is set when Text compiles, and Ambiguity when the asker must settle it first.
	Reading   *direct.Reading
	Ambiguity *direct.Ambiguity
	// Absent is set when DB is only the nearest, and holds none of the words.
	Absent   bool
	Passages []rag.Passage
	// SearchErr is set when the documents could not be searched.
	SearchErr error
}

// On returns a plan that looks in one database.
func On(db *schema.Database, why string) Plan {
	return Plan{Parts: []Part{{DB: &route.Candidate{DB: db}}}, Why: why}
}

// Route says which kinds of source the parts have.
func (p Plan) Route() answer.Route {
	sql := slices.ContainsFunc(p.Parts, func(p Part) bool { return p.DB != nil })
	docs := slices.ContainsFunc(p.Parts, func(p Part) bool { return p.DB == nil })
	return answer.RouteOf(sql, docs)
}

// Contenders returns the databases whose scores are close to the best.
func (p Plan) Contenders() []*route.Candidate { return alike(p.Candidates, contention, mostContenders) }

// Passages returns those of the parts that were routed to documents.
func (p Plan) Passages() (passages []rag.Passage) {
	for _, part := range p.Parts {
		passages = append(passages, part.Passages...)
	}
	return passages
}

// Routing describes p to the outside.
func (p Plan) Routing(maxTables int) answer.Routing {
	const mostListed, contenderTables = 10, 3
	routing := answer.Routing{Route: p.Route(), Why: p.Why, Databases: []answer.Ranked{}, Tables: []string{}}
	parts := slices.Clone(p.Parts)
	if len(parts) == 0 && len(p.Candidates) > 0 && p.Candidates[0].Score > 0 {
		parts = []Part{{DB: p.Candidates[0], Tables: p.Candidates[0].Tables(maxTables)}} // as if it were asked all the same
	}
	for _, c := range p.Contenders() {
		if len(parts) > 0 && parts[0].DB != nil && !slices.ContainsFunc(parts, func(p Part) bool { return p.DB == c }) {
			parts = append(parts, Part{DB: c, Tables: c.Tables(contenderTables)})
		}
	}
	ranked := slices.Clone(p.Candidates)
	for i, part := range slices.DeleteFunc(parts, func(p Part) bool { return p.DB == nil }) {
		for _, id := range schema.TableIDs(part.Tables) {
			routing.Tables = append(routing.Tables, part.DB.DB.Name+"."+id)
		}
		if at := slices.IndexFunc(ranked, func(c *route.Candidate) bool { return c.DB == part.DB.DB }); at > i {
			moved := ranked[at]
			ranked = slices.Insert(slices.Delete(ranked, at, at+1), i, moved)
		}
	}
	for _, c := range ranked[:min(len(ranked), mostListed)] {
		routing.Databases = append(routing.Databases, answer.Ranked{Name: c.DB.Name, Score: math.Round(1000*c.Score) / 1000, Fit: math.Round(1000*c.Fit) / 1000})
	}
	return routing
}

func (p Part) why() string {
	switch {
	case p.DB == nil && len(p.Passages) == 0:
		return fmt.Sprintf("%q is for the documents.", p.Text)
	case p.DB == nil:
		return fmt.Sprintf("The documents match %q, best in %s.", p.Text, tools.Place(p.Passages[0]))
	case len(p.DB.Found) == 0:
		return "The database " + p.DB.DB.Name + " is the likeliest source."
	}
	tables := p.Tables
	if p.Reading != nil {
		tables = p.Reading.Tables
	}
	return fmt.Sprintf("The database %s matches %s, in %s.", p.DB.DB.Name, english.QuotedList(p.DB.Found), english.List(schema.TableIDs(tables), "and"))
}

func (p Part) relevance() (best float64) {
	for _, passage := range p.Passages {
		best = max(best, passage.Relevance)
	}
	return best
}
