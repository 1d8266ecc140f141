package agent

import (
	"path/filepath"
	"slices"
	"testing"

	"footnote/internal/testkit/testenv"
)

func TestDirectAnswers(t *testing.T) { testDirectAnswers(startBot(t, Options{}, "shop")) }

func testDirectAnswers(b bot) {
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
		b.t.Run(question, func(t *testing.T) {
			got := bot{b.Agent, t}.ask(question).tookCalls(0)
			same(t, "rows", got.rows(), want)
			if warning, ok := caveats[question]; ok {
				got.warns(warning)
			} else {
				same(t, "warnings", got.Warnings, []string{})
			}
		})
	}
}

func TestDirectAbstains(t *testing.T) {
	b := startBot(t, Options{}, "shop")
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
		if got := b.ask(question); got.Outcome != NeedsModel && got.Outcome != NoData {
			t.Errorf("%s: %q is %s: %s", why, question, got.Outcome, got.Text)
		}
	}
}

func TestARefusedReadingIsNotSwappedForAFartherOne(t *testing.T) {
	path := createDatabase(t, filepath.Join(t.TempDir(), "saas.sqlite"), `
		CREATE TABLE subscriptions (account TEXT, taken_on DATE, mrr REAL, new_mrr REAL, tier TEXT, support_tier TEXT);
		INSERT INTO subscriptions VALUES ('a', '2025-01-31', 10, 10, 'gold', 'x'), ('a', '2025-02-28', 15, 5, 'gold', 'y'), ('b', '2025-02-28', 7, 7, 'gold', 'z');
		CREATE TABLE deals (signed_on DATE, quoted_mrr REAL);
		INSERT INTO deals VALUES ('2025-01-10', 99)`)
	start := func(snapshot string) bot {
		catalog := writeCatalog(t, "tables: {subscriptions: {snapshot: "+snapshot+"}}")
		return startBot(t, Options{Databases: []Database{openDatabase(t, path, catalog)}})
	}
	b := start("{date: taken_on, flows: [new_mrr]}")
	same(t, "the level", b.ask("total mrr").rows(), "22")
	same(t, "the flow", b.ask("total new mrr by month").rows(), "2025-01 10; 2025-02 12")
	for _, question := range []string{"total mrr and total new mrr", "total mrr by month", "List the tier"} {
		b.ask(question).is(NeedsModel)
	}
	same(t, "both", start("false").ask("total mrr and total new mrr").rows(), "32 22")
}

func TestMetricsShareAPeriodOnlyIfTheyShareADate(t *testing.T) {
	path := createDatabase(t, filepath.Join(t.TempDir(), "books.sqlite"), `
		CREATE TABLE invoices (sent_on DATE, paid_on DATE, amount REAL);
		INSERT INTO invoices VALUES ('2024-12-20', '2025-01-10', 10), ('2024-03-01', '2024-03-05', 5)`)
	catalog := writeCatalog(t, "metrics: {billings: {sql: SUM(amount), date: sent_on}, collections: {sql: SUM(amount), date: paid_on}}")
	b := startBot(t, Options{Databases: []Database{openDatabase(t, path, catalog)}})
	same(t, "with no period", b.ask("billings and collections").rows(), "15 15")
	b.ask("billings and collections in 2024").is(NeedsModel)
	b.ask("billings and collections by year").is(NeedsModel)
}

func TestAnswerSaysWhatItCounted(t *testing.T) {
	b := startBot(t, Options{}, "shop", "billing")
	got := b.ask("Tea revenue last month").says("[1]")
	contains(t, got.Queries[0].Counted, "catalog metric", "order_lines", "categories.name is Tea", "from 2025-04-01 to 2025-04-30", "orders.status = 'paid'")
	contains(t, b.ask("invoice amount by region").Queries[0].Counted, "Sum of amount (guessed", "by region")
}

func TestEmptyAndCutResultsSaySo(t *testing.T) {
	b := startBot(t, Options{MaxRows: 3}, "shop")
	b.ask("Revenue in 2019").is(Answered).says("empty")
	cut := b.ask("List all customers").says("cut", "first 3 rows").warns("cut")
	same(t, "truncated", cut.Queries[0].Truncated, true)

	whole, err := b.Export(t.Context(), admin, cut.Queries[0], 100)
	if err != nil || whole.RowCount != 4 || whole.Truncated {
		t.Errorf("the export is %+v, %v", whole, err)
	}
}

func TestTieAtTheCutIsFlagged(t *testing.T) {
	startBot(t, Options{}, "shop").ask("Which order has the highest shipping cost?").is(Answered).warns("tie")
}

func TestDoubtsAreAskedAndSettled(t *testing.T) {
	b := startBot(t, Options{}, "shop")
	asked := b.ask("How many orders from bramble?").is(Clarify)
	same(t, "options", asked.Options, []string{"Bramble North (customer)", "Bramble South (customer)"})

	settled := b.put(Question{Text: asked.Question, Who: admin, Choices: []Choice{{asked.Topic, "the south one"}, {"other words", "x"}}})
	contains(t, settled.is(Answered).Queries[0].SQL, "Bramble South")
	same(t, "choices used", len(settled.Choices), 1)

	best := b.ask("Who are our best customers?").is(Clarify)
	same(t, "options", best.Options, []string{"by revenue", "by units"})
	own := b.put(Question{Text: best.Question, Who: admin, Choices: []Choice{{best.Topic, "number of orders"}}})
	contains(t, own.rows(), "Larkspur Foods Ltd 3")
	b.put(Question{Text: best.Question, Who: admin, Assume: true}).is(Answered).warns(`assumed that "best customers" means "by revenue"`)
}

func TestFollowUpsBecomeWholeQuestions(t *testing.T) {
	b := startBot(t, Options{}, "shop")
	last := b.ask("Revenue by category in Germany?")
	for _, turn := range [][2]string{
		{"and for Spain?", "Revenue by category in Spain?"},
		{"by month instead", "Revenue by month in Spain?"},
		{"only 2025", "Revenue by month in Spain in 2025?"},
		{"what about last year", "Revenue by month in Spain last year?"},
		{"and units?", "units by month in Spain last year?"},
		{"excluding Tea", "units by month in Spain last year excluding Tea?"},
		{"How many products are there?", "How many products are there?"},
	} {
		last = b.put(Question{Text: turn[0], Who: admin, History: []Turn{last.Turn()}}).is(Answered)
		same(t, turn[0], last.Question, turn[1])
	}
	b.put(Question{Text: "and without the odd ones?", Who: admin, History: []Turn{last.Turn()}}).is(NeedsModel).says("in full")
}

func TestChinook(t *testing.T) {
	catalog := writeCatalog(t, "metrics:\n  revenue: SUM(InvoiceLine.UnitPrice * InvoiceLine.Quantity)\n")
	b := startBot(t, Options{Databases: []Database{openDatabase(t, testenv.Shared(t, "data/chinook/chinook.sqlite"), catalog)}})
	same(t, "first row", b.ask("How many tracks are there per genre?").is(Answered).Queries[0].Rows[0], []any{"Rock", int64(1297)})
	same(t, "first rows", b.ask("What is the total revenue by genre?").is(Answered).Queries[0].Rows[:3],
		[][]any{{"Rock", 826.65}, {"Latin", 382.14}, {"Metal", 261.36}})
}

func TestStatusesOfABigTableAreFound(t *testing.T) {
	path := createDatabase(t, filepath.Join(t.TempDir(), "big.sqlite"), `CREATE TABLE parcels (status TEXT);
		INSERT INTO parcels WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 50000)
		SELECT CASE WHEN i <= 30000 THEN 'delivered' WHEN i < 49990 THEN 'returned' ELSE 'lost' END FROM n`)
	b := startBot(t, Options{Databases: []Database{openDatabase(t, path, "")}})
	same(t, "rows", b.ask("How many lost parcels are there?").rows(), "11")
}

func FuzzAsk(f *testing.F) {
	a, err := New(Options{Databases: []Database{fixture(f, "shop")}})
	if err != nil {
		f.Fatal(err)
	}
	for _, seed := range []string{
		"top 2 customers by revenue in Spain last month", "products with a price between 1 and 5 ordered by name descending",
		"how many orders without", "the most common country", "average of the", "order 3", "each year", "\"", "not active",
	} {
		f.Add(seed, "and for Spain?")
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		answer := a.Ask(t.Context(), Question{Text: first, Who: admin, Assume: true})
		for _, got := range []Answer{answer, a.Ask(t.Context(), Question{Text: second, Who: admin, History: []Turn{answer.Turn()}})} {
			if got.Outcome == Failed && !slices.ContainsFunc(got.Trace, func(s Step) bool { return s.Name == "screen" }) {
				t.Fatalf("%q failed: %s", got.Question, got.Text)
			}
		}
	})
}

func TestNoBreakSpacesAreSpaces(t *testing.T) {
	same(t, "rows", startBot(t, Options{}, "shop").ask("How\u00a0many\u202forders?").rows(), "5")
}
