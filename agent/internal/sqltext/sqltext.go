// Package sqltext reads SQL as a row of tokens, in any dialect. It serves to
// find and describe statements, never to judge them: that is the guard's job.
package sqltext

import (
	"slices"
	"strings"
)

// A Kind is a sort of Token.
type Kind int

// The sorts of token.
const (
	Bare   Kind = iota // a keyword or a name
	Quoted             // a name in quotes or brackets
	String
	Number
	Symbol
)

// A Token is one piece of a statement.
type Token struct {
	Kind Kind
	// Text is without quotes.
	Text       string
	Start, End int
	// Depth counts the parentheses around the token.
	Depth int
}

// Is reports whether t is one of the given keywords or symbols, in upper case.
func (t Token) Is(texts ...string) bool {
	return (t.Kind == Bare || t.Kind == Symbol) &&
		slices.ContainsFunc(texts, func(text string) bool { return len(text) == len(t.Text) && strings.EqualFold(text, t.Text) })
}

// IsName reports whether t could name a table or column.
func (t Token) IsName() bool { return t.Kind == Bare || t.Kind == Quoted }

// Conditions returns the text of each WHERE and HAVING clause that is not
// inside another.
func Conditions(statement string) (conditions []string) {
	tokens := Split(statement)
	for i := 0; i < len(tokens); i++ {
		if !tokens[i].Is("WHERE", "HAVING") {
			continue
		}
		first, depth := i+1, tokens[i].Depth
		for i+1 < len(tokens) && !endsClause(tokens[i+1], depth) {
			i++
		}
		if i >= first {
			conditions = append(conditions, strings.Join(strings.Fields(statement[tokens[first].Start:tokens[i].End]), " "))
		}
	}
	return conditions
}

func endsClause(t Token, depth int) bool {
	return t.Depth < depth ||
		t.Depth == depth && t.Is("GROUP", "HAVING", "ORDER", "LIMIT", "FETCH", "WINDOW", "UNION", "INTERSECT", "EXCEPT", ";")
}

// Contains reports whether statement holds expression, whatever the spacing,
// case, quoting and table aliases.
func Contains(statement, expression string) bool {
	return strings.Contains(Outline(statement), Outline(expression))
}

// Outline is equal for texts that differ only in spacing, case, quoting and table aliases.
func Outline(text string) string {
	var b strings.Builder
	tokens := Split(text)
	for i, t := range tokens {
		if qualifier := i+1 < len(tokens) && tokens[i+1].Is("."); !qualifier && !t.Is(".") {
			b.WriteString(" " + strings.ToLower(t.Text))
		}
	}
	return b.String() + " "
}
