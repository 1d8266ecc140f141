package agent

import (
	"context"
	"errors"

	"footnote/agent/internal/schema"
	"footnote/agent/internal/strategy"
	"footnote/agent/internal/tools"
	"footnote/internal/access"
)

// Sources lists what who may ask about, with questions that work.
func (a *Agent) Sources(ctx context.Context, who access.Principal) []Source {
	t := a.newTask(Question{Who: who})
	if err := t.Tools.Load(ctx); err != nil {
		return nil
	}
	var sources []Source
	for _, db := range t.Tools.SQL.All() {
		examples := orEmpty(strategy.Examples(db, db.Tables, t.Now))
		sources = append(sources, Source{Name: db.Name, Kind: RouteSQL, Description: db.Description, Contents: schema.TableIDs(db.Tables), Examples: examples})
	}
	down, _ := t.Tools.SQL.Down()
	for _, name := range down {
		sources = append(sources, Source{Name: name, Kind: RouteSQL, Contents: []string{}, Examples: []string{}, Down: true})
	}
	return append(sources, t.Tools.Docs.Sources(ctx)...)
}

// Export runs an answer's query again as who, under a row cap of its own. Its
// error may be shown to who.
func (a *Agent) Export(ctx context.Context, who access.Principal, q Query, maxRows int) (Query, error) {
	if q.Combined || q.Attachment != "" { // it cannot be run again, so it has the rows that the answer kept
		if !a.MayRead(ctx, who, Answer{Queries: []Query{q}}) {
			return Query{}, errors.New("that result is not open to you")
		}
		return q, nil
	}
	result, err := a.toolsFor(who).SQL.Query(ctx, q.Database, q.SQL, maxRows)
	if err != nil {
		return Query{}, err
	}
	tools.SetRows(&q, result)
	return q, nil
}

// ReadCited returns the text around a citation, as who may read it today. files
// are those of the answer's conversation. Its error may be shown to who.
func (a *Agent) ReadCited(ctx context.Context, who access.Principal, c Citation, files []File) ([]Span, error) {
	return a.newTask(Question{Who: who, Files: files}).Tools.ReadCited(ctx, c)
}

// MayRead reports whether who may see all of an answer's evidence today.
func (a *Agent) MayRead(ctx context.Context, who access.Principal, answer Answer) bool {
	return a.toolsFor(who).Rights.MayRead(ctx, answer)
}

func (a *Agent) toolsFor(who access.Principal) *tools.Tools {
	return a.newTask(Question{Who: who}).Tools
}
