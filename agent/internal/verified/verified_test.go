package verified

import (
	"strings"
	"testing"

	"footnote/internal/answer"
	"footnote/sql"
)

func TestOnlyFillerIsIgnored(t *testing.T) {
	for pair, same := range map[[2]string]bool{
		{"mrr last month", "What was MRR last month?"}:               true,
		{"mrr last month", "what's our mrr for last month"}:          true,
		{"top 5 customers 2024", "Show the top 5 customers in 2024"}: true,
		{"top 5 customers", "top 10 customers"}:                      false,
		{"mrr last month", "mrr this month"}:                         false,
		{"orders", "how many orders"}:                                false,
		{"sales of plan a", "sales of plan"}:                         false,
		{`plays of "the who"`, `plays of "who"`}:                     false,
		{"flights from rome to oslo", "flights from oslo to rome"}:   false,
		{"orders before 2024", "orders in 2024"}:                     false,
	} {
		if a, b := gist(pair[0]), gist(pair[1]); (a == b) != same {
			t.Errorf("%q: got %q and %q", pair, a, b)
		}
	}
}

func TestOnlyColumnsThatAreReadSuspend(t *testing.T) {
	columns := func(names string) (list []sql.Column) {
		for name := range strings.FieldsSeq(names) {
			list = append(list, sql.Column{Name: name, Type: "INTEGER"})
		}
		return list
	}
	const sum, all = "SELECT SUM(amount * 2), COUNT(*) FROM sales", "SELECT s.* FROM sales s"
	for _, c := range []struct {
		statement, now string
		usable         bool
	}{
		{sum, "id amount", true}, {sum, "id amount note tag", true}, {sum, "note id amount", true},
		{sum, "id gross", false}, {sum, "", false}, {all, "id amount", true}, {all, "id amount note", false},
	} {
		approved := columns("id amount")
		// Earlier releases kept a digest of the whole table.
		for _, stored := range []string{digestOfRead(approved, readBy(c.statement)), digest(approved)} {
			q := answer.VerifiedQuery{SQL: c.statement, Tables: map[string]string{"sales": stored}}
			err := checkTables(q, &sql.Schema{Tables: []*sql.Table{{Name: "sales", Columns: columns(c.now)}}})
			if (err == nil) != c.usable {
				t.Errorf("%s on (%s), stored as %s: %v", c.statement, c.now, stored, err)
			}
		}
	}
}
