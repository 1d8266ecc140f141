// Package change explains, by statistics and with no model, why a figure differs
// between two periods.
//
// The database sums the rows of both periods into cells, one for each combination
// of dimension values. A search over the cells proposes the segments that moved
// unlike all other rows. One more query reads their history by day, and only a
// segment whose move is unusual for it is kept.
package change

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"footnote/agent/internal/calendar"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/sqltree"
	"footnote/agent/internal/xslices"
	"footnote/internal/answer"
	"footnote/internal/display"
	"footnote/sql"
)

// A Measure is a figure over dated rows. It is cut from a statement, whose joins
// and filters it keeps, and whose period and grouping it drops.
type Measure struct {
	// Name is what a sentence calls the figure, and Format how it is shown.
	Name, Format string
	// Column is the figure's place in the statement's result.
	Column int
	// periodColumns are the places in that result of what is made from a date.
	periodColumns []int

	db    *schema.Database
	zone  *time.Location
	clock schema.Clock

	figure   string
	fraction fraction
	// reads holds the columns of the figure, which are never its dimensions.
	reads []*schema.Column

	from  string
	where []string
	root  *schema.Table
	// names holds what the statement calls each of its tables.
	names map[*schema.Table]string
	date  *schema.Column
	// level is set in place of date for a figure that stands at a moment.
	level *schema.During
}

// An UnfitError says why a statement's figure cannot be compared between periods.
type UnfitError string

func (e UnfitError) Error() string { return string(e) }

const (
	errShape     UnfitError = "it is not one plain SELECT over joined tables"
	errNoFigure  UnfitError = "it is not a sum, a count, an average or a ratio of those"
	errNoDate    UnfitError = "it is not clear which date its rows go by"
	errMixedDate UnfitError = "its period is not a condition of its own in WHERE"
	errSnapshot  UnfitError = "its table holds snapshots, which do not add up over a period"
)

// IsUnfit reports whether err is an UnfitError.
func IsUnfit(err error) bool {
	_, ok := errors.AsType[UnfitError](err)
	return ok
}

// MeasureOf reads the first figure of a statement. Days begin in zone.
func MeasureOf(db *schema.Database, zone *time.Location, statement string) (*Measure, error) {
	m := &Measure{db: db, zone: zone, clock: db.Clock(zone), Format: display.Number}
	s, err := parse(db, statement)
	if err != nil {
		return nil, err
	}
	s, err = parse(db, s.qualified()) // so that more tables can be joined
	if err != nil {
		return nil, err
	}
	m.from, m.names, m.root = s.Tables.In(s.text), s.names, s.root()
	m.Column = slices.IndexFunc(s.Items, func(item sqltree.Item) bool { return item.Has(isAggregate) })
	switch {
	case m.root == nil:
		return nil, errShape
	case m.Column < 0:
		return nil, errNoFigure
	case m.root.Snapshot != nil && !m.addsUpSnapshots(s):
		return nil, errSnapshot
	}
	item := s.Items[m.Column]
	m.figure, m.reads = item.In(s.text), s.columnsIn(item.Expr)
	m.Name = cmp.Or(strings.ReplaceAll(item.Alias.Text, "_", " "), "the figure")
	if m.fraction, err = s.fractionOf(item.Expr); err != nil {
		return nil, err
	}
	if len(m.fraction.top) == 0 {
		return nil, errNoFigure
	}
	return m, m.separateDates(s)
}

// addsUpSnapshots reports whether the figure is made of flows, such as new sales, and of no balance.
func (m *Measure) addsUpSnapshots(s *statement) bool {
	columns := s.columnsIn(s.Items[m.Column].Expr)
	isFlow := func(c *schema.Column) bool { return c.IsNumber() && !c.IsKey() }
	return !slices.ContainsFunc(columns, (*schema.Column).IsLevel) && slices.ContainsFunc(columns, isFlow)
}

// MeasureOfQuery is MeasureOf for a query that has run.
func MeasureOfQuery(db *schema.Database, zone *time.Location, q answer.Query) (*Measure, error) {
	m, err := MeasureOf(db, zone, q.SQL)
	if err == nil && m.Column < len(q.Formats) {
		m.Format = q.Formats[m.Column]
	}
	return m, err
}

// separateDates finds the date that the statement goes by, and keeps all other conditions.
func (m *Measure) separateDates(s *statement) error {
	conditions := s.Where.Conjuncts()
	var bounded, grouped []*schema.Column
	for _, condition := range conditions {
		if c := s.dateBoundedBy(condition); c != nil {
			bounded = xslices.AppendMissing(bounded, c)
		}
	}
	for i, item := range s.Items {
		c := xslices.First(s.columnsIn(item.Expr), (*schema.Column).IsDate)
		if c != nil && !item.Has(isAggregate) {
			grouped, m.periodColumns = append(grouped, c), append(m.periodColumns, i)
		}
	}
	var declared *schema.Column
	for _, metric := range m.db.Metrics {
		if metric.Table != m.root {
			continue
		}
		if d := metric.During; d != nil && slices.Contains(bounded, d.From) && (slices.Contains(bounded, d.Until) || d.Until == nil && metric.SQL == m.figure) {
			m.level = d
		}
		if metric.SQL == m.figure {
			declared = cmp.Or(declared, metric.Date)
		}
	}
	var dates []*schema.Column
	if m.level != nil {
		dates = []*schema.Column{m.level.From, m.level.Until}
	} else {
		usual := cmp.Or(declared, m.nearestDate())
		if len(bounded) > 0 && !slices.Contains(bounded, usual) {
			usual = xslices.Only(bounded, (*schema.Column).IsDate)
		}
		m.date = cmp.Or(cmp.Or(grouped...), usual)
		if m.date == nil || slices.Contains(m.reads, m.date) {
			return errNoDate
		}
		dates = []*schema.Column{m.date}
	}
	for _, condition := range conditions {
		c := s.dateBoundedBy(condition)
		switch {
		case c != nil && slices.Contains(dates, c):
		case s.setsPeriod(condition, m.date): // but also something else
			return errMixedDate
		default:
			m.where = append(m.where, enclosed(condition, s.text))
		}
	}
	if slices.ContainsFunc(s.From, func(r *sqltree.Relation) bool { return s.setsPeriod(r.On, m.date) }) {
		return errMixedDate
	}
	return nil
}

// Same reports whether two measures are one figure over the same rows, as far as their text shows.
func (m *Measure) Same(other *Measure) bool {
	return m.db == other.db && m.root == other.root && m.figure == other.figure && m.date == other.date && xslices.SameSet(m.where, other.where)
}

func (m *Measure) nearestDate() *schema.Column {
	for _, table := range m.ancestors() {
		if table.Date != nil && table.Date.IsDate() && len(m.root.Ancestors()[table].Joins) <= 1 {
			return table.Date
		}
	}
	return nil
}

// ancestors returns the root and the tables that its rows belong to, nearest first.
func (m *Measure) ancestors() []*schema.Table {
	paths := m.root.Ancestors()
	maps.DeleteFunc(paths, func(t *schema.Table, p schema.Path) bool { return p.Ambiguous && m.names[t] == "" })
	return slices.SortedFunc(maps.Keys(paths), func(a, b *schema.Table) int {
		return cmp.Or(len(paths[a].Joins)-len(paths[b].Joins), strings.Compare(a.ID(), b.ID()))
	})
}

// IsRatio reports whether the figure is an average or a ratio, and so is not the sum of its parts.
func (m *Measure) IsRatio() bool { return len(m.fraction.bottom) > 0 }

// IsLevel reports whether the figure stands at a moment, as a number of subscribers does.
func (m *Measure) IsLevel() bool { return m.level != nil }

// addsUpByDay is false for a level, and for a count of things that come back on other days.
func (m *Measure) addsUpByDay() bool {
	unit := m.fraction.unit()
	if m.level != nil || unit == nil || unit.column == nil {
		return m.level == nil && unit == nil
	}
	_, hasOneDate := unit.table().Ancestors()[m.date.Table]
	return hasOneDate && (unit.column.Join != nil || slices.Equal(unit.column.Table.Key, []*schema.Column{unit.column}))
}

// Database returns the database that m reads.
func (m *Measure) Database() *schema.Database { return m.db }

// column writes c as m's statements call it.
func (m *Measure) column(c *schema.Column) string {
	return cmp.Or(m.names[c.Table], m.db.TableSQL(c.Table)) + "." + m.db.Dialect.Ident(c.Name)
}

// A dayCutter is a dialect with a much cheaper way to find a time's day than to write its label.
type dayCutter interface {
	DayOf(expr string, kind sql.Kind, zone string) string
}

// day writes the day of a row. A level counts on the last day of each period.
func (m *Measure) day() string {
	if m.level != nil {
		return "moments.moment"
	}
	if dialect, ok := m.db.Dialect.(dayCutter); ok {
		return dialect.DayOf(m.column(m.date), m.date.DateKind(), m.zone.String())
	}
	return m.clock.Period(m.date, m.column(m.date), sql.Day, m.db.Calendar)
}

// in writes the test for whether one of the rows of source is in p.
func (m *Measure) in(p calendar.Period) string {
	if m.level != nil {
		return m.day() + " = " + m.db.Dialect.String(lastDay(p).Format(time.DateOnly))
	}
	return m.clock.Within(m.date, m.column(m.date), p)
}

// source writes FROM and WHERE for the rows of some periods, joined so that columns can be read.
func (m *Measure) source(columns []*schema.Column, periods ...calendar.Period) string {
	from := m.joined(columns)
	var moments, tests []string
	for _, p := range periods {
		test := m.in(p)
		if m.level != nil {
			moments = append(moments, "SELECT "+m.db.Dialect.String(lastDay(p).Format(time.DateOnly))+" AS moment")
			test += " AND " + m.clock.LevelBefore(m.level, m.column, p.To)
		}
		tests = append(tests, test)
	}
	if m.level != nil {
		from += "\nCROSS JOIN (" + strings.Join(moments, " UNION ALL ") + ") AS moments"
	} else if len(periods) == 2 && periods[0].To.Equal(periods[1].From) {
		tests = []string{m.in(calendar.Period{From: periods[0].From, To: periods[1].To})}
	}
	return from + m.filtered(strings.Join(tests, " OR "))
}

func (m *Measure) filtered(condition string) string {
	return "\nWHERE " + strings.Join(append([]string{"(" + condition + ")"}, m.where...), " AND ")
}

// joined keeps rows whose parent is missing, so that segments add up to the total.
func (m *Measure) joined(columns []*schema.Column) string {
	var joins []*schema.Join
	paths := m.root.Ancestors()
	for _, c := range xslices.Append(columns, m.date) {
		if c != nil && m.names[c.Table] == "" {
			joins = xslices.AppendMissing(joins, paths[c.Table].Joins...)
		}
	}
	lines := []string{"\nFROM " + m.from}
	for _, join := range joins {
		if m.names[join.Parent()] != "" {
			continue
		}
		pairs := make([]string, len(join.From))
		for i := range pairs {
			pairs[i] = m.column(join.To[i]) + " = " + m.column(join.From[i])
		}
		lines = append(lines, "LEFT JOIN "+m.db.TableSQL(join.Parent())+" ON "+strings.Join(pairs, " AND "))
	}
	return strings.Join(lines, "\n")
}
