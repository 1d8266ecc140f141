// Package rewrite finds where a statement names tables, and replaces parts of
// its text. It works on tokens and may miss a name, so its user must have the
// engine confirm that none is left.
package rewrite

import (
	"slices"
	"strings"

	"footnote/internal/sqlsyntax"
)

// Syntax is what must be known of a dialect to put subqueries in tables' places.
type Syntax struct {
	// Scan must cut a statement as the server does, or text that is meant to
	// be code could land in a string.
	Scan func(statement string) sqlsyntax.Tokens
	// Schema qualifies the tables that have none, so that no WITH query can
	// stand in for them.
	Schema string
	// Fence ends a subquery so that the planner moves no outer expression into
	// it. One that met a hidden row could fail, and so tell of it.
	Fence string
	// Null writes a value for a column that is not read, and NoTable a FROM
	// clause for such values. Without them, NULL and no clause do.
	Null    func(columnType string) string
	NoTable string
	// EarlyWith is set where a WITH query's name holds before its definition ends.
	EarlyWith bool
	// GroupsByKey is set where grouping by a table's key lets a query select
	// its other columns, and grouping by a subquery's does not.
	GroupsByKey bool
	// NamedBooleans is set where an alias can give TRUE and FALSE other values.
	NamedBooleans bool
}

// An Edit puts Text in the place of a statement's bytes from Start to End.
type Edit struct {
	Start, End int
	Text       string
}

// Apply makes edits, which must not overlap.
func Apply(statement string, edits []Edit) string {
	var out strings.Builder
	copied := 0
	for _, e := range slices.SortedStableFunc(slices.Values(edits), func(a, b Edit) int { return a.Start - b.Start }) {
		out.WriteString(statement[copied:e.Start] + e.Text)
		copied = e.End
	}
	return out.String() + statement[copied:]
}

// Undo takes edits out of a column's name, which some engines make of its
// expression's text, and may cut short.
func Undo(name, statement string, edits []Edit) string {
	const telling = len("(SELECT x")
	for _, e := range edits {
		if len(e.Text) < telling {
			continue
		}
		original := statement[e.Start:e.End]
		name = strings.ReplaceAll(name, e.Text, original)
		if at := strings.LastIndex(name, e.Text[:telling]); at >= 0 && strings.HasPrefix(e.Text, name[at:]) {
			name = name[:at] + original
		}
	}
	return name
}
