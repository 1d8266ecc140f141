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

	"footnote/agent/internal/redate"
	"footnote/internal/access"
	"footnote/sql"
)

// Approvals holds the queries that trusted people have approved. Other
// processes may change them at any time.
type Approvals interface {
	// ApprovedFor returns the queries that stand for the question with the
	// given QuestionKey: at most one for each database.
	ApprovedFor(ctx context.Context, key string) ([]VerifiedQuery, error)
	// Changes returns the queries that were approved, changed or ended since a
	// revision, and the revision to pass next. The first revision is 0.
	Changes(ctx context.Context, since int64) ([]VerifiedQuery, int64, error)
}

// An Approval says who vouches for a query.
type Approval struct {
	// ID names the verified query.
	ID string `json:"id"`
	// By is as in "slack:U012AB", and Name is what people call that person.
	By   string    `json:"by"`
	Name string    `json:"name,omitempty"`
	At   time.Time `json:"at"`
}

// Approver names the person as well as is known.
func (a Approval) Approver() string { return cmp.Or(a.Name, a.By) }

// A VerifiedQuery is a whole question with the SQL that was approved for it.
type VerifiedQuery struct {
	Approval
	Question string `json:"question"`
	// Choices say how the question was meant, where it was asked back.
	Choices  []Choice `json:"choices,omitempty"`
	Database string   `json:"database"`
	SQL      string   `json:"sql"`
	// Written is when the SQL's dates were right for a question such as "last month".
	Written time.Time `json:"written"`
	// Private keeps it from being an example.
	Private bool `json:"private"`
	// Tables holds a digest of the columns of each table that it reads.
	Tables map[string]string `json:"tables"`
	// Ended is set once it is withdrawn or replaced.
	Ended bool `json:"-"`
}

// Reading states v's choices in sentences, if it has any.
func (v VerifiedQuery) Reading() string {
	var sentences []string
	for _, c := range v.Choices {
		sentences = append(sentences, fmt.Sprintf("Here %q means %q.", c.Topic, c.Option))
	}
	return strings.Join(sentences, " ")
}

// Resolved returns the question with the choices that settled it.
func (v VerifiedQuery) Resolved() string { return strings.TrimSpace(v.Question + " " + v.Reading()) }

// Verifiable returns what approving a would approve. It reports false unless
// one query answers the whole question.
func (a Answer) Verifiable() (VerifiedQuery, bool) {
	if a.Outcome != Answered || a.Route != RouteSQL || len(a.Queries) != 1 || len(a.Citations) > 0 || slices.Contains(a.Warnings, partlyAnswered) {
		return VerifiedQuery{}, false
	}
	q := a.Queries[0]
	v := VerifiedQuery{Question: a.Question, Choices: a.Choices, Database: q.Database, SQL: q.SQL}
	if q.Approval != nil {
		v.ID = q.Approval.ID
	}
	return v, true
}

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
	if err := redate.Check(a.options.calendar(), v.Resolved(), v.SQL, v.Written.In(now.Location())); err != nil {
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
func (v VerifiedQuery) checkSchema(schema *sql.Schema) error {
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
	return redate.Move(a.options.calendar(), v.Resolved(), v.SQL, v.Written.In(day.Location()), day)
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
		if err := cmp.Or(v.checkSchema(schema), stale); err != nil {
			reasons[v.ID] = err.Error()
		}
	}
	return reasons
}
