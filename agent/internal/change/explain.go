package change

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"footnote/agent/internal/calendar"
	"footnote/agent/internal/schema"
	"footnote/internal/answer"
	"footnote/internal/display"
)

// An Explanation says where a change happened.
type Explanation struct {
	answer.Change
	// Sources are what its text cites, as [1], [2] and so on.
	Sources  []Source
	Warnings []string

	measure *Measure
	periods Periods
	all     move
	drivers []driver
	// rest is the rows of no driver.
	rest      move
	variation variation
	gaps      [2]gap
	outlier   outlier
	searched  int
}

// A driver is a segment that accounts for part of the change.
type driver struct {
	Segment
	// own leaves out the rows of earlier drivers, and overlaps is set if there are any.
	own      move
	overlaps bool
	effect   effect
}

// An EmptyError says that a period has no rows to compare.
type EmptyError string

func (e EmptyError) Error() string { return string(e) }

// Explain compares the figure between two periods. It runs at most nine statements.
func (m *Measure) Explain(ctx context.Context, query Querier, p Periods) (*Explanation, error) {
	totals, values, rows, err := m.readTotals(ctx, query, p)
	if err != nil {
		return nil, err
	}
	if err := m.checkRows(ctx, query, p, rows); err != nil {
		return nil, err
	}
	s := &search{reader: &reader{m, query, p, rows[0] + rows[1]}}
	s.turnover, err = m.readTurnover(ctx, query, p, s.rows)
	if err != nil {
		return nil, err
	}
	cells, err := s.cube(ctx)
	if err != nil {
		return nil, err
	}
	var candidates []candidate
	if cells != nil {
		candidates = s.candidates(cells)
	}
	h, err := s.readHistory(ctx, candidates)
	if err != nil {
		return nil, err
	}
	e := &Explanation{
		Change: answer.Change{
			Metric: m.Name, Before: tidy(values[0]), After: tidy(values[1]), Drivers: []answer.Driver{},
			BeforeDays: daysOf(p.Before), AfterDays: daysOf(p.After),
		},
		Sources: []Source{totals, h.source}, measure: m, periods: p, searched: len(s.searched),
		all: h.move(h.now(), everything), variation: h.variation(s.turnover), gaps: [2]gap{h.gapIn(p.Before), h.gapIn(p.After)},
	}
	if len(s.skipped) > 0 {
		e.Warnings = append(e.Warnings, fmt.Sprintf("There was too much to search everything, so I left out %.300s.", listColumns(s.skipped)))
	}
	var segments []Segment
	for i, c := range candidates {
		if h.isUnusual(i+1, c, s.turnover) && e.isMaterial(h.move(h.now(), i+1), h.move(h.now(), 0)) {
			segments = append(segments, c.Segment)
		}
	}
	e.Finding = e.judge(h, len(segments) > 0)
	if e.Finding != answer.Segments {
		return e, nil
	}
	const mostDrivers = 4
	e.addDrivers(cells, segments[:min(len(segments), mostDrivers)])
	breakdown, err := e.readBreakdown(ctx, query)
	e.Sources = []Source{breakdown, totals}
	return e, err
}

func (m *Measure) checkRows(ctx context.Context, query Querier, p Periods, rows [2]float64) error {
	if rows[0] > 0 && rows[1] > 0 {
		return nil
	}
	if rows[1] > 0 {
		return EmptyError(fmt.Sprintf("There are no rows for %s in %s, so there is nothing to compare %s with.", m.Name, p.name(p.Before), p.name(p.After)))
	}
	last, err := m.LastDay(ctx, query, lastDay(p.After))
	if err != nil {
		return err
	}
	text := fmt.Sprintf("There are no rows for %s in %s", m.Name, p.name(p.After))
	if !last.IsZero() && m.level == nil {
		text += "; the last before that is from " + p.name(calendar.Period{From: last, To: last.AddDate(0, 0, 1)})
	}
	return EmptyError(text + ".")
}

func (e *Explanation) change() float64 { return e.After - e.Before }

// isMaterial keeps out a segment that is sure but too small to matter, as many are in a large table.
func (e *Explanation) isMaterial(group, rest move) bool {
	const ofChange, ofFigure = 0.05, 0.005
	excess := group.after.x - group.before.x*divide(rest.after.x, rest.before.x)
	if e.measure.IsRatio() {
		excess = ratioEffect(group, rest).total() * divide(group.plus(rest).both().d, e.all.both().d)
	}
	was, is := e.measure.value(e.all.before), e.measure.value(e.all.after)
	return math.Abs(excess) >= max(ofChange*math.Abs(is-was), ofFigure*math.Abs(was))
}

// judge puts faults of the data first, since they would also show as a move of the business.
func (e *Explanation) judge(h *history, hasDrivers bool) answer.Finding {
	change := e.measure.value(e.all.after) - e.measure.value(e.all.before)
	if !e.measure.IsRatio() && divide(e.gaps[0].usual-e.gaps[1].usual, change) >= 0.5 {
		return answer.MissingData
	}
	var found bool
	e.outlier, found = h.outlier(change)
	switch {
	case found:
		return answer.Outlier
	case hasDrivers:
		return answer.Segments
	case e.variation.isOrdinary():
		return answer.Noise
	}
	return answer.Broad
}

func (e *Explanation) addDrivers(c *cube, segments []Segment) {
	m, remaining := e.measure, *c
	remaining.cells = slices.Clone(c.cells)
	var sum effect
	for _, segment := range segments {
		whole, own := c.placeOf(segment), remaining.placeOf(segment)
		remaining.cells = slices.DeleteFunc(remaining.cells, own.holds)
		e.rest = sumOf(remaining.cells)
		d := driver{Segment: segment, own: own.move, overlaps: own.rows() < whole.rows(), effect: ownEffect(own.move)}
		if m.IsRatio() {
			d.effect = ratioEffect(own.move, e.rest)
		}
		sum.volume, sum.rate = sum.volume+math.Abs(d.effect.volume), sum.rate+math.Abs(d.effect.rate)
		values := map[string]string{}
		for _, condition := range segment {
			values[condition.Column.String()] = condition.text()
		}
		e.drivers = append(e.drivers, d)
		e.Drivers = append(e.Drivers, answer.Driver{Segment: values, Before: tidy(m.value(whole.before)), After: tidy(m.value(whole.after))})
	}
	if m.IsRatio() && sum.volume > sum.rate {
		e.Finding = answer.Mix
	}
}

const everythingElse = "everything else"

// readBreakdown reads the table that is shown: each driver, and all other rows.
func (e *Explanation) readBreakdown(ctx context.Context, query Querier) (Source, error) {
	m, p := e.measure, e.periods
	var columns []*schema.Column
	label, order := "CASE", "CASE"
	for i, d := range e.drivers {
		label += fmt.Sprintf(" WHEN %s THEN %s", m.test(d.Segment), m.db.Dialect.String(d.String()))
		order += fmt.Sprintf(" WHEN %s THEN %d", m.test(d.Segment), i)
		columns = append(columns, d.columns()...)
	}
	weight, name := total{{factor: 1, value: "1"}}, m.db.Dialect.Ident
	if m.IsRatio() {
		weight = m.fraction.bottom
	}
	selected := fmt.Sprintf("%s ELSE '%s' END AS segment,\n%s AS %s,\n%s AS %s", label, everythingElse,
		m.fraction.over(m.in(p.Before)), name(p.name(p.Before)), m.fraction.over(m.in(p.After)), name(p.name(p.After)))
	source := Source{Counted: m.counted(m.Name+" by segment", p.Before, p.After), Formats: []string{display.Plain, m.Format, m.Format}}
	if m.IsRatio() || !m.fraction.top.isCount() {
		noun := map[bool]string{false: "rows", true: "base"}[m.IsRatio()]
		selected += fmt.Sprintf(",\n%s AS %s_before,\n%s AS %[2]s_after", weight.over(m.in(p.Before)), noun, weight.over(m.in(p.After)))
		source.Formats = append(source.Formats, display.Number, display.Number)
	}
	source.SQL = fmt.Sprintf("SELECT %s%s\nGROUP BY 1\nORDER BY MIN(%s ELSE %d END)", selected, m.source(columns, p.Before, p.After), order, len(e.drivers))
	var err error
	source.Result, err = query(ctx, source.SQL, len(e.drivers)+1)
	return source, err
}

// tidy drops the digits that only come from the order in which floats were added.
func tidy(value float64) float64 {
	if value == 0 {
		return 0
	}
	scale := math.Pow(10, 11-math.Floor(math.Log10(math.Abs(value))))
	return math.Round(value*scale) / scale
}

func byMagnitude(a, b float64) int { return cmp.Compare(math.Abs(a), math.Abs(b)) }
