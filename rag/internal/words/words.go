// Package words turns text into the terms by which it is found. Documents and
// questions pass through the same rules, whichever index holds them.
package words

import (
	"iter"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/unicode/norm"
)

// maxWord drops hashes and encoded data, which nobody asks for.
const maxWord = 48

// Terms returns the stems of text's words in order, without function words.
func Terms(text string) (terms []string) {
	for word := range Split(text) {
		if term := Term(word); term != "" {
			terms = append(terms, term)
		}
	}
	return terms
}

// stems remembers recent words: stemming is slow, and text repeats itself.
var stems struct {
	sync.Map
	count atomic.Int64
}

const maxStems = 100_000

// Term returns the term for one word of [Split], or "" for a function word.
func Term(word string) string {
	if term, ok := stems.Load(word); ok {
		return term.(string)
	}
	if len(word) > 2*maxWord {
		return ""
	}
	if stems.count.Add(1)%maxStems == 0 {
		stems.Clear()
	}
	word = strings.Clone(word) // or the whole text would be kept
	term := stem(word)
	stems.Store(word, term)
	return term
}

func stem(word string) string {
	folded := Fold(word)
	isAcronym := len(word) == 2 && word == strings.ToUpper(word) && twoLetterAcronyms[folded]
	if functionWords[folded] && !isAcronym || len(folded) > maxWord {
		return ""
	}
	if len(folded) <= 2 || strings.ContainsFunc(folded, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return folded
	}
	if base, irregular := irregularForms[folded]; irregular {
		folded = base
	}
	env := snowballstem.NewEnv(folded)
	english.Stem(env)
	return env.Current()
}

// InHeading returns the term that stands for term in a heading. Being a term
// of its own, it has a rarity of its own: many pages mention cash flows, and
// few are headed so.
func InHeading(term string) string { return "h." + term }

// IsNumeric reports whether term starts with a digit.
func IsNumeric(term string) bool { return term != "" && isDigit(term[0]) }

// Fold drops what people do not type alike: case, accents and the separators
// of thousands. R&D becomes rnd, as it is often written.
func Fold(word string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == ',', r >= 0x300 && r <= 0x36f:
			return -1
		case r == '&':
			return 'n'
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(word))
}

// Split yields the words of text as they are written. Figures such as
// 1,297.50 stay whole, FY2024 gives FY and 2024, and scripts without spaces
// give overlapping pairs of characters.
func Split(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := text; rest != ""; {
			r, size := utf8.DecodeRuneInString(rest)
			var parts []string
			switch {
			case isUnspaced(r):
				size = runOf(rest, isUnspaced)
				parts = pairs(rest[:size])
			case isWordly(r):
				size = wordLength(rest)
				before, year, after := cutYear(rest[:size])
				parts = []string{before, year, after}
			}
			for _, part := range parts {
				if part != "" && !yield(part) {
					return
				}
			}
			rest = rest[size:]
		}
	}
}

func isUnspaced(r rune) bool {
	return r >= 0xe00 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai))
}

func isWordly(r rune) bool {
	return (unicode.IsLetter(r) || unicode.IsDigit(r) || r >= 0x300 && unicode.IsMark(r)) && !isUnspaced(r)
}

func isDigit(b byte) bool { return b >= '0' && b <= '9' }

func runOf(text string, belongs func(rune) bool) int {
	if end := strings.IndexFunc(text, func(r rune) bool { return !belongs(r) }); end >= 0 {
		return end
	}
	return len(text)
}

func wordLength(text string) int {
	end := runOf(text, isWordly)
	for end+1 < len(text) && strings.IndexByte(".,&", text[end]) >= 0 {
		next := runOf(text[end+1:], isWordly)
		inFigure := isDigit(text[end-1]) && isDigit(text[end+1])
		joined := text[end] == '.' && inFigure ||
			text[end] == ',' && inFigure && runOf(text[end+1:], unicode.IsDigit) == 3 ||
			text[end] == '&' && next > 0 && next <= 2
		if !joined {
			break
		}
		end += 1 + next
	}
	return end
}

// cutYear separates a year from a period's mark, as in FY2024 and 2024Q2.
func cutYear(word string) (before, year, after string) {
	for i := 0; i <= 2 && i+4 <= len(word) && len(word) > 4; i++ {
		before, year, after = word[:i], word[i:i+4], word[i+4:]
		markedBefore := i == 2 && !isDigit(word[0]) && after == ""
		markedAfter := i == 0 && len(after) == 2 && unicode.IsLetter(rune(after[0]))
		if IsYear(year) && (markedBefore || markedAfter) {
			return before, year, after
		}
	}
	return word, "", ""
}

// IsYear reports whether word is a year from 1900 to 2099.
func IsYear(word string) bool {
	return len(word) == 4 && (word[:2] == "19" || word[:2] == "20") && isDigit(word[2]) && isDigit(word[3])
}

func pairs(run string) []string {
	characters := []rune(run)
	if len(characters) == 1 {
		return []string{run}
	}
	out := make([]string, len(characters)-1)
	for i := range out {
		out[i] = string(characters[i : i+2])
	}
	return out
}

// Set returns the words of a list that is separated by white space.
func Set(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

var functionWords = Set(`a about after all also am among an and any are as at be because been before being
	between both but by can could did do does doing during each either for from had has have having he her here
	hers him his how i if in into is it its itself just many may me might much must my no nor not of on onto or
	other our ours s shall she should so some such t than that the their theirs them then there these they this
	those through thus to too upon us very via was we were what when where whether which while who whom whose
	why will with within would you your yours`)

// In capitals these are names, not function words.
var twoLetterAcronyms = Set("us it")

// The stemmer only knows regular endings.
var irregularForms = map[string]string{
	"grew": "grow", "grown": "grow", "growth": "grow", "rose": "rise", "risen": "rise", "fell": "fall",
	"fallen": "fall", "drove": "drive", "driven": "drive", "driver": "drive", "drivers": "drive", "paid": "pay",
	"sold": "sell", "bought": "buy", "spent": "spend", "lost": "lose", "made": "make", "held": "hold",
	"led": "lead", "won": "win", "built": "build", "took": "take", "taken": "take", "gave": "give",
	"given": "give", "began": "begin", "begun": "begin", "shown": "show", "spun": "spin", "kept": "keep",
	"brought": "bring", "shrank": "shrink", "shrunk": "shrink", "children": "child", "women": "woman", "men": "man",
}
