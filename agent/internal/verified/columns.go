package verified

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"footnote/internal/answer"
	"footnote/internal/sqlsyntax"
	"footnote/sql"
)

// ofColumnsRead starts a digest of the columns that a query reads. One without it is
// of the whole table, as earlier releases stored them.
const ofColumnsRead = "read:"

func columnsOf(schema *sql.Schema, id string) []sql.Column {
	i := slices.IndexFunc(schema.Tables, func(t *sql.Table) bool { return t.ID() == id })
	if i < 0 {
		return nil
	}
	return schema.Tables[i].Columns
}

// digest hashes the names and types of columns, in any order.
func digest(columns []sql.Column) string {
	var lines []string
	for _, c := range columns {
		lines = append(lines, c.Name+" "+c.Type)
	}
	slices.Sort(lines)
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(lines, "\n"))))
}

// readBy returns a test of whether a statement may read a column: it names it,
// or takes all there are.
func readBy(statement string) func(sql.Column) bool {
	tokens, names, all := sqlsyntax.Scan(statement), map[string]bool{}, false
	for i, token := range tokens {
		names[strings.ToLower(token.Value)] = true
		all = all || token.Is("natural") || token.Is("*") && tokens.At(i-1).Is("select", "distinct", "all", ",", ".")
	}
	return func(c sql.Column) bool { return all || names[strings.ToLower(c.Name)] }
}

func digestOfRead(columns []sql.Column, reads func(sql.Column) bool) string {
	return ofColumnsRead + digest(slices.DeleteFunc(slices.Clone(columns), func(c sql.Column) bool { return !reads(c) }))
}

// checkTables fails if a column that the query reads is not as it was at the approval.
func checkTables(q answer.VerifiedQuery, schema *sql.Schema) error {
	reads := readBy(q.SQL)
	for _, id := range slices.Sorted(maps.Keys(q.Tables)) {
		columns, approved := columnsOf(schema, id), q.Tables[id]
		isSame := approved == ""
		if len(columns) > 0 {
			isSame = approved == digestOfRead(columns, reads) || onlyGained(columns, approved, reads)
		}
		if !isSame {
			return fmt.Errorf("the table %s has changed since it was approved", id)
		}
	}
	return nil
}

// onlyGained reports whether the digest of a whole table fits once unread
// columns are left out: any number at the end, or one elsewhere.
func onlyGained(columns []sql.Column, approved string, reads func(sql.Column) bool) bool {
	if strings.HasPrefix(approved, ofColumnsRead) {
		return false
	}
	for end := len(columns); end >= 0 && (end == len(columns) || !reads(columns[end])); end-- {
		if digest(columns[:end]) == approved {
			return true
		}
	}
	for i, column := range columns {
		if !reads(column) && digest(slices.Concat(columns[:i], columns[i+1:])) == approved {
			return true
		}
	}
	return false
}
