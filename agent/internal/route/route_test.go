package route_test

import (
	"slices"
	"strings"
	"testing"

	"footnote/agent/internal/route"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/schematest"
	"footnote/agent/internal/xslices"
)

func databases(t *testing.T) []*schema.Database {
	t.Helper()
	all := []*schema.Database{schematest.SQLite.Shop(t, schematest.Options{}).Database}
	for _, name := range []string{"billing", "support", "wallet"} {
		all = append(all, schematest.Load(t, schematest.SQLite.Fixture(t, name), schematest.Options{}).Database)
	}
	return all
}

func ids(tables []*schema.Table) string {
	return strings.Join(xslices.Map(tables, (*schema.Table).ID), " ")
}

func TestRankPutsTheDatabaseAndTableFirst(t *testing.T) {
	all := databases(t)
	for why, c := range map[string]struct{ question, want string }{
		"a table":            {"unpaid invoices?", "billing.invoices"},
		"a column":           {"What is the average shipping cost?", "shop.orders"},
		"a value":            {"Tell me about Sencha", "shop.products"},
		"part of a value":    {"Anything from Larkspur?", "shop.customers"},
		"a catalog synonym":  {"How many clients?", "shop.customers"},
		"a metric":           {"revenue trend", "shop.order_lines"},
		"a typo":             {"How many transfrs?", "wallet.transfers"},
		"order as a sorting": {"tickets in descending order", "support.tickets"},
	} {
		best := route.Rank(all, c.question)[0]
		schematest.Equal(t, why, best.DB.Name+"."+ids(best.Likeliest(1)), c.want)
	}
}

func TestFitSaysWhetherADatabaseCanAnswer(t *testing.T) {
	shop := databases(t)[:1]
	for _, c := range []struct {
		question    string
		least, most float64
		missing     []string
	}{
		{"How many orders per customer?", 0.9, 1, nil},
		{"How many orders have coupons?", 0.1, 0.6, []string{"coupons"}},
		{"How many penguins?", 0, 0, []string{"penguins"}},
	} {
		got := route.Rank(shop, c.question)[0]
		if got.Fit < c.least || got.Fit > c.most || !slices.Equal(got.Missing, c.missing) {
			t.Errorf("%q has the fit %.2f and misses %q", c.question, got.Fit, got.Missing)
		}
	}
}

func TestTablesIncludeThoseThatJoinThem(t *testing.T) {
	got := route.Rank(databases(t)[:1], "Which customers bought Sencha?")[0]
	schematest.Contains(t, ids(got.Tables(2)), "customers", "orders", "order_lines", "products")
	schematest.Equal(t, "the value", got.Values[0].Column.String()+" "+got.Values[0].Text, "products.name Sencha")
}

func TestCopiesAreChosenOnlyByName(t *testing.T) {
	db := schematest.Load(t, schematest.SQLite.Create(t, "dw", `
		CREATE TABLE orders_bak (id INTEGER); CREATE TABLE stg_orders (id INTEGER, coupon TEXT); CREATE TABLE fct_orders (id INTEGER)`), schematest.Options{})
	for question, want := range map[string]string{
		"How many orders?":     "fct_orders",
		"How many stg_orders?": "stg_orders",
		"How many coupons?":    "stg_orders",
	} {
		schematest.Equal(t, question, ids(route.Rank([]*schema.Database{db.Database}, question)[0].Likeliest(1)), want)
	}
}

func TestSplits(t *testing.T) {
	for question, want := range map[string][]route.Split{
		"How many invoices are unpaid, and how many tickets are open?": {{"How many invoices are unpaid", "how many tickets are open?"}},
		"How does our growth compare with the market?":                 {{"our growth", "the market?"}},
		"Compare sales to the forecast":                                {{"sales", "the forecast"}},
		"Sales of tea and coffee":                                      nil,
	} {
		schematest.Equal(t, question, route.Splits(question), want)
	}
}

func TestSubjectsAndDocuments(t *testing.T) {
	for text, want := range map[string][2]bool{
		"thanks":                      {false, false},
		"top 10 in 2025":              {false, false},
		"top 10 customers":            {true, false},
		"What does the handbook say?": {true, true},
	} {
		schematest.Equal(t, text, [2]bool{route.HasSubject(text), route.AsksOfDocuments(text)}, want)
	}
}
