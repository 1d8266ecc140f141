package sqlite

import (
	"fmt"
	"strings"

	"footnote/sql"
	"footnote/sql/internal/names"
	"footnote/sql/internal/rewrite"
)

// Dialect writes SQLite's SQL.
func Dialect() sql.Dialect { return dialect{} }

type dialect struct{}

func (dialect) Name() string { return "SQLite" }

func (dialect) Advice() string {
	return "Put text in single quotes; double quotes are for names only. " +
		"Dates are ISO text: use date() and strftime(), and compare with 'YYYY-MM-DD'. " +
		"Dividing integers drops the fraction, so multiply by 1.0 first. Name columns instead of *, and join with ON."
}

func (dialect) Ident(name string) string {
	if names.Plain(name) && !keywords[strings.ToLower(name)] {
		return name
	}
	return names.Quote(name, `"`)
}

func (dialect) String(text string) string { return names.Quote(text, "'") }

// Day relies on a bare date sorting just before every time of that day,
// whether a space or a T follows it.
func (d dialect) Day(day string, _ sql.Kind, _ string) string { return d.String(day) }

func (dialect) DropsFractions() bool { return true }

func (d dialect) Period(expr string, unit sql.Unit, kind sql.Kind, calendar sql.Calendar) string {
	if calendar.IsFiscal(unit) {
		shifted := fmt.Sprintf("date(%s, 'start of month', '+%d months')", expr, calendar.YearLead)
		return "('FY' || " + d.Period(shifted, unit, kind, sql.Calendar{}) + ")"
	}
	switch unit {
	case sql.Year:
		return fmt.Sprintf("strftime('%%Y', %s)", expr)
	case sql.Quarter:
		return fmt.Sprintf("(strftime('%%Y', %s) || '-Q' || ((strftime('%%m', %[1]s) + 2) / 3))", expr)
	case sql.Month:
		return fmt.Sprintf("strftime('%%Y-%%m', %s)", expr)
	case sql.Week:
		return fmt.Sprintf("date(%s, '-6 days', 'weekday %d')", expr, (8-calendar.WeekLead)%7)
	}
	return fmt.Sprintf("date(%s)", expr)
}

func (dialect) Rewriting() rewrite.Syntax {
	return rewrite.Syntax{Scan: rules.Scan, Schema: "main", Fence: "LIMIT -1 OFFSET 0", EarlyWith: true, NamedBooleans: true}
}

var keywords = names.NewSet(`
	abort action add after all alter always analyze and as asc attach autoincrement before begin between by cascade
	case cast check collate column commit conflict constraint create cross current current_date current_time
	current_timestamp database default deferrable deferred delete desc detach distinct do drop each else end escape
	except exclude exclusive exists explain fail false filter first following for foreign from full generated glob group
	groups having if ignore immediate in index indexed initially inner insert instead intersect into is isnull join
	key last left like limit match materialized natural no not nothing notnull null nulls of offset on or order
	others outer over partition plan pragma preceding primary query raise range recursive references regexp reindex
	release rename replace restrict returning right rollback row rows savepoint select set table temp temporary then
	ties to transaction trigger true unbounded union unique update using vacuum values view virtual when where window
	with within without`)
