package direct

import (
	"math/big"
	"slices"
	"strings"

	"footnote/agent/internal/english"
	"footnote/agent/internal/schema"
)

// A sentence is a question's words, before any of them is linked to the database.
type sentence struct {
	text   string
	tokens []english.Token
	// emphasized marks capitals that must mean something: "IT", "The Who".
	emphasized []bool
}

// findEmphasis finds nothing in a question that is written all in capitals, or as a title.
func findEmphasis(tokens []english.Token) []bool {
	stressed := make([]bool, len(tokens)+1)
	plain := false
	for i, t := range tokens {
		opens := i == 0 || tokens[i-1].Kind == english.Mark
		stressed[i] = t.Kind == english.Word && english.Function[t.Text] && len(t.Raw) > 1 && (t.Raw == strings.ToUpper(t.Raw) || t.Capital() && !opens)
		plain = plain || t.Kind == english.Word && !t.Capital() && t.Text != "'s"
	}
	if !plain && len(tokens) > 3 {
		clear(stressed)
	}
	return stressed
}

// typed returns the question's own text for the tokens from start up to end.
func (w *sentence) typed(start, end int) string {
	return w.text[w.tokens[start].Start:w.tokens[end-1].End]
}

func (w *sentence) word(pos int) string {
	if pos < 0 || pos >= len(w.tokens) || w.tokens[pos].Kind == english.Quoted {
		return ""
	}
	return w.tokens[pos].Text
}

// skip returns the position after any determiners at pos.
func (w *sentence) skip(pos int) int {
	for english.Determiners[w.word(pos)] && !w.emphasized[pos] {
		pos++
	}
	return pos
}

func (w *sentence) skipAny(pos int, texts ...string) int {
	for slices.Contains(texts, w.word(pos)) {
		pos++
	}
	return pos
}

// saysAll finds the "all" in "customers whose orders are all paid", which is no filler.
func (w *sentence) saysAll(from int) bool {
	return slices.ContainsFunc(w.tokens[from:], func(t english.Token) bool { return t.Kind == english.Word && t.Raw == "all" })
}

func (w *sentence) isPlural(r ref) bool { return isPlural(w.word(r.end - 1)) }

// isMinus holds for the dash that ends a word, as in the grade B-.
func (w *sentence) isMinus(i int) bool {
	touches := func(i int) bool { return i < len(w.tokens) && w.tokens[i-1].End == w.tokens[i].Start }
	return touches(i) && w.tokens[i].Text == "-" && (!touches(i+1) || w.tokens[i+1].Kind == english.Mark)
}

// number reads a number as an SQL literal. end is 0 when there is none.
func (w *sentence) number(pos int) (literal string, end int) {
	pos = w.skipAny(pos, "$", "€", "£")
	value := new(big.Rat)
	if n, ok := english.Count(w.word(pos)); ok {
		value.SetInt64(int64(n))
	} else if pos >= len(w.tokens) || w.tokens[pos].Kind != english.Number {
		return "", 0
	} else if _, ok := value.SetString(strings.ReplaceAll(w.word(pos), ",", "")); !ok {
		return "", 0
	}
	end = pos + 1
	if factor, after := english.Multipliers.At(w.tokens, end); after > 0 {
		value, end = value.Mul(value, big.NewRat(factor, 1)), after
	}
	decimals, _ := value.FloatPrec()
	return value.FloatString(decimals), end
}

// comparison reads "over 5", "between 1 and 5", "5 or more" or just "5".
func (w *sentence) comparison(pos int) (f filter, end int) {
	operator, after := english.Comparisons.At(w.tokens, pos)
	number, end := w.number(max(pos, after))
	if end == 0 {
		return filter{}, 0
	}
	f = filter{operator: operator, numbers: []string{number}}
	switch bound, more := english.OpenBounds.At(w.tokens, end); {
	case operator == "BETWEEN":
		if w.word(end) != "and" {
			return filter{}, 0
		}
		_, firstScaled := english.Multipliers.At(w.tokens, end-1)
		number, end = w.number(end + 1)
		if _, scaled := english.Multipliers.At(w.tokens, max(0, end-1)); scaled > 0 && firstScaled == 0 {
			return filter{}, 0 // "between 1 and 5 million" may start at one, or at a million
		}
		f.numbers = append(f.numbers, number)
	case operator == "" && more > 0:
		f.operator, end = bound, more
	case operator == "":
		f.operator = "="
	}
	return f, end
}

func (w *sentence) afterCopula(pos int) int {
	for range 2 {
		if _, end := english.Copulas.At(w.tokens, pos); end > 0 {
			pos = end
		}
	}
	return pos
}

func (w *sentence) negation(pos int) (negated bool, after int) {
	_, end := english.Negations.At(w.tokens, pos)
	return end > 0, max(pos, end)
}

// standsAlone reports whether words are likely to mean the value that they
// match. Among thousands of titles, some title matches any word.
func (w *sentence) standsAlone(r ref) bool {
	first, before := w.tokens[r.start], w.word(r.start-1)
	if first.Kind == english.Number && r.end == r.start+1 {
		return false
	}
	introduced := english.IntroducesName[before]
	if r.prefix || r.unchecked && !first.Capital() {
		return introduced
	}
	const few = 50
	return introduced || before == "in" || first.Kind == english.Quoted || first.Capital() || r.end > r.start+1 || len(r.column.Sample.Values) <= few
}

func (w *sentence) pick(r ref) Pick {
	kind, sense := r.column.Noun(), head(r.column.Names[0].Stems)
	if r.column.IsLabel() {
		kind, sense = english.Singular(r.table.Noun()), head(r.table.Names[0].Stems)
	} else if r.column.Join != nil {
		sense = head(r.column.Join.Parent().Names[0].Stems)
	}
	return Pick{Topic: w.typed(r.start, r.end), Option: r.values[0] + " (" + kind + ")", sense: sense + " " + english.Key(r.values[0])}
}

// mayShareOwner reports whether r's "of" could reach back to the output before
// it: in "the name and date of the project" there may be a project_name.
func (w *sentence) mayShareOwner(s state, r ref) bool {
	if r.namesTable || len(s.outputs) == 0 || !slices.ContainsFunc(w.tokens[r.start:r.end], isOf) {
		return false
	}
	before := s.outputs[len(s.outputs)-1].column
	return before != nil && slices.ContainsFunc(r.table.Columns, func(c *schema.Column) bool {
		return c != before && c != r.column && slices.Equal(c.Names[0].Beyond(before.Names[0]), []string{w.tokens[r.end-1].Stem})
	})
}
