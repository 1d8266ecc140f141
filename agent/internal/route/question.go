package route

import (
	"slices"
	"strings"

	"footnote/agent/internal/english"
)

// A term is a word of the question that a database may account for.
type term struct {
	english.Token
	// index is its place among all the tokens.
	index int
	// worth is how much finding it counts, and penalty how much missing it does.
	worth, penalty float64
	operator       bool
}

// How much a missing word counts against a database.
const (
	penaltyForSubject = 1.0
	penaltyForWord    = 0.6
	penaltyForVerb    = 0.25
	// A name is probably a value, and not every value is in the sample.
	penaltyForName = 0.3
	// Later sentences mostly say how to lay out the answer.
	laterSentence   = 0.4
	worthOfOperator = 0.2
)

func (t term) isNoun() bool { return t.Kind == english.Word && t.penalty > penaltyForName }

func termsOf(tokens []english.Token) (terms []term) {
	seen := map[string]bool{}
	sentence, opens := 1.0, true
	for i, t := range tokens {
		first := opens
		opens = t.Kind == english.Mark && strings.ContainsAny(t.Text, "?.!")
		if opens && len(terms) > 0 {
			sentence = laterSentence
		}
		if t.Kind != english.Word && t.Kind != english.Quoted || seen[t.Stem] || isFunction(t) {
			continue
		}
		seen[t.Stem] = !isOrdering(tokens, i)
		next := term{Token: t, index: i, worth: 1, penalty: penaltyForWord}
		switch {
		case t.Kind == english.Word && english.OperatorWords[t.Stem] || isOrdering(tokens, i):
			next.worth, next.penalty, next.operator = worthOfOperator, 0, true
		case t.Kind == english.Quoted || t.Capital() && !first:
			next.penalty = penaltyForName
		case english.CommonVerbs[t.Stem] || len(t.Text) < 3 || english.VerbEnding.MatchString(t.Text) || i > 0 && english.VerbCues[tokens[i-1].Text]:
			next.worth, next.penalty = 0.6, penaltyForVerb
		case isSubject(tokens, i):
			next.penalty = penaltyForSubject
		}
		next.penalty *= sentence
		terms = append(terms, next)
	}
	return terms
}

func isFunction(t english.Token) bool {
	return t.Kind == english.Word && english.Function[t.Text] && (len(t.Raw) < 2 || t.Raw != strings.ToUpper(t.Raw))
}

// isOrdering tells "ordered by" and "in descending order" from the orders of a shop.
func isOrdering(tokens []english.Token, i int) bool {
	if tokens[i].Stem != "order" || tokens[i].Text == "orders" {
		return false
	}
	return i+1 < len(tokens) && slices.Contains([]string{"by", "in", "them", "the", "descending", "ascending", "alphabetically"}, tokens[i+1].Text) ||
		i > 0 && (tokens[i-1].Text == "in" || english.OrderKinds[tokens[i-1].Stem])
}

func isSubject(tokens []english.Token, i int) bool {
	text := tokens[i].Text
	plural := strings.HasSuffix(text, "s") && !strings.HasSuffix(text, "ss")
	return plural || i > 0 && (english.NounCues[tokens[i-1].Text] || english.OperatorWords[tokens[i-1].Stem])
}

// HasSubject reports whether text is about something, unlike "2025" or "thanks".
func HasSubject(text string) bool {
	return slices.ContainsFunc(termsOf(english.Tokenize(english.Tidy(text))), func(t term) bool { return !t.operator })
}

// Words returns the stems of the words that say what text is about.
func Words(text string) (stems []string) {
	for _, t := range termsOf(english.Tokenize(english.Tidy(text))) {
		if !t.operator && !english.CommonVerbs[t.Stem] && !AsksOfDocuments(t.Text) {
			stems = append(stems, english.Stems(t.Text)...)
		}
	}
	return stems
}

// Nouns returns, as typed, the words that would be Missing from a database that had none of them.
func Nouns(text string) (nouns []string) {
	for _, t := range termsOf(english.Tokenize(english.Tidy(text))) {
		if t.penalty >= penaltyForName {
			nouns = append(nouns, t.Raw)
		}
	}
	return nouns
}

// A Split is a question cut into two that may have different sources.
type Split [2]string

// Splits returns the places where text may be two questions, or a comparison
// of two things, likeliest first.
func Splits(text string) (splits []Split) {
	const most = 3
	cut := func(end, start int) {
		left, right := english.QuestionOpening.ReplaceAllString(text[:end], ""), english.CompareClosing.ReplaceAllString(text[start:], "")
		splits = append(splits, Split{strings.TrimSpace(left), strings.TrimSpace(right)})
	}
	for _, m := range english.SecondQuestion.FindAllStringSubmatchIndex(text, most) {
		cut(m[0], m[2])
	}
	for _, m := range english.ComparisonLink.FindAllStringIndex(text, most) {
		cut(m[0], m[1])
	}
	if english.CompareOpening.MatchString(text) || english.CompareClosing.MatchString(text) {
		for _, m := range english.ComparedWith.FindAllStringIndex(text, most) {
			cut(m[0], m[1])
		}
	}
	return splits
}

// AsksOfDocuments reports whether text says that its answer is written somewhere.
func AsksOfDocuments(text string) bool { return english.DocumentWords.MatchString(text) }
