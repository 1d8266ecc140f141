package sqltree

import (
	"strings"

	"footnote/agent/internal/english"
	"footnote/internal/sqlsyntax"
)

// How tightly operators bind.
const (
	disjunction = iota + 1
	conjunction
	negation
	comparison
	concatenation
	addition
	multiplication
	sign
)

var precedence = func() map[string]int {
	levels := map[string]int{}
	for level, operators := range map[int]string{
		disjunction:    "OR XOR",
		conjunction:    "AND",
		comparison:     "= == <> != < <= > >= <=> IS IN BETWEEN LIKE ILIKE GLOB REGEXP RLIKE SIMILAR ISNULL NOTNULL ~ ~* !~ !~*",
		concatenation:  "|| -> ->> #> #>> @> <@ && & | << >> ? ESCAPE",
		addition:       "+ -",
		multiplication: "* / % ^ DIV MOD",
	} {
		for operator := range strings.FieldsSeq(operators) {
			levels[operator] = level
		}
	}
	return levels
}()

var (
	constants = english.Exactly("NULL TRUE FALSE CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP LOCALTIME LOCALTIMESTAMP")
	// typedLiterals stand before a text, as in DATE '2025-01-31'.
	typedLiterals = english.Exactly("DATE TIME TIMESTAMP TIMESTAMPTZ DECIMAL")
	intervalUnits = english.Exactly("YEAR QUARTER MONTH WEEK DAY HOUR MINUTE SECOND")
	typeWords     = english.Exactly("PRECISION VARYING WITH WITHOUT TIME ZONE")
	// separators stand between the arguments of some functions.
	separators = english.Exactly(", FROM FOR ORDER BY ASC DESC NULLS SEPARATOR USING BOTH LEADING TRAILING PLACING ALL")
	spellings  = map[string]string{"==": "=", "!=": "<>"}
	prefixes   = map[string]int{"NOT": negation, "-": sign, "+": sign, "~": sign}
)

func (p *parser) expr() *Expr { return p.binary(disjunction) }

// operator returns the longest operator that comes next, and its length in tokens.
func (p *parser) operator() (operator string, length int) {
	if p.word(0) == "NOT" {
		return p.word(1), 2
	}
	for i := 0; i < 3 && p.word(i) != "" && (i == 0 || p.tokens[p.at+i].Start == p.tokens[p.at+i-1].End); i++ {
		if joined := strings.Join(p.words[p.at:p.at+i+1], ""); precedence[joined] > 0 {
			operator, length = joined, i+1
		}
	}
	return operator, length
}

func (p *parser) binary(loosest int) *Expr {
	defer p.descend()()
	start, left := p.start(), p.unary()
	for {
		operator, length := p.operator()
		level := precedence[operator]
		if level < loosest {
			return left
		}
		e := &Expr{Kind: Operator, Text: operator, Args: []*Expr{left}, Negated: p.word(0) == "NOT"}
		if usual, ok := spellings[operator]; ok {
			e.Text = usual
		}
		p.at += length
		p.operands(e, level)
		e.Span, left = p.from(start), e
	}
}

func (p *parser) operands(e *Expr, level int) {
	switch e.Text {
	case "ISNULL", "NOTNULL":
		return
	case "IS":
		e.Negated = p.take("NOT")
		p.take("DISTINCT", "FROM")
	case "SIMILAR":
		p.take("TO")
	case "BETWEEN":
		e.Args = append(e.Args, p.binary(level+1))
		p.expect("AND")
	}
	if right := p.binary(level + 1); e.Text == "IN" && right.Is("ROW") {
		e.Args = append(e.Args, right.Args...)
	} else {
		e.Args = append(e.Args, right)
	}
}

func (p *parser) unary() *Expr {
	start, word := p.start(), p.word(0)
	if level := prefixes[word]; level > 0 {
		p.at++
		operand := p.binary(level)
		return &Expr{Span: p.from(start), Kind: Operator, Text: word, Args: []*Expr{operand}}
	}
	e := p.primary()
	for {
		e.Span = p.from(start)
		switch {
		case p.take(":", ":"):
			e = &Expr{Kind: Cast, Text: p.typeName(), Args: []*Expr{e}}
		case p.take("AT", "TIME", "ZONE"):
			e = &Expr{Kind: Cast, Text: "TIMESTAMP", Args: []*Expr{e, p.primary()}}
		case p.take("COLLATE"):
			p.name()
			e = &Expr{Kind: Operator, Text: "COLLATE", Args: []*Expr{e}}
		case p.take("["):
			e = &Expr{Kind: Operator, Text: "[", Args: append(p.arguments("]"), e)}
		default:
			return e
		}
	}
}

func (p *parser) typeName() string {
	name := strings.ToUpper(p.name().Text)
	for p.skipGroup(); p.takeAny(typeWords); {
		p.skipGroup()
	}
	return name
}

func (p *parser) primary() *Expr {
	start, e := p.start(), p.atom()
	e.Span = p.from(start)
	return e
}

func (p *parser) atom() *Expr {
	t, word := p.token(), p.word(0)
	switch {
	case t.Kind == sqlsyntax.String:
		p.at++
		return &Expr{Kind: String, Text: t.Value}
	case t.Kind == sqlsyntax.Number, word == ".":
		return p.number()
	case p.opensQuery():
		return &Expr{Kind: Subquery, Query: p.arm()}
	case p.take("("):
		list := p.arguments(")")
		if len(list) == 1 {
			return list[0]
		}
		return &Expr{Kind: Operator, Text: "ROW", Args: list}
	case p.take("*"):
		return &Expr{Kind: Star}
	case p.take("CASE"):
		return p.branches()
	case p.takeAny(constants):
		p.skipGroup()
		return &Expr{Kind: Keyword, Text: word}
	case p.take("CAST", "("), p.take("TRY_CAST", "("):
		e := &Expr{Kind: Cast, Args: []*Expr{p.expr()}}
		p.expect("AS")
		e.Text = p.typeName()
		p.arguments(")")
		return e
	case p.take("EXTRACT", "("):
		field := &Expr{Kind: String, Text: p.name().Text}
		return &Expr{Kind: Call, Text: word, Args: append([]*Expr{field}, p.arguments(")")...)}
	case word == "INTERVAL" && p.word(1) != ",":
		p.at++
		e := &Expr{Kind: Operator, Text: word, Args: []*Expr{p.unary()}}
		p.takeAny(intervalUnits)
		return e
	case typedLiterals[word] && p.at+1 < len(p.tokens) && p.tokens[p.at+1].Kind == sqlsyntax.String:
		p.at++
		return &Expr{Kind: Cast, Text: word, Args: []*Expr{p.primary()}}
	}
	return p.reference()
}

// number joins the pieces of 1., .5 and 1e3.
func (p *parser) number() *Expr {
	start := p.start()
	p.at++
	for p.more() && p.start() == p.from(start).End && (p.token().Kind == sqlsyntax.Number || p.word(0) == "." || strings.HasPrefix(p.word(0), "E")) {
		p.at++
	}
	return &Expr{Kind: Number, Text: p.from(start).In(p.text)}
}

func (p *parser) branches() *Expr {
	e := &Expr{Kind: Case}
	if p.word(0) != "WHEN" {
		e.Args = append(e.Args, p.expr())
	}
	for p.take("WHEN") {
		e.Args = append(e.Args, p.expr())
		p.expect("THEN")
		e.Results = append(e.Results, p.expr())
	}
	if p.take("ELSE") {
		e.Results = append(e.Results, p.expr())
	}
	p.expect("END")
	return e
}

// reference reads a column, a qualified star or a call.
func (p *parser) reference() *Expr {
	e := &Expr{Kind: Column, Name: []Name{p.name()}}
	for p.take(".") {
		if p.take("*") {
			e.Kind = Star
			return e
		}
		e.Name = append(e.Name, p.name())
	}
	if p.word(0) != "(" {
		return e
	}
	e = &Expr{Kind: Call, Text: strings.ToUpper(e.Name[len(e.Name)-1].Text)}
	if p.opensQuery() {
		e.Args = []*Expr{p.unary()}
		return e
	}
	p.expect("(")
	e.Distinct, e.Args = p.take("DISTINCT"), p.arguments(")")
	if p.take("WITHIN", "GROUP", "(") {
		e.Args = append(e.Args, p.arguments(")")...)
	}
	if p.take("FILTER", "(", "WHERE") {
		e.Filter = p.expr()
		p.expect(")")
	}
	e.Windowed = p.take("OVER")
	if e.Windowed && p.word(0) == "(" {
		p.window(e)
	} else if e.Windowed {
		p.name()
	}
	return e
}

// window reads what follows OVER, and passes its frame.
func (p *parser) window(e *Expr) {
	depth := p.token().Depth
	p.expect("(")
	for p.more() && p.token().Depth > depth {
		switch {
		case p.take("PARTITION", "BY"):
			e.PartitionBy = listOf(p, p.expr)
		case p.take("ORDER", "BY"):
			e.OrderBy = listOf(p, p.order)
		default:
			p.at++
		}
	}
	p.expect(")")
}

func (p *parser) arguments(closing string) (args []*Expr) {
	for p.more() && p.word(0) != closing {
		if !p.takeAny(separators) {
			args = append(args, p.expr())
		}
	}
	p.expect(closing)
	return args
}
