package check

import (
	"go/ast"
	"go/parser"
	"go/token"
	"math"
	"slices"
	"strconv"
	"strings"
)

const maxExpression = 2000

var arithmetic = strings.NewReplacer(",", "", "$", "", "%", "", "×", "*", "÷", "/", "−", "-")

// calculate redoes an expression such as "(31.7 - 29.6) / 29.6 * 100", and keeps
// its value if every operand is known. What the model says it equals is ignored.
func (e *evidence) calculate(expression string) {
	for side := range strings.FieldsFuncSeq(markers.ReplaceAllString(expression, ""), func(r rune) bool { return strings.ContainsRune("=:≈", r) }) {
		if len(side) > maxExpression {
			continue
		}
		tree, err := parser.ParseExpr(arithmetic.Replace(side))
		if err != nil {
			continue
		}
		c := calculation{evidence: e}
		if result, ok := c.evaluate(tree); ok && !result.constant && !math.IsInf(result.value, 0) && !math.IsNaN(result.value) {
			e.derived = append(e.derived, derivation{result.value, c.unit})
		}
	}
}

type calculation struct {
	*evidence
	// unit is the "million" that the operands leave out.
	unit float64
}

// An operand is a value and where it came from.
type operand struct {
	value float64
	// constant is set for a number that is not in the evidence, and so may only
	// scale or divide what is.
	constant bool
	cut      bool
}

func (c *calculation) evaluate(node ast.Expr) (operand, bool) {
	switch n := node.(type) {
	case *ast.ParenExpr:
		return c.evaluate(n.X)
	case *ast.UnaryExpr:
		x, ok := c.evaluate(n.X)
		x.value = -x.value
		return x, ok && n.Op == token.SUB
	case *ast.BasicLit:
		return c.literal(n.Value)
	case *ast.BinaryExpr:
		x, okX := c.evaluate(n.X)
		y, okY := c.evaluate(n.Y)
		result, ok := combine(x, n.Op, y)
		return result, okX && okY && ok
	}
	return operand{}, false
}

func combine(x operand, op token.Token, y operand) (operand, bool) {
	result := operand{constant: x.constant && y.constant, cut: x.cut || y.cut}
	// Growth is x/y - 1, but no other constant may be added or multiplied in.
	addable := func(o operand) bool { return !o.constant || o.value == 1 || o.value == 100 }
	scales := func(o operand) bool { return !o.constant || isUnit(o.value) }
	switch op {
	case token.ADD:
		result.value = x.value + y.value
		// The first rows of a cut result add up to no total.
		return result, addable(x) && addable(y) && (!x.cut || !y.cut)
	case token.SUB:
		result.value = x.value - y.value
		return result, addable(x) && addable(y)
	case token.MUL:
		result.value = x.value * y.value
		return result, scales(x) && scales(y)
	case token.QUO:
		result.value = x.value / y.value
		return result, scales(x)
	}
	return operand{}, false
}

// isUnit reports whether n converts between units of size or time.
func isUnit(n float64) bool {
	return slices.Contains([]float64{1, 4, 7, 12, 24, 52, 60, 100, 365, 1e3, 1e6, 1e9}, n)
}

func (c *calculation) literal(text string) (operand, bool) {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return operand{}, false
	}
	written := figure{scale: 1, readings: []reading{{value, 1e-9}}}
	// An operand may be rounded, as long as it keeps three digits.
	if readings := readingsOf(text); len(readings) > 0 && value >= 100*readings[0].precision {
		written.readings = readings[:1]
	}
	for _, known := range slices.Concat(c.facts, c.asked) {
		if written.states(known.value) || known.percent && !known.signed && value < 1 && written.states(known.value/100) {
			c.unit = max(c.unit, known.unit)
			return operand{value: value, cut: known.cut}, true
		}
	}
	if slices.ContainsFunc(c.derived, func(d derivation) bool { return written.states(d.value) }) {
		return operand{value: value}, true
	}
	const mostToAverage = 12
	return operand{value: value, constant: true}, isUnit(value) || value == math.Trunc(value) && value <= mostToAverage
}
