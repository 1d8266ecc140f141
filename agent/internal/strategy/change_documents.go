package strategy

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"footnote/agent/internal/compose"
	"footnote/agent/internal/english"
	"footnote/agent/internal/prompt"
	"footnote/agent/internal/task"
	"footnote/agent/internal/tools"
	"footnote/internal/answer"
	"footnote/rag"
)

// citeDocuments lets the model pick passages that bear on an explained change. It
// writes no words of its own, and the explanation stands whatever it does.
func citeDocuments(ctx context.Context, t *task.Task, model prompt.Client, a *answer.Answer) {
	const mostShown, bytesEach, mostCited = 5, 3000, 2
	words := []string{t.Text}
	for _, d := range a.Change.Drivers {
		words = append(words, slices.Sorted(maps.Values(d.Segment))...)
	}
	passages, _ := t.Tools.Docs.Search(ctx, rag.Query{Text: strings.Join(words, " "), Floor: rag.NoFloor}) // the trace has any failure
	passages = passages[:min(len(passages), mostShown)]
	if len(passages) == 0 {
		return
	}
	var sources strings.Builder
	for i := range passages {
		sources.WriteString(t.Tools.Show(&tools.Item{N: i + 1, Passage: &passages[i]}, bytesEach))
	}
	text, err := model.Ask(ctx, t.Trace, prompt.New("change", map[string]string{"Finding": tools.Fence(a.Text), "Sources": sources.String()}))
	var reply struct{ Quotes []compose.Quote }
	if err != nil || !prompt.Decode(text, &reply) {
		return
	}
	for _, q := range reply.Quotes {
		quote := english.OneLine(q.Quote)
		if q.N < 1 || q.N > len(passages) || quote == "" || len(a.Citations) == mostCited || !strings.Contains(english.OneLine(passages[q.N-1].Text), quote) {
			continue
		}
		passage, n := passages[q.N-1], len(a.Queries)+len(a.Citations)+1
		passage.Excerpt = quote
		a.Text += fmt.Sprintf("\n\nThis may bear on it. %s", compose.Quotation(passage, n))
		a.Citations, a.Route = append(a.Citations, compose.Citation(n, passage, quote)), answer.RouteBoth
	}
}
