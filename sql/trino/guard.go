package trino

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/trinodb/trino-go-client/trino"

	"footnote/internal/sqlsyntax"
	"footnote/sql"
	"footnote/sql/internal/names"
	"footnote/sql/internal/refuse"
)

var lexical = sqlsyntax.Rules{NameQuotes: `"`, StringQuotes: "'", LineEnds: "\r\n"}

func (e *engine) Analyze(ctx context.Context, schema *sql.Schema, statement string) (*sql.Usage, error) {
	k := e.known.Load()
	r, err := newProbeQuery(k, schema.Tables, statement, func(t *sql.Table) bool { return !t.Qualify })
	if err != nil {
		return nil, err
	}
	if err := e.checkCurrent(ctx, k, r.tables); err != nil {
		return nil, e.unreachable(err)
	}
	usage, err := e.plan(ctx, r)
	if fault, ok := errors.AsType[*trino.ErrTrino](err); ok {
		switch fault.ErrorName {
		case "COLUMN_NOT_FOUND":
			return &sql.Usage{Tables: r.tables}, e.classify(err)
		case "FUNCTION_NOT_FOUND":
			return nil, refuse.Forbidden("%s; use Trino's standard functions, with arguments of the types that they take.", position.ReplaceAllString(fault.Message, ""))
		case "MISSING_SCHEMA_NAME", "MISSING_CATALOG_NAME", "CATALOG_NOT_FOUND":
			return &sql.Usage{}, refuse.Invalid("The statement names a table that does not exist.")
		}
	}
	return usage, e.classify(err)
}

// plan has the server plan a probe query, and reads the marks that survive.
func (e *engine) plan(ctx context.Context, r *probeQuery) (*sql.Usage, error) {
	var plan string
	if err := e.planner.QueryRowContext(ctx, "EXPLAIN (FORMAT JSON) "+r.text(), session(ctx)).Scan(&plan); err != nil {
		return nil, err
	}
	return r.usage(plan)
}

// calls finds the functions that a statement calls. A plan would not show
// them all, since the planner replaces some by their results.
func calls(k *known, tokens sqlsyntax.Tokens) (map[string]bool, error) {
	called := map[string]bool{}
	for i, t := range tokens {
		switch {
		case t.Is("?"):
			return nil, refuse.Parameter()
		case t.Is("table") && tokens.At(i+1).Is("("):
			return nil, refuse.Forbidden("Table functions are not allowed; use the tables that were listed, or UNNEST.")
		case t.Is("current_user", "current_catalog", "current_schema", "current_path"):
			called[t.Text] = false
		case !t.IsName() || !tokens.At(i+1).Is("("):
		case tokens.At(i - 1).Is("."):
			called[tokens.At(i-2).Text+"."+t.Text] = false
		case functions[t.Text]:
			called[t.Text] = true
		case t.Kind == sqlsyntax.Word && grammar[t.Text]:
		case k.functions[t.Text] || !namesColumns(tokens, i):
			called[t.Text] = false
		}
	}
	return called, nil
}

// namesColumns reports whether the name at i starts an alias such as t(a, b).
func namesColumns(tokens sqlsyntax.Tokens, i int) bool {
	end := tokens.Closing(i + 1)
	if slices.ContainsFunc(tokens[i+2:end], func(t sqlsyntax.Token) bool { return !t.IsName() && !t.Is(",") }) {
		return false
	}
	before := tokens.At(i - 1)
	followsRelation := before.Is(")", "as") || before.Kind == sqlsyntax.Quoted || before.Kind == sqlsyntax.Word && !grammar[before.Text]
	return followsRelation && !strings.HasPrefix(tokens[i].Text, "$") || tokens.At(end+1).Is("as") && tokens.At(end+2).Is("(")
}

// balanced reports whether a statement stays within parentheses put around it.
func balanced(tokens sqlsyntax.Tokens) bool {
	open := 0
	for _, t := range tokens {
		if t.Is("(") {
			open++
		} else if t.Is(")") {
			open--
			if open < 0 {
				return false
			}
		}
	}
	return open == 0
}

func quote(name string) string { return names.Quote(name, `"`) }
