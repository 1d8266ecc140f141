package agent

import (
	"slices"
	"testing"

	"footnote/internal/testkit/testenv"
)

func TestDirectAnswersAreReviewed(t *testing.T) {
	b := startBot(t, Options{}, "shop")
	plain := b.ask("Revenue by category").tookCalls(0)
	same(t, "rows", plain.rows(), "Tea €150.00; Coffee €30.00; NULL €20.10")
	same(t, "warnings", plain.Warnings, []string{})
	b.ask("Revenue by year").is(Answered).warns("The last year is incomplete")
	b.ask("Total shipping cost by country").is(Answered).warns("status is cancelled")
	b.ask("What is the average revenue per customer?").is(NeedsModel)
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

func TestAmbiguitiesAreAskedAndSettled(t *testing.T) {
	b := startBot(t, Options{}, "shop")
	asked := b.ask("How many orders from bramble?").is(Clarify)
	same(t, "options", asked.Options, []string{"Bramble North (customer)", "Bramble South (customer)"})

	settled := b.put(Question{Text: asked.Question, Who: admin, Choices: []Choice{{Topic: asked.Topic, Option: "the south one"}, {Topic: "other words", Option: "x"}}})
	contains(t, settled.is(Answered).Queries[0].SQL, "Bramble South")
	same(t, "choices used", len(settled.Choices), 1)

	best := b.ask("Who are our best customers?").is(Clarify)
	same(t, "options", best.Options, []string{"by revenue", "by units"})
	own := b.put(Question{Text: best.Question, Who: admin, Choices: []Choice{{Topic: best.Topic, Option: "number of orders"}}})
	contains(t, own.rows(), "Larkspur Foods Ltd 3")
	b.put(Question{Text: best.Question, Who: admin, Assume: true}).is(Answered).warns(`assumed that "best customers" means "by revenue"`)
}

func TestFollowUpsBecomeWholeQuestions(t *testing.T) {
	b := startBot(t, Options{}, "shop")
	last := b.ask("Revenue by category in Germany?")
	for _, turn := range [][2]string{
		{"and for Spain?", "Revenue by category in Spain?"},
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
