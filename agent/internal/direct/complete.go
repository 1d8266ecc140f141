package direct

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"footnote/agent/internal/schema"
	"footnote/agent/internal/xslices"
	"footnote/sql"
)

// This file fills in what a question leaves unsaid, where only one thing can
// be meant.

const (
	defaultTop     = 10
	maxListColumns = 20
)

var (
	errNothingAsked = errors.New("it is not clear what is asked for")
	errGrouping     = errors.New("it is not clear what each row of the answer should be")
	errOrder        = errors.New("it is not clear what to rank by")
	errDate         = errors.New("it is not clear which date is meant")
	errFilters      = errors.New("it is not clear how the conditions combine")
	errRepeats      = errors.New("it is not clear whether repeated values should be listed once")
	errZeroes       = errors.New("the answer would miss those that have none")
)

func (q *query) complete() error {
	q.outputs, q.groups, q.filters = slices.Clone(q.outputs), slices.Clone(q.groups), slices.Clone(q.filters)
	if err := q.completeRanking(); err != nil {
		return err
	}
	if len(q.aggregates()) == 0 {
		q.implyFigure()
	}
	completeRows := q.completeList
	if len(q.aggregates()) > 0 {
		completeRows = q.completeGroups
	}
	if err := completeRows(); err != nil {
		return err
	}
	return cmp.Or(q.completeLevel(), q.completeDates(), q.checkFilters())
}

func (q *query) completeRanking() error {
	figures := slices.DeleteFunc(slices.Clone(q.outputs), term.isColumn)
	switch {
	case q.looseOrder && !q.ranked && q.direction == noDirection, q.limit > 0 && !q.ranked && (len(q.outputs)+len(q.groups) > 0 || q.order != term{}):
		return errOrder
	case q.order != term{} || q.direction == noDirection:
	case len(figures) == 1 && len(q.groups) > 0:
		q.order = figures[0]
	case !q.ranked && len(q.outputs) == 1 && q.outputs[0].isColumn():
		q.order = q.outputs[0]
	case !q.ranked && len(q.outputs) == 0 && q.subject() != nil && len(q.subject().Label) == 1:
		q.order = columnTerm(q.subject().Label[0])
	default:
		return errOrder
	}
	if q.ranked && q.limit == 0 {
		several := slices.ContainsFunc(q.mentions, func(m mention) bool { return m.role == subject && m.several })
		q.limit = 1
		if len(q.groups) == 0 && several || len(q.groups) > 0 && !q.groups[0].asked {
			q.limit = defaultTop
		}
	}
	return nil
}

// implyFigure finds the total in "revenue by region" and the count in "orders
// per month".
func (q *query) implyFigure() {
	subject := q.subject()
	grouped := len(q.groups) > 0 && (q.groups[0].table == nil || len(q.outputs) == 0 || q.groups[0].table != q.outputs[0].table)
	switch {
	case q.ranked:
		total, ok := q.order.summed()
		manyRows := subject != nil && subject != q.order.table ||
			subject == nil && (len(q.groups) > 0 || len(q.outputs) == 1 && repeats(q.outputs[0].column))
		if ok && manyRows {
			q.order = total
		} else if manyRows && subject == nil && len(q.outputs) == 1 && isPartOfYear(q.outputs[0].column) && q.order.isColumn() && q.order.column.IsTally() {
			q.order.function, q.order.guessed = sum, true // a month's bookings are those of its days
		}
	case len(q.outputs) == 1 && (grouped || len(q.groups) == 0 && subject == nil && !q.isLookup() && q.order == term{} && !q.distinct):
		q.outputs[0], _ = q.outputs[0].summed()
	case len(q.outputs) == 0 && subject != nil && !q.everything && (grouped && q.groups[0].table != subject || subject.IsMoney() && len(q.filters) > 0):
		if figure, ok := sizeOf(subject); ok {
			q.outputs = []term{figure}
		}
	}
}

// isLookup reports whether a filter names one row of the table that is shown.
func (q *query) isLookup() bool {
	return slices.ContainsFunc(q.filters, func(f filter) bool {
		return f.isColumn() && f.table == q.outputs[0].table && (f.column.IsLabel() || slices.Contains(f.table.Key, f.column))
	})
}

func mostlyRepeats(c *schema.Column) bool {
	return c.IsText() && c.Sample.Complete && 3*len(c.Sample.Values) <= 2*c.Sample.Seen
}

// completeList completes a query that returns rows as they are.
func (q *query) completeList() error {
	if len(q.groups) == 1 && q.groups[0].each && q.groups[0].table != nil && len(q.outputs) > 0 && !q.ranked && q.subject() == nil {
		q.mentions, q.groups = xslices.Append(q.mentions, mention{table: q.groups[0].table, role: subject}), nil
	}
	if len(q.groups) > 0 {
		return errGrouping
	}
	subject := q.subject()
	switch {
	case len(q.outputs) > 0 && q.everything, len(q.outputs) == 0 && subject == nil:
		return errNothingAsked
	case len(q.outputs) > 0:
		if len(q.outputs) == 1 && !q.distinct && !q.ranked && mostlyRepeats(q.outputs[0].column) && !q.isLookup() {
			return errRepeats
		}
		if subject == nil && q.ranked && q.outputs[0].column.Sample.Repeats && !q.outputs[0].column.IsLabel() && q.limit > 1 {
			return errGrouping // the top five cities may be five rows of one city
		}
	case len(subject.Label) > 0 && !q.everything:
		q.outputs = columnTerms(subject.Label)
		if q.ranked {
			q.outputs = xslices.AppendMissing(q.outputs, q.order)
		}
	case len(subject.Columns) <= maxListColumns || q.everything:
		q.outputs = columnTerms(subject.Columns)
	default:
		return errNothingAsked
	}
	if q.distinct && q.order != (term{}) && !slices.Contains(q.outputs, q.order) {
		return errOrder
	}
	return nil
}

// completeGroups completes a query that aggregates.
func (q *query) completeGroups() error {
	figures, plains := q.aggregates(), q.columnOutputs()
	fact, subject := figures[0].table, q.subject()
	if q.everything || q.ranked && q.order.isColumn() || slices.ContainsFunc(figures, func(t term) bool { return t.table != fact }) {
		return errGrouping
	}
	picksGroups := q.order.isAggregate() || slices.ContainsFunc(q.filters, filter.isAggregate)
	otherSubject := subject != nil && subject != fact
	asked := slices.ContainsFunc(q.groups, group.isAsked)
	switch {
	case q.ranked && !xslices.All(q.groups, group.isAsked) && (asked || otherSubject || len(plains) > 0):
		return errGrouping // the best within each group
	case len(q.groups) > 0 && !asked && otherSubject && slices.ContainsFunc(q.filters, filter.isAggregate) && !q.groupsFix(subject):
		return errGrouping // "customers with 2 orders per month" are no months
	case len(q.groups) > 0 || !picksGroups:
	case subject != nil && (subject != fact || len(plains) == 0):
		q.groups = []group{{table: subject, asked: true}}
	default:
		for _, t := range plains {
			q.groups = append(q.groups, group{column: t.column, asked: true})
		}
	}
	for _, f := range q.filters {
		if f.several && !f.negated && !slices.Contains(q.groups, group{column: f.column}) {
			if q.ranked && !q.groupsFix(f.table) && !slices.Contains(q.groups, group{column: f.column, asked: true}) {
				return errGrouping // the best in each, or in both together
			}
			q.groups = append(q.groups, group{column: f.column})
		}
	}
	if len(q.groups) == 0 && (picksGroups || q.order != term{}) || slices.ContainsFunc(xslices.Append(plains, q.order), q.variesInGroup) {
		return errGrouping
	}
	for _, g := range q.groups {
		if err := q.checkGroup(g, figures); err != nil {
			return err
		}
	}
	// A figure that picks the rows is shown, unless the question lists what to show.
	if len(plains) == 0 || q.groups[0].table == nil {
		q.outputs = xslices.AppendMissing(q.outputs, figures...)
	}
	return nil
}

func (g group) isAsked() bool { return g.asked }

// groupsFix reports whether each group belongs to one row of table.
func (q *query) groupsFix(table *schema.Table) bool {
	return slices.ContainsFunc(q.groups, func(g group) bool {
		if g.table == nil {
			return false
		}
		_, ok := g.table.Ancestors()[table]
		return ok
	})
}

func (q *query) variesInGroup(t term) bool {
	return t.isColumn() && !slices.ContainsFunc(q.groups, func(g group) bool { return g.column == t.column || g.table == t.table })
}

func (q *query) checkGroup(g group, figures []term) error {
	fact := figures[0].table
	switch {
	case g.table != nil && len(g.table.Key) == 0, g.table == fact && figures[0].function != metricFunction:
		return errGrouping
	case g.column != nil && g.column.Table == fact && (g.column.IsLabel() && !g.column.Sample.Repeats || slices.Equal(fact.Key, []*schema.Column{g.column})) &&
		!slices.ContainsFunc(q.filters, func(f filter) bool { return f.several }) && figures[0].function != metricFunction && !figures[0].guessed:
		return errGrouping // each group would be one row
	case g.each && g.column == nil && slices.ContainsFunc(figures, func(t term) bool { return t.function == average && t.column.IsAdditive() }):
		return errGrouping // "average spend per month" may be an average of totals
	case g.unit != "" || g.table == nil && g.column.Table == fact:
		return nil
	}
	if q.ranked && q.direction == ascending && q.order.function == count || slices.ContainsFunc(q.filters, filter.admitsZero) {
		return errZeroes
	}
	return nil
}

func (f filter) admitsZero() bool {
	return f.isAggregate() && f.function != average && (f.negated || f.operator == "<" || f.operator == "<=" || f.numbers[0] == "0")
}

func (q *query) completeDates() error {
	for i, g := range q.groups {
		switch {
		case g.unit != "" && q.level != nil:
			q.groups[i].column = q.level.From
		case g.unit != "":
			date := q.groupDate()
			if date == nil || date.IsYear() && g.unit != sql.Year {
				return errDate
			}
			q.groups[i].column = date
			if date.IsYear() {
				q.groups[i].unit = ""
			}
		case g.column != nil && g.column.IsDate() && g.column.Kind != sql.Date && !slices.Contains(q.outputs, columnTerm(g.column)):
			q.groups[i].unit = sql.Day
		}
	}
	for i, f := range q.filters {
		if !f.isPeriod() {
			continue
		}
		date := f.column
		if date == nil {
			date = q.dateOfState(q.date())
		}
		if date == nil || date.IsYear() && !f.period.WholeYears() {
			return errDate
		}
		q.filters[i].term = columnTerm(date)
	}
	return nil
}

// groupDate cuts "orders shipped in 2024 by month" into the months of shipping.
func (q *query) groupDate() *schema.Column {
	figure := q.aggregates()[0]
	for _, f := range q.filters {
		if f.isPeriod() && f.table == figure.table && !figure.hasOwnDate() {
			return f.column
		}
	}
	return q.dateOfState(q.date())
}

// date returns the column that an unqualified period refers to, or nil.
func (q *query) date() *schema.Column {
	if figures := q.aggregates(); len(figures) > 0 {
		if figures[0].hasOwnDate() || !slices.ContainsFunc(q.mentions, func(m mention) bool { return m.role == companion }) {
			return figures[0].date()
		}
	}
	for _, m := range q.mentions {
		if m.role == companion {
			return dateOf(m.table)
		}
	}
	return dateOf(cmp.Or(q.subject(), q.outputs[0].table))
}

func (t term) hasOwnDate() bool { return t.metric != nil && t.metric.Date != nil }

// date returns the column by which a figure is dated, or nil.
func (t term) date() *schema.Column {
	if t.hasOwnDate() {
		return t.metric.Date
	}
	return dateOf(t.table)
}

// dateOfState dates "cancelled orders" by cancelled_at, where there is one.
func (q *query) dateOfState(usual *schema.Column) *schema.Column {
	for _, f := range q.filters {
		if usual == nil || !f.isColumn() || f.isPeriod() || f.table != usual.Table {
			continue
		}
		state := f.state()
		for _, column := range f.table.Columns {
			if column.IsDate() && !f.negated && len(state) > 0 && xslices.Subset(state, column.Names[0].Stems) {
				q.namedDates = xslices.Append(q.namedDates, column)
				return column
			}
		}
		if f.isOngoing() {
			return nil
		}
	}
	return usual
}

// dateOf lets the lines of an order take the order's date.
func dateOf(table *schema.Table) *schema.Column {
	if slices.ContainsFunc(table.Columns, (*schema.Column).IsDate) || table.Date != nil {
		return table.Date
	}
	for _, join := range table.Parents {
		if xslices.Subset(join.Parent().Names[0].Stems, table.Names[0].Stems) {
			return join.Parent().Date
		}
	}
	return nil
}

// checkFilters rejects two conditions on one column, unless they are the two
// ends of a range.
func (q *query) checkFilters() error {
	for i, f := range q.filters {
		for _, other := range q.filters[:i] {
			if other.term == f.term && !isRange(f, other) && !isRange(other, f) {
				return errFilters
			}
		}
	}
	return nil
}

func isRange(from, to filter) bool {
	return strings.HasPrefix(from.operator, ">") && strings.HasPrefix(to.operator, "<")
}
