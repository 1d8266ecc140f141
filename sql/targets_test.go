package sql_test

import (
	stdsql "database/sql"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"footnote/internal/access"
	"footnote/internal/testkit/testdb"
	"footnote/sql"
	"footnote/sql/internal/guardtest"
	"footnote/sql/mysql"
	"footnote/sql/postgres"
	"footnote/sql/sqlite"
	"footnote/sql/trino"
)

// A target is an engine with a real server behind it.
type target struct {
	name    string
	dialect string // as test data names it; MariaDB's is mysql
	open    func(location string, zone *time.Location) (sql.Engine, error)
	start   func(testing.TB) *testdb.Server // nil for SQLite
	server  *testdb.Server
}

var (
	onSQLite   = target{name: "sqlite", dialect: "sqlite", open: func(path string, _ *time.Location) (sql.Engine, error) { return sqlite.Open(path) }}
	onPostgres = target{name: "postgres", dialect: "postgres", open: postgres.Open, start: testdb.Postgres}
	onMySQL    = target{name: "mysql", dialect: "mysql", open: mysql.Open, start: testdb.MySQL}
	onMariaDB  = target{name: "mariadb", dialect: "mysql", open: mysql.Open, start: testdb.MariaDB}
	onTrino    = target{name: "trino", dialect: "trino", open: trino.Open, start: testdb.Trino}
)

func (e target) started(t testing.TB) target {
	t.Helper()
	if e.start != nil {
		e.server = e.start(t)
	}
	return e
}

// A fixture is a database, reached both through the guard and around it.
type fixture struct {
	*sql.DB
	target   target
	location string
	bare     *stdsql.DB
}

var databases atomic.Int32

// create makes a database from a script.
func (e target) create(t testing.TB, script string) *fixture {
	t.Helper()
	f := &fixture{target: e}
	if e.server == nil {
		f.location = filepath.Join(t.TempDir(), "shop.sqlite")
		f.bare = must(stdsql.Open("sqlite", f.location+"?_pragma=synchronous(off)&_pragma=user_version(1)"))
		t.Cleanup(func() { _ = f.bare.Close() })
		f.exec(t, "SELECT 1")
	} else {
		name := fmt.Sprint("shop", databases.Add(1))
		f.location, f.bare = e.server.Create(t, name), e.server.Open(t, name)
	}
	f.exec(t, script)
	f.DB = f.reopen(t, sql.Options{})
	return f
}

// shop makes the database that most tests use.
func (e target) shop(t testing.TB) *fixture {
	t.Helper()
	return e.create(t, guardtest.Shop)
}

func (f *fixture) reopen(t testing.TB, options sql.Options) *sql.DB {
	t.Helper()
	return f.target.connect(t, f.location, time.UTC, options)
}

func (e target) connect(t testing.TB, location string, zone *time.Location, options sql.Options) *sql.DB {
	t.Helper()
	engine, err := e.open(location, zone)
	if err != nil {
		t.Fatal(err)
	}
	if options.Logger == nil {
		options.Logger = slog.New(slog.DiscardHandler)
	}
	if options.Timeout == 0 {
		options.Timeout = 2 * time.Minute
	}
	db := sql.New("shop", engine, options)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func (f *fixture) exec(t testing.TB, script string) {
	t.Helper()
	statements := []string{script}
	if f.target.name == "trino" { // which takes one at a time
		statements = strings.Split(strings.TrimSuffix(script, ";\n"), ";\n")
	}
	for _, statement := range statements {
		if strings.TrimSpace(statement) == "" {
			continue
		}
		if _, err := f.bare.ExecContext(t.Context(), statement); err != nil {
			t.Fatalf("%.200s: %v", statement, err)
		}
	}
}

var (
	admin = access.Admin("test:admin")
	// analyst also lacks what looks sensitive: email, phone and salary.
	analyst = access.As("test:analyst", access.Role{Name: "analyst", Deny: patterns("shop.payroll")})
)

func patterns(texts ...string) (parsed []access.Pattern) {
	for _, text := range texts {
		parsed = append(parsed, must(access.ParsePattern(text)))
	}
	return parsed
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func read(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func rows(t testing.TB, db *sql.DB, who access.Principal, statement string) [][]any {
	t.Helper()
	result, err := db.Query(t.Context(), who, statement, 1_000_000)
	if err != nil {
		t.Fatalf("%s: %v", statement, err)
	}
	return result.Rows
}

// outcome is "ran", "unavailable", or the cause of a QueryError.
func outcome(err error) string {
	if fault, ok := errors.AsType[*sql.QueryError](err); ok {
		return string(fault.Cause)
	} else if err != nil {
		return "unavailable"
	}
	return "ran"
}

// expect runs a statement, checks its outcome, and returns its error's text.
func expect(t testing.TB, db *sql.DB, who access.Principal, statement, want string) string {
	t.Helper()
	_, err := db.Query(t.Context(), who, statement, 100)
	if got := outcome(err); got != want {
		t.Errorf("%.300s\ngot %s (%v), want %s", statement, got, err, want)
	}
	return fmt.Sprint(err)
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\ngot  %v\nwant %v", what, got, want)
	}
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting until %s", what)
		}
	}
}

// outline writes a schema as "table(column column) ...".
func outline(schema *sql.Schema) string {
	var tables []string
	for _, t := range schema.Tables {
		var columns []string
		for _, c := range t.Columns {
			columns = append(columns, c.Name)
		}
		tables = append(tables, t.ID()+"("+strings.Join(columns, " ")+")")
	}
	return strings.Join(tables, " ")
}

func table(t testing.TB, db *sql.DB, who access.Principal, id string) *sql.Table {
	t.Helper()
	schema := must(db.Schema(t.Context(), who))
	for _, found := range schema.Tables {
		if found.ID() == id {
			return found
		}
	}
	t.Fatalf("no table %s in %s", id, outline(schema))
	return nil
}
