package feedback_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"footnote/agent"
	"footnote/feedback"
)

func revenue(statement string) agent.VerifiedQuery {
	return agent.VerifiedQuery{Question: "Revenue?", Database: "shop", SQL: statement}
}

func pinBy(person string, at int) feedback.Pin {
	return feedback.Pin{Answer: "a1", Person: person, Via: "📌", At: second(at)}
}

// standing says who vouches for which SQL for the question of revenue.
func standing(t *testing.T, store feedback.Store) (list []string) {
	t.Helper()
	queries, err := store.ApprovedFor(t.Context(), agent.QuestionKey("revenue"))
	must(t, err)
	for _, q := range queries {
		list = append(list, q.By+": "+q.SQL)
	}
	return list
}

func approve(t *testing.T, store feedback.Store, q agent.VerifiedQuery, pin feedback.Pin) feedback.Verified {
	t.Helper()
	v, err := store.Approve(t.Context(), q, pin)
	must(t, err)
	return v
}

func pinsHoldAQueryUp(t *testing.T, open opener) {
	store, other := open(), open()
	unpin := func(pin feedback.Pin) int {
		ended, err := store.Unpin(t.Context(), pin)
		must(t, err)
		return len(ended)
	}
	first := approve(t, store, revenue("A"), pinBy("ann", 1))
	same(t, "a repeat", approve(t, store, revenue("A"), pinBy("ann", 1)).ID, first.ID)
	same(t, "a second pin", approve(t, store, revenue("A"), pinBy("bob", 2)).ID, first.ID)
	same(t, "ended by a bystander", unpin(pinBy("eve", 3)), 0)
	same(t, "ended while a pin stands", unpin(pinBy("bob", 3)), 0)
	same(t, "standing", standing(t, other), "[ann: A]")
	same(t, "ended by the last pin", unpin(pinBy("ann", 4)), 1)

	unpin(pinBy("cat", 6))
	for _, late := range []feedback.Pin{pinBy("ann", 1), pinBy("cat", 5)} {
		_, err := store.Approve(t.Context(), revenue("A"), late)
		same(t, "a late pin", err, feedback.ErrNotFound)
	}
	same(t, "standing", standing(t, other), "[]")

	approve(t, store, revenue("A"), pinBy("ann", 7))
	approve(t, store, revenue("A"), pinBy("bob", 8))
	same(t, "ended by a late removal", unpin(pinBy("ann", 4))+unpin(pinBy("bob", 3)), 0)
	same(t, "ended by clearing", unpin(feedback.Pin{Answer: "a1", At: second(9)}), 1)
}

func aNewQueryReplacesTheOld(t *testing.T, open opener) {
	store, ctx := open(), t.Context()
	old := approve(t, store, revenue("A"), pinBy("ann", 1))
	_, revision, err := store.Changes(ctx, 0)
	must(t, err)
	fix := feedback.Pin{Answer: "a2", Person: "bob", At: second(2)}
	approve(t, store, revenue("B"), fix)
	ended, err := store.Unpin(ctx, pinBy("ann", 3))
	same(t, "removing the old pin", []any{ended, err, standing(t, store)}, "[[] <nil> [bob: B]]")

	changes, revision, err := open().Changes(ctx, revision)
	must(t, err)
	same(t, "changes", len(changes), 2)
	for _, q := range changes {
		same(t, "ended", q.Ended, q.ID == old.ID)
	}
	changes, _, err = store.Changes(ctx, revision)
	same(t, "further changes", []any{changes, err}, "[[] <nil>]")

	elsewhere := revenue("C")
	elsewhere.Database = "billing"
	approve(t, store, elsewhere, feedback.Pin{Person: "cat"})
	_, err = store.Unpin(ctx, fix)
	same(t, "in the end", []any{err, standing(t, store)}, "[<nil> [cat: C]]")
}

func rivalsLeaveOneStanding(t *testing.T, open opener) {
	var group errgroup.Group
	for n := range 4 {
		store := open()
		group.Go(func() error {
			_, err := store.Approve(t.Context(), revenue(fmt.Sprint(n)), pinBy(fmt.Sprint(n), 1))
			return err
		})
	}
	must(t, group.Wait())
	same(t, "standing", len(standing(t, open())), 1)
}

// rest logs an answer that rested on v, shown in a message of the same name.
func rest(t *testing.T, store feedback.Store, v feedback.Verified, id agent.AnswerID) {
	t.Helper()
	must(t, store.Save(t.Context(), feedback.Entry{At: noon, Answer: agent.Answer{ID: id, Queries: []agent.Query{{Approval: &v.Approval}}}}))
	must(t, store.Link(t.Context(), feedback.Message{Key: "slack:" + string(id), Answer: id}))
}

func withdrawalMarksAnswers(t *testing.T, open opener) {
	store, ctx := open(), t.Context()
	v := approve(t, store, revenue("A"), pinBy("ann", 1))
	rest(t, store, v, "b")
	marks := func(platform string) []any {
		entry, err := store.Entry(ctx, "b")
		messages, err2 := store.Unmarked(ctx, platform)
		must(t, errors.Join(err, err2))
		return []any{entry.Withdrawn, len(messages)}
	}
	same(t, "before", marks("slack"), "[false 0]")
	for at, id := range []agent.AnswerID{"a1", "b"} {
		must(t, store.Rate(ctx, feedback.Vote{Answer: id, Rating: feedback.Down, At: second(2 * at)}))
	}
	v, err := open().Withdraw(ctx, v.ID, "bob")
	same(t, "uses, and flags since the approval", []any{v.Uses, v.Flags, err}, "[1 1 <nil>]")
	same(t, "after", append(marks("slack"), marks("discord")...), "[true 1 true 0]")
	must(t, store.Marked(ctx, "slack:b"))
	same(t, "once marked", marks("slack"), "[true 0]")
}

func purgingKeepsWhatQueriesNeed(t *testing.T, open opener) {
	store, ctx := open(), t.Context()
	v := approve(t, store, revenue("A"), pinBy("ann", 1))
	rest(t, store, v, "plain")
	rest(t, store, v, "flagging")
	must(t, store.Save(ctx, feedback.Entry{Answer: agent.Answer{ID: "recent"}, At: second(60)}))
	must(t, store.Rate(ctx, feedback.Vote{Answer: "plain", Rating: feedback.Up}))
	must(t, store.Rate(ctx, feedback.Vote{Answer: "flagging", Rating: feedback.Down}))

	n, err := store.Purge(ctx, second(30))
	same(t, "purged", []any{n, err}, "[1 <nil>]")
	_, err = store.Linked(ctx, "slack:plain")
	same(t, "its message", err, feedback.ErrNotFound)
	all, err := store.Verified(ctx)
	must(t, err)
	same(t, "the query", []any{all[0].SQL, all[0].Flags}, "[A 1]")

	_, err = store.Withdraw(ctx, v.ID, "ann")
	must(t, err)
	n, err = store.Purge(ctx, time.Now().Add(time.Hour))
	same(t, "purged after the withdrawal", []any{n, err}, "[3 <nil>]")
	changes, _, err := store.Changes(ctx, 0)
	must(t, err)
	same(t, "what is left of the query", []any{changes[0].Ended, changes[0].Question == ""}, "[true true]")
}
