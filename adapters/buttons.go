package adapters

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"footnote/adapters/internal/message"
	"footnote/agent"
	"footnote/feedback"
	"footnote/internal/access"
	"footnote/internal/schedule"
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
	stop        action = "stop"

	makeSchedule action = "schedule"
	// These name a schedule in place of an answer.
	stopSchedule   action = "unschedule"
	resumeSchedule action = "resume"
)

// Click returns the event of pressing the button with the given value. Only
// the person reads the reply, unless the button resumes their question.
func Click(e Event, value string) Event {
	e.Kind, e.Text = Clicked, value
	e.Private = e.Private || !strings.HasPrefix(value, string(pick)+":")
	return e
}

// A buttonHandler carries out the buttons on answers.
type buttonHandler struct {
	agent     Agent
	answers   feedback.Store
	clarifier clarifier
	verifier  verifier
	answerer  answerer
	csvRows   int
}

func (h buttonHandler) handle(ctx context.Context, j *job) error {
	name, rest, _ := strings.Cut(j.event.Text, ":")
	detail, id, _ := strings.Cut(rest, ":")
	switch action(name) {
	case pick:
		return h.pick(ctx, j, agent.AnswerID(id), detail)
	case stopSchedule:
		return h.answerer.startSchedule(ctx, j, schedule.Request{Action: schedule.Stop, ID: id})
	case resumeSchedule:
		return h.answerer.startSchedule(ctx, j, schedule.Request{Action: schedule.Resume, ID: id})
	case stop: // the asker's own click never gets this far
		return j.notify(ctx, "Only the person who asked can stop a question.")
	}
	entry, err := h.answers.Entry(ctx, agent.AnswerID(id))
	a := entry.Answer
	reader := j.readerOf(ctx, h.agent, a)
	switch {
	case errors.Is(err, feedback.ErrNotFound):
		return j.notify(ctx, "I no longer have that answer. Please ask the question again.")
	case err != nil:
		return err
	case entry.Private && entry.Asker != j.event.who(), !h.agent.MayRead(ctx, reader, a):
		return j.notify(ctx, "That answer rests on data which is not open to you, or which I cannot reach just now.")
	}
	var m message.Message
	switch action(name) {
	case thinkHarder:
		return h.answerer.start(ctx, j, request{
			Text: a.Question, Standalone: true, Database: entry.Database, Choices: a.Choices, ThinkHarder: true, Doubts: a.ID,
		})
	case makeSchedule:
		return h.answerer.schedules.click(ctx, j, entry, detail)
	case withdraw:
		return h.verifier.withdraw(ctx, j, a)
	case showSQL:
		m = statements(a)
	case showWhy:
		m = reasons(a)
	case exportCSV:
		m = h.export(ctx, reader, a, detail)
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

func (h buttonHandler) pick(ctx context.Context, j *job, id agent.AnswerID, index string) error {
	d, err := h.clarifier.get(ctx, id)
	if err != nil {
		return err
	}
	i, err := strconv.Atoi(index)
	switch {
	case err != nil || i < 0 || i >= len(d.Options):
		return j.notify(ctx, noLongerOpen)
	case d.Asker != j.event.who():
		return j.notify(ctx, "Only the person who asked can choose. You are welcome to ask me yourself.")
	}
	return h.answerer.start(ctx, j, d.resolve(d.Options[i]))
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

// export runs an answer's queries again, as the person who clicked: the one with
// the given number, or all if that is empty.
func (h buttonHandler) export(ctx context.Context, reader access.Principal, a agent.Answer, number string) (m message.Message) {
	results := slices.DeleteFunc(slices.Clone(a.Queries), func(q agent.Query) bool { return number != "" && number != strconv.Itoa(q.N) })
	m.AddQuestion(a)
	if len(results) > maxFiles {
		m.Add(message.Warning, fmt.Sprintf("A message holds %d files, so these are the first %[1]d of %d results.", maxFiles, len(results)))
		results = results[:maxFiles]
	}
	for _, q := range results {
		full, err := h.agent.Export(ctx, reader, q, h.csvRows)
		if err != nil {
			m.Add(message.Body, fmt.Sprintf("I could not export [%d]: %v", q.N, err))
			continue
		}
		full.N = q.N
		addCSV(&m, full, maxAttached/len(results), message.Body)
		if q.Combined || q.Attachment != "" {
			m.Add(message.Small, "These are the rows that the answer kept.")
		} else {
			m.Add(message.Small, "The query was run again just now, so its rows may differ from the answer's.")
		}
	}
	return m
}
