package agent

import (
	"context"
	"strings"
)

// Approvals holds the queries that trusted people have approved.
type Approvals interface{}

// An Approval says who vouches for a query.
type Approval struct {
	By string `json:"by"`
}

// QuestionKey is the same for all wordings of a question that differ only in
// case, spacing and politeness.
func QuestionKey(question string) string { return strings.ToLower(oneLine(question)) }

// A vouched query was approved for the question, or came with it.
type vouched struct{}

// planVouched finds the query that a person vouches for, if there is one.
func (in *inquiry) planVouched(context.Context, view) (plan, bool) { return plan{}, false }

func (in *inquiry) runVouched(context.Context, *finding) {}

// A precedent is a verified query for a similar question, shown to the model.
type precedent struct{ Question, SQL string }

// precedents returns the examples for a part, best first.
func (in *inquiry) precedents(context.Context, *finding) []precedent { return nil }
