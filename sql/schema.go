package sql

import (
	"slices"
	"strings"
)

// A Schema describes a database's tables and views. It is shared between
// callers and must not be changed.
type Schema struct {
	Tables []*Table
	// Version changes whenever a table, column, key or comment does.
	Version string
}

// A Table is a table or a view.
type Table struct {
	// Schema is empty on engines that have no schemas.
	Schema string
	Name   string
	// Qualify is set when Name alone does not reach the table in a query.
	Qualify     bool
	Comment     string
	View        bool
	Columns     []Column
	PrimaryKey  []string
	Unique      [][]string // other column sets that identify a row
	ForeignKeys []ForeignKey
	// Sources holds what decides which rows a view has. Only engines see it.
	Sources []Source
	// Parts names the tables whose rows this one gives as its own: those that
	// inherit from it, or the files that it puts together. Only engines see it.
	Parts []Source
	// Filtered is set when a row rule may hide some of its rows from the reader.
	Filtered bool
	// Hidden is set on a table that is listed only because views may rest on
	// it. Only engines see such a table.
	Hidden bool
}

// ID names t within its database: "orders", or "sales.orders" where the
// schema is needed.
func (t *Table) ID() string {
	if t.Qualify {
		return t.Schema + "." + t.Name
	}
	return t.Name
}

// Column finds a column by name, exactly or else ignoring case. It returns
// nil when there is none.
func (t *Table) Column(name string) *Column {
	i := slices.IndexFunc(t.Columns, func(c Column) bool { return c.Name == name })
	if i < 0 {
		i = slices.IndexFunc(t.Columns, func(c Column) bool { return strings.EqualFold(c.Name, name) })
	}
	if i < 0 {
		return nil
	}
	return &t.Columns[i]
}

// A Column is one column of a Table.
type Column struct {
	Name    string
	Type    string // as the database spells it
	Kind    Kind
	NotNull bool
	Comment string
	Enum    []string // the values of an enumerated type
	// Sensitive is set on columns that are closed unless a role opens them.
	Sensitive bool
	// Sources holds what a view's column or a generated one is computed from.
	// Only engines see it.
	Sources []Source
	// Hidden is set on a column that * does not give the account. Only engines
	// see such a column.
	Hidden bool
}

// A Source names a table or, when Column is set, one of its columns. The zero
// Source stands for something unknown, which could be anything in the database.
type Source struct {
	Schema, Table, Column string
}

// A Kind is a family of column types, the same on every engine.
type Kind string

// The kinds of column.
const (
	Text      Kind = "text"
	Integer   Kind = "integer"
	Decimal   Kind = "decimal" // exact or floating
	Boolean   Kind = "boolean"
	Date      Kind = "date"
	Timestamp Kind = "timestamp"
	Instant   Kind = "instant" // a timestamp with a time zone
	Other     Kind = "other"
)

// A ForeignKey says that Columns refer to RefColumns of another table.
type ForeignKey struct {
	Columns    []string
	RefTable   string // a Table's ID
	RefColumns []string
}
