package agent

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"footnote/agent/internal/review"
	"footnote/agent/internal/route"
	"footnote/internal/access"
	"footnote/internal/testkit/testenv"
	"footnote/llm/llmtest"
	"footnote/sql"
)

// critique runs a statement on a database, and reviews it.
func (b bot) critique(who access.Principal, database, statement string) critique {
	b.t.Helper()
	return b.critiqueFor(Question{Who: who, Database: database}, statement)
}

func (b bot) critiqueFor(q Question, statement string) critique {
	b.t.Helper()
	in := b.inquire(q)
	v, err := b.survey(b.t.Context(), q.Who, q.Database)
	if err != nil {
		b.t.Fatal(err)
	}
	f := &finding{part: part{text: q.Text, db: &route.Candidate{DB: v.databases[0]}}}
	if f.db.DB.Dialect.Name() == "Trino" {
		statement = typedDates(statement)
	}
	result, err := in.run(b.t.Context(), f.db, statement)
	if err != nil {
		b.t.Fatalf("%s: %v", statement, err)
	}
	return in.review(b.t.Context(), f, statement, result)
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
		"SELECT COUNT(*) FROM orders WHERE status = 'unpaid'",
		"SELECT COUNT(*) FROM customers WHERE LOWER(country) = 'spain'",
	},
}, {
	name: "a value in another case", database: "shop", faulty: "SELECT name FROM customers WHERE country <> 'spain'",
	warning: `some have "Spain"`, repair: "'Spain'", soundIn: "MySQL",
}, {
	name: "an abbreviated value", database: "wallet", faulty: "SELECT COUNT(*) FROM accounts WHERE city = 'NY'",
	warning: `some have "New York"`, repair: "'New York'", sound: []string{"SELECT COUNT(*) FROM accounts WHERE city = 'LA'"},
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

func TestReview(t *testing.T) { testReview(startBot(t, Options{}, "shop", "wallet")) }

func testReview(b bot) {
	dialect := b.sources[0].Dialect().Name()
	for _, c := range reviewCases {
		b.t.Run(c.name, func(t *testing.T) {
			b, q := bot{b.Agent, t}, Question{Text: c.question, Who: admin, Database: c.database}
			if c.soundIn == dialect {
				c.sound = append([]string{c.faulty}, c.sound...)
			} else {
				got := b.critiqueFor(q, c.faulty)
				same(t, "warnings", len(got.warnings), 1)
				contains(t, strings.Join(got.warnings, "\n"), c.warning)
				contains(t, got.repair, c.repair)
				same(t, "has a repair", got.repair != "", c.repair != "")
			}
			for _, statement := range c.sound {
				same(t, statement, b.critiqueFor(q, statement), critique{})
			}
		})
	}
	b.put(Question{Text: "Number of transfers by month", Database: "wallet", Who: admin}).is(Answered).warns("The last month is incomplete")
	b.put(Question{Text: "Total balance of daily balances", Database: "wallet", Who: admin}).is(NeedsModel)
}

func writeCatalog(t *testing.T, text string) string { return writeFile(t, "catalog.yaml", text) }

func writeFile(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestCatalogSaysHowToReadSnapshots(t *testing.T) {
	for snapshot, want := range map[string][2]string{
		"{date: updated_at, per: account_id}": {"38.00", "28.00"},
		"updated_at":                          {"30.00", "27.00"},
		"false":                               {"73.00", "43.00"},
	} {
		db := fixture(t, "wallet")
		db.Catalog = writeCatalog(t, "tables: {daily_balances: {date: updated_at, snapshot: "+snapshot+"}}")
		b := startBot(t, Options{Databases: []Database{db}})
		now := b.ask("Total balance of daily balances")
		same(t, snapshot, [2]string{now.rows(), b.ask("Total balance of daily balances before May 2025").rows()}, want)
		same(t, "warnings", now.Warnings, []string{})
	}
}

func TestWhatMovesALevelIsAddedOverAllSnapshots(t *testing.T) {
	path := createDatabase(t, writeFile(t, "staff.sqlite", ""), `CREATE TABLE months (day DATE, headcount INTEGER, new_hires INTEGER);
		INSERT INTO months VALUES ('2025-01-31', 90, 10), ('2025-02-28', 93, 3)`)
	with := func(snapshot string) bot {
		return startBot(t, Options{Databases: []Database{openDatabase(t, path, writeCatalog(t, "tables: {months: {snapshot: "+snapshot+"}}"))}})
	}
	with("day").ask("Total new hires").is(NeedsModel)
	same(t, "a level", with("{date: day, flows: []}").ask("Total new hires").rows(), "3")
	b := with("{date: day, flows: [new_hires]}")
	flow := b.ask("Total new hires")
	same(t, "a flow and a level", []any{flow.rows(), flow.Warnings, b.ask("Total headcount").rows()}, []any{"13", []string{}, "93"})
	b.ask("Total headcount and total new hires").is(NeedsModel)
}

func TestOnlyAFaultCostsAnotherCall(t *testing.T) {
	faulty, sound := reviewCases[0].faulty, reviewCases[0].sound[0]
	startBot(t, Options{Model: llmtest.Script(sound)}, "shop").ask(hardQuestion).is(Answered).tookCalls(1)
	got := startBot(t, Options{Model: llmtest.Script(faulty, sound)}, "shop").ask(hardQuestion).is(Answered).tookCalls(2)
	same(t, "statement", got.Queries[0].SQL, sound)
	same(t, "warnings", got.Warnings, []string{})
}

func TestReviewKeepsToTheAskersRights(t *testing.T) {
	limited := denied(t, "shop.orders.status")
	same(t, "critique", startBot(t, Options{}, "shop").critique(limited, "shop", "SELECT SUM(shipping_cost) FROM orders"), critique{})
}

func TestNoRepairQuotesRowsThatAreWithheld(t *testing.T) {
	b := startBot(t, Options{WithholdRows: true}, "shop", "wallet")
	for _, c := range reviewCases {
		got := b.critiqueFor(Question{Text: c.question, Who: admin, Database: c.database}, c.faulty)
		contains(t, strings.Join(got.warnings, " "), c.warning)
		lacks(t, got.repair, "House Blend", "cancelled", "Spain", "New York", "EUR", "2025")
	}
}

func TestReviewOnChinook(t *testing.T) {
	db := openDatabase(t, testenv.Shared(t, "data/chinook/chinook.sqlite"), "")
	testChinookFaults(startBot(t, Options{Databases: []Database{db}}), strings.NewReplacer("_", ""))
}

// testChinookFaults respells the names in its statements for each edition.
func testChinookFaults(b bot, respell *strings.Replacer) {
	const sales = " FROM invoice i JOIN invoice_line l ON l.invoice_id = i.invoice_id JOIN track t ON t.track_id = l.track_id JOIN genre g ON g.genre_id = t.genre_id "
	for statement, want := range map[string]string{
		"SELECT g.name, SUM(i.total)" + sales + "GROUP BY g.name":                                                   "more than once",
		"SELECT g.name, SUM(l.unit_price * l.quantity)" + sales + "GROUP BY g.name ORDER BY 2 DESC LIMIT 3":         "",
		"SELECT t.name, SUM(l.quantity) AS sold" + sales + "GROUP BY t.track_id, t.name ORDER BY sold DESC LIMIT 1": "256 rows are level at 2",
		"SELECT t.name, SUM(l.quantity) AS sold" + sales + "GROUP BY t.name ORDER BY sold DESC LIMIT 1":             "merges different rows",
	} {
		got := strings.Join(b.critique(admin, "chinook", respell.Replace(statement)).warnings, " ")
		contains(b.t, got, want)
		same(b.t, statement+" has warnings", got != "", want != "")
	}
}

func TestFiscalYearAndWeekStart(t *testing.T) {
	model := llmtest.Script("SELECT 1")
	b := startBot(t, Options{FiscalYearStart: time.April, WeekStart: 7, Model: model}, "shop")
	b.ask("What share of orders was cancelled in Q4 FY2025, week by week and in each quarter?")
	contains(t, llmtest.Prompt(model.Requests()[0]), "from 2025-01-01 to 2025-03-31", "starts on 1 April", "Weeks start on Sunday")
	testFiscalAnswers(b)
}

// testFiscalAnswers needs years from April, and weeks from Sunday.
func testFiscalAnswers(b bot) {
	for question, want := range map[string]string{
		"Revenue by fiscal year":               "FY2024 €50.00; FY2025 €30.00; FY2026 €120.10",
		"Revenue in FY25":                      "€30.00",
		"Revenue last year":                    "€30.00",
		"Revenue last calendar year":           "€80.00",
		"Revenue by quarter this year":         "FY2026-Q1 €120.10",
		"Revenue in 2024 vs 2025":              "2024 €80.00; 2025 €120.10",
		"Number of orders by week in May 2025": "2025-05-04 1; 2025-05-11 1",
	} {
		same(b.t, question, b.ask(question).tookCalls(0).rows(), want)
	}
}

// FuzzReview requires that no text makes the parser or a check panic or hang.
func FuzzReview(f *testing.F) {
	for _, c := range reviewCases {
		for _, statement := range append([]string{c.faulty}, c.sound...) {
			f.Add(statement)
		}
	}
	f.Add("SELECT " + strings.Repeat("(", 5000))
	a, err := New(Options{Databases: []Database{fixture(f, "shop")}})
	if err != nil {
		f.Fatal(err)
	}
	db, err := a.sources[0].atlas(f.Context(), admin, 0)
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, statement string) {
		findings, _ := review.Check(t.Context(), review.Query{
			DB: db, SQL: statement, Result: &sql.Result{}, Now: today,
			Probe: func(context.Context, string, int) (*sql.Result, error) { return &sql.Result{}, nil },
		})
		for _, finding := range findings {
			contains(t, finding.Warning, ".")
		}
	})
}
