package change

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"footnote/agent/internal/calendar"
	"footnote/internal/answer"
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
	// searched counts the dimensions, and sampled is set if only some rows were searched.
	searched int
	sampled  bool
}

// An EmptyError says that a period has no rows to compare.
type EmptyError string

func (e EmptyError) Error() string { return string(e) }

// Explain compares the figure between two periods. It runs a bounded number of statements.
func (m *Measure) Explain(ctx context.Context, query Querier, p Periods) (*Explanation, error) {
	totals, values, rows, err := m.readTotals(ctx, query, p)
	if err != nil {
		return nil, err
	}
	if err := m.checkRows(ctx, query, p, rows); err != nil {
		return nil, err
	}
	whole := &reader{Measure: m, query: query, periods: p, rows: rows[0] + rows[1]}
	s := &search{reader: whole.sample()}
	s.turnover, err = m.readTurnover(ctx, query, p, s.rows)
	if err != nil {
		return nil, err
	}
	candidates, err := s.run(ctx)
	if err != nil {
		return nil, err
	}
	e := &Explanation{
		Change: answer.Change{
			Metric: m.Name, Before: tidy(values[0]), After: tidy(values[1]), Drivers: []answer.Driver{},
			BeforeDays: daysOf(p.Before), AfterDays: daysOf(p.After),
		},
		Sources: []Source{totals}, measure: m, periods: p, searched: len(s.searched), sampled: s.isSample,
	}
	if len(s.skipped) > 0 {
		e.Warnings = append(e.Warnings, fmt.Sprintf("There was too much to search everything, so I left out %.300s.", listColumns(s.skipped)))
	}
	history := whole
	if len(candidates) > 0 {
		history = s.reader
	}
	segments, source, err := e.judge(ctx, history, candidates, s.turnover)
	if err == nil && e.Finding != answer.Segments && history.isSample { // any other finding quotes the history
		_, source, err = e.judge(ctx, whole, nil, s.turnover)
	}
	if err != nil {
		return nil, err
	}
	if e.Finding == answer.Segments {
		return e, e.readDrivers(ctx, query, segments)
	}
	e.Sources = append(e.Sources, source)
	return e, nil
}

// judge reads the history and sets the finding. It returns the candidates that are
// unusual. Faults of the data come first, since they also show as a move of the business.
func (e *Explanation) judge(ctx context.Context, r *reader, candidates []candidate, turnover float64) (segments []Segment, _ Source, err error) {
	const mostDrivers = 4
	h, err := r.readHistory(ctx, candidates)
	if err != nil {
		return nil, Source{}, err
	}
	e.all, e.variation, e.gaps = h.move(h.now(), everything), h.variation(turnover), [2]gap{h.gapIn(e.periods.Before), h.gapIn(e.periods.After)}
	for i, c := range candidates {
		if len(segments) < mostDrivers && h.isUnusual(i+1, c, turnover) && e.isMaterial(h.move(h.now(), i+1), h.move(h.now(), 0)) {
			segments = append(segments, c.Segment)
		}
	}
	change := e.measure.value(e.all.after) - e.measure.value(e.all.before)
	e.outlier = h.outlier(change)
	if e.outlier.effect == 0 && len(segments) == 0 && !e.variation.isOrdinary() {
		e.outlier = h.outgrownRow(change)
	}
	switch {
	case !e.measure.IsRatio() && divide(e.gaps[0].usual-e.gaps[1].usual, change) >= 0.5:
		e.Finding = answer.MissingData
	case e.outlier.effect != 0:
		e.Finding = answer.Outlier
	case len(segments) > 0:
		e.Finding = answer.Segments
	case e.variation.isOrdinary():
		e.Finding = answer.Noise
	default:
		e.Finding = answer.Broad
	}
	return segments, h.source, nil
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

// tidy drops the digits that only come from the order in which floats were added.
func tidy(value float64) float64 {
	if value == 0 {
		return 0
	}
	scale := math.Pow(10, 11-math.Floor(math.Log10(math.Abs(value))))
	return math.Round(value*scale) / scale
}

func byMagnitude(a, b float64) int { return cmp.Compare(math.Abs(a), math.Abs(b)) }
