package eval

import (
	"encoding/json"
	"log/slog"
	"testing"

	"footnote/agent"
	"footnote/internal/access"
	"footnote/internal/demo"
	"footnote/sql"
	"footnote/sql/sqlite"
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

func TestRun(t *testing.T) {
	paths, err := demo.Install(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	engine, err := sqlite.Open(paths.Database)
	if err != nil {
		t.Fatal(err)
	}
	db := sql.New("store", engine, sql.Options{Logger: slog.New(slog.DiscardHandler)})
	defer db.Close()
	bot, err := agent.New(agent.Options{Databases: []agent.Database{{DB: db}}, MaxRows: MaxRows})
	if err != nil {
		t.Fatal(err)
	}
	runner := Runner{Agent: bot, Databases: []*sql.DB{db}, Who: access.Admin("test")}
	var results []Result
	for gold, want := range map[string]Verdict{
		`SELECT country, COUNT(*) FROM customers WHERE city <> "Lyon" GROUP BY 1`:            Exact,
		`SELECT country FROM customers WHERE city <> 'Lyon' GROUP BY 1`:                      Wider,
		`SELECT country, COUNT(*) FROM customers GROUP BY 1`:                                 Wrong,
		`SELECT country, SUM(id) FROM customers WHERE city <> 'Lyon' GROUP BY 1`:             Wrong,
		`SELECT country, COUNT(*) FROM customers WHERE city <> 'Lyon' GROUP BY 1 ORDER BY 2`: Wrong,
		`SELECT nothing FROM nowhere`:                                                        Ungraded,
	} {
		c := Case{Question: "customers by country, excluding Lyon", Route: "sql", Database: "store", Tables: []string{"Customers"}, GoldSQL: []string{gold}}
		result, err := runner.Run(t.Context(), c)
		if err != nil || result.Verdict != want {
			t.Errorf("%s: got %+v, %v; want %s", gold, result, err, want)
		}
		results = append(results, result)
	}
	absent, err := runner.Run(t.Context(), Case{Question: "How tall are the giraffes?", Route: unanswerable})
	s := Summarize(append(results, absent))
	if err != nil || s.DirectRight != (Share{2, 5}) || s.AllTablesShown != (Share{6, 6}) || s.Rejected != (Share{1, 1}) || s.Ungraded != 1 {
		t.Errorf("%+v, %v", s, err)
	}
}
