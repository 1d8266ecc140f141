package sql_test

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"footnote/internal/access"
	"footnote/internal/sqlitefile"
	"footnote/internal/testkit/testdb"
	"footnote/sql"
)

type suite = map[string]func(*testing.T, target)

// TestTrino comes first because it takes longest.
func TestTrino(t *testing.T) {
	conform(t, onTrino, suite{"Warehouse": testTrinoWarehouse})
}

func TestSQLite(t *testing.T) {
	conform(t, onSQLite, suite{
		"Acceptance": testAcceptance, "Spider": testSpider, "Keys": testKeys, "Generated": testGenerated,
		"FullText": testFullText, "Files": testSQLiteFiles, "LateRunaway": testLateRunaway, "IndexOrder": testIndexOrder,
		"RowRulesOwn": testSQLiteRowRules,
	})
}

func postgresSuite() suite {
	return suite{
		"Acceptance": testAcceptance, "Defog": testDefog, "Keys": testKeys, "Generated": testGenerated, "Cost": testCost,
		"Objects": testPostgresObjects, "Functions": testPostgresFunctions, "Account": testAccount, "Settings": testPostgresSettings,
		"RowLevelSecurity": testRowLevelSecurity, "RowRulesMatchPolicies": testRowRulesMatchPolicies, "RowRulesInherited": testRuledInheritance,
	}
}

func TestPostgres(t *testing.T) { conform(t, onPostgres, postgresSuite()) }

func TestNewestPostgresThroughPgBouncer(t *testing.T) {
	pooled, own := onPostgres, postgresSuite()
	pooled.start, own["JSONTable"] = testdb.PooledPostgres, testJSONTable
	conform(t, pooled, own)
}

func TestMySQL(t *testing.T) {
	conform(t, onMySQL, suite{
		"Acceptance": testAcceptance, "Keys": testKeys, "Generated": testGenerated, "Cost": testCost,
		"Objects": testMySQLObjects, "Account": testAccount, "Modes": testMySQLModes, "Addresses": testMySQLAddresses,
	})
}

func TestMariaDB(t *testing.T) {
	conform(t, onMariaDB, suite{"Keys": testKeys, "Generated": testGenerated, "Modes": testMySQLModes})
}

func testKeys(t *testing.T, e target) {
	f := e.create(t, `
		CREATE TABLE people (a INTEGER, b INTEGER, code INTEGER NOT NULL UNIQUE, email VARCHAR(9) UNIQUE, PRIMARY KEY (b, a));
		CREATE TABLE notes (x INTEGER, y INTEGER, author VARCHAR(9),
			FOREIGN KEY (y, x) REFERENCES people (b, a), FOREIGN KEY (author) REFERENCES people (email))`)
	people := table(t, f.DB, analyst, "people")
	equal(t, "keys", fmt.Sprint(people.PrimaryKey, people.Unique, people.Column("code").NotNull), "[b a] [[code]] true")
	equal(t, "foreign keys", fmt.Sprint(table(t, f.DB, analyst, "notes").ForeignKeys), "[{[y x] people [b a]}]")
	equal(t, "an admin's foreign keys", len(table(t, f.DB, admin, "notes").ForeignKeys), 2)
}

func testGenerated(t *testing.T, e target) {
	f := e.create(t, `CREATE TABLE staff (id INTEGER, salary INTEGER,
		monthly INTEGER GENERATED ALWAYS AS (salary / 12) STORED, twice INTEGER GENERATED ALWAYS AS (id * 2) STORED)`)
	expect(t, f.DB, analyst, "SELECT monthly FROM staff", "closed")
	expect(t, f.DB, analyst, "SELECT twice FROM staff", "ran")
}

func testCost(t *testing.T, e target) {
	db := e.shop(t).reopen(t, sql.Options{MaxCost: 1e6})
	expect(t, db, admin, "SELECT t0.id, count(*) FROM "+product(20)+" GROUP BY t0.id", "forbidden")
	expect(t, db, admin, "SELECT count(*) FROM sales", "ran")
}

// testAccount follows the advice given to an administrator.
func testAccount(t *testing.T, e target) {
	shop := e.shop(t)
	account := must(shop.Account(t.Context()))
	equal(t, "an administrator can do too much", len(account.Excess) > 0, true)
	shop.exec(t, strings.Join(account.Grants, "\n"))

	as := func(user string) *sql.DB {
		return e.connect(t, strings.NewReplacer("postgres@", user+"@", "root@", user+"@").Replace(shop.location), time.UTC, sql.Options{MaxCost: 1e9})
	}
	reader := as("footnote_reader:...")
	equal(t, "the reader's excess", fmt.Sprint(must(reader.Account(t.Context())).Excess), "[]")
	expect(t, reader, analyst, "SELECT name FROM reach", "ran")
	if text := expect(t, as("stranger:hunter2"), admin, "SELECT 1", "unavailable"); strings.Contains(text, "hunter2") || !strings.Contains(text, "check the user") {
		t.Errorf("a wrong login gave %s", text)
	}
}

func testFullText(t *testing.T, e target) {
	f := e.create(t, `CREATE TABLE people (name, secret_note, remark);
		INSERT INTO people VALUES ('Ana', 'x', 'y');
		CREATE VIRTUAL TABLE notes USING fts5(title, body);
		INSERT INTO notes VALUES ('first', 'late delivery');
		CREATE VIRTUAL TABLE lookup USING fts5(name, remark, content='people');
		CREATE VIEW broken AS SELECT * FROM gone`)
	who := access.As("x", access.Role{Name: "x", Deny: patterns("shop.people.remark")})
	equal(t, "schema", outline(must(f.Schema(t.Context(), who))), "notes(title body) people(name)")
	equal(t, "search", fmt.Sprint(rows(t, f.DB, who, "SELECT title FROM notes WHERE notes MATCH 'late' ORDER BY rank")), "[[first]]")
	expect(t, f.DB, who, "SELECT name FROM lookup WHERE lookup MATCH 'y'", "closed")
	expect(t, f.DB, who, "SELECT name FROM lookup WHERE name MATCH 'remark: y'", "closed")
	expect(t, f.DB, who, "SELECT name FROM lookup('y')", "closed")
	expect(t, f.DB, who, "SELECT c1 FROM notes, notes_content", "forbidden")
}

func testSQLiteFiles(t *testing.T, e target) {
	f, other := e.create(t, "CREATE TABLE t AS SELECT 1 AS n"), e.create(t, "CREATE TABLE t AS SELECT 2 AS n")
	equal(t, "before", fmt.Sprint(rows(t, f.DB, admin, "SELECT n FROM t")), "[[1]]")
	if err := os.Rename(other.location, f.location); err != nil {
		t.Fatal(err)
	}
	equal(t, "after the file is replaced", fmt.Sprint(rows(t, f.DB, admin, "SELECT n FROM t")), "[[2]]")

	logged := e.create(t, "PRAGMA journal_mode = wal; CREATE TABLE t (n)")
	must(logged.Schema(t.Context(), admin))
	logged.exec(t, "CREATE TABLE u (n)")
	equal(t, "a change that is only in the log", outline(must(logged.Schema(t.Context(), admin))), "t(n) u(n)")

	own, text := filepath.Join(t.TempDir(), "own #1?.db"), filepath.Join(t.TempDir(), "notes.db")
	store := must(sqlitefile.Open(t.Context(), own, fstest.MapFS{"migrations/1.sql": {Data: []byte("CREATE TABLE answers (id)")}}))
	defer store.Close()
	if err := os.WriteFile(text, []byte(strings.Repeat("not a database ", 99)), 0o600); err != nil {
		t.Fatal(err)
	}
	for location, want := range map[string]string{own: "Footnote's own", text: "not a SQLite database"} {
		if got := expect(t, e.connect(t, location, time.UTC, sql.Options{}), admin, "SELECT 1", "unavailable"); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", location, got, want)
		}
	}
}

// testLateRunaway gets stuck after its first row, where the driver cannot stop it.
func testLateRunaway(t *testing.T, e target) {
	shop := e.shop(t)
	expect(t, shop.reopen(t, sql.Options{Timeout: 200 * time.Millisecond}), admin,
		"WITH RECURSIVE c (x) AS (SELECT min(id) FROM sales UNION ALL SELECT x + 1 FROM c) SELECT x FROM c WHERE x = 1", "timed_out")
	eventually(t, "the query is gone", func() bool { return shop.running(t, "") == 0 })
}

func testIndexOrder(t *testing.T, e target) {
	f := e.create(t, `CREATE TABLE staff (id INTEGER PRIMARY KEY, salary INTEGER, biography TEXT);
		CREATE INDEX by_salary ON staff (salary);
		INSERT INTO staff VALUES (1, 30, ''), (2, 10, ''), (3, 20, '')`)
	equal(t, "ids, which must not come by salary", fmt.Sprint(rows(t, f.DB, analyst, "SELECT id FROM staff")), "[[1] [2] [3]]")
}

func testPostgresObjects(t *testing.T, e target) {
	f := e.create(t, `
		CREATE SCHEMA hr;
		CREATE TYPE mood AS ENUM ('glad', 'sad');
		CREATE DOMAIN day AS date;
		CREATE TABLE hr."People" (id int PRIMARY KEY, gone int, mood mood, moods mood[], since day, ssn text);
		ALTER TABLE hr."People" DROP gone;
		INSERT INTO hr."People" VALUES (1, 'sad', '{glad}', NULL, '1');
		COMMENT ON TABLE hr."People" IS 'Everyone';
		COMMENT ON COLUMN hr."People".mood IS 'Today';
		CREATE TABLE visits (person int REFERENCES hr."People", day date, place text) PARTITION BY RANGE (day);
		CREATE TABLE visits_old PARTITION OF visits DEFAULT;
		CREATE VIEW old_places AS SELECT place AS p FROM visits_old;
		CREATE MATERIALIZED VIEW numbers AS SELECT id, ssn AS n FROM hr."People";
		CREATE VIEW by_number AS SELECT id FROM numbers ORDER BY n;
		CREATE ROLE narrow LOGIN;
		GRANT SELECT ON numbers TO narrow;
		GRANT SELECT (day) ON visits TO narrow`)
	who := access.As("x", access.Role{Name: "x", Deny: patterns("shop.public.visits.place")})
	equal(t, "schema", outline(must(f.Schema(t.Context(), who))), "hr.People(id mood moods since) numbers(id) visits(person day)")
	people := table(t, f.DB, who, "hr.People")
	equal(t, "details", fmt.Sprintln(people.Comment, people.Columns[1].Comment, people.Columns[1].Enum, people.Columns[3].Kind), "Everyone Today [glad sad] date\n")
	equal(t, "foreign keys", fmt.Sprint(table(t, f.DB, who, "visits").ForeignKeys), "[{[person] hr.People [id]}]")
	equal(t, "enums", fmt.Sprint(rows(t, f.DB, who, `SELECT mood, moods FROM hr."People" WHERE mood = 'sad'::mood`)), "[[sad [glad]]]")
	expect(t, f.DB, who, "SELECT place FROM visits_old", "forbidden")

	narrow := e.connect(t, strings.Replace(f.location, "postgres@", "narrow@", 1), time.UTC, sql.Options{})
	equal(t, "what a narrow account shows", outline(must(narrow.Schema(t.Context(), analyst))), "numbers(id) visits(day)")
}

func testPostgresFunctions(t *testing.T, e target) {
	shop := e.shop(t)
	shop.exec(t, `
		CREATE FUNCTION top_pay() RETURNS int LANGUAGE sql STABLE AS 'SELECT max(salary) FROM staff';
		CREATE FUNCTION upper(int) RETURNS int LANGUAGE sql STABLE AS 'SELECT top_pay()';
		CREATE FUNCTION round(float8, int) RETURNS numeric LANGUAGE sql IMMUTABLE AS 'SELECT round($1::numeric, $2)';
		CREATE FUNCTION peek(sales) RETURNS int LANGUAGE sql STABLE AS 'SELECT top_pay()';
		CREATE FUNCTION wipe() RETURNS void LANGUAGE sql AS 'DELETE FROM sales';
		CREATE OPERATOR ### (RIGHTARG = int, FUNCTION = upper);
		CREATE VIEW opaque AS SELECT top_pay() AS n`)
	expect(t, shop.DB, analyst, "SELECT round(1.25::float8, 1)", "ran")
	for _, statement := range []string{"SELECT upper(1)", "SELECT ### 1", "SELECT (s).peek FROM sales s", "SELECT s.peek FROM sales s", "SELECT public.round(1.25::float8, 1)"} {
		expect(t, shop.DB, analyst, statement, "forbidden")
	}
	expect(t, shop.DB, analyst, "SELECT n FROM opaque", "closed")
	expect(t, shop.DB, admin, "SELECT n FROM opaque", "ran")
	expect(t, shop.reopen(t, sql.Options{AllowFunctions: []string{"wipe"}}), admin, "SELECT wipe()", "writes")
}

// testPostgresSettings uses a database whose own settings would make the server
// read a statement otherwise than the guard does.
func testPostgresSettings(t *testing.T, e target) {
	shop := e.shop(t)
	name, _, _ := strings.Cut(path.Base(shop.location), "?")
	shop.exec(t, fmt.Sprintf("ALTER DATABASE %s SET standard_conforming_strings = off; ALTER DATABASE %[1]s SET datestyle = 'German'", name))
	equal(t, "rows", fmt.Sprint(rows(t, shop.DB, analyst, `SELECT '\', DATE '2025-01-31' FROM staff LIMIT 1 --', salary FROM staff`)), `[[\ 2025-01-31]]`)
}

func testMySQLObjects(t *testing.T, e target) {
	f := e.create(t, `
		CREATE TABLE people (id INT, mood ENUM('glad', 'it''s, sad') COMMENT 'Today', active BOOLEAN, phone INT INVISIBLE) COMMENT 'Everyone';
		CREATE FUNCTION `+"`sum`"+`(n INT) RETURNS INT READS SQL DATA RETURN (SELECT max(phone) FROM people);
		CREATE VIEW opaque AS SELECT sum (1) AS n`)
	people := table(t, f.DB, analyst, "people")
	equal(t, "details", fmt.Sprintf("%s %s %q %s", people.Comment, people.Columns[1].Comment, people.Columns[1].Enum, people.Columns[2].Kind),
		`Everyone Today ["glad" "it's, sad"] boolean`)
	expect(t, f.DB, analyst, "SELECT * FROM people", "ran")
	expect(t, f.DB, analyst, "SELECT phone FROM people", "closed")
	expect(t, f.DB, analyst, "SELECT sum (1)", "forbidden")
	expect(t, f.DB, analyst, "SELECT n FROM opaque", "closed")
}

// testMySQLModes uses a server whose own settings would make it read a statement
// otherwise than the guard does, or cut a result short without saying so.
func testMySQLModes(t *testing.T, e target) {
	shop := e.shop(t)
	shop.exec(t, "SET GLOBAL sql_mode = 'ANSI_QUOTES,NO_BACKSLASH_ESCAPES'")
	defer shop.exec(t, "SET GLOBAL sql_mode = DEFAULT")
	equal(t, "rows", fmt.Sprint(rows(t, shop.DB, analyst, `SELECT "salary", '\', salary -- ' FROM staff LIMIT 1`)), "[[salary ', salary -- ]]")
	equal(t, "a long list", fmt.Sprint(rows(t, shop.DB, analyst, "SELECT length(group_concat(repeat('x', 999))) FROM sales")), "[[2999]]")
}

func testTrinoWarehouse(t *testing.T, e target) {
	location := strings.Replace(e.server.URL("sf1000"), "memory", "tpch", 1)
	db := e.connect(t, location, time.UTC, sql.Options{MaxCost: 1e6})
	equal(t, "regions", fmt.Sprint(rows(t, db, analyst, "SELECT count(*) FROM nation n JOIN region r ON r.regionkey = n.regionkey WHERE r.name = 'ASIA'")), "[[5]]")
	expect(t, db, analyst, "SELECT phone FROM customer", "closed")
	// This connector takes over the filter, so a real plan would not name the column.
	expect(t, db, access.As("x", access.Role{Name: "x", Deny: patterns("shop.orders.orderstatus")}), "SELECT count(*) FROM orders WHERE orderstatus = 'X'", "closed")

	whole := e.connect(t, strings.TrimSuffix(location, "/sf1000"), time.UTC, sql.Options{MaxCost: 1000})
	equal(t, "a catalog's tables", fmt.Sprint(must(whole.Query(t.Context(), analyst, "SELECT count(*) FROM tiny.nation", 1)).Tables), "[tiny.nation]")
	expect(t, whole, admin, "SELECT * FROM sf1.lineitem", "forbidden")
}
