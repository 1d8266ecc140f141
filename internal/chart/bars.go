package chart

import (
	"math"
	"strings"
)

const (
	maxBars    = 25
	barPitch   = 36
	barHeight  = 24
	labelWidth = 380
)

// bars are horizontal, so that long names stay readable.
type bars struct {
	title, subtitle string
	labels, figures []string
	values          []float64
	// series is how many bars in a row belong together, each in its own colour.
	series int
}

func (d data) byCategory() (bars, bool) {
	shown, first := min(len(d.values), maxBars/d.series*d.series), 0
	if d.endsLatest {
		first = len(d.values) - shown
	}
	b := bars{title: d.title(), subtitle: d.subtitle(shown), values: d.values[first:][:shown], figures: d.figures[first:][:shown], series: d.series}
	for _, label := range d.labels[first:][:shown] {
		b.labels = append(b.labels, strings.Join(label, " · "))
	}
	low, high := span(b.values)
	return b, low < high
}

// draw grows each bar from zero, so that a loss points the other way.
func (b bars) draw() canvas {
	bottom := titleHeight + barPitch*len(b.values)
	p := newCanvas(bottom+margin, b.title, b.subtitle)
	style := font(14, ink)

	labels, labelRoom, figureRoom := make([]string, len(b.labels)), 0, 0
	for n, label := range b.labels {
		labels[n] = p.shorten(label, style, labelWidth)
		labelRoom, figureRoom = max(labelRoom, p.textWidth(labels[n], style)), max(figureRoom, p.textWidth(b.figures[n], style))
	}
	left, right := margin+labelRoom+gap, width-margin-figureRoom-gap
	low, high := span(b.values)
	x := func(value float64) int { return left + int(math.Round((value-low)/(high-low)*float64(right-left))) }

	for n, value := range b.values {
		top := titleHeight + n*barPitch + (barPitch-barHeight)/2
		baseline, end, colour := top+barHeight-6, x(0), palette[n%b.series]
		if value < 0 && b.series == 1 {
			colour = palette[1]
		}
		if !math.IsNaN(value) {
			end = max(end, x(value))
			p.rectangle(min(x(0), x(value)), top, end, top+barHeight, colour)
		}
		p.text(labels[n], left-gap-p.textWidth(labels[n], style), baseline, style)
		p.text(b.figures[n], end+gap, baseline, font(14, faint))
	}
	p.line(x(0), titleHeight, x(0), bottom, faint, 1)
	return p
}
