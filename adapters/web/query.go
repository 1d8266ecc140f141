package web

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"footnote/adapters"
	"footnote/agent"
)

const maxConversationName = 200

// A query is the body of POST /query.
type query struct {
	Question     string `json:"question"`
	Conversation string `json:"conversation"`
	Database     string `json:"database"`
	Debug        bool   `json:"debug"`
	MaxRows      *int   `json:"max_rows"`
	MaxRowsCamel *int   `json:"maxRows"`
}

func handleQuery(c *call) error {
	var q query
	if err := c.read(&q); err != nil {
		return err
	}
	maxRows, err := q.rowCap()
	if err := cmp.Or(err, c.checkQuestion(q.Question, q.Database), checkConversation(q.Conversation)); err != nil {
		return err
	}
	e := adapters.Say(c.event(cmp.Or(q.Conversation, strings.ToLower(rand.Text()))), q.Question)
	e.Database, e.MaxRows = q.Database, maxRows
	return c.sendAnswerTo(e, q.Debug)
}

// rowCap returns the lower of the two spellings, or zero if there is neither.
func (q query) rowCap() (rows int, err error) {
	for _, given := range []*int{q.MaxRows, q.MaxRowsCamel} {
		switch {
		case given == nil:
		case *given < 1:
			return 0, invalid("max_rows must be 1 or more.")
		case rows == 0 || *given < rows:
			rows = *given
		}
	}
	return rows, nil
}

func (c *call) checkQuestion(question, database string) error {
	switch length := utf8.RuneCountInString(strings.TrimSpace(question)); {
	case length == 0:
		return invalid(`The body needs a question, as in {"question": "How many orders are there?"}.`)
	case length > agent.MaxQuestionLength:
		return invalid("The question has %d characters; shorten it to %d or fewer.", length, agent.MaxQuestionLength)
	case database != "" && !slices.ContainsFunc(c.config.Databases, func(name string) bool { return strings.EqualFold(name, database) }):
		return invalid("There is no database named %.80q; /sources lists them.", database)
	}
	return nil
}

func checkConversation(name string) error {
	if len(name) > maxConversationName || strings.ContainsFunc(name, unicode.IsControl) {
		return invalid("conversation must be one line of at most %d bytes.", maxConversationName)
	}
	return nil
}

// sendAnswerTo replies with the answer to an event, after its steps if the caller
// takes a stream.
func (c *call) sendAnswerTo(e adapters.Event, debug bool) error {
	m, err := c.handle(e, c.wantsStream())
	if err != nil {
		return err
	}
	a := m.AsAnswer()
	a.Conversation = e.Place.Thread
	if !debug {
		a.Trace = nil
	}
	if c.wantsStream() {
		return c.emit(show(a))
	}
	return c.send(http.StatusOK, a)
}

func handleSources(c *call) error {
	sources := c.config.Agent.Sources(c.r.Context(), c.caller.who)
	return c.send(http.StatusOK, map[string]any{"sources": append([]agent.Source{}, sources...)})
}
