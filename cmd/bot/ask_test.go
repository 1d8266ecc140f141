package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"footnote/agent"
	"footnote/internal/testkit/testenv"
	"footnote/rag/ragtest"
)

// A folder is somewhere to run commands, with a config.yaml of its own.
type folder struct {
	testing.TB
	dir string
}

func newFolder(t testing.TB, config string) folder {
	return folder{t, ragtest.Folder(t, map[string]string{"config.yaml": config})}
}

func (f folder) run(stdin string, args ...string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = run(f.Context(), append([]string{"--config", filepath.Join(f.dir, "config.yaml")}, args...), strings.NewReader(stdin), &out, &errs)
	return status, out.String(), errs.String()
}

func (f folder) ask(question string, flags ...string) (answer agent.Answer) {
	f.Helper()
	_, out, errs := f.run("", append(flags, "ask", "--json", "--trace", question)...)
	if err := json.Unmarshal([]byte(out), &answer); err != nil {
		f.Fatalf("%v: %s%s", err, out, errs)
	}
	return answer
}

func TestDemoAnswersWithNoKey(t *testing.T) {
	f := newFolder(t, "")
	for _, c := range []struct {
		question, says string
		route          agent.Route
	}{
		{"What is the total revenue by genre?", "Rock ($5,686.41)", agent.RouteSQL},
		{"What is the global recorded music revenue growth rate?", "6.4%", agent.RouteDocs},
		{"How does our Rock revenue compare to global industry trends?", "$5,686.41 [1]", agent.RouteBoth},
	} {
		got := f.ask(c.question)
		cited := len(got.Queries) > 0 == (c.route != agent.RouteDocs) && len(got.Citations) > 0 == (c.route != agent.RouteSQL)
		if got.Outcome != agent.Answered || got.Route != c.route || !strings.Contains(got.Text, c.says) || !cited || !strings.Contains(got.Notice, "demo") {
			t.Errorf("%+v", got)
		}
	}
}

func TestAReportIsQuotedWithItsPage(t *testing.T) {
	report := testenv.Shared(t, "data/reports/documents/ULTABEAUTY_2023Q4_EARNINGS.pdf")
	got := newFolder(t, "").ask("How much did Ulta Beauty spend on share repurchases in the fourth quarter?", "--docs", report)
	if len(got.Citations) == 0 || got.Citations[0].Page != 3 || !strings.Contains(got.Citations[0].Quote, "$328.1 million") {
		t.Errorf("%+v", got)
	}
}

func TestEachLineGetsOneLine(t *testing.T) {
	input := "How many genres are there?\r\n\n" + strings.Repeat("why ", 1<<18) + "\nHow many artists?"
	status, out, _ := newFolder(t, "").run(input, "ask", "--json", "-")
	lines := strings.Split(strings.TrimSpace(out), "\n")
	if status != 1 || len(lines) != 4 {
		t.Fatalf("status %d, and %d lines", status, len(lines))
	}
	for i, want := range []string{`"rows":[[10]]`, "question is empty", "too long; shorten it", `"rows":[[60]]`} {
		if !strings.Contains(lines[i], want) || len(lines[i]) > 2000 {
			t.Errorf("line %d lacks %q: %.2000s", i+1, want, lines[i])
		}
	}
}

func TestBadInputGetsOneSentenceWithTheFix(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"error":{"message":"Incorrect API key provided: hunter2","code":"invalid_api_key"}}`, http.StatusUnauthorized)
	}))
	defer server.Close()
	for _, c := range []struct{ config, args, says string }{
		{"", "--db absent.sqlite ask x", "correct the path"},
		{"", "--docs absent ask x", "absent"},
		{"", "ask --role boss x", "use one of admin, analyst"},
		{"", "ask", "The question is empty; ask"},
		{"limits: {row: 5}", "ask x", `line 1: unknown key "row" in limits; did you mean "rows"?`},
		{"model: {api_key: hunter2, base_url: '" + server.URL + "'}", "ask which customers are likely to leave", "rejected the API key; check model.api_key"},
	} {
		status, out, errs := newFolder(t, c.config).run("", strings.Fields(c.args)...)
		if said := out + errs; status != 1 || !strings.Contains(said, c.says) || strings.Contains(said, "hunter2") || strings.Count(errs, "\n") > 1 {
			t.Errorf("%s: status %d\n%s", c.args, status, said)
		}
	}
}

func TestCatalogRouteAndEval(t *testing.T) {
	f := folder{t, ragtest.Folder(t, map[string]string{
		"config.yaml": "databases: [{url: deals.csv}]",
		"deals.csv":   "region,amount\nNorth,10\nSouth,5\nNorth,1\n",
		"cases.jsonl": `{"question": "total amount in north", "route": "sql", "database": "deals", "gold_sql": ["SELECT 11"]}`,
	})}
	f.expect(0, `"route":"sql","databases":[{"name":"deals"`, "route", "--json", "amount by region")
	f.expect(0, `"direct_right":{"met":1,"of":1,`, "eval", "--json", filepath.Join(f.dir, "cases.jsonl"))
	f.expect(0, "wrote", "catalog")
	f.expect(0, "no mistakes", "catalog")
	f.write("catalog/deals.yaml", "metrics:\n  bookings: SUM(deals.amont)\n")
	f.expect(1, "deals.yaml, line 2", "catalog", "--check")
	f.expect(1, "deals.yaml, line 2", "doctor")
}
