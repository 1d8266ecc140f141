package repair

import (
	"slices"
	"strings"

	"footnote/agent/internal/schema"
	"footnote/internal/sqlsyntax"
)

// Requote returns text, which could not run, without the backslashes of another
// language's strings, and with quotes around the names that need them.
func Requote(db *schema.Database, text string) string {
	if !strings.Contains(strings.ReplaceAll(text, `\"`, ""), `"`) {
		text = strings.ReplaceAll(text, `\"`, `"`)
	}
	if db.Dialect.Name() != "MySQL" {
		text = strings.ReplaceAll(text, `\'`, `''`)
	}
	tokens := sqlsyntax.Scan(text)
	names := namesIn(db, tokens)
	var out strings.Builder
	copied := 0
	for i, t := range tokens {
		name, known := names[strings.ToLower(t.Value)]
		if t.Kind != sqlsyntax.Word || !known || name == "" || !standsAsName(tokens, i) {
			continue
		}
		if quoted := db.Dialect.Ident(name); !strings.EqualFold(quoted, t.Value) {
			out.WriteString(text[copied:t.Start] + quoted)
			copied = t.End
		}
	}
	return out.String() + text[copied:]
}

// namesIn returns the tables that tokens name and their columns, by name in lower
// case. The name is "" where it has two spellings, or is an alias too.
func namesIn(db *schema.Database, tokens sqlsyntax.Tokens) map[string]string {
	names := map[string]string{}
	add := func(name string) {
		key := strings.ToLower(name)
		if known, ok := names[key]; ok && known != name {
			name = ""
		}
		names[key] = name
	}
	for i, t := range tokens {
		if tokens.At(i - 1).Is("AS") {
			names[strings.ToLower(t.Value)] = ""
		}
	}
	for _, table := range db.Tables {
		if !slices.ContainsFunc(tokens, func(t sqlsyntax.Token) bool { return t.IsName() && strings.EqualFold(t.Value, table.Name) }) {
			continue
		}
		add(table.Schema)
		add(table.Name)
		for _, column := range table.Columns {
			add(column.Name)
		}
	}
	return names
}

// standsAsName tells the column called group from the start of GROUP BY.
func standsAsName(tokens sqlsyntax.Tokens, i int) bool {
	before, after := tokens.At(i-1), tokens.At(i+1)
	opens := before.Is("SELECT", "DISTINCT", "FROM", "JOIN", "ON", "WHERE", "HAVING", "BY", "AND", "OR", "NOT", "CASE", "WHEN", "THEN", "ELSE", ",", ".", "(", "=", "<", ">", "+", "-", "/") ||
		before.Is("*") && !tokens.At(i-2).Is("SELECT", ".", ",")
	isKeyword := tokens[i].Is("SELECT", "CASE", "NOT", "NULL", "DISTINCT", "INTERVAL") || after.Is("BY", "(") || after.Kind == sqlsyntax.String ||
		before.Is("(") && after.Is("FROM") // as in EXTRACT(YEAR FROM x)
	return before.Is(".") || opens && !isKeyword
}
