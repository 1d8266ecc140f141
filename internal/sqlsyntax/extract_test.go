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
