package flowtest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"footnote/agent"
	"footnote/internal/access"
	"footnote/llm"
)

// An Agent answers from a script. Everyone may read the database "shop", and
// only admins "payroll".
type Agent struct {
	// Script, when set, answers every question instead.
	Script func(agent.Question) agent.Answer
	// Release lets one question that starts with "slowly" go on.
	Release chan struct{}

	mu    sync.Mutex
	asked []agent.Question
}

// Asked returns the questions so far.
func (a *Agent) Asked() []agent.Question {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.asked)
}

// Ask implements adapters.Agent.
func (a *Agent) Ask(ctx context.Context, q agent.Question) agent.Answer {
	a.mu.Lock()
	a.asked = append(a.asked, q)
	id := answerID(len(a.asked))
	a.mu.Unlock()
	if strings.HasPrefix(q.Text, "slowly") {
		q.Progress("Running a query")
		select {
		case <-a.Release:
		case <-ctx.Done():
			return agent.Answer{ID: "cancelled", Outcome: agent.Failed, Text: "The question was cancelled."}
		}
	}
	if rest, ok := strings.CutPrefix(q.Text, "and "); ok && len(q.History) > 0 {
		q.Text = strings.TrimPrefix(q.History[len(q.History)-1].Question, "slowly ") + " " + strings.TrimSuffix(rest, "?")
	}
	script := a.Script
	if script == nil {
		script = usual
	}
	answer := script(q)
	if q.NoModel && answer.Usage.InputTokens > 0 {
		answer = agent.Answer{Outcome: agent.NeedsModel}
	}
	answer.ID, answer.Question = id, q.Text
	return answer
}

func answerID(n int) agent.AnswerID { return agent.AnswerID(fmt.Sprintf("%026d", n)) }

func usual(q agent.Question) agent.Answer {
	has := func(word string) bool { return strings.Contains(q.Text, word) }
	switch {
	case has("salaries") && !q.Who.IsAdmin():
		return agent.Answer{Outcome: agent.Refused, Route: agent.RouteNone, Text: "That is closed to your role."}
	case has("lobby"):
		return agent.Answer{Outcome: agent.NoData, Route: agent.RouteNone, Text: "That is not in the data.", Suggestions: []string{"sales by genre"}}
	case has("quota"):
		return agent.Answer{Outcome: agent.Failed, Route: agent.RouteSQL, Text: "The model's quota is used up."}
	case has("panic"):
		panic("on purpose")
	case has("report"):
		return agent.Answer{
			Outcome: agent.Answered, Route: agent.RouteDocs, Text: "The market grew 4.8% [1] and streaming led [2].",
			Citations: []agent.Citation{
				{N: 1, Source: "reports", Document: "market.pdf", Page: 2, Quote: "Revenue grew 4.8%.", URL: "https://example.com/market.pdf"},
				{N: 2, Source: "reports", Document: "market.pdf", Page: 9, Quote: "Streaming was 69% of it."},
			},
		}
	}
	answer := sales(q)
	switch {
	case has("salaries"):
		answer.Text, answer.Queries[0].Database = "Payroll came to $1,000,000.00 [1] for "+q.Text+".", "payroll"
	case has("suppliers"):
		answer.Text, answer.Queries[0] = "There are 60 suppliers [1].", listing(answer.Queries[0], 60)
	case has("essay"):
		answer.Text = "It begins. " + strings.Repeat("Words go on & on. ", 500) + "It ends [1]."
	}
	for _, topic := range []string{"best", "recent", "large"} {
		if !has(topic) {
			continue
		}
		switch i := slices.IndexFunc(q.Choices, func(c agent.Choice) bool { return c.Topic == topic }); {
		case i >= 0:
			answer.Choices = append(answer.Choices, q.Choices[i])
			answer.Text += fmt.Sprintf(" Read %s as %s.", topic, q.Choices[i].Option)
		case q.Assume:
			answer.Warnings = append(answer.Warnings, "I assumed that "+topic+" means by spend.")
		default:
			return agent.Answer{Outcome: agent.Clarify, Text: "What does " + topic + " mean?", Topic: topic, Options: []string{"by spend", "by orders"}}
		}
	}
	return answer
}

func sales(q agent.Question) agent.Answer {
	answer := agent.Answer{
		Outcome: agent.Answered, Route: agent.RouteSQL, Text: "Rock leads " + q.Text + " [1].", Why: "it names a table of shop",
		Trace: []agent.Step{{Name: "route"}, {Name: "sql", Input: "SELECT secret", Error: "no such column: secret"}},
		Queries: []agent.Query{{
			N: 1, Database: "shop", Source: agent.Direct, SQL: "SELECT genre FROM sales", Counted: "all sales of 2019", RowCount: 2,
			Columns: []string{"genre", "year", "revenue", "share"}, Formats: []string{"", "plain", "money:USD", "ratio"},
			Rows: [][]any{{"Rock", int64(2019), 1826.65, 0.827}, {"Latin", int64(2019), 382.1, 0.173}},
		}},
	}
	if q.ThinkHarder || strings.Contains(q.Text, "costly") {
		answer.Text, answer.Queries[0].Source = "The model says: "+answer.Text, agent.ByModel
		answer.Usage = llm.Usage{ModelCalls: 1, InputTokens: 900, OutputTokens: 100, CostUSD: 0.0002}
	}
	return answer
}

func listing(q agent.Query, rows int) agent.Query {
	q.Columns, q.Formats, q.Rows, q.RowCount = []string{"supplier"}, nil, nil, rows
	for n := range rows {
		q.Rows = append(q.Rows, []any{fmt.Sprint("Supplier ", n+1)})
	}
	return q
}

// Sources implements adapters.Agent.
func (*Agent) Sources(_ context.Context, who access.Principal) []agent.Source {
	sources := []agent.Source{
		{Name: "shop", Kind: agent.RouteSQL, Contents: []string{"sales", "suppliers"}, Examples: []string{"sales by genre"}},
		{Name: "reports", Kind: agent.RouteDocs, Contents: []string{"market.pdf"}},
	}
	if who.IsAdmin() {
		sources = append(sources, agent.Source{Name: "payroll", Kind: agent.RouteSQL, Contents: []string{"salaries"}})
	}
	return sources
}

// Export implements adapters.Agent. There are always more rows than the cap.
func (*Agent) Export(_ context.Context, who access.Principal, q agent.Query, maxRows int) (agent.Query, error) {
	if q.Database == "payroll" && !who.IsAdmin() {
		return q, errors.New("payroll is closed to your role")
	}
	q = listing(q, maxRows)
	q.Rows[0][0], q.Truncated = "=1+1", true
	return q, nil
}

// MayRead implements adapters.Agent.
func (*Agent) MayRead(_ context.Context, who access.Principal, answer agent.Answer) bool {
	return who.IsAdmin() || !slices.ContainsFunc(answer.Queries, func(q agent.Query) bool { return q.Database == "payroll" })
}

// Vet implements adapters.Agent.
func (*Agent) Vet(_ context.Context, who access.Principal, q agent.VerifiedQuery) (agent.VerifiedQuery, error) {
	if q.Database == "payroll" && !who.IsAdmin() {
		return q, errors.New("payroll is closed to your role")
	}
	return q, nil
}

// Suspensions implements adapters.Agent.
func (*Agent) Suspensions(context.Context, []agent.VerifiedQuery) map[string]string { return nil }
