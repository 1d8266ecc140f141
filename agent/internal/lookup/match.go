package lookup

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"footnote/agent/internal/english"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/xslices"
	"footnote/internal/spelling"
)

// How far a value is from the text.
const (
	identical = iota
	sameKey   // but for case, accents, spacing and punctuation
	holdsWords
	misspelt
	holdsLetters
	holdsMisspelt
	partOfText
	unrelated
)

// A target is the text that is looked for.
type target struct {
	text, key, phrase string
	words, edits      int
}

func newTarget(text string) target {
	const shortestTypo, shortestDoubleTypo = 4, 9
	words := english.Fields(text)
	t := target{text: text, key: strings.Join(words, ""), phrase: english.Spaced(words), words: len(words)}
	switch length := utf8.RuneCountInString(t.key); {
	case length >= shortestDoubleTypo:
		t.edits = 2
	case length >= shortestTypo:
		t.edits = 1
	}
	return t
}

func (t target) matches(column *schema.Column, texts []string) (found []match) {
	for _, text := range texts {
		if distance := t.distance(text); distance < unrelated {
			found = append(found, match{schema.Value{Column: column, Text: text}, distance})
		}
	}
	return found
}

func (t target) distance(value string) int {
	const shortestPart = 3
	words := english.Fields(value)
	key := strings.Join(words, "")
	switch {
	case value == t.text:
		return identical
	case key == t.key:
		return sameKey
	case strings.Contains(english.Spaced(words), t.phrase):
		return holdsWords
	case t.isMisspelt(key):
		return misspelt
	case len(t.key) >= shortestPart && strings.Contains(key, t.key):
		return holdsLetters
	}
	for i := 0; i+t.words <= len(words); i++ {
		if t.isMisspelt(strings.Join(words[i:i+t.words], "")) {
			return holdsMisspelt
		}
	}
	if len(key) >= shortestPart && strings.Contains(t.phrase, english.Spaced(words)) {
		return partOfText
	}
	return unrelated
}

func (t target) isMisspelt(key string) bool {
	gap := utf8.RuneCountInString(key) - utf8.RuneCountInString(t.key)
	return max(gap, -gap) <= t.edits && spelling.Distance(key, t.key) <= t.edits
}

// likePatterns returns patterns in lower case, that find text in a value despite
// its accents or, if typos is set, one typo. The first is the strictest. They hold
// no character of text but its letters and digits, so nothing needs escaping.
func likePatterns(text string, typos bool) (patterns []string) {
	const shortestHalved = 4
	letters := []rune(strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r)
	}), "%"))
	parts := []string{string(letters), strings.Map(anyAccent, string(letters))}
	if middle := len(letters) / 2; typos && len(letters) >= shortestHalved {
		// One typo or swap leaves one side of the middle letter as it is.
		parts = append(parts, string(letters[:middle]), string(letters[middle+1:]))
	}
	// SQLite lowers only ASCII, so other letters are tried as capitals too.
	for _, part := range slices.Concat(parts, xslices.Map(parts, upperBeyondASCII)) {
		patterns = xslices.AppendMissing(patterns, "%"+part+"%")
	}
	return patterns
}

// anyAccent puts a wildcard in place of a letter that has, or often has, an accent.
func anyAccent(r rune) rune {
	if strings.ContainsRune("aeiouycn", r) || r >= utf8.RuneSelf && unicode.Is(unicode.Latin, r) {
		return '_'
	}
	return r
}

func upperBeyondASCII(text string) string {
	return strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf {
			return r
		}
		return unicode.ToUpper(r)
	}, text)
}
