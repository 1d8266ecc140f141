package chart

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/go-analyze/charts"

	"footnote/internal/display"
	"footnote/internal/shape"
)

const (
	minPeriods = 3
	maxPeriods = 1000
	lineHeight = 560
	maxTicks   = 6
)

// lines have one point for each period, with a gap where the result has none.
type lines struct {
	title, subtitle, format string
	periods                 []string
	names                   []string // of the series; a lone one has no name
	series                  [][]float64
	locale                  display.Locale
}

func (d data) overTime() (lines, bool) {
	for axis := range d.dimensions {
		if l, ok := d.along(axis); ok {
			return l, true
		}
	}
	return lines{}, false
}

// inOrder joins rows as they come, for someone who asked for a line.
func (d data) inOrder() (lines, bool) {
	l := lines{title: d.title(), subtitle: d.subtitle(len(d.values)), format: d.format, locale: d.locale}
	for _, label := range d.labels {
		if !slices.Contains(l.periods, label[0]) {
			l.periods = append(l.periods, label[0])
		}
	}
	for n, label := range d.labels {
		if !l.add(strings.Join(label[1:], ""), slices.Index(l.periods, label[0]), d.values[n]) {
			return l, false
		}
	}
	return l, len(l.periods) > 1
}

// add puts a value in the series with a name, unless there are too many series.
func (l *lines) add(name string, period int, value float64) bool {
	i := slices.Index(l.names, name)
	if i < 0 {
		i = len(l.names)
		if i == len(palette) {
			return false
		}
		l.names, l.series = append(l.names, name), append(l.series, slices.Repeat([]float64{math.NaN()}, len(l.periods)))
	}
	l.series[i][period] = value
	return true
}

// along reads one dimension as time, and the other, if any, as the series.
func (d data) along(axis int) (lines, bool) {
	l := lines{title: d.title(), subtitle: d.subtitle(len(d.values)), format: d.format, locale: d.locale}
	times := make([]time.Time, len(d.labels))
	for n, label := range d.labels {
		var ok bool
		times[n], ok = shape.ParsePeriod(label[axis])
		if !ok {
			return l, false
		}
	}
	// "The five best months" is a ranking, and its months are not neighbours.
	inOrder := slices.IsSortedFunc(times, time.Time.Compare) ||
		slices.IsSortedFunc(times, func(a, b time.Time) int { return b.Compare(a) })
	periods, step, ok := calendar(times)
	if !ok || !inOrder && (len(d.dimensions) == 1 || ranked(d.values)) {
		return l, false
	}
	for _, period := range periods {
		l.periods = append(l.periods, step.name(period))
	}
	for n, label := range d.labels {
		name := strings.Join(slices.Delete(slices.Clone(label), axis, axis+1), "")
		at, _ := slices.BinarySearchFunc(periods, times[n], time.Time.Compare)
		if !l.add(name, at, d.values[n]) {
			return l, false
		}
	}
	return l, len(d.values) >= minPeriods*len(l.series)
}

// A step is the distance from one period to the next.
type step struct{ months, days int }

func (s step) name(t time.Time) string {
	switch {
	case s.months == 0 || t.Day() != 1:
		return t.Format(time.DateOnly)
	case s.months == 12 && t.Month() == time.January:
		return t.Format("2006")
	case s.months == 3 && t.Month()%3 == 1:
		return fmt.Sprintf("%d Q%d", t.Year(), t.Month()/3+1)
	}
	return t.Format("2006-01")
}

// calendar returns every period from the first of times to the last, at the
// longest step that meets them all. It fails if most periods would be empty.
func calendar(times []time.Time) ([]time.Time, step, bool) {
	times = slices.Compact(slices.SortedFunc(slices.Values(times), time.Time.Compare))
	for _, s := range []step{{months: 12}, {months: 3}, {months: 1}, {days: 7}, {days: 1}} {
		var periods []time.Time
		met := 0
		for n := 0; met < len(times) && n < min(maxPeriods, 2*len(times)); n++ {
			periods = append(periods, times[0].AddDate(0, n*s.months, n*s.days))
			if periods[n].Equal(times[met]) {
				met++
			}
		}
		if met == len(times) {
			return periods, s, len(times) >= minPeriods
		}
	}
	return nil, step{}, false
}

func (l lines) draw() canvas {
	p := newCanvas(lineHeight, l.title, l.subtitle)
	style, top, bottom := font(13, faint), titleHeight+gap, lineHeight-margin-2*gap
	if len(l.series) > 1 {
		l.legend(p, top)
		top += 3 * gap
	}

	levels, figures, left := ticks(span(slices.Concat(l.series...))), []string{}, 0
	for _, level := range levels {
		figure := l.tickLabel(level)
		figures, left = append(figures, figure), max(left, margin+p.textWidth(figure, style)+gap)
	}
	low, high := levels[0], levels[len(levels)-1]
	y := func(value float64) int { return bottom - int(math.Round((value-low)/(high-low)*float64(bottom-top))) }
	for n, level := range levels {
		colour := rule
		if level == 0 {
			colour = faint
		}
		p.line(left, y(level), width-margin, y(level), colour, 1)
		p.text(figures[n], left-gap-p.textWidth(figures[n], style), y(level)+6, style)
	}

	const widestLabel = 160
	labels, label := make([]string, len(l.periods)), 0
	for n, period := range l.periods {
		labels[n] = p.shorten(period, style, widestLabel)
		label = max(label, p.textWidth(labels[n], style))
	}
	first, room := left+label/2, width-margin-left-label
	x := func(period int) int { return first + period*room/(len(l.periods)-1) }
	for n := 0; n < len(l.periods); n += 1 + (len(l.periods)-1)*(label+2*gap)/room {
		p.line(x(n), bottom, x(n), bottom+6, faint, 1)
		p.text(labels[n], x(n)-p.textWidth(labels[n], style)/2, bottom+2*gap+4, style)
	}
	for i, values := range l.series {
		trace(p, values, palette[i], x, y)
	}
	return p
}

func (l lines) tickLabel(level float64) string {
	return strings.TrimSpace(strings.Replace(l.locale.Value(level, l.format)+" ", l.locale.Value(0, display.Money)[1:]+" ", " ", 1))
}

// trace joins each value to its neighbour, if it has one.
func trace(p canvas, values []float64, colour charts.Color, x func(int) int, y func(float64) int) {
	radius := min(4, max(1.5, 150/float64(len(values))))
	for n, value := range values {
		if math.IsNaN(value) {
			continue
		}
		p.dot(x(n), y(value), radius, colour)
		if n > 0 && !math.IsNaN(values[n-1]) {
			p.line(x(n-1), y(values[n-1]), x(n), y(value), colour, 3)
		}
	}
}

func (l lines) legend(p canvas, baseline int) {
	style, x := font(13, ink), margin
	for i, name := range l.names {
		name = p.shorten(name, style, (width-2*margin)/len(l.names)-4*gap)
		p.rectangle(x, baseline-gap, x+gap, baseline, palette[i])
		p.text(name, x+gap+6, baseline, style)
		x += p.textWidth(name, style) + 4*gap
	}
}

// ticks returns round figures that cover a range.
func ticks(low, high float64) (levels []float64) {
	power := math.Pow(10, math.Floor(math.Log10((high-low)/maxTicks)))
	unit := 10 * power
	for _, factor := range []float64{5, 2, 1} {
		if (high-low)/(power*factor) <= maxTicks {
			unit = power * factor
		}
	}
	for n := math.Floor(low / unit); n <= math.Ceil(high/unit); n++ {
		levels = append(levels, n*unit)
	}
	return levels
}
