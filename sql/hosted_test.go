package sql_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"footnote/sql"
	"footnote/sql/mysql"
)

// This file holds what managed databases bring with them.

func testRowLevelSecurity(t *testing.T, e target) {
	f := e.create(t, `
		CREATE ROLE tenant LOGIN;
		CREATE TABLE shut (n int); CREATE TABLE part (n int); CREATE TABLE whole (n int);
		INSERT INTO shut VALUES (1); INSERT INTO part VALUES (1), (2);
		ALTER TABLE shut ENABLE ROW LEVEL SECURITY; ALTER TABLE part ENABLE ROW LEVEL SECURITY; ALTER TABLE whole ENABLE ROW LEVEL SECURITY;
		CREATE POLICY others ON shut TO postgres USING (true);
		CREATE POLICY odd ON part TO tenant USING (n = 1);
		CREATE POLICY everyone ON whole FOR SELECT USING (true);
		CREATE VIEW as_owner AS SELECT n FROM shut;
		CREATE VIEW as_reader WITH (security_invoker) AS SELECT n FROM shut;
		GRANT SELECT ON ALL TABLES IN SCHEMA public TO tenant`)
	tenant := e.connect(t, strings.Replace(f.location, "postgres@", "tenant@", 1), time.UTC, sql.Options{})
	warnings := func(db *sql.DB, table string) string {
		return strings.Join(must(db.Query(t.Context(), admin, "SELECT COUNT(*) FROM "+table, 1)).Warnings, " ")
	}
	for table, want := range map[string]string{
		"shut": "hides every row of shut", "as_reader": "hides every row of shut", "part": "may hide rows of part", "whole": "", "as_owner": "",
	} {
		if got := warnings(tenant, table); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s warns %q, want %q", table, got, want)
		}
	}
	equal(t, "the owner's warnings", warnings(f.DB, "shut"), "")
	notes := strings.Join(must(tenant.Account(t.Context())).Notes, "\n")
	if !strings.Contains(notes, "every row of shut") || !strings.Contains(notes, "rows of part") || strings.Contains(notes, "whole") {
		t.Errorf("the notes are %q", notes)
	}
	f.exec(t, "CREATE POLICY opened ON shut TO tenant USING (true)")
	equal(t, "warnings after a policy is added", warnings(tenant, "shut"), "")
}

func testJSONTable(t *testing.T, e target) {
	shop := e.shop(t)
	const statement = `SELECT j.n, j.tag, j.place FROM JSON_TABLE('[{"n": 1, "tags": ["a", "b"]}]', '$[*]'
		COLUMNS (place FOR ORDINALITY, n int PATH '$.n', NESTED PATH '$.tags[*]' COLUMNS (tag text PATH '$'))) AS j`
	equal(t, "rows", fmt.Sprint(rows(t, shop.DB, analyst, statement)), "[[1 a 1] [1 b 1]]")
	for _, closed := range []string{
		`SELECT j.* FROM staff, JSON_TABLE(to_jsonb(salary), '$' COLUMNS (n int PATH '$')) j`,
		`SELECT j.* FROM staff, JSON_TABLE('1', '$ ? (@ < $s)' PASSING salary AS s COLUMNS (n int PATH '$')) j`,
	} {
		expect(t, shop.DB, analyst, closed, "closed")
	}
	expect(t, shop.DB, analyst, `SELECT * FROM JSON_TABLE('1', '$' COLUMNS (n regclass PATH '$')) j`, "forbidden")
	expect(t, shop.DB, analyst, `SELECT * FROM JSON_TABLE('1', '$' COLUMNS (n text PATH '$.x' DEFAULT current_setting('port') ON EMPTY)) j`, "forbidden")
}

// MySQL makes its own certificate, which names no host, and an authority for it.
func testMySQLAddresses(t *testing.T, e target) {
	shop := e.shop(t)
	own, other := url.QueryEscape(e.server.File("data/ca.pem")), url.QueryEscape(e.server.File("data/client-cert.pem"))
	for options, want := range map[string]string{
		"ssl-mode=REQUIRED":                  "ran",
		"sslmode=require":                    "ran",
		"sslMode=DISABLED":                   "ran",
		"sslaccept=accept_invalid_certs":     "ran",
		"ssl-mode=VERIFY_CA&ssl-ca=" + own:   "ran",
		"ssl-ca=" + own:                      "ran",
		"ssl-mode=VERIFY_CA&ssl-ca=" + other: "unavailable",
		"tls=true&ssl-ca=" + own:             "unavailable",
		"sslaccept=strict":                   "unavailable",
	} {
		_, err := e.connect(t, shop.location+"?"+options, time.UTC, sql.Options{}).Query(t.Context(), admin, "SELECT 1", 1)
		equal(t, options, outcome(err), want)
	}
	for options, want := range map[string]string{
		"ssl-mode=SOMETIMES": "ssl-mode", "ssl-ca=/no/such.pem": "ssl-ca", "tls=false&ssl-mode=REQUIRED": "only one", "multiStatements=true": "multiStatements",
	} {
		if _, err := mysql.Open(shop.location+"?"+options, time.UTC); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", options, err, want)
		}
	}
}
