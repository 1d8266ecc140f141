package message

import (
	"fmt"
	"net/url"
	"strings"
	"time"

	"footnote/agent"
)

const maxURL = 500

// AddQuestion appends an answer's question, as a heading.
func (m *Message) AddQuestion(a agent.Answer) { m.Add(Heading, Clip(a.Question, 500)) }

// AddAnswer appends an answer: the sentence, the first query's table, the
// warnings and the numbered sources.
func (m *Message) AddAnswer(a agent.Answer, room Room) {
	m.Answer = &a
	m.Add(Body, a.Text)
	for i, option := range a.Options {
		m.Add(Item, fmt.Sprintf("%d. %s", i+1, option))
	}
	if len(a.Queries) > 0 {
		m.Parts = append(m.Parts, TableOf(a.Queries[0], a.Text, room)...)
	}
	for _, warning := range a.Warnings {
		m.Add(Warning, warning)
	}
	m.addSources(a)
	if len(a.Suggestions) > 0 {
		m.Add(Heading, "You could ask")
	}
	for _, suggestion := range a.Suggestions {
		m.Add(Item, "• "+suggestion)
	}
	if a.Why != "" && a.Outcome != agent.Clarify {
		m.Add(Small, "Why this route: "+a.Why)
	}
	m.Add(Small, a.Notice)
}

// TableOf returns the part that shows a result. It returns none for an empty
// result, or for a single value that the sentence already gives.
func TableOf(q agent.Query, sentence string, room Room) []Part {
	if len(q.Rows) == 0 || len(q.Columns) == 0 {
		return nil
	}
	table := newTable(q, room)
	if len(q.Rows) == 1 && len(q.Columns) == 1 && !q.Truncated && strings.Contains(sentence, table.Rows[0][0]+" [") {
		return nil
	}
	return []Part{{Style: Grid, Table: table}}
}

func (m *Message) addSources(a agent.Answer) {
	for _, q := range a.Queries {
		label := fmt.Sprintf("[%d] %s", q.N, q.Database)
		if q.Counted != "" {
			label += ": " + q.Counted
		}
		m.Add(Item, label)
		switch {
		case q.Approval != nil:
			m.Add(Item, fmt.Sprintf("✓ Verified query, approved by %s on %s.", Clip(q.Approval.Approver(), 100), q.Approval.At.Format(time.DateOnly)))
		case q.Source == agent.ByPerson:
			m.Add(Item, "This query was given as a correction. It is not used again unless it is approved.")
		}
	}
	for _, d := range a.Definitions {
		m.Add(Item, fmt.Sprintf("✓ Taught by %s: %s", Clip(d.Author, 100), d))
	}
	for _, c := range a.Citations {
		label := fmt.Sprintf("[%d] %s", c.N, c.Document)
		if c.Page > 0 {
			label += fmt.Sprintf(", page %d", c.Page)
		}
		if c.Heading != "" {
			label += ", " + c.Heading
		}
		m.Add(Item, label)
		m.Parts[len(m.Parts)-1].URL = webAddress(c.URL)
		// An answer that is made of quotes need not give them twice.
		if !strings.Contains(OneLine(a.Text), OneLine(c.Quote)) {
			m.Add(Quote, c.Quote)
		}
	}
}

// webAddress returns address in a form that no markup can take for its own,
// or nothing if it is not a plain web address.
func webAddress(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil {
		return ""
	}
	var safe strings.Builder
	for _, b := range []byte(u.String()) {
		if b <= ' ' || b > '~' || strings.IndexByte("<>()|\\\"`@", b) >= 0 {
			fmt.Fprintf(&safe, "%%%02X", b)
		} else {
			safe.WriteByte(b)
		}
	}
	if safe.Len() > maxURL {
		return ""
	}
	return safe.String()
}

// AsAnswer gives any other reply, such as that to "help", the shape of an answer.
// That has no id, since it is not logged.
func (m Message) AsAnswer() agent.Answer {
	if m.Answer == nil {
		return agent.Answer{
			Outcome: agent.Answered, Route: agent.RouteNone, Text: Plain(m.Parts),
			Options: []string{}, Warnings: []string{}, Queries: []agent.Query{}, Citations: []agent.Citation{},
		}
	}
	// The message has the answer's warnings, and any that the flow adds.
	a := *m.Answer
	a.Warnings = m.Warnings()
	return a
}

// Warnings returns the texts of m's warnings, and is never nil.
func (m Message) Warnings() []string {
	warnings := []string{}
	for _, part := range m.Parts {
		if part.Style == Warning {
			warnings = append(warnings, part.Text)
		}
	}
	return warnings
}
