package sql_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"footnote/sql/internal/guardtest"
)

// testClosedValuesNeverMatter asks the same random statements of two databases
// that differ only in what is closed. The analyst must not be able to tell
// which is which, and an admin must, or the statements prove nothing.
func testClosedValuesNeverMatter(t *testing.T, e target) {
	one := e.shop(t)
	other := e.create(t, strings.NewReplacer(
		"70000", "3", "50000", "90000", "55000", "NULL", "a@example.invalid", "z@example.invalid", "b@example.invalid", "z@example.invalid",
		"(1, 1, 5800), (2, 2, 4100)", "(3, 3, 1)",
	).Replace(guardtest.Shop))

	count := 1000
	if e.name == "trino" {
		count = 60
	}
	g := generator{rand.New(rand.NewPCG(1, 2))}
	outcomes, told := map[string]int{}, 0
	for range count {
		statement := g.statement()
		kind, got := observe(t, one, false, statement)
		if _, again := observe(t, other, false, statement); got != again {
			t.Errorf("%s\ngave %s\nand  %s", statement, got, again)
		}
		if outcomes[kind]++; kind == "closed" && told < count/50 {
			_, a := observe(t, one, true, statement)
			if _, b := observe(t, other, true, statement); a != b {
				told++
			}
		}
	}
	t.Log(outcomes)
	if outcomes["ran"] < count/10 || told < count/50 || outcomes["unavailable"] > 0 {
		t.Errorf("of %d statements %v, and %d told an admin the difference", count, outcomes, told)
	}
}

// observe returns all that a statement shows. Rows come sorted, as an order
// that the statement leaves open may vary, but LIMIT shows the order it sets.
func observe(t *testing.T, f *fixture, asAdmin bool, statement string) (kind, shown string) {
	who := analyst
	if asAdmin {
		who = admin
	}
	result, err := f.Query(t.Context(), who, statement, 1000)
	if err != nil {
		name := f.location[strings.LastIndex(f.location, "/")+1:]
		return outcome(err), strings.ReplaceAll(err.Error(), name, "")
	}
	lines := make([]string, len(result.Rows))
	for i, row := range result.Rows {
		lines[i] = fmt.Sprint(row)
	}
	slices.Sort(lines)
	return "ran", fmt.Sprint(lines)
}

// A generator writes statements that reuse a few names in every role, so that
// aliases, WITH queries and outer columns collide with what is closed.
type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) name() string { return g.pick("id", "id", "id", "id", "id", "salary") }

func (g generator) statement() string {
	if g.IntN(4) == 0 {
		return fmt.Sprintf("WITH %s AS (%s) %s", g.pick("payroll", "staff", "reach"), g.query(1), g.query(1))
	}
	return g.query(2)
}

func (g generator) query(depth int) string {
	from, qualifier := g.relation(depth)+" a", g.pick("", "a.")
	if g.IntN(3) == 0 {
		right := g.relation(depth) + " " + g.pick("b", "staff")
		from += g.pick(" NATURAL JOIN "+right, " JOIN "+right+" USING ("+g.name()+")", " LEFT JOIN "+right+" ON a.id < "+g.value(0, "a."))
		qualifier = "a."
	}
	items, positions := g.value(depth, qualifier)+" AS id", "1"
	if g.IntN(2) == 0 {
		items, positions = items+", "+g.value(depth, qualifier)+" AS salary", "1, 2"
	}
	if g.IntN(10) == 0 {
		return "SELECT " + g.pick("*", "a.*", "count(*) AS id") + " FROM " + from
	}
	return "SELECT " + items + " FROM " + from + g.pick("", "", " WHERE "+g.value(depth, qualifier)+" > "+g.pick("1", "60000"),
		" ORDER BY "+g.name()+g.pick("", " + 0")+" DESC, "+positions+" LIMIT 2")
}

func (g generator) relation(depth int) string {
	if depth > 0 && g.IntN(4) == 0 {
		return "(" + g.query(depth-1) + ")"
	}
	return g.pick("staff", "staff", "staff", "staff", "sales", "sales", "clients", "reach", "(SELECT 1 AS id, 70000 AS salary)",
		g.pick("payroll", "high_earners"))
}

func (g generator) value(depth int, qualifier string) string {
	if depth > 0 && g.IntN(4) == 0 {
		return fmt.Sprintf("(SELECT max(c.id + %s) FROM %s c)", g.pick("", "a.", "c.")+g.name(), g.relation(depth-1))
	}
	return qualifier + g.name()
}
