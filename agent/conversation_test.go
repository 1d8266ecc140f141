package agent

import (
	"testing"

	"footnote/llm/llmtest"
)

func TestAReasonForNoDataKeepsTheFiguresThatWereRead(t *testing.T) {
	const look = `{"tools": [{"tool": "run_sql", "sql": "SELECT MIN(ordered_at) AS first FROM orders"}]}`
	ask := func(reason string) reply {
		model := llmtest.Script(look, `{"kind": "no_data", "sentence": "`+reason+`"}`)
		return startBot(t, Options{Model: model}, "shop").ask("How was business back in 2012, roughly?").is(NoData)
	}
	ask("Orders begin on 2024-03-01.").says("That is not in the data. Orders begin on 2024-03-01 [1].")
	lacks(t, ask("There are just 77 orders.").Text, "77")
}

func TestWithoutAModelAFollowUpNeverSkipsATurn(t *testing.T) {
	b := startBot(t, Options{}, "shop")
	var conversation []Exchange
	say := func(text string) reply {
		got := b.put(Question{Text: text, Who: admin, Chat: true, Conversation: conversation})
		conversation = append(conversation, Exchange{Answer: got.Answer, Asked: text, Asker: admin.ID, Rights: admin.Rights()})
		return got
	}
	say("top 2 customers by revenue").is(Answered)
	say("as a percentage").is(NeedsModel).says("not the parts of one total")
	say("revenue").is(Answered)
	say("which customers bought tea but never coffee?").is(NeedsModel)
	say("only 2024").is(NeedsModel).says("in full")
}

func TestAFollowUpToClosedDataIsRefusedAndNotCalledMissing(t *testing.T) {
	model := llmtest.Script(`{"kind": "no_data", "follows": true, "question": "What are the emails of the customers in Spain?"}`)
	history := []Turn{{Question: "¿Quiénes compraron algo ayer por la tarde?", Database: "shop", SQL: "SELECT name FROM customers"}}
	startBot(t, Options{Model: model}, "shop").put(Question{Text: "how can I write to them?", Who: analyst, History: history}).is(Refused).says("email")
}
