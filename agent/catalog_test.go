package agent

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"footnote/llm/llmtest"
)

func withCatalog(t *testing.T, text string) Database {
	t.Helper()
	db := fixture(t, "shop")
	db.Catalog = filepath.Join(t.TempDir(), "shop.yaml")
	if err := os.WriteFile(db.Catalog, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return db
}

func TestRebuildKeepsEditsAndComments(t *testing.T) {
	db := withCatalog(t, `# Agreed with finance.
metrics:
  units: SUM(quantity) # never returns
tables:
  # Our buyers.
  Customers:
    description: Shops that buy from us.
  categories: {hidden: true}
`)
	model := llmtest.Script(`{"tables":[{"name":"products","description":"One item on sale.","synonyms":["goods"]},{"name":"customers","description":"Other."}]}`)
	b := startBot(t, Options{Databases: []Database{db}, Model: model})
	changed, err := b.WriteCatalog(t.Context(), "shop")
	if err != nil || !changed {
		t.Fatal(changed, err)
	}
	written, _ := os.ReadFile(db.Catalog)
	contains(t, string(written), "# Agreed with finance.", "units: SUM(quantity) # never returns", "# Our buyers.", "Shops that buy from us.",
		"description: One item on sale.", "synonyms: [goods]", `unit_price: "" # REAL`, "version: 1")
	lacks(t, string(written), "Other.", "customers:")
	lacks(t, llmtest.Prompt(model.Requests()[0]), "Sencha")
	same(t, "rows", b.ask("How many goods are there?").rows(), "4")
	same(t, "tables", b.Sources(t.Context(), admin)[0].Contents, []string{"customers", "order_lines", "orders", "products"})

	if changed, err := b.WriteCatalog(t.Context(), "shop"); err != nil || changed {
		t.Errorf("a second rebuild: changed %v, %v", changed, err)
	}
}

func TestCatalogMistakesGiveTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"tables:\n  orders:\n    synonym: [x]":                                 `line 3: unknown key "synonym" in tables.orders; did you mean "synonyms"?`,
		"tables:\n  Orders: {}\n  orders: {}":                                  `line 2: "Orders" and "orders" are one table`,
		"version: 2\nnew_key: 1":                                               "line 1: this release reads catalog version 1",
		"tables:\n  orders: {}\n  custmers: {}":                                `line 3: there is no table "custmers"; did you mean "customers"?`,
		"\nmetrics:\n  cost: SUM(orders.shipping_cots)":                        `line 3: metric cost: there is no column in orders named "shipping_cots"; did you mean "shipping_cost"?`,
		"metrics:\n  cost: SUM(orders.shipping_cost":                           "line 2: metric cost: a parenthesis",
		"metrics:\n  x: SUM(order_lines.quantity) + SUM(orders.shipping_cost)": "line 2: metric x: orders.shipping_cost would be counted once for each row",
		"metrics:\n  odd: SUM(products.price * customers.id)":                  "line 2: metric odd: it is not clear whose rows",
		"joins:\n  - orders.id = products.id\n  - orders.id":                   "line 3: write a join as",
		"metrics:\n  a:\n    sql: COUNT(*)\n    format: euros":                 "line 4: format must be",
	} {
		a, err := New(Options{Databases: []Database{withCatalog(t, text)}})
		if err == nil {
			mistakes, failure := a.CheckCatalog(t.Context(), "shop")
			err = errors.Join(append(mistakes, failure)...)
		}
		if err == nil {
			t.Fatalf("no mistake is found in %q", text)
		}
		contains(t, err.Error(), "shop.yaml, "+want)
	}
}

func TestMetricMayHoldAnExponent(t *testing.T) {
	db := withCatalog(t, "metrics: {loads: 1e0 * SUM(order_lines.quantity) / 1.27e2}")
	same(t, "rows", startBot(t, Options{Databases: []Database{db}}).ask("loads").rows(), "1")
}

// testWholeNamesInCatalog needs an engine that has schemas.
func testWholeNamesInCatalog(t *testing.T, s server) {
	db := s.create(t, "named", "CREATE TABLE users (id INTEGER); INSERT INTO users VALUES (1)")
	db.Catalog = writeCatalog(t, "tables: {public.users: {synonyms: [members]}}")
	b := startSampled(t, Options{Databases: []Database{db}})
	if _, err := b.WriteCatalog(t.Context(), "named"); err != nil {
		t.Fatal(err)
	}
	same(t, "rows", b.ask("How many members are there?").rows(), "1")
}
