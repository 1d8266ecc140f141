package sql_test

import (
	stdsql "database/sql"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"footnote/internal/access"
	"footnote/internal/sqlitefile"
	"footnote/internal/testkit/testenv"
	"footnote/sql"
)

type goldCase struct {
	ID, Database string
	Queries      []string `json:"gold_sql"`
}

// testGold runs a benchmark's gold queries through the guard and around it.
func testGold(t *testing.T, benchmark string, open func(database string) *fixture, respell func(*fixture, string) string) {
	fixtures, total, ties := map[string]*fixture{}, 0, 0
	for _, c := range jsonLines[goldCase](t, "data/"+benchmark+"/cases.jsonl") {
		if fixtures[c.Database] == nil {
			fixtures[c.Database] = open(c.Database)
		}
		f := fixtures[c.Database]
		for _, query := range c.Queries {
			total++
			result, err := f.Query(t.Context(), admin, respell(f, query), 1_000_000)
			if err != nil {
				t.Errorf("%s: %s\n%v", c.ID, query, err)
				continue
			}
			if got, want := canonical(result.Rows), canonical(bareRows(t, f.bare, query)); !slices.Equal(got, want) {
				t.Errorf("%s: %s\ngot  %.300s\nwant %.300s", c.ID, query, fmt.Sprint(got), fmt.Sprint(want))
			}
			if checkUnderOpenRule(t, f, respell(f, query), result) {
				ties++
			}
		}
	}
	t.Logf("%d gold queries, of which %d break a tie another way under a row rule", total, ties)
}

var firstByOrder = regexp.MustCompile(`(?is)^SELECT .*? (FROM .* ORDER BY (.*?)(?: DESC| ASC)?)( LIMIT \d+);?$`)

// checkUnderOpenRule wants the same rows when every table has a rule that hides
// none. It reports whether they differ only in how LIMIT broke a tie.
func checkUnderOpenRule(t *testing.T, f *fixture, query string, unruled *sql.Result) (tied bool) {
	role := ruled("everything", map[string]string{"*": "1 = 1"})
	role.Sensitive = true
	gives := func(query string, want *sql.Result) bool {
		got, err := f.Query(t.Context(), access.As("test:ruled", role), query, 1_000_000)
		return err == nil && got.RowRules != "" && slices.Equal(got.Columns, want.Columns) &&
			slices.Equal(slices.Sorted(slices.Values(canonical(got.Rows))), slices.Sorted(slices.Values(canonical(want.Rows))))
	}
	if gives(query, unruled) {
		return false
	}
	isSame := func(query string) bool { return gives(query, must(f.Query(t.Context(), admin, query, 1_000_000))) }
	parts := firstByOrder.FindStringSubmatch(query)
	if parts == nil || !isSame("SELECT "+parts[2]+" "+parts[1]+parts[3]) || !isSame(strings.Replace(query, parts[3], "", 1)) {
		t.Errorf("a rule that hides nothing changes the result of %s", query)
	}
	return true
}

var quotedText = regexp.MustCompile(`'[^']*'|"[^"]*"`)

func testSpider(t *testing.T, e target) {
	open := func(database string) *fixture {
		f := &fixture{target: e, location: testenv.Shared(t, "data/spider/databases/"+database+".sqlite")}
		f.DB, f.bare = f.reopen(t, sql.Options{}), must(stdsql.Open("sqlite", must(sqlitefile.URI(f.location, url.Values{"mode": {"ro"}}))))
		t.Cleanup(func() { _ = f.bare.Close() })
		return f
	}
	// Spider puts text in double quotes, which the product takes for names.
	testGold(t, "spider", open, func(f *fixture, query string) string {
		return quotedText.ReplaceAllStringFunc(query, func(quoted string) string {
			if quoted[0] == '\'' {
				return quoted
			}
			return f.Dialect().String(quoted[1 : len(quoted)-1])
		})
	})
}

func testDefog(t *testing.T, e target) {
	open := func(database string) *fixture {
		f := e.create(t, read(t, testenv.Shared(t, "data/defog/databases/"+database+".sql")))
		f.bare.SetMaxIdleConns(0) // a dump can change its session's search path
		f.DB = f.reopen(t, sql.Options{MaxCost: 1e9})
		return f
	}
	testGold(t, "defog", open, func(_ *fixture, query string) string { return query })
}

func bareRows(t *testing.T, db *stdsql.DB, query string) (all [][]any) {
	found, err := db.QueryContext(t.Context(), query)
	if err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	defer found.Close()
	for found.Next() {
		row := make([]any, len(must(found.Columns())))
		into := make([]any, len(row))
		for i := range row {
			into[i] = &row[i]
		}
		if err := found.Scan(into...); err != nil {
			t.Fatal(err)
		}
		all = append(all, row)
	}
	if err := found.Err(); err != nil {
		t.Fatal(err)
	}
	return all
}

// canonical writes rows so that a driver's types and the product's compare equal.
func canonical(rows [][]any) []string {
	lines := make([]string, len(rows))
	for i, row := range rows {
		for _, value := range row {
			lines[i] += canonicalValue(value) + "|"
		}
	}
	return lines
}

func canonicalValue(value any) string {
	switch v := value.(type) {
	case time.Time:
		return v.UTC().Format(time.RFC3339Nano)
	case json.Number:
		return v.String()
	case float64: // the driver widens a real, and adds digits
		return strconv.FormatFloat(v, 'g', -1, 32)
	case string:
		for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateOnly} {
			if moment, err := time.Parse(layout, strings.Replace(v, " ", "T", 1)); err == nil {
				return canonicalValue(moment)
			}
		}
	}
	return fmt.Sprint(value)
}
