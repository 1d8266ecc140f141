package agent

import (
	"strings"
	"testing"
	"time"

	"footnote/agent/internal/schematest"
	"footnote/llm/llmtest"
)

func writeCatalog(t *testing.T, text string) string { return writeFile(t, "catalog.yaml", text) }

func writeFile(t testing.TB, name, text string) string { return schematest.File(t, name, text) }

func TestOnlyAFaultCostsAnotherCall(t *testing.T) {
	const from = " FROM orders o JOIN order_lines l ON l.order_id = o.id WHERE o.status = 'paid'"
	faulty, sound := "SELECT SUM(o.shipping_cost)"+from, "SELECT SUM(l.quantity * l.unit_price)"+from
	startBot(t, Options{Model: llmtest.Script(sound)}, "shop").ask(hardQuestion).is(Answered).tookCalls(1)
	got := startBot(t, Options{Model: llmtest.Script(faulty, sound)}, "shop").ask(hardQuestion).is(Answered).tookCalls(2)
	same(t, "statement", got.Queries[0].SQL, sound)
	same(t, "warnings", got.Warnings, []string{})
}

func TestNoRepairQuotesRowsThatAreWithheld(t *testing.T) {
	const misspelt = "SELECT COUNT(*) FROM orders WHERE status = 'canceled'"
	for withhold, calls := range map[bool]int{false: 2, true: 1} {
		model := llmtest.Script(misspelt, misspelt)
		startBot(t, Options{Model: model, WithholdRows: withhold}, "shop").ask(hardQuestion).is(Answered).warns(`some have "cancelled"`).tookCalls(calls)
		same(t, "the repair is sent", strings.Contains(llmtest.Prompt(model.Requests()[calls-1]), "spells it 'cancelled'"), !withhold)
	}
}

func TestFiscalYearAndWeekStart(t *testing.T) {
	model := llmtest.Script("SELECT 1")
	b := startBot(t, Options{FiscalYearStart: time.April, WeekStart: 7, Model: model}, "shop")
	b.ask("What share of orders was cancelled in Q4 FY2025, week by week and in each quarter?")
	contains(t, llmtest.Prompt(model.Requests()[0]), "from 2025-01-01 to 2025-03-31", "starts on 1 April", "Weeks start on Sunday")
	same(t, "a fiscal year", b.ask("Revenue in FY25").rows(), "€30.00")
	same(t, "weeks", b.ask("Number of orders by week in May 2025").rows(), "2025-05-04 1; 2025-05-11 1")
}
