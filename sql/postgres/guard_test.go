package postgres

import (
	"sort"
	"strings"
	"testing"

	"footnote/sql/internal/guardtest"
)

func FuzzGuard(f *testing.F) {
	warmParser()
	tables := guardtest.Tables("public")
	guardtest.Fuzz(f, "postgres", func(statement string) error {
		_, err := analyze(&catalog{}, tables, statement)
		return err
	})
}

// The parser overflows its stack without noticing, so whatever passes the limit
// on depth must fit, however it is nested.
func TestDeepestStatementsParse(t *testing.T) {
	for _, shape := range [][3]string{
		{"", "1", "+1"}, {"", "1", "::int"}, {"NOT ", "true", ""}, {"- ", "a", ""}, {"", "1", " IS NULL"},
		{"", "1, 2", " UNION SELECT 1, 2"}, {"", "1 FROM t", " JOIN t ON a AND b"}, {"", "1", " BETWEEN 1 AND 2 IS NULL"},
		{"(SELECT ", "1", ")"}, {"1 FROM (SELECT ", "1", ") t"}, {"f(", "1", ")"}, {"ARRAY[", "1", "]"},
		{"CASE WHEN a OR ", "1", " THEN 1 END"}, {"(a AND 1+1+1+", "1", "+1+1 OR b)"},
	} {
		nest := func(n int) string {
			return "SELECT " + strings.Repeat(shape[0], n) + shape[1] + strings.Repeat(shape[2], n)
		}
		deepest := sort.Search(2000, func(n int) bool { return checkDepth(nest(n+1)) != nil })
		if _, err := parse(nest(deepest)); err != nil || deepest < 30 || deepest > maxChain {
			t.Errorf("%q passes the limit %d deep, and gives %v", shape, deepest, err)
		}
	}
}
