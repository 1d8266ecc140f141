package agent

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"footnote/internal/access"
	"footnote/llm/llmtest"
	"footnote/rag"
	"footnote/rag/ragtest"
)

func TestAnUnansweredQuestionIsDiagnosed(t *testing.T) {
	dir := t.TempDir()
	path := createDatabase(t, filepath.Join(dir, "firm.sqlite"), `
		CREATE TABLE sales (id INTEGER PRIMARY KEY, region TEXT, amount INTEGER, refund INTEGER, sold_on DATE);
		INSERT INTO sales VALUES (1, 'North', 10, 1, '2025-02-01'), (2, 'South', 20, 2, '2025-03-01');
		CREATE TABLE staff (id INTEGER PRIMARY KEY, salary INTEGER);
		CREATE TABLE lawsuits (id INTEGER PRIMARY KEY, damages INTEGER);`)
	catalog := filepath.Join(dir, "firm.yaml")
	if err := os.WriteFile(catalog, []byte("version: 1\nmetrics: {markup: {sql: SUM(sales.amount)}}\nglossary: {churn: A refund of all.}"), 0o600); err != nil {
		t.Fatal(err)
	}
	lawsuits, _ := access.ParsePattern("firm.lawsuits")
	clerk := access.As("test:clerk", access.Role{Name: "clerk", Deny: []access.Pattern{lawsuits}})
	documents := func(files map[string]string, roles ...string) *rag.Library {
		return ragtest.Open(t, rag.Options{Sources: []rag.Source{{Name: "notes", Path: ragtest.Folder(t, files), Roles: roles}}})
	}
	handbook := map[string]string{"handbook.txt": "Visitors park their bicycles behind the canteen."}
	unsure := llmtest.Script(`{"kind": "no_data"}`)
	var (
		bare        = startBot(t, Options{Databases: []Database{openDatabase(t, path, "")}})
		taught      = startBot(t, Options{Databases: []Database{openDatabase(t, path, catalog)}, Library: documents(handbook)})
		secret      = startBot(t, Options{Databases: []Database{openDatabase(t, path, "")}, Library: documents(handbook, access.AdminRole)})
		model       = startBot(t, Options{Databases: []Database{openDatabase(t, path, "")}, Model: unsure})
		taughtModel = startBot(t, Options{Databases: []Database{openDatabase(t, path, catalog)}, Model: unsure})
	)
	for _, c := range []struct {
		question  string
		then, now bot
		reviewer  access.Principal
		want      string
	}{
		{"What is the net promoter score in March?", bare, bare, admin, "missing [net promoter score]"},
		{"Total markup by region", bare, bare, admin, "needs_model [markup]"},
		{"Total markup by region", bare, taught, admin, " []"},
		{"Why did markup fall in March?", bare, taught, admin, " []"},
		{"Which region had more revenue than North?", bare, bare, admin, "needs_model [revenue]"},
		{"What does churn mean?", bare, taught, admin, " []"},
		{"What is the churn by region?", bare, taught, admin, "needs_model [churn]"},
		{"What is the churn by region?", bare, model, admin, " []"},
		{"What is the churn by region?", model, model, admin, "missing [churn]"},
		{"What is the churn by region?", model, taughtModel, admin, " []"},
		{"What is the churn by cohort?", model, taughtModel, admin, "missing [cohort]"},
		{"How many lawsuits are there?", model, model, admin, "denied [lawsuits]"},
		{"How many lawsuits are there?", model, model, clerk, "missing [lawsuits]"},
		{"What is the average salary of staff?", bare, bare, admin, "denied [salary]"},
		{"Delete all sales", bare, bare, admin, " []"},
		{"Where do visitors park bicycles?", bare, taught, admin, " []"},
		{"Where do visitors park bicycles?", secret, secret, admin, "denied [visitors park bicycles]"},
		{"Where do visitors park bicycles?", secret, secret, analyst, "missing [visitors park bicycles]"},
	} {
		q := Question{Text: c.question, Who: clerk}
		earlier := c.then.put(q).Answer
		d := c.now.Diagnoser(t.Context(), c.reviewer)(q, earlier)
		same(t, fmt.Sprintf("%s (%s) for %s", c.question, earlier.Outcome, c.reviewer.ID), fmt.Sprint(d.Cause, " ", d.Missing), c.want)
	}
}
