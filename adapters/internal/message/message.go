// Package message says what the bot's messages hold, apart from any markup.
// All of their strings are plain text; a platform must keep them so.
package message

import (
	"strings"
	"time"
	"unicode"
	"unicode/utf16"

	"footnote/agent"
)

// A Message is one thing that the bot says.
type Message struct {
	Parts   []Part
	Buttons []Button
	Files   []File
	// Reactions are the emoji that the bot adds, for people to click.
	Reactions []string
	// Answer is set when the message shows an answer.
	Answer *agent.Answer
	// Interim marks a placeholder, which the answer will replace.
	Interim bool
	// RetryAfter is set when the message says that a limit is reached.
	RetryAfter time.Duration
	// Apology is set when the message says that the bot itself failed.
	Apology bool
	Once    Once
}

// Once lets a platform show a message once, however often it is sent.
type Once struct {
	// Key is the same each time, and has up to 25 letters and digits.
	Key string
	// Again is set if the message may be out already, though not from before Since.
	Again bool
	Since time.Time
}

// A Part is a paragraph of a Message, or a table.
type Part struct {
	Style Style
	Text  string
	// URL, when set, is where Text leads. It starts with http or https.
	URL   string
	Table Table // when Style is Grid
}

// A Style says what a Part is for.
type Style int

// The styles.
const (
	Body    Style = iota
	Heading       // the question as understood, or the title of a list
	Warning
	Item  // a line of a list, with its own bullet or number
	Quote // from a document
	Code
	Grid
	Small // small print
)

// A Button offers an action. Value comes back when it is pressed.
type Button struct {
	Label, Value string
}

// A File is an attachment.
type File struct {
	Name, Title, MediaType string
	Data                   []byte
}

// Say returns a message of one paragraph.
func Say(text string) Message {
	var m Message
	m.Add(Body, text)
	return m
}

// Add appends a paragraph, unless it is blank.
func (m *Message) Add(style Style, text string) {
	text = strings.TrimSpace(Clean(text))
	if text == "" {
		return
	}
	if style != Body && style != Code {
		text = OneLine(text)
	}
	m.Parts = append(m.Parts, Part{Style: style, Text: text})
}

// Rateable reports whether the message should invite thumbs.
func (m Message) Rateable() bool {
	return m.Answer != nil && m.Answer.Outcome != agent.Clarify && m.Answer.Outcome != agent.Failed
}

// Summary returns the paragraph that a notification should show.
func (m Message) Summary() string {
	for _, part := range m.Parts {
		if part.Style == Body {
			return part.Text
		}
	}
	return Plain(m.Parts)
}

// Clean replaces the characters that drive a terminal or reorder the text
// around them. Line breaks stay.
func Clean(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n', r == '\r', r == '\u2028', r == '\u2029':
			return '\n'
		case r == '\t':
			return ' '
		case r == '\u200e', r == '\u200f', r == '\u061c':
			return r // direction marks are ordinary in Arabic and Hebrew, and do not spread
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

// OneLine cleans text and puts it on one line.
func OneLine(text string) string { return strings.Join(strings.Fields(Clean(text)), " ") }

// Length counts UTF-16 units, the strictest reading of a platform's "characters".
func Length(text string) int {
	n := 0
	for _, r := range text {
		n += utf16.RuneLen(r)
	}
	return n
}

// Clip shortens text to a Length of at most limit, and shows that it did. It
// does not cut inside a figure, which would turn it into another.
func Clip(text string, limit int) string {
	if Length(text) <= limit {
		return text
	}
	n := 0
	for i, r := range text {
		n += utf16.RuneLen(r)
		if n < limit {
			continue
		}
		const figure = "0123456789.,"
		if strings.ContainsRune(figure, r) {
			return strings.TrimRight(text[:i], figure) + "…"
		}
		return text[:i] + "…"
	}
	return text
}
