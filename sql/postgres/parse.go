package postgres

import (
	"errors"
	"strings"
	"sync"

	pg "github.com/pganalyze/pg_query_go/v6"
	pgquery "github.com/wasilibs/go-pgquery"
	"github.com/wasilibs/go-pgquery/parser"

	"footnote/sql/internal/refuse"
)

const (
	syntaxError = "42601"
	// maxChain bounds how deep a parse tree can get. The parser recurses on a
	// stack of fixed size, and does not notice overflowing it.
	maxChain = 400
)

// warmParser compiles the parser, which is WebAssembly and takes seconds.
var warmParser = sync.OnceFunc(func() { _, _ = pgquery.Parse("SELECT 1") })

// parse reads one SELECT with PostgreSQL's own grammar.
func parse(statement string) (*pg.SelectStmt, error) {
	if err := checkDepth(statement); err != nil {
		return nil, err
	}
	tree, err := pgquery.Parse(statement)
	if err != nil {
		return nil, rejected(err)
	}
	var refusal error
	for _, raw := range tree.Stmts {
		if raw.Stmt.GetSelectStmt() == nil {
			refusal = refuse.NotSelect()
			if writes(raw.Stmt) {
				return nil, refuse.Write()
			}
		}
	}
	switch {
	case len(tree.Stmts) == 0:
		return nil, refuse.Empty()
	case len(tree.Stmts) > 1:
		return nil, refuse.Several()
	}
	return tree.Stmts[0].Stmt.GetSelectStmt(), refusal
}

// writes only chooses the wording of a refusal.
func writes(statement *pg.Node) bool {
	switch s := statement.Node.(type) {
	case *pg.Node_ExplainStmt:
		return writes(s.ExplainStmt.Query)
	case *pg.Node_SelectStmt, *pg.Node_VariableShowStmt, *pg.Node_VariableSetStmt, *pg.Node_TransactionStmt,
		*pg.Node_PrepareStmt, *pg.Node_DeclareCursorStmt, *pg.Node_FetchStmt, *pg.Node_LockStmt:
		return false
	}
	return true
}

func rejected(err error) error {
	if fault, ok := errors.AsType[*parser.Error](err); ok {
		return refuse.Rejected(fault.Message, syntaxError)
	}
	return refuse.TooDeep()
}

// A chain counts what can deepen the tree between one pair of parentheses.
type chain struct {
	operators int // since the last comma, AND or OR, which start a new branch
	joins     int // and set operations, which go on across branches
	deepest   int // of the branches so far
	inner     int // the deepest parenthesis in this branch
}

func (c *chain) endBranch() {
	c.deepest, c.operators, c.inner = max(c.deepest, c.operators+c.inner), 0, 0
}

// checkDepth refuses a statement whose tree could be too deep, from its tokens.
func checkDepth(statement string) error {
	if len(statement) < 2*maxChain && strings.Count(statement, "(")+strings.Count(statement, "[") <= refuse.MaxNesting {
		return nil
	}
	scan, err := pgquery.Scan(statement)
	if err != nil {
		return rejected(err)
	}
	open := []chain{{}}
	for _, token := range scan.Tokens {
		c := &open[len(open)-1]
		switch token.Token {
		case pg.Token_ASCII_40, pg.Token_ASCII_91, pg.Token_CASE:
			open = append(open, chain{})
			if len(open) > refuse.MaxNesting+1 {
				return refuse.TooDeep()
			}
		case pg.Token_ASCII_41, pg.Token_ASCII_93, pg.Token_END_P:
			c.endBranch()
			if len(open) > 1 {
				open = open[:len(open)-1]
				around := &open[len(open)-1]
				around.inner = max(around.inner, c.deepest+c.joins+2)
			}
		case pg.Token_ASCII_44, pg.Token_AND, pg.Token_OR, pg.Token_WHEN:
			c.endBranch()
		case pg.Token_JOIN, pg.Token_UNION, pg.Token_INTERSECT, pg.Token_EXCEPT, pg.Token_BETWEEN:
			c.joins++
		case pg.Token_IDENT, pg.Token_ICONST, pg.Token_FCONST, pg.Token_SCONST, pg.Token_ASCII_46,
			pg.Token_SQL_COMMENT, pg.Token_C_COMMENT:
		default:
			c.operators++
		}
	}
	depth := 0
	for _, c := range open {
		c.endBranch()
		depth += c.deepest + c.joins
	}
	if depth > maxChain {
		return refuse.TooDeep()
	}
	return nil
}
