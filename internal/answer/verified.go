package answer

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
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
	// Definition, when set, is what was approved in place of SQL. Question then
	// only names it, so that a later definition of the same thing replaces it.
	Definition *Definition `json:"definition,omitempty"`
	// Ended is set once it is withdrawn or replaced.
	Ended bool `json:"-"`
}

// Joins reports whether approving q would add to the approvals of the query that
// stands for its question, and not replace that.
func Joins(q, standing VerifiedQuery) bool {
	return standing.ID == q.ID || standing.SQL == q.SQL && reflect.DeepEqual(standing.Definition, q.Definition)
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
// a proposes a definition, or one query answers the whole question.
func (a Answer) Verifiable() (VerifiedQuery, bool) {
	if d := a.Proposal; d != nil {
		return VerifiedQuery{Question: "Definition of " + d.Subject(), Database: d.Database, Definition: d}, true
	}
	if a.Outcome != Answered || a.Route != RouteSQL || len(a.Queries) != 1 || len(a.Citations) > 0 || slices.Contains(a.Warnings, PartlyAnswered) {
		return VerifiedQuery{}, false
	}
	q := a.Queries[0]
	if q.Attachment != "" { // other conversations do not have the file
		return VerifiedQuery{}, false
	}
	v := VerifiedQuery{Question: a.Question, Choices: a.Choices, Database: q.Database, SQL: q.SQL}
	if q.Approval != nil {
		v.ID = q.Approval.ID
	}
	return v, true
}
