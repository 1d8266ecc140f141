package strategy

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"footnote/agent/internal/compose"
	"footnote/agent/internal/direct"
	"footnote/agent/internal/english"
	"footnote/agent/internal/plan"
	"footnote/agent/internal/route"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/task"
	"footnote/agent/internal/tools"
	"footnote/agent/internal/verified"
	"footnote/internal/answer"
	"footnote/sql"
)

// Correction runs the SQL that a person gave with the question, and no other.
type Correction struct{ Router *plan.Router }

// Answer takes the likeliest database whose guard accepts the statement or, if
// none does, the likeliest, which will say why not.
func (s Correction) Answer(ctx context.Context, t *task.Task) (answer.Answer, bool) {
	if t.SQL == "" {
		return answer.Answer{}, false
	}
	started, candidates := time.Now(), t.Candidates()
	if len(candidates) == 0 {
		a := answer.Answer{Outcome: answer.Refused, Text: "No database that is open to you can run that query."}
		if _, err := t.Tools.SQL.Down(); err != nil {
			a = compose.Failure(ctx, err)
		}
		return routed(a, plan.Plan{Why: "Nothing was looked up."}), true
	}
	i := slices.IndexFunc(candidates, func(c *route.Candidate) bool {
		return len(candidates) == 1 || t.Tools.SQL.Check(ctx, c.DB.Name, t.SQL) == nil
	})
	db := candidates[max(0, i)].DB
	p := plan.On(db, "The query was given as a correction.")
	s.Router.Report(t, p, started)
	result, err := t.Tools.RunSQL(ctx, tools.Statement{DB: db, SQL: strings.TrimSpace(t.SQL), Question: t.Text, Source: answer.ByPerson})
	if err != nil {
		return routed(compose.Failure(ctx, err), p), true
	}
	t.UseChoices()
	describeAsDirect(result, t.DirectRequest(t.Text))
	return routed(compose.Results(result), p), true
}

// describeAsDirect makes a statement that the compiler would write read as it does there.
func describeAsDirect(result *tools.Result, request direct.Request) {
	reading, err := direct.Compile(result.DB, request)
	if err == nil && reading.SQL == result.SQL {
		Describe(result, reading)
	}
}

// Verified runs the query that someone approved for the question. It never
// falls back on another: one that is refused stays refused.
type Verified struct {
	Queries *verified.Queries
	Router  *plan.Router
	Log     *slog.Logger
}

// A usableQuery is a verified query that can answer today.
type usableQuery struct {
	answer.VerifiedQuery
	db        *schema.Database
	statement string
}

// Answer implements Strategy.
func (s Verified) Answer(ctx context.Context, t *task.Task) (answer.Answer, bool) {
	started := time.Now()
	q, ok := s.choose(ctx, t, s.usable(ctx, t))
	if !ok {
		t.SkipDirect = t.SkipDirect || t.Tools.Approved.UsesTaughtTerm(t.Text)
		q, ok = s.reworded(ctx, t)
	}
	if !ok {
		return answer.Answer{}, false
	}
	why := "This question has a verified query on the database " + q.db.Name + ". "
	if english.QuestionKey(q.Question) != english.QuestionKey(t.Text) && !q.Private {
		why = fmt.Sprintf("This asks the same as %q, which has a verified query on the database %s. ", q.Question, q.db.Name)
	}
	p := plan.On(q.db, strings.TrimSpace(why+q.Reading()))
	s.Router.Report(t, p, started)
	// A statement that is refused may hold closed values, so it stays out of the trace.
	var result *tools.Result
	err := t.Tools.SQL.Check(ctx, q.db.Name, q.statement)
	if err == nil {
		result, err = t.Tools.RunSQL(ctx, tools.Statement{DB: q.db, SQL: q.statement, Question: t.Text, Source: answer.Verified})
	}
	if err != nil {
		a := compose.Failure(ctx, err)
		if failure, ok := errors.AsType[*sql.QueryError](err); ok && !failure.Refused() {
			a.Text += " It is the verified query " + q.ID + ", which someone should withdraw or replace."
		}
		return routed(a, p), true
	}
	result.Approval = &q.Approval
	request := t.DirectRequest(t.Text)
	for _, choice := range q.Choices {
		request.Choices[strings.ToLower(choice.Topic)] = choice.Option
	}
	describeAsDirect(result, request)
	return routed(compose.Results(result), p), true
}

// reworded finds a verified query whose question compiles to the very SQL that this
// one does. Where only the model can tell, it keeps the compiler from answering first.
func (s Verified) reworded(ctx context.Context, t *task.Task) (usableQuery, bool) {
	if t.ThinkHarder || t.Incomplete || t.SkipDirect || t.Tools.StoreFailed || len(t.Candidates()) == 0 {
		return usableQuery{}, false
	}
	db := t.Candidates()[0].DB
	similar := t.Tools.Approved.Similar(ctx, db, t.Text, true)
	if len(similar) == 0 {
		return usableQuery{}, false
	}
	asked, err := direct.Compile(db, t.DirectRequest(t.Text))
	if err != nil {
		return usableQuery{}, false
	}
	for _, e := range similar {
		approved, err := direct.Compile(db, direct.Request{Text: e.Question, Now: t.Now})
		switch {
		case err == nil && approved.SQL == asked.SQL && len(e.Choices) == 0:
			return usableQuery{e.VerifiedQuery, db, e.Statement}, true
		case err != nil && s.Router.HasModel && !e.Private && english.Uses(e.Question, t.Text) && !verified.Contradict(e.Question, t.Text):
			t.SkipDirect = true
		}
	}
	return usableQuery{}, false
}

// Covers reports whether the question, as it stands, has a verified query.
func (s Verified) Covers(ctx context.Context, t *task.Task) bool { return len(s.usable(ctx, t)) > 0 }

// choose leaves it to routing when several databases have a query.
func (s Verified) choose(ctx context.Context, t *task.Task, queries []usableQuery) (usableQuery, bool) {
	if len(queries) > 1 {
		parts := s.Router.Best(ctx, t).Parts
		queries = slices.DeleteFunc(queries, func(q usableQuery) bool {
			return len(parts) != 1 || parts[0].DB == nil || parts[0].DB.DB != q.db
		})
	}
	if len(queries) == 0 {
		return usableQuery{}, false
	}
	return queries[0], true
}

func (s Verified) usable(ctx context.Context, t *task.Task) (usable []usableQuery) {
	if t.ThinkHarder || t.Incomplete {
		return nil
	}
	started := time.Now()
	const unread = "I could not look for a verified query, so none was used."
	if t.Tools.StoreFailed {
		t.Trace.Warn(unread)
		return nil
	}
	queries, err := s.Queries.For(ctx, t.Text)
	if err != nil {
		s.Log.Warn("verified queries cannot be read", "error", err)
		t.Trace.Warn(unread)
	}
	for _, q := range queries {
		db, err := t.Tools.SQL.Named(q.Database)
		if err != nil || t.LeaveOut != nil && t.LeaveOut(q.Question) || contradicts(t.Choices, q.Choices) {
			continue
		}
		statement, err := s.Queries.Usable(ctx, q, t.Now)
		if err != nil {
			// The cause may name a table that is closed to the asker.
			s.Log.Info("a verified query is suspended", "id", q.ID, "cause", err)
			t.Trace.Warn("The verified query for this question was not used: it is suspended until someone approves it again.")
			continue
		}
		if t.Tools.Rights.MayHoldHiddenValues(ctx, db.Name, statement, t.Text) {
			t.Trace.Warn("The verified query for this question was not used: it holds values that may come from rows which are hidden from you.")
			continue
		}
		usable = append(usable, usableQuery{q, db, statement})
	}
	if len(queries) > 0 {
		t.Trace.Record(answer.Step{Name: "verified", Input: t.Text, Output: fmt.Sprintf("usable: %d of %d", len(usable), len(queries))}, started, nil)
	}
	return usable
}

// contradicts reports whether the asker settled a word otherwise than the approver did.
func contradicts(own, approved []answer.Choice) bool {
	return slices.ContainsFunc(approved, func(a answer.Choice) bool {
		return slices.ContainsFunc(own, func(o answer.Choice) bool {
			return strings.EqualFold(o.Topic, a.Topic) && !strings.EqualFold(o.Option, a.Option)
		})
	})
}
