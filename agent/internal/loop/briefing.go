package loop

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"footnote/agent/internal/english"
	"footnote/agent/internal/plan"
	"footnote/agent/internal/prompt"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/task"
	"footnote/agent/internal/tools"
	"footnote/internal/answer"
)

// The names of a call, for traces and for servers that name a schema.
const nameSQL, nameCompose = "sql", "compose"

// Sizes are in bytes.
const (
	// instructionsSize is less than their length, since plain English takes few tokens.
	instructionsSize = 3500
	// pagesSize is for the pages that the router chose, and excerptSize for each
	// that merely matched.
	pagesSize, excerptSize = 24_000, 700
	documentListSize       = 6000
)

// A briefing is the first prompt, as the template takes it.
type briefing struct {
	// These do not depend on the question's words, unless the schemas do not all fit.
	Tools        []tools.Tool
	Databases    []databaseText
	Advice       []string
	Documents    string
	WithholdRows bool
	Chat         bool

	Now                    time.Time
	Conversation           string
	Sources                string
	Hints                  []string
	Choices                []answer.Choice
	Reply                  answer.Choice
	Overheard              bool
	Assume                 bool
	MaySchedule, OneFigure bool
	Question               string

	// likeliest are all the databases, best first.
	likeliest []*schema.Database
	// namesLeftOut and columnsLeftOut say what the model has not seen of the likely databases.
	namesLeftOut, columnsLeftOut bool
}

// A promptWriter writes the first prompt.
type promptWriter struct {
	config Config
	task   *task.Task
	plan   plan.Plan
	// found is the evidence that the prompt holds.
	found tools.Evidence
}

// addPassages adds what the first search found to the evidence. A question that
// was routed elsewhere gets only the best few.
func (w *promptWriter) addPassages() {
	const mostUnrouted = 3
	passages := w.plan.Passages()
	if len(passages) == 0 {
		passages = w.plan.Documents.Passages
		passages = passages[:min(len(passages), mostUnrouted)]
	}
	for i := range passages {
		w.task.Tools.Evidence.Add(&tools.Item{Passage: &passages[i]})
	}
	w.found = slices.Clone(w.task.Tools.Evidence)
}

// brief writes the first prompt for a budget. It leaves a third for the steps
// after it, unless the budget is very small.
func (l *loop) brief(ctx context.Context, budget int) {
	t, room := l.task, budget
	b := briefing{WithholdRows: t.Tools.WithholdsRows(), Now: t.Now, Choices: t.UseChoices(), Assume: t.Assume, Question: t.Text}
	b.MaySchedule, b.OneFigure = t.MaySchedule, t.OneFigure
	b.Chat, b.Overheard, b.Reply = t.Chat, t.Overheard, t.Reply
	if l.config.Steps > 1 {
		b.Tools, room = t.Tools.Offered(), max(budget*2/3, min(budget, 2*leastPrompt))
	}
	room -= instructionsSize + len(t.Text)
	b.Conversation = l.writer.conversation(room / 3)
	b.Documents = l.writer.documentList(ctx, min(documentListSize, room/4))
	room -= len(b.Conversation) + len(b.Documents)
	if len(t.Tools.SQL.All()) > 0 {
		b.Sources = l.writer.sources(min(pagesSize, room/2))
	} else {
		b.Sources = l.writer.sources(min(pagesSize, room))
	}
	l.writer.addSchemas(ctx, &b, room-len(b.Sources))
	b.Hints = append(b.Hints, l.writer.hints()...)

	l.briefing, l.transcript.first, l.transcript.budget = b, prompt.New("loop", b), budget
	l.transcript.first.Name = nameSQL
	if l.plan.Route() == answer.RouteDocs || len(b.Databases) == 0 || len(l.writer.found.Results()) > 0 {
		l.transcript.first.Name = nameCompose
	}
}

func (w *promptWriter) sources(budget int) string {
	var text strings.Builder
	for i, item := range w.found {
		share := max(excerptSize, (budget-text.Len())/(len(w.found)-i))
		if item.Passage != nil && len(w.plan.Passages()) == 0 {
			share = excerptSize
		}
		text.WriteString(w.task.Tools.Show(item, share))
	}
	return strings.TrimSpace(text.String())
}

func (w *promptWriter) documentList(ctx context.Context, budget int) string {
	documents, err := w.task.Tools.Docs.List(ctx)
	if err != nil {
		return "They cannot be listed just now."
	}
	var text strings.Builder
	for i := range documents {
		if text.Len() > budget {
			fmt.Fprintf(&text, "(and %d more, which a search covers)", len(documents)-i)
			break
		}
		text.WriteString(tools.ListDocuments(documents[i : i+1]))
	}
	return tools.FenceTags(strings.TrimSpace(text.String()))
}

// hints returns what code has worked out of the question.
func (w *promptWriter) hints() (hints []string) {
	t := w.task
	for _, period := range w.config.Calendar.Hints(t.Text, t.Now) {
		hints = append(hints, english.Sentence(period))
	}
	if t.Draft != "" {
		hints = append(hints, "A reading of the question's words alone, which may be wrong, gives: "+t.Draft)
	}
	if files := t.Tools.Files(); len(files) > 0 {
		hints = append(hints, tools.FenceTags("Files attached to this conversation, the latest last: "+strings.Join(files, ", ")))
	}
	if down, _ := t.Tools.SQL.Down(); len(down) > 0 {
		hints = append(hints, "These databases cannot be read just now, so say no_data if it needs one: "+strings.Join(down, ", "))
	}
	return hints
}
