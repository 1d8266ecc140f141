package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func (f folder) expect(status int, says string, args ...string) {
	f.Helper()
	if got, out, errs := f.run("", args...); got != status || !strings.Contains(out+errs, says) {
		f.Errorf("%v: status %d, want %d and %q\n%s%s", args, got, status, says, out, errs)
	}
}

func (f folder) write(name, text string) string {
	path := filepath.Join(f.dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		f.Fatal(err)
	}
	return path
}

func TestTheDemoSuiteRunsWithNoKey(t *testing.T) {
	f := newFolder(t, "")
	saved, page := filepath.Join(f.dir, "run.jsonl"), filepath.Join(f.dir, "report.html")
	f.expect(0, "of 24", "eval", "--tier", "easy", "--run", saved, "--html", page, "--fail-under", "10")
	f.expect(1, "under 100%", "eval", "--run", saved, "--regrade", "--refresh", "--fail-under", "100")
	f.expect(1, "name another file", "eval", "--run", saved, "--role", "analyst")
	f.expect(1, "needs a language model", "eval", "--compare")
	f.expect(2, "percentage", "eval", "--fail-under", "0.8")
	if html, err := os.ReadFile(page); err != nil || strings.Count(string(html), "<details>") != 24 {
		t.Errorf("the page does not hold every question: %v", err)
	}
}

func TestThePageReplacesOnlyAPage(t *testing.T) {
	f := newFolder(t, "")
	const text = `{"question": "How many customers are there?", "route": "sql", "gold_sql": ["SELECT count(*) FROM customers"]}`
	cases, page := f.write("cases.jsonl", text), filepath.Join(f.dir, "report.html")
	f.expect(2, "is not a page", "eval", "--html", cases)
	f.expect(2, "is not a page", "eval", cases, "--html", f.dir)
	f.expect(2, "no such folder", "eval", cases, "--html", filepath.Join(f.dir, "absent", "report.html"))
	f.expect(2, "the same file", "eval", cases, "--html", page, "--run", f.dir+"/./report.html")
	for range 2 {
		f.expect(0, "1 of 1", "eval", cases, "--html", page)
	}
}

func TestTiersAndSplitsChooseCases(t *testing.T) {
	f := newFolder(t, "")
	const unanswerable = `{"question": "What is the weather?", "route": "unanswerable"}`
	cases := f.write("cases.jsonl", unanswerable+`
		{"question": "How many customers are there?", "route": "sql", "split": "dev", "gold_sql": ["SELECT count(*) FROM customers"]}`)
	f.expect(0, `"accuracy":{"met":1,"of":1,`, "eval", "--json", cases, "--tier", "sql")
	f.expect(0, `"accuracy":{"met":2,"of":2,`, "eval", "--json", cases, "--split", "dev")
	f.expect(1, `the tiers are ["sql" "unanswerable"]`, "eval", cases, "--tier", "easy")
	f.expect(1, `the splits are ["dev"]`, "eval", cases, "--split", "dve", "--fail-under", "90")
	f.expect(0, "1 of 1", "eval", f.write("none.jsonl", unanswerable), "--split", "dev")
}

func TestVerifiedQueriesDoNotAnswerTheirOwnCases(t *testing.T) {
	s := newSchool(t, "") // its model is always wrong
	const right = "SELECT sum(amount - refund) FROM sales"
	s.expect(0, "", "feedback", "verified", "import", s.write("verified.yaml", fmt.Sprintf("version: 1\nqueries: [{question: %q, database: shop, sql: %q}]", netQuestion, right)))
	if got := s.ask(netQuestion); got.Queries[0].SQL != right {
		t.Fatalf("the query is not in use: %+v", got)
	}
	_, cases, _ := s.run("", "feedback", "verified", "export", "--cases")
	s.expect(0, `"accuracy":{"met":0,"of":1,`, "eval", "--json", s.write("cases.jsonl", cases))
}

func TestTheJudgeScoresARunAndIsCalibrated(t *testing.T) {
	judge := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); !strings.Contains(string(body), `"model":"second"`) {
			t.Errorf("another model is asked: %s", body)
		}
		fmt.Fprintf(w, `{"choices": [{"finish_reason": "stop", "message": {"content": %q}}]}`, `{"reason": "Fine.", "correctness": 5, "hallucination": 5, "helpfulness": 4}`)
	}))
	defer judge.Close()
	s := newSchool(t, fmt.Sprintf("judge: {base_url: %q, name: second}", judge.URL))
	cases := s.write("cases.jsonl", fmt.Sprintf(`{"question": %q, "route": "sql", "gold_sql": ["SELECT sum(refund) FROM sales"]}`, netQuestion))
	s.expect(0, `"sql helpfulness":4`, "eval", "--json", "--judge", "--compare", cases)
	s.expect(1, "no answer has a rating", "eval", "--calibrate", "10")
	s.expect(0, "", "feedback", "rate", string(s.ask(netQuestion).ID), "down")
	s.expect(0, "0 up, 1 down  "+netQuestion, "eval", "--calibrate", "10")
}
