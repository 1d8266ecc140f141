package mysql

import (
	"regexp"
	"strings"
	"sync"

	"github.com/pingcap/tidb/pkg/parser"
	"github.com/pingcap/tidb/pkg/parser/ast"
	_ "github.com/pingcap/tidb/pkg/parser/test_driver" // the parser's literals

	"footnote/sql/internal/lex"
	"footnote/sql/internal/refuse"
)

// maxDigits, on either side of a point, keeps a number within what the parser holds.
const maxDigits = 36

var (
	lexical = lex.Rules{NameQuotes: "`", StringQuotes: `'"`, LineEnds: "\n", MySQL: true}
	parsers = sync.Pool{New: func() any { return parser.New() }}
	// Some servers drop an unfinished exponent, as in 1.e(x), and read on.
	unfinishedExponent = regexp.MustCompile(`^\d+\.\d*[eE]([^\d+-]|[+-]\D|$)`)
)

// A census counts the clauses in a statement's text. The parser is TiDB's, not
// the server's, and drops a clause when parentheses give a SELECT a second one
// of its kind; a tree that holds fewer than the text is refused.
type census struct{ selects, withs, orders int }

// parsed is a statement as a tree, and what only its text shows.
type parsed struct {
	tree    ast.StmtNode
	census  census
	lateral bool
}

// parse lends use the tree of one statement, which the parser will reuse.
func parse(statement string, use func(parsed) error) error {
	tokens, err := refuse.Shape(lexical.Scan(statement))
	if err != nil {
		return err
	}
	var p parsed
	text := []byte(statement)
	for i, t := range tokens {
		if err := screen(statement, tokens, i); err != nil {
			return err
		}
		switch next := tokens.At(i + 1); {
		case isQualified(tokens, i):
		case t.Is("select"):
			p.census.selects++
		case t.Is("with") && (!next.Is("rollup", "query") || tokens.At(i+2).Is("as", "(")):
			p.census.withs++
		case t.Is("order"):
			p.census.orders++
		case t.Is("lateral") && next.Is("("): // which the parser does not know
			p.lateral = true
			copy(text[t.Start:], strings.Repeat(" ", len("lateral")))
		}
	}
	grammar := parsers.Get().(*parser.Parser)
	if p.tree, err = grammar.ParseOneStmt(string(text), "", ""); err != nil {
		return refuse.Forbidden("The statement could not be read as a MySQL SELECT (%.120s); check its syntax, and use no JSON_TABLE or column list on a subquery.",
			strings.TrimSpace(err.Error()))
	}
	err = use(p)
	parsers.Put(grammar)
	return err
}

// isQualified reports whether token i follows a name and a dot, where even a
// reserved word is a name. After a digit, the dot may end a number.
func isQualified(tokens lex.Tokens, i int) bool {
	before := tokens.At(i - 2)
	return tokens.At(i-1).Is(".") && (before.Kind == lex.Quoted || before.Kind == lex.Word && before.Text[0] > '9')
}

// screen refuses the tokens on which the parser and a server could differ.
func screen(statement string, tokens lex.Tokens, i int) error {
	switch t := tokens[i]; {
	case t.Kind == lex.Special:
		return refuse.Forbidden("Comments that hold code or hints, such as /*! and /*+, are not allowed; remove them.")
	case t.Is("@", "?"):
		return refuse.Parameter()
	case t.Is("\\", "{"), t.Kind == lex.Word && t.Text[0] == '$':
		return refuse.Forbidden("%s is not allowed outside quotes.", t.Text[:1])
	case t.Kind == lex.Word && t.Text[0] <= '9' && unfinishedExponent.MatchString(statement[t.Start:]):
		return refuse.Forbidden("A number runs into the word after it; put a space between them.")
	case t.Kind == lex.Word && t.Text[0] <= '9' && len(t.Text) > maxDigits:
		return refuse.Forbidden("A number has more than %d digits in a row; shorten it, or put it in quotes.", maxDigits)
	case isQualified(tokens, i):
	case t.Is("into"):
		return refuse.Write()
	case t.Is("lock"), t.Is("for") && tokens.At(i+1).Is("update", "share"):
		return refuse.Lock()
	}
	return nil
}
