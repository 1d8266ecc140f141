package schema

import (
	"errors"
	"slices"
	"strconv"

	"footnote/agent/internal/xslices"
	"footnote/internal/sqlsyntax"
	"footnote/sql"
)

// maxHops is the longest chain of joins that is followed.
const maxHops = 4

func (b builder) addJoins() {
	for _, table := range b.Tables {
		for _, key := range table.ForeignKeys {
			if parent := b.Table(key.RefTable); parent != nil {
				connect(&Join{From: table.columns(key.Columns), To: parent.columns(key.RefColumns)})
			}
		}
	}
	for _, join := range b.parseJoins("joins", b.from.Catalog.Joins) {
		connect(join)
	}
	dbtBuilder{b}.addRelationships()
	b.inferJoins(b.parseJoins("not_joins", b.from.Catalog.NotJoins))
}

func (b builder) parseJoins(key string, texts []string) (joins []*Join) {
	for i, text := range texts {
		if join, err := b.parseJoin(text); err != nil {
			b.addFault(err, key, strconv.Itoa(i))
		} else {
			joins = append(joins, join)
		}
	}
	return joins
}

func connect(join *Join) {
	if len(join.From) == 0 || len(join.From) != len(join.To) {
		return
	}
	child, parent := join.Child(), join.Parent()
	if slices.ContainsFunc(child.Parents, join.equals) {
		return
	}
	child.Parents, parent.Children = append(child.Parents, join), append(parent.Children, join)
	if len(join.From) == 1 {
		join.From[0].Join = join
	}
}

var errJoinForm = errors.New("write a join as orders.customer_id = customers.id, the many side first, with AND between pairs")

func (b builder) parseJoin(text string) (*Join, error) {
	_, columns, err := b.resolve(text, nil)
	if err != nil {
		return nil, err
	}
	pairs := len(slices.DeleteFunc(sqlsyntax.Scan(text), func(t sqlsyntax.Token) bool { return !t.Is("=") }))
	if pairs == 0 || len(columns) != 2*pairs {
		return nil, errJoinForm
	}
	join := &Join{}
	for pair := range slices.Chunk(columns, 2) {
		if pair[0].Table != columns[0].Table || pair[1].Table != columns[1].Table {
			return nil, errJoinForm
		}
		join.From, join.To = append(join.From, pair[0]), append(join.To, pair[1])
	}
	if identifies(join.From) && !identifies(join.To) {
		join.From, join.To = join.To, join.From
	}
	return join, nil
}

func identifies(columns []*Column) bool {
	table := columns[0].Table
	within := func(key []*Column) bool { return len(key) > 0 && xslices.Subset(key, columns) }
	return within(table.Key) || slices.ContainsFunc(table.unique, within)
}

// ToOne reports whether each row is known to meet at most one row through j.
// SQLite and MySQL accept foreign keys to columns that are not unique.
func (j *Join) ToOne() bool {
	to := j.To[0]
	return identifies(j.To) || len(j.To) == 1 && (len(to.Table.Key) == 0 && to.Kind != sql.Text && to.Sample.Distinct == to.Sample.Seen || to.Sample.Whole && to.Sample.IsUnique() || to.Sample.Complete && len(to.Sample.Values) > 0 && !to.Sample.Repeats)
}

// A Path is a chain of joins from a table to one of its ancestors.
type Path struct {
	Joins []*Join
	// Ambiguous is set when another chain is as short.
	Ambiguous bool
}

// Ancestors returns the shortest path to each table that t reaches without
// multiplying its rows, t itself included.
func (t *Table) Ancestors() map[*Table]Path {
	paths := map[*Table]Path{t: {}}
	for queue := []*Table{t}; len(queue) > 0; queue = queue[1:] {
		here := paths[queue[0]]
		for _, join := range queue[0].Parents {
			known, seen := paths[join.Parent()]
			switch {
			case len(here.Joins) == maxHops || !join.ToOne():
			case !seen:
				paths[join.Parent()] = Path{Joins: xslices.Append(here.Joins, join), Ambiguous: here.Ambiguous}
				queue = append(queue, join.Parent())
			case len(known.Joins) == len(here.Joins)+1:
				paths[join.Parent()] = Path{Joins: known.Joins, Ambiguous: true}
			}
		}
	}
	return paths
}

// Neighbours returns the tables that join t directly.
func (t *Table) Neighbours() []*Table {
	return append(xslices.Map(t.Parents, (*Join).Parent), xslices.Map(t.Children, (*Join).Child)...)
}
