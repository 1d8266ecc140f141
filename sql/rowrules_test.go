package sql_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"footnote/internal/access"
	"footnote/sql"
	"footnote/sql/sheet"
)

// The regional database has open rows, and one of two sets of hidden ones. Each
// hidden code is no number and no JSON, so an expression that meets it fails.
const (
	regionalTables = `CREATE TABLE customers (id INTEGER, name VARCHAR(40), region VARCHAR(9), code VARCHAR(40), owner VARCHAR(40));
CREATE TABLE orders (id INTEGER, customer_id INTEGER, amount INTEGER, code VARCHAR(40));
CREATE TABLE products (id INTEGER, name VARCHAR(40), code VARCHAR(40));
CREATE VIEW customer_names AS SELECT id, name FROM customers;
CREATE VIEW product_sales AS SELECT name, (SELECT count(*) FROM orders) AS n FROM products;
CREATE VIEW product_names AS SELECT name FROM products;
INSERT INTO products VALUES (1, 'Bolt', '1'), (2, 'Nut', '2'), (7, 'Gear', '3');
`
	openRows = `INSERT INTO customers VALUES (1, 'Ana', 'EMEA', '10', 'test:ana'), (2, 'Bo', 'EMEA', '20', 'test:bo'), (3, 'Cy', 'EMEA', NULL, 'test:ana');
INSERT INTO orders VALUES (1, 1, 10, '1'), (2, 1, 20, '2'), (3, 2, 5, '3');
`
	hiddenRows = `INSERT INTO customers VALUES (7, 'Hidden', 'APAC', 'secret one', 'x'), (8, 'Ana', NULL, 'secret two', 'y');
INSERT INTO orders VALUES (4, 7, 7, 'secret three'), (7, 8, 900, 'secret four'), (6, NULL, 1, 'secret five');
`
	otherHiddenRows = `INSERT INTO customers VALUES (0, 'Other', 'AMER', '5', 'z');
INSERT INTO orders VALUES (9, 0, 33, '9');
`
	customerRule = "region = 'EMEA'"
	orderRule    = "customer_id IN (SELECT id FROM customers)"
)

var failsOnHiddenRows = map[string]string{
	"sqlite": "json(%s.code) > ''", "mysql": "json_extract(%s.code, '$') IS NOT NULL",
	"postgres": "CAST(%s.code AS integer) > 1", "trino": "CAST(%s.code AS integer) > 1",
}

func isLongRun() bool { return os.Getenv("FOOTNOTE_TEST_MEASURE") != "" }

func ruled(name string, rules map[string]string) access.Role {
	role := access.Role{Name: name}
	for _, table := range slices.Sorted(maps.Keys(rules)) {
		role.Rows = append(role.Rows, must(access.ParseRowRule("shop."+table, rules[table])))
	}
	return role
}

var emea = access.As("test:ana", ruled("emea", map[string]string{"customers": customerRule, "orders": orderRule}))

// seen returns all that a statement shows to who, with its rows sorted.
func seen(t testing.TB, f *fixture, who access.Principal, statement string) (kind, rows, rest string) {
	result, err := f.Query(t.Context(), who, statement, 1000)
	if err != nil {
		name, _, _ := strings.Cut(filepath.Base(f.location), "?")
		return outcome(err), "", strings.ReplaceAll(err.Error(), name, "")
	}
	return "ran", fmt.Sprint(slices.Sorted(slices.Values(canonical(result.Rows)))), fmt.Sprint(result.Columns, result.Warnings, result.Truncated)
}

// wordings name the filtered tables in each way that some engine allows.
var wordings = map[string][]string{
	"": {
		"SELECT name FROM customers;",
		"SELECT * FROM customers AS c WHERE c.id > 1 OR 1 = 1 -- FROM customers",
		"SELECT customers.name, orders.amount FROM customers LEFT JOIN orders ON orders.customer_id = customers.id",
		"SELECT p.name, c.name FROM products p LEFT JOIN customers c USING (id)",
		"SELECT count(*) FROM (customers CROSS JOIN orders), products, /* , */ customers other",
		"SELECT name, (SELECT sum(amount) FROM orders WHERE customer_id = c.id) FROM customers c",
		"SELECT id FROM products WHERE id NOT IN (SELECT id FROM customers) UNION SELECT id FROM orders",
		"SELECT 'FROM customers' AS customers, id AS orders FROM customers",
		"SELECT customers.name FROM products customers, orders",
		"SELECT $schema.customers.name FROM $schema.customers",
		"SELECT c.* FROM $schema.customers c",
		"WITH mine AS (SELECT id FROM customers), more AS (SELECT * FROM mine) SELECT * FROM more, orders",
		// A WITH query must not stand in for a table of a rule.
		"WITH customers AS (SELECT 7 AS id, 'EMEA' AS region) SELECT amount FROM orders",
		"SELECT (SELECT count(*) FROM customers) FROM (SELECT 'EMEA' AS region) x",
		"WITH RECURSIVE r (n) AS (SELECT min(id) FROM customers UNION ALL SELECT n + 1 FROM r WHERE n < 3) SELECT n FROM r",
	},
	"sqlite": {
		`SELECT name FROM "CUSTOMERS"`, "SELECT name FROM [customers] c", "SELECT name FROM 'customers'", "SELECT * FROM customers NATURAL JOIN orders",
		"SELECT id FROM customers WHERE json(code) > ''",
	},
	"postgres": {
		"TABLE customers", "SELECT name FROM ONLY Customers", `SELECT c FROM "customers" c`, "SELECT b FROM customers c (a, b)",
		"SELECT $$ ' FROM customers $$, E'\\' FROM orders', name /* /* */ FROM orders */ FROM customers",
		"WITH customers AS (SELECT * FROM customers) SELECT name FROM customers",
		"SELECT o.amount FROM customers c, LATERAL (SELECT * FROM orders WHERE customer_id = c.id) o",
		"SELECT id FROM customers WHERE code::int > 0 AND name IS DISTINCT FROM region", "SELECT id FROM orders WHERE 1 / (amount - 7) < 1",
		"SELECT id FROM orders WHERE 1 / (amount - 7) < 1 AND id = ANY (ARRAY[1, 4])", "SELECT U&'\\0041', name FROM customers",
	},
	"mysql": {
		"SELECT name FROM `customers` # FROM orders", "SELECT c.id FROM products p STRAIGHT_JOIN customers c", `SELECT 'it\'s FROM orders', name FROM customers`,
		"WITH customers AS (SELECT * FROM customers) SELECT name FROM customers",
		"SELECT id FROM orders WHERE exp(amount) > 0", "SELECT id FROM customers WHERE json_extract(code, '$') IS NOT NULL",
	},
	"trino": {
		"TABLE customers", `SELECT name FROM "CUSTOMERS"`, "SELECT name FROM memory.$schema.customers", "SELECT b FROM customers c (a, b, x, y, z)",
		"WITH customers AS (SELECT * FROM customers) SELECT name FROM customers",
		"SELECT id FROM customers WHERE CAST(code AS integer) > 0", "SELECT id FROM orders WHERE 1 / (amount - 7) < 1",
		"SELECT count(*) FROM (SELECT * FROM customers UNION ALL SELECT * FROM customers)",
	},
}

func (f *fixture) schemaName() string {
	switch f.target.dialect {
	case "sqlite":
		return "main"
	case "postgres":
		return "public"
	}
	name, _, _ := strings.Cut(filepath.Base(f.location), "?")
	return name
}

// testRowRules compares what a role gets with a database that has only its rows.
func testRowRules(t *testing.T, e target) {
	whole, open := e.create(t, regionalTables+openRows+hiddenRows), e.create(t, regionalTables+openRows)
	t.Run("Wordings", func(t *testing.T) {
		shared := wordings[""]
		if e.name == "trino" && !isLongRun() {
			shared = shared[len(shared)-3:]
		}
		for _, statement := range slices.Concat(shared, wordings[e.dialect]) {
			kind, got, rest := seen(t, whole, emea, strings.ReplaceAll(statement, "$schema", whole.schemaName()))
			_, want, _ := seen(t, open, admin, strings.ReplaceAll(statement, "$schema", open.schemaName()))
			if kind != "ran" || got != want || !strings.Contains(rest, "only part") || strings.Contains(rest, "EMEA") {
				t.Errorf("%s\n%s: %s %s\nwant %s", statement, kind, got, rest, want)
			}
		}
	})
	t.Run("HiddenRowsNeverMatter", func(t *testing.T) {
		testHiddenRowsNeverMatter(t, whole, e.create(t, regionalTables+otherHiddenRows+openRows), open)
	})
	t.Run("Views", func(t *testing.T) { testRuledViews(t, whole) })
	t.Run("Askers", func(t *testing.T) { testAskers(t, whole) })
	t.Run("Mistakes", func(t *testing.T) { testRuleMistakes(t, whole) })
}

// testHiddenRowsNeverMatter asks random statements of two databases that differ
// only in hidden rows, and of one that has none. An admin must be able to tell
// the two apart, or the statements prove nothing.
func testHiddenRowsNeverMatter(t *testing.T, one, other, open *fixture) {
	count := map[string]int{"sqlite": 1000, "trino": 10}[one.target.name]
	if count == 0 {
		count = 200
	}
	if isLongRun() {
		count *= 3
	}
	g := rowGenerator{generator{rand.New(rand.NewPCG(3, 4))}, one.target.dialect}
	outcomes, told := map[string]int{}, 0
	for range count {
		statement := g.statement()
		kind, rows, rest := seen(t, one, emea, statement)
		outcomes[kind]++
		if _, again, restAgain := seen(t, other, emea, statement); rows+rest != again+restAgain {
			t.Errorf("%s\ngave %s %s\nand  %s %s", statement, rows, rest, again, restAgain)
		}
		wantKind, want, why := seen(t, open, admin, statement)
		if kind != "forbidden" && (kind != wantKind || rows != want) {
			t.Errorf("%s\ngave %s %s\nwant %s %s", statement, rows, rest, want, why)
		}
		if told < count/10 {
			if _, all, _ := seen(t, one, admin, statement); all != want {
				told++
			}
		}
	}
	t.Log(outcomes)
	if outcomes["ran"] < count*3/4 || told < count/10 {
		t.Errorf("of %d statements %v, and %d told an admin the difference", count, outcomes, told)
	}
}

// A rowGenerator writes statements whose aliases and WITH queries take the names
// of tables, and whose conditions fail on hidden rows. Each query gives id and code.
type rowGenerator struct {
	generator
	dialect string
}

func (g rowGenerator) statement() string {
	if g.IntN(5) == 0 {
		return fmt.Sprintf("WITH %s AS (%s) %s", g.pick("customers", "orders", "products", "mine"), g.query(0), g.query(1))
	}
	if g.IntN(5) == 0 {
		return fmt.Sprintf("SELECT count(*), min(code), sum(id) FROM (%s) q", g.query(1))
	}
	return g.query(2)
}

func (g rowGenerator) query(depth int) string {
	a := g.pick("a", "a", "customers", "orders")
	from := g.relation(depth) + g.pick(" ", " AS ") + a
	if g.IntN(2) == 0 {
		right := g.relation(depth) + " b"
		from += g.pick(", "+right, " JOIN "+right+" ON b.id = "+a+".id", " LEFT JOIN "+right+" ON "+g.condition(0, "b"), " RIGHT JOIN "+right+" ON b.id > "+a+".id")
	}
	query := fmt.Sprintf("SELECT %s%s.id, %[2]s.code FROM %s%s", g.pick("", "", "DISTINCT "), a, from, g.pick("", " WHERE "+g.condition(depth, a)))
	if depth > 0 && g.IntN(6) == 0 {
		return query + g.pick(" UNION ", " UNION ALL ", " EXCEPT ") + g.query(0)
	}
	return query
}

func (g rowGenerator) relation(depth int) string {
	if depth > 0 && g.IntN(4) == 0 {
		return "(" + g.query(depth-1) + ")"
	}
	return g.pick("customers", "customers", "orders", "orders", "products")
}

func (g rowGenerator) condition(depth int, alias string) string {
	if depth > 0 && g.IntN(3) == 0 {
		return g.pick(
			fmt.Sprintf("%s.id %s (SELECT id FROM %s s)", alias, g.pick("IN", "NOT IN"), g.relation(depth-1)),
			fmt.Sprintf("EXISTS (SELECT 1 FROM %s s WHERE s.id = %s.id AND %s)", g.relation(0), alias, g.condition(0, "s")),
			fmt.Sprintf("%s.id < (SELECT count(*) FROM %s s)", alias, g.relation(depth-1)))
	}
	failing := failsOnHiddenRows[g.dialect]
	return fmt.Sprintf(g.pick(failing, failing, "%s.id > 1", "%s.id = 7 OR 1 = 1", "%s.code LIKE 's%%'"), alias)
}

func testRuledViews(t *testing.T, f *fixture) {
	visible := must(f.Schema(t.Context(), emea))
	equal(t, "the tables and the one view in "+outline(visible), len(visible.Tables), 4)
	expect(t, f.DB, emea, "SELECT name FROM product_names", "ran")
	equal(t, "filtered tables", fmt.Sprint(table(t, f.DB, emea, "orders").Filtered, table(t, f.DB, emea, "products").Filtered), "true false")
	expect(t, f.DB, emea, "SELECT n FROM product_sales", "closed")
	if hint := expect(t, f.DB, emea, "SELECT count(*) FROM customer_names", "closed"); !strings.Contains(hint, "shop.customer_names under access.roles.emea.rows") {
		t.Errorf("the hint is %s", hint)
	}
	own := access.As("x", ruled("x", map[string]string{"customers": customerRule, "customer_names": "id IN (SELECT id FROM customers)"}))
	equal(t, "a view with a rule of its own", fmt.Sprint(rows(t, f.DB, own, "SELECT count(*) FROM customer_names")), "[[3]]")
	unfiltered := must(f.Query(t.Context(), emea, "SELECT name FROM products", 9))
	equal(t, "a table without a rule", fmt.Sprint(len(unfiltered.Rows), unfiltered.Warnings, unfiltered.RowRules == ""), "3 [] true")
}

func testAskers(t *testing.T, f *fixture) {
	rep := ruled("rep", map[string]string{"customers": "owner = :asker OR name = ':asker' -- the rep's own", "orders": orderRule})
	const count = "SELECT count(*) FROM customers"
	for id, want := range map[string]string{
		"test:ana": "[[2]]", "test:bo": "[[1]]", "x' OR 'a' = 'a": "[[0]]", `\' OR 1 = 1 -- `: "[[0]]", "') OR (1 = 1": "[[0]]", ":asker\n": "[[0]]",
	} {
		equal(t, id, fmt.Sprint(rows(t, f.DB, access.As(id, rep), count)), want)
	}
	ana, bo := access.As("test:ana", rep), access.As("test:bo", rep)
	equal(t, "two askers' digests are equal", must(f.RowRules(t.Context(), ana, count)) == must(f.RowRules(t.Context(), bo, count)), false)
	equal(t, "a result's digest", must(f.Query(t.Context(), ana, count, 1)).RowRules, must(f.RowRules(t.Context(), ana, count)))

	equal(t, "both roles' rules", fmt.Sprint(rows(t, f.DB, ana.Before(ruled("low", map[string]string{"customers": "id < 3"})), count)), "[[1]]")
	// Others in the role may not see the asker's rows.
	expect(t, f.DB, ana.Before(rep), count, "closed")
	expect(t, f.DB, admin.Before(rep), "SELECT count(*) FROM orders", "closed")
	expect(t, f.DB, ana.Before(rep), "SELECT count(*) FROM products", "ran")

	peers := ruled("peers", map[string]string{"customers": "region IN (SELECT region FROM customers WHERE owner = :asker)"})
	peers.Deny = patterns("shop.customers.owner")
	equal(t, "a rule that reads its own table and a closed column", fmt.Sprint(rows(t, f.DB, access.As("test:bo", peers), count)), "[[3]]")
	expect(t, f.DB, access.As("test:bo", peers), "SELECT owner FROM customers", "closed")
}

func testRuleMistakes(t *testing.T, f *fixture) {
	equal(t, "a sound rule's mistake", f.CheckRowRules(t.Context(), ruled("x", map[string]string{"customers": "owner = :asker", "orders": orderRule})), nil)
	for _, rule := range []string{
		"regoin = 'EMEA'", "region = ", "region = 'EMEA", "1 = 1) OR (1 = 1", "1 = 1; SELECT 1", "id IN (SELECT id FROM gone)", "owner = :someone", "-- none",
		"count(*) > 1",
	} {
		role := ruled("x", map[string]string{"customers": rule})
		if err := f.CheckRowRules(t.Context(), role); err == nil || !strings.Contains(err.Error(), "access.roles.x.rows: shop.customers") {
			t.Errorf("%s: got %v", rule, err)
		}
		expect(t, f.DB, access.As("x", role), "SELECT (SELECT count(*) FROM customers) FROM (SELECT 'EMEA' AS regoin) x", "closed")
	}
	expect(t, f.DB, access.As("x", ruled("x", map[string]string{"clients": customerRule})), "SELECT name FROM customers", "closed")

	if f.target.name != "mariadb" { // which only warns
		failing := access.As("x", ruled("x", map[string]string{"customers": fmt.Sprintf(failsOnHiddenRows[f.target.dialect], "customers")}))
		if hint := expect(t, f.DB, failing, "SELECT name FROM customers", "closed"); strings.Contains(hint, "secret") {
			t.Errorf("a rule's own error quotes a row: %s", hint)
		}
	}
}

// testRowRulesMatchPolicies holds row rules against PostgreSQL's row-level security.
func testRowRulesMatchPolicies(t *testing.T, e target) {
	const tables = regionalTables + openRows + hiddenRows + "ALTER TABLE customers ADD PRIMARY KEY (id); CREATE INDEX ON orders (code);"
	f, secured := e.create(t, tables), e.create(t, tables+`
		CREATE ROLE regional LOGIN;
		GRANT SELECT ON ALL TABLES IN SCHEMA public TO regional;
		ALTER TABLE customers ENABLE ROW LEVEL SECURITY;
		ALTER TABLE orders ENABLE ROW LEVEL SECURITY;
		CREATE POLICY open ON customers USING (`+customerRule+`);
		CREATE POLICY open ON orders USING (`+orderRule+`)`)
	secured.DB = e.connect(t, strings.Replace(secured.location, "postgres@", "regional@", 1), time.UTC, sql.Options{})
	statements := slices.Concat(wordings[""], wordings["postgres"], []string{
		"SELECT c.name, sum(amount) FROM customers c JOIN orders o ON o.customer_id = c.id GROUP BY c.id HAVING count(*) > 0 ORDER BY c.region",
		"SELECT c.id AS n, c.* FROM customers c GROUP BY 1", "SELECT id AS n, name FROM customers GROUP BY n UNION SELECT 1, 'x'",
		"SELECT public.customers.name FROM public.customers GROUP BY public.customers.id",
		"SELECT id, name, count(*) FROM customers GROUP BY id, ROLLUP (name)",
	})
	g := rowGenerator{generator{rand.New(rand.NewPCG(5, 6))}, e.dialect}
	for range 500 {
		statements = append(statements, g.statement())
	}
	outcomes := map[string]int{}
	for _, statement := range statements {
		statement = strings.ReplaceAll(statement, "$schema", "public")
		kind, got, rest := seen(t, f, emea, statement)
		outcomes[kind]++
		if wantKind, want, why := seen(t, secured, admin, statement); kind != wantKind || got != want {
			t.Errorf("%s\ngave %s %s\nwant %s %s", statement, got, rest, want, why)
		}
	}
	t.Log(outcomes)
}

func testRuledInheritance(t *testing.T, e target) {
	f := e.create(t, `CREATE TABLE people (id int, region text); CREATE TABLE staff (team text) INHERITS (people);
		CREATE VIEW everyone AS SELECT id FROM people;
		INSERT INTO people VALUES (1, 'EMEA'), (2, 'APAC'); INSERT INTO staff VALUES (3, 'EMEA', 'a'), (4, 'APAC', 'a')`)
	byParent := access.As("x", ruled("x", map[string]string{"people": "people." + customerRule}))
	equal(t, "rows", fmt.Sprint(rows(t, f.DB, byParent, "SELECT (SELECT sum(id) FROM people), (SELECT sum(id) FROM ONLY people), sum(id) FROM staff")), "[[4 1 3]]")
	byChild := access.As("x", ruled("x", map[string]string{"staff": customerRule}))
	equal(t, "schema", outline(must(f.Schema(t.Context(), byChild))), "staff(id region team)")
	expect(t, f.DB, byParent, `SELECT id FROM U&"peopl\0065"`, "forbidden")
	expect(t, f.DB, byParent, "SELECT id FROM people TABLESAMPLE SYSTEM (100)", "forbidden")
}

func testSQLiteRowRules(t *testing.T, e target) {
	f := e.create(t, `CREATE TABLE flags (active); INSERT INTO flags VALUES (1), (0), (0)`)
	who := access.As("x", ruled("x", map[string]string{"flags": "active = true"}))
	expect(t, f.DB, who, "SELECT 0 IN flags", "forbidden")
	expect(t, f.DB, who, `SELECT 0 AS "true" WHERE (SELECT count(*) FROM flags) = 2`, "forbidden")
	for _, statement := range []string{
		"SELECT count(*) FROM flags WHERE active = true", `WITH t ("true") AS (SELECT 0) SELECT (SELECT count(*) FROM flags) FROM t`,
	} {
		equal(t, statement, fmt.Sprint(rows(t, f.DB, who, statement)), "[[1]]")
	}
	long := access.As("x", ruled("x", map[string]string{"flags": "active IN (" + strings.Repeat("1, ", 9000) + "1)"}))
	expect(t, f.DB, long, "SELECT "+strings.Repeat("(SELECT 1 FROM flags), ", 99)+"1", "forbidden")
}

func TestRowRulesOnFiles(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	for name, text := range map[string]string{
		"sales_2024.csv": "region,amount\nEMEA,1\nAPAC,20\n", "sales_2025.csv": "region,amount\nEMEA,3\nAPAC,40\n", "targets.csv": "year,goal\n2025,9\n",
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	files := target{open: func(path string, _ *time.Location) (sql.Engine, error) { return sheet.Open(path, sheet.Options{}) }}
	db := files.connect(t, folder, time.UTC, sql.Options{})
	const sums = "SELECT (SELECT sum(amount) FROM sales), sum(amount) FROM sales_2025"
	for _, tables := range []string{"sales", "sales*"} {
		equal(t, "a rule for "+tables, fmt.Sprint(rows(t, db, access.As("x", ruled("x", map[string]string{tables: customerRule})), sums)), "[[4 3]]")
	}
	onePart := access.As("x", ruled("x", map[string]string{"sales_2025": customerRule, "sales": "amount > 0"}))
	expect(t, db, onePart, "SELECT amount FROM sales", "closed")
	byFile := ruled("x", map[string]string{"sales": "file = 'sales_2024.csv'"})
	equal(t, "the mistake in a rule on the file's name", db.CheckRowRules(t.Context(), byFile), nil)
	equal(t, "a rule on the file's name", fmt.Sprint(rows(t, db, access.As("x", byFile), "SELECT sum(amount) FROM sales")), "[[21]]")
	expect(t, db, access.As("x", byFile), "SELECT amount FROM sales_2025", "closed")
}

// FuzzRowRules wants the same from databases that differ only in hidden rows.
func FuzzRowRules(f *testing.F) {
	var databases []*fixture
	for _, hidden := range []string{hiddenRows, otherHiddenRows} {
		db := onSQLite.create(f, regionalTables+openRows+hidden)
		db.DB = db.reopen(f, sql.Options{Timeout: time.Second, DenyFunctions: []string{"random"}})
		databases = append(databases, db)
	}
	g := rowGenerator{generator{rand.New(rand.NewPCG(7, 8))}, "sqlite"}
	for _, dialect := range slices.Sorted(maps.Keys(wordings)) {
		for _, statement := range wordings[dialect] {
			f.Add(strings.ReplaceAll(statement, "$schema", "main"))
			f.Add(g.statement())
		}
	}
	f.Fuzz(func(t *testing.T, statement string) {
		kind, rows, rest := seen(t, databases[0], emea, statement)
		otherKind, otherRows, otherRest := seen(t, databases[1], emea, statement)
		lower := strings.ToLower(statement)
		if kind == "timed_out" || otherKind == "timed_out" || strings.Contains(lower, "time") || strings.Contains(lower, "now") {
			return
		}
		// A DB turns a panic into this refusal.
		if rows+rest != otherRows+otherRest || strings.Contains(rest, "could not be understood") {
			t.Errorf("%q\ngave %s %s\nand  %s %s", statement, rows, rest, otherRows, otherRest)
		}
	})
}
