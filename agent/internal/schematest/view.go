package schematest

import (
	"context"
	"errors"
	"log/slog"
	"reflect"
	"strings"
	"testing"
	"time"

	"footnote/agent/internal/calendar"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/values"
	"footnote/internal/access"
	"footnote/internal/catalog"
	"footnote/sql"
)

var (
	// Admin may read everything.
	Admin = access.Admin("test:admin")
	// Today is the Wednesday on which the fixtures end.
	Today = time.Date(2025, 5, 14, 10, 0, 0, 0, time.UTC)
)

// A View is a database as one asker sees it.
type View struct {
	*schema.Database
	Inputs schema.Inputs
	db     *sql.DB
	who    access.Principal
}

// Options say how to view a database.
type Options struct {
	// Catalog is the catalog's text.
	Catalog  string
	Calendar calendar.Calendar
	// Deny is a pattern of names that are closed to the asker.
	Deny string
}

// Shop views the fixture of that name, with its catalog, in e.
func (e Engine) Shop(t testing.TB, options Options) View {
	t.Helper()
	options.Catalog = read(t, testdata("shop.yaml"))
	return Load(t, e.Fixture(t, "shop"), options)
}

// Load samples db to the end, and builds a view of it.
func Load(t testing.TB, db *sql.DB, options Options) View {
	t.Helper()
	ctx, who := t.Context(), Admin
	if options.Deny != "" {
		pattern, err := access.ParsePattern(options.Deny)
		check(t, err)
		who = access.As("test:limited", access.Role{Name: "limited", Deny: []access.Pattern{pattern}})
	}
	in := schema.Inputs{Name: db.Name(), Dialect: db.Dialect(), Calendar: options.Calendar}
	var err error
	in.Whole, err = db.Schema(ctx, Admin)
	check(t, err)
	in.Visible, err = db.Schema(ctx, who)
	check(t, err)
	in.Catalog, err = catalog.Load(File(t, "catalog.yaml", options.Catalog))
	check(t, err)
	cache := values.NewCache(db, "", slog.New(slog.DiscardHandler))
	_, err = cache.Index(ctx, "")
	check(t, errors.Join(err, cache.Wait(ctx)))
	in.Values, err = cache.Index(ctx, "")
	check(t, err)
	return View{schema.Build(in), in, db, who}
}

// Query runs a statement through the guard, as the asker.
func (v View) Query(ctx context.Context, statement string, maxRows int) (*sql.Result, error) {
	return v.db.Query(ctx, v.who, statement, maxRows)
}

// Contains fails the test unless text has every part.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// Lacks fails the test if text has any part.
func Lacks(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q must not be in:\n%s", part, text)
		}
	}
}

// Equal fails the test unless got is want.
func Equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
