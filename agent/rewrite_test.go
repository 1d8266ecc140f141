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

func TestAMistakeGoesBackWithAdvice(t *testing.T) {
	model := llmtest.Script("SELECT country FROM orders", "```sql\nSELECT COUNT(*) FROM customers\n```")
	startBot(t, Options{Model: model}, "shop").ask(hardQuestion).is(Answered).tookCalls(2)
	contains(t, llmtest.Prompt(model.Requests()[1]), "For country, read customers.country.")
}
