package eval

import (
	"context"
	"slices"

	"footnote/agent"
	"footnote/llm"
)

// Rounded means from runs on the public sets, in tokens.
const (
	routedPrompt, tablePrompt, standardPrompt, judgePrompt = 1100, 80, 300, 900
	replyTokens                                            = 100
)

// Estimate says what a run is likely to take, at these prices for a million
// tokens. It errs high: it counts on no direct answer and no cached token.
func (r Runner) Estimate(ctx context.Context, cases []Case, inputUSD, outputUSD float64) llm.Usage {
	prompts := []int{routedPrompt}
	if r.Rival != "" {
		prompts = append(prompts, standardPrompt+tablePrompt*r.tablesShownToRival(ctx))
	}
	if r.Judge != nil {
		prompts = append(prompts, slices.Repeat([]int{judgePrompt}, len(prompts))...)
	}
	var usage llm.Usage
	for _, tokens := range prompts {
		usage.Add(llm.Usage{ModelCalls: len(cases), InputTokens: len(cases) * tokens, OutputTokens: len(cases) * replyTokens})
	}
	usage.CostUSD = (float64(usage.InputTokens)*inputUSD + float64(usage.OutputTokens)*outputUSD) / 1e6
	return usage
}

func (r Runner) tablesShownToRival(ctx context.Context) (tables int) {
	for _, source := range r.Agent.Sources(ctx, r.Who) {
		switch {
		case source.Kind != agent.RouteSQL:
		case r.Rival == Plain:
			tables = max(tables, len(source.Contents))
		default:
			tables += len(source.Contents)
		}
	}
	return tables
}
