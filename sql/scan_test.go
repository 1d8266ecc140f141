package sql_test

import (
	"strings"
	"testing"

	"footnote/internal/access"
	"footnote/sql"
)

func testSensitiveValues(t *testing.T, e target) {
	f := e.create(t, `CREATE TABLE leads (id INTEGER, handle VARCHAR(40), ref BIGINT, extra VARCHAR(90), city VARCHAR(40));
CREATE TABLE later (id INTEGER, line VARCHAR(40));
CREATE VIEW shouted AS SELECT upper(handle) AS h FROM leads;
INSERT INTO leads VALUES (1, 'ana@example.com', 4111111111111111, '{"to": {"n": "+47 22 12 34 56"}}', 'Oslo'), (2, NULL, NULL, '{}', 'Lund');
`)
	if err := f.ScanValues(t.Context()); err != nil {
		t.Fatal(err)
	}
	equal(t, "schema", outline(must(f.Schema(t.Context(), analyst))), "later(id line) leads(id city)")
	equal(t, "an admin is told", table(t, f.DB, admin, "leads").Column("handle").Sensitive, true)
	expect(t, f.DB, access.As("x", access.Role{Name: "x", Allow: patterns("shop.leads.handle")}), "SELECT handle FROM leads", "ran")
	if hint := expect(t, f.DB, analyst, "SELECT h FROM shouted", "closed"); strings.Contains(strings.ToLower(hint), "example.com") {
		t.Errorf("the hint quotes a value: %s", hint)
	}
	f.exec(t, "INSERT INTO later VALUES (1, 'GB82 WEST 1234 5698 7654 32');\n")
	expect(t, f.reopen(t, sql.Options{}), analyst, "SELECT line FROM later", "closed")
	if e.server == nil { // a slow server's empty table is not scanned for each statement
		expect(t, f.DB, analyst, "SELECT line FROM later", "closed")
	}
}
