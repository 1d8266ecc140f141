package sqltree

import (
	"fmt"
	"strconv"
	"strings"

	"footnote/agent/internal/english"
	"footnote/internal/sqlsyntax"
)

const maxDepth = 200

// Parse reads one statement. It fails on what it does not know.
func Parse(statement string) (*Query, error) {
	p := &parser{cursor{text: statement, tokens: sqlsyntax.Scan(statement)}}
	for _, t := range p.tokens {
		word := ""
		if t.Kind == sqlsyntax.Word || t.Kind == sqlsyntax.Symbol {
			word = strings.ToUpper(t.Value)
		}
		p.words = append(p.words, word)
	}
	q := p.query()
	p.take(";")
	if p.more() {
		p.fail()
	}
	if p.err != nil {
		return nil, p.err
	}
	return q, nil
}

// A parser has the rules of the grammar.
type parser struct{ cursor }

// A cursor steps through tokens. After a failure it is at their end, so every loop ends.
type cursor struct {
	text   string
	tokens []sqlsyntax.Token
	// words holds each keyword and symbol in upper case, and "" for other tokens.
	words     []string
	at, depth int
	err       error
}

func (p *cursor) more() bool { return p.at < len(p.tokens) }

func (p *cursor) fail() {
	if p.err == nil {
		p.err = fmt.Errorf("the statement is not understood from %.30q", p.text[p.start():])
	}
	p.at = len(p.tokens)
}

func (p *cursor) token() sqlsyntax.Token {
	if p.more() {
		return p.tokens[p.at]
	}
	return sqlsyntax.Token{Kind: sqlsyntax.Symbol, Start: len(p.text), End: len(p.text)}
}

func (p *cursor) start() int { return p.token().Start }

// from returns the span from start to the end of the last token that was taken.
func (p *cursor) from(start int) Span {
	if p.at == 0 {
		return Span{start, start}
	}
	return Span{start, max(start, p.tokens[p.at-1].End)}
}

func (p *cursor) word(ahead int) string {
	if p.at+ahead < len(p.words) {
		return p.words[p.at+ahead]
	}
	return ""
}

// take passes the given words if they all come next, in order.
func (p *cursor) take(sequence ...string) bool {
	for i, word := range sequence {
		if p.word(i) != word {
			return false
		}
	}
	p.at += len(sequence)
	return true
}

// takeAny passes the next word if it is in set.
func (p *cursor) takeAny(set english.Set) bool { return set[p.word(0)] && p.take(p.word(0)) }

func (p *cursor) expect(word string) {
	if !p.take(word) {
		p.fail()
	}
}

// skipGroup passes a pair of parentheses, if one comes next, and all within.
func (p *cursor) skipGroup() {
	if depth := p.token().Depth; p.take("(") {
		for p.more() && p.token().Depth > depth {
			p.at++
		}
		p.expect(")")
	}
}

func (p *cursor) descend() (ascend func()) {
	p.depth++
	if p.depth > maxDepth {
		p.fail()
	}
	return func() { p.depth-- }
}

func listOf[T any](p interface{ take(...string) bool }, element func() T) []T {
	list := []T{element()}
	for p.take(",") {
		list = append(list, element())
	}
	return list
}

func (p *cursor) name() Name {
	t := p.token()
	if !t.IsName() && t.Kind != sqlsyntax.String {
		p.fail()
		return Name{}
	}
	p.at++
	return Name{Span{t.Start, t.End}, t.Value}
}

func (p *cursor) nameList() (names []Name) {
	if p.take("(") {
		names = listOf(p, p.name)
		p.expect(")")
	}
	return names
}

var (
	setOperators = english.Exactly("UNION INTERSECT EXCEPT")
	quantifiers  = english.Exactly("ALL DISTINCT")
	joinWords    = english.Exactly("INNER LEFT RIGHT FULL OUTER")
	rowWords     = english.Exactly("ROW ROWS")
	// notAliases may follow an item or a relation.
	notAliases = english.Exactly(`FROM WHERE GROUP HAVING ORDER LIMIT OFFSET FETCH WINDOW UNION INTERSECT EXCEPT
		JOIN INNER LEFT RIGHT FULL CROSS NATURAL STRAIGHT_JOIN ON USING WITH TABLESAMPLE`)
)

func (p *parser) query() *Query {
	defer p.descend()()
	var with []Named
	recursive := p.take("WITH", "RECURSIVE")
	if recursive || p.take("WITH") {
		with = listOf(p, p.named)
	}
	start, enclosed := p.start(), p.word(0) == "("
	q := p.arm()
	if enclosed || setOperators[p.word(0)] {
		q = &Query{Arms: []*Query{q}}
	}
	for p.takeAny(setOperators) {
		p.takeAny(quantifiers)
		q.Arms = append(q.Arms, p.arm())
	}
	q.With, q.Recursive = with, recursive
	if p.take("ORDER", "BY") {
		q.OrderBy = listOf(p, p.order)
	}
	q.Body = p.from(start)
	p.limit(q)
	return q
}

func (p *parser) named() Named {
	start := p.start()
	n := Named{Name: p.name().Text, Columns: p.nameList()}
	p.expect("AS")
	p.take("NOT")
	p.take("MATERIALIZED")
	p.expect("(")
	n.Query = p.query()
	p.expect(")")
	n.Span = p.from(start)
	return n
}

func (p *parser) arm() *Query {
	if p.take("(") {
		defer p.expect(")")
		return p.query()
	}
	q, start := &Query{}, p.start()
	if p.take("VALUES") {
		listOf(p, p.expr)
		return q
	}
	p.expect("SELECT")
	switch {
	case p.take("DISTINCT", "ON", "("):
		q.DistinctOn = listOf(p, p.expr)
		p.expect(")")
	case p.take("DISTINCT"):
		q.Distinct = true
	default:
		p.take("ALL")
	}
	q.Items = listOf(p, func() Item { return Item{p.expr(), p.alias()} })
	q.Head = p.from(start)
	if p.take("FROM") {
		tables := p.start()
		q.From = p.relations()
		q.Tables = p.from(tables)
	}
	if p.take("WHERE") {
		q.Where = p.expr()
	}
	if p.take("GROUP", "BY") {
		q.GroupBy = p.groups()
	}
	if p.take("HAVING") {
		q.Having = p.expr()
	}
	for more := p.take("WINDOW"); more; more = p.take(",") {
		p.name()
		p.expect("AS")
		p.skipGroup()
	}
	q.Body = p.from(start)
	return q
}

// groups returns the finest grouping, without its subtotals.
func (p *parser) groups() (groups []*Expr) {
	for _, group := range listOf(p, p.expr) {
		if group.Is("ROLLUP", "CUBE", "ROW") {
			groups = append(groups, group.Args...)
		} else {
			groups = append(groups, group)
		}
	}
	p.take("WITH", "ROLLUP")
	return groups
}

func (p *parser) alias() Name {
	if p.take("AS") || p.token().IsName() && !notAliases[p.word(0)] {
		return p.name()
	}
	return Name{}
}

func (p *parser) order() Order {
	o := Order{Expr: p.expr()}
	o.Descending = p.take("DESC")
	if !o.Descending {
		p.take("ASC")
	}
	if p.take("NULLS") {
		p.name()
	}
	o.Whole = p.from(o.Start)
	return o
}

func (p *parser) limit(q *Query) {
	number := func() int {
		n, _ := strconv.Atoi(p.expr().Text)
		return n
	}
	for {
		switch {
		case p.take("LIMIT"):
			q.Limit = number()
			if p.take(",") {
				q.Offset, q.Limit = q.Limit, number()
			}
		case p.take("OFFSET"):
			q.Offset = number()
			p.takeAny(rowWords)
		case p.take("FETCH", "FIRST"), p.take("FETCH", "NEXT"):
			q.Limit = 1
			if !rowWords[p.word(0)] {
				q.Limit = number()
			}
			p.takeAny(rowWords)
			if !p.take("ONLY") && p.take("WITH", "TIES") {
				q.Limit = 0
			}
		default:
			return
		}
	}
}

// relations flattens a tree of joins. Each condition goes to the last relation before it.
func (p *parser) relations() []*Relation {
	defer p.descend()()
	list := p.operand()
	for p.more() {
		natural, cross := p.take("NATURAL"), p.take("CROSS")
		for joinWords[p.word(0)] {
			p.at++
		}
		last := list[len(list)-1]
		switch {
		case p.take("JOIN"), p.take("STRAIGHT_JOIN"), p.take(","):
			next := p.operand()
			next[0].Natural, next[0].Cross = natural, cross
			list = append(list, next...)
		case p.take("ON"):
			if on := p.expr(); last.On == nil {
				last.On = on
			} else {
				last.On = &Expr{Span: on.Span, Kind: Operator, Text: "AND", Args: []*Expr{last.On, on}}
			}
		case p.take("USING"):
			last.Using = append(last.Using, p.nameList()...)
		default:
			return list
		}
	}
	return list
}

func (p *parser) operand() []*Relation {
	r, start := &Relation{}, p.start()
	p.take("LATERAL")
	switch {
	case p.opensQuery():
		r.Query = p.arm()
	case p.take("("):
		defer p.expect(")")
		return p.relations()
	default:
		if e := p.reference(); e.Kind == Column {
			r.Table = e.Name
		} else {
			r.Call = e
			p.take("WITH", "ORDINALITY")
		}
	}
	r.Alias, r.Columns = p.alias(), p.nameList()
	r.Span = p.from(start)
	return []*Relation{r}
}

// opensQuery reports whether a subquery comes next. Of "((SELECT", only what
// follows the inner pair tells whether the outer one holds a query.
func (p *parser) opensQuery() bool {
	if p.word(0) != "(" {
		return false
	}
	if p.word(1) != "(" {
		return p.word(1) == "SELECT" || p.word(1) == "WITH" || p.word(1) == "VALUES"
	}
	ahead := *p
	ahead.at++
	ahead.skipGroup()
	return setOperators[ahead.word(0)]
}
