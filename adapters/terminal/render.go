// Package terminal holds a conversation on standard input and output.
package terminal

import (
	"fmt"
	"io"
	"math"

	"footnote/adapters/internal/message"
	"footnote/agent"
)

// room is generous because a terminal scrolls, and has nowhere to attach the rest.
var room = message.Room{Rows: math.MaxInt, Columns: math.MaxInt, Cell: 80}

// Render writes an answer as plain text, with the SQL that it rests on. No
// character of the data can drive the terminal.
func Render(w io.Writer, answer agent.Answer) error {
	var m message.Message
	m.AddAnswer(answer, room)
	for i, q := range answer.Queries {
		m.Add(message.Heading, fmt.Sprintf("SQL of [%d]:", q.N))
		m.Add(message.Code, q.SQL)
		if i > 0 {
			m.Parts = append(m.Parts, message.TableOf(q, answer.Text, room)...)
		}
	}
	_, err := fmt.Fprintln(w, message.Plain(m.Parts))
	return err
}
