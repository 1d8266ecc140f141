package web

import (
	"footnote/agent"
	"footnote/internal/chart"
	"footnote/internal/display"
)

// maxShown bounds the rows that a page is given to draw.
const maxShown = 1000

// A shown answer comes with its results as people read them, so that a figure
// looks the same on a page as in chat, and loses no digit to JavaScript.
type shown struct {
	Answer agent.Answer `json:"answer"`
	// Display has an entry for each of the answer's queries.
	Display []table `json:"display"`
}

type table struct {
	Cells   [][]string    `json:"cells"`
	Numeric []bool        `json:"numeric"`
	Chart   *chart.Figure `json:"chart,omitempty"`
}

func show(a agent.Answer) shown {
	s := shown{Answer: a, Display: make([]table, len(a.Queries))}
	for i, q := range a.Queries {
		s.Display[i] = tableOf(q)
	}
	return s
}

func tableOf(q agent.Query) table {
	t := table{Cells: [][]string{}, Numeric: make([]bool, len(q.Columns)), Chart: chart.Describe(q)}
	formats := make([]string, len(q.Columns))
	copy(formats, q.Formats)
	for _, row := range q.Rows[:min(len(q.Rows), maxShown)] {
		cells := make([]string, len(q.Columns))
		for i, value := range row[:min(len(row), len(cells))] {
			_, isNumber := display.Float(value)
			cells[i], t.Numeric[i] = display.Value(value, formats[i]), t.Numeric[i] || isNumber
		}
		t.Cells = append(t.Cells, cells)
	}
	return t
}

func statements(a agent.Answer) []string {
	sql := make([]string, len(a.Queries))
	for i, q := range a.Queries {
		sql[i] = q.SQL
	}
	return sql
}
