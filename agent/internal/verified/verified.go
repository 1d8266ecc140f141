// Package verified finds the queries that people have approved, and keeps them
// right as schemas change and days pass.
package verified

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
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

// For returns the queries that stand for a question. It asks the store every
// time, so that a withdrawal holds on every replica at once.
func (qs *Queries) For(ctx context.Context, question string) ([]answer.VerifiedQuery, error) {
	if qs.Store == nil {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	return qs.Store.ApprovedFor(ctx, english.QuestionKey(question))
}

// Similar returns the few of a database's queries that share most words with
// question, best first. Private ones are left out.
func (qs *Queries) Similar(ctx context.Context, database, question string, unwanted func(question string) bool) ([]answer.VerifiedQuery, error) {
	if qs.Store == nil {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	if err := qs.index.update(ctx, qs.Store); err != nil {
		return nil, err
	}
	return qs.index.similar(database, question, unwanted), nil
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
// the tables that it reads.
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
		q.Tables[id] = digest(schema, id)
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

// digest hashes the names and types of a table's columns, in any order.
func digest(schema *sql.Schema, id string) string {
	i := slices.IndexFunc(schema.Tables, func(t *sql.Table) bool { return t.ID() == id })
	if i < 0 {
		return ""
	}
	var columns []string
	for _, c := range schema.Tables[i].Columns {
		columns = append(columns, c.Name+" "+c.Type)
	}
	slices.Sort(columns)
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(columns, "\n"))))
}

// checkTables fails if a table is not as it was at the approval. Even a new
// column, such as deleted_at, may change what the right query is.
func checkTables(q answer.VerifiedQuery, schema *sql.Schema) error {
	for _, id := range slices.Sorted(maps.Keys(q.Tables)) {
		if digest(schema, id) != q.Tables[id] {
			return fmt.Errorf("the table %s has changed since it was approved", id)
		}
	}
	return nil
}
