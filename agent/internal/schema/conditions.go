package schema

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"footnote/agent/internal/calendar"
	"footnote/agent/internal/xslices"
)

// This file writes the SQL of standing filters and of metrics. Whatever builds a query
// should take its conditions from here and from Clock.
// Where a function takes name, that writes a column as the query calls it;
// ColumnSQL does for one with no aliases.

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
	from := d.fromSQL(first.Parent(), " JOIN ", r.Joins[1:])
	var conditions []string
	for i, column := range first.From {
		conditions = append(conditions, d.ColumnSQL(first.To[i])+" = "+name(column))
	}
	return fmt.Sprintf("EXISTS (SELECT 1 FROM %s WHERE %s AND NOT COALESCE(%s, FALSE))", from, strings.Join(conditions, " AND "), r.SQL)
}

func (d *Database) fromSQL(table *Table, keyword string, joins []*Join) string {
	parts := []string{d.TableSQL(table)}
	for _, join := range joins {
		parts = append(parts, d.TableSQL(join.Parent())+" ON "+d.JoinSQL(join))
	}
	return strings.Join(parts, keyword)
}

func (d *Database) rename(f *Filter, name func(*Column) string) string {
	var pairs []string
	for _, c := range slices.SortedFunc(slices.Values(f.Columns), func(a, b *Column) int { return len(b.Name) - len(a.Name) }) {
		pairs = append(pairs, d.ColumnSQL(c), name(c))
	}
	return strings.NewReplacer(pairs...).Replace(f.SQL)
}

// A MetricQuery asks for a metric under all of the catalog's rules.
type MetricQuery struct {
	*Metric
	// Period may be zero. A level is read at its end, which must then be set; another metric needs a Date for it.
	Period calendar.Period
	Zone   *time.Location
}

// MetricSQL writes a query that selects the metric.
func (d *Database) MetricSQL(q MetricQuery) string {
	columns := slices.Clone(q.Columns)
	where := xslices.Map(q.Filters, func(filter string) string { return "(" + filter + ")" })
	for _, rule := range q.Rules() {
		where = append(where, d.RuleSQL(rule, d.ColumnSQL))
	}
	switch {
	case q.During != nil && !q.Period.To.IsZero():
		where = append(where, d.Clock(q.Zone).LevelBefore(q.During, d.ColumnSQL, q.Period.To))
	case q.During == nil && q.Date != nil && q.Period != calendar.Period{}:
		columns, where = append(columns, q.Date), append(where, d.Clock(q.Zone).Within(q.Date, d.ColumnSQL(q.Date), q.Period))
	}
	var joins []*Join
	ancestors := q.Table.Ancestors()
	for _, column := range columns {
		joins = xslices.AppendMissing(joins, ancestors[column.Table].Joins...)
	}
	statement := "SELECT " + q.SQL + " FROM " + d.fromSQL(q.Table, " LEFT JOIN ", joins)
	if len(where) > 0 {
		statement += " WHERE " + strings.Join(where, " AND ")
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
