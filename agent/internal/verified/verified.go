// Package verified finds the queries that people have approved, and keeps them
// right as schemas change and days pass.
package verified

import (
	"cmp"
	"context"
	"slices"
	"time"

	"footnote/agent/internal/calendar"
	"footnote/agent/internal/dateshift"
	"footnote/agent/internal/english"
	"footnote/agent/internal/source"
	"footnote/internal/answer"
	"footnote/sql"
)

// lookupTimeout keeps a store that hangs from holding up every question.
const lookupTimeout = 5 * time.Second

// Queries is the verified queries of all databases. It is safe for concurrent use.
type Queries struct {
	// Store is nil when none are kept.
	Store    answer.Approvals
	Sources  source.Set
	Calendar calendar.Calendar

	index index
}

// Refresh catches up with the store, and gives each source its definitions. Every
// question calls it, so that a withdrawal holds on every replica at once.
func (qs *Queries) Refresh(ctx context.Context) error {
	if qs.Store == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	return qs.index.update(ctx, qs.Store, func(all []answer.Definition) {
		for _, s := range qs.Sources {
			s.SetDefinitions(slices.DeleteFunc(slices.Clone(all), func(d answer.Definition) bool { return d.Database != s.Name() }))
		}
	})
}

// For returns the queries that stand for a question, or else for a wording of it
// that differs only by filler.
func (qs *Queries) For(ctx context.Context, question string) ([]answer.VerifiedQuery, error) {
	if qs.Store == nil {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	queries, err := qs.Store.ApprovedFor(ctx, english.QuestionKey(question))
	queries = slices.DeleteFunc(queries, func(q answer.VerifiedQuery) bool { return q.Definition != nil })
	if len(queries) > 0 || err != nil {
		return queries, err
	}
	return qs.index.withGist(gist(question)), nil
}

// Similar returns the few of a database's queries that share most words with
// question, best first.
func (qs *Queries) Similar(database, question string, unwanted func(answer.VerifiedQuery) bool) []answer.VerifiedQuery {
	return qs.index.similar(database, question, unwanted)
}

// Stands reports whether a verified query was still approved at the last Refresh.
func (qs *Queries) Stands(id string) bool {
	qs.index.mu.Lock()
	defer qs.index.mu.Unlock()
	return qs.index.byID[id] != nil
}

// Definitions returns the approved definitions of all databases, oldest first.
func (qs *Queries) Definitions() []answer.Definition {
	qs.index.mu.Lock()
	defer qs.index.mu.Unlock()
	return qs.index.definitions
}

// Statement returns q's SQL with its dates moved to suit day.
func (qs *Queries) Statement(q answer.VerifiedQuery, day time.Time) (string, error) {
	return dateshift.Move(qs.Calendar, q.Resolved(), q.SQL, q.Written.In(day.Location()), day)
}

// Usable is Statement for a query that is not suspended. Its error may name a
// table that is closed to the asker.
func (qs *Queries) Usable(ctx context.Context, q answer.VerifiedQuery, day time.Time) (string, error) {
	s, err := qs.Sources.Named(q.Database)
	if err != nil {
		return "", err
	}
	schema, err := s.Schema(ctx, source.Inspector)
	if err != nil {
		return "", err
	}
	if err := checkTables(q, schema); err != nil {
		return "", err
	}
	return qs.Statement(q, day)
}

// Prepare checks that q's dates can be moved, and records the present shape of
// the columns that it reads.
func (qs *Queries) Prepare(ctx context.Context, q answer.VerifiedQuery, tables []string, now time.Time) (answer.VerifiedQuery, error) {
	if q.Written.IsZero() {
		q.Written = now
	}
	if err := dateshift.Check(qs.Calendar, q.Resolved(), q.SQL, q.Written.In(now.Location())); err != nil {
		return q, err
	}
	s, err := qs.Sources.Named(q.Database)
	if err != nil {
		return q, err
	}
	schema, err := s.Schema(ctx, source.Inspector)
	if err != nil {
		return q, s.PublicError(err)
	}
	q.Database, q.Tables = s.Name(), map[string]string{}
	for _, id := range tables {
		if columns := columnsOf(schema, id); len(columns) > 0 {
			q.Tables[id] = digestOfRead(columns, readBy(q.SQL))
		}
	}
	return q, nil
}

// Suspensions says, by ID, why some of queries are not in use. It says nothing
// of those whose database is down.
func (qs *Queries) Suspensions(ctx context.Context, queries []answer.VerifiedQuery, now time.Time) map[string]string {
	reasons, schemas := map[string]string{}, map[string]*sql.Schema{}
	for _, q := range queries {
		s, err := qs.Sources.Named(q.Database)
		if err != nil {
			reasons[q.ID] = "its database is not configured"
			continue
		}
		schema, seen := schemas[q.Database]
		if !seen {
			schema, _ = s.Schema(ctx, source.Inspector)
			schemas[q.Database] = schema
		}
		if schema == nil {
			continue
		}
		_, stale := qs.Statement(q, now)
		if err := cmp.Or(checkTables(q, schema), stale); err != nil {
			reasons[q.ID] = err.Error()
		}
	}
	return reasons
}
