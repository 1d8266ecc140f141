package sqlite

import (
	"slices"

	"modernc.org/sqlite"

	"footnote/internal/sqlsyntax"
	"footnote/sql"
	"footnote/sql/internal/names"
)

// traceSources works out, from their definitions, what views, virtual tables
// and generated columns are made from.
func traceSources(c *conn, tables []*sql.Table, definitions map[*sql.Table]string) {
	// Views are traced against tables without sources, so that no read is
	// taken as covered by one.
	traced := map[*sql.Table]*sql.Table{}
	for t, definition := range definitions {
		copied := *t
		copied.Columns = slices.Clone(t.Columns)
		switch tokens := rules.Scan(definition); {
		case t.View:
			traceView(c, tables, &copied, definition, tokens)
		case tokens.At(1).Is("virtual"):
			traceVirtual(tables, &copied, tokens)
		default:
			traceGenerated(&copied, tokens)
		}
		traced[t] = &copied
	}
	for t, copied := range traced {
		*t = *copied
	}
}

func traceGenerated(t *sql.Table, tokens sqlsyntax.Tokens) {
	open := slices.IndexFunc(tokens, func(t sqlsyntax.Token) bool { return t.Is("(") })
	for _, definition := range tokens[open+1:tokens.Closing(open)].Split(",", 1) {
		column := t.Column(definition[0].Text)
		as := slices.IndexFunc(definition, func(t sqlsyntax.Token) bool { return t.Depth == 1 && t.Is("as") })
		if column == nil || as < 0 {
			continue
		}
		for _, token := range definition[as:] {
			if from := t.Column(token.Text); from != nil && from != column {
				column.Sources = append(column.Sources, sql.Source{Table: t.Name, Column: from.Name})
			}
		}
	}
}

// traceVirtual makes all of a virtual table depend on each of its columns,
// since a search of one can match another, and on any table that its arguments
// name, as a full-text index names its content.
func traceVirtual(tables []*sql.Table, t *sql.Table, tokens sqlsyntax.Tokens) {
	origins := []*sql.Table{t}
	for i, token := range tokens {
		isValue := token.Depth > 0 && tokens.At(i-1).Is("=", "(", ",") && !tokens.At(i+1).Is("=") && t.Column(token.Text) == nil
		if content := find(tables, token.Text); content != nil && isValue {
			origins = append(origins, content)
		}
	}
	for _, origin := range origins {
		for _, c := range t.Columns {
			if from := origin.Column(c.Name); from != nil {
				t.Sources = append(t.Sources, sql.Source{Table: origin.Name, Column: from.Name})
			} else {
				t.Sources = append(t.Sources, sql.Source{})
			}
		}
	}
}

// traceView gives each column its own sources where the view is simple enough
// to take apart. Otherwise all that it reads decides all of it.
func traceView(c *conn, tables []*sql.Table, view *sql.Table, definition string, tokens sqlsyntax.Tokens) {
	as := slices.IndexFunc(tokens, func(t sqlsyntax.Token) bool { return t.Depth == 0 && t.Is("as") })
	query := tokens[as+1:]
	if traceColumns(c, tables, view, definition, query) {
		return
	}
	sources, _, ok := sourcesOf(c, tables, query.In(definition))
	if !ok {
		sources = []sql.Source{{}}
	}
	view.Sources = sources
}

// traceColumns asks SQLite what the view would read with one item of its
// select list at a time, and with none.
func traceColumns(c *conn, tables []*sql.Table, view *sql.Table, definition string, query sqlsyntax.Tokens) bool {
	from := slices.IndexFunc(query, func(t sqlsyntax.Token) bool { return t.Depth == 0 && t.Is("from") })
	// In these clauses, one column can decide the rows of another.
	entangled := slices.ContainsFunc(query, func(t sqlsyntax.Token) bool {
		return t.Depth == 0 && t.Is("distinct", "group", "order", "union", "intersect", "except")
	})
	if from < 0 || entangled || !query[0].Is("select") {
		return false
	}
	rest := " " + query[from:].In(definition)
	rows, _, ok := sourcesOf(c, tables, "SELECT 1"+rest)
	if !ok {
		return false
	}
	var columns [][]sql.Source
	for _, item := range query[1:from].Split(",", 0) {
		sources, outputs, ok := sourcesOf(c, tables, "SELECT "+item.In(definition)+rest)
		if !ok {
			return false
		}
		for _, output := range outputs {
			columns = append(columns, slices.DeleteFunc(slices.Clone(sources), func(s sql.Source) bool {
				return item[len(item)-1].Is("*") && names.Fold(s.Column) != names.Fold(output)
			}))
		}
	}
	if len(columns) != len(view.Columns) {
		return false
	}
	view.Sources = rows
	for i, sources := range columns {
		view.Columns[i].Sources = sources
	}
	return true
}

// sourcesOf lists all that a query reads, and names its columns.
func sourcesOf(c *conn, tables []*sql.Table, query string) (sources []sql.Source, columns []string, ok bool) {
	touches, columns, err := c.touches(query)
	if err != nil {
		return nil, nil, false
	}
	a := newAnalysis(c, tables, rules.Scan(query))
	for _, t := range touches {
		if t.action != sqlite.AuthFunction && a.note(t) != nil {
			return nil, nil, false
		}
	}
	if a.tokens.Has("using", "natural") && a.noteJoins() != nil {
		return nil, nil, false
	}
	for _, t := range a.usage.Tables {
		a.usage.Columns = append(a.usage.Columns, sql.Source{Table: t.Name})
	}
	for _, source := range a.usage.Columns {
		if !slices.Contains(sources, source) {
			sources = append(sources, source)
		}
	}
	return sources, columns, true
}
