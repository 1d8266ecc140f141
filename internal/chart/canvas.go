package chart

import "github.com/go-analyze/charts"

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

// canvas returns a white picture with a title at the top.
func canvas(height int, title, subtitle string) *charts.Painter {
	p := charts.NewPainter(charts.PainterOptions{OutputFormat: charts.ChartOutputPNG, Width: width, Height: height})
	p.FilledRect(0, 0, width, height, charts.ColorWhite, charts.ColorWhite, 0)
	large := font(19, ink)
	p.Text(shorten(p, title, large, width-2*margin), margin, 44, 0, large)
	p.Text(subtitle, margin, 70, 0, font(13, faint))
	return p
}

func textWidth(p *charts.Painter, text string, style charts.FontStyle) int {
	return p.MeasureText(text, 0, style).Width()
}

// shorten takes characters from the middle of text until it fits, since long
// names often differ only at the end.
func shorten(p *charts.Painter, text string, style charts.FontStyle, room int) string {
	runes := []rune(text)
	if len(runes) <= room/4 && textWidth(p, text, style) <= room {
		return text
	}
	for keep := min(len(runes)-1, room/4); ; keep-- {
		text = string(runes[:keep-keep/3]) + "…" + string(runes[len(runes)-keep/3:])
		if keep == 0 || textWidth(p, text, style) <= room {
			return text
		}
	}
}
