package direct_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"footnote/agent/internal/calendar"
	"footnote/agent/internal/direct"
	"footnote/agent/internal/review"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/schematest"
	"footnote/agent/internal/xslices"
	"footnote/internal/display"
	"footnote/sql"
)

func request(question string) direct.Request {
	return direct.Request{Text: question, Now: schematest.Today}
}

func load(t *testing.T, script, catalog string) schematest.View {
	t.Helper()
	return schematest.Load(t, schematest.SQLite.Create(t, "test", script), schematest.Options{Catalog: catalog})
}

// rows compiles and runs a question, and writes its result as "a 1; b 2", or else the error.
func rows(t *testing.T, db schematest.View, question string) string {
	t.Helper()
	reading, err := direct.Compile(db.Database, request(question))
	if err != nil {
		return err.Error()
	}
	result, err := db.Query(t.Context(), reading.SQL, 100)
	if err != nil {
		return reading.SQL + ": " + err.Error()
	}
	return strings.Join(xslices.Map(result.Rows, func(row []any) string {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = display.Value(cell, reading.Formats[i])
		}
		return strings.Join(cells, " ")
	}), "; ")
}

// abstains requires that no question compiles, and that none is asked back.
func abstains(t *testing.T, db schematest.View, questions ...string) {
	t.Helper()
	for _, question := range questions {
		reading, err := direct.Compile(db.Database, request(question))
		if _, ambiguous := errors.AsType[*direct.Ambiguity](err); err == nil || ambiguous {
			t.Errorf("%q gives %+v, %v", question, reading, err)
		}
	}
}

func TestAnswers(t *testing.T) {
	schematest.OnEachEngine(t, func(t *testing.T, engine schematest.Engine) {
		shop := engine.Shop(t, schematest.Options{})
		testShop(t, shop)
		shop.Inputs.Calendar = calendar.Calendar{YearStart: time.April, WeekLead: 1}
		shop.Database = schema.Build(shop.Inputs)
		testFiscalYears(t, shop)
		testSnapshots(t, engine.Fixture(t, "wallet"))
	})
}

func testShop(t *testing.T, db schematest.View) {
	caveats := map[string]string{
		"Revenue by year":                   "The last year is incomplete",
		"Compare revenue in 2024 with 2025": "The last year is incomplete",
		"Total shipping cost by country":    "status is cancelled",
	}
	for question, want := range map[string]string{
		"How many customers are there?":                                 "4",
		"how many CLIENTS do we have":                                   "4",
		"How many active customers are there?":                          "3",
		"How many different countries are there?":                       "3",
		"Number of customers by country":                                "Spain 2; Germany 1; Ireland 1",
		"How many customers are in germany or spain?":                   "3",
		"How many customers are not in Spain?":                          "2",
		"What is the total revenue?":                                    "€200.10",
		"Revenue by category":                                           "Tea €150.00; Coffee €30.00; NULL €20.10",
		"sales for Tea and Coffee":                                      "Tea €150.00; Coffee €30.00",
		"Tea revenue in 2024":                                           "€50.00",
		"Revenue by product":                                            "Sencha €110.00; House Blend €40.00; House Blend €30.00; Gift Card €20.10",
		"Revenue by year":                                               "2024 €80.00; 2025 €120.10",
		"quarterly revenue in 2024":                                     "2024-Q1 €50.00; 2024-Q4 €30.00",
		"revenue last month":                                            "€100.00",
		"Which month had the highest revenue?":                          "2025-04 €100.00",
		"Top 2 customers by revenue":                                    "Larkspur Foods Ltd €100.10; Bramble North €100.00",
		"Which category had the highest revenue in 2024?":               "Tea €50.00",
		"Revenue by country excluding Spain":                            "Germany €100.10",
		"Compare revenue in 2024 with 2025":                             "2024 €80.00; 2025 €120.10",
		"How many products are not Tea?":                                "2",
		"units by category":                                             "Coffee 105; Tea 21; NULL 1",
		"Which customer has the most orders?":                           "Larkspur Foods Ltd 3",
		"Which customers have more than 2 orders?":                      "Larkspur Foods Ltd 3",
		"Which customers have cancelled orders?":                        "Bramble South",
		"How many customers have orders in 2024?":                       "1",
		"customers without orders":                                      "O'Hare Grocers",
		"How many orders in the last 7 days?":                           "2",
		"How many orders between 2024-03-01 and 2024-12-31?":            "2",
		"How many orders from larkspur?":                                "3",
		"What is the country of O'Hare Grocers?":                        "Ireland",
		"What is the minimum, maximum and average price of products?":   "€4.00 €10.00 €6.67",
		"How many products with price over 4 and price under 10?":       "1",
		"What is the cheapest product?":                                 "House Blend €4.00",
		"List the names of products with a price over 5 by price desc":  "Sencha; House Blend",
		"Total shipping cost by country":                                "Spain €14.00; Germany €11.00",
		"List all 60 categories in alphabetical order":                  "Coffee; Tea",
		`How many customers have a name containing "' OR 1=1 -- Foods"`: "0",
	} {
		schematest.Equal(t, question, rows(t, db, question), want)
		if got := warnings(t, db, question); caveats[question] == "" {
			schematest.Equal(t, question+" warns", got, "")
		} else {
			schematest.Contains(t, got, caveats[question])
		}
	}
}

// warnings returns those of the compiler and of the review.
func warnings(t *testing.T, db schematest.View, question string) string {
	t.Helper()
	reading, err := direct.Compile(db.Database, request(question))
	if err != nil {
		return err.Error()
	}
	result, err := db.Query(t.Context(), reading.SQL, 100)
	if err != nil {
		return err.Error()
	}
	findings, err := review.Check(t.Context(), review.Query{
		DB: db.Database, Question: question, SQL: reading.SQL, Result: result, Now: schematest.Today, Probe: db.Query,
	})
	if err != nil {
		return err.Error()
	}
	return strings.Join(append(xslices.Map(findings, func(f review.Finding) string { return f.Warning }), reading.Warnings...), " ")
}

// testFiscalYears needs years from April, and weeks from Sunday.
func testFiscalYears(t *testing.T, db schematest.View) {
	for question, want := range map[string]string{
		"Revenue by fiscal year":               "FY2024 €50.00; FY2025 €30.00; FY2026 €120.10",
		"Revenue in FY25":                      "€30.00",
		"Revenue last year":                    "€30.00",
		"Revenue last calendar year":           "€80.00",
		"Revenue by quarter this year":         "FY2026-Q1 €120.10",
		"Revenue in 2024 vs 2025":              "2024 €80.00; 2025 €120.10",
		"Number of orders by week in May 2025": "2025-05-04 1; 2025-05-11 1",
	} {
		schematest.Equal(t, question, rows(t, db, question), want)
	}
}

func testSnapshots(t *testing.T, wallet *sql.DB) {
	const question = "Total balance of daily balances"
	abstains(t, schematest.Load(t, wallet, schematest.Options{}), question)
	for snapshot, want := range map[string][2]string{
		"{date: updated_at, per: account_id}": {"38.00", "28.00"},
		"updated_at":                          {"30.00", "27.00"},
		"false":                               {"73.00", "43.00"},
	} {
		db := schematest.Load(t, wallet, schematest.Options{Catalog: "tables: {daily_balances: {date: updated_at, snapshot: " + snapshot + "}}"})
		schematest.Equal(t, snapshot, [2]string{rows(t, db, question), rows(t, db, question+" before May 2025")}, want)
	}
}

func TestAbstains(t *testing.T) {
	db := schematest.SQLite.Shop(t, schematest.Options{})
	for why, question := range map[string]string{
		"an unknown word":                "How many loyal customers are there?",
		"a double count":                 "Total shipping cost by category",
		"an average of totals":           "What is the average revenue per customer?",
		"two things to count":            "How many customers and products are there?",
		"the best in each group":         "Top product by revenue in each category",
		"those with none":                "Which customer has the fewest orders?",
		"numbers kept as text":           "What is the highest barcode of products?",
		"no date to go by":               "How many products in 2024?",
		"a capital that is no filler":    "How many customers are in the US?",
		"a number that is no year":       "orders over 2000",
		"a yes or no":                    "Are there customers in Spain?",
		"two questions":                  "How many customers are in Spain and how many customers are active?",
		"one metric's filter on another": "Revenue and units",
		"two values at once":             "How many products with price 4 and price 10?",
		"an unrelated table":             "What is the average price of customers?",
	} {
		t.Run(why, func(t *testing.T) { abstains(t, db, question) })
	}
}

// depot has columns and values that resemble each other.
const depot = `
		CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, country TEXT, created_at DATE, is_active BOOLEAN);
		INSERT INTO customers VALUES (1, 'Ash', 'Spain', '2023-01-05', TRUE), (2, 'Birch', 'Germany', '2024-01-05', FALSE), (3, 'Cedar', 'Spain', '2024-02-05', TRUE);
		CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers (id), name TEXT,
			order_date DATE, shipped_at DATE, cancelled_at DATE, status TEXT, channel TEXT, amount INTEGER);
		INSERT INTO orders VALUES
			(1, 1, 'First', '2024-01-30', '2024-02-02', NULL, 'delivered', 'web', 3),
			(2, 1, 'Second', '2024-01-03', NULL, '2024-03-01', 'cancelled', 'phone', 2000000),
			(3, 2, 'Third', '2024-05-03', '2024-05-04', NULL, 'shipped', 'phone', 7),
			(4, 2, 'Fourth', '2025-05-03', NULL, NULL, 'open', 'phone', 70);
		CREATE TABLE employees (id INTEGER PRIMARY KEY, name TEXT, years_of_service INTEGER, yearly_income INTEGER, grade TEXT, version TEXT);
		INSERT INTO employees VALUES (1, 'William', 3, 1000, 'B', '1.10'), (2, 'Zed', 5, 2000, 'B-', '15'), (3, 'Yan', 7, 3000, 'B', 'beta'), (4, 'Xi', 1, 4000, 'A', 'rc')`

func TestLookAlikesAreToldApart(t *testing.T) {
	db := load(t, depot, "")
	for question, want := range map[string]string{
		"List cancelled orders":                         "Second",
		"List active customers":                         "Ash; Cedar",
		"How many active Spain customers?":              "2",
		"List active Spain customers":                   "Ash; Cedar",
		"Which customers have phone orders?":            "Ash; Birch",
		"customers active":                              "Ash; Cedar",
		"The cancelled at of order 2":                   "2024-03-01",
		"How many orders in 2024 are not cancelled?":    "2",
		"How many cancelled orders by month in 2024?":   "2024-03 1",
		"How many orders shipped in 2024 by month?":     "2024-02 1; 2024-05 1",
		"How many orders from 2024 on?":                 "4",
		"Average years of service":                      "4",
		"Total yearly income":                           "10,000.00",
		"How many employees with grade B-?":             "1",
		"How many employees with grade B?":              "2",
		"How many employees with version 1.10?":         "1",
		"Top 1 customer by amount in Spain and Germany": "Ash Spain 2,000,003",
	} {
		schematest.Equal(t, question, rows(t, db, question), want)
	}
}

func TestNearReadingsAreNotTaken(t *testing.T) {
	abstains(t, load(t, depot, ""),
		"How many orders with amount between 1 and 5 million?",
		"How many orders by 2024?",
		"Customers whose orders are all phone",
		"How many open orders by month?",
		"How many web orders and cancelled orders?",
		"In 2024, which customers had no orders?",
		"Which month had the most orders in each channel?",
		"Which channel has the most orders in Spain and Germany?",
		"Customers in Spain with more than 1 order per month",
		"How many employees in 2024?",
		"How many employees with version 1.5?",
		"How many employees named Williams?",
	)
}

func TestAnUnsafeReadingIsNotSwappedForAFartherOne(t *testing.T) {
	const saas = `
		CREATE TABLE subscriptions (account TEXT, taken_on DATE, mrr REAL, new_mrr REAL, tier TEXT, support_tier TEXT);
		INSERT INTO subscriptions VALUES ('a', '2025-01-31', 10, 10, 'gold', 'x'), ('a', '2025-02-28', 15, 5, 'gold', 'y'), ('b', '2025-02-28', 7, 7, 'gold', 'z');
		CREATE TABLE deals (signed_on DATE, quoted_mrr REAL);
		INSERT INTO deals VALUES ('2025-01-10', 99)`
	db := load(t, saas, "tables: {subscriptions: {snapshot: {date: taken_on, flows: [new_mrr]}}}")
	schematest.Equal(t, "the level", rows(t, db, "total mrr"), "22")
	schematest.Equal(t, "the flow", rows(t, db, "total new mrr by month"), "2025-01 10; 2025-02 12")
	abstains(t, db, "total mrr and total new mrr", "total mrr by month", "List the tier")
	schematest.Equal(t, "both", rows(t, load(t, saas, "tables: {subscriptions: {snapshot: false}}"), "total mrr and total new mrr"), "32 22")
}

func TestFlowsAreAddedOverAllSnapshots(t *testing.T) {
	with := func(snapshot string) schematest.View {
		return load(t, `CREATE TABLE months (day DATE, headcount INTEGER, new_hires INTEGER);
		INSERT INTO months VALUES ('2025-01-31', 90, 10), ('2025-02-28', 93, 3)`, "tables: {months: {snapshot: "+snapshot+"}}")
	}
	abstains(t, with("day"), "Total new hires")
	schematest.Equal(t, "a level", rows(t, with("{date: day, flows: []}"), "Total new hires"), "3")
	db := with("{date: day, flows: [new_hires]}")
	schematest.Equal(t, "a flow and a level", [2]string{rows(t, db, "Total new hires"), rows(t, db, "Total headcount")}, [2]string{"13", "93"})
	abstains(t, db, "Total headcount and total new hires")
}

func TestMetricsShareAPeriodOnlyIfTheyShareADate(t *testing.T) {
	db := load(t, `
		CREATE TABLE invoices (sent_on DATE, paid_on DATE, amount REAL);
		INSERT INTO invoices VALUES ('2024-12-20', '2025-01-10', 10), ('2024-03-01', '2024-03-05', 5)`,
		"metrics: {billings: {sql: SUM(amount), date: sent_on}, collections: {sql: SUM(amount), date: paid_on}}")
	schematest.Equal(t, "with no period", rows(t, db, "billings and collections"), "15 15")
	abstains(t, db, "billings and collections in 2024", "billings and collections by year")
}

func TestStatusesOfABigTableAreFound(t *testing.T) {
	db := load(t, `CREATE TABLE parcels (status TEXT);
		INSERT INTO parcels WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 50000)
		SELECT CASE WHEN i <= 30000 THEN 'delivered' WHEN i < 49990 THEN 'returned' ELSE 'lost' END FROM n`, "")
	schematest.Equal(t, "rows", rows(t, db, "How many lost parcels are there?"), "11")
}

func TestReadingsSayWhatTheyCount(t *testing.T) {
	shop := schematest.SQLite.Shop(t, schematest.Options{})
	films := load(t, "CREATE TABLE movies (id INTEGER PRIMARY KEY, title TEXT, rating REAL); INSERT INTO movies VALUES (1, 'Up', 8)", "")
	for _, c := range []struct {
		db                       schematest.View
		question, title, counted string
	}{
		{shop, "Tea revenue last month", "Revenue for Tea from 2025-04-01 to 2025-04-30", "categories.name is Tea"},
		{shop, "Tea revenue last month", "Revenue", "orders.status = 'paid'"},
		{shop, "shipping cost by status", "Total shipping cost by status", "Sum of shipping_cost (guessed"},
		{shop, "customers without orders", "Customers without orders", "there is no orders"},
		{films, "Which movie has the highest rating?", "Movie with the highest rating", "first 1 by rating"},
	} {
		reading, err := direct.Compile(c.db.Database, request(c.question))
		if err != nil {
			t.Fatalf("%q: %v", c.question, err)
		}
		schematest.Contains(t, reading.Title, c.title)
		schematest.Contains(t, reading.Counted, c.counted)
	}
}

func TestAmbiguitiesAreAskedAndSettled(t *testing.T) {
	db := schematest.SQLite.Shop(t, schematest.Options{}).Database
	for _, c := range []struct {
		question     string
		options      []string
		reply, holds string
	}{
		{"How many orders from bramble?", []string{"Bramble North (customer)", "Bramble South (customer)"}, "the south one", "'Bramble South'"},
		{"Who are our best customers?", []string{"by revenue", "by units"}, "number of orders", "COUNT(*)"},
	} {
		req := request(c.question)
		_, err := direct.Compile(db, req)
		ambiguity, ok := errors.AsType[*direct.Ambiguity](err)
		if !ok {
			t.Fatalf("%q gives %v", c.question, err)
		}
		schematest.Equal(t, c.question, ambiguity.Options, c.options)
		req.Choices = map[string]string{strings.ToLower(ambiguity.Topic): c.reply}
		reading, err := direct.Compile(db, req)
		if err != nil {
			t.Fatalf("%q, %q: %v", c.question, c.reply, err)
		}
		schematest.Contains(t, reading.SQL, c.holds)
	}
}

func TestFollowUp(t *testing.T) {
	db := schematest.SQLite.Shop(t, schematest.Options{}).Database
	for _, c := range []struct{ earlier, fragment, want string }{
		{"Revenue by category in Germany?", "and for Spain?", "Revenue by category in Spain?"},
		{"Revenue by category in Spain?", "by month instead", "Revenue by month in Spain?"},
		{"Revenue by month in Spain?", "only 2025", "Revenue by month in Spain in 2025?"},
		{"Revenue by month in 2025?", "what about last year", "Revenue by month last year?"},
		{"Revenue by month?", "and units?", "units by month?"},
		{"units by month?", "excluding Tea", "units by month excluding Tea?"},
		{"Revenue in March 2025", "and in April?", "Revenue in April"},
		{"Revenue", "and without the odd ones?", ""},
		{"Revenue excluding Spain", "only Germany", ""},
		{"Revenue in Germany", "and for Spain and Ireland?", ""},
		{"Revenue in Q1 2024", "what about Q2?", ""},
	} {
		got, ok := direct.FollowUp(db, request(c.earlier), c.fragment)
		if ok != (c.want != "") || ok && got != c.want {
			t.Errorf("%q after %q gives %q, %v; want %q", c.fragment, c.earlier, got, ok, c.want)
		}
	}
}
