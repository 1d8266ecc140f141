package loop

import (
	"slices"
	"strings"

	"footnote/agent/internal/tools"
	"footnote/internal/answer"
	"footnote/internal/display"
)

// view returns what a reply says of showing a result, as far as that makes sense.
func (r reply) view(result *tools.Result) answer.View {
	view := answer.View{Language: display.Language(r.Language)}
	if slices.Contains([]string{answer.LineChart, answer.BarChart, answer.NoChart}, r.Chart) {
		view.Chart = r.Chart
	}
	for _, column := range result.Columns {
		if slices.ContainsFunc(r.Plot, func(name string) bool { return strings.EqualFold(name, column) }) {
			view.Plot = append(view.Plot, column)
		}
	}
	return view
}
