package adapters

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"footnote/adapters/internal/message"
	"footnote/agent"
	"footnote/internal/answer"
	"footnote/internal/chart"
)

const (
	// maxAttached bounds the bytes of one message's files, below what Discord takes.
	maxAttached = 8 << 20
	// maxFiles is Discord's limit for one message.
	maxFiles = 10
	// maxOptions bounds how many options get a button.
	maxOptions = 10
)

// A presenter lays answers out as messages.
type presenter struct {
	charts bool
	emoji  Emoji
}

// present makes the message that shows an answer.
func (p presenter) present(j *job, a agent.Answer) message.Message {
	e, traits := j.event, j.platform.Traits()
	var m message.Message
	if seen := e.Kind == Said || e.Kind == Overheard; !seen || e.Private || j.progress.Direct || !sameWords(a.Question, e.Text) {
		m.AddQuestion(a)
	}
	if j.progress.Request.ThinkHarder && isDirect(a) {
		m.Add(message.Warning, "There is no model to ask, so this is the direct answer again.")
	}
	m.AddAnswer(a, traits.Room)
	for _, c := range a.Choices {
		m.Add(message.Small, fmt.Sprintf("Your choice for “%s”: %s. To be asked again, %s.", c.Topic, message.Clip(c.Option, 200), traits.Reset))
	}
	if a.Outcome == agent.Clarify {
		m.Add(message.Small, "Pick one, or say what you mean.")
	}
	if a.Proposal != nil {
		m.Add(message.Small, "For now this holds only for you, in this conversation. For it to hold for everyone, someone who may verify can "+
			cmp.Or(traits.Approve, "react to this with "+p.emoji.Approve[0])+".")
	}
	if len(a.Queries) > 0 && (traits.Attaches || asksForChart(a.Queries[0]) && !traits.OnlyPrivate) {
		p.attach(j, &m, a, traits.Room)
	}
	m.Buttons = buttonsFor(a)
	if m.Rateable() {
		m.Reactions = []string{p.emoji.Up[0], p.emoji.Down[0]}
	}
	return m
}

func sameWords(a, b string) bool { return strings.EqualFold(message.OneLine(a), message.OneLine(b)) }

// attach adds a chart of the result that is shown, and the rows that its table
// has no room for.
func (p presenter) attach(j *job, m *message.Message, a agent.Answer, room message.Room) {
	shown := a.Queries[0]
	if !p.charts && asksForChart(shown) {
		m.Add(message.Small, "Charts are turned off here.")
	}
	if p.charts {
		picture, err := chart.Draw(shown)
		switch {
		case err != nil:
			j.log.Warn("could not draw a chart", "answer", a.ID, "error", err)
		case picture != nil:
			m.Files = append(m.Files, message.File{Name: "chart.png", Title: picture.Title, MediaType: "image/png", Data: picture.PNG})
		case asksForChart(shown):
			m.Add(message.Warning, "I cannot draw this result as a chart.")
		}
	}
	for _, q := range a.Queries[1:] { // a scheduled answer may come with an explanation
		if !p.charts || q.View.Waterfall == nil {
			continue
		}
		if picture, err := chart.Draw(q); err == nil && picture != nil {
			m.Files = append(m.Files, message.File{Name: "change.png", Title: picture.Title, MediaType: "image/png", Data: picture.PNG})
		}
	}
	if !room.Holds(shown) {
		addCSV(m, shown, maxAttached, message.Small)
	}
}

func asksForChart(q agent.Query) bool {
	return q.View.Chart == answer.LineChart || q.View.Chart == answer.BarChart
}

// addCSV attaches a result, and says how much of it the file holds.
func addCSV(m *message.Message, q agent.Query, maxBytes int, style message.Style) {
	file, rows := message.CSV(q, maxBytes)
	m.Files = append(m.Files, file)
	note := fmt.Sprintf("%s has the whole of [%d]: %s.", file.Name, q.N, count(rows, "row"))
	if q.Truncated || rows < len(q.Rows) {
		note = fmt.Sprintf("%s has the first %s of [%d]; there are more.", file.Name, count(rows, "row"), q.N)
	}
	m.Add(style, note)
}

func button(a agent.Answer, label string, act action, detail string) message.Button {
	return message.Button{Label: label, Value: string(act) + ":" + detail + ":" + string(a.ID)}
}

func buttonsFor(a agent.Answer) (list []message.Button) {
	add := func(label string, act action, detail string) { list = append(list, button(a, label, act, detail)) }
	if a.Outcome == agent.Clarify {
		for i, option := range a.Options[:min(len(a.Options), maxOptions)] {
			add(message.OneLine(fmt.Sprintf("%d. %s", i+1, option)), pick, fmt.Sprint(i))
		}
		return list
	}
	if len(a.Queries) > 0 {
		add("SQL", showSQL, "")
	}
	if a.Why != "" {
		add("Why this route", showWhy, "")
	}
	if slices.ContainsFunc(a.Queries, func(q agent.Query) bool { return len(q.Rows) > 0 }) {
		add("Full CSV", exportCSV, "")
	}
	if isDirect(a) {
		add("Think harder", thinkHarder, "")
	}
	if verificationOf(a) != nil {
		add("Withdraw approval", withdraw, "")
	}
	return list
}

func isDirect(a agent.Answer) bool {
	return slices.ContainsFunc(a.Queries, func(q agent.Query) bool { return q.Source == agent.Direct })
}
