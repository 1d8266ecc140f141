package chart

import (
	"math"
	"slices"

	"footnote/internal/answer"
	"footnote/internal/display"
)

// A waterfall shows how steps lead from one total to another.
type waterfall struct{ *Figure }

func newWaterfall(w *answer.Waterfall, locale display.Locale) waterfall {
	f := &Figure{Kind: "waterfall", Title: w.Title, Series: []Series{{}}}
	level := 0.0
	for n, bar := range w.Bars {
		p := &Point{Value: bar.Value, Text: locale.Value(bar.Value, w.Format)}
		if n > 0 && n < len(w.Bars)-1 {
			p.From = level
			if bar.Value > 0 {
				p.Text = "+" + p.Text
			}
		}
		level = p.From + p.Value
		f.Labels, f.Series[0].Points = append(f.Labels, bar.Label), append(f.Series[0].Points, p)
	}
	return waterfall{f}
}

func (w waterfall) figure() *Figure { return w.Figure }

// draw starts the totals at zero, so that a small change looks small.
func (w waterfall) draw() canvas {
	points := w.Series[0].Points
	bottom := titleHeight + barPitch*len(points)
	p := newCanvas(bottom+margin, w.Title, "")
	style := font(14, ink)

	labels, labelRoom, figureRoom := slices.Clone(w.Labels), 0, 0
	var ends []float64
	for n, point := range points {
		labels[n], ends = p.shorten(labels[n], style, labelWidth), append(ends, point.From+point.Value)
		labelRoom, figureRoom = max(labelRoom, p.textWidth(labels[n], style)), max(figureRoom, p.textWidth(point.Text, style))
	}
	left, right := margin+labelRoom+gap, width-margin-figureRoom-gap
	low, high := span(ends)
	x := func(value float64) int {
		return left + int(math.Round((value-low)/max(high-low, 1e-9)*float64(right-left)))
	}

	for n, point := range points {
		top := titleHeight + n*barPitch + (barPitch-barHeight)/2
		from, to, colour := x(point.From), x(ends[n]), palette[2]
		switch {
		case n == 0 || n == len(points)-1:
			colour = palette[0]
		case point.Value < 0:
			colour = palette[1]
		}
		if n < len(points)-1 {
			p.line(to, top+barHeight, to, top+barPitch, faint, 1)
		}
		p.rectangle(min(from, to), top, max(from, to, min(from, to)+1), top+barHeight, colour)
		p.text(labels[n], left-gap-p.textWidth(labels[n], style), top+barHeight-6, style)
		p.text(point.Text, max(from, to)+gap, top+barHeight-6, font(14, faint))
	}
	p.line(x(0), titleHeight, x(0), bottom, faint, 1)
	return p
}
