package review_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"footnote/agent/internal/review"
	"footnote/agent/internal/schematest"
	"footnote/sql"
)

// check runs a statement and reviews it.
func check(t *testing.T, db schematest.View, question, statement string) []review.Finding {
	t.Helper()
	if db.Dialect.Name() == "Trino" {
		statement = schematest.TypedDates(statement)
	}
	result, err := db.Query(t.Context(), statement, 100)
	if err != nil {
		t.Fatalf("%s: %v", statement, err)
	}
	findings, err := review.Check(t.Context(), review.Query{
		DB: db.Database, Question: question, SQL: statement, Result: result, Now: schematest.Today, Probe: db.Query,
	})
	if err != nil {
		t.Fatalf("%s: %v", statement, err)
	}
	return findings
}

// A reviewCase is a faulty statement, and sound ones that look much like it.
type reviewCase struct {
	name, database, question, faulty string
	warning, repair                  string
	sound                            []string
	// soundIn is a dialect in which faulty is not.
	soundIn string
}

const (
	linesOfOrders = " FROM orders o JOIN order_lines l ON l.order_id = o.id WHERE o.status = 'paid'"
	dailyTotals   = "WITH daily AS (SELECT updated_at AS taken, SUM(balance) AS total FROM daily_balances GROUP BY updated_at) "
)

var reviewCases = []reviewCase{{
	name: "a sum across a join", database: "shop", faulty: "SELECT SUM(o.shipping_cost)" + linesOfOrders,
	warning: "The total of orders.shipping_cost counts some rows more than once, because the join to order_lines", repair: "EXISTS",
	sound: []string{
		"SELECT SUM(l.quantity * l.unit_price)" + linesOfOrders,
		"SELECT SUM(o.shipping_cost)" + linesOfOrders + " AND l.product_id = 3",
		"SELECT l.product_id, SUM(o.shipping_cost)" + linesOfOrders + " GROUP BY 1",
		"SELECT SUM(p.price) FROM products p JOIN order_lines l ON l.product_id = p.id",
		"SELECT SUM(shipping_cost) FROM orders JOIN (SELECT order_id FROM order_lines GROUP BY order_id) l ON l.order_id = id WHERE status = 'paid'",
	},
}, {
	name: "an average across a join in a named query", database: "shop",
	faulty:  "WITH joined AS (SELECT o.shipping_cost AS cost" + linesOfOrders + ") SELECT AVG(cost) FROM joined",
	warning: "The average of orders.shipping_cost", repair: "AVG(cost)",
	sound: []string{"WITH joined AS (SELECT DISTINCT o.id, o.shipping_cost AS cost" + linesOfOrders + ") SELECT AVG(cost) FROM joined"},
}, {
	name: "a sum across a join, filtered outside", database: "shop",
	faulty:  "SELECT SUM(cost) FROM (SELECT o.customer_id AS buyer, o.shipping_cost AS cost" + linesOfOrders + ") j WHERE j.buyer IN (1, 2)",
	warning: "more than once", repair: "SUM(cost)",
	sound: []string{
		"SELECT SUM(cost) FROM (SELECT l.product_id, o.shipping_cost AS cost" + linesOfOrders + ") j WHERE 3 = product_id",
		"SELECT SUM(cost) FROM (SELECT o.shipping_cost AS cost, ROW_NUMBER() OVER (PARTITION BY o.id ORDER BY l.id) AS n" + linesOfOrders + ") j WHERE n = 1",
	},
}, {
	name: "DISTINCT as a cure for repeats", database: "shop", faulty: "SELECT SUM(DISTINCT o.shipping_cost)" + linesOfOrders,
	warning: "only once when their values are equal", repair: "EXISTS",
	sound: []string{"SELECT SUM(DISTINCT o.shipping_cost)" + linesOfOrders + " AND o.id <> 2"},
}, {
	name: "a count across a join", database: "shop", question: "How many orders are paid?", faulty: "SELECT COUNT(*)" + linesOfOrders,
	warning: "takes some rows of orders more than once", repair: "COUNT(DISTINCT o.id)",
	sound: []string{"SELECT COUNT(DISTINCT o.id)" + linesOfOrders, "SELECT l.product_id, COUNT(*)" + linesOfOrders + " GROUP BY 1"},
}, {
	name: "a join with no condition", database: "shop", faulty: "SELECT COUNT(*) FROM orders o, customers c WHERE c.country = 'Ireland'",
	warning: "joins orders and customers with no condition", repair: "o.customer_id = c.id",
	sound: []string{
		"SELECT COUNT(*) FROM orders o, customers c WHERE c.country = 'Ireland' AND c.id = customer_id",
		"SELECT id, t.n FROM orders, (SELECT COUNT(*) AS n FROM orders) t",
		"SELECT COUNT(*) FROM customers c CROSS JOIN (SELECT DISTINCT status FROM orders) s",
		"SELECT COUNT(*) FROM categories JOIN products USING (id)",
	},
}, {
	name: "a tie at the cut", database: "shop", faulty: "SELECT id FROM orders ORDER BY shipping_cost DESC, id LIMIT 3",
	warning: "tie: 2 rows are level at 5, and the query keeps 1 of them",
	sound: []string{
		"SELECT id FROM orders ORDER BY shipping_cost DESC LIMIT 2",
		"SELECT shipping_cost FROM orders ORDER BY 1 DESC LIMIT 1",
		"SELECT id FROM orders ORDER BY shipping_cost DESC, ordered_at LIMIT 1",
	},
}, {
	name: "a tie among the first of each", database: "shop",
	faulty:  "SELECT id FROM (SELECT id, ROW_NUMBER() OVER (ORDER BY shipping_cost DESC, id) AS n FROM orders) r WHERE n <= 3",
	warning: "the query leaves out 1",
	sound: []string{
		"SELECT id FROM (SELECT id, RANK() OVER (ORDER BY shipping_cost DESC) AS n FROM orders) r WHERE n <= 3",
		"SELECT id, n FROM (SELECT id, ROW_NUMBER() OVER (ORDER BY shipping_cost DESC) AS n FROM orders) r WHERE n <= 2",
		"SELECT id FROM (SELECT id, ROW_NUMBER() OVER (PARTITION BY customer_id ORDER BY ordered_at DESC, id) AS n FROM orders) r WHERE n = 1",
	},
}, {
	name: "a rank by a sum across a join", database: "shop",
	faulty:  "SELECT o.customer_id, RANK() OVER (ORDER BY SUM(o.shipping_cost) DESC)" + linesOfOrders + " GROUP BY o.customer_id",
	warning: "more than once", repair: "SUM(o.shipping_cost)",
	sound: []string{"SELECT o.customer_id, RANK() OVER (ORDER BY SUM(l.quantity) DESC)" + linesOfOrders + " GROUP BY o.customer_id"},
}, {
	name: "namesakes", database: "shop", faulty: "SELECT p.name, COUNT(*) FROM products p JOIN order_lines l ON l.product_id = p.id GROUP BY p.name",
	warning: `the 2 called "House Blend"`, repair: "Group by p.id",
	sound: []string{
		"SELECT p.name, COUNT(*) FROM products p JOIN order_lines l ON l.product_id = p.id GROUP BY l.product_id, p.name",
		"SELECT p.name, COUNT(*) FROM products p JOIN order_lines l ON l.product_id = p.id WHERE p.category_id = 1 GROUP BY p.name",
		"SELECT name, COUNT(*) FROM products GROUP BY name",
	},
}, {
	name: "integer division", database: "shop", faulty: "SELECT SUM(CASE WHEN status = 'paid' THEN 1 ELSE 0 END) / COUNT(*) FROM orders",
	warning: "drops the fraction", repair: "1e0", soundIn: "MySQL",
	sound: []string{
		"SELECT 1.0 * SUM(CASE WHEN status = 'paid' THEN 1 ELSE 0 END) / COUNT(*) FROM orders",
		"SELECT quantity / 10 * 10, COUNT(*) FROM order_lines GROUP BY 1",
	},
}, {
	name: "a misspelt value", database: "shop", faulty: "SELECT COUNT(*) FROM orders WHERE status IN ('paid', 'canceled')",
	warning: `No row has "canceled" in orders.status, but some have "cancelled"`, repair: "spells it 'cancelled'",
	sound: []string{
		"SELECT COUNT(*) FROM orders WHERE status IN ('canceled', 'cancelled')",
		"SELECT COUNT(*) FROM orders WHERE status IN ('paid', 'unpaid')",
		"SELECT COUNT(*) FROM customers WHERE LOWER(country) = 'spain'",
	},
}, {
	name: "a value in another case", database: "shop", faulty: "SELECT name FROM customers WHERE country <> 'spain'",
	warning: `some have "Spain"`, repair: "'Spain'", soundIn: "MySQL",
}, {
	name: "an abbreviated value", database: "wallet", faulty: "SELECT COUNT(*) FROM accounts WHERE city = 'NY'",
	warning: `some have "New York"`, repair: "'New York'", sound: []string{"SELECT COUNT(*) FROM accounts WHERE city <> 'LA'"},
}, {
	name: "mixed statuses", database: "shop", faulty: "SELECT SUM(quantity * unit_price) FROM order_lines",
	warning: "includes rows whose orders.status is cancelled",
	sound: []string{
		"SELECT SUM(quantity * unit_price) FROM order_lines WHERE product_id = 3",
		"SELECT status, SUM(shipping_cost) FROM orders GROUP BY status",
	},
}, {
	name: "snapshots", database: "wallet", faulty: "SELECT SUM(balance) FROM daily_balances",
	warning: "daily_balances holds snapshots", repair: "the latest updated_at for each account_id",
	sound: []string{
		"SELECT SUM(balance) FROM daily_balances b WHERE updated_at = (SELECT MAX(updated_at) FROM daily_balances WHERE account_id = b.account_id)",
		"SELECT SUM(balance) FROM (SELECT b.*, ROW_NUMBER() OVER (PARTITION BY account_id ORDER BY updated_at DESC) AS n FROM daily_balances b) r WHERE n = 1",
		"SELECT updated_at, SUM(balance) FROM daily_balances GROUP BY updated_at",
		"SELECT AVG(balance) FROM daily_balances",
		"SELECT SUM(balance) FROM accounts",
	},
}, {
	name: "a total of daily totals", database: "wallet", faulty: dailyTotals + "SELECT SUM(total) FROM daily",
	warning: "daily_balances holds snapshots", repair: "SUM(total)",
	sound: []string{dailyTotals + "SELECT AVG(total) FROM daily", dailyTotals + "SELECT SUM(total) FROM daily WHERE taken = (SELECT MAX(taken) FROM daily)"},
}, {
	name: "mixed currencies", database: "wallet", faulty: "SELECT SUM(amount) FROM transfers",
	warning: "several currencies", repair: "transfers.currency",
	sound: []string{"SELECT account_id, SUM(amount) FROM transfers GROUP BY 1", "SELECT SUM(amount_usd) FROM transfers"},
}, {
	name: "a period that the data does not fill", database: "wallet", faulty: "SELECT COUNT(*) FROM transfers WHERE sent_on BETWEEN '2025-03-01' AND '2025-03-31'",
	warning: "The period runs to 2025-03-31, but the latest transfers.sent_on is 2025-03-02",
	sound:   []string{"SELECT COUNT(*) FROM transfers WHERE sent_on >= '2025-02-01' AND sent_on < '2025-03-01'"},
}, {
	name: "a period past the data", database: "wallet", faulty: "SELECT COUNT(*) FROM transfers WHERE sent_on >= CURRENT_DATE",
	warning: "past the end of the data: the latest transfers.sent_on is 2025-03-02",
	sound:   []string{"SELECT COUNT(*) FROM transfers WHERE sent_on >= '2025-03-01'"},
}}

func TestFaultsAreFoundAndSoundTwinsPass(t *testing.T) {
	schematest.OnEachEngine(t, func(t *testing.T, engine schematest.Engine) {
		views := map[string]schematest.View{
			"shop":   engine.Shop(t, schematest.Options{}),
			"wallet": schematest.Load(t, engine.Fixture(t, "wallet"), schematest.Options{}),
		}
		for _, c := range reviewCases {
			t.Run(c.name, func(t *testing.T) { c.test(t, views[c.database]) })
		}
	})
}

func (c reviewCase) test(t *testing.T, db schematest.View) {
	for _, statement := range c.sound {
		schematest.Equal(t, statement, check(t, db, c.question, statement), nil)
	}
	got := check(t, db, c.question, c.faulty)
	if c.soundIn == db.Dialect.Name() {
		schematest.Equal(t, c.faulty, got, nil)
		return
	}
	if len(got) != 1 {
		t.Fatalf("the findings are %+v, want one", got)
	}
	schematest.Contains(t, got[0].Warning, c.warning)
	schematest.Contains(t, got[0].Repair, c.repair)
	schematest.Equal(t, "has a repair", got[0].Repair != "", c.repair != "")
	if !got[0].Quotes {
		schematest.Lacks(t, got[0].Repair, "House Blend", "cancelled", "Spain", "New York", "EUR", "2025")
	}
}

func TestReviewKeepsToTheAskersRights(t *testing.T) {
	db := schematest.SQLite.Shop(t, schematest.Options{Deny: "shop.orders.status"})
	schematest.Equal(t, "findings", check(t, db, "", "SELECT SUM(shipping_cost) FROM orders"), nil)
}

func TestReviewOnChinook(t *testing.T) {
	test := func(t *testing.T, db *sql.DB, respell *strings.Replacer) {
		view := schematest.Load(t, db, schematest.Options{})
		const sales = " FROM invoice i JOIN invoice_line l ON l.invoice_id = i.invoice_id JOIN track t ON t.track_id = l.track_id JOIN genre g ON g.genre_id = t.genre_id "
		for statement, want := range map[string]string{
			"SELECT g.name, SUM(i.total)" + sales + "GROUP BY g.name":                                                   "more than once",
			"SELECT g.name, SUM(l.unit_price * l.quantity)" + sales + "GROUP BY g.name ORDER BY 2 DESC LIMIT 3":         "",
			"SELECT t.name, SUM(l.quantity) AS sold" + sales + "GROUP BY t.track_id, t.name ORDER BY sold DESC LIMIT 1": "256 rows are level at 2",
			"SELECT t.name, SUM(l.quantity) AS sold" + sales + "GROUP BY t.name ORDER BY sold DESC LIMIT 1":             "merges different rows",
		} {
			got := check(t, view, "", respell.Replace(statement))
			schematest.Contains(t, fmt.Sprint(got), want)
			schematest.Equal(t, statement+" has findings", len(got) > 0, want != "")
		}
	}
	_, script, _ := strings.Cut(schematest.SharedText(t, "data/chinook/chinook.postgres.sql"), `\c chinook;`)
	t.Run("SQLite", func(t *testing.T) {
		test(t, schematest.SharedSQLite(t, "data/chinook/chinook.sqlite", ""), strings.NewReplacer("_", ""))
	})
	t.Run("PostgreSQL", func(t *testing.T) {
		test(t, schematest.Postgres(t).Create(t, "chinook", script), strings.NewReplacer())
	})
	t.Run("MySQL", func(t *testing.T) {
		script := strings.NewReplacer("TIMESTAMP", "DATETIME", `\`, `\\`).Replace(script)
		test(t, schematest.MySQL(t).Create(t, "chinook", script), strings.NewReplacer())
	})
}

func TestSnapshotsInAQualifiedTable(t *testing.T) {
	db := schematest.Postgres(t).Create(t, "ewallet", schematest.SharedText(t, "data/defog/databases/ewallet.sql"))
	got := check(t, schematest.Load(t, db, schematest.Options{}), "", "SELECT SUM(balance) FROM consumer_div.wallet_user_balance_daily")
	schematest.Contains(t, fmt.Sprint(got), "latest updated_at for each user_id")
}

// FuzzReview requires that no text makes the parser or a check panic or hang.
func FuzzReview(f *testing.F) {
	for _, c := range reviewCases {
		for _, statement := range append([]string{c.faulty}, c.sound...) {
			f.Add(statement)
		}
	}
	f.Add("SELECT " + strings.Repeat("(", 5000))
	db := schematest.SQLite.Shop(f, schematest.Options{}).Database
	f.Fuzz(func(t *testing.T, statement string) {
		findings, _ := review.Check(t.Context(), review.Query{
			DB: db, SQL: statement, Result: &sql.Result{}, Now: schematest.Today,
			Probe: func(context.Context, string, int) (*sql.Result, error) { return &sql.Result{}, nil },
		})
		for _, finding := range findings {
			schematest.Contains(t, finding.Warning, ".")
		}
	})
}
