package lookup_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"footnote/agent/internal/lookup"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/schematest"
	"footnote/agent/internal/xslices"
	"footnote/sql"
)

// crm has more accounts than a sample holds, with the interesting ones last.
const crm = `CREATE TABLE regions (id INTEGER, name TEXT);
INSERT INTO regions VALUES (1, 'Île-de-France'), (2, 'Bavaria');
CREATE TABLE digits (d INTEGER);
INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);
CREATE TABLE accounts (id INTEGER, name TEXT, secret TEXT);
INSERT INTO accounts SELECT n, CONCAT('Firm ', TRIM(CAST(n AS CHAR(5)))), 'x' FROM (SELECT a.d + 10 * b.d + 100 * c.d + 1000 * e.d AS n FROM digits a, digits b, digits c, digits e) numbers;
INSERT INTO accounts VALUES (10001, 'São Paulo Têxtil', 'Bluebird'), (10002, 'Northwind Traders Ltd', 'x'), (10003, 'O''Hare 100%', 'x'), (10004, 'МОСКВА', 'x');
`

func find(t *testing.T, db schematest.View, text string) lookup.Result {
	t.Helper()
	result, err := lookup.Values(t.Context(), lookup.Request{DB: db.Database, Text: text, Budget: time.Minute, Query: db.Query})
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return result
}

func TestSpellingsAreFound(t *testing.T) {
	schematest.OnEachEngine(t, func(t *testing.T, engine schematest.Engine) {
		db := schematest.Load(t, engine.Create(t, "crm", crm), schematest.Options{})
		for text, want := range map[string]string{
			"ile de france":              "regions.name Île-de-France",
			"Bavria":                     "regions.name Bavaria",
			"sao paulo textil":           "accounts.name São Paulo Têxtil",
			"NORTHWIND":                  "accounts.name Northwind Traders Ltd",
			"northwnid traders":          "accounts.name Northwind Traders Ltd",
			"Northwind Traders Ltd (UK)": "accounts.name Northwind Traders Ltd",
			`o'hare 100%\`:               "accounts.name O'Hare 100%",
			"москва":                     "accounts.name МОСКВА",
			"bluebird":                   "accounts.secret Bluebird",
			"Zeppelin":                   "",
		} {
			result := find(t, db, text)
			got := xslices.Map(result.Values, func(v schema.Value) string { return v.Column.String() + " " + v.Text })
			schematest.Equal(t, text, strings.Join(got, "; "), want)
			schematest.Equal(t, text+" was cut short", len(result.Unsearched), 0)
		}
	})
}

func TestLimitsOfASearch(t *testing.T) {
	db := schematest.Load(t, schematest.SQLite.Create(t, "crm", crm), schematest.Options{Deny: "crm.accounts.secret"})
	schematest.Equal(t, "a closed column", find(t, db, "bluebird").String(), "No value near that text was found.")
	schematest.Contains(t, find(t, db, "firm").String(), "accounts.name = 'Firm 0'", "more match", "cut short")

	outage := errors.New("down")
	stall := func(ctx context.Context, _ string, _ int) (*sql.Result, error) { <-ctx.Done(); return nil, ctx.Err() }
	fail := func(context.Context, string, int) (*sql.Result, error) { return nil, outage }
	for name, c := range map[string]struct {
		lookup.Request
		want string
	}{
		"a complete sample": {lookup.Request{Text: "bavaria", Column: db.Table("regions").Column("name"), Query: fail}, "regions.name = 'Bavaria'"},
		"out of time":       {lookup.Request{Text: "northwind", Budget: 50 * time.Millisecond, Query: stall}, "cut short, so the text may still be in"},
		"an outage":         {lookup.Request{Text: "northwind", Query: fail}, "search accounts.name: down"},
		"no letters":        {lookup.Request{Text: "%%"}, "Give a text"},
		"numbers":           {lookup.Request{Text: "7", Column: db.Table("digits").Column("d")}, "does not hold text"},
	} {
		t.Run(name, func(t *testing.T) {
			c.DB = db.Database
			result, err := lookup.Values(t.Context(), c.Request)
			schematest.Contains(t, fmt.Sprint(result, err), c.want)
		})
	}
}
