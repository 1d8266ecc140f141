package feedback_test

import (
	"errors"
	"fmt"
	"testing"

	"footnote/agent"
	"footnote/feedback"
	"footnote/internal/worklist"
)

// A log writes answers and votes at given seconds.
type log struct {
	*testing.T
	feedback.Store
	work worklist.Store
}

func logOf(t *testing.T, open opener) log {
	store := open()
	return log{t, store, store.(worklist.Store)}
}

func (l log) answer(id agent.AnswerID, at int, question string, outcome agent.Outcome, change ...func(*feedback.Entry)) {
	e := feedback.Entry{
		Asker: "slack:U1", Roles: []string{"analyst"}, At: second(at),
		Answer: agent.Answer{ID: id, Question: question, Outcome: outcome, Route: agent.RouteSQL},
	}
	for _, change := range change {
		change(&e)
	}
	must(l, l.Save(l.Context(), e))
}

func (l log) rate(id agent.AnswerID, at int, person string, rating feedback.Rating) {
	must(l, l.Rate(l.Context(), feedback.Vote{Answer: id, Person: person, Rating: rating, At: second(at)}))
}

// list reads a page of two at a time.
func (l log) list(reader string, filter worklist.Filter) (ids []string) {
	for after := (worklist.Place{}); ; {
		places, err := l.work.Answers(l.Context(), reader, filter, after, 2)
		must(l, err)
		if len(places) == 0 {
			return ids
		}
		for _, after = range places {
			ids = append(ids, after.ID)
		}
	}
}

func private(e *feedback.Entry) { e.Private = true }

func ratedAnswersWaitForADecision(t *testing.T, open opener) {
	l, ctx := logOf(t, open), t.Context()
	const everyone = worklist.Everyone
	l.answer("old", 1, "Old?", agent.Answered)
	l.answer("new", 2, "New?", agent.Answered)
	l.answer("own", 3, "Own?", agent.Answered, private)
	l.answer("doc", 4, "Doc?", agent.Answered, func(e *feedback.Entry) { e.Answer.Route = agent.RouteDocs })
	l.rate("old", 5, "a", feedback.Up)
	l.rate("new", 6, "a", feedback.Up)
	l.rate("own", 6, "a", feedback.Down)
	l.rate("doc", 7, "a", feedback.Up)
	l.rate("old", 8, "b", feedback.Down)
	l.rate("old", 8, "c", feedback.Down)
	same(t, "all", l.list(everyone, worklist.All), "[old doc own new]")
	same(t, "up", l.list(everyone, worklist.Up), "[old doc new]")
	same(t, "down", l.list("slack:U1", worklist.Down), "[old own]")
	same(t, "open to another", l.list("slack:U2", worklist.Open), "[old new]")

	_, err := l.Approve(ctx, agent.VerifiedQuery{Question: "new", SQL: "SELECT 1"}, feedback.Pin{At: second(9)})
	must(t, err)
	dismissal, err := l.work.Dismiss(ctx, worklist.Answers, []agent.AnswerID{"old", "purged"}, "lee")
	must(t, err)
	same(t, "decided", l.list(everyone, worklist.Open), "[own]")
	same(t, "another's undo", errors.Is(l.work.Undismiss(ctx, dismissal, "kim"), worklist.ErrNotUndone), true)
	must(t, l.work.Undismiss(ctx, dismissal, "lee"))
	l.answer("fix", 10, "New?", agent.Answered, func(e *feedback.Entry) { e.Corrects = "new" })
	l.answer("typo", 11, "New?", agent.Failed, func(e *feedback.Entry) { e.Corrects = "new" })
	same(t, "reopened", l.list(everyone, worklist.Open), "[old own new]")
	corrections, err := l.work.Corrections(ctx, "new")
	same(t, "corrected", []any{l.list(everyone, worklist.Corrected), corrections, err}, "[[new] [fix] <nil>]")
}

func proposalsWaitForApproval(t *testing.T, open opener) {
	l, d := logOf(t, open), &agent.Definition{Kind: "term", Name: "active"}
	for i, id := range []agent.AnswerID{"p1", "p2", "p3"} {
		l.answer(id, i, "Active means paying", agent.Answered, func(e *feedback.Entry) { e.Answer.Proposal = d })
	}
	l.answer("words", 4, `"proposal":{"kind":"term"}`, agent.Answered)
	_, err := l.Approve(t.Context(), agent.VerifiedQuery{Question: "Definition", Definition: d}, feedback.Pin{Answer: "p2"})
	same(t, "proposed", []any{l.list(worklist.Everyone, worklist.Proposed), err}, "[[p3 p1] <nil>]")
}

func unansweredQuestionsAreCounted(t *testing.T, open opener) {
	l, ctx := logOf(t, open), t.Context()
	list := func(reader string) (found []string) {
		questions, err := l.work.Unanswered(ctx, reader)
		must(t, err)
		for _, q := range questions {
			found = append(found, fmt.Sprintf("%s %#v x%d from %d", q.Answer, q.Missing, q.Times, q.First.Sub(noon)/1e9))
		}
		return found
	}
	l.answer("c1", 1, "Churn?", agent.NoData)
	l.answer("c2", 2, "churn, please", agent.NeedsModel, private, func(e *feedback.Entry) { e.Answer.Missing = []string{"churn"} })
	l.answer("c3", 3, "Churn?", agent.Answered, func(e *feedback.Entry) { e.Roles = []string{"admin"} })
	l.answer("later", 4, "Later?", agent.NoData)
	l.answer("given", 5, "Later?", agent.Answered)
	l.answer("screened", 6, "Drop it", agent.Refused, func(e *feedback.Entry) { e.Answer.Route = agent.RouteNone })
	same(t, "for an admin", list(worklist.Everyone), `[c2 []string{"churn"} x2 from 1]`)
	same(t, "for another", list("slack:U2"), `[c1 []string(nil) x1 from 1]`)
	must(t, l.work.SetMissing(ctx, map[agent.AnswerID][]string{"c1": nil, "purged": nil}))
	same(t, "with its terms", list("slack:U2"), `[c1 []string{} x1 from 1]`)

	_, err := l.work.Dismiss(ctx, worklist.Unanswered, []agent.AnswerID{"c2"}, "lee")
	same(t, "dismissed", []any{list(worklist.Everyone), err}, "[[] <nil>]")
	l.answer("c4", 7, "Churn?", agent.NoData)
	same(t, "asked again", list(worklist.Everyone), `[c4 []string(nil) x3 from 1]`)
	_, err = l.Purge(ctx, second(8))
	same(t, "purged", []any{list(worklist.Everyone), err}, "[[] <nil>]")
}

func aWithdrawalCanBeUndone(t *testing.T, open opener) {
	l, ctx := logOf(t, open), t.Context()
	approve := func(statement, person string) string {
		v, err := l.Approve(ctx, agent.VerifiedQuery{Question: "Sales?", Database: "shop", SQL: statement}, feedback.Pin{Person: person})
		must(t, err)
		return v.ID
	}
	good, bad := approve("SELECT 1", "kim"), approve("SELECT 2", "lee")
	same(t, "while another stands", errors.Is(l.work.Restore(ctx, good, "lee"), worklist.ErrNotUndone), true)
	_, err := l.Withdraw(ctx, bad, "lee")
	must(t, err)
	_, revision, err := l.Changes(ctx, 0)
	must(t, err)
	same(t, "by another", errors.Is(l.work.Restore(ctx, good, "kim"), worklist.ErrNotUndone), true)
	must(t, l.work.Restore(ctx, good, "lee"))
	changes, _, err := open().Changes(ctx, revision)
	must(t, err)
	same(t, "what a replica learns", []any{len(changes), changes[0].ID, changes[0].By, changes[0].Ended}, []any{1, good, "kim", false})
}
