package adapters

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"footnote/adapters/internal/message"
	"footnote/agent"
	"footnote/feedback"
)

// An action is what a button does. A button's value is "action:detail:answer",
// and outlives releases in old messages.
type action string

const (
	pick        action = "pick"
	showSQL     action = "sql"
	showWhy     action = "why"
	exportCSV   action = "csv"
	thinkHarder action = "think"
	withdraw    action = "withdraw"
)

// Click returns the event of pressing the button with the given value. Only
// the person reads the reply, unless the button resumes their question.
func Click(e Event, value string) Event {
	e.Kind, e.Text = Clicked, value
	e.Private = e.Private || !strings.HasPrefix(value, string(pick)+":")
	return e
}

func (j *job) click(ctx context.Context) error {
	name, rest, _ := strings.Cut(j.event.Text, ":")
	detail, id, _ := strings.Cut(rest, ":")
	if action(name) == pick {
		return j.pick(ctx, agent.AnswerID(id), detail)
	}
	entry, err := j.Answers.Entry(ctx, agent.AnswerID(id))
	a := entry.Answer
	switch {
	case errors.Is(err, feedback.ErrNotFound):
		return j.remark(ctx, "I no longer have that answer. Please ask the question again.")
	case err != nil:
		return err
	case entry.Private && entry.Asker != j.event.who(), !j.Agent.MayRead(ctx, j.asker, a):
		return j.remark(ctx, "That answer rests on data which is not open to you, or which I cannot reach just now.")
	}
	var m message.Message
	switch action(name) {
	case thinkHarder:
		return j.begin(ctx, request{Text: a.Question, Whole: true, Database: entry.Database, Choices: a.Choices, ThinkHarder: true})
	case withdraw:
		return j.withdraw(ctx, a)
	case showSQL:
		m = statements(a)
	case showWhy:
		m = reasons(a)
	case exportCSV:
		m = j.export(ctx, a)
	}
	if entry.Withdrawn {
		m.Add(message.Warning, "The approval of this answer's query has been withdrawn.")
	}
	if len(m.Parts) == 0 {
		m = message.Say("That button does nothing for this answer.")
	}
	_, err = j.post(ctx, Aside, m)
	return err
}

func (j *job) pick(ctx context.Context, id agent.AnswerID, index string) error {
	d, err := j.doubt(ctx, id)
	if err != nil {
		return err
	}
	i, err := strconv.Atoi(index)
	switch {
	case err != nil || i < 0 || i >= len(d.Options):
		return j.remark(ctx, "That question is no longer open. Ask it again if you still need it.")
	case d.Asker != j.event.who():
		return j.remark(ctx, "Only the person who asked can choose. You are welcome to ask me yourself.")
	}
	return j.begin(ctx, d.settle(d.Options[i]))
}

func statements(a agent.Answer) (m message.Message) {
	for _, q := range a.Queries {
		m.Add(message.Heading, fmt.Sprintf("[%d] %s", q.N, q.Database))
		m.Add(message.Code, q.SQL)
		m.Add(message.Small, fmt.Sprintf("Source: %s. %s in %d ms, after %s.", q.Source, count(q.RowCount, "row"), q.ElapsedMS, count(max(q.Attempts, 1), "attempt")))
	}
	return m
}

// reasons names the steps but not what they worked on: a failed attempt may
// mention data that the answer itself does not rest on.
func reasons(a agent.Answer) (m message.Message) {
	m.Add(message.Heading, "Route: "+string(a.Route))
	m.Add(message.Body, a.Why)
	for _, step := range a.Trace {
		line := fmt.Sprintf("• %s, %.0f ms", strings.ReplaceAll(step.Name, "_", "-"), step.ElapsedMS)
		if step.Error != "" {
			line += ", failed"
		}
		m.Add(message.Item, line)
	}
	cost := count(a.Usage.ModelCalls, "model call") + ", " + count(a.Usage.InputTokens+a.Usage.OutputTokens, "token")
	if a.Usage.CostUSD > 0 {
		cost += fmt.Sprintf(", US$%.4f", a.Usage.CostUSD)
	}
	m.Add(message.Small, fmt.Sprintf("Answer %s: %d ms, %s.", a.ID, a.ElapsedMS, cost))
	return m
}

// export runs an answer's queries afresh, as the person who clicked.
func (j *job) export(ctx context.Context, a agent.Answer) (m message.Message) {
	results := a.Queries[:min(len(a.Queries), maxResults)]
	m.AddQuestion(a)
	for _, q := range results {
		full, err := j.Agent.Export(ctx, j.asker, q, j.Limits.CSVRows)
		if err != nil {
			m.Add(message.Body, fmt.Sprintf("I could not export [%d]: %v", q.N, err))
			continue
		}
		full.N = q.N
		addCSV(&m, full, maxAttached/len(results), message.Body)
	}
	return m
}
