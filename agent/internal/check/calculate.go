package check

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"footnote/agent/internal/xslices"
)

const maxExpression = 2000

var (
	symbols = strings.NewReplacer("$", "", "€", "", "£", "", "¥", "", "₹", "", "×", "*", "·", "*", " x ", "*", "÷", "/", "−", "-", "–", "-",
		"**", "^", "√", "sqrt", "²", "^2", "³", "^3", "[", "(", "]", ")", "math.", "")
	thousands    = regexp.MustCompile(`\d{1,3}(?:,\d{3})+\b`)
	scaledNumber = regexp.MustCompile(`([\d.]+) ?(thousand|million|billion|trillion|bn|mn|[kmb])\b`)
	percentSign  = regexp.MustCompile(`([\d.]+) ?%`)
	token        = regexp.MustCompile(`[\d.]+(?:e[+-]?\d+)?|[\pL_][\pL\d_]*|\S`)
)

// calculate redoes a line such as "growth = (31.7 - 29.6) / 29.6 * 100", and keeps
// its value if every operand is known. What the model says it equals is ignored.
func (e *evidence) calculate(line string) {
	if len(line) > maxExpression {
		return
	}
	line = symbols.Replace(strings.ToLower(markers.ReplaceAllString(line, "")))
	sides := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune("=:≈", r) })
	for _, side := range sides {
		for _, expression := range spellings(side) {
			c := calculation{evidence: e, tokens: token.FindAllString(expression, -1)}
			result := c.sum()
			if c.failed || len(c.tokens) > 0 || result.constant {
				continue
			}
			e.derived, e.constants = append(e.derived, c.steps...), append(e.constants, c.constants...)
			name := strings.TrimSpace(sides[0])
			if _, defined := e.variables[name]; !defined {
				e.variables[name] = result
			}
		}
	}
}

// spellings returns the ways to read an expression: a comma may separate
// thousands or arguments, and 21% may be 21 or 0.21.
func spellings(expression string) (all []string) {
	joined := thousands.ReplaceAllStringFunc(expression, func(number string) string { return strings.ReplaceAll(number, ",", "") })
	for _, text := range []string{joined, expression} {
		text = scaledNumber.ReplaceAllStringFunc(text, func(amount string) string {
			parts := scaledNumber.FindStringSubmatch(amount)
			return "(" + parts[1] + "*" + strconv.FormatFloat(scaleOf(parts[2]), 'f', 0, 64) + ")"
		})
		all = append(all, strings.ReplaceAll(text, "%", ""), percentSign.ReplaceAllString(text, "($1/100)"))
	}
	return xslices.SortedSet(all)
}

// An operand is a value and where it came from.
type operand struct {
	value float64
	// constant is set for a number that is not in the evidence, and so may only
	// scale or divide what is.
	constant bool
	cut      bool
	// units are the "million" or "thousand" that value may leave out.
	units    []float64
	currency currencies
}

// A calculation evaluates tokens by recursive descent. Go's own parser would
// give ^ the precedence of +.
type calculation struct {
	*evidence
	tokens []string
	failed bool
	// steps are the intermediate and final results, which the text may state.
	steps     []operand
	constants []float64
}

func (c *calculation) next() (text string) {
	if len(c.tokens) > 0 {
		text, c.tokens = c.tokens[0], c.tokens[1:]
	}
	return text
}

func (c *calculation) sees(options ...string) bool {
	return len(c.tokens) > 0 && slices.Contains(options, c.tokens[0])
}

func (c *calculation) require(ok bool) { c.failed = c.failed || !ok }

// step records a result.
func (c *calculation) step(result operand, ok bool) operand {
	c.require(ok && !math.IsInf(result.value, 0) && !math.IsNaN(result.value))
	if !result.constant {
		c.steps = append(c.steps, result)
	}
	return result
}

func (c *calculation) sum() operand {
	x := c.product()
	for c.sees("+", "-") {
		x = c.step(combine(x, c.next(), c.product()))
	}
	return x
}

func (c *calculation) product() operand {
	x := c.power()
	for c.sees("*", "/") {
		x = c.step(combine(x, c.next(), c.power()))
	}
	return x
}

func (c *calculation) power() operand {
	if c.sees("-") {
		c.next()
		x := c.power()
		x.value = -x.value
		return x
	}
	x := c.primary()
	if c.sees("^") {
		return c.step(combine(x, c.next(), c.power()))
	}
	return x
}

func (c *calculation) primary() operand {
	text := c.next()
	if text == "(" {
		x := c.sum()
		c.require(c.next() == ")")
		return x
	}
	if c.sees("(") {
		var arguments []operand
		for len(arguments) == 0 || c.sees(",") {
			c.next()
			arguments = append(arguments, c.sum())
		}
		c.require(c.next() == ")")
		return c.step(call(text, arguments))
	}
	if x, ok := c.variables[text]; ok {
		return x
	}
	x, ok := c.literal(text)
	c.require(ok)
	if isDivisor(x.value) {
		c.constants = append(c.constants, x.value)
	}
	return x
}

func combine(x operand, operator string, y operand) (operand, bool) {
	result := operand{constant: x.constant && y.constant, cut: x.cut || y.cut, units: union(x.units, y.units)}
	// Growth is x/y - 1, but no other constant may be added or multiplied in.
	addable := func(o operand) bool { return result.constant || !o.constant || o.value == 1 || o.value == 100 }
	scales := func(o operand) bool { return result.constant || !o.constant || isUnit(o.value) }
	// A product of two figures may convert a currency, so it keeps none.
	if operator == "+" || operator == "-" || x.constant || y.constant {
		result.currency = x.currency | y.currency
	}
	switch operator {
	case "+":
		result.value = x.value + y.value
		// The first rows of a cut result add up to no total.
		return result, addable(x) && addable(y) && (!x.cut || !y.cut)
	case "-":
		result.value = x.value - y.value
		return result, addable(x) && addable(y)
	case "*":
		result.value = x.value * y.value
		return result, scales(x) && scales(y)
	case "/":
		result.value = x.value / y.value
		return result, scales(x) && (result.constant || !y.constant || isDivisor(y.value))
	}
	result.value, result.currency = math.Pow(x.value, y.value), 0
	return result, result.constant || !x.constant && (!y.constant || isExponent(y.value))
}

func call(function string, arguments []operand) (operand, bool) {
	x, ok := arguments[0], true
	byValue := func(a, b operand) int { return int(math.Copysign(1, a.value-b.value)) }
	switch function + "/" + strconv.Itoa(len(arguments)) {
	case "pow/2", "power/2":
		return combine(x, "^", arguments[1])
	case "sqrt/1":
		return combine(x, "^", operand{value: 0.5, constant: true})
	case "cbrt/1":
		return combine(x, "^", operand{value: 1.0 / 3, constant: true})
	case "abs/1":
		x.value = math.Abs(x.value)
		return x, true
	case "round/1", "round/2": // the text shows its own rounding
		return x, true
	}
	switch function {
	case "min":
		return slices.MinFunc(arguments, byValue), true
	case "max":
		return slices.MaxFunc(arguments, byValue), true
	case "sum", "avg", "average", "mean":
		for _, y := range arguments[1:] {
			var added bool
			x, added = combine(x, "+", y)
			ok = ok && added
		}
		if function != "sum" {
			x.value /= float64(len(arguments))
		}
		return x, ok
	}
	return x, false
}

// isUnit reports whether n converts between units of size or time.
func isUnit(n float64) bool {
	return slices.Contains([]float64{0.001, 0.01, 0.5, 1, 4, 7, 12, 24, 30, 52, 60, 90, 100, 360, 365, 365.25, 366, 1024, 3600, 86400, 1e3, 1e4, 1e6, 1e9, 1e12}, n)
}

func isDivisor(n float64) bool {
	const mostToAverage = 12
	return isUnit(n) || n == math.Trunc(n) && n >= 1 && n <= mostToAverage
}

// isExponent accepts a number of periods, or its reciprocal to three places.
func isExponent(n float64) bool {
	const mostPeriods = 120
	n = math.Abs(n)
	if n < 1 {
		periods := math.Round(1 / n)
		return periods <= mostPeriods && math.Abs(n-1/periods) < 0.0005
	}
	return n == math.Trunc(n) && n <= mostPeriods
}

// literal returns a number as an operand, with what the evidence knows of it.
func (e *evidence) literal(text string) (operand, bool) {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return operand{}, false
	}
	written := figure{scale: 1, readings: []reading{{value, 1e-9}}}
	// An operand may be rounded, if it keeps three digits, or two with a decimal point.
	readings := readingsOf(text)
	if len(readings) > 0 && (value >= 100*readings[0].precision || readings[0].precision < 1 && value >= 10*readings[0].precision) {
		written.readings = readings[:1]
	}
	found := operand{value: value, constant: true}
	add := func(known operand) {
		if found.constant {
			found.constant, found.cut, found.currency = false, known.cut, known.currency
		}
		found.cut, found.units, found.currency = found.cut && known.cut, union(found.units, known.units), found.currency.or(known.currency)
	}
	for _, facts := range [][]fact{e.facts, e.asked} {
		for _, known := range facts {
			asFraction := known.percent && value < 1 && written.states(known.value/100)
			asPercent := known.share && math.Abs(known.value) < 1 && written.states(100*known.value)
			if written.states(known.value) || asFraction || asPercent {
				add(known.operand())
			} else if unit := written.unitFor(known.value); unit > 0 {
				add(operand{cut: known.cut, units: []float64{unit}, currency: known.currency})
			}
		}
	}
	for _, known := range e.derived {
		if written.states(known.value) || value != math.Trunc(value) && (written.states(100*known.value) || written.states(known.value/100)) {
			add(known)
		}
	}
	return found, true
}

// unitFor returns the thousand, million or billion in which f states value, or 0.
func (f figure) unitFor(value float64) float64 {
	for _, unit := range []float64{1e3, 1e6, 1e9} {
		if f.readings[0].precision > 1e-9 && !isUnit(f.readings[0].value) && f.states(value/unit) {
			return unit
		}
	}
	return 0
}

func union(a, b []float64) []float64 { return xslices.SortedSet(slices.Concat(a, b)) }
