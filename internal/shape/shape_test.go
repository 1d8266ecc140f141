package shape

import (
	"strings"
	"testing"

	"footnote/internal/answer"
)

func query(columns string, rows ...[]any) answer.Query {
	return answer.Query{Columns: strings.Fields(columns), Rows: rows}
}

func text(g Grid) string {
	lines := []string{strings.Join(g.Header, "|")}
	for _, row := range g.Rows {
		var cells []string
		for _, cell := range row {
			cells = append(cells, cell.Text)
		}
		lines = append(lines, strings.Join(cells, "|"))
	}
	return strings.Join(lines, "; ")
}

func TestGrids(t *testing.T) {
	cohorts := query("cohort size month kept", []any{"2025-01", 50, 0, 50}, []any{"2025-01", 50, 1, 31}, []any{"2025-02", 40, 0, 40})
	cut := cohorts
	cut.Truncated = true
	german := query("ort wert", []any{nil, 1234.5}, []any{"Köln", nil})
	german.View.Language = "de"
	growth := query("city growth_pct", []any{"a", 12.5}, []any{"b", -3})
	growth.Formats = []string{"", "percent"}
	for name, c := range map[string]struct {
		q    answer.Query
		room int
		want string
	}{
		"cohorts":           {cohorts, 10, "cohort|size|month 0|month 1; 2025-01|50|50|31; 2025-02|40|40|–"},
		"a cut result":      {cut, 10, "cohort|size|month|kept; 2025-01|50|0|50; 2025-01|50|1|31; 2025-02|40|0|40"},
		"no room":           {cohorts, 3, "cohort|size|month|kept; 2025-01|50|0|50; 2025-01|50|1|31; 2025-02|40|0|40"},
		"names are not two": {query("first last n", []any{"A", "X", 1}, []any{"B", "Y", 2}), 10, "first|last|n; A|X|1; B|Y|2"},
		"two figures": {
			query("a b n m", []any{"p", "x", 1, 5}, []any{"p", "y", 2, 6}, []any{"q", "x", 3, 7}), 10, "a|b|n|m; p|x|1|5; p|y|2|6; q|x|3|7",
		},
		"German":  {german, 10, "ort|wert; (none)|1.234,5; Köln|–"},
		"changes": {growth, 10, "city|growth_pct; a|+12.5%; b|-3%"},
	} {
		if got := text(Of(c.q).Grid(c.room)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestFocusIsWhatWasAskedAbout(t *testing.T) {
	q := query("region october november change", []any{"a", 20, 10, -10}, []any{"b", 10, 14, 4})
	for plot, want := range map[string]string{"": "october november", "change": "change", "october november change": "october november"} {
		q.View.Plot = strings.Fields(plot)
		var names []string
		for _, i := range Of(q).Focus() {
			names = append(names, q.Columns[i])
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("for %q: got %s, want %s", plot, got, want)
		}
	}
}
