package agent

import (
	"path/filepath"
	"testing"
)

// startDepot serves columns and values that resemble each other.
func startDepot(t *testing.T) bot {
	t.Helper()
	path := createDatabase(t, filepath.Join(t.TempDir(), "depot.sqlite"), `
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
		INSERT INTO employees VALUES (1, 'William', 3, 1000, 'B', '1.10'), (2, 'Zed', 5, 2000, 'B-', '15'), (3, 'Yan', 7, 3000, 'B', 'beta'), (4, 'Xi', 1, 4000, 'A', 'rc')`)
	return startBot(t, Options{Databases: []Database{openDatabase(t, path, "")}})
}

func TestLookAlikesAreToldApart(t *testing.T) {
	b := startDepot(t)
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
		t.Run(question, func(t *testing.T) { same(t, "rows", bot{b.Agent, t}.ask(question).rows(), want) })
	}
}

func TestNearReadingsAreNotTaken(t *testing.T) {
	b := startDepot(t)
	for _, question := range []string{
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
	} {
		if got := b.ask(question); got.Outcome != NeedsModel && got.Outcome != NoData {
			t.Errorf("%q is %s: %s", question, got.Outcome, got.Text)
		}
	}
}

func TestFollowUpsKeepTheirMeaning(t *testing.T) {
	b := startBot(t, Options{}, "shop")
	follow := func(question, fragment string) reply {
		return b.put(Question{Text: fragment, Who: admin, History: []Turn{b.ask(question).is(Answered).Turn()}})
	}
	follow("Revenue excluding Spain", "only Germany").is(NeedsModel)
	follow("Revenue in Germany", "and for Spain and Ireland?").is(NeedsModel)
	follow("Revenue in Q1 2024", "what about Q2?").is(NeedsModel)
	same(t, "in the same year", follow("Revenue in March 2025", "and in April?").rows(), "€100.00")
}
