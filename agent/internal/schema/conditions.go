package schema

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"footnote/agent/internal/calendar"
	"footnote/agent/internal/xslices"
	"footnote/sql"
)

// This file writes the SQL of rules, periods and metrics. Whatever builds a query
// should take its conditions from here. Where a function takes name, that writes
// a column as the query calls it; ColumnSQL does for one with no aliases.

// RuleSQL writes the condition that a row must meet under r. It needs no join,
// and keeps a row that belongs to nothing.
func (d *Database) RuleSQL(r Rule, name func(*Column) string) string {
	if len(r.Joins) == 0 {
		return "(" + d.rename(r.Filter, name) + ")"
	}
	return "NOT " + d.BreachSQL(r, name)
}

// BreachSQL writes the condition that holds for the rows that r leaves out.
func (d *Database) BreachSQL(r Rule, name func(*Column) string) string {
	if len(r.Joins) == 0 {
		return "NOT COALESCE(" + d.rename(r.Filter, name) + ", FALSE)"
	}
	first := r.Joins[0]
	from := d.TableSQL(first.Parent())
	for _, join := range r.Joins[1:] {
		from += " JOIN " + d.TableSQL(join.Parent()) + " ON " + d.JoinSQL(join)
	}
	var conditions []string
	for i, column := range first.From {
		conditions = append(conditions, d.ColumnSQL(first.To[i])+" = "+name(column))
	}
	return fmt.Sprintf("EXISTS (SELECT 1 FROM %s WHERE %s AND NOT COALESCE(%s, FALSE))", from, strings.Join(conditions, " AND "), r.SQL)
}

func (d *Database) rename(f *Filter, name func(*Column) string) string {
	var pairs []string
	for _, c := range slices.SortedFunc(slices.Values(f.Columns), func(a, b *Column) int { return len(b.Name) - len(a.Name) }) {
		pairs = append(pairs, d.ColumnSQL(c), name(c))
	}
	return strings.NewReplacer(pairs...).Replace(f.SQL)
}

// A localizer is a dialect whose engine has no type for a time with a zone.
type localizer interface {
	LocalTime(expr, zone string) string
}

// NeedsLocalTime reports whether c's times must be converted before they are
// compared with a day in zone, or cut into days.
func (d *Database) NeedsLocalTime(c *Column, zone *time.Location) bool {
	_, ok := d.Dialect.(localizer)
	return ok && c.IsDate() && c.DateKind() == sql.Instant && (zone.String() != "UTC" || c.Sample.Offsets > 0)
}

// DateSQL writes the date column c, called name, so that its days begin in zone.
func (d *Database) DateSQL(c *Column, name string, zone *time.Location) string {
	if dialect, ok := d.Dialect.(localizer); ok && d.NeedsLocalTime(c, zone) {
		return dialect.LocalTime(name, zone.String())
	}
	return name
}

// DaySQL writes the start of a day, to compare DateSQL of c with.
func (d *Database) DaySQL(c *Column, day time.Time, zone *time.Location) string {
	if c.IsYear() {
		return strconv.Itoa(day.Year())
	}
	return d.Dialect.Day(day.Format(time.DateOnly), c.DateKind(), zone.String())
}

// PeriodSQL writes the label of the period in which c, written as name, falls.
func (d *Database) PeriodSQL(c *Column, name string, unit sql.Unit, by calendar.Calendar, zone *time.Location) string {
	return d.Dialect.Period(d.DateSQL(c, name, zone), unit, c.DateKind(), by.SQL(zone))
}

// WithinSQL writes the condition that c, written as name, falls in a period.
func (d *Database) WithinSQL(c *Column, name string, period calendar.Period, zone *time.Location) string {
	var bounds []string
	for i, day := range []time.Time{period.From, period.To} {
		if !day.IsZero() {
			bounds = append(bounds, d.DateSQL(c, name, zone)+[]string{" >= ", " < "}[i]+d.DaySQL(c, day, zone))
		}
	}
	return strings.Join(bounds, " AND ")
}

// LevelSQL writes the condition for the rows that count just before a moment.
// end writes that moment for a column, as DaySQL does.
func (d *Database) LevelSQL(during *During, name, end func(*Column) string, zone *time.Location) string {
	from, until := during.From, during.Until
	condition := d.DateSQL(from, name(from), zone) + " < " + end(from)
	if until == nil {
		return condition
	}
	return fmt.Sprintf("%s AND (%s IS NULL OR %s >= %s)", condition, name(until), d.DateSQL(until, name(until), zone), end(until))
}

// A MetricQuery asks for a metric under all of the catalog's rules.
type MetricQuery struct {
	*Metric
	// By holds the columns to group by, in the metric's table or its ancestors.
	By []*Column
	// Period may be zero. A level is read at its end, and another metric needs a Date for it.
	Period calendar.Period
	Zone   *time.Location
}

// MetricSQL writes a query that selects q.By, and then the metric.
func (d *Database) MetricSQL(q MetricQuery) string {
	columns := slices.Concat(q.Columns, q.By)
	where := xslices.Map(q.Filters, func(filter string) string { return "(" + filter + ")" })
	for _, rule := range q.Rules() {
		where = append(where, d.RuleSQL(rule, d.ColumnSQL))
	}
	switch {
	case q.During != nil && !q.Period.To.IsZero():
		where = append(where, d.LevelSQL(q.During, d.ColumnSQL, func(c *Column) string { return d.DaySQL(c, q.Period.To, q.Zone) }, q.Zone))
	case q.During == nil && q.Date != nil && q.Period != calendar.Period{}:
		columns, where = append(columns, q.Date), append(where, d.WithinSQL(q.Date, d.ColumnSQL(q.Date), q.Period, q.Zone))
	}
	groups := xslices.Map(q.By, d.ColumnSQL)
	statement := "SELECT " + strings.Join(xslices.Append(groups, q.SQL), ", ") + " FROM " + d.TableSQL(q.Table)
	var joins []*Join
	ancestors := q.Table.Ancestors()
	for _, column := range columns {
		joins = xslices.AppendMissing(joins, ancestors[column.Table].Joins...)
	}
	for _, join := range joins {
		statement += " LEFT JOIN " + d.TableSQL(join.Parent()) + " ON " + d.JoinSQL(join)
	}
	if len(where) > 0 {
		statement += " WHERE " + strings.Join(where, " AND ")
	}
	if len(groups) > 0 {
		statement += " GROUP BY " + strings.Join(groups, ", ")
	}
	return statement
}

// Rules returns the standing filters that apply to m.
func (m *Metric) Rules() []Rule {
	return slices.DeleteFunc(m.Table.Rules(), func(r Rule) bool { return r.Proposed || m.Overrides(r.Filter) })
}

// Overrides reports whether m's own definition picks rows that f leaves out,
// as a metric of refunds or of deleted accounts does.
func (m *Metric) Overrides(f *Filter) bool {
	if !slices.ContainsFunc(f.Columns, func(c *Column) bool { return slices.Contains(m.Columns, c) }) {
		return false
	}
	return f.TestsFlag() || slices.ContainsFunc(xslices.Append(m.Filters, m.SQL), func(text string) bool {
		return !isNegative(text) && slices.ContainsFunc(literals(text), f.LeavesOut)
	})
}
