package agent

import (
	"fmt"
	"slices"

	"footnote/agent/internal/direct"
	"footnote/agent/internal/route"
	"footnote/agent/internal/schema"
	"footnote/rag"
)

// A plan says where to look for an answer.
type plan struct {
	parts []part
	// ending is the answer, when there is nowhere to look or a question to ask first.
	ending *Answer
	why    string
	// candidates are all the databases, best first.
	candidates []*route.Candidate
	// reserve holds passages to answer from if the database has nothing after all.
	reserve []rag.Passage
}

// A part is a question, or half of one, and its one source: a database or,
// when db is nil, the documents.
type part struct {
	text   string
	db     *route.Candidate
	tables []*schema.Table
	// compiled is the direct reading, or why there is none.
	compiled compiled
	// vouched, when set, is the only query to run.
	vouched *vouched
	// absent is set when db is only the nearest, and holds none of the words.
	absent   bool
	passages []rag.Passage
	// searchErr is set when the documents could not be searched.
	searchErr error
}

type compiled struct {
	db      *route.Candidate
	reading *direct.Reading
	err     error
}

func (p plan) route() Route {
	sql := slices.ContainsFunc(p.parts, func(p part) bool { return p.db != nil })
	docs := slices.ContainsFunc(p.parts, func(p part) bool { return p.db == nil })
	switch {
	case sql && docs:
		return RouteBoth
	case sql:
		return RouteSQL
	case docs:
		return RouteDocs
	}
	return RouteNone
}

func (p part) why() string {
	switch {
	case p.db == nil && len(p.passages) == 0:
		return fmt.Sprintf("%q is for the documents.", p.text)
	case p.db == nil:
		return fmt.Sprintf("The documents match %q, best in %s.", p.text, place(p.passages[0]))
	case len(p.db.Found) == 0:
		return "The database " + p.db.DB.Name + " is the likeliest source."
	}
	tables := p.tables
	if p.compiled.reading != nil {
		tables = p.compiled.reading.Tables
	}
	return fmt.Sprintf("The database %s has %s, in %s.", p.db.DB.Name, quotedList(p.db.Found), list(tableIDs(tables), "and"))
}

func tableIDs(tables []*schema.Table) []string {
	ids := make([]string, len(tables))
	for i, table := range tables {
		ids[i] = table.ID()
	}
	return ids
}
