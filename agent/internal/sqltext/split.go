package sqltext

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Split cuts text into tokens, without its comments. A quote or a comment that
// is left open is a symbol.
func Split(text string) []Token {
	tokens := make([]Token, 0, len(text)/4)
	for at, depth := 0, 0; at < len(text); {
		if size := blank(text[at:]); size > 0 {
			at += size
			continue
		}
		kind, size := next(text[at:])
		t := Token{Kind: kind, Text: text[at : at+size], Start: at, End: at + size, Depth: depth}
		switch {
		case kind == Quoted || kind == String:
			quote := t.Text[:1]
			t.Text = strings.ReplaceAll(t.Text[1:size-1], quote+quote, quote)
		case t.Text == "(":
			depth++
		case t.Text == ")":
			depth--
			t.Depth = depth
		}
		tokens, at = append(tokens, t), at+size
	}
	return tokens
}

// blank measures the space or the comment that starts text.
func blank(text string) int {
	switch {
	case strings.HasPrefix(text, "--"):
		return span(text, func(r rune) bool { return r != '\n' })
	case strings.HasPrefix(text, "/*"):
		if end := strings.Index(text[2:], "*/"); end >= 0 {
			return end + 4
		}
	}
	return span(text, func(r rune) bool { return strings.ContainsRune(" \t\n\f\r", r) })
}

// next measures the token that starts text.
func next(text string) (Kind, int) {
	first, size := utf8.DecodeRuneInString(text)
	switch {
	case startsName(first):
		return Bare, span(text, func(r rune) bool { return startsName(r) || unicode.IsNumber(r) || r == '$' })
	case isDigit(first):
		size = span(text, isDigit)
		if rest, ok := strings.CutPrefix(text[size:], "."); ok && span(rest, isDigit) > 0 {
			size += 1 + span(rest, isDigit)
		}
		return Number, size
	case first == '\'':
		if end := quoted(text); end > 0 {
			return String, end
		}
	case first == '"' || first == '`':
		if end := quoted(text); end > 0 {
			return Quoted, end
		}
	case first == '[': // a name, unless it is an array's index
		second, _ := utf8.DecodeRuneInString(text[1:])
		if end := strings.IndexAny(text, "]\n"); startsName(second) && end > 0 && text[end] == ']' {
			return Quoted, end + 1
		}
	}
	return Symbol, size
}

// quoted measures text up to the quote that closes its first byte, or gives 0.
func quoted(text string) (size int) {
	for size < len(text) && text[size] == text[0] { // a doubled quote stands for itself
		end := strings.IndexByte(text[size+1:], text[0])
		if end < 0 {
			break
		}
		size += end + 2
	}
	return size
}

// span measures the start of text in which every rune fits.
func span(text string, fits func(rune) bool) int {
	return len(text) - len(strings.TrimLeftFunc(text, fits))
}

func startsName(r rune) bool { return unicode.IsLetter(r) || r == '_' }

func isDigit(r rune) bool { return '0' <= r && r <= '9' }
