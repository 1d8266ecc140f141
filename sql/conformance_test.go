package sql_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"footnote/internal/access"
	"footnote/sql"
)

// conform checks what every engine promises. One server serves it all.
func conform(t *testing.T, e target, own map[string]func(*testing.T, target)) {
	t.Parallel()
	e = e.started(t)
	shop := e.shop(t)
	for _, test := range []struct {
		name string
		run  func(*testing.T, *fixture)
	}{
		{"Guard", testGuard}, {"OversizeStatements", testOversizeStatements}, {"Schema", testSchema},
		{"Hints", testHints}, {"Roles", testRoles}, {"Options", testOptions}, {"Caps", testCaps},
		{"Log", testLog}, {"Concurrency", testConcurrency}, {"Runaway", testRunaway}, {"ReadOnly", testReadOnly},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, shop) })
	}
	t.Run("SchemaChanges", func(t *testing.T) { testSchemaChanges(t, e) })
	t.Run("Dialect", func(t *testing.T) { testDialect(t, e) })
	t.Run("Values", func(t *testing.T) { testValues(t, e) })
	t.Run("ClosedValuesNeverMatter", func(t *testing.T) { testClosedValuesNeverMatter(t, e) })
	t.Run("SensitiveValues", func(t *testing.T) { testSensitiveValues(t, e) })
	t.Run("RowRules", func(t *testing.T) { testRowRules(t, e) })
	for name, test := range own {
		t.Run(name, func(t *testing.T) { test(t, e) })
	}
	if e.server != nil {
		t.Run("Outage", func(t *testing.T) { testOutage(t, shop) })
	}
}

func testSchema(t *testing.T, shop *fixture) {
	schema := must(shop.Schema(t.Context(), analyst))
	equal(t, "the analyst's schema", outline(schema),
		"clients(id name city) reach(id name) sales(id client_id amount sold) staff(id name team) team_sizes(team heads)")
	equal(t, "the schema, asked again", must(shop.Schema(t.Context(), analyst)), schema)
	equal(t, "nobody's schema", outline(must(shop.Schema(t.Context(), access.Principal{}))), "")

	sales, reach := table(t, shop.DB, admin, "sales"), table(t, shop.DB, admin, "reach")
	equal(t, "kinds", fmt.Sprintf("%s %s %s", sales.Columns[0].Kind, sales.Columns[2].Kind, sales.Columns[3].Kind), "integer decimal date")
	equal(t, "reach is a view", reach.View && !sales.View, true)
	equal(t, "a view's column is as sensitive as its source", reach.Column("handle").Sensitive && !reach.Column("name").Sensitive, true)

	result := must(shop.Query(t.Context(), admin, "SELECT count(*) AS n FROM reach r JOIN sales s ON s.client_id = r.id", 10))
	equal(t, "columns and tables", fmt.Sprint(result.Columns, len(result.Tables)), "[n] 2")
}

func testHints(t *testing.T, shop *fixture) {
	for statement, want := range map[string][]string{
		"SELECT email FROM clients": {"clients.email", "analyst", "sensitive: true", "allow: [shop.clients.email]"},
		"SELECT handle FROM reach":  {"reach.handle", "clients.email"},
		"SELECT id FROM payroll":    {"payroll", "access.roles.analyst.deny"},
		"SELECT emial FROM clients": {"emial", "clients(id, name, city)."},
		"SELECT id FROM payrol":     {"The tables are: clients, reach, sales, staff, team_sizes."},
	} {
		_, err := shop.Query(t.Context(), analyst, statement, 1)
		for _, part := range want {
			if !strings.Contains(fmt.Sprint(err), part) {
				t.Errorf("%s: %v\nlacks %q", statement, err, part)
			}
		}
		if outcome(err) == "invalid" && (strings.Contains(err.Error(), "email") || strings.Contains(err.Error(), "payroll")) {
			t.Errorf("%s: %v\nnames what is closed", statement, err)
		}
	}
	_, err := shop.Query(t.Context(), admin, "SELECT id FROM sales, staff", 1)
	if fault, ok := errors.AsType[*sql.QueryError](err); !ok || fault.Cause != sql.Invalid || fault.Code == "" {
		t.Errorf("an ambiguous column gave %#v, want the database's code", err)
	}
}

func testRoles(t *testing.T, shop *fixture) {
	support := access.Role{Name: "support", Allow: patterns("shop.clients.email")}
	expect(t, shop.DB, access.As("s", support), "SELECT email, handle FROM clients, reach", "ran")
	expect(t, shop.DB, access.As("s", support), "SELECT salary FROM staff", "closed")
	expect(t, shop.DB, admin.Before(support), "SELECT salary FROM staff", "closed")

	viewer := access.As("v", access.Role{Name: "viewer", Allow: patterns("shop.reach.handle")})
	expect(t, shop.DB, viewer, "SELECT handle FROM reach", "ran")
	expect(t, shop.DB, viewer, "SELECT email FROM clients", "closed")

	denied := access.As("d", access.Role{Name: "denied", Sensitive: true, Allow: patterns("shop.*"), Deny: patterns("shop.clients.email", "shop.team_sizes")})
	expect(t, shop.DB, denied, "SELECT handle FROM reach", "closed")
	expect(t, shop.DB, denied, "SELECT count(*) FROM team_sizes", "closed")
	expect(t, shop.DB, denied, "SELECT salary FROM staff", "ran")
}

func testOptions(t *testing.T, shop *fixture) {
	unlisted := map[string]string{"sqlite": "sqlite_version"}[shop.target.name]
	if unlisted == "" {
		unlisted = "version"
	}
	db := shop.reopen(t, sql.Options{
		AllowFunctions: []string{unlisted}, DenyFunctions: []string{"UPPER"},
		Tables: patterns("*.sales", "*.reach"), Sensitive: patterns("shop.sales.amount"),
	})
	expect(t, db, admin, "SELECT "+unlisted+"()", "ran")
	expect(t, db, admin, "SELECT upper(name) FROM reach", "forbidden")
	expect(t, db, admin, "SELECT id FROM clients", "closed")
	expect(t, db, analyst, "SELECT amount FROM sales", "closed")
	equal(t, "schema", outline(must(db.Schema(t.Context(), analyst))), "reach(id name) sales(id client_id sold)")
}

// product joins n copies of a table of three rows.
func product(n int) string {
	var tables []string
	for i := range n {
		tables = append(tables, fmt.Sprint("sales t", i))
	}
	return strings.Join(tables, ", ")
}

func testCaps(t *testing.T, shop *fixture) {
	const statement = "SELECT id FROM sales ORDER BY id DESC"
	for maxRows, want := range map[int]string{0: "[] true", 2: "[[3] [2]] true", 3: "[[3] [2] [1]] false"} {
		result := must(shop.Query(t.Context(), admin, statement, maxRows))
		equal(t, fmt.Sprint("cap ", maxRows), fmt.Sprint(result.Rows, result.Truncated), want)
	}
	empty := must(shop.Query(t.Context(), admin, "SELECT id FROM sales WHERE id < 0", 5))
	equal(t, "an empty result", fmt.Sprint(empty.Columns, empty.Rows, empty.Truncated), "[id] [] false")

	small := shop.reopen(t, sql.Options{MaxBytes: 1000})
	result := must(small.Query(t.Context(), admin, "SELECT t0.id FROM "+product(5), 1000))
	equal(t, "cut by bytes", result.Truncated && len(result.Rows) > 0 && len(result.Rows) < 100, true)
	expect(t, small, admin, "SELECT '"+strings.Repeat("x", 2000)+"'", "invalid")

	endless := must(shop.Query(t.Context(), admin, "SELECT 'left_running' AS x FROM "+shop.target.endless(), 5))
	equal(t, "rows of an endless result", len(endless.Rows), 5)
	eventually(t, "the cut query is gone", func() bool { return shop.running(t, "left_running") == 0 })
}

// endless is a FROM clause with many billions of rows.
func (e target) endless() string {
	if e.name == "trino" {
		return "UNNEST(sequence(1, 10000)) a (id), UNNEST(sequence(1, id)) b (i), UNNEST(sequence(1, i)) c (j), UNNEST(sequence(1, j)) d (k)"
	}
	return fmt.Sprintf("(SELECT t0.id FROM %s LIMIT 150000) a, (SELECT t0.id FROM %[1]s LIMIT 150000) b", product(11))
}

// running counts the server's statements that hold a marker.
func (f *fixture) running(t testing.TB, marker string) (count int) {
	t.Helper()
	query := map[string]string{
		"postgres": "SELECT count(*) FROM pg_stat_activity WHERE state = 'active' AND query LIKE 'SELECT ''%s%%'",
		"mysql":    "SELECT count(*) FROM information_schema.processlist WHERE info LIKE 'SELECT ''%s%%'",
		"trino":    "SELECT count(*) FROM system.runtime.queries WHERE state NOT IN ('FINISHED', 'FAILED') AND query LIKE 'SELECT ''%s%%'",
	}[f.target.dialect]
	if query == "" {
		// A SQLite reader would keep a writer from this lock.
		if _, err := f.bare.ExecContext(t.Context(), "BEGIN EXCLUSIVE; COMMIT"); err != nil {
			return 1
		}
		return 0
	}
	if err := f.bare.QueryRowContext(t.Context(), fmt.Sprintf(query, marker)).Scan(&count); err != nil {
		t.Fatal(err)
	}
	return count
}

func (e target) runaway() string { return "SELECT 'runaway', sum(abs(a.id)) FROM " + e.endless() }

func testRunaway(t *testing.T, shop *fixture) {
	db := shop.reopen(t, sql.Options{Timeout: time.Second})
	expect(t, db, admin, shop.target.runaway(), "timed_out")
	eventually(t, "the query that timed out is gone", func() bool { return shop.running(t, "runaway") == 0 })

	// With two minutes to go on the server, only a cancellation can end this one.
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() {
		_, err := shop.Query(ctx, admin, shop.target.runaway(), 1)
		ended <- err
	}()
	eventually(t, "the query runs", func() bool { return shop.running(t, "runaway") > 0 })
	cancel()
	equal(t, "cancelled", errors.Is(<-ended, context.Canceled), true)
	eventually(t, "the cancelled query is gone", func() bool { return shop.running(t, "runaway") == 0 })
	expect(t, shop.DB, admin, "SELECT id FROM sales", "ran")
}

// testReadOnly hands an engine what the guard would never pass.
func testReadOnly(t *testing.T, shop *fixture) {
	engine := must(shop.target.open(shop.location, time.UTC))
	defer engine.Close()
	must(engine.Inspect(t.Context()))
	for _, statement := range []string{"INSERT INTO sales (id) VALUES (9)", "SELECT 1; COMMIT; INSERT INTO sales (id) VALUES (9)"} {
		_, err := engine.Run(t.Context(), sql.Job{Statement: statement, Emit: func([]any) bool { return true }})
		equal(t, fmt.Sprintf("sales after %s (%v)", statement, err), rows(t, shop.DB, admin, "SELECT count(*) FROM sales")[0][0], any(int64(3)))
	}
}

func testLog(t *testing.T, shop *fixture) {
	var log bytes.Buffer
	db := shop.reopen(t, sql.Options{Logger: slog.New(slog.NewJSONHandler(&log, nil))})
	expect(t, db, analyst, "SELECT id FROM sales", "ran")
	expect(t, db, analyst, "DELETE FROM sales", "writes")
	must(db.QueryWith(t.Context(), admin, "SELECT name FROM staff", sql.QueryOptions{MaxRows: 1, Sampling: true}))
	var got []string
	for line := range bytes.Lines(log.Bytes()) {
		var entry struct{ Who, SQL, Outcome string }
		if err := json.Unmarshal(line, &entry); err != nil {
			t.Fatal(err)
		}
		got = append(got, fmt.Sprint(entry))
	}
	equal(t, "log", strings.Join(got, ""), "{test:analyst SELECT id FROM sales ran}{test:analyst DELETE FROM sales writes}")
}

func testConcurrency(t *testing.T, shop *fixture) {
	db := shop.reopen(t, sql.Options{})
	var group sync.WaitGroup
	for range sql.MaxConnections + 3 {
		group.Go(func() { expect(t, db, admin, "SELECT salary FROM staff", "ran") })
		group.Go(func() { expect(t, db, analyst, "SELECT salary FROM staff", "closed") })
	}
	group.Wait()
}

func testSchemaChanges(t *testing.T, e target) {
	f := e.create(t, "CREATE TABLE people (id INTEGER);\nCREATE TABLE staff (id INTEGER, salary INTEGER);\nCREATE VIEW v AS SELECT id AS n FROM staff")
	before := must(f.Schema(t.Context(), analyst))
	f.exec(t, "INSERT INTO people VALUES (1)")
	expect(t, f.DB, analyst, "SELECT * FROM people, v", "ran")
	equal(t, "the schema after new rows", must(f.Schema(t.Context(), analyst)), before)

	f.exec(t, "DROP TABLE people;\nCREATE TABLE people (id INTEGER, password VARCHAR(9), age INTEGER)")
	expect(t, f.DB, analyst, "SELECT * FROM people", "closed")
	f.exec(t, "DROP VIEW v;\nCREATE VIEW v AS SELECT salary AS n FROM staff")
	expect(t, f.DB, analyst, "SELECT n FROM v", "closed")
	after := must(f.Schema(t.Context(), analyst))
	equal(t, "the new schema", outline(after), "people(id age) staff(id)")
	equal(t, "the version changed", after.Version != before.Version, true)
}

func testOutage(t *testing.T, shop *fixture) {
	expect(t, shop.DB, admin, "SELECT id FROM sales", "ran")
	shop.target.server.Stop()
	expect(t, shop.DB, admin, "SELECT id FROM sales", "unavailable")
	if _, err := shop.reopen(t, sql.Options{}).Schema(t.Context(), admin); err == nil || !strings.Contains(err.Error(), "check that the server is up") {
		t.Errorf("the schema of a stopped server: %v", err)
	}
	if shop.target.name == "trino" {
		return // its test catalog does not outlive it
	}
	shop.target.server.Start()
	eventually(t, "the database is back", func() bool {
		_, err := shop.Query(t.Context(), admin, "SELECT id FROM sales", 1)
		return err == nil
	})
}
