package agent

import (
	"context"
	"fmt"
	"unicode/utf8"

	"footnote/agent/internal/english"
	"footnote/internal/access"
)

// QuestionKey is the same for all wordings of a question that differ only in
// case, spacing and politeness. Stores keep it, so a change to it needs a migration.
func QuestionKey(question string) string { return english.QuestionKey(question) }

// Vet makes a query ready to be approved: it must run as who, and stay right as
// the days pass. So must a definition. Its error may be shown to who.
func (a *Agent) Vet(ctx context.Context, who access.Principal, v VerifiedQuery) (VerifiedQuery, error) {
	if v.Definition != nil {
		d, err := a.toolsFor(who).Approved.VetDefinition(ctx, *v.Definition)
		v.Definition = &d
		return v, err
	}
	if QuestionKey(v.Question) == "" || utf8.RuneCountInString(v.Question) > MaxQuestionLength {
		return v, fmt.Errorf("its question must have from 1 to %d characters", MaxQuestionLength)
	}
	result, err := a.toolsFor(who).SQL.Query(ctx, v.Database, v.SQL, 1)
	if err != nil {
		return v, err
	}
	return a.verified.Queries.Prepare(ctx, v, result.Tables, a.options.Now())
}

// Statement returns v's SQL with its dates moved to suit today.
func (a *Agent) Statement(v VerifiedQuery) (string, error) {
	return a.verified.Queries.Statement(v, a.options.Now())
}

// Suspensions says, by ID, why some of queries are not in use just now. It
// says nothing of those whose database is down.
func (a *Agent) Suspensions(ctx context.Context, queries []VerifiedQuery) map[string]string {
	return a.verified.Queries.Suspensions(ctx, queries, a.options.Now())
}
