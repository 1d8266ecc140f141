package postgres

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	pgquery "github.com/wasilibs/go-pgquery"

	"footnote/internal/sqlsyntax"
	"footnote/sql/internal/names"
	"footnote/sql/internal/rewrite"
)

func (dialect) Rewriting() rewrite.Syntax {
	return rewrite.Syntax{Scan: scan, Fence: "OFFSET 0", GroupsByKey: true}
}

// scan cuts a statement with PostgreSQL's own lexer, and folds bare names as
// the server does. Text that the lexer rejects has no tokens.
func scan(statement string) (tokens sqlsyntax.Tokens) {
	scanned, err := pgquery.Scan(statement)
	if err != nil {
		return nil
	}
	depth := 0
	for _, found := range scanned.Tokens {
		t := sqlsyntax.Token{Kind: sqlsyntax.Symbol, Start: int(found.Start), End: int(max(found.Start, found.End))}
		t.Value = statement[t.Start:t.End]
		switch {
		case found.Token == pg.Token_SQL_COMMENT || found.Token == pg.Token_C_COMMENT:
			continue
		case found.Token == pg.Token_IDENT && strings.HasPrefix(t.Value, `"`):
			t.Kind, t.Value = sqlsyntax.Quoted, strings.ReplaceAll(t.Value[1:len(t.Value)-1], `""`, `"`)
		case found.Token == pg.Token_IDENT || found.Token == pg.Token_ICONST || found.KeywordKind != pg.KeywordKind_NO_KEYWORD:
			t.Kind, t.Value = sqlsyntax.Word, names.Fold(t.Value)
		}
		t.Text = names.Fold(t.Value)
		if t.Is(")") {
			depth--
		}
		t.Depth = depth
		if t.Is("(") {
			depth++
		}
		tokens = append(tokens, t)
	}
	return tokens
}
