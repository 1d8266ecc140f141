package schema_test

import (
	"regexp"
	"testing"

	"footnote/agent/internal/schema"
	"footnote/agent/internal/schematest"
)

const events = `CREATE TABLE users (id INTEGER PRIMARY KEY, name TEXT);
INSERT INTO users VALUES (1, 'Ana'), (2, 'Bo');
CREATE TABLE events (
  user_id INTEGER, kind TEXT, amount DECIMAL(8, 2), happened DATE, created_at BIGINT, seen_at BIGINT, bytes BIGINT, date_key INTEGER,
  due TEXT, paid TEXT, logged TEXT, weight TEXT, unused TEXT, note TEXT, props JSON, extra TEXT);
INSERT INTO events VALUES
  (1, 'click', 1.5, '2024-01-02', 1704153600, 1704153600000, 1704153600, 20240102, '31/01/2024', '01/02/2024', '2024-01-02 10:00:00', '10', NULL, 'a
b', '{"plan": {"tier": "gold"}, "seats": 3}', '{"tags": ["new"]}'),
  (2, 'click', 20, '2024-03-04', 1709510400, 1709510400000, 1709510400, 20240304, '04/03/2024', '03/04/2024', '2024-03-04 11:00:00', '9', NULL, 'c', '{"plan": {"tier": "gold"}}', '{"tags": ["new"]}');
`

func TestTextSaysWhatAModelWouldGuess(t *testing.T) {
	for name, start := range map[string]func(testing.TB) schematest.Engine{
		"SQLite": func(testing.TB) schematest.Engine { return schematest.SQLite }, "PostgreSQL": schematest.Postgres, "MySQL": schematest.MySQL,
	} {
		t.Run(name, func(t *testing.T) {
			db := schematest.Load(t, start(t).Create(t, "app", events), schematest.Options{})
			text := db.Text(false).Whole()
			for column, want := range map[string]string{
				"user_id":    "inferred join",
				"kind":       "one of 'click'",
				"amount":     "1.5 to 20",
				"created_at": "Unix time in seconds; 2024-01-02 to 2024-03-04",
				"seen_at":    "Unix time in milliseconds; 2024-01-02 to 2024-03-04",
				"bytes":      "1704153600 to 1709510400",
				"date_key":   "dates as YYYYMMDD numbers",
				"due":        "text as DD/MM/YYYY; 2024-01-31 to 2024-03-04",
				"paid":       "text as DD/MM/YYYY or MM/DD/YYYY; e.g. '01/02/2024'",
				"logged":     "text as YYYY-MM-DD HH:MI:SS; 2024-01-02 to 2024-03-04",
				"weight":     "numbers kept as text; e.g. '10'",
				"unused":     "always NULL",
				"note":       `e.g. 'a\nb'`,
				"props":      "sampled keys $.plan.tier ('gold'), $.seats number",
				"extra":      "JSON; sampled keys $.tags[*] ('new')",
			} {
				line := regexp.MustCompile(`(?m)^  \W?` + column + `\b.* -- (.*)$`).FindStringSubmatch(text)
				if line == nil || line[1] != want {
					t.Errorf("%s: got %q, want %q", column, line, want)
				}
			}
			withheld := db.Text(true)
			hints := withheld.Hints("click events", db.Values("click"), db.Tables)
			schematest.Lacks(t, withheld.Whole()+withheld.Table(db.Table("events"))+hints, "click", "Ana", "2024", "1704", "1.5", "gold", "tier", "rows:", "NULL")
			schematest.Contains(t, withheld.Whole(), "Unix time in seconds", "DD/MM/YYYY", "inferred join")
		})
	}
}

func TestTextMarksWhatAnIncompleteSampleGave(t *testing.T) {
	db := load(t, `CREATE TABLE parcels (grams INTEGER, status TEXT, code TEXT);
		INSERT INTO parcels WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 10010)
		SELECT i, CASE WHEN i <= 10000 THEN 'sent' ELSE 'lost' END, 'p' || i FROM n`, schematest.Options{})
	schematest.Contains(t, db.Text(false).Whole(), "rows: at least 10000", "sampled 1 to 10000", "one of 'sent', 'lost'", "e.g. 'p1'")
}

func TestPartsOfTheText(t *testing.T) {
	db := schematest.SQLite.Shop(t, schematest.Options{})
	text, orders, lines := db.Text(false), db.Table("orders"), db.Table("order_lines")
	shown := []*schema.Table{orders, lines}

	schematest.Equal(t, "in any order", text.Tables(shown), text.Tables([]*schema.Table{lines, orders}))
	schematest.Contains(t, text.Tables(shown), "REFERENCES customers(id),\n", "Metric revenue", "Glossary, key account", "text as YYYY-MM-DD HH:MI:SS")
	schematest.Lacks(t, text.Tables(shown), "TABLE customers", "inferred")
	schematest.Equal(t, "others", text.Others(shown, 100), "Other tables: categories, customers, products\n")
	schematest.Equal(t, "others, cut", text.Others(shown, 15), "Other tables: categories, 2 that are not listed\n")
	schematest.Equal(t, "no others", text.Others(db.Tables, 100), "")
	schematest.Contains(t, text.Table(orders), "Joined from orders.id = order_lines.order_id", "2 distinct, 0 NULL")
	schematest.Contains(t, text.Hints("sales in spain by status", db.Values("spain"), shown), "Metric revenue", "customers.country = 'Spain'", "orders.status")
	if size, whole := text.Size(), len(text.Whole()); size < whole*3/4 || size > whole*3/2 {
		t.Errorf("the size is estimated as %d, and is %d", size, whole)
	}

	closed := schematest.SQLite.Shop(t, schematest.Options{Deny: "shop.orders.status"})
	text = closed.Text(false)
	schematest.Lacks(t, text.Whole()+text.Table(closed.Table("orders"))+text.Hints("revenue by status", nil, closed.Tables), "status", "paid", "email")
}
