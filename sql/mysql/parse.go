package mysql

import (
	"math"
	"regexp"
	"strings"
	"sync"

	"github.com/pingcap/tidb/pkg/parser"
	"github.com/pingcap/tidb/pkg/parser/ast"
	_ "github.com/pingcap/tidb/pkg/parser/test_driver" // the parser's literals

	"footnote/internal/sqlsyntax"
	"footnote/sql/internal/refuse"
)

// maxDigits, on either side of a point, keeps a number within what the parser holds.
const maxDigits = 36

var (
	lexical = sqlsyntax.Rules{NameQuotes: "`", StringQuotes: `'"`, LineEnds: "\n", MySQL: true}
	parsers = sync.Pool{New: func() any { return parser.New() }}
	// fractional matches a number that a word can follow without a space, and that word.
	fractional = regexp.MustCompile(`^(?:(?:\d+\.\d*|\.\d+)(?:[eE][+-]?\d+)?|\d+[eE][+-]?\d+)([\w$[:^ascii:]]?)`)
)

// A clauseCount counts the clauses in a statement's text. The parser is TiDB's, not
// the server's, and drops a clause when parentheses give a SELECT a second one
// of its kind; a tree that holds fewer than the text is refused.
type clauseCount struct{ selects, withs, orders, columnLists int }

// parsed is a statement as a tree, and what only its text shows.
type parsed struct {
	tree        ast.StmtNode
	clauseCount clauseCount
	lateral     bool
	rollup      bool
	columnLists map[string][]string // of subqueries, by alias in lower case
}

// parse lends use the tree of one statement, which the parser will reuse.
func parse(statement string, use func(*parsed) error) error {
	tokens, err := refuse.Shape(lexical.Scan(statement))
	if err != nil {
		return err
	}
	p, text := &parsed{columnLists: map[string][]string{}}, []byte(statement)
	for i := range tokens {
		if err := screen(statement, tokens, i); err != nil {
			return err
		}
		if !isQualified(tokens, i) {
			p.clauseCount.count(tokens, i)
			p.respell(text, tokens, i)
			p.simplify(text, tokens, i)
		}
	}
	grammar := parsers.Get().(*parser.Parser)
	if p.tree, err = grammar.ParseOneStmt(string(text), "", ""); err != nil {
		return refuse.Forbidden("The statement could not be read as a MySQL SELECT (%.120s); check its syntax.", strings.TrimSpace(err.Error()))
	}
	err = use(p)
	parsers.Put(grammar)
	return err
}

// isQualified reports whether token i follows a name and a dot, where even a
// reserved word is a name. After a digit, the dot may end a number.
func isQualified(tokens sqlsyntax.Tokens, i int) bool {
	before := tokens.At(i - 2)
	return tokens.At(i-1).Is(".") && (before.Kind == sqlsyntax.Quoted || before.Kind == sqlsyntax.Word && before.Text[0] > '9')
}

// screen refuses the tokens on which the parser and a server could differ.
func screen(statement string, tokens sqlsyntax.Tokens, i int) error {
	t := tokens[i]
	numeric := t.Is(".") || t.Kind == sqlsyntax.Word && t.Text[0] <= '9'
	switch {
	case t.Kind == sqlsyntax.Special:
		return refuse.Forbidden("Comments that hold code or hints, such as /*! and /*+, are not allowed; remove them.")
	case t.Is("@", "?"):
		return refuse.Parameter()
	case t.Is("\\", "{"), t.Kind == sqlsyntax.Word && t.Text[0] == '$':
		return refuse.Forbidden("%s is not allowed outside quotes.", t.Text[:1])
	case numeric && runsOn(statement[t.Start:]):
		return refuse.Forbidden("A number runs into the word after it; put a space between them, or the name in backticks.")
	case numeric && len(t.Text) > maxDigits:
		return refuse.Forbidden("A number has more than %d digits in a row; shorten it, or put it in quotes.", maxDigits)
	case isQualified(tokens, i):
	case t.Is("into"):
		return refuse.Write()
	case t.Is("lock"), t.Is("for") && tokens.At(i+1).Is("update", "share"):
		return refuse.Lock()
	}
	return nil
}

// runsOn finds 1e0into, which is a number and a keyword, and 1.e(x), of which
// some servers drop the start.
func runsOn(text string) bool {
	match := fractional.FindStringSubmatch(text)
	return match != nil && match[1] != ""
}

func (c *clauseCount) count(tokens sqlsyntax.Tokens, i int) {
	switch t := tokens[i]; {
	case t.Is("select"):
		c.selects++
	case t.Is("with") && (!tokens.At(i+1).Is("rollup", "query") || tokens.At(i+2).Is("as", "(")):
		c.withs++
	case t.Is("order"):
		c.orders++
	}
}

// overwrite pads with spaces, so that every other token keeps its place.
func overwrite(text []byte, from, to int, with string) {
	copy(text[from:to], with+strings.Repeat(" ", to-from))
}

// respell overwrites, in the parser's copy, keywords at token i that it does not
// know with others that take the same operands.
func (p *parsed) respell(text []byte, tokens sqlsyntax.Tokens, i int) {
	switch before, t, next := tokens.At(i-1), tokens[i], tokens.At(i+1); {
	case t.Is("inner") && before.Is("natural"):
		overwrite(text, t.Start, t.End, "")
	case t.Is("rollup") && before.Is("by") && next.Is("("):
		p.rollup = true
		overwrite(text, t.Start, t.End, "")
	case t.Is("at") && next.Is("time") && tokens.At(i+2).Is("zone") && tokens.At(i+3).Kind == sqlsyntax.String:
		overwrite(text, t.Start, tokens[i+2].End, "+")
	}
}

// simplify overwrites, in the parser's copy, the call or list at token i that it
// does not know. None of what goes can mention a column or call a function.
func (p *parsed) simplify(text []byte, tokens sqlsyntax.Tokens, i int) {
	if !tokens.At(i + 1).Is("(") {
		return
	}
	end := tokens.Closing(i + 1)
	if end == len(tokens) {
		return
	}
	switch t := tokens[i]; {
	case t.Is("lateral"):
		p.lateral = true
		overwrite(text, t.Start, t.End, "")
	case t.Is("json_value"): // the path is a literal, and so are the options after it
		if arguments := tokens[i+2:end].Split(",", t.Depth+1); len(arguments) == 2 && arguments[1][0].Kind == sqlsyntax.String &&
			arguments[1].At(1).Is("returning", "null", "error", "default") && !arguments[1].Has("select") {
			overwrite(text, arguments[1][0].End, tokens[end].Start, "")
		}
	case t.Is("json_table"): // becomes a lateral subquery on its document; the rest is constants
		if arguments := tokens[i+2:end].Split(",", t.Depth+1); len(arguments) > 1 {
			p.lateral = true
			p.clauseCount.selects++
			overwrite(text, t.Start, tokens[i+1].End, "(SELECT 0+")
			overwrite(text, arguments[0][len(arguments[0])-1].End, tokens[end].Start, "")
		}
	case isColumnList(tokens, i, end):
		p.clauseCount.columnLists++
		if p.columnLists[t.Text] != nil {
			p.clauseCount.columnLists = math.MinInt // lists are matched by alias, so two cannot share one
		}
		for _, name := range tokens[i+2:end].Split(",", t.Depth+1) {
			p.columnLists[t.Text] = append(p.columnLists[t.Text], name[0].Text)
		}
		overwrite(text, tokens[i+1].Start, tokens[end].End, "")
	}
}

func isName(t sqlsyntax.Token) bool {
	return t.Kind == sqlsyntax.Quoted || t.Kind == sqlsyntax.Word && !keywords[t.Text]
}

// isColumnList reports whether token i is the t of (SELECT ...) AS t (a, b).
func isColumnList(tokens sqlsyntax.Tokens, i, end int) bool {
	for j := i + 2; j < end; j += 2 {
		if !isName(tokens[j]) || !tokens[j+1].Is(",", ")") {
			return false
		}
	}
	before := i - 1
	if tokens.At(before).Is("as") {
		before--
	}
	if !isName(tokens[i]) || !tokens.At(before).Is(")") {
		return false
	}
	for before--; before >= 0 && tokens[before].Depth > tokens[i].Depth; {
		before--
	}
	return tokens.At(before+1).Is("select", "with", "values", "table")
}
