package web

import (
	"math"
	"time"

	"footnote/agent"
	"footnote/internal/chart"
	"footnote/internal/shape"
)

// maxShown bounds the rows that a page is given to draw.
const maxShown = 1000

// A shown answer comes with its results as people read them, so that a figure
// looks the same on a page as in chat, and loses no digit to JavaScript.
type shown struct {
	Answer agent.Answer `json:"answer"`
	// Display has an entry for each of the answer's queries.
	Display []table `json:"display"`
	// Approvable and Shareable say what could be done with it, given the right.
	Approvable bool `json:"approvable,omitempty"`
	Shareable  bool `json:"shareable,omitempty"`
	// These are set when it is read from the log.
	Asker     string    `json:"asker,omitempty"`
	At        time.Time `json:"at,omitzero"`
	Withdrawn bool      `json:"withdrawn,omitempty"`
}

type table struct {
	Columns []string      `json:"columns"`
	Cells   [][]string    `json:"cells"`
	Numeric []bool        `json:"numeric"`
	Chart   *chart.Figure `json:"chart,omitempty"`
	// More is set on a case's rows when there are others.
	More bool `json:"more,omitempty"`
}

func show(a agent.Answer) shown {
	s := shown{Answer: a, Display: make([]table, len(a.Queries)), Shareable: whyNotShareable(a) == ""}
	_, s.Approvable = a.Verifiable()
	for i, q := range a.Queries {
		s.Display[i] = tableOf(q)
	}
	return s
}

func tableOf(q agent.Query) table {
	grid := shape.Of(q).Grid(math.MaxInt)
	t := table{Columns: append([]string{}, grid.Header...), Cells: [][]string{}, Numeric: make([]bool, len(grid.Header)), Chart: chart.Describe(q)}
	for _, row := range grid.Rows[:min(len(grid.Rows), maxShown)] {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i], t.Numeric[i] = cell.Text, t.Numeric[i] || cell.Number != nil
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
