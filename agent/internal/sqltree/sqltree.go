// Package sqltree parses the SELECT statements that all engines share, and keeps
// the place of each piece, so that new statements can be cut from the original's
// text and stay in its dialect. Like sqlsyntax, it describes statements that have
// already run, and never judges whether one is safe.
package sqltree

import (
	"iter"
	"slices"
)

// A Span is a stretch of the statement, in bytes.
type Span struct{ Start, End int }

// In returns the text of s.
func (s Span) In(statement string) string { return statement[s.Start:s.End] }

// A Query is a SELECT, or a set operation on several.
type Query struct {
	With      []Named
	Recursive bool
	// Arms are the operands of UNION, INTERSECT or EXCEPT, in place of Items and From.
	Arms []*Query

	Distinct bool
	// DistinctOn holds the expressions for which one row each is kept.
	DistinctOn    []*Expr
	Items         []Item
	From          []*Relation
	Where, Having *Expr
	GroupBy       []*Expr
	OrderBy       []Order
	// Limit is zero where there is none, or it is no plain number.
	Limit, Offset int

	// Head runs from SELECT to the last item, Tables covers what follows FROM,
	// and Body runs from SELECT up to any LIMIT.
	Head, Tables, Body Span
}

// A Named is one query of a WITH clause. Its Span covers the whole definition.
type Named struct {
	Span
	Name    string
	Columns []Name
	Query   *Query
}

// A Name is an identifier. Text is without quotes.
type Name struct {
	Span
	Text string
}

// An Item is one entry of a select list.
type Item struct {
	*Expr
	Alias Name
}

// An Order is one key of ORDER BY.
type Order struct {
	*Expr
	Descending bool
	// Whole covers the key and its direction.
	Whole Span
}

// A Relation is one operand of FROM. It is a table, a subquery, or else
// something whose rows are unknown, such as a function.
type Relation struct {
	// Span covers the relation and its alias, without the join.
	Span
	Table   []Name
	Query   *Query
	Call    *Expr
	Alias   Name
	Columns []Name

	On             *Expr
	Using          []Name
	Natural, Cross bool
}

// A Kind is a sort of Expr.
type Kind int

// The sorts of expression.
const (
	Column   Kind = iota // Name holds its parts
	Star                 // Name holds its qualifier
	String               // Text is its value
	Number               // Text is its digits
	Keyword              // Text is NULL, TRUE, CURRENT_DATE and so on
	Call                 // Text is the function, in upper case
	Operator             // Text is the symbol, or AND, IN, BETWEEN, LIKE, IS, ROW and so on
	Cast                 // Text is the type, in upper case; a typed literal is one too
	Case                 // Args are conditions and operands, Results the outcomes
	Subquery
)

// An Expr is an expression. Its Span includes any parentheses around it.
type Expr struct {
	Span
	Kind    Kind
	Text    string
	Name    []Name
	Args    []*Expr
	Results []*Expr
	Query   *Query
	// Negated is set for NOT IN, NOT LIKE, NOT BETWEEN and IS NOT.
	Negated bool
	// The rest belongs to a Call, and the two lists to its window.
	Distinct, Windowed bool
	Filter             *Expr
	PartitionBy        []*Expr
	OrderBy            []Order
}

// Is reports whether e is one of the given operators or calls.
func (e *Expr) Is(texts ...string) bool {
	return e != nil && (e.Kind == Operator || e.Kind == Call) && slices.Contains(texts, e.Text)
}

// All yields e and all that is inside it, but does not enter subqueries.
func (e *Expr) All() iter.Seq[*Expr] {
	return func(yield func(*Expr) bool) { e.walk(yield) }
}

func (e *Expr) walk(yield func(*Expr) bool) bool {
	if e == nil {
		return true
	}
	stops := func(inner *Expr) bool { return !inner.walk(yield) }
	return yield(e) && !slices.ContainsFunc(e.Args, stops) && !slices.ContainsFunc(e.Results, stops) && !stops(e.Filter) &&
		!slices.ContainsFunc(e.PartitionBy, stops) && !slices.ContainsFunc(e.OrderBy, func(o Order) bool { return stops(o.Expr) })
}

// Has reports whether any of e.All fits.
func (e *Expr) Has(fits func(*Expr) bool) bool {
	return !e.walk(func(inner *Expr) bool { return !fits(inner) })
}

// Conjuncts returns the conditions that e joins with AND.
func (e *Expr) Conjuncts() []*Expr {
	switch {
	case e == nil:
		return nil
	case e.Is("AND"):
		return append(e.Args[0].Conjuncts(), e.Args[1].Conjuncts()...)
	}
	return []*Expr{e}
}

// Exprs yields every expression in q's own clauses, at any depth.
func (q *Query) Exprs() iter.Seq[*Expr] {
	roots := slices.Concat(q.DistinctOn, q.GroupBy, []*Expr{q.Where, q.Having})
	for _, item := range q.Items {
		roots = append(roots, item.Expr)
	}
	for _, relation := range q.From {
		roots = append(roots, relation.Call, relation.On)
	}
	for _, order := range q.OrderBy {
		roots = append(roots, order.Expr)
	}
	roots = slices.DeleteFunc(roots, func(e *Expr) bool { return e == nil })
	return (&Expr{Kind: Operator, Args: roots}).All()
}
