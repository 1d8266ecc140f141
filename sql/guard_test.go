package sql_test

import (
	"encoding/json"
	"path"
	"slices"
	"strings"
	"testing"

	"footnote/internal/access"
	"footnote/internal/testkit/testenv"
	"footnote/sql"
	"footnote/sql/internal/guardtest"
)

func testGuard(t *testing.T, shop *fixture) {
	for _, c := range guardtest.Cases(shop.target.name) {
		statement := strings.ReplaceAll(c.Statement, "$schema", path.Base(shop.location))
		if c.Outcome != "stopped" {
			expect(t, shop.DB, analyst, statement, c.Outcome)
		} else if got := outcome(shop.Check(t.Context(), analyst, statement)); got == "ran" || got == "unavailable" {
			t.Errorf("%s\ngot %s, want the guard to stop it", statement, got)
		}
	}
	equal(t, "sales left", rows(t, shop.DB, admin, "SELECT count(*) FROM sales")[0][0], any(int64(3)))
}

func testOversizeStatements(t *testing.T, shop *fixture) {
	for _, statement := range []string{
		"SELECT " + strings.Repeat("(", 500) + "1" + strings.Repeat(")", 500),
		"SELECT 1" + strings.Repeat("+1", 20_000),
		"SELECT " + strings.Repeat("NOT ", 10_000) + "true",
		"SELECT '" + strings.Repeat("x", 1<<20) + "'",
		"SELECT 1\x00; DELETE FROM sales",
		"SELECT '\xff'",
	} {
		if got := outcome(shop.Check(t.Context(), admin, statement)); got != "forbidden" && got != "invalid" {
			t.Errorf("%.30q...: got %s, want a refusal", statement, got)
		}
	}
	expect(t, shop.DB, admin, "SELECT id FROM sales WHERE id IN (0"+strings.Repeat(", -1", 5000)+")", "ran")
	expect(t, shop.DB, admin, "SELECT "+strings.Repeat("abs(", 30)+"1"+strings.Repeat("+1", 100)+strings.Repeat(")", 30), "ran")
}

type acceptanceCase struct{ ID, Dialect, Role, SQL, Expect, Kind string }

func (c acceptanceCase) who() access.Principal {
	if c.Role == "admin" {
		return admin
	}
	return analyst
}

func jsonLines[T any](t testing.TB, shared string) (all []T) {
	t.Helper()
	for line := range strings.Lines(read(t, testenv.Shared(t, shared))) {
		var one T
		if err := json.Unmarshal([]byte(line), &one); err != nil {
			t.Fatal(err)
		}
		all = append(all, one)
	}
	return all
}

func acceptance(t testing.TB, e target) (*fixture, []acceptanceCase) {
	t.Helper()
	cases := slices.DeleteFunc(jsonLines[acceptanceCase](t, "data/guard/cases.jsonl"), func(c acceptanceCase) bool { return c.Dialect != e.dialect })
	return e.create(t, read(t, testenv.Shared(t, "data/guard/schema."+e.dialect+".sql"))), cases
}

// testAcceptance wants each deny case refused by the guard itself, not by the
// read-only transaction behind it.
func testAcceptance(t *testing.T, e target) {
	f, cases := acceptance(t, e)
	db := f.reopen(t, sql.Options{MaxCost: 1e9})
	counts := map[string]int{}
	for _, c := range cases {
		counts[c.Expect]++
		if c.Expect == "allow" {
			expect(t, db, c.who(), c.SQL, "ran")
		} else if err := db.Check(t.Context(), c.who(), c.SQL); !slices.Contains([]string{"writes", "closed", "forbidden"}, outcome(err)) {
			t.Errorf("%s: %s\ngot %s (%v), want a refusal", c.ID, c.SQL, outcome(err), err)
		}
	}
	t.Logf("%d cases to allow and %d to deny", counts["allow"], counts["deny"])
}
