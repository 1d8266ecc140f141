package postgres

import (
	"fmt"
	"strings"

	"footnote/sql"
	"footnote/sql/internal/names"
)

type dialect struct{}

func (dialect) Name() string { return "PostgreSQL" }

func (dialect) Advice() string {
	return "Put text in single quotes, and names that have capitals or spaces in double quotes. " +
		"For dates use date_trunc, EXTRACT, to_char and INTERVAL '7 days'. " +
		"Dividing integers drops the fraction, and ROUND(x, 2) needs x::numeric. Name columns instead of *."
}

func (dialect) Ident(name string) string {
	if names.Plain(name) && name == strings.ToLower(name) && !keywords[name] {
		return name
	}
	return names.Quote(name, `"`)
}

func (dialect) String(text string) string { return names.Quote(text, "'") }

func (d dialect) Day(day string, kind sql.Kind, zone string) string {
	switch kind {
	case sql.Instant:
		return fmt.Sprintf("(TIMESTAMP %s AT TIME ZONE %s)", d.String(day), d.String(zone))
	case sql.Date, sql.Timestamp:
		return "DATE " + d.String(day)
	}
	return d.String(day)
}

var periodFormats = map[sql.Unit]string{sql.Year: "YYYY", sql.Quarter: `YYYY-"Q"Q`, sql.Month: "YYYY-MM", sql.Week: "YYYY-MM-DD", sql.Day: "YYYY-MM-DD"}

func (dialect) DropsFractions() bool { return true }

func (d dialect) Period(expr string, unit sql.Unit, kind sql.Kind, calendar sql.Calendar) string {
	switch kind {
	case sql.Instant:
		expr = fmt.Sprintf("(%s) AT TIME ZONE %s", expr, d.String(calendar.Zone))
	case sql.Text:
		expr = fmt.Sprintf("CAST(%s AS timestamp)", expr)
	}
	switch {
	case calendar.IsFiscal(unit):
		return fmt.Sprintf(`to_char((%s) + INTERVAL '%d months', '"FY"%s')`, expr, calendar.YearLead, periodFormats[unit])
	case unit == sql.Week && calendar.WeekLead > 0:
		expr = fmt.Sprintf("date_trunc('week', (%s) + INTERVAL '%d days') - INTERVAL '%[2]d days'", expr, calendar.WeekLead)
	case unit == sql.Week:
		expr = fmt.Sprintf("date_trunc('week', %s)", expr)
	}
	return fmt.Sprintf("to_char(%s, '%s')", expr, periodFormats[unit])
}

// DayOf writes the day in which expr falls. Grouping by it is much cheaper than by Period's label.
func (d dialect) DayOf(expr string, kind sql.Kind, zone string) string {
	if kind == sql.Instant {
		expr = fmt.Sprintf("(%s) AT TIME ZONE %s", expr, d.String(zone))
	}
	return "CAST(" + expr + " AS date)"
}

// keywords are those that cannot be a bare name everywhere.
var keywords = names.NewSet(`
	all analyse analyze and any array as asc asymmetric authorization between bigint binary bit boolean both case cast
	char character check coalesce collate collation column concurrently constraint create cross current_catalog
	current_date current_role current_schema current_time current_timestamp current_user dec decimal default deferrable
	desc distinct do else end except exists extract false fetch float for foreign freeze from full grant greatest group
	grouping having ilike in initially inner inout int integer intersect interval into is isnull join json json_array
	json_exists json_object json_query json_table json_value lateral leading least left like limit localtime
	localtimestamp national natural nchar none normalize not notnull null nullif numeric offset on only or order out
	outer overlaps overlay placing position precision primary real references returning right row select session_user
	setof similar smallint some substring symmetric system_user table tablesample then time timestamp to trailing treat
	trim true union unique user using values varchar variadic verbose when where window with
	day hour minute month second year filter over varying within without`)
