package shape

import (
	"cmp"
	"fmt"
	"slices"

	"footnote/internal/display"
)

// A Grid is a result laid out for reading.
type Grid struct {
	Header []string
	Rows   [][]Cell
	// EndsLatest is set for a trend, whose last rows matter most.
	EndsLatest bool
}

// A Cell is a value as people read it. Number is nil unless it is one.
type Cell struct {
	Text   string
	Number *float64
}

func (s Shape) cell(column int, value any) Cell {
	c := Cell{Text: s.Cell(column, value)}
	if number, ok := display.Float(value); ok {
		c.Number = &number
	}
	return c
}

// Grid lays the result out. One figure by two dimensions is pivoted, if that
// takes at most maxColumns.
func (s Shape) Grid(maxColumns int) Grid {
	if g, ok := s.pivot(maxColumns); ok {
		return g
	}
	g := Grid{Header: s.Columns, EndsLatest: s.EndsLatest()}
	for _, row := range s.Rows {
		cells := make([]Cell, len(row))
		for i, value := range row {
			cells[i] = s.cell(i, value)
		}
		g.Rows = append(g.Rows, cells)
	}
	return g
}

// IsTwoWay reports whether the rows fill most of a grid of their two dimensions,
// as cohorts by month do and first and last names do not.
func (s Shape) IsTwoWay() bool {
	if len(s.Dimensions) != 2 || len(s.Measures) == 0 || !s.Identifies(s.Dimensions) {
		return false
	}
	down, across := len(s.distinct(s.Dimensions[0])), len(s.distinct(s.Dimensions[1]))
	return min(down, across) > 1 && len(s.Rows) > max(down, across) && 2*len(s.Rows) >= down*across
}

// pivot gives up on a cut result, where a gap would pass for a missing figure.
func (s Shape) pivot(maxColumns int) (Grid, bool) {
	const widest = 14
	if s.Truncated || !s.IsTwoWay() {
		return Grid{}, false
	}
	for _, axes := range [][2]int{{s.Dimensions[0], s.Dimensions[1]}, {s.Dimensions[1], s.Dimensions[0]}} {
		down, across := axes[0], axes[1]
		// Columns such as a cohort's size stay beside its label.
		var leading, figures []int
		for i := range s.Columns {
			switch {
			case i == across:
			case s.followsFrom(i, down):
				leading = append(leading, i)
			default:
				figures = append(figures, i)
			}
		}
		heads := s.distinct(across)
		if len(figures) == 1 && len(leading)+len(heads) <= min(maxColumns, widest) {
			return s.spread(down, across, leading, figures[0], heads), true
		}
	}
	return Grid{}, false
}

func (s Shape) spread(down, across int, leading []int, figure int, heads []any) Grid {
	if _, numbered := display.Float(heads[0]); numbered || s.Times(across) != nil {
		slices.SortFunc(heads, compareCells)
	}
	g, places := Grid{EndsLatest: s.TimeAxis() == down && s.EndsLatest()}, map[string]int{}
	for _, i := range leading {
		g.Header = append(g.Header, s.Columns[i])
	}
	for _, head := range heads {
		places[fmt.Sprint(head)] = len(g.Header)
		g.Header = append(g.Header, s.Label(across, head))
	}
	lines := map[string][]Cell{}
	for _, row := range s.Rows {
		key := fmt.Sprint(row[down])
		if lines[key] == nil {
			lines[key] = slices.Repeat([]Cell{s.cell(figure, nil)}, len(g.Header))
			for n, i := range leading {
				lines[key][n] = s.cell(i, row[i])
			}
			g.Rows = append(g.Rows, lines[key])
		}
		lines[key][places[fmt.Sprint(row[across])]] = s.cell(figure, row[figure])
	}
	return g
}

func compareCells(a, b any) int {
	x, _ := display.Float(a)
	y, _ := display.Float(b)
	return cmp.Or(cmp.Compare(x, y), cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)))
}

func (s Shape) distinct(column int) (values []any) {
	seen := map[string]bool{}
	for _, row := range s.Rows {
		if key := fmt.Sprint(row[column]); !seen[key] {
			seen[key], values = true, append(values, row[column])
		}
	}
	return values
}

// followsFrom reports whether rows that agree in other also agree in column.
func (s Shape) followsFrom(column, other int) bool {
	seen := map[string]string{}
	for _, row := range s.Rows {
		key, value := fmt.Sprint(row[other]), fmt.Sprint(row[column])
		if earlier, ok := seen[key]; ok && earlier != value {
			return false
		}
		seen[key] = value
	}
	return true
}
