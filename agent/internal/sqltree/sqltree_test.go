package sqltree

import (
	"strings"
	"testing"
)

// outline writes e with a pair of parentheses around each operation.
func outline(e *Expr, statement string) string {
	if e.Kind != Operator && e.Kind != Cast {
		return e.In(statement)
	}
	parts := []string{e.Text}
	for _, arg := range e.Args {
		parts = append(parts, outline(arg, statement))
	}
	return "(" + strings.Join(parts, " ") + ")"
}

func TestExpressions(t *testing.T) {
	for text, want := range map[string]string{
		"a + b * c / 2.":                              "(+ a (/ (* b c) 2.))",
		"NOT a = 1 AND b != .5 OR c":                  "(OR (AND (NOT (= a 1)) (<> b .5)) c)",
		"a NOT BETWEEN 1 AND 2 AND b IS NULL":         "(AND (BETWEEN a 1 2) (IS b NULL))",
		"a::double precision / -b":                    "(/ (DOUBLE a) (- b))",
		"a IN ('x', 'y')":                             "(IN a 'x' 'y')",
		"d >= DATE '2025-01-01' - INTERVAL '7' DAY":   "(>= d (- (DATE '2025-01-01') (INTERVAL '7')))",
		"j ->> 'k' || sum(x) FILTER (WHERE y) OVER w": "(|| (->> j 'k') sum(x) FILTER (WHERE y) OVER w)",
		"((SELECT 1) + 2)":                            "(+ (SELECT 1) 2)",
	} {
		statement := "SELECT " + text + " AS x"
		q, err := Parse(statement)
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := outline(q.Items[0].Expr, statement); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestLimits(t *testing.T) {
	for _, limit := range []string{"LIMIT 3 OFFSET 2", "LIMIT 2, 3", "OFFSET 2 ROWS FETCH FIRST 3 ROWS ONLY;"} {
		const body = "SELECT a FROM (t JOIN `u v` w USING (id)) -- why\nORDER BY a DESC NULLS LAST"
		q, err := Parse(body + " " + limit)
		if err != nil || q.Limit != 3 || q.Offset != 2 || q.Body.In(body) != body || len(q.From) != 2 {
			t.Errorf("%s: %+v, %v", limit, q, err)
		}
	}
}

func TestWhatIsNotUnderstoodFails(t *testing.T) {
	for _, statement := range []string{"", "SELECT", "SELECT a FROM t GROUP BY GROUPING SETS ((a), ())", "SELECT " + strings.Repeat("(", 10_000)} {
		if _, err := Parse(statement); err == nil {
			t.Errorf("%.40q was parsed", statement)
		}
	}
}
