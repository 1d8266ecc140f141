package message

import "slices"

// Fit returns m as it is if fits accepts its parts. Otherwise it shortens the
// longest parts until they fit, says so, and attaches the whole text.
func (m Message) Fit(fits func([]Part) bool) Message {
	if fits(m.Parts) {
		return m
	}
	whole := m.Parts
	m.Files = append(slices.Clip(m.Files), File{
		Name: "message.txt", Title: "The whole message", MediaType: "text/plain; charset=utf-8", Data: []byte(Plain(whole) + "\n"),
	})
	note := Part{Style: Small, Text: "Shortened to fit. The whole message is attached."}
	const longest, shortest = 12_000, 120
	for limit := longest; limit >= shortest; limit = limit * 7 / 8 {
		m.Parts = append(shortened(whole, limit), note)
		if fits(m.Parts) {
			return m
		}
	}
	for len(m.Parts) > 1 && !fits(m.Parts) {
		m.Parts = append(m.Parts[:(len(m.Parts)-1)*7/8], note)
	}
	return m
}

// shortened cuts each part to limit. Quotes give way first, since their
// source stays.
func shortened(parts []Part, limit int) (short []Part) {
	for _, part := range parts {
		switch part.Style {
		case Grid:
			table := &part.Table
			for len(table.Rows) > 0 && Length(table.String()) > limit {
				n := len(table.Rows) * 7 / 8
				table.Rows, table.Values = keep(table.Rows, n, table.Latest), keep(table.Values, n, table.Latest)
			}
			if len(table.Rows) == 0 {
				continue
			}
		case Quote:
			part.Text = Clip(part.Text, limit/4)
		default:
			part.Text = Clip(part.Text, limit)
		}
		short = append(short, part)
	}
	return short
}
