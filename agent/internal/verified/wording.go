package verified

import (
	"regexp"
	"slices"
	"strings"

	"footnote/agent/internal/english"
	"footnote/agent/internal/xslices"
	"footnote/internal/sqlsyntax"
)

// Filler is only what cannot change a question's meaning. Any other difference is
// for the model to judge.
var (
	openingFiller = regexp.MustCompile(`^(?:so )?(?:(?:what|who|which|how much) (?:is|was|are|were)|what ?'?s|what ' s|show|list|give|get|find|tell) `)
	periodFiller  = regexp.MustCompile(` (?:in|for|during|over) (last|this|(?:19|20)\d\d)\b`)
	article       = regexp.MustCompile(`"[^"]*"|\b(?:the|our) `)
)

// gist is the same for wordings of a question that differ only by filler.
func gist(question string) string {
	text := article.ReplaceAllStringFunc(english.QuestionKey(question), func(match string) string {
		if match[0] == '"' {
			return match
		}
		return ""
	})
	return periodFiller.ReplaceAllString(openingFiller.ReplaceAllString(text, ""), " $1")
}

var digits = regexp.MustCompile(`\d+(?:[.,]\d+)*`)

// Contradict reports whether two questions each state a number that the other
// does not, as "top 5" and "top 10" do.
func Contradict(a, b string) bool {
	first, second := digits.FindAllString(a, -1), digits.FindAllString(b, -1)
	return !xslices.Subset(first, second) && !xslices.Subset(second, first)
}

// BuildsOn reports whether statement keeps the aggregates of base, and reads all
// that base filters on. The values may differ, since a follow-up changes those.
func BuildsOn(statement, base string) bool {
	tokens := sqlsyntax.Scan(base)
	for i, token := range tokens {
		if token.Is("sum", "avg", "count", "min", "max", "total") && tokens.At(i+1).Is("(") {
			end := tokens[min(tokens.Closing(i+1), len(tokens)-1)].End
			if !sqlsyntax.Contains(statement, base[token.Start:end]) {
				return false
			}
		}
	}
	outer, nested := sqlsyntax.Conditions(base)
	conditions := sqlsyntax.Scan(strings.Join(slices.Concat(outer, nested), " "))
	for i, token := range conditions {
		isColumn := token.IsName() && !conditions.At(i+1).Is(".", "(") && !token.Is("and", "or", "between", "in", "like", "date")
		if isColumn && !sqlsyntax.Contains(statement, token.Text) {
			return false
		}
	}
	return true
}
