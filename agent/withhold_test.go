package agent

import (
	"testing"

	"footnote/llm/llmtest"
)

func TestWithheldRowsReachNoPrompt(t *testing.T) {
	const question = "Explain why the larkspur customers differ by country"
	replies := []string{
		"SELECT json_extract('{}', name) FROM customers", // the error quotes a name
		"SELECT name, country FROM customers",
		"They differ [1].",
	}
	sent := func(withhold bool) (text string) {
		model := llmtest.Script(replies...)
		got := startBot(t, Options{Model: model, WithholdRows: withhold}, "shop").ask(question)
		contains(t, got.rows(), "Larkspur Foods", "Spain")
		for _, req := range model.Requests() {
			text += llmtest.Prompt(req)
		}
		return text
	}
	contains(t, sent(false), "one of 'Spain'", "JSON path", "| Spain")
	withheld := sent(true)
	contains(t, withheld, "country TEXT", "the database stopped it")
	lacks(t, withheld, "Larkspur", "Spain", "JSON path")
}

func TestAMisspeltValueIsNotSpeltOutWhenRowsAreWithheld(t *testing.T) {
	model := llmtest.Script("SELECT COUNT(*) FROM customers WHERE country = 'spain'")
	startBot(t, Options{Model: model, WithholdRows: true}, "shop").ask(hardQuestion).tookCalls(1).warns("Spain")
}

func TestAReviewedQueryStandsWhenNothingBetterComes(t *testing.T) {
	model := llmtest.Script("SELECT COUNT(*) FROM customers WHERE country = 'spain'", "SELECT FROM")
	got := startBot(t, Options{Model: model}, "shop").ask(hardQuestion).tookCalls(4).warns("Spain")
	same(t, "rows", got.rows(), "0")
}
