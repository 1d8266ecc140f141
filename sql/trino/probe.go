package trino

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"footnote/internal/sqlsyntax"
	"footnote/sql"
	"footnote/sql/internal/refuse"
)

// A probeQuery is a statement with a stand-in for each table that it may name.
//
// A real plan names columns in each connector's own way, and omits those of a
// filter that the connector takes over. A stand-in has the table's columns and
// types, but makes each value from random(n), where n is a mark of its own.
// The planner can assume nothing of such values, so the marks left in its plan
// are just the columns on which the result depends.
type probeQuery struct {
	tables    []*sql.Table
	bare      []*sql.Table // those that the statement may name without a schema
	statement string
	functions map[string]bool
}

// Marks count up from firstMark, through each table and then its columns.
const firstMark = 1_700_000_000

var (
	markInPlan = regexp.MustCompile(`\b17\d{8}\b`)
	// In a plan's own strings, the quotes would be escaped.
	scanInPlan = regexp.MustCompile(`"table"\s*:`)
)

// newProbeQuery prepares a probe query. reachable says which tables a bare name can mean.
func newProbeQuery(k *known, tables []*sql.Table, statement string, reachable func(*sql.Table) bool) (*probeQuery, error) {
	tokens, err := refuse.Shape(lexical.Scan(statement))
	if err != nil {
		return nil, err
	}
	if !balanced(tokens) {
		return nil, refuse.Invalid("The statement's parentheses do not match.")
	}
	r := &probeQuery{}
	if r.functions, err = calls(k, tokens); err != nil {
		return nil, err
	}
	mentioned := map[string]bool{}
	for _, t := range tokens {
		if t.IsName() {
			mentioned[strings.ToLower(t.Text)] = true
		}
	}
	for _, t := range tables {
		if mentioned[t.Name] && (reachable(t) || mentioned[t.Schema]) {
			r.tables = append(r.tables, t)
			if reachable(t) {
				r.bare = append(r.bare, t)
			}
		}
	}
	return r, r.redirect(k, statement, tokens)
}

// redirect points each qualified name at its table's stand-in.
func (r *probeQuery) redirect(k *known, statement string, tokens sqlsyntax.Tokens) error {
	var out strings.Builder
	copied := tokens[0].Start
	for i := 0; i < len(tokens); i++ {
		path := dotted(tokens, i)
		if len(path) < 2 {
			continue
		}
		skip := 0
		if len(path) > 2 && path[0] == k.catalog && r.index(path[1], path[2]) >= 0 {
			skip = 1
		}
		if n := r.index(path[skip], path[skip+1]); n >= 0 {
			end := i + 2*(skip+1)
			name := quote(r.tables[n].Name)
			if !tokens.At(end + 1).Is(".") { // the table itself, not a column's qualifier
				name = fmt.Sprintf("(%s %s)", standInName(n), name)
			} else if tokens.At(i-1).Is("from", "join", "table") || len(path) == 3 && k.catalogs[path[0]] {
				return refuse.Catalog(strings.Join(path, "."))
			}
			out.WriteString(statement[copied:tokens[i].Start] + name)
			copied = tokens[end].End
		} else if len(path) > 2 && k.catalogs[path[0]] || path[0] == "information_schema" {
			return refuse.Forbidden("%s is not among this database's tables; use the ones that were listed.", strings.Join(path, "."))
		}
		i += 2 * (len(path) - 1)
	}
	r.statement = out.String() + statement[copied:tokens[len(tokens)-1].End]
	return nil
}

// dotted reads the name a.b.c that starts at token i.
func dotted(tokens sqlsyntax.Tokens, i int) (path []string) {
	for ; tokens.At(i).IsName(); i += 2 {
		path = append(path, strings.ToLower(tokens[i].Text))
		if !tokens.At(i + 1).Is(".") {
			break
		}
	}
	return path
}

func (r *probeQuery) index(schema, name string) int {
	return slices.IndexFunc(r.tables, func(t *sql.Table) bool { return t.Schema == schema && t.Name == name })
}

// standInName holds a NUL, which no statement may, so none can shadow it.
func standInName(n int) string { return fmt.Sprintf("\"\x00%d\"", n) }

// text is a query only if the statement is one.
func (r *probeQuery) text() string {
	var with []string
	mark := firstMark
	for n, t := range r.tables {
		rows := fmt.Sprintf("UNNEST(sequence(1, random(%d)))", mark)
		columns := make([]string, len(t.Columns))
		for i, c := range t.Columns {
			columns[i] = fmt.Sprintf("element_at(CAST(ARRAY[] AS array(%s)), random(%d)) AS %s", c.Type, mark+1+i, quote(c.Name))
		}
		mark += 1 + len(columns)
		with = append(with, fmt.Sprintf("%s AS (SELECT %s FROM %s)", standInName(n), strings.Join(columns, ", "), rows))
		if slices.Contains(r.bare, t) {
			with = append(with, fmt.Sprintf("%s AS (TABLE %s)", quote(t.Name), standInName(n)))
		}
	}
	query := "SELECT * FROM (" + r.statement + ")"
	if with == nil {
		return query
	}
	return "WITH " + strings.Join(with, ", ") + " " + query
}

func (r *probeQuery) usage(plan string) (*sql.Usage, error) {
	if scanInPlan.MatchString(plan) {
		return nil, refuse.Forbidden("The statement reads something that is not among this database's tables; use the ones that were listed.")
	}
	found := map[int]bool{}
	for _, digits := range markInPlan.FindAllString(plan, -1) {
		mark, _ := strconv.Atoi(digits)
		found[mark] = true
	}
	usage := &sql.Usage{Functions: r.functions}
	mark := firstMark
	for _, t := range r.tables {
		if found[mark] {
			usage.Tables = append(usage.Tables, t)
		}
		for i, c := range t.Columns {
			if found[mark+1+i] {
				usage.Columns = append(usage.Columns, sql.Source{Schema: t.Schema, Table: t.Name, Column: c.Name})
			}
		}
		mark += 1 + len(t.Columns)
	}
	return usage, nil
}
