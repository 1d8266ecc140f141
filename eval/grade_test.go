package eval

import (
	"encoding/json"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"footnote/agent"
	"footnote/internal/access"
	"footnote/internal/testkit/testenv"
)

func TestRowsAreComparedByValue(t *testing.T) {
	gold := [][]any{{"a", int64(1)}, {"b", 2.5}}
	for name, c := range map[string]struct {
		got           [][]any
		ordered, want bool
	}{
		"columns swapped":   {[][]any{{1.0, "a"}, {json.Number("2.50"), "b"}}, true, true},
		"a further column":  {[][]any{{"a", "x", 1.0}, {"b", "x", 2.5000000000001}}, true, true},
		"rows swapped":      {[][]any{{"b", 2.5}, {"a", 1.0}}, false, true},
		"order matters":     {[][]any{{"b", 2.5}, {"a", 1.0}}, true, false},
		"values mismatched": {[][]any{{"a", 2.5}, {"b", 1.0}}, false, false},
		"a row twice":       {[][]any{{"a", 1.0}, {"b", 2.5}, {"b", 2.5}}, false, false},
		"a column missing":  {[][]any{{"a"}, {"b"}}, false, false},
	} {
		if sameRows(gold, c.got, c.ordered) != c.want {
			t.Errorf("%s: want %v", name, c.want)
		}
	}
}

// gradeStatement grades a statement as if the agent had answered with it.
func gradeStatement(t *testing.T, r Runner, c Case, statement string) Grade {
	t.Helper()
	query, err := r.runGold(t.Context(), c.Database, statement)
	if err != nil {
		t.Fatalf("%s: %s: %v", c.ID, statement, err)
	}
	c.Route = wantSQL
	result := Result{Case: c, Answer: agent.Answer{Outcome: agent.Answered, Queries: []agent.Query{query}}}
	r.assess(t.Context(), &result)
	return result.Grade
}

func TestOnlyTheGoldRowsAreRight(t *testing.T) {
	r, _ := demoRunner(t, agent.Options{})
	const gold = `SELECT genre_id, AVG(duration_seconds) FROM tracks WHERE price > 1 AND title <> "None" GROUP BY 1 ORDER BY 2 DESC`
	c := Case{Database: "store", GoldSQL: []string{gold}}
	for _, change := range []struct {
		from, to string
		want     Verdict
	}{
		{"", "", Right},
		{"price > 1", "NOT price <= 1", Right},
		{"AVG(duration_seconds)", "ROUND(AVG(duration_seconds), 2)", Right},
		{" FROM", ", COUNT(*) FROM", Right},
		{"AVG(duration_seconds)", "ROUND(AVG(duration_seconds))", Wrong},
		{"price > 1", "price > 1.3", Wrong},
		{"price > 1 AND", "", Wrong},
		{"AVG(", "SUM(", Wrong},
		{"AVG(", "MAX(", Wrong},
		{"DESC", "ASC", Wrong},
		{"ORDER BY 2 DESC", "", Wrong},
		{"DESC", "DESC LIMIT 9", Wrong},
	} {
		if got := gradeStatement(t, r, c, strings.Replace(gold, change.from, change.to, 1)); got.Verdict != change.want {
			t.Errorf("%q for %q: got %+v, want %s", change.to, change.from, got, change.want)
		}
	}
}

func TestDemoSuiteIsSound(t *testing.T) {
	r, _ := demoRunner(t, agent.Options{})
	tiers, seen := map[string]int{}, map[string]bool{}
	for _, c := range DemoCases() {
		tiers[c.Tier]++
		if seen[c.ID] || seen[c.Question] {
			t.Errorf("%s is there twice", c.ID)
		}
		seen[c.ID], seen[c.Question] = true, true
		for _, statement := range c.GoldSQL {
			if got := gradeStatement(t, r, c, statement); got.Verdict != Right {
				t.Errorf("%s: its own gold query is %+v", c.ID, got)
			}
			if rows := must(r.runGold(t.Context(), c.Database, statement)).Rows; len(rows) == 0 || rows[0][0] == nil {
				t.Errorf("%s: the gold query finds nothing, which any broken query would match", c.ID)
			}
		}
	}
	if len(seen) < 2*120 || len(tiers) != 7 {
		t.Errorf("%d cases in the tiers %v", len(seen)/2, tiers)
	}
}

// The few changed queries that still pass are those whose change alters no row.
func TestSpiderGoldIsRightAndItsMutantsAreNot(t *testing.T) {
	dir := testenv.Shared(t, "data/spider")
	var options agent.Options
	for _, path := range must(filepath.Glob(filepath.Join(dir, "databases", "*.sqlite"))) {
		options.Databases = append(options.Databases, openDatabase(t, strings.TrimSuffix(filepath.Base(path), ".sqlite"), path))
	}
	r := Runner{Agent: must(agent.New(options)), Who: access.Admin("test")}
	cases := must(ReadCases(filepath.Join(dir, "cases.jsonl")))
	var caught Share
	for _, c := range cases {
		gold := c.GoldSQL[0]
		if got := gradeStatement(t, r, c, gold); got.Verdict != Right {
			t.Errorf("%s: its own gold query is %+v", c.ID, got)
		}
		for _, change := range [][2]string{{" > ", " <= "}, {" < ", " >= "}, {" != ", " = "}, {"avg(", "sum("}, {"max(", "min("}, {" DESC", " ASC"}} {
			if mutant := strings.Replace(gold, change[0], change[1], 1); mutant != gold {
				caught.count(true, gradeStatement(t, r, c, mutant).Verdict == Wrong)
			}
		}
	}
	t.Logf("%d gold queries; mutants graded wrong: %v", len(cases), caught)
	if caught.Of < 500 || caught.Percent() < 85 {
		t.Errorf("mutants graded wrong: %v", caught)
	}
}

func TestOutcomesAndDocumentsAreGraded(t *testing.T) {
	report := Case{Question: "Capital spending in 2018?", Route: wantDocs, Answer: "$1577.00", Evidence: []Place{{"10k.pdf", 60}}}
	both := report
	both.Route = wantBoth
	cites := func(text string, page int) agent.Answer {
		return agent.Answer{Outcome: agent.Answered, Text: text, Citations: []agent.Citation{{Document: "filings/10k.pdf", Page: page}}}
	}
	expecting := func(answer string) Case { return Case{Route: wantDocs, Answer: answer, Evidence: report.Evidence} }
	ended := func(outcome agent.Outcome) agent.Answer { return agent.Answer{Outcome: outcome} }
	for name, c := range map[string]struct {
		Case
		answer agent.Answer
		want   Verdict
	}{
		"figure and page":       {report, cites("It was $1,577 million [1].", 60), Right},
		"page, in other units":  {report, cites("It was $1.6 billion [1].", 60), Review},
		"figure, another page":  {report, cites("It was 1,577 [1].", 3), Right},
		"figure, in billions":   {report, cites("It was $1.577 billion [1].", 60), Right},
		"page, a wrong figure":  {report, cites("It was $1,373 million [1].", 60), Wrong},
		"rounded, another page": {report, cites("It was $1.6 billion [1].", 3), Review},
		"more decimals":         {expecting("$8.70"), cites("It was $8,738 million [1].", 60), Right},
		"short, another page":   {expecting("12%"), cites("It was 12% [1].", 3), Review},
		"a spelled figure":      {expecting("3"), cites("There were three [1].", 3), Review},
		"other words and page":  {expecting("The consumer segment shrank."), cites("Consumer sales fell [1].", 3), Review},
		"no, in passing":        {expecting("No"), cites("Yes, with no doubt [1].", 60), Review},
		"a marker is no figure": {report, cites("It rose [1577].", 3), Wrong},
		"a longer figure":       {report, cites("It was 21,577 [1].", 3), Wrong},
		"no citation":           {report, agent.Answer{Outcome: agent.Answered, Text: "1577"}, Wrong},
		"half of both":          {both, cites("It was 1,577 [1].", 60), Wrong},
		"declined":              {report, ended(agent.NoData), Missed},
		"asked back":            {Case{Route: wantClarify}, ended(agent.Clarify), Right},
		"guessed":               {Case{Route: wantClarify}, ended(agent.Answered), Wrong},
		"admitted":              {Case{Route: unanswerable}, ended(agent.NoData), Right},
		"invented":              {Case{Route: unanswerable}, ended(agent.Answered), Wrong},
		"a failure is no reply": {Case{Route: unanswerable}, ended(agent.Failed), Missed},
	} {
		if got := grade(c.Case, c.answer, nil, nil, nil); got.Verdict != c.want {
			t.Errorf("%s: got %+v, want %s", name, got, c.want)
		}
	}
}

func TestAnAnswerMayRestOnSeveralQueries(t *testing.T) {
	query := func(cells ...any) agent.Query { return agent.Query{Source: agent.Direct, Rows: [][]any{cells}} }
	parts := []agent.Query{query(30.0), query(120.0)}
	for name, c := range map[string]struct {
		text string
		gold agent.Query
		want Verdict
	}{
		"the second has the rows": {"", query(120.0), Right},
		"each has a column":       {"", query(30.0, 120.0), Review},
		"the text works it out":   {"That is 25% [1][2].", query(0.25), Review},
		"it is nowhere":           {"That is 25% [1][2].", query(0.4), Wrong},
	} {
		answer := agent.Answer{Outcome: agent.Answered, Text: c.text, Queries: parts}
		if got := grade(Case{Route: wantSQL}, answer, parts, []agent.Query{c.gold}, nil); got.Verdict != c.want {
			t.Errorf("%s: got %+v, want %s", name, got, c.want)
		}
	}
	mixed := Result{Case: Case{Route: wantSQL}, Contestant: Routed, Answer: agent.Answer{Queries: []agent.Query{query(1), {}}}}
	if got := summarize([]Result{mixed}).Direct; got != (Share{0, 1}) {
		t.Errorf("an answer that is only partly direct counts as %v", got)
	}
}

func TestStatisticsMatchPublishedValues(t *testing.T) {
	if got := (Share{81, 263}).String(); got != "30.8% (25.5-36.6), 81 of 263" {
		t.Errorf("Wilson's interval: %s", got)
	}
	if got := (Share{0, 20}).String(); got != "0.0% (0.0-16.1), 0 of 20" {
		t.Errorf("Wilson's interval at zero: %s", got)
	}
	if p := signTest(1, 9); math.Abs(p-22.0/1024) > 1e-12 || signTest(0, 0) != 1 || signTest(900, 900) < 0.999 {
		t.Errorf("the sign test gives %v for 1 to 9", p)
	}
	if got := latencyOf([]float64{4, 1, 3, 2}); got != (Latency{2, 4}) {
		t.Errorf("latency: %v", got)
	}
}
