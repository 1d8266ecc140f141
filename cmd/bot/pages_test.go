package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"footnote/agent"
	"footnote/internal/testkit/modeltest"
	"footnote/llm"
)

// The second process has another token, and the same caller.
func TestAConversationAndItsPassagesOutliveTheProcess(t *testing.T) {
	t.Parallel()
	f := newFolder(t, anyPort+"documents: [{path: returns.md}]\n")
	f.write("returns.md", "# Returns\n\nCarriage is free. Returns are accepted for 30 days.")
	r := f.serve()
	_, reply := r.request("POST /query", `{"question": "For how many days are returns accepted?", "conversation": "c"}`)
	var a agent.Answer
	if err := json.Unmarshal([]byte(reply), &a); err != nil {
		t.Fatal(err)
	}
	r.stop()

	r = f.serve()
	_, reply = r.request("GET /conversations", "")
	f.holds(reply, `"conversation":"c"`)
	_, reply = r.request("GET /answers/"+string(a.ID)+"/passages/1", "")
	f.holds(reply, "Carriage is free.", `30 days.","quoted":true`)
}

// This server bills long reasoning for each reply, which only the higher figure allows for.
func TestARunWithADearJudgeCostsNoMoreThanPlanned(t *testing.T) {
	t.Parallel()
	server := modeltest.Start(t, modeltest.OpenAI, func(modeltest.Request) string {
		return `{"kind": "sql", "database": "store", "sql": "SELECT COUNT(*) FROM orders"}`
	})
	f := newFolder(t, anyPort+fmt.Sprintf("model: {base_url: %q, api_key: %s}\njudge: {name: gpt-4o-mini, price: {input: 20, output: 100}}\n", server.URL, modeltest.Key))
	r := f.serve()
	var plan struct{ Estimate, Most llm.Usage }
	_, reply := r.request("GET /bench/plan?cases=20&compare=true&judge=true", "")
	if err := json.Unmarshal([]byte(reply), &plan); err != nil {
		t.Fatal(err)
	}
	var answering, judging llm.Usage
	_, reply = r.request("POST /bench", `{"cases": 20, "compare": true, "judge": true}`)
	for text := range strings.Lines(reply) {
		var line struct {
			Result struct {
				Usage      llm.Usage `json:"usage"`
				JudgeUsage llm.Usage `json:"judge_usage"`
			}
		}
		if json.Unmarshal([]byte(text), &line) == nil {
			answering.Add(line.Result.Usage)
			judging.Add(line.Result.JudgeUsage)
		}
	}
	isPricedApart := answering.CostUSD > 0 && judging.CostUSD > 10*answering.CostUSD
	if !isPricedApart || answering.InputTokens+judging.InputTokens > plan.Estimate.InputTokens || answering.CostUSD+judging.CostUSD > plan.Most.CostUSD {
		t.Errorf("planned %+v; the answers took %+v, and the judge %+v", plan, answering, judging)
	}
}
