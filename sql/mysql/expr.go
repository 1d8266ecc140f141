package mysql

import (
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"footnote/sql/internal/query"
	"footnote/sql/internal/refuse"
)

// maxDepth bounds a tree's height. Each term of a OR b OR c adds one.
const maxDepth = 1000

// expr adds what node mentions to into, and refuses any kind of node that is
// not on the list.
func (t *translator) expr(into *query.Expr, node ast.Node) {
	node.Accept(&visitor{translator: t, into: into})
}

type visitor struct {
	*translator
	into  *query.Expr
	depth int
}

func (v *visitor) Leave(node ast.Node) (ast.Node, bool) {
	v.depth--
	return node, true
}

func (v *visitor) Enter(node ast.Node) (_ ast.Node, skipChildren bool) {
	v.depth++
	if v.depth > maxDepth {
		v.refuse(refuse.TooDeep())
		return node, true
	}
	switch n := node.(type) {
	case *ast.ColumnName:
		if n.Name.O == "" {
			v.refuse(refuse.Invalid("A column's name is empty."))
		}
		v.into.Refs = append(v.into.Refs, query.Ref{Schema: n.Schema.O, Table: n.Table.O, Column: n.Name.O})
	case *ast.SubqueryExpr:
		v.into.Subqueries = append(v.into.Subqueries, v.query(n))
		return node, true
	case *ast.FuncCallExpr:
		v.call(strings.TrimPrefix(n.Schema.O+"."+n.FnName.O, "."))
	case *ast.AggregateFuncExpr:
		v.call(n.F)
	case *ast.WindowFuncExpr:
		v.call(n.Name)
	case *ast.OrderByClause:
		v.seen.orders++
	case ast.ParamMarkerExpr:
		v.refuse(refuse.Parameter())
	case ast.ValueExpr, *ast.BetweenExpr, *ast.BinaryOperationExpr, *ast.ByItem, *ast.CaseExpr, *ast.ColumnNameExpr,
		*ast.CompareSubqueryExpr, *ast.ExistsSubqueryExpr, *ast.FrameBound, *ast.FrameClause, *ast.FuncCastExpr,
		*ast.GetFormatSelectorExpr, *ast.IsNullExpr, *ast.IsTruthExpr, *ast.MatchAgainst, *ast.ParenthesesExpr,
		*ast.PartitionByClause, *ast.PatternInExpr, *ast.PatternLikeOrIlikeExpr, *ast.PatternRegexpExpr,
		*ast.PositionExpr, *ast.RowExpr, *ast.SetCollationExpr, *ast.TimeUnitExpr, *ast.TrimDirectionExpr,
		*ast.UnaryOperationExpr, *ast.WhenClause, *ast.WindowSpec:
	default:
		v.refuse(refuse.Forbidden("The statement uses syntax that is not allowed; write it with plain operators and functions."))
	}
	return node, false
}

// call distrusts a listed name that a stored function has too: which of the
// two runs depends on the server's version, on quotes and even on spaces.
func (t *translator) call(name string) {
	name = strings.ToLower(name)
	t.functions[name] = functions[name] && !t.catalog.stored[name]
}
