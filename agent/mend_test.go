package agent

import (
	"testing"

	"footnote/llm/llmtest"
)

func TestSlipsWithOneReadingCostNoCall(t *testing.T) {
	const joined = " FROM orders o JOIN customers c ON o.customer_id = c.id"
	for written, want := range map[string]string{
		"SELECT c.country FROM orders o JOIN customers c ON c.customer_id = o.customer_id": "SELECT c.country" + joined,
		"SELECT c.status" + joined:       "SELECT o.status" + joined,
		"SELECT x.status" + joined:       "SELECT o.status" + joined,
		"SELECT customers.name" + joined: "SELECT c.name" + joined,
		"SELECT 'c.status', c.status FROM customers c, orders WHERE c.id = customer_id": "SELECT 'c.status', orders.status FROM customers c, orders WHERE c.id = customer_id",
		"SELECT id FROM orders JOIN customers ON orders.id = customers.id":              "SELECT orders.id FROM orders JOIN customers ON orders.id = customers.id",
	} {
		got := startBot(t, Options{Model: llmtest.Script(written), MaxAttempts: 1}, "shop").ask(hardQuestion).is(Answered).tookCalls(1)
		same(t, written, got.Queries[0].SQL, want)
	}
}

func TestNoLookAlikeIsPutInPlace(t *testing.T) {
	for _, written := range []string{
		"SELECT o.name FROM orders o JOIN customers c ON o.customer_id = c.id",      // products have names too
		"SELECT c.name FROM orders o JOIN customers c ON o.approved_by = c.id",      // not the key that there is
		"SELECT id FROM orders JOIN customers ON orders.customer_id = customers.id", // either id
		"SELECT country FROM orders",
		"SELECT s.status FROM (SELECT id FROM customers) s JOIN orders o ON o.customer_id = s.id",
		"SELECT a.b.c.d, . FROM (((",
	} {
		startBot(t, Options{Model: llmtest.Script(written), MaxAttempts: 1}, "shop").ask(hardQuestion).is(Failed)
	}
}

func TestAModelThatRepeatsItselfStartsAfresh(t *testing.T) {
	const wrong = "SELECT country FROM orders"
	model := llmtest.Script(wrong, wrong, "```sql\nSELECT COUNT(*) FROM customers\n```")
	startBot(t, Options{Model: model}, "shop").ask(hardQuestion).is(Answered).tookCalls(3)
	second, third := model.Requests()[1], model.Requests()[2]
	contains(t, llmtest.Prompt(second), wrong, "For country, read customers.country.", "customers.id = orders.customer_id")
	contains(t, llmtest.Prompt(third), hardQuestion, "read customers.country")
	lacks(t, llmtest.Prompt(third), wrong, "JSON")
	same(t, "schema", third.Schema, nil)
}
