package agent

import (
	"context"

	"footnote/agent/internal/compose"
	"footnote/agent/internal/task"
	"footnote/agent/internal/tools"
	"footnote/agent/internal/xslices"
	"footnote/internal/answer"
)

// toolTextSize bounds what one call shows, in bytes.
const toolTextSize = 60_000

// Tools lists what [Question.Calls] may ask for.
func Tools() []Tool { return xslices.Map(tools.All(), tools.Tool.Public) }

// callTools lends the tools to someone else's model. Its caller could fetch the
// same rows by asking, so they are not withheld.
func (a *Agent) callTools(ctx context.Context, t *task.Task) Answer {
	config := a.tools
	config.WithholdRows = false
	t.Tools = tools.New(config, &t.Question, t.Now, t.Trace)
	if err := t.Tools.Load(ctx); err != nil {
		return compose.Failure(ctx, err)
	}
	var last tools.Response
	for _, call := range t.Calls {
		last = t.Tools.Call(ctx, []tools.Call{tools.CallOf(call)}, toolTextSize)[0]
		if last.Err != nil {
			failure := compose.Failure(ctx, last.Err)
			failure.Text = last.Text
			return failure
		}
	}
	found := Answer{Outcome: Answered}
	if last.Result != nil {
		found = compose.Results(last.Result)
	}
	found.Text, found.Route = last.Text, answer.RouteOf(last.Result != nil, false)
	return found
}
