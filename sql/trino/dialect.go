package trino

import (
	"fmt"
	"strings"

	"footnote/sql"
	"footnote/sql/internal/names"
	"footnote/sql/internal/rewrite"
)

type dialect struct{}

func (dialect) Name() string { return "Trino" }

func (dialect) Advice() string {
	return "Put text in single quotes and awkward names in double quotes. Types never convert by themselves: write DATE '2025-01-31' and CAST(x AS varchar). " +
		"For dates use date_trunc, date_diff, date_format and INTERVAL '7' DAY. " +
		"Dividing integers drops the fraction. GROUP BY takes expressions or positions, not aliases. Name columns instead of *."
}

func (dialect) Ident(name string) string {
	if names.Plain(name) && !keywords[strings.ToLower(name)] {
		return name
	}
	return quote(name)
}

func (dialect) String(text string) string { return names.Quote(text, "'") }

func (d dialect) Day(day string, kind sql.Kind, zone string) string {
	switch kind {
	case sql.Instant:
		return "TIMESTAMP " + d.String(day+" 00:00:00 "+zone)
	case sql.Date, sql.Timestamp:
		return "DATE " + d.String(day)
	}
	return d.String(day)
}

func (dialect) DropsFractions() bool { return true }

func (d dialect) Period(expr string, unit sql.Unit, kind sql.Kind, calendar sql.Calendar) string {
	switch kind {
	case sql.Instant:
		expr = fmt.Sprintf("at_timezone(%s, %s)", expr, d.String(calendar.Zone))
	case sql.Text:
		expr = fmt.Sprintf("CAST(substr(%s, 1, 10) AS date)", expr)
	}
	if calendar.IsFiscal(unit) {
		shifted := fmt.Sprintf("date_add('month', %d, %s)", calendar.YearLead, expr)
		return "('FY' || " + d.Period(shifted, unit, sql.Date, sql.Calendar{}) + ")"
	}
	if unit == sql.Week && calendar.WeekLead > 0 {
		unit, expr = sql.Day, fmt.Sprintf("date_add('day', -%d, date_trunc('week', date_add('day', %[1]d, %s)))", calendar.WeekLead, expr)
	}
	switch unit {
	case sql.Year:
		return fmt.Sprintf("date_format(%s, '%%Y')", expr)
	case sql.Quarter:
		return fmt.Sprintf("format('%%d-Q%%d', year(%s), quarter(%[1]s))", expr)
	case sql.Month:
		return fmt.Sprintf("date_format(%s, '%%Y-%%m')", expr)
	case sql.Week:
		expr = fmt.Sprintf("date_trunc('week', %s)", expr)
	}
	return fmt.Sprintf("date_format(%s, '%%Y-%%m-%%d')", expr)
}

// Rewriting gives stand-ins values and rows of which the planner can assume
// nothing, or it could drop other tables from the plan.
func (dialect) Rewriting() rewrite.Syntax {
	return rewrite.Syntax{
		Scan: lexical.Scan, Fence: "LIMIT 9223372036854775806", NoTable: "FROM UNNEST(sequence(1, random(9)))",
		Null: func(columnType string) string {
			return fmt.Sprintf("element_at(CAST(ARRAY[] AS array(%s)), 1 + random(9))", columnType)
		},
	}
}

var keywords = names.NewSet(`
	all alter and as auto between by case cast constraint create cross cube current_catalog current_date current_path
	current_role current_schema current_time current_timestamp current_user deallocate delete describe distinct drop
	else end escape except execute exists extract false for from full group grouping having in inner insert intersect
	into is join json_array json_exists json_object json_query json_table json_value left like limit listagg localtime
	localtimestamp natural normalize not null offset on or order outer prepare recursive right rollup select skip table
	then trim true uescape union unnest using values when where with`)
