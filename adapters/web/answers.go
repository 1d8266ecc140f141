package web

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"footnote/adapters"
	"footnote/adapters/internal/message"
	"footnote/agent"
	"footnote/feedback"
)

func (c *call) answerID() agent.AnswerID { return agent.AnswerID(c.r.PathValue("id")) }

// ownAnswer returns the caller's answer that the path names, if they may still read
// it. Another's answer is not told apart from one that never was.
func ownAnswer(c *call) (agent.Answer, error) {
	entry, err := c.config.Desk.Entry(c.r.Context(), c.caller.who, c.answerID())
	if err == nil && entry.Asker != c.caller.who.ID {
		err = feedback.ErrNotFound
	}
	a := entry.Answer
	if entry.Withdrawn {
		a.Warnings = append(a.Warnings, "The verified query behind this answer has since been withdrawn.")
	}
	// The log names a conversation by its caller, a slash and the caller's name for it.
	_, a.Conversation, _ = strings.Cut(a.Conversation, "/")
	a.Trace = nil
	return a, err
}

func handleAnswer(c *call) error {
	a, err := ownAnswer(c)
	if err != nil {
		return err
	}
	return c.deliver(a)
}

// press returns the event of pressing one of an answer's buttons.
func (c *call) press(button, detail string, a agent.Answer) adapters.Event {
	return adapters.Click(c.event(a.Conversation), button+":"+detail+":"+string(a.ID))
}

func handleThinkHarder(c *call) error {
	a, err := ownAnswer(c)
	if err != nil {
		return err
	}
	return c.sendAnswerTo(c.press("think", "", a), false)
}

func handleCorrect(c *call) error {
	var body struct {
		SQL string `json:"sql"`
	}
	if err := c.read(&body); err != nil {
		return err
	}
	a, err := ownAnswer(c)
	if err != nil {
		return err
	}
	if strings.TrimSpace(body.SQL) == "" {
		return invalid("The body needs sql, the statement to run instead.")
	}
	// To the flow, this is a reply to a message that shows the answer.
	e := c.event(a.Conversation)
	e.Text, e.Subject = "sql: "+body.SQL, adapters.Ref{Channel: e.Place.Channel, Message: string(a.ID)}
	showing := feedback.Message{Key: platform + ":" + e.Subject.Channel + "/" + e.Subject.Message, Answer: a.ID}
	if err := cmp.Or(c.checkQuestion(e.Text, ""), c.config.Desk.Store.Link(c.r.Context(), showing)); err != nil {
		return err
	}
	return c.sendAnswerTo(e, false)
}

func handleExport(c *call) error {
	a, err := ownAnswer(c)
	if err != nil {
		return err
	}
	n, note := c.r.PathValue("n"), ""
	if !slices.ContainsFunc(a.Queries, func(q agent.Query) bool { return strconv.Itoa(q.N) == n }) {
		return refuse(http.StatusNotFound, "That answer has no such result.")
	}
	m, err := c.handle(c.press("csv", n, a), false)
	if err != nil {
		return err
	}
	for _, part := range m.Parts {
		if part.Style == message.Body {
			note = part.Text // how much of the result the file holds, or why there is none
		}
	}
	if len(m.Files) == 0 {
		return refuse(http.StatusConflict, "%s", note)
	}
	file := m.Files[0]
	c.w.Header().Set("Content-Disposition", `attachment; filename="`+file.Name+`"`)
	c.w.Header().Set("Footnote-Note", note)
	c.write(http.StatusOK, file.MediaType, file.Data)
	return nil
}
