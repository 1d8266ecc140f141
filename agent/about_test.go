package agent

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"footnote/internal/access"
)

func denied(t *testing.T, name string) access.Principal {
	t.Helper()
	pattern, err := access.ParsePattern(name)
	if err != nil {
		t.Fatal(err)
	}
	return access.As("test:limited", access.Role{Name: "limited", Deny: []access.Pattern{pattern}})
}

func TestQuestionsAboutTheData(t *testing.T) {
	b := startBot(t, Options{}, "shop", "billing")
	for question, want := range map[string]string{
		"How is revenue defined?":            "SUM(order_lines.quantity * order_lines.unit_price) over order_lines, where orders.status = 'paid'",
		"how do we calculate sales":          "The metric revenue",
		`What does "key account" mean?`:      "more than two orders",
		"Which table has shipping costs?":    "The table orders has the column shipping_cost",
		"Which metrics are there?":           "revenue, units",
		"What columns does categories have?": "id, name",
	} {
		got := b.ask(question).is(Answered).says(want, "[1]").tookCalls(0)
		same(t, "document", got.Citations[0].Document, "catalog of shop")
		same(t, "may be read", b.MayRead(t.Context(), admin, got.Answer), true)
	}
	b.ask("How is shipping cost defined?").is(NoData).says("no definition", "orders has the column shipping_cost")
	b.ask("How is goodwill defined?").is(NoData).says(`no definition of "goodwill"`)
	b.ask("How fresh are categories?").is(NoData).says("no date in categories")
	for _, question := range []string{"How fresh are orders?", "How fresh is the shop data?", "When was the order lines table last updated?", "Is revenue up to date?"} {
		contains(t, b.ask(question).says("[1]").rows(), "2025-05-13")
	}
}

func TestCatalogIsQuotedWithinRights(t *testing.T) {
	b, limited := startBot(t, Options{}, "shop"), denied(t, "shop.order_lines.unit_price")
	for _, question := range []string{"How is revenue defined?", "Which table has unit price?"} {
		same(t, "may be read", b.MayRead(t.Context(), limited, b.ask(question).is(Answered).Answer), false)
		got := b.put(Question{Text: question, Who: limited})
		same(t, "citations", got.Citations, []Citation{})
		lacks(t, got.Text, "SUM(")
	}
	lacks(t, b.put(Question{Text: "What columns does order lines have?", Who: limited}).says("quantity").Text, "unit_price")
}

func TestJoinsAreInferredAndListed(t *testing.T) {
	path := createDatabase(t, writeFile(t, "loose.sqlite", ""), `
		CREATE TABLE customers (customer_id INTEGER, name TEXT); INSERT INTO customers VALUES (1, 'Ada'), (2, 'Bo');
		CREATE TABLE regions (id INTEGER, name TEXT); INSERT INTO regions VALUES (1, 'North');
		CREATE TABLE orders (id INTEGER, cust_id INTEGER, region_id INTEGER); INSERT INTO orders VALUES (1, 1, 70), (2, 1, 80), (3, 2, 90)`)
	const join, question = "orders.cust_id = customers.customer_id", "Which customer has the most orders?"
	db := openDatabase(t, path, writeCatalog(t, ""))
	b := startBot(t, Options{Databases: []Database{db}})
	same(t, "rows", b.ask(question).rows(), "Ada 2")
	for _, changes := range []bool{true, false} {
		changed, err := b.WriteCatalog(t.Context(), "loose")
		same(t, "changed", []any{changed, err}, []any{changes, nil})
	}
	written, _ := os.ReadFile(db.Catalog)
	contains(t, string(written), "inferred_joins:\n  - "+join+"\n")
	lacks(t, string(written), "= regions.id") // whose values do not overlap

	db.Catalog = writeCatalog(t, strings.Replace(string(written), "\ninferred_joins:", "\nnot_joins:", 1))
	startBot(t, Options{Databases: []Database{db}}).ask(question).is(NeedsModel)
}

func TestStagingTablesAreListedWhereThereAreNoOthers(t *testing.T) {
	path := createDatabase(t, filepath.Join(t.TempDir(), "lake.sqlite"), "CREATE TABLE stg_orders (id INTEGER); CREATE TABLE stg_users (id INTEGER)")
	startBot(t, Options{Databases: []Database{openDatabase(t, path, "")}}).ask("What tables are there?").says("stg_orders, stg_users")
}
