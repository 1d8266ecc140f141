package eval

import (
	"fmt"
	"math"
	"testing"

	"footnote/agent"
	"footnote/llm"
	"footnote/llm/llmtest"
)

func TestTheJudgeIsForecastAtItsOwnPrice(t *testing.T) {
	r, _ := demoRunner(t, agent.Options{Model: writes(countCustomers)})
	cases, cheap, dear := numberedCases(10), Price{0.1, 0.5}, Price{10, 50}
	alone := r.Forecast(t.Context(), cases, cheap, dear).Likely
	r.Judge = &Judge{}
	judging := func(price Price) float64 {
		return r.Forecast(t.Context(), cases, cheap, price).Likely.CostUSD - alone.CostUSD
	}
	if ratio := judging(dear) / judging(cheap); math.Abs(ratio-100) > 1e-6 {
		t.Errorf("a judge at 100 times the price costs %g times as much", ratio)
	}
	r, _ = demoRunner(t, agent.Options{})
	if got := r.Forecast(t.Context(), cases, cheap, dear); got != (Forecast{}) {
		t.Errorf("without a model: %+v", got)
	}
}

func TestARunThatTakesEveryStepStaysWithinTheForecast(t *testing.T) {
	const steps = 5
	calls := 0
	model := llmtest.Func(func(llm.Request) (string, error) {
		calls++
		return fmt.Sprintf(`{"kind": "tools", "tools": [{"tool": "run_sql", "database": "store", "sql": "SELECT *, %d FROM orders"}]}`, calls), nil
	})
	r, _ := demoRunner(t, agent.Options{Model: model, MaxSteps: steps, PromptTokens: 4000})
	cases := numberedCases(2)
	most := r.Forecast(t.Context(), cases, Price{}, Price{}).Most
	used := Summarize(must(r.Run(t.Context(), cases))).Summaries[0].Usage
	if used.ModelCalls != 2*steps || most.ModelCalls != used.ModelCalls || used.InputTokens > most.InputTokens {
		t.Errorf("it used %+v, and at most %+v was forecast", used, most)
	}
}
