package sqlsyntax

import (
	"fmt"
	"testing"
)

func TestExtract(t *testing.T) {
	for _, statement := range []string{
		"WITH a AS (SELECT 2 x), b AS (SELECT x*3 y FROM a) SELECT y FROM b",
		"with a as (select 2 x) select x from a",
		"select o.id, count(*) n\nfrom orders o\nwhere o.note = 'It is. So; there!'\norder by n desc nulls last",
		"SELECT t.id FROM things t",
		"SELECT id FROM orders were status = 1",
		"SELECT id FROM orders; DELETE FROM orders",
	} {
		for _, reply := range []string{
			"%s", "%s;", "Sure! Here is the query: %s Hope this helps!", "You can use %s to get the answer.", `Try "%s"`, "**%s**", "<sql>%s</sql>",
			"%s\n\nlet me know if that works", "%s\n\n### Explanation\nIt counts.", "I will select the rows with %s. It is simple.",
			"%s\nThis is the query.", "```sql\n%s\n```\nThen SELECT more.", "Run `%s`, which does it.", "%s\nExplanation: none",
		} {
			if got := Extract(fmt.Sprintf(reply, statement)); got != statement {
				t.Errorf("in %q: got %q, want %q", reply, got, statement)
			}
		}
	}
	if got := Extract("I cannot select the answer."); got != "" {
		t.Errorf("prose gives %q", got)
	}
}

func TestExtractTakesTheFinalStatementWhole(t *testing.T) {
	const first, final = "SELECT SUM(n) FROM t", "SELECT SUM(n) FROM t WHERE k = 'a'"
	for _, reply := range []string{
		"```sql\n%[1]s\n```\nThat is wrong. Rather:\n```sql\n%[2]s\n```", "%[1]s\n\nOops, I forgot the filter:\n%[2]s", "Not `%[1]s` but `%[2]s`.",
		"```sql\n%[2]s\n```\nHere `%[1]s` adds them up.", "```sql\n%[1]s\n```\nCorrected: %[2]s",
	} {
		if got := Extract(fmt.Sprintf(reply, first, final)); got != final {
			t.Errorf("in %q: got %q", reply, got)
		}
	}
	for _, broken := range []string{`SELECT n FROM t WHERE k='O\'Neil Ltd'`, "SELECT n FROM t\nOnly the paid ones:\nWHERE paid", "SELECT n FROM t; WHERE paid"} {
		if got := Extract(broken); got != broken {
			t.Errorf("%q is cut to %q", broken, got)
		}
	}
}
