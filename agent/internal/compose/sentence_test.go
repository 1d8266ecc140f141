package compose

import (
	"strings"
	"testing"
	"time"

	"footnote/agent/internal/tools"
	"footnote/internal/answer"
)

// result takes columns as "name" or "name=format", and the cells of all rows in order.
func result(columns string, cells ...any) *tools.Result {
	r := &tools.Result{Query: answer.Query{SQL: "SELECT SUM(x) FROM t GROUP BY y"}, Day: time.Date(2025, 12, 10, 9, 0, 0, 0, time.UTC)}
	for column := range strings.FieldsSeq(columns) {
		name, format, _ := strings.Cut(column, "=")
		r.Columns, r.Formats = append(r.Columns, name), append(r.Formats, format)
	}
	for ; len(cells) > 0; cells = cells[len(r.Columns):] {
		r.Rows = append(r.Rows, cells[:len(r.Columns)])
	}
	return r
}

func with(r *tools.Result, change func(*tools.Result)) *tools.Result {
	change(r)
	return r
}

func TestTheFirstSentenceStatesTheFinding(t *testing.T) {
	inGerman := func(r *tools.Result) { r.View.Language, r.Sentence = "de", "Umsatz" }
	for want, r := range map[string]*tools.Result{
		"Sales: quarter 1 (4,600) is 4,400 (48.9%) below quarter 2 (9,000)":                   result("quarter sales", 1, 4600, 2, 9000),
		"Sales: 9,000 in 2025-11, up 4,400 (95.7%) from 4,600 in 2025-10":                     result("month sales", "2025-10", 4600, "2025-11", 9000),
		"Sales: 3 in 2025, down 1 (25%) from 4 in 2024; before that, 2023 (9)":                with(result("year=plain sales", 2025, 3, 2024, 4, 2023, 9), func(r *tools.Result) { r.Day = r.Day.AddDate(1, 0, 0) }),
		"Sales: 10 so far in 2025-12, after 90 in 2025-11":                                    result("month sales", "2025-11", 90, "2025-12", 10),
		"Margin: North (12.5%) is 2.5 percentage points above South (10%)":                    result("region margin_pct=percent", "North", 12.5, "South", 10),
		"Profit: 5 in 2025-02, up 15 from -10 in 2025-01":                                     result("month profit", "2025-01", -10, "2025-02", 5),
		"N: (none) (7) is highest, followed by a (5) and (blank) (1)":                         result("city n", nil, 7, "a", 5, "", 1),
		"N: a and b are level at 7, followed by c (1)":                                        result("city n", "a", 7, "b", 7, "c", 1),
		"N: a (1) is lowest, followed by b (2) and c (3); 6 rows in all":                      result("city n", "a", 1, "b", 2, "c", 3, "d", 4, "e", 5, "f", 6),
		"N: the highest of 6 is c (9), and the lowest b (1)":                                  result("city n", "a", 2, "b", 1, "c", 9, "d", 4, "e", 5, "f", 6),
		"N: the first rows are a (2), b (1) and c (9)":                                        with(result("city n", "a", 2, "b", 1, "c", 9), func(r *tools.Result) { r.Truncated = true }),
		"There are 2: Ann (2025-11-13) and Bo (2025-07-20)":                                   result("name last_order", "Ann", "2025-11-13", "Bo", "2025-07-20"),
		"Oct 200, nov 150, drop 50 (-25%)":                                                    result("oct nov drop", 200, 150, 50),
		"There are 2: Ann Lee and Bo Ng":                                                      result("first_name last_name email", "Ann", "Lee", "a@x", "Bo", "Ng", "b@x"),
		"By region: from oct to nov, b rose most, by 4 (40%), and a fell most, by 10 (50%)":   result("region oct nov change", "a", 20, 10, -10, "b", 10, 14, 4),
		"Sales 2025 150, sales 2024 100; a change of +50 (+50%)":                              result("sales_2025 sales_2024", 150, 100),
		"N by year and city: in 2024, the latest period, b (4) is highest, followed by a (3)": result("year=plain city n", 2023, "a", 1, 2023, "b", 9, 2024, "a", 3, 2024, "b", 4),
		"N, as a share of the total: a (75%) is highest, followed by b (25%)":                 with(result("city n", "a", 3, "b", 1), func(r *tools.Result) { r.View.Shares = true }),
		"Umsatz: 2025-10 (4.600,5) → 2025-11 (9.000), +4.399,5 (+95,6%)":                      with(result("month n", "2025-10", 4600.5, "2025-11", 9000), inGerman),
	} {
		if got := Sentence(r, 1); got != want+" [1]." {
			t.Errorf("got  %s\nwant %s [1].", got, want)
		}
	}
}

func TestAnyResultHasASentence(t *testing.T) {
	values := []any{nil, 0, -2.5, 2024, "2024-01", "a", true}
	cells := make([]any, 4)
	for n := range 7 * 7 * 7 * 7 {
		for i := range cells {
			cells[i], n = values[n%7], n/7
		}
		for _, columns := range []string{"a", "a=plain b", "oct nov", "a oct nov b=percent"} {
			for _, view := range []answer.View{{}, {Language: "fr", Shares: true}, {Shares: true, Plot: []string{"nov"}}} {
				got := Sentence(with(result(columns, cells...), func(r *tools.Result) { r.View = view }), 1)
				if strings.Contains(got, "NULL") || strings.Contains(got, "NaN") || strings.Contains(got, "Inf") {
					t.Fatalf("%s %v: %s", columns, cells, got)
				}
			}
		}
	}
}
