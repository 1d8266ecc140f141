package english

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"footnote/agent/internal/xslices"
)

// OneLine turns each run of white space into one space.
func OneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// Shorten cuts text after most characters, and marks the cut.
func Shorten(text string, most int) string {
	if utf8.RuneCountInString(text) <= most {
		return text
	}
	return fmt.Sprintf("%.*s…", most, text)
}

// Capitalize gives text a capital.
func Capitalize(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// Sentence gives text a capital and a full stop.
func Sentence(text string) string {
	if text != "" && !strings.ContainsAny(text[len(text)-1:], ".?!") {
		text += "."
	}
	return Capitalize(text)
}

// List joins items as a sentence does: "a, b and c".
func List(items []string, conjunction string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " " + conjunction + " " + items[len(items)-1]
}

// QuotedList lists the first few items, each in quotes.
func QuotedList(items []string) string {
	const most = 6
	quoted := make([]string, min(len(items), most))
	for i := range quoted {
		quoted[i] = fmt.Sprintf("%.60q", items[i])
	}
	return List(quoted, "and")
}

// Uses reports whether text has all the words of phrase, in any form.
func Uses(text, phrase string) bool {
	want := Stems(phrase)
	return len(want) > 0 && xslices.Subset(want, Stems(text))
}
