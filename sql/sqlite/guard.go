package sqlite

import (
	"context"
	"errors"
	"slices"
	"strings"

	"modernc.org/sqlite"

	"footnote/internal/sqlsyntax"
	"footnote/sql"
	"footnote/sql/internal/names"
	"footnote/sql/internal/refuse"
)

var rules = sqlsyntax.Rules{NameQuotes: "\"`[", StringQuotes: "'", LineEnds: "\n"}

func (e *engine) Analyze(ctx context.Context, schema *sql.Schema, statement string) (usage *sql.Usage, err error) {
	tokens, err := refuse.Shape(rules.Scan(statement))
	if err != nil {
		return nil, err
	}
	// SQLite reads a parameter such as $a(') as one token, quote and all.
	if slices.ContainsFunc(tokens, isParameter) {
		return nil, refuse.Parameter()
	}
	for i, t := range tokens {
		if t.Is("indexed") && tokens.At(i+1).Is("by") { // an index gives away the order of its columns
			return nil, refuse.Forbidden("INDEXED BY is not allowed; remove it.")
		}
	}
	err = e.with(ctx, func(c *conn) error {
		usage, err = newAnalysis(c, schema.Tables, tokens).run(statement)
		return err
	})
	return usage, e.classify(err)
}

func isParameter(t sqlsyntax.Token) bool {
	return t.Is("?", ":", "@", "#") || t.Kind == sqlsyntax.Word && t.Text[0] == '$'
}

// An analysis works out what one statement uses.
type analysis struct {
	conn   *conn
	tables []*sql.Table
	tokens sqlsyntax.Tokens
	// mentions counts the tokens that could name a table or column, by text.
	// SQLite takes a string for a name where only a name would fit.
	mentions map[string]int
	// mentioned holds every table that the statement could name directly.
	mentioned []*sql.Table
	// indirect is set when a view or a virtual table may read further tables.
	indirect bool
	usage    sql.Usage
}

func newAnalysis(c *conn, tables []*sql.Table, tokens sqlsyntax.Tokens) *analysis {
	a := &analysis{conn: c, tables: tables, tokens: tokens, mentions: map[string]int{}, usage: sql.Usage{Functions: map[string]bool{}}}
	for i, t := range tokens {
		if t.Kind != sqlsyntax.Symbol && !tokens.At(i+1).Is(".") {
			a.mentions[t.Text]++
		}
	}
	for _, t := range tables {
		if a.mentions[names.Fold(t.Name)] > 0 {
			a.mentioned = append(a.mentioned, t)
			a.indirect = a.indirect || len(t.Sources) > 0
		}
	}
	return a
}

func (a *analysis) run(statement string) (*sql.Usage, error) {
	touches, _, err := a.conn.touches(statement)
	if err != nil {
		return a.explain(err)
	}
	for _, t := range touches {
		if err := a.note(t); err != nil {
			return nil, err
		}
	}
	if a.tokens.Has("using", "natural") {
		if err := a.noteJoins(); err != nil {
			return nil, err
		}
	}
	return &a.usage, nil
}

// explain picks the names that would help with an error. SQLite has one code
// for all of these, so only the message tells them apart.
func (a *analysis) explain(err error) (*sql.Usage, error) {
	fault, ok := errors.AsType[*failure](err)
	if !ok {
		return nil, err
	}
	switch kind, name, _ := strings.Cut(fault.message, ": "); kind {
	case "no such column":
		return &sql.Usage{Tables: a.mentioned}, err
	case "no such table":
		return &sql.Usage{}, err
	case "no such function":
		return nil, refuse.Forbidden("SQLite has no function %s that may be used; use its core, date, math, JSON and window functions.", name)
	}
	return nil, err
}

func (a *analysis) note(t touch) error {
	if view := find(a.mentioned, t.within); view != nil && view.View {
		a.usage.Tables = append(a.usage.Tables, view)
	}
	switch {
	case t.action == sqlite.AuthFunction:
		name := strings.ToLower(t.name)
		a.usage.Functions[name] = functions[name]
	case t.action == sqlite.AuthRead && !a.coveredBySources(t):
		return a.noteRead(t.table, t.name)
	}
	return nil
}

// coveredBySources reports whether a view or a virtual table makes this read,
// not the statement. Such reads are judged by the sources of the columns used.
func (a *analysis) coveredBySources(t touch) bool {
	if !a.indirect {
		return false
	}
	if a.mentions[names.Fold(t.table)] == 0 && (find(a.tables, t.table) != nil || a.isShadow(t.table)) {
		return true
	}
	view := find(a.tables, t.within)
	return view != nil && view.View && !a.mayDefine(view.Name)
}

// isShadow reports whether a virtual table may keep its data under this name.
func (a *analysis) isShadow(name string) bool {
	owner := find(a.tables, name[:max(strings.LastIndexByte(name, '_'), 0)])
	return owner != nil && !owner.View && len(owner.Sources) > 0
}

// mayDefine reports whether the statement could have a WITH query of this
// name, which the authorizer does not tell from a view.
func (a *analysis) mayDefine(name string) bool {
	name = names.Fold(name)
	for i, t := range a.tokens {
		if t.Text == name && (a.tokens.At(i+1).Is("(") || a.tokens.At(i+1).Is("as") && a.tokens.At(i+2).Is("(", "not", "materialized")) {
			return true
		}
	}
	return false
}

func (a *analysis) noteRead(table, column string) error {
	t := find(a.mentioned, table)
	if t == nil {
		t = find(a.tables, table)
	}
	if t == nil {
		return a.checkUnlisted(table)
	}
	a.usage.Tables = append(a.usage.Tables, t)
	switch {
	case t.Column(column) != nil:
		a.use(t, column)
	case column != "" && column != "ROWID":
		// A hidden column, as in full-text search, can stand for any other.
		for _, c := range t.Columns {
			a.use(t, c.Name)
		}
	}
	return nil
}

func (a *analysis) use(t *sql.Table, column string) {
	a.usage.Columns = append(a.usage.Columns, sql.Source{Table: t.Name, Column: column})
}

// checkUnlisted refuses a name that is not in the schema and yet is a table to
// SQLite. Any other such name is a WITH query's.
func (a *analysis) checkUnlisted(name string) error {
	if tableFunctions[names.Fold(name)] {
		a.usage.Functions[names.Fold(name)] = true
		return nil
	}
	_, _, err := a.conn.touches("SELECT 1 FROM " + names.Quote(name, `"`))
	if fault, ok := errors.AsType[*failure](err); ok && strings.HasPrefix(fault.message, "no such table") {
		return nil
	}
	return refuse.Catalog(name)
}

func find(tables []*sql.Table, name string) *sql.Table {
	if name == "" {
		return nil
	}
	for _, t := range tables {
		if len(t.Name) == len(name) && names.Fold(t.Name) == names.Fold(name) {
			return t
		}
	}
	return nil
}
