package feedback

import (
	"context"
	"crypto/rand"
	"strings"

	"footnote/agent"
	"footnote/internal/access"
	"footnote/internal/answer"
)

// Standing reports whether an answer's query or definition is approved already. If
// it is not, rival is the one that approving it would replace, if any. A rival that
// who may not see has only its ID.
func (d Desk) Standing(ctx context.Context, who access.Principal, a agent.Answer) (approved bool, rival *agent.VerifiedQuery, err error) {
	q, ok := a.Verifiable()
	if !ok {
		return false, nil, nil
	}
	active, err := d.Store.ApprovedFor(ctx, agent.QuestionKey(q.Question))
	for _, v := range active {
		switch {
		case v.Database != q.Database:
		case answer.Joins(q, v):
			return true, nil, nil
		case d.maySee(ctx, who, v):
			return false, &v, nil
		default:
			return false, &agent.VerifiedQuery{Approval: agent.Approval{ID: v.ID}}, nil
		}
	}
	return false, nil, err
}

// Unapprove takes back who's Approve of an answer. The query stays if others approved it too.
func (d Desk) Unapprove(ctx context.Context, who access.Principal, id agent.AnswerID) error {
	if !who.MayVerify() {
		return errMayNotVerify
	}
	if _, err := d.find(ctx, who, id); err != nil {
		return err
	}
	_, err := d.Store.Unpin(ctx, Pin{Answer: id, Person: who.ID, Via: direct})
	return err
}

// Propose checks a definition, and logs it as who's private answer, which may then be approved.
func (d Desk) Propose(ctx context.Context, who access.Principal, definition agent.Definition) (agent.AnswerID, error) {
	v, err := d.Agent.Vet(ctx, who, agent.VerifiedQuery{Definition: &definition})
	if err != nil {
		return "", refusalOf("That definition cannot be kept", err)
	}
	a := agent.Answer{
		ID: agent.AnswerID(strings.ToLower(rand.Text()[:16])), Outcome: agent.Answered, Route: agent.RouteNone,
		Question: "Define " + v.Definition.Subject(), Text: v.Definition.String(), Proposal: v.Definition,
		Options: []string{}, Warnings: []string{}, Queries: []agent.Query{}, Citations: []agent.Citation{},
	}
	return a.ID, d.Store.Save(ctx, Entry{Answer: a, Asked: a.Question, Asker: who.ID, Roles: who.Roles(), Private: true})
}
