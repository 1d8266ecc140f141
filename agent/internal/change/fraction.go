package change

import (
	"slices"
	"strconv"
	"strings"

	"footnote/agent/internal/schema"
	"footnote/agent/internal/sqltree"
)

// A fraction is a figure as one total over another. A plain total has no bottom,
// and a number has only a constant.
type fraction struct {
	top, bottom total
	constant    float64
}

// A total adds up terms.
type total []term

// A term is a multiple of the sum of value over the rows, or of the number of its different values.
type term struct {
	factor   float64
	value    string
	distinct bool
	// column is set when value is just a column.
	column *schema.Column
}

func isAggregate(e *sqltree.Expr) bool {
	return e.Kind == sqltree.Call && e.Is("SUM", "TOTAL", "COUNT", "AVG", "MIN", "MAX")
}

func (s *statement) fractionOf(e *sqltree.Expr) (fraction, error) {
	switch {
	case e.Kind == sqltree.Number:
		n, err := strconv.ParseFloat(e.Text, 64)
		if err != nil {
			return fraction{}, errNoFigure
		}
		return fraction{constant: n}, nil
	case isAggregate(e):
		return s.aggregate(e)
	case len(e.Args) > 0 && (e.Kind == sqltree.Cast || e.Is("ROUND", "NULLIF", "COALESCE", "IFNULL")):
		return s.fractionOf(e.Args[0])
	case !e.Is("+", "-", "*", "/"):
		return fraction{}, errNoFigure
	}
	var operands [2]fraction // a sign has no left operand
	for i, arg := range e.Args {
		var err error
		if operands[2-len(e.Args)+i], err = s.fractionOf(arg); err != nil {
			return fraction{}, err
		}
	}
	return operands[0].combine(e.Text, operands[1])
}

func (s *statement) aggregate(e *sqltree.Expr) (fraction, error) {
	if e.Windowed || len(e.Args) != 1 || e.Is("MIN", "MAX") || e.Distinct && !e.Is("COUNT") {
		return fraction{}, errNoFigure
	}
	value := "1"
	if e.Args[0].Kind != sqltree.Star {
		value = e.Args[0].In(s.text)
	}
	if e.Filter != nil {
		value = when(e.Filter.In(s.text), value)
	}
	sum, count := total{{factor: 1, value: value}}, total{{factor: 1, value: "1"}}
	if c := s.column(e.Args[0]); value != "1" && (c == nil || !c.NotNull || c.Table != s.tables[0] || e.Filter != nil) {
		count[0].value = when("("+value+") IS NOT NULL", "1")
	}
	switch {
	case e.Distinct:
		return fraction{top: total{{factor: 1, value: value, distinct: true, column: s.column(e.Args[0])}}}, nil
	case e.Is("COUNT"):
		return fraction{top: count}, nil
	case e.Is("AVG"):
		return fraction{top: sum, bottom: count}, nil
	}
	return fraction{top: sum}, nil
}

func when(condition, value string) string {
	return "CASE WHEN " + condition + " THEN " + value + " END"
}

func (f fraction) isConstant() bool { return len(f.top) == 0 }

func (f fraction) times(factor float64) fraction {
	return fraction{f.top.times(factor), f.bottom, f.constant * factor}
}

func (f fraction) combine(operator string, g fraction) (fraction, error) {
	bothTotals := !f.isConstant() && !g.isConstant() && len(f.bottom)+len(g.bottom) == 0
	switch {
	case operator == "-":
		return f.combine("+", g.times(-1))
	case operator != "/" && f.isConstant() && !g.isConstant():
		return g.combine(operator, f)
	case operator == "*" && g.isConstant():
		return f.times(g.constant), nil
	case operator == "/" && g.isConstant() && g.constant != 0:
		return f.times(1 / g.constant), nil
	case operator == "/" && bothTotals:
		return fraction{top: f.top, bottom: g.top}, nil
	case operator == "+" && bothTotals:
		return fraction{top: slices.Concat(f.top, g.top)}, nil
	case operator == "+" && g.isConstant() && (f.isConstant() || g.constant == 0):
		return fraction{f.top, f.bottom, f.constant + g.constant}, nil
	case operator == "+" && g.isConstant() && len(f.bottom) > 0: // as in 1 - refunds / sales
		return fraction{top: slices.Concat(f.top, f.bottom.times(g.constant)), bottom: f.bottom}, nil
	}
	return fraction{}, errNoFigure
}

// unit returns the first term that counts different values, or nil. The things
// that it counts then take the place of rows.
func (f fraction) unit() *term {
	for _, t := range slices.Concat(f.bottom, f.top) {
		if t.distinct {
			return &t
		}
	}
	return nil
}

// table returns the table whose rows a column's different values stand for.
func (t term) table() *schema.Table {
	if t.column.Join != nil {
		return t.column.Join.Parent()
	}
	return t.column.Table
}

// over writes the figure for the rows that meet a condition.
func (f fraction) over(condition string) string {
	if len(f.bottom) == 0 {
		return f.top.over(condition)
	}
	return "1e0 * " + f.top.over(condition) + " / NULLIF(" + f.bottom.over(condition) + ", 0)"
}

func (t total) times(factor float64) total {
	t = slices.Clone(t)
	for i := range t {
		t[i].factor *= factor
	}
	return t
}

// isCount reports whether every row adds the same.
func (t total) isCount() bool { return len(t) == 1 && (t[0].value == "1" || t[0].distinct) }

// countsRows is isCount, but some rows may add nothing.
func (t total) countsRows() bool {
	return t.isCount() || len(t) == 1 && strings.HasSuffix(t[0].value, " THEN 1 END")
}

// ofRow writes what one row adds.
func (t total) ofRow() string {
	return t.write(func(t term) string { return "COALESCE(" + t.value + ", 0)" })
}

// over writes the total of the rows that meet a condition, or of all if that is empty.
func (t total) over(condition string) string {
	return t.write(func(t term) string {
		if condition != "" {
			t.value = when(condition, t.value)
		}
		if t.distinct {
			return "COUNT(DISTINCT " + t.value + ")"
		}
		return "COALESCE(SUM(" + t.value + "), 0)"
	})
}

func (t total) write(each func(term) string) string {
	parts := make([]string, len(t))
	for i, term := range t {
		parts[i] = each(term)
		if term.factor != 1 {
			parts[i] = strconv.FormatFloat(term.factor, 'e', -1, 64) + " * " + parts[i]
		}
	}
	if len(parts) == 1 && t[0].factor == 1 {
		return parts[0]
	}
	return "(" + strings.Join(parts, " + ") + ")"
}
