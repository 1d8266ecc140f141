package tools

import "testing"

func TestAQuoteIsMarkedHoweverItsLinesBreak(t *testing.T) {
	for _, c := range []struct{ text, quote, want string }{
		{"Sales rose\n4.8% (net)\u00a0in May. Then", "rose 4.8% (net) in May.", "Sales <rose\n4.8% (net)\u00a0in May.> Then"},
		{"Year | Sales\n2023 | 1\n2024 | 2", "Year | Sales … 2024 | 2", "<Year | Sales>\n2023 | 1\n<2024 | 2>"},
		{"Sales rose 418%.", "rose 4.8%", "Sales rose 418%."},
		{"Sales rose.", "", "Sales rose."},
	} {
		got := ""
		for _, span := range markQuote(c.text, c.quote) {
			if span.Quoted {
				span.Text = "<" + span.Text + ">"
			}
			got += span.Text
		}
		if got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
