// Package schematest makes real databases, and views of them, for the agent's tests.
package schematest

import (
	"cmp"
	stdsql "database/sql"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"footnote/internal/testkit/testdb"
	"footnote/internal/testkit/testenv"
	"footnote/sql"
	"footnote/sql/mysql"
	"footnote/sql/postgres"
	"footnote/sql/sqlite"
	"footnote/sql/trino"
)

// LongRuns names the variable that turns on the tests that take minutes.
const LongRuns = "FOOTNOTE_TEST_MEASURE"

// An Engine makes databases. The zero value is SQLite.
type Engine struct {
	server   *testdb.Server
	open     func(string, *time.Location) (sql.Engine, error)
	datetime string
}

// SQLite needs no server.
var SQLite Engine

// Postgres starts a server.
func Postgres(t testing.TB) Engine { return Engine{testdb.Postgres(t), postgres.Open, "TIMESTAMP"} }

// MySQL starts a server.
func MySQL(t testing.TB) Engine { return Engine{testdb.MySQL(t), mysql.Open, "DATETIME"} }

// OnEachEngine runs test on every engine. Trino is one of the long runs.
func OnEachEngine(t *testing.T, test func(*testing.T, Engine)) {
	t.Run("SQLite", func(t *testing.T) { test(t, SQLite) })
	t.Run("PostgreSQL", func(t *testing.T) { test(t, Postgres(t)) })
	t.Run("MySQL", func(t *testing.T) { test(t, MySQL(t)) })
	t.Run("Trino", func(t *testing.T) {
		testenv.OptIn(t, LongRuns)
		test(t, Engine{testdb.Trino(t), trino.Open, "TIMESTAMP"})
	})
}

var (
	keys       = regexp.MustCompile(` PRIMARY KEY| NOT NULL| REFERENCES \w+ \(id\)`)
	days       = regexp.MustCompile(`'\d{4}-\d\d-\d\d'`)
	timestamps = regexp.MustCompile(`'\d{4}-\d\d-\d\d [\d:]+'`)
)

// TypedDates writes the dates in text as Trino needs them.
func TypedDates(text string) string {
	return timestamps.ReplaceAllString(days.ReplaceAllString(text, "DATE $0"), "TIMESTAMP $0")
}

// Timestamp names the type of a time without a zone.
func (e Engine) Timestamp() string { return cmp.Or(e.datetime, "DATETIME") }

// Create makes a database from a script.
func (e Engine) Create(t testing.TB, name, script string) *sql.DB {
	t.Helper()
	if e.server == nil {
		return openSQLite(t, File(t, name+".sqlite", ""), script)
	}
	url, bare := e.server.Create(t, name), e.server.Open(t, name)
	defer bare.Close()
	statements := []string{script}
	if strings.HasPrefix(url, "trino:") { // which has no keys, and takes one statement at a time
		script = TypedDates(keys.ReplaceAllString(strings.ReplaceAll(script, " TEXT", " VARCHAR"), ""))
		statements = strings.Split(strings.TrimSuffix(script, ";\n"), ";\n")
	}
	for _, statement := range statements {
		_, err := bare.ExecContext(t.Context(), statement)
		check(t, err)
	}
	engine, err := e.open(url, time.UTC)
	check(t, err)
	return guarded(t, name, engine)
}

// Fixture makes the database of the agent's testdata/NAME.sql.
func (e Engine) Fixture(t testing.TB, name string) *sql.DB {
	t.Helper()
	script := read(t, testdata(name+".sql"))
	if e.server != nil {
		script = strings.NewReplacer("DATETIME", e.datetime, "REAL", "DECIMAL(8, 2)").Replace(script)
	}
	return e.Create(t, name, script)
}

// SharedSQLite opens a copy of a shared file, after running script on it.
func SharedSQLite(t testing.TB, path, script string) *sql.DB {
	t.Helper()
	return openSQLite(t, File(t, filepath.Base(path), SharedText(t, path)), "SELECT 1;"+script)
}

func openSQLite(t testing.TB, path, script string) *sql.DB {
	t.Helper()
	bare, err := stdsql.Open("sqlite", path+"?_pragma=synchronous(off)")
	check(t, err)
	_, err = bare.ExecContext(t.Context(), script)
	check(t, errors.Join(err, bare.Close()))
	engine, err := sqlite.Open(path)
	check(t, err)
	return guarded(t, strings.TrimSuffix(filepath.Base(path), ".sqlite"), engine)
}

func guarded(t testing.TB, name string, engine sql.Engine) *sql.DB {
	db := sql.New(name, engine, sql.Options{Timeout: time.Minute, Logger: slog.New(slog.DiscardHandler)})
	t.Cleanup(func() { db.Close() })
	return db
}

// File writes a temporary file, and returns its path.
func File(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	check(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// SharedText reads a shared file, or skips the test.
func SharedText(t testing.TB, path string) string {
	t.Helper()
	return read(t, testenv.Shared(t, path))
}

func testdata(name string) string { return filepath.Join(testenv.Root(), "agent", "testdata", name) }

func read(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	check(t, err)
	return string(text)
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
