// Package query resolves the names in a SELECT against a schema, to learn
// which tables and columns it reads. A dialect's parser supplies the [Query].
//
// Every mention of a table's column counts as a read, even in a subquery
// whose result is unused. So the only way to miss one is to take a name for
// something harmless that the server takes for a column. Wherever the server's
// choice is in doubt, every candidate counts.
package query

import "footnote/sql"

// A Query is a SELECT, or a set operation on several.
type Query struct {
	With      []With
	Recursive bool

	Arms []*Query // of UNION, INTERSECT or EXCEPT, in place of Items and From

	Items []Item
	From  []Relation // every operand of every join, left to right
	Joins []Join
	// Filters holds the clauses that see only the input: WHERE, WINDOW, LIMIT.
	Filters Expr
	// Grouping holds those that may also name an item: GROUP BY, HAVING, and
	// ORDER BY apart from SortNames.
	Grouping Expr
	// SortNames are the bare names in ORDER BY, where an item's name comes first.
	SortNames []string
	// Entangled is set when the items decide which rows there are, or their
	// order, as under DISTINCT or GROUP BY 1.
	Entangled bool
	// Functions is as in sql.Usage, and is set on the outermost query alone.
	Functions map[string]bool
}

// A With is a named query.
type With struct {
	Name    string
	Columns []string
	Query   *Query
	Added   []string // columns that SEARCH and CYCLE put after the query's own
}

// An Item is one entry of a select list: a star, or else an expression.
type Item struct {
	Star *Ref
	Name string // empty if the server makes one up
	Expr Expr
}

// An Expr is all that some expressions mention.
type Expr struct {
	Refs       []Ref
	Subqueries []*Query
}

// A Ref names a column or, when Column is empty, every column.
type Ref struct {
	Schema, Table, Column string
}

// A Relation is something in FROM: a table, a named query, or a subquery. A
// function is a subquery whose items hold its arguments.
type Relation struct {
	Schema, Name string
	Subquery     *Query
	Lateral      bool
	Alias        string
	Columns      []string // aliases for the first few
	// Vague is set when the subquery's names may not be the server's.
	Vague bool
}

// A Join is a condition on the relations From[Start:End].
type Join struct {
	Start, End int
	On         Expr
	Using      []string
	Natural    bool
}

// Rules say how a dialect resolves names.
type Rules struct {
	// Table finds a table. It returns nil, or an error that says more.
	Table func(schema, name string) (*sql.Table, error)
	// Same reports that the server surely takes two columns' names for one,
	// and Alike that it may take two names of any kind so.
	Same, Alike func(a, b string) bool
	// Pseudo reports names that every table answers to without listing them.
	Pseudo func(name string) bool
	// Callable is set where a table's name is a value, its whole row. It reports
	// the names f for which t.f can mean the call f(t).
	Callable func(name string) bool
	// LooseScopes is set where the parser may not bound joins, lateral
	// subqueries and named queries as the server does.
	LooseScopes bool
}
