package chart

import (
	"github.com/go-analyze/charts"
	"github.com/go-analyze/charts/chartdraw"
)

// Sizes are in pixels, for a picture that a chat window shows at about half size.
const (
	width       = 1000
	margin      = 28
	titleHeight = 84
	gap         = 12
)

var (
	ink   = charts.ColorFromHex("#1f2933")
	faint = charts.ColorFromHex("#616e7c")
	rule  = charts.ColorFromHex("#e4e7eb")
	// palette is Okabe and Ito's, which colour-blind readers can tell apart.
	palette = []charts.Color{
		charts.ColorFromHex("#0072b2"), charts.ColorFromHex("#d55e00"), charts.ColorFromHex("#009e73"),
		charts.ColorFromHex("#cc79a7"), charts.ColorFromHex("#e69f00"), charts.ColorFromHex("#56b4e9"),
	}
)

func font(size float64, colour charts.Color) charts.FontStyle {
	return charts.FontStyle{Font: charts.GetFont(charts.FontFamilyNotoSans), FontSize: size, FontColor: colour}
}

// A canvas draws on the library's renderer. Its Painter would not give up the
// pixels, and encodes them at ten times the cost of drawing.
type canvas struct{ chartdraw.Renderer }

// newCanvas returns a white picture with a title at the top.
func newCanvas(height int, title, subtitle string) canvas {
	p := canvas{chartdraw.PNG(width, height)}
	p.rectangle(0, 0, width, height, charts.ColorWhite)
	large := font(19, ink)
	p.text(p.shorten(title, large, width-2*margin), margin, 44, large)
	p.text(subtitle, margin, 70, font(13, faint))
	return p
}

func (p canvas) rectangle(left, top, right, bottom int, colour charts.Color) {
	defer p.ResetStyle()
	p.MoveTo(left, top)
	p.LineTo(right, top)
	p.LineTo(right, bottom)
	p.LineTo(left, bottom)
	p.LineTo(left, top)
	p.SetFillColor(colour)
	p.Fill()
}

func (p canvas) line(x1, y1, x2, y2 int, colour charts.Color, thickness float64) {
	defer p.ResetStyle()
	p.MoveTo(x1, y1)
	p.LineTo(x2, y2)
	p.SetStrokeColor(colour)
	p.SetStrokeWidth(thickness)
	p.Stroke()
}

func (p canvas) dot(x, y int, radius float64, colour charts.Color) {
	defer p.ResetStyle()
	p.SetFillColor(colour)
	p.Circle(radius, x, y)
	p.Fill()
}

func (p canvas) use(style charts.FontStyle) {
	p.SetFont(style.Font)
	p.SetFontSize(style.FontSize)
	p.SetFontColor(style.FontColor)
}

func (p canvas) text(text string, x, baseline int, style charts.FontStyle) {
	defer p.ResetStyle()
	p.use(style)
	p.Text(text, x, baseline)
}

func (p canvas) textWidth(text string, style charts.FontStyle) int {
	if text == "" {
		return 0
	}
	defer p.ResetStyle()
	p.use(style)
	return p.MeasureText(text).Width()
}

// shorten takes characters from the middle of text until it fits, since long
// names often differ only at the end.
func (p canvas) shorten(text string, style charts.FontStyle, room int) string {
	runes := []rune(text)
	if len(runes) <= room/4 && p.textWidth(text, style) <= room {
		return text
	}
	for keep := min(len(runes)-1, room/4); ; keep-- {
		text = string(runes[:keep-keep/3]) + "…" + string(runes[len(runes)-keep/3:])
		if keep == 0 || p.textWidth(text, style) <= room {
			return text
		}
	}
}
