// Package lex cuts SQL into tokens by a dialect's rules for quotes and
// comments. It serves what parsers leave out; it never decides alone that a
// statement is safe.
package lex

import (
	"slices"
	"strings"

	"footnote/sql/internal/names"
)

// A Kind is a class of token.
type Kind int

// The kinds of token.
const (
	Word    Kind = iota // a keyword, a bare name or a number
	Quoted              // a name in quotes
	String              // a text literal
	Symbol              // one byte of punctuation
	Special             // a comment that the server would read
)

// A Token is one piece of a statement.
type Token struct {
	Kind Kind
	// Text is without quotes, and in lower case.
	Text       string
	Start, End int
	// Depth counts the parentheses around the token. A parenthesis is outside itself.
	Depth int
}

// Is reports whether t is one of the given keywords or symbols.
func (t Token) Is(texts ...string) bool {
	return (t.Kind == Word || t.Kind == Symbol) && slices.Contains(texts, t.Text)
}

// Tokens are a statement's tokens in order, without space and comments.
type Tokens []Token

// At returns token i, or an empty symbol past either end.
func (ts Tokens) At(i int) Token {
	if i < 0 || i >= len(ts) {
		return Token{Kind: Symbol}
	}
	return ts[i]
}

// Has reports whether any token is one of the given keywords or symbols.
func (ts Tokens) Has(texts ...string) bool {
	return slices.ContainsFunc(ts, func(t Token) bool { return t.Is(texts...) })
}

// Closing returns the index of the parenthesis that closes the one at open,
// or len(ts) if there is none.
func (ts Tokens) Closing(open int) int {
	for i := open + 1; i < len(ts); i++ {
		if ts[i].Depth <= ts[open].Depth {
			return i
		}
	}
	return len(ts)
}

// Split cuts ts at each separator that stands at the given depth, and leaves
// out empty pieces.
func (ts Tokens) Split(separator string, depth int) []Tokens {
	var pieces []Tokens
	start := 0
	for i := range len(ts) + 1 {
		if i == len(ts) || ts[i].Depth == depth && ts[i].Is(separator) {
			if i > start {
				pieces = append(pieces, ts[start:i])
			}
			start = i + 1
		}
	}
	return pieces
}

// In returns the part of text that ts, which must not be empty, came from.
func (ts Tokens) In(text string) string { return text[ts[0].Start:ts[len(ts)-1].End] }

// Rules are a dialect's lexical rules.
type Rules struct {
	NameQuotes   string // the marks that open a quoted name
	StringQuotes string
	LineEnds     string // the bytes that end a line comment
	// MySQL turns on backslash escapes, # comments, the space that must follow
	// --, and comments that hold code or hints.
	MySQL bool
}

// Scan cuts text into tokens. What is left open runs to the end.
func (r Rules) Scan(text string) Tokens {
	tokens := make(Tokens, 0, len(text)/5)
	for at, depth := 0, 0; at < len(text); {
		if size := r.blank(text[at:]); size > 0 {
			at += size
			continue
		}
		kind, size, value := r.token(text[at:])
		token := Token{Kind: kind, Text: names.Fold(value), Start: at, End: at + size, Depth: depth}
		switch {
		case token.Is("("):
			depth++
		case token.Is(")") && depth > 0:
			depth--
			token.Depth = depth
		}
		tokens, at = append(tokens, token), at+size
	}
	return tokens
}

const byteOrderMark = "\uFEFF"

// blank measures the space or comment that starts text.
func (r Rules) blank(text string) int {
	switch {
	case strings.IndexByte(" \t\n\v\f\r", text[0]) >= 0:
		return 1
	case !r.MySQL && strings.HasPrefix(text, byteOrderMark):
		return len(byteOrderMark)
	case r.MySQL && text[0] == '#',
		strings.HasPrefix(text, "--") && (!r.MySQL || len(text) == 2 || text[2] <= ' ' || text[2] == 0x7f):
		if end := strings.IndexAny(text, r.LineEnds); end >= 0 {
			return end
		}
		return len(text)
	case strings.HasPrefix(text, "/*") && !r.special(text):
		if end := strings.Index(text[2:], "*/"); end >= 0 {
			return end + 4
		}
		return len(text)
	}
	return 0
}

func (r Rules) special(text string) bool {
	starts := func(prefix string) bool { return strings.HasPrefix(text, prefix) }
	return r.MySQL && slices.ContainsFunc([]string{"/*!", "/*+", "/*M!", "/*T!"}, starts)
}

func (r Rules) token(text string) (kind Kind, size int, value string) {
	switch first := text[0]; {
	case first == '/' && r.special(text):
		return Special, 2, text[:2]
	case strings.IndexByte(r.NameQuotes, first) >= 0:
		size, value = quoted(text, false)
		return Quoted, size, value
	case strings.IndexByte(r.StringQuotes, first) >= 0:
		size, value = quoted(text, r.MySQL)
		return String, size, value
	}
	for size < len(text) && inWord(text[size]) {
		size++
	}
	if size == 0 {
		return Symbol, 1, text[:1]
	}
	return Word, size, text[:size]
}

func inWord(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || c == '_' || c == '$' || c >= 0x80
}

func quoted(text string, backslashes bool) (size int, value string) {
	mark := text[:1]
	if mark == "[" {
		value, _, _ = strings.Cut(text[1:], "]")
		return min(len(value)+2, len(text)), value
	}
	for i := 1; i < len(text); i++ {
		switch {
		case backslashes && text[i] == '\\', strings.HasPrefix(text[i:], mark+mark):
			i++
		case text[i] == mark[0]:
			return i + 1, strings.ReplaceAll(text[1:i], mark+mark, mark)
		}
	}
	return len(text), text[1:]
}
