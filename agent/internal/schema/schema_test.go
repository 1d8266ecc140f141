package schema_test

import (
	"fmt"
	"strings"
	"testing"

	"footnote/agent/internal/schema"
	"footnote/agent/internal/schematest"
)

func load(t *testing.T, script string, options schematest.Options) *schema.Database {
	t.Helper()
	return schematest.Load(t, schematest.SQLite.Create(t, "test", script), options).Database
}

// undeclared has no keys, and its dates are text.
const undeclared = `
	CREATE TABLE customers (id INTEGER, first_name TEXT, last_name TEXT, signed_up TEXT, zip INTEGER);
	INSERT INTO customers VALUES (1, 'Ana', 'Ruiz', '2024-01-02', 8001), (2, 'Bo', 'Lind', '2024-02-03', 8002);
	CREATE TABLE orders (order_id INTEGER, customer_id INTEGER, created_at TEXT, updated_at TEXT, amount REAL, unit_price REAL, currency TEXT, fiscal_year INTEGER, barcode TEXT);
	INSERT INTO orders VALUES (7, 1, '2024-03-01', '2024-03-02', 5, 1, 'EUR', 2024, '10'), (8, 1, '2024-03-05', '2024-03-06', 6, 2, 'USD', 2024, '11');
	CREATE TABLE visits (customer_id INTEGER); INSERT INTO visits VALUES (91), (92);
	CREATE TABLE daily_balances (customer_id INTEGER, day DATE, balance REAL);
	INSERT INTO daily_balances VALUES (1, '2024-01-01', 1), (1, '2024-01-02', 2), (2, '2024-01-02', 3), (2, '2024-01-01', 3);
	CREATE TABLE orders_bak (amount REAL)`

func TestWhatColumnsAreFor(t *testing.T) {
	orders := load(t, undeclared, schematest.Options{}).Table("orders")
	for want, is := range map[string]func(*schema.Column) bool{
		"order_id customer_id":  (*schema.Column).IsKey,
		"created_at updated_at": (*schema.Column).IsDate,
		"created_at":            (*schema.Column).IsEventDate,
		"amount":                (*schema.Column).IsAdditive,
		"amount unit_price":     (*schema.Column).IsMoney,
		"unit_price":            (*schema.Column).IsUnitPrice,
		"currency":              (*schema.Column).IsText,
		"fiscal_year":           (*schema.Column).IsYear,
	} {
		var got []string
		for _, column := range orders.Columns {
			if is(column) {
				got = append(got, column.Name)
			}
		}
		schematest.Equal(t, "columns", strings.Join(got, " "), want)
	}
}

func TestWhatIsInferredOfTables(t *testing.T) {
	db := load(t, undeclared, schematest.Options{})
	for _, c := range []struct {
		what string
		got  any
		want string
	}{
		{"key", db.Table("orders").Key, "[orders.order_id]"},
		{"label", db.Table("customers").Label, "[customers.first_name customers.last_name]"},
		{"date", db.Table("orders").Date, "orders.created_at"},
		{"joins, which values must bear out", joinsOf(db), "[daily_balances[customer_id]customers[id] orders[customer_id]customers[id]]"},
		{"snapshot", db.Table("daily_balances").Snapshot.Latest(), "the rows with the latest day for each customer_id"},
		{"original", db.Table("orders_bak").Original.ID(), "orders"},
	} {
		schematest.Equal(t, c.what, fmt.Sprint(c.got), c.want)
	}
	rejected := load(t, undeclared, schematest.Options{Catalog: "not_joins: [orders.customer_id = customers.id]"})
	schematest.Equal(t, "rejected joins", len(rejected.Table("orders").Parents), 0)
}

func TestMistakesInTheCatalog(t *testing.T) {
	for text, want := range map[string]string{
		"tables: {order: {description: x}}":                      `did you mean "orders"`,
		"metrics: {sales: SUM(orders.amout)}":                    `did you mean "amount"`,
		"metrics: {sales: orders.amount}":                        "adds nothing up",
		"metrics: {sales: SELECT SUM(orders.amount)}":            "not a whole query",
		"metrics: {x: {sql: SUM(customers.zip), table: orders}}": "once for each row of orders",
		"joins: [orders.customer_id]":                            "write a join as",
	} {
		schematest.Contains(t, fmt.Sprint(load(t, undeclared, schematest.Options{Catalog: text}).Faults), want)
	}
}

func TestNothingOfAClosedColumnIsInTheView(t *testing.T) {
	open := schematest.SQLite.Shop(t, schematest.Options{})
	schematest.Equal(t, "values", len(open.Values("cancelled")), 1)
	schematest.Equal(t, "metrics", len(open.Metrics), 2)

	db := schematest.SQLite.Shop(t, schematest.Options{Deny: "shop.orders.status"})
	schematest.Equal(t, "values", len(db.Values("cancelled")), 0)
	schematest.Equal(t, "metrics", len(db.Metrics), 1)
	schematest.Equal(t, "closed", schema.ClosedIn("orders by status", db.Tables).String(), "orders.status")
	schematest.Lacks(t, db.Text(false).Whole(), "status", "paid", "email")
}

func TestDefinitions(t *testing.T) {
	db := schematest.SQLite.Shop(t, schematest.Options{})
	for subject, want := range map[string]string{
		"sales": "metric revenue", "key accounts": "glossary key account", "clients": "customers", "shipping cost": "orders.shipping_cost",
	} {
		entry, _ := db.Entry(want)
		schematest.Equal(t, subject, db.Define(subject), []schema.Entry{entry})
	}
}
