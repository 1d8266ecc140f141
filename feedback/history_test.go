package feedback_test

import (
	"fmt"
	"testing"
	"time"

	"footnote/agent"
	"footnote/feedback"
)

func conversationsAreListedByTheirLastAnswer(t *testing.T, open opener) {
	store, ctx := open(), t.Context()
	history := store.(feedback.History)
	for i, said := range [][2]string{{"http:a", "x"}, {"http:a", "y"}, {"http:a", "x"}, {"http:b", "y"}, {"http:a", ""}} {
		id := agent.AnswerID(fmt.Sprint("n", i))
		must(t, store.Save(ctx, feedback.Entry{Answer: agent.Answer{ID: id, Outcome: agent.Answered}, Asked: fmt.Sprint("q", i), Asker: said[0], At: second(i)}))
		must(t, store.Link(ctx, feedback.Message{Key: string(id), Thread: said[1], Answer: id}))
	}
	x, y := feedback.Conversation{Name: "x", Title: "q0", At: second(2)}, feedback.Conversation{Name: "y", Title: "q1", At: second(1)}
	list, err := history.Conversations(ctx, "http:a", time.Time{}, 10)
	same(t, "conversations", []any{list, err}, []any{[]feedback.Conversation{x, y}, nil})
	list, err = history.Conversations(ctx, "http:a", x.At, 10)
	same(t, "older conversations", []any{list, err}, []any{[]feedback.Conversation{y}, nil})

	must(t, store.Rate(ctx, feedback.Vote{Answer: "n0", Person: "http:a", Rating: feedback.Down}))
	must(t, store.Rate(ctx, feedback.Vote{Answer: "n2", Person: "http:b", Rating: feedback.Up}))
	must(t, history.SetShared(ctx, "n2", true))
	must(t, history.SetShared(ctx, "n2", true))
	_, err = store.Approve(ctx, agent.VerifiedQuery{Question: "q", SQL: "SELECT 1"}, feedback.Pin{Answer: "n0", Person: "http:b"})
	must(t, err)
	replacement, err := store.Approve(ctx, agent.VerifiedQuery{Question: "q", SQL: "SELECT 2"}, feedback.Pin{Answer: "n2", Person: "http:b"})
	must(t, err)
	turns, err := history.Turns(ctx, "http:a", "x", time.Time{}, 10)
	same(t, "turns", []any{turns, err}, []any{[]feedback.Turn{
		{Answer: "n2", Asked: "q2", At: second(2), Outcome: agent.Answered, Verified: replacement.ID, Shared: true},
		{Answer: "n0", Asked: "q0", At: second(0), Outcome: agent.Answered, Rating: feedback.Down},
	}, nil})

	same(t, "sharing what is not there", history.SetShared(ctx, "none", true), feedback.ErrNotFound)
	must(t, history.SetShared(ctx, "n2", false))
	shared, err := history.IsShared(ctx, "n2")
	same(t, "shared", []any{shared, err}, []any{false, nil})

	must(t, history.SetShared(ctx, "n1", true))
	_, err = store.Purge(ctx, second(60))
	must(t, err)
	shared, err = history.IsShared(ctx, "n1")
	same(t, "shared after a purge", []any{shared, err}, []any{false, nil})
}
