package feedback_test

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"footnote/agent"
	"footnote/feedback"
	"footnote/feedback/sqlite"
	"footnote/llm"
)

var noon = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

// eachStore runs a test on every implementation. Each call of open returns a
// new connection to the same data, which already holds the answer "a1".
func eachStore(t *testing.T, test func(t *testing.T, open func() feedback.Store)) {
	t.Run("sqlite", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "answers.sqlite")
		open := func() feedback.Store {
			store, err := sqlite.Open(t.Context(), path)
			must(t, err)
			t.Cleanup(func() { store.Close() })
			return store
		}
		must(t, open().Save(t.Context(), sample()))
		test(t, open)
	})
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func sample() feedback.Entry {
	return feedback.Entry{
		Asked: "and for Spain?", Asker: "slack:U1", Roles: []string{"admin", "analyst"},
		Database: "shop", Private: true, At: noon,
		Answer: agent.Answer{
			ID: "a1", Outcome: agent.Answered, Route: agent.RouteSQL, Question: "Sales for Spain?",
			Queries: []agent.Query{{N: 1, Rows: [][]any{{"España", json.Number("9007199254740993"), nil}}}},
			Usage:   llm.Usage{ModelCalls: 1, InputTokens: 900, OutputTokens: 60, CostUSD: 0.0002},
			Trace:   []agent.Step{{Name: "sql", Input: "SELECT 1"}},
		},
	}
}

func TestAnAnswerComesBackWholeAfterARestart(t *testing.T) {
	eachStore(t, func(t *testing.T, open func() feedback.Store) {
		must(t, open().Save(t.Context(), sample()))
		must(t, open().Link(t.Context(), feedback.Message{Key: "slack:C1/1.1", Answer: "a1"}))

		store := open()
		shown, err := store.Linked(t.Context(), "slack:C1/1.1")
		must(t, err)
		got, err := store.Entry(t.Context(), shown.Answer)
		must(t, err)
		if !reflect.DeepEqual(got, sample()) {
			t.Errorf("got %+v\nwant %+v", got, sample())
		}
	})
}

func TestUnknownAnswersAreNotFound(t *testing.T) {
	eachStore(t, func(t *testing.T, open func() feedback.Store) {
		store, ctx := open(), t.Context()
		_, entry := store.Entry(ctx, "nope")
		_, linked := store.Linked(ctx, "nope")
		for name, err := range map[string]error{
			"Entry": entry, "Linked": linked,
			"Link": store.Link(ctx, feedback.Message{Key: "m", Answer: "nope"}),
			"Rate": store.Rate(ctx, feedback.Vote{Answer: "nope", Rating: feedback.Up}),
		} {
			if !errors.Is(err, feedback.ErrNotFound) {
				t.Errorf("%s: got %v, want ErrNotFound", name, err)
			}
		}
	})
}

func TestRatings(t *testing.T) {
	vote := func(person string, rating feedback.Rating, second int) feedback.Vote {
		at := noon.Add(time.Duration(second) * time.Second)
		return feedback.Vote{Answer: "a1", Person: person, Via: string(rating), Rating: rating, At: at}
	}
	undo := func(v feedback.Vote) feedback.Vote { v.Withdrawn = true; return v }
	type votes = []feedback.Vote
	const up, down = feedback.Up, feedback.Down

	for name, c := range map[string]struct{ cast, want votes }{
		"a repeat counts once":    {votes{vote("a", up, 1), vote("a", up, 1)}, votes{vote("a", up, 1)}},
		"each person counts":      {votes{vote("b", down, 2), vote("a", up, 1)}, votes{vote("a", up, 1), vote("b", down, 2)}},
		"the latest vote stands":  {votes{vote("a", up, 1), vote("a", down, 2)}, votes{vote("a", down, 2)}},
		"removal undoes":          {votes{vote("a", up, 1), undo(vote("a", up, 2))}, nil},
		"the earlier one returns": {votes{vote("a", up, 1), vote("a", down, 2), undo(vote("a", down, 3))}, votes{vote("a", up, 1)}},
		"a late retry stays gone": {votes{undo(vote("a", up, 2)), vote("a", up, 1)}, nil},
		"voting again counts":     {votes{undo(vote("a", up, 2)), vote("a", up, 3)}, votes{vote("a", up, 3)}},
	} {
		t.Run(name, func(t *testing.T) {
			eachStore(t, func(t *testing.T, open func() feedback.Store) {
				store := open()
				for _, v := range c.cast {
					must(t, store.Rate(t.Context(), v))
				}
				got, err := store.Ratings(t.Context(), "a1")
				must(t, err)
				if !reflect.DeepEqual(got, c.want) {
					t.Errorf("got %+v\nwant %+v", got, c.want)
				}
			})
		})
	}
}
