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

// A layout is bars or lines.
type layout interface {
	draw() canvas
	figure() *Figure
}

func layoutOf(q answer.Query) layout {
	d, ok := read(q)
	if !ok {
		return nil
	}
	if line, ok := d.overTime(); ok {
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
	dimensions      []string
	labels          [][]string // for each row, one for each dimension
	cells           []any      // the measure, exactly
	values          []float64  // the measure, with NaN for NULL
	truncated       bool
}

func (d data) title() string {
	return strings.ReplaceAll(d.measure+" by "+strings.Join(d.dimensions, ", "), "_", " ")
}

// subtitle admits that only the first shown rows are drawn, if that is so.
func (d data) subtitle(shown int) string {
	switch {
	case d.truncated:
		return fmt.Sprintf("First %d of more than %d rows", shown, len(d.values))
	case shown < len(d.values):
		return fmt.Sprintf("First %d of %d rows", shown, len(d.values))
	}
	return ""
}

func read(q answer.Query) (data, bool) {
	ragged := func(row []any) bool { return len(row) != len(q.Columns) }
	if len(q.Rows) < 2 || slices.ContainsFunc(q.Rows, ragged) {
		return data{}, false
	}
	formats := append(slices.Clone(q.Formats), make([]string, len(q.Columns))...)
	dimensions, measures := classify(q, formats)
	if len(dimensions) == 0 || len(dimensions) > 2 || len(measures) == 0 {
		return data{}, false
	}
	// The measure that the rows are ranked by is the one that was asked about.
	measure := measures[max(0, slices.IndexFunc(measures, func(i int) bool { return ranked(column(q, i)) }))]
	d := data{measure: q.Columns[measure], format: formats[measure], values: column(q, measure), truncated: q.Truncated}
	for _, row := range q.Rows {
		d.cells = append(d.cells, row[measure])
	}
	d.labels = make([][]string, len(q.Rows))
	for _, i := range dimensions {
		d.dimensions = append(d.dimensions, q.Columns[i])
		for n, row := range q.Rows {
			d.labels[n] = append(d.labels[n], strings.Join(strings.Fields(display.Value(row[i], formats[i])), " "))
		}
	}
	distinct := map[string]bool{}
	for _, label := range d.labels {
		distinct[strings.Join(label, "\n")] = true
	}
	low, high := span(d.values)
	drawable := high-low > 1e-9 && high-low < 1e18
	return d, drawable && len(distinct) == len(q.Rows)
}

// classify sorts columns into those that label and those that measure. Ids
// label a row only when nothing else does.
func classify(q answer.Query, formats []string) (dimensions, measures []int) {
	var ids []int
	for i := range q.Columns {
		numbers, others, years := 0, 0, 0
		for _, row := range q.Rows {
			if n, ok := display.Float(row[i]); ok {
				numbers++
				if _, ok := parsePeriod(fmt.Sprint(n)); ok {
					years++
				}
			} else if row[i] != nil {
				others++
			}
		}
		switch {
		case others > 0, formats[i] == display.Plain && years == len(q.Rows):
			dimensions = append(dimensions, i)
		case formats[i] == display.Plain:
			ids = append(ids, i)
		case numbers > 1:
			measures = append(measures, i)
		}
	}
	if len(dimensions) == 0 {
		return ids, measures
	}
	return dimensions, measures
}

func column(q answer.Query, i int) []float64 {
	values := make([]float64, len(q.Rows))
	for n, row := range q.Rows {
		values[n] = math.NaN()
		if value, ok := display.Float(row[i]); ok {
			values[n] = value
		}
	}
	return values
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
