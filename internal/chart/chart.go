// Package chart draws a result when its shape suits a picture: bars for
// categories, lines over time. It draws nothing rather than something that
// misleads.
package chart

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"

	"github.com/go-analyze/charts"

	"footnote/internal/answer"
	"footnote/internal/display"
	"footnote/internal/shape"
)

// A Chart is a picture of a result.
type Chart struct {
	Title string
	PNG   []byte
}

// drawSlots bounds the pictures being drawn, so that a burst of them takes neither
// much memory nor the cores that events are acknowledged on.
var drawSlots = make(chan struct{}, max(1, runtime.GOMAXPROCS(0)/2))

// Draw returns the chart of a result, or nil if none suits it.
func Draw(q answer.Query) (*Chart, error) {
	s := layoutOf(q)
	if s == nil {
		return nil, nil
	}
	figure := s.figure()
	if !legible(figure.words()) {
		return nil, nil
	}
	drawSlots <- struct{}{}
	defer func() { <-drawSlots }()
	png, err := s.draw().encode()
	return &Chart{Title: figure.Title, PNG: png}, err
}

// A layout is bars, lines or a waterfall.
type layout interface {
	draw() canvas
	figure() *Figure
}

func layoutOf(q answer.Query) layout {
	if w := q.View.Waterfall; w != nil && q.View.Chart == "" {
		return newWaterfall(w, display.LocaleOf(q.View.Language))
	}
	d, ok := read(shape.Of(q))
	if !ok || q.View.Chart == answer.NoChart {
		return nil
	}
	if line, ok := d.overTime(); ok && q.View.Chart != answer.BarChart {
		return line
	}
	if line, ok := d.inOrder(); ok && q.View.Chart == answer.LineChart {
		return line
	}
	if bars, ok := d.byCategory(); ok {
		return bars
	}
	return nil
}

// data is a result reduced to one measure and the columns that label it.
type data struct {
	measure, format string
	by              string // joins the measure to the dimensions in a title
	dimensions      []string
	labels          [][]string // for each row, one for each dimension
	figures         []string   // the measure, as people read it
	values          []float64  // the measure, with NaN for NULL
	truncated       bool
	locale          display.Locale
	// series counts the measures of a row that became rows of their own.
	series int
	// endsLatest is set for a trend, whose last rows matter most.
	endsLatest bool
}

func (d data) title() string {
	if names := slices.DeleteFunc(slices.Clone(d.dimensions), func(name string) bool { return name == "" }); len(names) > 0 {
		return d.measure + d.by + strings.Join(names, ", ")
	}
	return d.measure
}

// subtitle admits that only the first shown rows are drawn, if that is so.
func (d data) subtitle(shown int) string {
	switch {
	case d.truncated:
		return fmt.Sprintf("First %d of more than %d rows", shown/d.series, len(d.values)/d.series)
	case shown < len(d.values) && d.endsLatest:
		return fmt.Sprintf("Latest %d of %d rows", shown/d.series, len(d.values)/d.series)
	case shown < len(d.values):
		return fmt.Sprintf("First %d of %d rows", shown/d.series, len(d.values)/d.series)
	}
	return ""
}

// read turns several measures that were asked about into one more dimension.
func read(s shape.Shape) (data, bool) {
	if len(s.Measures) == 0 {
		return data{}, false
	}
	// Text that follows the figures is a note on them, unless the rows need it to differ.
	leading := slices.DeleteFunc(slices.Clone(s.Dimensions), func(i int) bool { return i > s.Measures[0] })
	if len(leading) > 0 && s.Identifies(leading) {
		s.Dimensions = leading
	}
	if len(s.Dimensions) > 2 || !s.Identifies(s.Dimensions) {
		return data{}, false
	}
	focus := s.Focus()
	if len(s.Dimensions) == 2 || len(focus) > len(palette) {
		focus = focus[:1]
	}
	d := data{format: s.Formats[focus[0]], truncated: s.Truncated, locale: s.Locale, series: len(focus), endsLatest: s.EndsLatest()}
	var names []string
	for _, i := range focus {
		names = append(names, s.Name(i))
	}
	d.measure, d.by = strings.Join(names, " and "), " by "
	if s.View.Language != "" {
		d.measure, d.by = strings.Join(names, ", "), " / "
	}
	for _, i := range s.Dimensions {
		d.dimensions = append(d.dimensions, s.Name(i))
	}
	if len(focus) > 1 {
		d.dimensions = append(d.dimensions, "")
	}
	for _, row := range s.Rows {
		var label []string
		for _, i := range s.Dimensions {
			label = append(label, s.Label(i, row[i]))
		}
		for _, i := range focus {
			value, isNumber := display.Float(row[i])
			if !isNumber {
				value = math.NaN()
			}
			d.labels, d.values, d.figures = append(d.labels, label), append(d.values, value), append(d.figures, s.Cell(i, row[i]))
			if len(focus) > 1 {
				d.labels[len(d.labels)-1] = append(slices.Clip(label), s.Name(i))
			}
		}
	}
	low, high := span(d.values)
	return d, len(slices.DeleteFunc(slices.Clone(d.values), math.IsNaN)) > 1 && high-low > 1e-9 && high-low < 1e18
}

func ranked(values []float64) bool {
	return slices.IsSortedFunc(values, func(a, b float64) int { return cmp.Compare(b, a) })
}

// span returns the range that holds zero and all values.
func span(values []float64) (low, high float64) {
	for _, value := range values {
		if !math.IsNaN(value) {
			low, high = min(low, value), max(high, value)
		}
	}
	return low, high
}

// legible reports whether the font has all of text. It would draw a box for
// what it lacks.
func legible(text string) bool {
	font := charts.GetFont(charts.FontFamilyNotoSans)
	return !strings.ContainsFunc(text, func(r rune) bool { return font.Index(r) == 0 })
}
