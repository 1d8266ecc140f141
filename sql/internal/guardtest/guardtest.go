// Package guardtest holds the small database and the statements on which every
// engine's guard is tested and fuzzed.
package guardtest

import (
	_ "embed"
	"errors"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"footnote/sql"
)

var (
	// Shop is a script that makes the database on any engine.
	//
	//go:embed shop.sql
	Shop string
	//go:embed guard.txt
	cases string
)

// A Case is a statement, and what an analyst gets for it.
type Case struct{ Outcome, Statement string }

// Cases returns those that are for the named engine.
func Cases(engine string) (found []Case) {
	breaks, applies := strings.NewReplacer("⏎", "\n", "␍", "\r"), false
	for line := range strings.Lines(cases) {
		line = strings.TrimSpace(line)
		switch {
		case line == "" || line[0] == '#':
		case line[0] == '[':
			applies = slices.Contains(strings.Fields(strings.Trim(line, "[]")), engine)
		case applies:
			outcome, statement, _ := strings.Cut(line, " ")
			found = append(found, Case{outcome, breaks.Replace(strings.TrimSpace(statement))})
		}
	}
	return found
}

// Tables describes Shop's tables, for a guard that has no server.
func Tables(schema string) (tables []*sql.Table) {
	for _, outline := range []string{"clients id name city email", "sales id client_id amount sold", "staff id name team salary", "payroll id staff_id paid"} {
		words := strings.Fields(outline)
		t := &sql.Table{Schema: schema, Name: words[0]}
		for _, name := range words[1:] {
			t.Columns = append(t.Columns, sql.Column{Name: name, Type: "integer"})
		}
		tables = append(tables, t)
	}
	return tables
}

// Fuzz wants analyze to accept each statement or to refuse it with a hint. It
// calls the engine directly, since a DB would hide a panic behind a refusal.
func Fuzz(f *testing.F, engine string, analyze func(statement string) error) {
	for _, c := range Cases(engine) {
		f.Add(strings.ReplaceAll(c.Statement, "$schema", "shop"))
	}
	f.Fuzz(func(t *testing.T, statement string) {
		if len(statement) > 64<<10 || !utf8.ValidString(statement) || strings.ContainsRune(statement, 0) {
			return // a DB refuses these itself
		}
		err := analyze(statement)
		if fault, ok := errors.AsType[*sql.QueryError](err); err != nil && (!ok || fault.Hint == "") {
			t.Errorf("%q gave %v, which is not a refusal", statement, err)
		}
	})
}
