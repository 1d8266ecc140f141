package eval

import (
	"context"
	"math"

	"footnote/agent"
	"footnote/llm"
)

// A Price is in US dollars for a million tokens. It is zero when it is not known.
type Price struct{ Input, Output float64 }

// A Forecast says what a run will take, if no case is answered without the model
// and no token is cached.
type Forecast struct {
	// Likely is what such questions took in measured runs.
	Likely llm.Usage
	// Most has every case use all of its calls, each with a full prompt. It takes
	// replies to be long, but cannot bound them.
	Most llm.Usage
}

// A workload is the model calls and tokens of one case.
type workload struct{ calls, input, output float64 }

// The means of docs/measurements.md, rounded up.
var (
	overTables    = workload{1.05, 7200, 200}
	overDocuments = workload{1.45, 9800, 200}
)

// In tokens.
const (
	// The standard agent is shown its instructions, every table and the best passages.
	standardPrompt, tablePrompt, passagesPrompt = 300, 80, 4000
	// The judge is shown an answer's rows, or all the passages that its writer saw.
	judgedRows, judgedPassages = 2000, 7000
	usualReply, longReply      = 200, 2000
)

// Estimate is the likely part of a Forecast in which the judge has the model's price.
func (r Runner) Estimate(ctx context.Context, cases []Case, inputUSD, outputUSD float64) llm.Usage {
	price := Price{inputUSD, outputUSD}
	return r.Forecast(ctx, cases, price, price).Likely
}

// Forecast counts the calls of the model and of the judge, each at its own price.
func (r Runner) Forecast(ctx context.Context, cases []Case, model, judge Price) (f Forecast) {
	steps, attempts, promptTokens := r.Agent.CallLimits()
	full := func(calls, prompt int) workload {
		return workload{float64(calls), float64(calls * prompt), float64(calls * longReply)}
	}
	rivalPrompt := r.rivalPrompt(ctx)
	if r.Rival == Plain {
		attempts = 1
	}
	opinions := 0 // for each case
	if r.Judge != nil {
		opinions = 1
		if r.Rival != "" {
			opinions = 2
		}
	}
	var answering, mostAnswering, judging, mostJudging workload
	for _, c := range cases {
		own, judged := overTables, workload{1, judgedRows, usualReply}
		if c.wantsDocuments() {
			own, judged.input = overDocuments, judgedPassages
		}
		most := full(steps, promptTokens)
		answering.add(workload{min(own.calls, most.calls), min(own.input, most.input), min(own.output, most.output)})
		mostAnswering.add(most)
		if r.Rival != "" {
			answering.add(workload{1, float64(rivalPrompt), usualReply})
			// Its prompt is never cut, and each attempt adds a reply to it.
			mostAnswering.add(full(attempts, max(promptTokens, rivalPrompt+attempts*longReply)))
		}
		for range opinions {
			judging.add(judged)
			mostJudging.add(full(1, max(promptTokens, judgedPassages)))
		}
	}
	f.Likely, f.Most = answering.at(model), mostAnswering.at(model)
	f.Likely.Add(judging.at(judge))
	f.Most.Add(mostJudging.at(judge))
	return f
}

func (w *workload) add(more workload) {
	w.calls, w.input, w.output = w.calls+more.calls, w.input+more.input, w.output+more.output
}

func (w workload) at(price Price) llm.Usage {
	return llm.Usage{
		ModelCalls: int(math.Round(w.calls)), InputTokens: int(w.input), OutputTokens: int(w.output),
		CostUSD: (w.input*price.Input + w.output*price.Output) / 1e6,
	}
}

func (r Runner) rivalPrompt(ctx context.Context) int {
	if r.Rival == "" {
		return 0
	}
	tables, passages := 0, 0
	for _, source := range r.Agent.Sources(ctx, r.Who) {
		switch {
		case source.Kind != agent.RouteSQL:
			passages = passagesPrompt
		case r.Rival == Plain:
			tables = max(tables, len(source.Contents))
		default:
			tables += len(source.Contents)
		}
	}
	return standardPrompt + tables*tablePrompt + passages
}
