package mysql

import (
	"context"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"footnote/sql"
	"footnote/sql/internal/names"
	"footnote/sql/internal/query"
	"footnote/sql/internal/refuse"
)

var systemDatabases = names.NewSet("information_schema mysql performance_schema sys")

func (e *engine) Analyze(_ context.Context, schema *sql.Schema, statement string) (*sql.Usage, error) {
	return analyze(e.catalog.Load(), schema.Tables, statement)
}

func analyze(c *catalog, tables []*sql.Table, statement string) (*sql.Usage, error) {
	q, err := translate(statement, c)
	if err != nil {
		return nil, err
	}
	return query.Resolve(q, c.rules(tables))
}

func (c *catalog) rules(tables []*sql.Table) query.Rules {
	return query.Rules{
		Table:       func(schema, name string) (*sql.Table, error) { return c.table(tables, schema, name) },
		Same:        func(a, b string) bool { return len(a) == len(b) && names.Fold(a) == names.Fold(b) },
		Alike:       alike,
		Pseudo:      func(name string) bool { return alike(name, "_rowid") },
		LooseScopes: true,
	}
}

func (c *catalog) table(tables []*sql.Table, schema, name string) (*sql.Table, error) {
	same := func(a, b string) bool { return a == b || c.foldsTables && strings.EqualFold(a, b) }
	switch {
	case systemDatabases[strings.ToLower(schema)]:
		return nil, refuse.Catalog(schema + "." + name)
	case schema != "" && !same(schema, c.database):
		return nil, refuse.Forbidden("%s is another database; use the tables that were listed.", schema)
	}
	for _, t := range tables {
		if same(t.Name, name) {
			return t, nil
		}
	}
	return nil, nil
}

// alike is at least as lax as any server, which may ignore case, accents, and
// space around an alias.
func alike(a, b string) bool {
	if names.Plain(a) && names.Plain(b) {
		return strings.EqualFold(a, b)
	}
	return skeleton(a) == skeleton(b)
}

func skeleton(name string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Mn, r) || r <= ' ' || r == 0x7f:
			return -1
		case r == 'ß':
			return 's'
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, norm.NFD.String(name))
}

// definition reads a view's query. It returns nil if that is not understood,
// or calls a function that could read tables of its own.
func (c *catalog) definition(text string) (q *query.Query) {
	defer func() { _ = recover() }() // a parser's panic leaves q nil
	parsed, err := translate(text, c)
	if err != nil {
		return nil
	}
	for _, harmless := range parsed.Functions {
		if !harmless {
			return nil
		}
	}
	return parsed
}
