package eval

import (
	"context"
	stdsql "database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"footnote/agent"
	"footnote/llm"
	"footnote/llm/llmtest"
)

const countCustomers = "SELECT COUNT(*) FROM customers"

func TestRunReportsEachKindOfCase(t *testing.T) {
	r, _ := demoRunner(t, agent.Options{})
	listed := sqlCase("List the titles of all tracks", "SELECT title FROM tracks") // more rows than an answer holds
	listed.Tables, listed.Tier = []string{"Tracks"}, "long"
	results := must(r.Run(t.Context(), []Case{
		listed,
		sqlCase("How many customers are there?", countCustomers+" WHERE city = 'Lyon'"),
		sqlCase("How many albums are there?", "SELECT nothing FROM nowhere"),
		sqlCase("Which customers ordered twice on one day?", countCustomers),
		{Question: "How tall are the giraffes?", Route: unanswerable},
		{Question: "Who are our best artists?", Route: wantClarify},
	}))
	s := Summarize(results).Summaries[0]
	if got := verdicts(results); got != "right wrong broken missed right right" {
		t.Errorf("verdicts: %s", got)
	}
	if s.Accuracy != (Share{3, 5}) || s.ConfidentlyWrong != (Share{1, 5}) || s.DirectRight != (Share{1, 2}) || s.AllTablesShown != (Share{1, 1}) ||
		s.Rejected != (Share{1, 1}) || s.Tiers[0] != (Tier{"long", Share{1, 1}}) {
		t.Errorf("%+v", s)
	}
	if _, err := r.Run(t.Context(), []Case{{ID: "q7", Question: "?", Route: wantSQL, Database: "shop"}}); err == nil || !strings.Contains(err.Error(), "q7 needs the database shop") {
		t.Errorf("a missing database: %v", err)
	}
}

func TestRivalsShareTheModelAndTheGuard(t *testing.T) {
	other := filepath.Join(t.TempDir(), "zoo.sqlite")
	change(t, other, "CREATE TABLE giraffes (height REAL)")
	cases := []Case{{Question: "How many customers are there?", Route: wantSQL, Database: "store", GoldSQL: []string{countCustomers}}}
	for _, c := range []struct {
		rival     Contestant
		statement string
		want      string
		calls     int
		seesZoo   bool
	}{
		{Standard, countCustomers, "right right", 1, true},
		{Standard, "SELECT nothing FROM customers", "right missed", 3, true},
		{Plain, "SELECT nothing FROM customers", "right missed", 1, false},
		{Plain, "WITH x AS (SELECT 1) DELETE FROM customers", "right missed", 1, false},
	} {
		model := writes(c.statement)
		r, _ := demoRunner(t, agent.Options{Model: model, Databases: []agent.Database{openDatabase(t, "zoo", other)}})
		r.Rival = c.rival
		results := must(r.Run(t.Context(), cases))
		prompt := llmtest.Prompt(model.Requests()[0])
		if verdicts(results) != c.want || len(model.Requests()) != c.calls || strings.Contains(prompt, "giraffes") != c.seesZoo || !strings.Contains(prompt, "order_items") {
			t.Errorf("%+v: %s after %d calls, with the prompt\n%s", c, verdicts(results), len(model.Requests()), prompt)
		}
		if duel := Summarize(results).Duel; duel.OnlyRouted != strings.Count(c.want, "missed") || duel.OnlyRival != 0 {
			t.Errorf("%+v: %+v", c, duel)
		}
	}
}

func change(t *testing.T, path, statement string) {
	db := must(stdsql.Open("sqlite", path))
	defer db.Close()
	must(db.ExecContext(t.Context(), statement))
}

func numberedCases(n int) (cases []Case) {
	for i := range n {
		cases = append(cases, sqlCase(fmt.Sprintf("How many customers, take %d?", i), countCustomers))
	}
	return cases
}

// runSaved runs cases as a command would, on the journal at path.
func runSaved(ctx context.Context, r Runner, path string, cases []Case, after func(done int)) ([]Result, error) {
	journal := must(OpenJournal(path, "a test"))
	defer journal.Close()
	r.Earlier, r.Progress = journal.Results, func(result Result, done, _ int) error {
		after(done)
		return journal.Save(result)
	}
	return r.Run(ctx, cases)
}

func TestAStoppedRunGoesOnWhereItWas(t *testing.T) {
	model := writes(countCustomers)
	r, _ := demoRunner(t, agent.Options{Model: model, NoDirect: true})
	r.Parallel = 1
	path, cases := filepath.Join(t.TempDir(), "run.jsonl"), numberedCases(5)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	results, err := runSaved(ctx, r, path, cases, func(done int) {
		if done == 3 {
			stop()
		}
	})
	if len(results) != 3 || !errors.Is(err, context.Canceled) {
		t.Fatalf("%d results, %v", len(results), err)
	}
	// A crash leaves the last line half written.
	if err := os.Truncate(path, must(os.Stat(path)).Size()-20); err != nil {
		t.Fatal(err)
	}
	before := len(model.Requests())
	results = must(runSaved(t.Context(), r, path, cases, func(int) {}))
	if asked := len(model.Requests()) - before; asked != 3 || verdicts(results) != "right right right right right" {
		t.Errorf("%d more calls gave %s", asked, verdicts(results))
	}
	size := must(os.Stat(path)).Size()
	must(runSaved(t.Context(), r, path, cases, func(int) {}))
	if must(os.Stat(path)).Size() != size {
		t.Error("a finished run grew when it was repeated")
	}
}

func TestASavedRunIsGradedAgain(t *testing.T) {
	model := writes(countCustomers)
	r, database := demoRunner(t, agent.Options{Model: model, NoDirect: true})
	path, cases := filepath.Join(t.TempDir(), "run.jsonl"), numberedCases(1)
	regrade := func(gold string, refresh bool) string {
		r.Refresh, cases[0].GoldSQL = refresh, []string{gold}
		return verdicts(must(runSaved(t.Context(), r, path, cases, func(int) {})))
	}
	const withoutOslo = countCustomers + " WHERE city <> 'Oslo'"
	got := []string{regrade("SELECT COUNT(*) FROM albums", false), regrade(withoutOslo, false)}
	change(t, database, "UPDATE customers SET city = 'Oslo' WHERE id = 1")
	got = append(got, regrade(withoutOslo, false), regrade(withoutOslo, true))
	if !slices.Equal(got, []string{"wrong", "right", "right", "wrong"}) || len(model.Requests()) != 1 {
		t.Errorf("%v, after %d calls", got, len(model.Requests()))
	}
}

func TestAJournalLeavesOtherFilesAlone(t *testing.T) {
	for content, want := range map[string]string{
		`{"question": "How many?"}` + "\n": "not a saved run",
		"notes":                            "not a saved run",
		`{"footnote_run": 2}` + "\n":       "format 2",
		`{"footnote_run": 1}` + "\n{\n":    "line 2",
	} {
		path := filepath.Join(t.TempDir(), "file")
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := OpenJournal(path, ""); err == nil || !strings.Contains(err.Error(), want) || string(must(os.ReadFile(path))) != content {
			t.Errorf("%q: %v", content, err)
		}
	}
}

func TestOutagesAreCountedApartAndAskedAgain(t *testing.T) {
	down := true
	model := llmtest.Func(func(llm.Request) (string, error) {
		if down {
			return "", &llm.Error{Fault: llm.Unavailable, Advice: "The model is down."}
		}
		return countCustomers, nil
	})
	r, _ := demoRunner(t, agent.Options{Model: model, NoDirect: true})
	cases := numberedCases(3 * mostOutages)
	results, err := r.Run(t.Context(), cases)
	s := Summarize(results).Summaries[0]
	if err == nil || len(results) > 2*mostOutages || s.Accuracy.Of != 0 || s.Verdicts[Outage] != len(results) {
		t.Fatalf("%v: %+v", err, s)
	}
	down, r.Earlier = false, results
	if s := Summarize(must(r.Run(t.Context(), cases))).Summaries[0]; s.Accuracy != (Share{len(cases), len(cases)}) {
		t.Errorf("%+v", s)
	}
}

func TestTextStaysTextInReports(t *testing.T) {
	const hostile = "<img src=x onerror=alert(1)>\x1b[2J"
	answer := agent.Answer{Text: hostile, Queries: []agent.Query{{SQL: hostile, Columns: []string{hostile}, Rows: [][]any{{hostile}}}}}
	report := Summarize([]Result{{Case: Case{ID: hostile, Question: hostile, Tier: hostile}, Contestant: Routed, Answer: answer, Grade: Grade{Verdict: Review, Note: hostile}}})
	var page, terminal strings.Builder
	if err := errors.Join(report.WriteHTML(&page), report.Print(&terminal)); err != nil {
		t.Fatal(err)
	}
	if strings.Contains(page.String(), "<img") || strings.Count(page.String(), "&lt;img") < 7 || strings.Contains(page.String(), "ZgotmplZ") {
		t.Errorf("the page:\n%s", &page)
	}
	if strings.Contains(terminal.String(), "\x1b") || !strings.Contains(terminal.String(), "for review") {
		t.Errorf("the terminal:\n%s", &terminal)
	}
}
