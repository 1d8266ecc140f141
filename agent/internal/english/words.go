// Package english holds the English that the agent knows: how questions and
// schema names become comparable words, and the word lists. No list names a
// subject: what a question is about comes from the database alone.
package english

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	porter "github.com/blevesearch/snowballstem/english"
	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/text/unicode/norm"
)

// A Kind is a sort of Token.
type Kind int

// The sorts of token.
const (
	Word   Kind = iota
	Number      // 12, 1,200.50, -3
	Date        // 2025-01-31
	Quoted      // everything between a pair of quotes
	Mark        // punctuation or a symbol
)

// A Token is one piece of a question.
type Token struct {
	Kind Kind
	// Raw is the piece as typed, without quotes. Text is Raw folded.
	Raw, Text, Stem string
	// Start and End are byte offsets, quotes included.
	Start, End int
}

// Capital reports whether the token was typed with a capital first.
func (t Token) Capital() bool {
	first, _ := utf8.DecodeRuneInString(t.Raw)
	return unicode.IsUpper(first)
}

var pieces = regexp.MustCompile(`("[^"]+"|“[^”]+”|` + "`[^`]+`" + `|\B['‘][^'‘’]+(?:['’]\b[^'‘’]+)*['’]\B)` +
	`|(\d{4}-\d\d-\d\d\b)` +
	`|((?:\B-)?(?:\d{1,3}(?:,\d{3})+|\d+|\B\.\d+)(?:\.\d+)?\b)` +
	`|(['’]s\b|[\pL\pN\pM]+(?:['’]t\b|[+#]+\B)?)` +
	`|[<>!]=|<>|[^\s_]`)

// Tokenize cuts text into tokens.
func Tokenize(text string) []Token {
	matches := pieces.FindAllStringSubmatchIndex(text, -1)
	tokens := make([]Token, len(matches))
	for i, m := range matches {
		t := Token{Kind: Mark, Raw: text[m[0]:m[1]], Start: m[0], End: m[1]}
		for group, kind := range []Kind{Quoted, Date, Number, Word} {
			if m[2+2*group] >= 0 {
				t.Kind = kind
			}
		}
		if t.Kind == Quoted {
			inner := []rune(t.Raw)
			t.Raw = string(inner[1 : len(inner)-1])
		}
		t.Text = Fold(t.Raw)
		t.Stem = t.Text
		if t.Kind == Word {
			t.Stem = Stem(t.Text)
		}
		tokens[i] = t
	}
	return tokens
}

// Fold lowers case and drops accents.
func Fold(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(text)
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r >= 0x300 && r <= 0x36f:
			return -1
		case r == '’':
			return '\''
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(text))
}

func inWord(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) || r == '+' || r == '#'
}

// Fields returns the folded words of text.
func Fields(text string) []string {
	return strings.FieldsFunc(Fold(text), func(r rune) bool { return !inWord(r) })
}

// Spaced puts a space between words and at both ends, so that a search of one
// such text in another finds only whole words.
func Spaced(words []string) string { return " " + strings.Join(words, " ") + " " }

// Key is equal for texts that differ only in case, accents, spacing and
// punctuation, as "AC/DC" and "acdc" do.
func Key(text string) string { return strings.Join(Fields(text), "") }

// otherForms are what the stemmer cannot know: irregular plurals, and the
// abbreviations that are usual in column names.
var otherForms = map[string]string{
	"people": "person", "children": "child", "men": "man", "women": "woman", "indices": "index", "criteria": "criterion",
	"ids": "id", "identifier": "id", "identifiers": "id", "num": "number", "nbr": "number", "cnt": "count", "qty": "quantity",
	"amt": "amount", "avg": "average", "pct": "percent", "percentage": "percent", "addr": "address", "dept": "department",
	"dt": "date", "yr": "year", "txn": "transaction", "tx": "transaction", "acct": "account", "mgr": "manager",
	"maximum": "max", "minimum": "min", "descr": "description", "solved": "resolved",
}

// Stem reduces a folded word to what its forms share.
func Stem(word string) string {
	if other, ok := otherForms[word]; ok {
		word = other
	}
	if stem, ok := recentStems.Get(word); ok {
		return stem
	}
	env := snowballstem.NewEnv(strings.Replace(word, "isation", "ization", 1))
	porter.Stem(env)
	if len(word) < longestCached {
		recentStems.Add(strings.Clone(word), strings.Clone(env.Current()))
	}
	return env.Current()
}

const longestCached = 32

// recentStems spares the stemmer, which each word of a question meets several times.
var recentStems, _ = lru.New[string, string](4096) // it fails only for a size below 1

// SplitName splits an identifier such as "InvoiceLine", "unit_price" or "HTTPCode2"
// into folded words.
func SplitName(identifier string) []string {
	var spaced strings.Builder
	letters := []rune(identifier)
	for i, r := range letters {
		if i > 0 && startsWord(letters[i-1], r, letters[i+1:]) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(r)
	}
	return Fields(spaced.String())
}

func startsWord(previous, r rune, rest []rune) bool {
	if unicode.IsDigit(previous) != unicode.IsDigit(r) {
		return true
	}
	if !unicode.IsUpper(r) {
		return false
	}
	// The last capital of a run starts the next word, except in "IDs".
	return unicode.IsLower(previous) || len(rest) > 0 && unicode.IsLower(rest[0]) && string(rest) != "s"
}

// Stems returns the stems of the words in text that are not function words.
func Stems(text string) (stems []string) {
	for _, word := range Fields(text) {
		if !Function[word] {
			stems = append(stems, Stem(word))
		}
	}
	return stems
}

// SameWord reports whether two folded words differ in no more than number or
// abbreviation. "Billing" and "bills" share a stem, but are not the same.
func SameWord(a, b string) bool {
	a, b = strings.Replace(a, "lled", "led", 1), strings.Replace(b, "lled", "led", 1) // as in cancelled
	return a == b || Stem(a) == Stem(b) && (a+"s" == b || b+"s" == a || otherForms[a]+otherForms[b] != "" || Singular(a) == Singular(b))
}
