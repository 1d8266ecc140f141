package agent

import (
	stdsql "database/sql"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"footnote/agent/internal/tools"
	"footnote/internal/access"
	"footnote/sql"
	"footnote/sql/sqlite"
)

var (
	admin   = access.Admin("test:admin")
	analyst = access.Analyst("test:analyst")
	// today is a Wednesday.
	today = time.Date(2025, 5, 14, 10, 0, 0, 0, time.UTC)
)

func createDatabase(t testing.TB, path, script string) string {
	t.Helper()
	db, err := stdsql.Open("sqlite", path+"?_pragma=synchronous(off)")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.ExecContext(t.Context(), script); err != nil {
		t.Fatal(err)
	}
	return path
}

func openDatabase(t testing.TB, path, catalog string) Database {
	t.Helper()
	engine, err := sqlite.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	// The race detector makes SQLite many times slower.
	db := sql.New(strings.TrimSuffix(filepath.Base(path), ".sqlite"), engine, sql.Options{Timeout: 3 * time.Minute, Logger: slog.New(slog.DiscardHandler)})
	t.Cleanup(func() { db.Close() })
	return Database{DB: db, Catalog: catalog}
}

func script(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name+".sql"))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// fixture makes the database of testdata/NAME.sql, with the catalog beside it.
func fixture(t testing.TB, name string) Database {
	t.Helper()
	return openDatabase(t, createDatabase(t, filepath.Join(t.TempDir(), name+".sqlite"), script(t, name)), filepath.Join("testdata", name+".yaml"))
}

// A bot is an agent under test.
type bot struct {
	*Agent
	t *testing.T
}

// startBot serves the named fixtures, after any databases in options.
func startBot(t *testing.T, options Options, fixtures ...string) bot {
	t.Helper()
	for _, name := range fixtures {
		options.Databases = append(options.Databases, fixture(t, name))
	}
	options.Now = func() time.Time { return today }
	a, err := New(options)
	if err != nil {
		t.Fatal(err)
	}
	return bot{a, t}
}

func (b bot) ask(text string) reply { return b.put(Question{Text: text, Who: admin}) }

func (b bot) put(q Question) reply { return reply{b.Ask(b.t.Context(), q), b.t} }

// A reply is an answer to make assertions about.
type reply struct {
	Answer
	t *testing.T
}

func (r reply) is(outcome Outcome) reply {
	r.t.Helper()
	if r.Outcome != outcome {
		for _, step := range r.Trace {
			r.t.Logf("%s: %q -> %q", step.Name, step.Input, step.Output+step.Error)
		}
		r.t.Fatalf("%q is %s, want %s: %s", r.Question, r.Outcome, outcome, r.Text)
	}
	return r
}

func (r reply) says(parts ...string) reply {
	r.t.Helper()
	contains(r.t, r.Text, parts...)
	return r
}

func (r reply) warns(part string) reply {
	r.t.Helper()
	contains(r.t, strings.Join(r.Warnings, "\n"), part)
	return r
}

func (r reply) tookCalls(n int) reply {
	r.t.Helper()
	same(r.t, "model calls", r.Usage.ModelCalls, n)
	return r
}

// rows writes the first result as "a 1; b 2".
func (r reply) rows() string {
	r.t.Helper()
	q := r.is(Answered).Queries[0]
	var rows []string
	for _, row := range q.Rows {
		rows = append(rows, strings.Join((&tools.Result{Query: q}).Cells(row, 200), " "))
	}
	return strings.Join(rows, "; ")
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q must not be in:\n%s", part, text)
		}
	}
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func eventually(t *testing.T, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never came to hold")
		}
	}
}
