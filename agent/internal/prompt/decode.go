package prompt

import (
	"encoding/json"
	"strings"
)

// Decode finds a JSON object in text, which may wrap it in a fence or in
// prose and may break its strings over lines.
func Decode(text string, into any) bool {
	_, ok := DecodeNext(text, into)
	return ok
}

// DecodeNext is Decode, and also returns what follows the object.
func DecodeNext(text string, into any) (rest string, ok bool) {
	const mostTries = 4
	for range mostTries {
		start := strings.IndexByte(text, '{')
		if start < 0 {
			break
		}
		escaped := escapeLineBreaks(text[start:])
		decoder := json.NewDecoder(strings.NewReader(escaped))
		if decoder.Decode(into) == nil {
			return escaped[decoder.InputOffset():], true
		}
		text = text[start+1:]
	}
	return "", false
}

func escapeLineBreaks(text string) string {
	var out strings.Builder
	inString, escaped := false, false
	for _, r := range text {
		switch {
		case inString && r == '\n':
			out.WriteString(`\n`)
		case inString && r < ' ':
			out.WriteByte(' ')
		default:
			out.WriteRune(r)
		}
		inString, escaped = inString != (r == '"' && !escaped), r == '\\' && !escaped
	}
	return out.String()
}
