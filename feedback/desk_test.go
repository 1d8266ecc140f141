package feedback_test

import (
	stdsql "database/sql"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"footnote/agent"
	"footnote/feedback"
	"footnote/internal/access"
	"footnote/llm"
	"footnote/llm/llmtest"
	"footnote/sql"
	"footnote/sql/sqlite"
)

var (
	admin   = access.Admin("test:admin")
	analyst = access.Analyst("test:analyst")
)

const shopScript = `
CREATE TABLE sales (id INTEGER PRIMARY KEY, region TEXT, amount INTEGER, refund INTEGER, sold_on DATE);
INSERT INTO sales VALUES (1, 'North', 10, 1, '2024-02-01'), (2, 'North', 20, 2, '2026-02-10'), (3, 'South', 40, 4, '2026-03-01');
CREATE TABLE staff (id INTEGER PRIMARY KEY, region TEXT, salary INTEGER);
INSERT INTO staff VALUES (1, 'North', 51234);`

// A team has a real agent and store, a clock, and a model that writes the SQL in writes.
type team struct {
	testing.TB
	feedback.Desk
	open   opener
	shop   string
	now    time.Time
	model  *llmtest.Model
	writes string
}

func newTeam(t testing.TB) *team {
	m := &team{TB: t, open: onSQLite(t), shop: filepath.Join(t.TempDir(), "shop.sqlite"), now: noon, writes: "SELECT sum(refund) FROM sales"}
	m.model = llmtest.Func(func(llm.Request) (string, error) { return m.writes, nil })
	m.alter(shopScript)
	m.Desk = m.replica()
	return m
}

func (m *team) alter(script string) {
	db, err := stdsql.Open("sqlite", m.shop+"?_pragma=busy_timeout(60000)")
	must(m, err)
	_, err = db.ExecContext(m.Context(), script)
	must(m, errors.Join(err, db.Close()))
}

func (m *team) replica() feedback.Desk {
	engine, err := sqlite.Open(m.shop)
	must(m, err)
	db, store := sql.New("shop", engine, sql.Options{Logger: slog.New(slog.DiscardHandler)}), m.open()
	m.Cleanup(func() { db.Close() })
	bot, err := agent.New(agent.Options{
		Databases: []agent.Database{{DB: db}}, Model: m.model, Approvals: store, Router: agent.RouterOptions{LocalOnly: true}, Now: func() time.Time { return m.now },
	})
	must(m, err)
	return feedback.Desk{Store: store, Agent: bot}
}

func (m *team) put(q agent.Question, private bool) agent.Answer {
	a := m.Agent.Ask(m.Context(), q)
	must(m, m.Store.Save(m.Context(), feedback.Entry{Answer: a, Asker: q.Who.ID, Private: private, At: m.now}))
	return a
}

func (m *team) ask(text string) agent.Answer {
	return m.put(agent.Question{Text: text, Who: analyst, Database: "shop"}, false)
}

func (m *team) approve(a agent.Answer) feedback.Verified {
	m.Helper()
	v, err := m.Approve(m.Context(), admin, a.ID)
	must(m, err)
	return v
}

func (m *team) teach(question, statement string) feedback.Verified {
	m.Helper()
	return m.approve(m.put(agent.Question{Text: question, SQL: statement, Who: admin}, false))
}

// prompt returns what the model is shown for a question.
func (m *team) prompt(q agent.Question) string {
	q.ThinkHarder, q.Database = true, "shop"
	m.Agent.Ask(m.Context(), q)
	requests := m.model.Requests()
	return llmtest.Prompt(requests[len(requests)-1])
}

// gist gives an answer's source and rows, or else its outcome.
func gist(a agent.Answer) string {
	if len(a.Queries) == 0 {
		return string(a.Outcome)
	}
	return fmt.Sprint(a.Queries[0].Source, " ", a.Queries[0].Rows)
}

const takings, net = "What were the net takings of our sales?", "SELECT sum(amount - refund) FROM sales"

func TestNothingIsLearnedWithoutAPin(t *testing.T) {
	m := newTeam(t)
	first := m.ask(takings)
	same(t, "unrated", gist(m.ask(takings)), "model [[7]]")
	must(t, m.Rate(t.Context(), admin, first.ID, feedback.Up, ""))
	fixed, err := m.Correct(t.Context(), admin, first.ID, net)
	same(t, "correction", []any{gist(fixed), fixed.Usage.ModelCalls, err}, "[correction [[63]] 0 <nil>]")
	_, err = m.Approve(t.Context(), analyst, fixed.ID)
	same(t, "an analyst's pin", err, "Only a role with verify may approve or withdraw a query.")

	m.writes = "SELECT 1 FROM sales LIMIT 1"
	same(t, "rated and corrected", gist(m.ask(takings)), "model [[1]]")
	if prompt := m.prompt(agent.Question{Text: takings, Who: admin}); strings.Contains(prompt, "sum(") {
		t.Errorf("an example was learned:\n%s", prompt)
	}
}

func TestAnApprovedFollowUpIsKeptUnderItsWholeQuestion(t *testing.T) {
	m := newTeam(t)
	first := m.ask("Total amount by region")
	v := m.approve(m.put(agent.Question{Text: "only 2024", Who: analyst, History: []agent.Turn{first.Turn()}}, false))
	same(t, "the first question", gist(m.ask("Total amount by region")), gist(first))
	whole := m.ask(v.Question)
	same(t, "the whole question", gist(whole), "verified [[North 10]]")
	same(t, "its wording", whole.Text, m.put(agent.Question{Text: v.Question, Who: analyst, LeaveOut: func(string) bool { return true }}, false).Text)
	if strings.HasPrefix(gist(m.ask("only 2024")), "verified") {
		t.Error("the fragment was approved")
	}
}

func TestOnlyTheFixIsUsedOnEveryReplica(t *testing.T) {
	m := newTeam(t)
	wrong, first := m.approve(m.ask(takings)), m.Desk
	m.Desk = m.replica()
	rested := m.ask(takings)
	same(t, "approved", gist(rested), "verified [[7]]")
	m.prompt(agent.Question{Text: "Net takings by region", Who: analyst})

	_, err := first.Withdraw(t.Context(), admin, wrong.ID)
	must(t, err)
	same(t, "withdrawn", gist(m.ask(takings)), "model [[7]]")
	entry, err := m.Entry(t.Context(), analyst, rested.ID)
	same(t, "marked", []any{entry.Withdrawn, err}, "[true <nil>]")

	m.teach(takings, net)
	same(t, "fixed", gist(m.ask(takings)), "verified [[63]]")
	if prompt := m.prompt(agent.Question{Text: "Net takings by region", Who: analyst}); strings.Contains(prompt, "sum(refund)") || !strings.Contains(prompt, net) {
		t.Errorf("the examples are wrong:\n%s", prompt)
	}
}

func TestOnlyTheSameQuestionRunsAfreshWithNoModel(t *testing.T) {
	m := newTeam(t)
	m.teach("Compare the top 2 takings in 2026", "SELECT amount FROM sales WHERE sold_on >= '2026-01-01' ORDER BY 1 DESC LIMIT 2")
	m.teach("Takings", net)
	m.alter("INSERT INTO sales VALUES (4, 'West', 80, 0, '2026-03-02')")
	got := m.ask("Hi, could you please  COMPARE the top 2 takings in 2026? Thanks!")
	same(t, "the same question", []any{gist(got), got.Queries[0].Approval.By}, "[verified [[80] [40]] test:admin]")
	same(t, "a short one in a thread", gist(m.put(agent.Question{Text: "takings?", Who: analyst, History: []agent.Turn{got.Turn()}}, false)), "verified [[143]]")
	same(t, "model calls", len(m.model.Requests()), 0)
	for _, other := range []string{"Compare the top 3 takings in 2026", "Compare the top 2 takings in 2025"} {
		if strings.HasPrefix(gist(m.ask(other)), "verified") {
			t.Errorf("%q is not the approved question", other)
		}
	}
}

func TestLastMonthMovesOn(t *testing.T) {
	m := newTeam(t)
	m.teach("Takings last month", "SELECT sum(amount) FROM sales WHERE sold_on >= '2026-02-01' AND sold_on < '2026-03-01'")
	same(t, "in March", gist(m.ask("takings last month")), "verified [[20]]")
	m.now = m.now.AddDate(0, 1, 3)
	got := m.ask("takings last month")
	same(t, "in April", []any{gist(got), strings.Contains(got.Queries[0].Counted, "2026-04-01")}, "[verified [[40]] true]")
	if prompt := m.prompt(agent.Question{Text: "Takings by region last month", Who: analyst}); strings.Contains(prompt, "'2026-02-01'") || !strings.Contains(prompt, "sold_on < '2026-04-01'") {
		t.Errorf("the example is stale:\n%s", prompt)
	}
	frozen := m.put(agent.Question{Text: "Takings two months ago", SQL: "SELECT sum(amount) FROM sales WHERE sold_on LIKE '2026-02%'", Who: admin}, false)
	if _, err := m.Approve(t.Context(), admin, frozen.ID); err == nil || !strings.Contains(err.Error(), "2026-02, which would go stale") {
		t.Errorf("a frozen date: %v", err)
	}
}

func TestRightsAreTheReaders(t *testing.T) {
	m := newTeam(t)
	m.teach("Wage bill of the staff", "SELECT sum(salary) + 1 FROM staff")
	secret := m.put(agent.Question{Text: "Wage bill if we close North", SQL: "SELECT count(*) + 2 FROM staff", Who: admin}, true)
	m.approve(secret)
	same(t, "a verified query", gist(m.ask("Wage bill of the staff")), "refused")
	for statement, want := range map[string]string{"SELECT salary FROM staff": "refused", "DELETE FROM sales": "refused", "SELECT nothing FROM sales": "failed"} {
		got, err := m.Correct(t.Context(), analyst, m.ask(takings).ID, statement)
		same(t, statement, []any{gist(got), err}, []any{want, nil})
	}
	same(t, "rating a private answer", m.Rate(t.Context(), analyst, secret.ID, feedback.Up, ""), feedback.ErrNotFound)
	listed, err := m.Verified(t.Context(), analyst)
	same(t, "listed", []any{listed, err}, "[[] <nil>]")

	examples := func(q agent.Question) []bool {
		q.Text = "Wage bill of the staff in North"
		prompt := m.prompt(q)
		return []bool{strings.Contains(prompt, "+ 1"), strings.Contains(prompt, "+ 2")}
	}
	same(t, "an admin's examples", examples(agent.Question{Who: admin}), "[true false]")
	same(t, "before analysts", examples(agent.Question{Who: admin.Before(access.Role{Name: "analyst"})}), "[false false]")
	same(t, "left out", examples(agent.Question{Who: admin, LeaveOut: func(string) bool { return true }}), "[false false]")
}

func TestFlagsAndSuspensionLastUntilReapproval(t *testing.T) {
	m := newTeam(t)
	v := m.teach(takings, net)
	health := func() []any {
		all, err := m.Verified(t.Context(), admin)
		must(t, err)
		return []any{all[0].Flags, all[0].Suspended, gist(m.ask(takings))}
	}
	must(t, m.Rate(t.Context(), analyst, m.ask(takings).ID, feedback.Down, "too low"))
	m.alter("ALTER TABLE staff ADD COLUMN desk TEXT")
	same(t, "flagged", health(), "[1  verified [[63]]]")
	m.alter("ALTER TABLE sales ADD COLUMN voided BOOLEAN")
	m.Desk = m.replica()
	same(t, "a column that it does not read", health(), "[1  verified [[63]]]")
	m.alter("ALTER TABLE sales RENAME COLUMN amount TO gross; ALTER TABLE sales ADD COLUMN amount TEXT; UPDATE sales SET amount = gross")
	m.Desk = m.replica()
	same(t, "suspended", health(), "[1 the table sales has changed since it was approved model [[7]]]")
	_, err := m.Reapprove(t.Context(), admin, v.ID)
	same(t, "approved again", append(health(), err), "[0  verified [[63]] <nil>]")
}

func TestQueriesTravelAsYAML(t *testing.T) {
	from, to := newTeam(t), newTeam(t)
	from.teach("Takings: last month?", "SELECT sum(amount) -- gross\nFROM sales\nWHERE sold_on BETWEEN '2026-02-01' AND '2026-02-28'")
	all, err := from.Verified(t.Context(), admin)
	must(t, err)
	var file strings.Builder
	must(t, feedback.WriteYAML(&file, all))

	to.now = noon.AddDate(0, 1, 0)
	for text, want := range map[string]string{
		file.String() + "  - {question: Staff, database: shop, sql: DROP TABLE staff}":              `line 11, "Staff"`,
		file.String() + "  - {question: 'takings: last month', database: shop, sql: SELECT date()}": "the question of line 3 again",
		"queries: [{question: Staff, database: shopp, sql: SELECT 1}]":                              `did you mean "shop"`,
		"version: 2\nnovelty: true": "version 2", "querys: []": "queries", "": `no "queries"`,
	} {
		if _, err := to.Import(t.Context(), admin, text, time.UTC); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q, for:\n%s", err, want, text)
		}
	}
	all, err = to.Verified(t.Context(), admin)
	same(t, "after the refusals", []any{all, err}, "[[] <nil>]")
	for range 2 {
		n, err := to.Import(t.Context(), admin, file.String(), time.UTC)
		same(t, "imported", []any{n, err, gist(to.ask("takings: last month"))}, "[1 <nil> verified [[40]]]")
	}
}

// BenchmarkAmongVerified asks whole questions, with a model that takes no time.
func BenchmarkAmongVerified(b *testing.B) {
	for _, size := range []int{1, 10_000} {
		m := newTeam(b)
		q := m.teach(takings, net).VerifiedQuery
		q.ID = ""
		for n := range size - 1 {
			q.Question = fmt.Sprintf("What were the net takings of our sales in shop%d for line%d?", n%100, n/100)
			_, err := m.Store.Approve(b.Context(), q, feedback.Pin{})
			must(b, err)
		}
		for _, c := range [][2]string{{"verified", takings}, {"direct", "Total amount by region"}, {"model", "What were the net takings of our sales in shop7?"}} {
			b.Run(fmt.Sprint(c[0], "/", size), func(b *testing.B) {
				same(b, "source", m.ask(c[1]).Queries[0].Source, c[0])
				for b.Loop() {
					m.Agent.Ask(b.Context(), agent.Question{Text: c[1], Who: analyst, Database: "shop"})
				}
			})
		}
	}
}

func TestACorrectionRunsWhereAllOfTheQueriesRan(t *testing.T) {
	entry := feedback.Entry{Answer: agent.Answer{Queries: []agent.Query{{Database: "shop"}, {Database: "shop"}}}}
	same(t, "one database", entry.Correction("SELECT 1").Database, "shop")
	entry.Answer.Queries[1].Database = "payroll"
	same(t, "two databases", entry.Correction("SELECT 1").Database, "")
}
