package postgres

import (
	"context"
	"strings"

	"footnote/sql"
	"footnote/sql/internal/query"
	"footnote/sql/internal/refuse"
)

func (e *engine) Analyze(_ context.Context, schema *sql.Schema, statement string) (*sql.Usage, error) {
	return analyze(e.catalog.Load(), schema.Tables, statement)
}

func analyze(c *catalog, tables []*sql.Table, statement string) (*sql.Usage, error) {
	q, err := translate(statement, c)
	if err != nil {
		return nil, err
	}
	usage, err := query.Resolve(q, c.rules(tables))
	if err == nil {
		usage.Warnings = c.hiddenRows(usage.Tables)
	}
	return usage, err
}

func (c *catalog) rules(tables []*sql.Table) query.Rules {
	equal := func(a, b string) bool { return a == b } // the parser has folded names
	return query.Rules{
		Table: func(schema, name string) (*sql.Table, error) {
			for _, t := range tables {
				if t.Name == name && (t.Schema == schema || schema == "" && !t.Qualify) {
					return t, nil
				}
			}
			if schema == "information_schema" || strings.HasPrefix(schema, "pg_") || strings.HasPrefix(name, "pg_") {
				return nil, refuse.Catalog(name)
			}
			return nil, nil
		},
		Same: equal, Alike: equal,
		Pseudo:   func(name string) bool { return systemColumns[name] },
		Callable: c.mayCall,
	}
}

// definition reads a view's query. It returns nil if that is not understood,
// or calls a function that could read tables of its own.
func (c *catalog) definition(text string) (q *query.Query) {
	defer func() { _ = recover() }() // a parser's panic leaves q nil
	parsed, err := translate(text, c)
	if err != nil {
		return nil
	}
	for name, harmless := range parsed.Functions {
		if !harmless && !c.pure[name[strings.LastIndexByte(name, '.')+1:]] {
			return nil
		}
	}
	return parsed
}
