package refuse

import (
	"errors"
	"slices"

	"footnote/internal/sqlsyntax"
	"footnote/sql"
	"footnote/sql/internal/names"
)

// Shape refuses text that is not one statement starting as a query does, or
// that is nested too deeply to hand to a parser. It returns that statement.
func Shape(tokens sqlsyntax.Tokens) (sqlsyntax.Tokens, error) {
	if slices.ContainsFunc(tokens, func(t sqlsyntax.Token) bool { return t.Depth > MaxNesting }) {
		return nil, TooDeep()
	}
	statements := tokens.Split(";", 0)
	if len(statements) == 0 {
		return nil, Empty()
	}
	var refusal error
	for _, statement := range statements {
		err := byVerb(verb(statement))
		if fault, ok := errors.AsType[*sql.QueryError](err); ok && fault.Cause == sql.Writes {
			return nil, err
		}
		refusal = err
	}
	if len(statements) > 1 {
		return nil, Several()
	}
	return statements[0], refusal
}

// verb finds the word that says what a statement does, past any WITH clause.
func verb(statement sqlsyntax.Tokens) string {
	if statement[0].Is("with") {
		for i, t := range statement {
			if t.Depth == 0 && statement.At(i-1).Is(")") && !t.Is(",", "as") {
				return t.Text
			}
		}
	}
	if statement[0].Kind != sqlsyntax.Word {
		return ""
	}
	return statement[0].Text
}

var (
	writingVerbs = names.NewSet(`insert update delete replace merge upsert truncate create drop alter rename grant revoke deny
		comment copy load import call do vacuum reindex analyze optimize repair cluster refresh`)
	otherVerbs = names.NewSet(`show describe desc explain pragma set reset use begin start commit end rollback savepoint release
		attach detach prepare execute deallocate lock unlock handler flush kill`)
)

// byVerb refuses a statement by its first word. It only chooses the wording:
// what may run is decided by a parser. It returns nil for any other word.
func byVerb(word string) error {
	switch {
	case writingVerbs[word]:
		return Write()
	case otherVerbs[word]:
		return NotSelect()
	}
	return nil
}
