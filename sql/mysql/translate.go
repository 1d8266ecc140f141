package mysql

import (
	"cmp"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"footnote/sql/internal/names"
	"footnote/sql/internal/query"
	"footnote/sql/internal/refuse"
)

// A translator turns a parse tree into a query.Query. It keeps the first
// reason to refuse the statement, and goes on.
type translator struct {
	catalog   *catalog
	parsed    *parsed
	seen      clauseCount
	functions map[string]bool // as in sql.Usage
	err       error
}

func translate(statement string, c *catalog) (q *query.Query, err error) {
	t := &translator{catalog: c, functions: map[string]bool{}}
	err = parse(statement, func(p *parsed) error {
		t.parsed = p
		if p.rollup { // an older server takes it for a call
			t.call("rollup")
		}
		q = t.query(p.tree)
		if t.seen != p.clauseCount {
			t.refuse(refuse.Forbidden("The statement could not be read for sure; give each subquery an alias of its own, and each SELECT at most one WITH and one ORDER BY."))
		}
		q.Functions = t.functions
		return t.err
	})
	return q, err
}

func (t *translator) refuse(err error) { t.err = cmp.Or(t.err, err) }

func (t *translator) query(node ast.Node) *query.Query {
	q := &query.Query{}
	switch n := node.(type) {
	case *ast.SelectStmt:
		t.selection(q, n)
	case *ast.SubqueryExpr:
		return t.query(n.Query)
	case *ast.SetOprStmt:
		t.with(q, n.With)
		if list := n.SelectList; list.With == nil && list.OrderBy == nil {
			t.arms(q, list)
		} else {
			q.Arms = []*query.Query{t.query(list)}
		}
		t.order(q, n.OrderBy)
	case *ast.SetOprSelectList:
		t.with(q, n.With)
		t.arms(q, n)
		t.order(q, n.OrderBy)
	default:
		t.refuse(refuse.NotSelect())
	}
	return q
}

func (t *translator) arms(q *query.Query, list *ast.SetOprSelectList) {
	for _, arm := range list.Selects {
		q.Arms = append(q.Arms, t.query(arm))
	}
}

func (t *translator) selection(q *query.Query, s *ast.SelectStmt) {
	if s.Kind == ast.SelectStmtKindSelect {
		t.seen.selects++
	}
	q.Entangled = s.Distinct || s.SelectStmtOpts != nil && s.SelectStmtOpts.Distinct
	if s.SelectIntoOpt != nil || s.LockInfo != nil && s.LockInfo.LockType != ast.SelectLockNone {
		t.refuse(refuse.NotSelect())
	}
	t.with(q, s.With)
	if s.From != nil {
		t.from(q, s.From.TableRefs)
	}
	if s.Kind == ast.SelectStmtKindValues {
		t.values(q, s.Lists)
	} else {
		for _, field := range s.Fields.Fields {
			q.Items = append(q.Items, t.item(field))
		}
	}
	if s.Where != nil {
		t.expr(&q.Filters, s.Where)
	}
	// Windows and sort keys may name an item; a limit is a bare number.
	for i := range s.WindowSpecs {
		t.expr(&q.Grouping, &s.WindowSpecs[i])
	}
	if s.GroupBy != nil {
		for _, key := range s.GroupBy.Items {
			t.key(q, key.Expr)
		}
	}
	if s.Having != nil {
		t.expr(&q.Grouping, s.Having.Expr)
	}
	t.order(q, s.OrderBy)
}

func (t *translator) values(q *query.Query, rows []*ast.RowExpr) {
	for _, row := range rows {
		for i, value := range row.Values {
			if i == len(q.Items) {
				q.Items = append(q.Items, query.Item{})
			}
			t.expr(&q.Items[i].Expr, value)
		}
	}
}

func (t *translator) with(q *query.Query, clause *ast.WithClause) {
	if clause == nil {
		return
	}
	t.seen.withs++
	q.Recursive = clause.IsRecursive
	for _, cte := range clause.CTEs {
		with := query.With{Name: cte.Name.O, Query: t.query(cte.Query)}
		for _, column := range cte.ColNameList {
			with.Columns = append(with.Columns, column.O)
		}
		q.With = append(q.With, with)
	}
}

func (t *translator) item(field *ast.SelectField) query.Item {
	if star := field.WildCard; star != nil {
		return query.Item{Star: &query.Ref{Schema: star.Schema.O, Table: star.Table.O}}
	}
	item := query.Item{Name: field.AsName.O}
	if column, ok := field.Expr.(*ast.ColumnNameExpr); ok {
		item.Name = cmp.Or(item.Name, column.Name.Name.O)
	}
	t.expr(&item.Expr, field.Expr)
	return item
}

func (t *translator) order(q *query.Query, clause *ast.OrderByClause) {
	if clause == nil {
		return
	}
	t.seen.orders++
	for _, key := range clause.Items {
		if column, ok := key.Expr.(*ast.ColumnNameExpr); ok && column.Name.Table.O == "" {
			q.SortNames = append(q.SortNames, column.Name.Name.O)
		} else {
			t.key(q, key.Expr)
		}
	}
}

func (t *translator) key(q *query.Query, key ast.ExprNode) {
	before := len(q.Grouping.Refs)
	t.expr(&q.Grouping, key)
	q.Entangled = q.Entangled || len(q.Grouping.Refs) == before // a position
}

func (t *translator) from(q *query.Query, node ast.ResultSetNode) {
	switch n := node.(type) {
	case nil:
	case *ast.Join:
		t.from(q, n.Left)
		t.from(q, n.Right)
		join := query.Join{Natural: n.NaturalJoin}
		for _, column := range n.Using {
			join.Using = append(join.Using, column.Name.O)
		}
		if n.On != nil {
			t.expr(&join.On, n.On.Expr)
		}
		q.Joins = append(q.Joins, join)
	case *ast.TableSource:
		q.From = append(q.From, t.relation(n))
	default:
		t.refuse(refuse.Forbidden("FROM may hold only tables and subqueries."))
	}
}

func (t *translator) relation(source *ast.TableSource) query.Relation {
	if table, ok := source.Source.(*ast.TableName); ok {
		// An index or a partition can give away a column that is not named.
		if len(table.IndexHints) > 0 || len(table.PartitionNames) > 0 || table.AsOf != nil || table.TableSample != nil {
			t.refuse(refuse.Forbidden("Index hints, PARTITION, AS OF and TABLESAMPLE are not allowed; use WHERE or LIMIT."))
		}
		return query.Relation{Schema: table.Schema.O, Name: table.Name.O, Alias: source.AsName.O}
	}
	relation := query.Relation{Subquery: t.query(source.Source), Lateral: t.parsed.lateral, Alias: source.AsName.O}
	if columns := t.parsed.columnLists[names.Fold(relation.Alias)]; columns != nil {
		t.seen.columnLists++
		relation.Columns = columns
	}
	return relation
}
