package chart

import (
	"math"
	"slices"
	"strings"

	"footnote/internal/answer"
)

// A Figure is a chart as data, for a page to draw in its own colours and fonts.
type Figure struct {
	Kind     string   `json:"kind"` // "bars", "lines" or "waterfall"
	Title    string   `json:"title"`
	Subtitle string   `json:"subtitle,omitempty"`
	Labels   []string `json:"labels"`
	Series   []Series `json:"series"`
	// Ticks are the levels to mark beside lines, lowest first.
	Ticks []*Point `json:"ticks,omitempty"`
}

// A Series has a point for each label, or nil where the result has none.
type Series struct {
	Name   string   `json:"name,omitempty"`
	Points []*Point `json:"points"`
}

// A Point is a value, and how people read it.
type Point struct {
	Value float64 `json:"value"`
	Text  string  `json:"text"`
	// From is where a step of a waterfall starts.
	From float64 `json:"from,omitempty"`
}

// Describe returns the chart that Draw would draw, or nil if none suits.
func Describe(q answer.Query) *Figure {
	if s := layoutOf(q); s != nil {
		return s.figure()
	}
	return nil
}

func point(value float64, text string) *Point {
	if math.IsNaN(value) {
		return nil
	}
	return &Point{Value: value, Text: text}
}

func (b bars) figure() *Figure {
	var series Series
	for n, value := range b.values {
		series.Points = append(series.Points, point(value, b.figures[n]))
	}
	return &Figure{Kind: "bars", Title: b.title, Subtitle: b.subtitle, Labels: b.labels, Series: []Series{series}}
}

func (l lines) figure() *Figure {
	f := &Figure{Kind: "lines", Title: l.title, Subtitle: l.subtitle, Labels: l.periods}
	for i, values := range l.series {
		series := Series{Name: l.names[i]}
		for _, value := range values {
			series.Points = append(series.Points, point(value, l.locale.Value(value, l.format)))
		}
		f.Series = append(f.Series, series)
	}
	for _, level := range ticks(span(slices.Concat(l.series...))) {
		f.Ticks = append(f.Ticks, point(level, l.tickLabel(level)))
	}
	return f
}

// words returns all the text that f shows.
func (f *Figure) words() string {
	words := append([]string{f.Title}, f.Labels...)
	for _, series := range f.Series {
		words = append(words, series.Name)
		for _, p := range series.Points {
			if p != nil {
				words = append(words, p.Text)
			}
		}
	}
	return strings.Join(words, " ")
}
