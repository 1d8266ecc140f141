package agent

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"footnote/agent/internal/dateshift"
	"footnote/internal/access"
	"footnote/sql"
)

// Vet makes a query ready to be approved: it must run as who, and stay right as
// the days pass. Its error may be shown to who.
func (a *Agent) Vet(ctx context.Context, who access.Principal, v VerifiedQuery) (VerifiedQuery, error) {
	if QuestionKey(v.Question) == "" || len([]rune(v.Question)) > MaxQuestionLength {
		return v, fmt.Errorf("its question must have from 1 to %d characters", MaxQuestionLength)
	}
	s, err := a.source(v.Database)
	if err != nil {
		return v, err
	}
	result, err := s.Query(ctx, who, v.SQL, 1)
	if err != nil {
		return v, s.publicError(err)
	}
	now := a.options.Now()
	if v.Written.IsZero() {
		v.Written = now
	}
	if err := dateshift.Check(a.options.calendar(), v.Resolved(), v.SQL, v.Written.In(now.Location())); err != nil {
		return v, err
	}
	schema, err := s.Schema(ctx, surveyor)
	if err != nil {
		return v, s.publicError(err)
	}
	v.Database, v.Tables = s.Name(), map[string]string{}
	for _, id := range result.Tables {
		v.Tables[id] = shape(schema, id)
	}
	return v, nil
}

// shape digests the names and types of a table's columns, in any order.
func shape(schema *sql.Schema, id string) string {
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

// checkSchema fails if a table is not as it was at the approval. Even a new
// column, such as deleted_at, may change what the right query is.
func checkSchema(v VerifiedQuery, schema *sql.Schema) error {
	for _, id := range slices.Sorted(maps.Keys(v.Tables)) {
		if shape(schema, id) != v.Tables[id] {
			return fmt.Errorf("the table %s has changed since it was approved", id)
		}
	}
	return nil
}

// Statement returns v's SQL with its dates moved to suit today.
func (a *Agent) Statement(v VerifiedQuery) (string, error) {
	return a.statementOn(a.options.Now(), v)
}

func (a *Agent) statementOn(day time.Time, v VerifiedQuery) (string, error) {
	return dateshift.Move(a.options.calendar(), v.Resolved(), v.SQL, v.Written.In(day.Location()), day)
}

// Suspensions says, by ID, why some of queries are not in use just now. It
// says nothing of those whose database is down.
func (a *Agent) Suspensions(ctx context.Context, queries []VerifiedQuery) map[string]string {
	reasons, schemas := map[string]string{}, map[string]*sql.Schema{}
	for _, v := range queries {
		s, err := a.source(v.Database)
		if err != nil {
			reasons[v.ID] = "its database is not configured"
			continue
		}
		schema, seen := schemas[v.Database]
		if !seen {
			schema, _ = s.Schema(ctx, surveyor)
			schemas[v.Database] = schema
		}
		if schema == nil {
			continue
		}
		_, stale := a.Statement(v)
		if err := cmp.Or(checkSchema(v, schema), stale); err != nil {
			reasons[v.ID] = err.Error()
		}
	}
	return reasons
}
