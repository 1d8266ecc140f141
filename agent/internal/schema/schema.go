// Package schema gathers all that is known of a database, from its schema, its
// catalog and a sample of its values, into a view for one role. What the role
// may not read is left out, so nothing that is made from the view can reveal it.
package schema

import (
	"slices"
	"strings"
	"sync"

	"footnote/agent/internal/calendar"
	"footnote/agent/internal/english"
	"footnote/agent/internal/layers"
	"footnote/agent/internal/values"
	"footnote/agent/internal/xslices"
	"footnote/sql"
)

// A Database is one role's view of a database. It does not change once built.
type Database struct {
	Name        string
	Description string
	Currency    string
	Dialect     sql.Dialect
	Calendar    calendar.Calendar
	Tables      []*Table
	Metrics     []*Metric
	Glossary    []Note
	// Faults are the catalog's mistakes. They mean something only in the view
	// of a role that sees everything.
	Faults []error

	byID    map[string]*Table
	terms   map[string][]Term
	stems   []string // the keys of terms, sorted
	values  *values.Index
	sampled map[*values.Column]*Column
	// wholeText holds Text.Whole, which most prompts start with, by whether rows are withheld.
	wholeText sync.Map
}

// A Table is a table or view.
type Table struct {
	*sql.Table
	// Index is its place in Database.Tables.
	Index       int
	Description string
	// Names holds the table's own name first, then its synonyms.
	Names   []Name
	Columns []*Column
	// Closed holds the columns that the role may not read, by name alone, so
	// that a question about one is refused and not taken for missing data.
	Closed []*Column
	Key    []*Column // identifies a row
	Label  []*Column // names a row
	Date   *Column   // what a period refers to, where that is clear
	// DateIsDeclared is set when Date is the catalog's, and no guess.
	DateIsDeclared bool
	// Snapshot is set when the table repeats its subjects on each date.
	Snapshot *Snapshot
	// Filters are its standing conditions. HasUnusableFilter is set when the catalog
	// has one more, which is mistaken or reads something closed.
	Filters           []*Filter
	HasUnusableFilter bool
	// Parents are the joins that leave the table, Children those that arrive.
	Parents, Children []*Join
	Layer             layers.Layer
	// Original is set when a more trusted table is about the same thing.
	Original *Table
	// Modelled is set when dbt describes the table.
	Modelled bool

	unique [][]*Column // the keys that the database or dbt declares
}

// A Column is a column that may be read.
type Column struct {
	sql.Column
	Table       *Table
	Description string
	Names       []Name
	Format      string
	// Sample is never nil, but empty where the column was not sampled.
	Sample *values.Column
	// Join is set when the column alone refers to another table.
	Join *Join
}

// A Join leads from many rows of one table to one row of another.
type Join struct {
	From, To []*Column
	// Inferred is set when nobody declared the join.
	Inferred bool
}

func (j *Join) equals(other *Join) bool {
	return slices.Equal(j.From, other.From) && slices.Equal(j.To, other.To)
}

// Child returns the table on the many side.
func (j *Join) Child() *Table { return j.From[0].Table }

// Parent returns the table on the one side.
func (j *Join) Parent() *Table { return j.To[0].Table }

// A Metric is a figure that the catalog defines.
type Metric struct {
	Name, Description, Format string
	Names                     []Name
	// SQL and Filters are written with whole names, in the dialect.
	SQL     string
	Filters []string
	// Table holds the rows that are aggregated. Columns are all that SQL and
	// Filters read, in it or in its ancestors.
	Table   *Table
	Columns []*Column
	Date    *Column
	// During is set for a level, and its dates are among Columns.
	During *During
	// Modelled is set when dbt defines the metric, and SpansDates when it then
	// reads all of a table's snapshots.
	Modelled, SpansDates bool
}

// Table finds a table by its ID or name, ignoring case.
func (d *Database) Table(name string) *Table {
	if table, ok := d.byID[name]; ok {
		return table
	}
	return d.byID[strings.ToLower(name)]
}

// Column finds a column by name, ignoring case.
func (t *Table) Column(name string) *Column {
	return xslices.First(t.Columns, func(c *Column) bool { return strings.EqualFold(c.Name, name) })
}

// Noun is what a sentence calls the table.
func (t *Table) Noun() string { return t.Names[0].Text }

// Noun is what a sentence calls the column.
func (c *Column) Noun() string { return c.Names[0].Text }

func (c *Column) String() string { return c.Table.ID() + "." + c.Name }

// TableIDs returns the ID of each table.
func TableIDs(tables []*Table) []string { return xslices.Map(tables, (*Table).ID) }

// TableSQL writes t's name for a query.
func (d *Database) TableSQL(t *Table) string { return values.TableName(d.Dialect, t.Table) }

// ColumnSQL writes c's whole name for a query.
func (d *Database) ColumnSQL(c *Column) string {
	return d.TableSQL(c.Table) + "." + d.Dialect.Ident(c.Name)
}

// JoinSQL writes j's condition for a query.
func (d *Database) JoinSQL(j *Join) string {
	pairs := make([]string, len(j.From))
	for i := range pairs {
		pairs[i] = d.ColumnSQL(j.To[i]) + " = " + d.ColumnSQL(j.From[i])
	}
	return strings.Join(pairs, " AND ")
}

// A Value is a text in a column.
type Value struct {
	Column *Column
	Text   string
}

// Values returns the values whose english.Key is key.
func (d *Database) Values(key string) []Value { return d.visible(d.values.Exact(key)) }

// ValuesContaining returns the values of which phrase is a part.
func (d *Database) ValuesContaining(phrase []string) []Value {
	return d.visible(d.values.Containing(phrase))
}

func (d *Database) visible(hits []values.Hit) []Value {
	found := make([]Value, 0, len(hits))
	for _, hit := range hits {
		if column, ok := d.sampled[hit.Column]; ok {
			found = append(found, Value{column, hit.Value})
		}
	}
	return found
}

// MetricsIn returns the metrics that text names.
func (d *Database) MetricsIn(text string) (named []*Metric) {
	stems := english.Stems(text)
	for _, metric := range d.Metrics {
		if slices.ContainsFunc(metric.Names, func(n Name) bool { return xslices.Subset(n.Stems, stems) }) {
			named = append(named, metric)
		}
	}
	return named
}

// IsNamedIn reports whether text has any of t's names.
func (t *Table) IsNamedIn(text string) bool {
	stems := english.Stems(text)
	return slices.ContainsFunc(t.Names, func(n Name) bool { return xslices.Subset(n.Stems, stems) })
}

// ClosedIn returns a closed column of tables that text names, or nil.
func ClosedIn(text string, tables []*Table) *Column {
	stems := english.Stems(text)
	for _, table := range tables {
		for _, column := range table.Closed {
			if own := column.Names[0].Beyond(table.Names[0]); len(own) > 0 && xslices.Subset(own, stems) {
				return column
			}
		}
	}
	return nil
}
