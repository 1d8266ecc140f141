// Package sqlsyntax cuts SQL into tokens, and finds and compares statements by
// their tokens. It never decides alone that a statement is safe: the guards use
// their engines' parsers for that.
package sqlsyntax

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Kind is a class of token.
type Kind int

// The kinds of token.
const (
	Word    Kind = iota // a keyword or a bare name; under a dialect's rules, a number too
	Quoted              // a name in quotes
	String              // a text literal
	Number              // only under lenient rules
	Symbol              // one mark of punctuation
	Special             // a comment that the server would read
)

// A Token is one piece of a statement.
type Token struct {
	Kind Kind
	// Value is the token without its quotes. Text is Value with ASCII letters in lower case.
	Value, Text string
	Start, End  int
	// Depth counts the parentheses around the token. A parenthesis is outside itself.
	Depth int
}

// Is reports whether t is one of the given keywords or symbols, in any case.
func (t Token) Is(texts ...string) bool {
	// Equal lengths keep out the letters, such as the Kelvin sign, that fold to ASCII.
	return (t.Kind == Word || t.Kind == Symbol) &&
		slices.ContainsFunc(texts, func(text string) bool { return len(text) == len(t.Text) && strings.EqualFold(text, t.Text) })
}

// IsName reports whether t could name a table or column.
func (t Token) IsName() bool { return t.Kind == Word || t.Kind == Quoted }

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

	// lenient suits text of any dialect that may have prose around it. Numbers
	// are tokens, names hold only letters and digits, and a quote or comment
	// that is left open, such as an apostrophe, is a symbol.
	lenient bool
}

// Scan cuts text of any dialect into tokens, leniently.
func Scan(text string) Tokens {
	return Rules{NameQuotes: "\"`[", StringQuotes: "'", LineEnds: "\n", lenient: true}.Scan(text)
}

// Scan cuts text into tokens. A quote or comment that is left open runs to the end.
func (r Rules) Scan(text string) Tokens {
	tokens := make(Tokens, 0, len(text)/5)
	for at, depth := 0, 0; at < len(text); {
		if size := r.blank(text[at:]); size > 0 {
			at += size
			continue
		}
		kind, size, value := r.token(text[at:])
		token := Token{Kind: kind, Value: value, Text: lowerASCII(value), Start: at, End: at + size, Depth: depth}
		switch {
		case token.Is("("):
			depth++
		case token.Is(")") && (depth > 0 || r.lenient):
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
		if !r.lenient {
			return len(text)
		}
	}
	return 0
}

func (r Rules) special(text string) bool {
	starts := func(prefix string) bool { return strings.HasPrefix(text, prefix) }
	return r.MySQL && slices.ContainsFunc([]string{"/*!", "/*+", "/*M!", "/*T!"}, starts)
}

func (r Rules) token(text string) (kind Kind, size int, value string) {
	closed := false
	switch first := text[0]; {
	case first == '/' && r.special(text):
		return Special, 2, text[:2]
	case strings.IndexByte(r.NameQuotes, first) >= 0:
		kind = Quoted
		size, value, closed = quoted(text, false)
	case strings.IndexByte(r.StringQuotes, first) >= 0:
		kind = String
		size, value, closed = quoted(text, r.MySQL)
	default:
		kind, size = r.unquoted(text)
		return kind, size, text[:size]
	}
	// A bracket that does not hold a name is an array's index.
	if r.lenient && (!closed || text[0] == '[' && (span(value, startsName) == 0 || strings.Contains(value, "\n"))) {
		return Symbol, 1, text[:1]
	}
	return kind, size, value
}

// unquoted measures the word, number or symbol that starts text.
func (r Rules) unquoted(text string) (Kind, int) {
	first, size := utf8.DecodeRuneInString(text)
	switch {
	case !r.lenient && inWord(first):
		return Word, span(text, inWord)
	case startsName(first):
		return Word, span(text, func(c rune) bool { return startsName(c) || unicode.IsNumber(c) || c == '$' })
	case isDigit(first):
		size = span(text, isDigit)
		fraction, ok := strings.CutPrefix(text[size:], ".")
		if ok && span(fraction, isDigit) > 0 {
			size += 1 + span(fraction, isDigit)
		}
		return Number, size
	}
	return Symbol, size
}

// inWord follows the engines, which take anything beyond ASCII for part of a name.
func inWord(c rune) bool { return c >= utf8.RuneSelf || startsName(c) || isDigit(c) || c == '$' }

func startsName(c rune) bool { return unicode.IsLetter(c) || c == '_' }

func isDigit(c rune) bool { return '0' <= c && c <= '9' }

// span measures the start of text in which every rune fits.
func span(text string, fits func(rune) bool) int {
	return len(text) - len(strings.TrimLeftFunc(text, fits))
}

// quoted reads text up to the quote that closes its first byte.
func quoted(text string, backslashes bool) (size int, value string, closed bool) {
	mark := text[:1]
	if mark == "[" {
		value, _, closed = strings.Cut(text[1:], "]")
		return min(len(value)+2, len(text)), value, closed
	}
	for i := 1; i < len(text); i++ {
		switch {
		case backslashes && text[i] == '\\', text[i] == mark[0] && strings.HasPrefix(text[i+1:], mark):
			i++
		case text[i] == mark[0]:
			return i + 1, strings.ReplaceAll(text[1:i], mark+mark, mark), true
		}
	}
	return len(text), text[1:], false
}

func lowerASCII(text string) string {
	lower := []byte(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] = c + 'a' - 'A'
		}
	}
	return string(lower)
}
