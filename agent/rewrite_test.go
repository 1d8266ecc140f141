package agent

import (
	"testing"

	"footnote/llm/llmtest"
)

func TestAMistakeWithOneFixCostsNoCall(t *testing.T) {
	const joined = " FROM orders o JOIN customers c ON o.customer_id = c.id"
	got := startBot(t, Options{Model: llmtest.Script("SELECT c.status" + joined), MaxAttempts: 1}, "shop").ask(hardQuestion).is(Answered).tookCalls(1)
	same(t, "statement", got.Queries[0].SQL, "SELECT o.status"+joined)
	startBot(t, Options{Model: llmtest.Script("SELECT o.name" + joined), MaxAttempts: 1}, "shop").ask(hardQuestion).is(Failed)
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
