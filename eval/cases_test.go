package eval

import (
	"slices"
	"strings"
	"testing"
)

func TestCasesAreReadOrTheMistakeIsNamed(t *testing.T) {
	const good = `{"question": "How many?", "route": "SQL ", "database": " shop"}`
	for _, text := range []string{good + "\r\n\r\n" + good, "[\n" + good + ",\n" + good + "\n]"} {
		if cases, err := parseCases("file", text); err != nil || len(cases) != 2 || cases[1].Route != wantSQL || cases[1].Database != "shop" || cases[0].ID == cases[1].ID {
			t.Errorf("%s: %+v, %v", text, cases, err)
		}
	}
	for text, want := range map[string]string{
		good + "\n" + `{"question": "Why?", "route": "sql", "gold_sql": "SELECT 1"}`: `line 2: "gold_sql" cannot be a string`,
		`[{"question": "Why?", "route": "database"}]`:                                `case 1: "route" is "database"`,
		`{"route": "sql"}`: `no "question"`,
		"question,route":   "one JSON object",
		"\n":               "no cases",
	} {
		if _, err := parseCases("file", text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestASmallerSampleIsPartOfALargerOne(t *testing.T) {
	ids := func(n int, seed uint64) (list []string) {
		for _, c := range Sample(DemoCases(), n, seed) {
			list = append(list, c.ID)
		}
		return list
	}
	small, large := ids(5, 1), ids(20, 1)
	if len(small) != 5 || slices.ContainsFunc(small, func(id string) bool { return !slices.Contains(large, id) }) || slices.Equal(small, ids(5, 2)) {
		t.Errorf("%v of %v", small, large)
	}
}
