package change

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"footnote/agent/internal/schema"
	"footnote/internal/answer"
	"footnote/internal/display"
)

// A driver is a segment that accounts for part of the change.
type driver struct {
	Segment
	// own leaves out the rows of earlier drivers, and overlaps is set if there are any.
	own      move
	overlaps bool
	effect   effect
}

const everythingElse = "everything else"

// readDrivers takes all figures of the drivers from the table that is shown.
func (e *Explanation) readDrivers(ctx context.Context, query Querier, segments []Segment) error {
	m := e.measure
	breakdown, moves, err := e.readBreakdown(ctx, query, segments)
	if err != nil {
		return err
	}
	e.Sources, e.rest, e.all = append([]Source{breakdown}, e.Sources...), moves[len(segments)], sumOfMoves(moves)
	var sum effect
	for i, segment := range segments {
		d := driver{Segment: segment, own: moves[i], effect: ownEffect(moves[i])}
		if m.IsRatio() {
			d.effect = ratioEffect(d.own, sumOfMoves(moves[i+1:]))
		}
		sum.volume, sum.rate = sum.volume+math.Abs(d.effect.volume), sum.rate+math.Abs(d.effect.rate)
		values := map[string]string{}
		for _, condition := range segment {
			values[condition.Column.String()] = condition.text()
		}
		e.drivers = append(e.drivers, d)
		e.Drivers = append(e.Drivers, answer.Driver{Segment: values, Before: tidy(m.value(d.own.before)), After: tidy(m.value(d.own.after))})
	}
	if m.IsRatio() && sum.volume > sum.rate {
		e.Finding = answer.Mix
	}
	return e.readOverlaps(ctx, query)
}

func sumOfMoves(moves []move) (all move) {
	for _, m := range moves {
		all = all.plus(m)
	}
	return all
}

// readBreakdown reads a row for each segment, and a last one for all other rows.
func (e *Explanation) readBreakdown(ctx context.Context, query Querier, segments []Segment) (Source, []move, error) {
	m, p := e.measure, e.periods
	var columns []*schema.Column
	var labels []any
	var cases []string
	for _, segment := range segments {
		cases = append(cases, "WHEN "+m.test(segment)+" THEN "+m.db.Dialect.String(segment.String()))
		columns, labels = append(columns, segment.columns()...), append(labels, segment.String())
	}
	labels = append(labels, everythingElse)
	weight, noun, name := total{{factor: 1, value: "1"}}, "rows", m.db.Dialect.Ident
	if m.IsRatio() {
		weight, noun = m.fraction.bottom, "base"
	}
	selected := fmt.Sprintf("CASE %s ELSE '%s' END AS segment,\n%s AS %s,\n%s AS %s", strings.Join(cases, " "), everythingElse,
		m.fraction.over(m.in(p.Before)), name(p.name(p.Before)), m.fraction.over(m.in(p.After)), name(p.name(p.After)))
	source := Source{Counted: m.counted(m.Name+" by segment", p.Before, p.After), Formats: []string{display.Plain, m.Format, m.Format}}
	if m.IsRatio() || !m.fraction.top.isCount() {
		selected += fmt.Sprintf(",\n%s AS %s_before,\n%s AS %[2]s_after", weight.over(m.in(p.Before)), noun, weight.over(m.in(p.After)))
		source.Formats = append(source.Formats, display.Number, display.Number)
	}
	source.SQL = "SELECT " + selected + m.source(columns, p.Before, p.After) + "\nGROUP BY 1"
	var err error
	source.Result, err = query(ctx, source.SQL, len(labels))
	if err != nil {
		return source, nil, err
	}
	place := func(row []any) int { return slices.Index(labels, row[0]) }
	slices.SortFunc(source.Result.Rows, func(a, b []any) int { return place(a) - place(b) })
	moves := make([]move, len(labels))
	for _, row := range source.Result.Rows {
		weights := row[len(row)-2:] // which for a count are the figures themselves
		if i := place(row); i >= 0 {
			moves[i] = move{m.sumsOf(number(row[1]), number(weights[0])), m.sumsOf(number(row[2]), number(weights[1]))}
		}
	}
	return source, moves, nil
}

// sumsOf returns as much of the sums as a figure and its rows, or a ratio and its base, give.
func (m *Measure) sumsOf(value, weight float64) sums {
	if m.IsRatio() {
		value *= weight
	}
	return sums{n: weight, x: value, d: weight}
}

// readOverlaps gives each later driver the figures of its whole segment, of which the
// table has only what the earlier ones left.
func (e *Explanation) readOverlaps(ctx context.Context, query Querier) error {
	m, p := e.measure, e.periods
	var selected []string
	var columns []*schema.Column
	for _, d := range e.drivers[1:] {
		selected = append(selected, m.fraction.over(m.in(p.Before)+" AND "+m.test(d.Segment)), m.fraction.over(m.in(p.After)+" AND "+m.test(d.Segment)))
		columns = append(columns, d.columns()...)
	}
	if len(selected) == 0 {
		return nil
	}
	result, err := query(ctx, "SELECT "+strings.Join(selected, ",\n")+m.source(columns, p.Before, p.After), 1)
	if err != nil {
		return err
	}
	for i := 1; i < len(e.drivers); i++ {
		d, before, after := &e.Drivers[i], tidy(number(result.Rows[0][2*i-2])), tidy(number(result.Rows[0][2*i-1]))
		e.drivers[i].overlaps = math.Abs(relative(before, d.Before))+math.Abs(relative(after, d.After)) > 1e-9
		d.Before, d.After = before, after
	}
	return nil
}
