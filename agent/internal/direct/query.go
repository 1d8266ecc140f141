package direct

import (
	"cmp"
	"slices"
	"strings"

	"footnote/agent/internal/calendar"
	"footnote/agent/internal/english"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/xslices"
	"footnote/sql"
)

// A query is what a question asks for, as far as it has been parsed.
type query struct {
	mentions []mention
	outputs  []term
	groups   []group
	filters  []filter
	// vague holds the outputs that were named in part, or by a word that fits many tables.
	vague []*schema.Column
	// absent is a table in which the subject must have no rows.
	absent *schema.Table

	everything bool // all columns of the subject
	distinct   bool

	order     term
	direction direction
	// ranked is set when only the first rows are wanted; limit may be unsaid.
	ranked bool
	// looseOrder is set when nothing but "by" says that order is an order.
	looseOrder bool
	limit      int

	// rankedAt is the token at which the ranking began, after filtersBeforeRank filters.
	rankedAt, filtersBeforeRank int

	// level is set when the figures are read at a moment.
	level *level
	// asOf is set when the question names a moment, which only a level has.
	asOf bool
	// namedDates holds the dates that the question itself points to.
	namedDates []*schema.Column
	// countsRows is set when it asks for rows, whatever they stand for.
	countsRows bool
	// namesSubunit is set when it speaks of cents or micros itself.
	namesSubunit bool
	// unsure is why a word may mean something else. inexact is set by any lesser guess.
	unsure  error
	inexact bool

	picks    []Pick
	parts    []part
	searches []search
}

// A mention is a table that the question names.
type mention struct {
	table *schema.Table
	said  string
	role  role
	// several is set when it asks for more than one row: "which genres".
	several bool
}

// A role is what a mention does in the question.
type role int

const (
	qualifier role = iota // it says whose column or value is meant, or is counted
	subject               // its rows are what is asked about
	companion             // the subject must have some
)

type direction int

const (
	noDirection direction = iota
	ascending
	descending
)

func directionOf(greatestFirst bool) direction {
	if greatestFirst {
		return descending
	}
	return ascending
}

// A function is an aggregate, as SQL names it.
type function string

const (
	count          function = "COUNT" // of a table's rows, or of a column's distinct values
	sum            function = "SUM"
	average        function = "AVG"
	maximum        function = "MAX"
	minimum        function = "MIN"
	metricFunction function = "metric"
)

// A term is a column, or with a function, a figure for many rows.
type term struct {
	function function
	table    *schema.Table
	column   *schema.Column
	metric   *schema.Metric
	// guessed is set when the question did not say how to aggregate.
	guessed bool
}

func columnTerm(column *schema.Column) term { return term{table: column.Table, column: column} }

func columnTerms(columns []*schema.Column) []term { return xslices.Map(columns, columnTerm) }

func metricTerm(metric *schema.Metric) term {
	return term{function: metricFunction, table: metric.Table, metric: metric}
}

func (t term) isAggregate() bool { return t.function != "" }
func (t term) isColumn() bool    { return t.function == "" && t.column != nil }
func (t term) isMetric() bool    { return t.metric != nil }
func (t term) hasDuring() bool   { return t.isMetric() && t.metric.During != nil }

// isLevel reports whether t stands at a moment, as MRR does.
func (t term) isLevel() bool {
	return t.isMetric() && t.metric.IsLevel() || t.function == sum && t.column.NamesLevel() && !t.table.DateIsDeclared
}

// countOf counts the things that a table is named after, which may have several rows each.
func countOf(table *schema.Table) term {
	return term{function: count, table: table, column: table.RepeatedID()}
}

// subunits returns what to divide t by, so that "amount" is money and not cents, or 0.
func (q *query) subunits(t term) int {
	if t.column == nil || t.function == count || q.namesSubunit {
		return 0
	}
	return t.column.Subunits()
}

// summed returns the total that a plain, additive term may stand for.
func (t term) summed() (term, bool) {
	if !t.isColumn() || !t.column.IsAdditive() {
		return t, false
	}
	t.function, t.guessed = sum, true
	return t, true
}

// sizeOf returns the figure that a table's name stands for: a count of orders,
// but the amount of sales.
func sizeOf(table *schema.Table) (term, bool) {
	if !table.IsMoney() {
		return countOf(table), true
	}
	amounts := slices.DeleteFunc(slices.Clone(table.Columns), func(c *schema.Column) bool {
		return !c.IsAdditive() || slices.Contains(c.Names[0].Stems, "quantiti") || slices.Contains(c.Names[0].Stems, "unit")
	})
	if i := slices.IndexFunc(amounts, func(c *schema.Column) bool { return slices.Equal(c.Names[0].Stems, table.Names[0].Stems) }); i >= 0 {
		amounts = amounts[i : i+1]
	}
	if len(amounts) != 1 {
		return term{}, false
	}
	return columnTerm(amounts[0]).summed()
}

// A group is a column, a table's rows, or a unit of time.
type group struct {
	table  *schema.Table
	column *schema.Column
	unit   sql.Unit
	// each is set when the words also fit a plain list.
	each bool
	// asked is set when the group is the very thing asked for: "which month".
	asked bool
}

// A filter is a condition on rows or, when its term is an aggregate, on groups.
// One without an operator is a period, whose column may be unsaid.
type filter struct {
	term
	operator string // =, <, <=, >, >=, BETWEEN, IN or LIKE
	negated  bool
	// numbers are SQL literals, and texts are not yet quoted.
	numbers, texts []string
	period         calendar.Period
	// bare is set when the question gave the value without its column.
	bare, prefix bool
	// several is set for "Rock and Jazz", which asks about each.
	several bool
}

func (f filter) isPeriod() bool { return f.operator == "" }

// isOngoing reports whether f asks for a state that lasts, such as "active".
func (f filter) isOngoing() bool {
	return f.isColumn() && !f.isPeriod() && english.OngoingStates.Any(f.state())
}

// state returns the stems of the value or the flag that f asks for.
func (f filter) state() []string {
	return english.Stems(cmp.Or(strings.Join(f.texts, " "), f.column.Noun()))
}

// A part is a piece of the question that a follow-up can replace.
type part struct {
	kind       partKind
	start, end int // in tokens
	column     *schema.Column
	period     calendar.Period
}

type partKind int

const (
	valuePart partKind = iota
	periodPart
	groupPart
	limitPart
	metricPart
)

// subject returns the first table whose rows are asked about, or nil.
func (q *query) subject() *schema.Table {
	if i := slices.IndexFunc(q.mentions, func(m mention) bool { return m.role == subject }); i >= 0 {
		return q.mentions[i].table
	}
	return nil
}

func (q *query) mentioned(table *schema.Table) bool {
	return slices.ContainsFunc(q.mentions, func(m mention) bool { return m.table == table })
}

// noun returns what the asker called table.
func (q *query) noun(table *schema.Table) string {
	for _, m := range q.mentions {
		if m.table == table && m.said != "" {
			return m.said
		}
	}
	return table.Noun()
}

// aggregates returns every figure that q computes.
func (q *query) aggregates() (terms []term) {
	all := xslices.Append(q.outputs, q.order)
	for _, f := range q.filters {
		all = append(all, f.term)
	}
	return xslices.AppendMissing(terms, slices.DeleteFunc(all, func(t term) bool { return !t.isAggregate() })...)
}

func (q *query) columnOutputs() []term {
	return slices.DeleteFunc(slices.Clone(q.outputs), term.isAggregate)
}
