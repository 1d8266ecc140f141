package change

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"footnote/agent/internal/calendar"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/xslices"
	"footnote/internal/display"
	"footnote/sql"
)

// A Querier runs a statement through the guard, under the asker's rights.
type Querier func(ctx context.Context, statement string, maxRows int) (*sql.Result, error)

// A Source is a statement that an explanation cites, with its result.
type Source struct {
	SQL, Counted string
	Formats      []string
	Result       *sql.Result
}

// A reader reads the sums for one comparison.
type reader struct {
	*Measure
	query   Querier
	periods Periods
	// rows counts those of both periods.
	rows float64
	// isSample is set when Measure has a filter that keeps only some rows.
	isSample bool
}

// sample returns a reader of fewer rows, if there are many and a column numbers them.
// Unlike a random sample it is the same each time, and on every engine.
func (m *reader) sample() *reader {
	const manyRows, sampleRows, parts = 400_000, 100_000, 101 // a prime, so as not to beat with any pattern
	numbering := xslices.First(slices.Concat(m.root.Key, m.root.Columns), func(c *schema.Column) bool {
		isKey := len(m.root.Key) == 1 && m.root.Key[0] == c
		return c.Kind == sql.Integer && (isKey || c.IsKey() && c.Sample.Distinct > maxValues && 10*c.Sample.Distinct > 9*c.Sample.Seen)
	})
	if m.rows < manyRows || numbering == nil || m.level != nil || m.fraction.unit() != nil {
		return m
	}
	kept, some := math.Ceil(parts*sampleRows/m.rows), *m.Measure
	some.where = xslices.Append(m.where, fmt.Sprintf("%s %% %d < %.0f", m.column(numbering), parts, kept))
	return &reader{Measure: &some, query: m.query, periods: m.periods, rows: m.rows * kept / parts, isSample: true}
}

// readsLogs holds for a total or a mean of amounts, unless there are so many rows
// that means are sharp enough, and logarithms would be slow.
func (m *reader) readsLogs() bool {
	const manyRows = 100_000
	return m.rows < manyRows && !m.isSample && !m.fraction.top.isCount() && (!m.IsRatio() || m.fraction.bottom.countsRows())
}

// A key is something to group by.
type key struct{ sql, name string }

// sumsSQL writes a statement that selects keys and then the sums of each group.
// With extremes, the least and the greatest top value follow.
func (m *reader) sumsSQL(keys []key, source string, extremes bool) string {
	selected := xslices.Map(keys, func(k key) string { return k.sql + " AS " + k.name })
	x, d := m.fraction.top.ofRow(), m.fraction.bottom.ofRow()
	if unit := m.fraction.unit(); unit != nil {
		inner := xslices.Append(selected, m.fraction.top.over("")+" AS x")
		if m.IsRatio() {
			inner = append(inner, m.fraction.bottom.over("")+" AS d")
		}
		source = fmt.Sprintf("\nFROM (SELECT %s%s\nGROUP BY %s, %s) AS units", strings.Join(inner, ", "), source, positions(len(keys)), unit.value)
		selected, x, d = xslices.Map(keys, func(k key) string { return k.name }), "x", "d"
	}
	// 1e0 keeps the squares of whole numbers from overflowing.
	selected = append(selected, "COUNT(*) AS row_count", "SUM("+x+") AS total", fmt.Sprintf("SUM(1e0 * %s * %[1]s) AS squares", x))
	if m.IsRatio() {
		selected = append(selected, "SUM("+d+") AS divisor", fmt.Sprintf("SUM(1e0 * %s * %[1]s) AS divisor_squares", d), fmt.Sprintf("SUM(1e0 * %s * %s) AS products", x, d))
	}
	if m.readsLogs() {
		// PI() makes a decimal a float, whose logarithm is far quicker, and cancels out in any change.
		log := when(x+" > 0", "LN(PI() * "+x+")")
		selected = append(selected, "COUNT("+when(x+" > 0", "1")+") AS positive", "SUM("+log+") AS logs", "SUM(POWER("+log+", 2)) AS log_squares")
	}
	if extremes {
		selected = append(selected, "MIN("+x+") AS smallest", "MAX("+x+") AS largest")
	}
	return "SELECT " + strings.Join(selected, ", ") + source + "\nGROUP BY " + positions(len(keys))
}

func positions(n int) string {
	list := make([]string, n)
	for i := range list {
		list[i] = strconv.Itoa(i + 1)
	}
	return strings.Join(list, ", ")
}

// sumsIn reads the columns that follow the keys of sumsSQL.
func (m *reader) sumsIn(row []any) sums {
	n, x := number(row[0]), number(row[1])
	s, rest := sums{n: n, x: x, xx: number(row[2]), d: n, dd: n, xd: x}, row[3:]
	if m.IsRatio() {
		s.d, s.dd, s.xd, rest = number(rest[0]), number(rest[1]), number(rest[2]), rest[3:]
	}
	if m.readsLogs() {
		s.logs = moments{number(rest[0]), number(rest[1]), number(rest[2])}
	}
	return s
}

// value is the figure for some rows.
func (m *Measure) value(s sums) float64 {
	if m.IsRatio() {
		return s.rate()
	}
	return s.x
}

func number(cell any) float64 {
	n, _ := display.Float(cell)
	return n
}

func dayIn(cell any) (time.Time, bool) {
	text, _ := cell.(string)
	day, err := time.Parse(time.DateOnly, text[:min(len(text), len(time.DateOnly))])
	return day, err == nil
}

// readTotals reads the figure as its statement wrote it, and the rows of each period.
func (m *Measure) readTotals(ctx context.Context, query Querier, p Periods) (source Source, values, rows [2]float64, err error) {
	before, after := m.db.Dialect.String(p.name(p.Before)), m.db.Dialect.String(p.name(p.After))
	source = Source{
		SQL: fmt.Sprintf("SELECT CASE WHEN %s THEN %s ELSE %s END AS %s, %s AS %s, COUNT(*) AS row_count%s\nGROUP BY 1\nORDER BY MIN(%s)",
			m.in(p.After), after, before, m.db.Dialect.Ident("period"), m.figure, m.alias(), m.source(nil, p.Before, p.After), m.moment()),
		Counted: m.counted(m.Name+" in each period", p.Before, p.After), Formats: []string{display.Plain, m.Format, display.Number},
	}
	if source.Result, err = query(ctx, source.SQL, 2); err != nil {
		return source, values, rows, err
	}
	for _, row := range source.Result.Rows {
		i := 0
		if row[0] == p.name(p.After) {
			i = 1
		}
		values[i], rows[i] = number(row[1]), number(row[2])
	}
	return source, values, rows, nil
}

func (m *Measure) moment() string {
	if m.level != nil {
		return m.day()
	}
	return m.column(m.date)
}

func (m *Measure) alias() string {
	return m.db.Dialect.Ident(strings.ReplaceAll(strings.ToLower(fmt.Sprintf("%.40s", m.Name)), " ", "_"))
}

// counted says what a statement of m's reads.
func (m *Measure) counted(what string, periods ...calendar.Period) string {
	text := fmt.Sprintf("%s: %s from %s", what, m.figure, m.root.ID())
	if m.level != nil {
		text += ", as it stood at the end of each period"
	} else {
		text += ", by " + m.date.String() + " " + strings.Join(xslices.Map(periods, calendar.Period.String), " and ")
	}
	if len(m.where) > 0 {
		text += fmt.Sprintf(", where %.300s", strings.Join(m.where, " and "))
	}
	return text
}

// LastDay returns the day of the latest row up to today, or the zero time.
func (m *Measure) LastDay(ctx context.Context, query Querier, now time.Time) (time.Time, error) {
	if m.level != nil {
		return calendar.Day(now), nil
	}
	upToToday := m.in(calendar.Period{To: calendar.Day(now).AddDate(0, 0, 1)})
	result, err := query(ctx, "SELECT MAX("+m.clock.Date(m.date, m.column(m.date))+")"+m.joined(nil)+m.filtered(upToToday), 1)
	if err != nil || len(result.Rows) == 0 {
		return time.Time{}, err
	}
	day, _ := dayIn(result.Rows[0][0])
	return day, nil
}

// readTurnover returns the share of a level's rows that are in only one of the
// periods. The others are the same rows twice, and add nothing to chance.
func (m *Measure) readTurnover(ctx context.Context, query Querier, p Periods, rows float64) (float64, error) {
	if m.level == nil {
		return 1, nil
	}
	inBoth := m.clock.LevelBefore(m.level, m.column, p.Before.To) + " AND " + m.clock.LevelBefore(m.level, m.column, p.After.To)
	result, err := query(ctx, "SELECT COUNT(*)"+m.joined(nil)+m.filtered(inBoth), 1)
	if err != nil {
		return 0, err
	}
	const fewest = 10
	return min(1, max(fewest, rows-2*number(result.Rows[0][0]))/rows), nil
}

// A cube holds both periods' rows, summed by the values of some dimensions.
type cube struct {
	dimensions []*schema.Column
	// values holds each dimension's values, sorted, so that ties fall alike on every engine.
	values [][]any
	cells  []cell
}

type cell struct {
	// at holds the index of its value in each dimension.
	at []int
	move
}

// readCube returns nil if there are more cells than a result may have.
func (m *reader) readCube(ctx context.Context, dimensions []*schema.Column) (*cube, error) {
	p := m.periods
	keys := []key{{"CASE WHEN " + m.in(p.After) + " THEN 1 ELSE 0 END", "is_after"}}
	for i, c := range dimensions {
		keys = append(keys, key{m.column(c), fmt.Sprint("key_", i)})
	}
	result, err := m.query(ctx, m.sumsSQL(keys, m.source(dimensions, p.Before, p.After), false), 2*maxCells)
	if err != nil || result.Truncated {
		return nil, err
	}
	c := &cube{dimensions: dimensions, cells: make([]cell, len(result.Rows))}
	for i, row := range result.Rows {
		c.cells[i] = cell{make([]int, len(dimensions)), move{before: m.sumsIn(row[len(keys):])}}
		if number(row[0]) == 1 {
			c.cells[i].move = move{after: c.cells[i].before}
		}
	}
	for d := range dimensions {
		texts, values := make([]string, len(result.Rows)), map[string]any{}
		for i, row := range result.Rows {
			texts[i] = sortKey(row[d+1])
			values[texts[i]] = row[d+1]
		}
		sorted := xslices.SortedSet(texts)
		for i, text := range texts {
			c.cells[i].at[d], _ = slices.BinarySearch(sorted, text)
		}
		c.values = append(c.values, xslices.Map(sorted, func(text string) any { return values[text] }))
	}
	return c.withoutCalendars(), nil
}

// withoutCalendars drops the dimensions whose values mostly come and go with the
// period, as the name of a month does. They would only restate the question.
func (c *cube) withoutCalendars() *cube {
	all := sumOf(c.cells)
	for d := range slices.Backward(c.dimensions) {
		var gone, come float64
		for _, g := range c.singles(c.cells, d) {
			if g.after.n == 0 || g.before.n == 0 {
				gone, come = gone+g.before.n, come+g.after.n
			}
		}
		if 2*gone <= all.before.n || 2*come <= all.after.n {
			continue
		}
		c.dimensions, c.values = slices.Delete(slices.Clone(c.dimensions), d, d+1), slices.Delete(c.values, d, d+1)
		for i := range c.cells {
			c.cells[i].at = slices.Delete(c.cells[i].at, d, d+1)
		}
	}
	return c
}

func sortKey(value any) string {
	if text, ok := value.(string); ok {
		return text
	}
	return fmt.Sprint("\x00", value)
}

// LastWhole returns the latest period of a unit that is over and has rows.
func (m *Measure) LastWhole(ctx context.Context, query Querier, unit sql.Unit, now time.Time) (calendar.Period, error) {
	by := m.db.Calendar
	last, err := m.LastDay(ctx, query, by.Around(calendar.Day(now), unit).From.AddDate(0, 0, -1))
	if err == nil && last.IsZero() {
		err = EmptyError("There are no rows for " + m.Name + " before this " + string(unit) + ".")
	}
	return by.Around(last, unit), err
}
