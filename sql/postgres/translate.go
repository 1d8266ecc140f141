package postgres

import (
	"cmp"
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"footnote/sql/internal/query"
	"footnote/sql/internal/refuse"
)

// A translator turns a parse tree into a query.Query. It keeps the first
// reason to refuse the statement, and goes on.
type translator struct {
	catalog   *catalog
	functions map[string]bool // as in sql.Usage
	err       error
}

func translate(statement string, c *catalog) (*query.Query, error) {
	tree, err := parse(statement)
	if err != nil {
		return nil, err
	}
	t := &translator{catalog: c, functions: map[string]bool{}}
	q := t.query(tree)
	q.Functions = t.functions
	return q, t.err
}

func (t *translator) refuse(err error) { t.err = cmp.Or(t.err, err) }

func (t *translator) query(s *pg.SelectStmt) *query.Query {
	q := &query.Query{Entangled: s.DistinctClause != nil}
	if s.IntoClause != nil {
		t.err = refuse.Write()
	}
	if s.LockingClause != nil {
		t.refuse(refuse.Lock())
	}
	t.with(q, s.WithClause)
	if s.Larg != nil {
		q.Arms = []*query.Query{t.query(s.Larg), t.query(s.Rarg)}
	}
	for _, from := range s.FromClause {
		t.from(q, from)
	}
	for _, target := range s.TargetList {
		q.Items = append(q.Items, t.item(q, target.GetResTarget()))
	}
	t.values(q, s.ValuesLists)
	t.expr(&q.Filters, s.WhereClause, s.LimitCount, s.LimitOffset)
	t.expr(&q.Filters, s.WindowClause...)
	t.expr(&q.Grouping, s.HavingClause)
	t.expr(&q.Grouping, s.GroupClause...)
	for _, key := range s.GroupClause {
		// A position can hide in a list or a grouping set too.
		q.Entangled = q.Entangled || key.GetAConst() != nil || key.GetRowExpr() != nil || key.GetGroupingSet() != nil
	}
	for _, key := range s.DistinctClause {
		t.sortKey(q, key)
	}
	for _, key := range s.SortClause {
		t.operator(key.GetSortBy().UseOp)
		t.sortKey(q, key.GetSortBy().Node)
	}
	return q
}

func (t *translator) with(q *query.Query, clause *pg.WithClause) {
	q.Recursive = clause.GetRecursive()
	for _, node := range clause.GetCtes() {
		cte := node.GetCommonTableExpr()
		body := cte.Ctequery.GetSelectStmt()
		if body == nil {
			t.err = refuse.Write()
			continue
		}
		with := query.With{Name: cte.Ctename, Columns: texts(cte.Aliascolnames), Query: t.query(body)}
		if search := cte.SearchClause; search != nil {
			with.Added = append(with.Added, search.SearchSeqColumn)
		}
		if cycle := cte.CycleClause; cycle != nil {
			with.Added = append(with.Added, cycle.CycleMarkColumn, cycle.CyclePathColumn)
			t.expr(&with.Query.Filters, cycle.CycleMarkValue, cycle.CycleMarkDefault)
		}
		q.With = append(q.With, with)
	}
}

func (t *translator) values(q *query.Query, rows []*pg.Node) {
	for _, row := range rows {
		for i, value := range row.GetList().GetItems() {
			if i == len(q.Items) {
				q.Items = append(q.Items, query.Item{Name: fmt.Sprint("column", i+1)})
			}
			t.expr(&q.Items[i].Expr, value)
		}
	}
}

func (t *translator) sortKey(q *query.Query, key *pg.Node) {
	if fields := key.GetColumnRef().GetFields(); len(fields) == 1 && fields[0].GetString_() != nil {
		q.SortNames = append(q.SortNames, fields[0].GetString_().Sval)
		return
	}
	q.Entangled = q.Entangled || key.GetAConst() != nil
	t.expr(&q.Grouping, key)
}

func (t *translator) item(q *query.Query, target *pg.ResTarget) query.Item {
	if column := target.Val.GetColumnRef(); column != nil {
		if ref := t.ref(column); ref.Column == "" {
			return query.Item{Star: &ref}
		}
	}
	item := query.Item{Name: cmp.Or(target.Name, impliedName(target.Val))}
	if steps := target.Val.GetAIndirection().GetIndirection(); steps != nil && steps[len(steps)-1].GetAStar() != nil {
		item.Name = "" // (x).* takes no alias
	}
	t.expr(&item.Expr, target.Val)
	for name := range t.functions {
		_, multipliesRows := setFunctions[name]
		q.Entangled = q.Entangled || multipliesRows
	}
	return item
}

// impliedName is the name that PostgreSQL gives an item without an alias, in
// the cases where that is plain.
func impliedName(value *pg.Node) string {
	switch n := value.GetNode().(type) {
	case *pg.Node_ColumnRef:
		return last(texts(n.ColumnRef.Fields))
	case *pg.Node_FuncCall:
		return last(texts(n.FuncCall.Funcname))
	case *pg.Node_CoalesceExpr:
		return "coalesce"
	case *pg.Node_TypeCast:
		return impliedName(n.TypeCast.Arg)
	case *pg.Node_CollateClause:
		return impliedName(n.CollateClause.Arg)
	}
	return ""
}

func (t *translator) from(q *query.Query, node *pg.Node) {
	var relation query.Relation
	var alias *pg.Alias
	switch n := node.Node.(type) {
	case *pg.Node_JoinExpr:
		t.join(q, n.JoinExpr)
		return
	case *pg.Node_RangeTableSample:
		t.sample(q, n.RangeTableSample)
		return
	case *pg.Node_RangeVar:
		relation, alias = query.Relation{Schema: n.RangeVar.Schemaname, Name: n.RangeVar.Relname}, n.RangeVar.Alias
	case *pg.Node_RangeSubselect:
		s := n.RangeSubselect
		relation, alias = query.Relation{Subquery: t.query(s.Subquery.GetSelectStmt()), Lateral: s.Lateral}, s.Alias
	case *pg.Node_RangeFunction:
		relation, alias = t.tableFunction(n.RangeFunction), n.RangeFunction.Alias
	case *pg.Node_JsonTable:
		relation, alias = t.jsonTable(n.JsonTable), n.JsonTable.Alias
	default:
		t.refuse(refuse.Forbidden("FROM may hold only tables, subqueries and functions."))
	}
	relation.Alias = alias.GetAliasname()
	if alias.GetColnames() != nil {
		relation.Columns = texts(alias.Colnames)
	}
	q.From = append(q.From, relation)
}

func (t *translator) join(q *query.Query, j *pg.JoinExpr) {
	if j.Alias != nil || j.JoinUsingAlias != nil {
		t.refuse(refuse.Forbidden("A join cannot have an alias of its own; use its tables' aliases, or a subquery."))
	}
	join := query.Join{Start: len(q.From), Using: texts(j.UsingClause), Natural: j.IsNatural}
	t.from(q, j.Larg)
	t.from(q, j.Rarg)
	t.expr(&join.On, j.Quals)
	join.End = len(q.From)
	q.Joins = append(q.Joins, join)
}

func (t *translator) sample(q *query.Query, s *pg.RangeTableSample) {
	var arguments query.Expr
	t.expr(&arguments, s.Repeatable)
	t.expr(&arguments, s.Args...)
	if arguments.Refs != nil || arguments.Subqueries != nil {
		t.refuse(refuse.Forbidden("TABLESAMPLE takes only constants."))
	}
	t.call(texts(s.Method))
	t.from(q, s.Relation)
}

// tableFunction models a function in FROM as a lateral subquery.
func (t *translator) tableFunction(f *pg.RangeFunction) query.Relation {
	call := f.Functions[0].GetList().Items[0]
	if f.IsRowsfrom || call.GetFuncCall() == nil {
		t.refuse(refuse.Forbidden("FROM may call only plain functions, one by one; select other expressions in a subquery."))
	}
	name := last(texts(call.GetFuncCall().GetFuncname()))
	relation := query.Relation{Name: name, Subquery: &query.Query{}, Lateral: true}
	t.expr(&relation.Subquery.Filters, call)

	columns := setFunctions[name]
	relation.Vague = !scalarSetFunctions[name] && columns == nil && f.Coldeflist == nil
	if columns == nil {
		columns = []string{cmp.Or(f.Alias.GetAliasname(), name)}
	}
	if f.Coldeflist != nil {
		columns = nil
		for _, definition := range f.Coldeflist {
			t.typeName(definition.GetColumnDef().TypeName)
			columns = append(columns, definition.GetColumnDef().Colname)
		}
	}
	if f.Ordinality {
		columns = append(slices.Clip(columns), "ordinality")
	}
	for _, column := range columns {
		relation.Subquery.Items = append(relation.Subquery.Items, query.Item{Name: column})
	}
	return relation
}

// texts reads a dotted name, in which * is empty.
func texts(nodes []*pg.Node) (parts []string) {
	for _, node := range nodes {
		parts = append(parts, node.GetString_().GetSval())
	}
	return parts
}

func last(parts []string) string {
	if len(parts) == 0 {
		return ""
	}
	return parts[len(parts)-1]
}

func (t *translator) jsonTable(table *pg.JsonTable) query.Relation {
	relation := query.Relation{Name: "json_table", Subquery: &query.Query{}, Lateral: true}
	t.walk(&relation.Subquery.Filters, table.ContextItem.ProtoReflect())
	t.expr(&relation.Subquery.Filters, slices.Concat(table.Passing, table.Columns)...)
	if table.OnError != nil {
		t.walk(&relation.Subquery.Filters, table.OnError.ProtoReflect())
	}
	// The server puts nested columns after those of their parent.
	var add func(columns []*pg.Node)
	add = func(columns []*pg.Node) {
		for _, node := range columns {
			if name := node.GetJsonTableColumn().GetName(); name != "" {
				relation.Subquery.Items = append(relation.Subquery.Items, query.Item{Name: name})
			}
		}
		for _, node := range columns {
			add(node.GetJsonTableColumn().GetColumns())
		}
	}
	add(table.Columns)
	return relation
}
