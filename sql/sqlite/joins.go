package sqlite

import (
	"slices"
	"strings"

	"footnote/internal/sqlsyntax"
	"footnote/sql"
	"footnote/sql/internal/names"
)

// noteJoins adds what USING and NATURAL JOIN may compare. The authorizer is
// silent on those columns, and even on their tables, so this errs on the side
// of too much: any column that could be meant counts as read.
func (a *analysis) noteJoins() error {
	joined := namesInFrom(a.tokens)
	for name := range joined {
		if find(a.mentioned, name) == nil {
			if err := a.checkUnlisted(name); err != nil {
				return err
			}
		}
	}
	using, natural := a.usingNames(), a.tokens.Has("natural")
	for _, t := range a.mentioned {
		if !joined[names.Fold(t.Name)] {
			continue
		}
		a.usage.Tables = append(a.usage.Tables, t)
		for _, c := range t.Columns {
			if using[names.Fold(c.Name)] || natural && a.mayRecur(t, c.Name) {
				a.use(t, c.Name)
			}
		}
		// USING can name a hidden column too.
		if len(t.Sources) > 0 && (using[names.Fold(t.Name)] || using["rank"]) {
			if err := a.noteRead(t.Name, t.Name); err != nil {
				return err
			}
		}
	}
	return nil
}

// namesInFrom returns the words and strings that stand where a table's name could.
func namesInFrom(tokens sqlsyntax.Tokens) names.Set {
	found, inFrom, expected := names.Set{}, map[int]bool{}, false // inFrom is by depth
	for i, t := range tokens {
		switch {
		case t.Is("from", "join"):
			inFrom[t.Depth], expected = true, true
		case t.Is("select", "values", "where", "group", "order", "limit"):
			inFrom[t.Depth], expected = false, false
		case t.Is("("):
			inFrom[t.Depth+1] = expected
		case t.Is(","):
			expected = inFrom[t.Depth]
		case t.Is(".") || tokens.At(i+1).Is("."): // a schema's name
		case expected && t.Kind != sqlsyntax.Symbol:
			found[t.Text], expected = true, false
		default:
			expected = false
		}
	}
	return found
}

func (a *analysis) usingNames() names.Set {
	using := names.Set{}
	for i, t := range a.tokens {
		if t.Is("using") && a.tokens.At(i+1).Is("(") {
			for _, name := range a.tokens[i+2 : a.tokens.Closing(i+1)] {
				using[name.Text] = name.Kind != sqlsyntax.Symbol || using[name.Text]
			}
		}
	}
	return using
}

// mayRecur reports whether something else in the statement could have a
// column named like this one of t.
func (a *analysis) mayRecur(t *sql.Table, column string) bool {
	name := names.Fold(column)
	// A subquery's column can also take its name from an expression's text,
	// or be numbered: column1, column2.
	if a.mentions[name] > 0 || a.mentions[names.Fold(t.Name)] > 1 || !names.Plain(name) || strings.HasPrefix(name, "column") {
		return true
	}
	for function := range tableFunctions {
		if a.mentions[function] > 0 && tableFunctionColumns[name] {
			return true
		}
	}
	return slices.ContainsFunc(a.mentioned, func(other *sql.Table) bool { return other != t && other.Column(column) != nil })
}
