package feedback_test

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"footnote/agent"
	"footnote/feedback"
	"footnote/feedback/postgres"
	"footnote/feedback/sqlite"
	"footnote/internal/testkit/testdb"
	"footnote/llm"
)

var noon = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

// An opener returns a new connection to one store, as each replica has.
type opener func() feedback.Store

func openerOf(t testing.TB, open func() (feedback.Store, error)) opener {
	return func() feedback.Store {
		store, err := open()
		must(t, err)
		t.Cleanup(func() { store.Close() })
		return store
	}
}

func onSQLite(t testing.TB) opener {
	path := filepath.Join(t.TempDir(), "answers.sqlite")
	return openerOf(t, func() (feedback.Store, error) { return sqlite.Open(t.Context(), path) })
}

func TestSQLite(t *testing.T) {
	t.Parallel()
	suite(t, func(t *testing.T) opener { return onSQLite(t) })
}

func TestPostgres(t *testing.T) {
	t.Parallel()
	postgresSuite(t, testdb.Postgres(t))
}

func TestNewestPostgresThroughPgBouncer(t *testing.T) {
	t.Parallel()
	server := testdb.PooledPostgres(t)
	suite(t, onSchemasOf(server))
	t.Run("replicasMigrateOnce", func(t *testing.T) { replicasMigrateOnce(t, server) })
}

func onSchemasOf(server *testdb.Server) func(*testing.T) opener {
	return func(t *testing.T) opener {
		suffix := "_" + strings.ToLower(rand.Text())
		return openerOf(t, func() (feedback.Store, error) { return postgres.Open(t.Context(), server.URL("postgres"), suffix) })
	}
}

func postgresSuite(t *testing.T, server *testdb.Server) {
	suite(t, onSchemasOf(server))
	t.Run("replicasMigrateOnce", func(t *testing.T) { replicasMigrateOnce(t, server) })
	t.Run("anOwnSchemaIsEnough", func(t *testing.T) { anOwnSchemaIsEnough(t, server) })
	t.Run("noQuestionReachesTheStore", func(t *testing.T) { noQuestionReachesTheStore(t, server) })
}

// suite is what every store must pass. Each test starts with the answer "a1".
func suite(t *testing.T, create func(*testing.T) opener) {
	for _, test := range []func(*testing.T, opener){
		anAnswerComesBackWhole, anyTextIsKept, unknownThingsAreNotFound, ratingsFollowTheirTimes, entriesAreFilteredAndPaged,
		theSummaryAddsUp, pinsHoldAQueryUp, aNewQueryReplacesTheOld, rivalsLeaveOneStanding, withdrawalMarksAnswers, purgingKeepsWhatQueriesNeed,
		aScheduleComesBackWhole, replicasKeepToTheLimitOfSchedules,
		conversationsAreListedByTheirLastAnswer,
		ratedAnswersWaitForADecision, proposalsWaitForApproval, unansweredQuestionsAreCounted, aWithdrawalCanBeUndone,
	} {
		name := runtime.FuncForPC(reflect.ValueOf(test).Pointer()).Name()
		t.Run(name[strings.LastIndex(name, ".")+1:], func(t *testing.T) {
			open := create(t)
			must(t, open().Save(t.Context(), sample()))
			test(t, open)
		})
	}
}

func same(t testing.TB, what string, got, want any) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func second(n int) time.Time { return noon.Add(time.Duration(n) * time.Second) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func sample() feedback.Entry {
	return feedback.Entry{
		Asked: "and for Spain?", Asker: "slack:U1", Roles: []string{"admin", "analyst"},
		Database: "shop", Corrects: "a0", Private: true, At: noon,
		Answer: agent.Answer{
			ID: "a1", Outcome: agent.Answered, Route: agent.RouteSQL, Question: "Sales for Spain?",
			Queries: []agent.Query{{N: 1, Rows: [][]any{{"España", json.Number("9007199254740993"), nil}}}},
			Usage:   llm.Usage{ModelCalls: 1, InputTokens: 900, OutputTokens: 60, CostUSD: 0.0002},
			Trace:   []agent.Step{{Name: "sql", Input: "SELECT 1"}},
		},
	}
}

func anAnswerComesBackWhole(t *testing.T, open opener) {
	message := feedback.Message{Key: "slack:C1/1.1", Thread: "1.0", Answer: "a1"}
	must(t, open().Save(t.Context(), sample()))
	must(t, open().Link(t.Context(), message))

	store := open()
	must(t, store.Ping(t.Context()))
	shown, err := store.Linked(t.Context(), message.Key)
	same(t, "message", []any{shown, err}, []any{message, nil})
	got, err := store.Entry(t.Context(), "a1")
	must(t, err)
	if !reflect.DeepEqual(got, sample()) {
		t.Errorf("got %+v\nwant %+v", got, sample())
	}
}

func anyTextIsKept(t *testing.T, open opener) {
	store, ctx := open(), t.Context()
	text := "it's @me, $1 \x00 \xff " + strings.Repeat(rand.Text(), 150)
	must(t, store.Save(ctx, feedback.Entry{Asked: text, Answer: agent.Answer{ID: "odd", Question: text}}))
	must(t, store.Rate(ctx, feedback.Vote{Answer: "odd", Rating: feedback.Down, Comment: text}))
	votes, err := store.Ratings(ctx, "odd")
	must(t, err)
	same(t, "comment", votes[0].Comment, strings.NewReplacer("\x00", "\ufffd", "\xff", "\ufffd").Replace(text))
}

func unknownThingsAreNotFound(t *testing.T, open opener) {
	store, ctx := open(), t.Context()
	_, entry := store.Entry(ctx, "no\x00pe")
	_, linked := store.Linked(ctx, "nope")
	_, withdrawn := store.Withdraw(ctx, "nope", "me")
	for name, err := range map[string]error{
		"Entry": entry, "Linked": linked, "Withdraw": withdrawn,
		"Link": store.Link(ctx, feedback.Message{Key: "m", Answer: "nope"}),
		"Rate": store.Rate(ctx, feedback.Vote{Answer: "nope", Rating: feedback.Up}),
	} {
		if !errors.Is(err, feedback.ErrNotFound) {
			t.Errorf("%s: got %v, want ErrNotFound", name, err)
		}
	}
}

func ratingsFollowTheirTimes(t *testing.T, open opener) {
	vote := func(person string, rating feedback.Rating, at int) feedback.Vote {
		return feedback.Vote{Person: person, Via: string(rating), Rating: rating, At: second(at)}
	}
	undo := func(v feedback.Vote) feedback.Vote { v.Withdrawn = true; return v }
	explain := func(v feedback.Vote) feedback.Vote { v.Comment = "why"; return v }
	type votes = []feedback.Vote
	const up, down = feedback.Up, feedback.Down

	store := open()
	for name, c := range map[agent.AnswerID]struct{ cast, want votes }{
		"a repeat counts once":    {votes{vote("a", up, 1), vote("a", up, 1)}, votes{vote("a", up, 1)}},
		"each person counts":      {votes{vote("b", down, 2), vote("a", up, 1)}, votes{vote("a", up, 1), vote("b", down, 2)}},
		"the latest vote stands":  {votes{vote("a", up, 1), vote("a", down, 2)}, votes{vote("a", down, 2)}},
		"a tie leaves one":        {votes{vote("a", up, 1), vote("a", down, 1)}, votes{vote("a", up, 1)}},
		"removal undoes":          {votes{vote("a", up, 1), undo(vote("a", up, 2))}, nil},
		"the earlier one returns": {votes{vote("a", up, 1), vote("a", down, 2), undo(vote("a", down, 3))}, votes{vote("a", up, 1)}},
		"a late retry stays gone": {votes{undo(vote("a", up, 2)), vote("a", up, 1)}, nil},
		"voting again counts":     {votes{undo(vote("a", up, 2)), vote("a", up, 3)}, votes{vote("a", up, 3)}},
		"a retry keeps a comment": {votes{explain(vote("a", down, 1)), vote("a", down, 1)}, votes{explain(vote("a", down, 1))}},
	} {
		must(t, store.Save(t.Context(), feedback.Entry{Answer: agent.Answer{ID: name}}))
		for _, v := range c.cast {
			v.Answer = name
			must(t, store.Rate(t.Context(), v))
		}
		for i := range c.want {
			c.want[i].Answer = name
		}
		got, err := store.Ratings(t.Context(), name)
		same(t, string(name), []any{got, err}, []any{c.want, nil})
	}
}

func entriesAreFilteredAndPaged(t *testing.T, open opener) {
	store, ctx := open(), t.Context()
	for n := range 120 {
		id := agent.AnswerID(fmt.Sprint("b", n))
		must(t, store.Save(ctx, feedback.Entry{Answer: agent.Answer{ID: id}, At: second(n / 7)}))
		if n%2 == 0 {
			must(t, store.Rate(ctx, feedback.Vote{Answer: id, Rating: []feedback.Rating{feedback.Up, feedback.Down}[n%4/2]}))
		}
	}
	for filter, want := range map[feedback.Filter][2]int{
		{}: {60, 60}, {Unrated: true}: {121, 60}, {Rating: feedback.Down}: {30, 30}, {Since: second(16), Unrated: true}: {8, 4},
	} {
		seen, votes, last := map[agent.AnswerID]bool{}, 0, second(100)
		for rated, err := range store.Entries(ctx, filter) {
			must(t, err)
			if seen[rated.Answer.ID] || rated.At.After(last) {
				t.Fatalf("%s is repeated or out of order", rated.Answer.ID)
			}
			seen[rated.Answer.ID], votes, last = true, votes+len(rated.Ratings), rated.At
		}
		same(t, fmt.Sprintf("%+v", filter), [2]int{len(seen), votes}, want)
	}
}

func theSummaryAddsUp(t *testing.T, open opener) {
	store, ctx := open(), t.Context()
	// It is Sunday in UTC, and Monday in Kathmandu.
	turn, zone := time.Date(2026, 3, 8, 18, 15, 0, 0, time.UTC), time.FixedZone("", (5*60+45)*60)
	byModel := []agent.Query{{Database: "shop", Source: agent.ByModel}}
	for _, e := range []feedback.Entry{
		{At: turn.Add(-time.Second), Answer: agent.Answer{ID: "b", Question: "Sales?", Route: agent.RouteSQL, Queries: byModel}},
		{At: turn, Answer: agent.Answer{ID: "c", Question: "Costs?", Route: agent.RouteSQL, Queries: byModel}},
		{At: turn, Answer: agent.Answer{ID: "d", Question: "churn", Route: agent.RouteNone, Outcome: agent.NoData}, Private: true},
		{At: turn, Answer: agent.Answer{ID: "e", Question: "churn, please?", Route: agent.RouteNone, Outcome: agent.NoData}},
	} {
		must(t, store.Save(ctx, e))
	}
	for _, v := range []feedback.Vote{
		{Answer: "a1", Person: "x", Rating: feedback.Down}, {Answer: "b", Person: "x", Rating: feedback.Down, Comment: "net, not gross"},
		{Answer: "b", Person: "y", Rating: feedback.Down}, {Answer: "c", Person: "x", Rating: feedback.Up}, {Answer: "c", Person: "y", Rating: feedback.Down},
	} {
		must(t, store.Rate(ctx, v))
	}
	s, err := store.Summary(ctx, second(1).In(zone))
	must(t, err)
	same(t, "total", s.Tally, "{4 1 3}")
	same(t, "routes", s.ByRoute, "[{none {2 0 0}} {sql {2 1 3}}]")
	same(t, "sources and databases", append(s.BySource, s.ByDatabase...), "[{model {2 1 3}} {shop {2 1 3}}]")
	same(t, "weeks", s.ByWeek, "[{2026-03-02 {1 0 2}} {2026-03-09 {3 1 1}}]")
	same(t, "worst", s.Worst, "[{b Sales? 0 2 [net, not gross] false} {c Costs? 1 1 [] false}]")
	same(t, "no data", s.NoData, []feedback.Gap{{Question: "churn", Times: 2, Last: turn}})
}
