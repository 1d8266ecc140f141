package web

import (
	"cmp"
	"fmt"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"footnote/adapters"
	"footnote/adapters/internal/message"
	"footnote/agent"
	"footnote/feedback"
)

func (c *call) answerID() agent.AnswerID { return agent.AnswerID(c.r.PathValue("id")) }

// ownEntry returns the caller's answer that the path names, if they may still read
// it. Another's answer is not told apart from one that never was.
func ownEntry(c *call) (feedback.Entry, error) {
	if err := checkAsker(c); err != nil {
		return feedback.Entry{}, err
	}
	return c.config.Desk.Entry(c.r.Context(), c.caller.who, c.answerID())
}

// checkAsker returns feedback.ErrNotFound unless the answer that the path names was given to the caller.
func checkAsker(c *call) error {
	entry, err := c.config.Desk.Store.Entry(c.r.Context(), c.answerID())
	if err == nil && entry.Asker != c.caller.who.ID {
		return feedback.ErrNotFound
	}
	return err
}

func ownAnswer(c *call) (agent.Answer, error) {
	entry, err := ownEntry(c)
	return publicAnswer(entry), err
}

// publicAnswer gives a logged answer the form that callers know.
func publicAnswer(entry feedback.Entry) agent.Answer {
	a := entry.Answer
	if entry.Withdrawn {
		a.Warnings = append(a.Warnings, "The verified query behind this answer has since been withdrawn.")
	}
	// The log names a conversation by its caller, a slash and the caller's name for it.
	_, a.Conversation, _ = strings.Cut(a.Conversation, "/")
	a.Trace = nil
	return a
}

func handleAnswer(c *call) error {
	entry, err := ownOrSharedEntry(c)
	if err != nil {
		return err
	}
	if !c.wantsStream() {
		return c.send(http.StatusOK, publicAnswer(entry))
	}
	s := show(publicAnswer(entry))
	s.Asker, s.At, s.Withdrawn = strings.TrimPrefix(entry.Asker, platform+":"), entry.At, entry.Withdrawn
	return c.emit(s)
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
	n := c.r.PathValue("n")
	if !slices.ContainsFunc(a.Queries, func(q agent.Query) bool { return strconv.Itoa(q.N) == n }) {
		return refuse(http.StatusNotFound, "That answer has no such result.")
	}
	m, err := c.handle(c.press("csv", n, a), false)
	if err != nil {
		return err
	}
	var notes []string // what the file holds, or why there is none
	for _, part := range m.Parts {
		if part.Style == message.Body || part.Style == message.Small {
			notes = append(notes, part.Text)
		}
	}
	note := strings.Join(notes, " ")
	if len(m.Files) == 0 {
		return refuse(http.StatusConflict, "%s", note)
	}
	file, name := m.Files[0], exportName(a, n, time.Now().In(c.config.Location))
	c.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	c.w.Header().Set("Footnote-Note", strings.Replace(note, file.Name, "The file", 1))
	c.write(http.StatusOK, file.MediaType, file.Data)
	return nil
}

// exportName names a file by its question and its day, and by its footnote if there are several.
func exportName(a agent.Answer, n string, now time.Time) string {
	words := strings.FieldsFunc(strings.ToLower(a.Question), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) })
	name := cmp.Or(strings.TrimRight(fmt.Sprintf("%.56s", strings.Join(words, "-")), "-"), "result")
	if len(a.Queries) > 1 {
		name += "-" + n
	}
	return name + "-" + now.Format(time.DateOnly) + ".csv"
}
