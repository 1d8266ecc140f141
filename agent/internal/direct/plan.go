package direct

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"footnote/agent/internal/english"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/xslices"
)

var (
	errDoubleCount = errors.New("the join that it needs would count rows twice")
	errOtherRows   = errors.New("its figures are defined over different rows")
	errTwoJoins    = errors.New("its tables can be joined in two ways")
	errUnrelated   = errors.New("it is not clear how its tables are related")
)

// A plan is a query and the joins that serve it. Every join leads from the root
// to one row, so the root's rows are never multiplied.
type plan struct {
	query
	root  *schema.Table
	reach map[*schema.Table]schema.Path
	// focus is the table whose rows are listed or aggregated. When it is not the
	// root, each of its rows may appear many times.
	focus *schema.Table
	joins []*schema.Join
	// absence leads from the absent table to the focus.
	absence *schema.Join
	// snapshot is set when only the root's latest rows count.
	snapshot *schema.Snapshot
	// end is the day at whose start a level is read.
	end time.Time
	// unsafe is set when the words make sense, but their SQL would give a wrong figure.
	unsafe error
	cost   int
}

func newPlan(q query, root *schema.Table, reach map[*schema.Table]schema.Path) (*plan, error) {
	if err := q.complete(); err != nil {
		return nil, err
	}
	p := &plan{query: q, root: root, reach: reach}
	if root.IsIntermediate() {
		p.cost += ambiguityMargin + 1
	}
	if figures := q.aggregates(); len(figures) > 0 {
		p.focus = figures[0].table
	} else {
		p.focus = cmp.Or(q.subject(), q.outputs[0].table)
	}
	for _, step := range []func() error{p.join, p.checkOutputs, p.checkRoot, p.checkMentions, p.checkValues, p.joinAbsent} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	p.unsafe = cmp.Or(p.checkDoubleCount(), p.checkSameRows(), p.readSnapshots())
	return p, nil
}

// columns returns the columns that the question itself refers to.
func (p *plan) columns() (columns []*schema.Column) {
	for _, t := range xslices.Append(p.outputs, p.order) {
		columns = append(columns, t.column)
	}
	for _, g := range p.groups {
		if g.unit == "" {
			columns = append(columns, g.column)
		}
	}
	for _, f := range p.filters {
		if !f.isPeriod() {
			columns = append(columns, f.column)
		}
	}
	return xslices.AppendMissing(nil, slices.DeleteFunc(columns, func(c *schema.Column) bool { return c == nil })...)
}

// needed returns the tables that the SQL reads a column of.
func (p *plan) needed() []*schema.Table {
	tables := []*schema.Table{p.focus}
	for _, column := range p.columns() {
		tables = xslices.AppendMissing(tables, column.Table)
	}
	for _, g := range p.groups {
		tables = xslices.AppendMissing(tables, g.home())
	}
	for _, f := range p.filters {
		tables = xslices.AppendMissing(tables, f.table)
	}
	for _, figure := range p.aggregates() {
		if figure.metric != nil {
			for _, column := range figure.metric.Columns {
				tables = xslices.AppendMissing(tables, column.Table)
			}
		}
	}
	return tables
}

func (g group) home() *schema.Table {
	if g.table != nil {
		return g.table
	}
	return g.column.Table
}

func (p *plan) join() error {
	for _, table := range p.needed() {
		path, ok := p.reach[table]
		if !ok {
			return errUnrelated
		}
		if path.Ambiguous {
			return errTwoJoins
		}
		p.joins = xslices.AppendMissing(p.joins, path.Joins...)
	}
	for _, column := range p.columns() {
		distance := p.distance(column.Table)
		shown := slices.Contains(p.outputs, columnTerm(column)) || p.order.column == column ||
			slices.Contains(p.groups, group{column: column}) && !p.isFiltered(column)
		vague := slices.Contains(p.vague, column) || shown && english.GenericColumns.All(column.Names[0].Beyond(column.Table.Names[0]))
		if distance < 0 || distance > 0 && vague {
			return errUnrelated
		}
		p.cost += costPerJoin * distance
	}
	if !p.mentioned(p.focus) {
		p.cost += costPerJoin
		if figures := p.aggregates(); len(figures) > 0 && figures[0].column != nil {
			p.picks = xslices.Append(p.picks, Pick{Topic: figures[0].column.Noun(), Option: figures[0].column.Noun() + " of " + p.focus.ID(), sense: p.focus.ID(), ofTable: true})
		}
	}
	return nil
}

func (p *plan) isFiltered(column *schema.Column) bool {
	return slices.ContainsFunc(p.filters, func(f filter) bool { return f.column == column })
}

// distance counts the joins to table from the nearest one that the question is
// about. It is negative when none of those leads there.
func (p *plan) distance(table *schema.Table) int {
	if table == p.focus || p.mentioned(table) {
		return 0
	}
	joins := p.reach[table].Joins
	for i, join := range slices.Backward(joins) {
		if join.Child() == p.focus || p.mentioned(join.Child()) {
			return len(joins) - i
		}
	}
	return -1
}

// checkOutputs requires a list to be about its subject.
func (p *plan) checkOutputs() error {
	subject := p.subject()
	if subject == nil || len(p.aggregates()) > 0 {
		return nil
	}
	if slices.ContainsFunc(p.outputs, func(t term) bool { return t.table != subject }) {
		p.cost++
	}
	if slices.ContainsFunc(p.vague, func(c *schema.Column) bool { return c.Table != subject }) ||
		!slices.ContainsFunc(p.columns(), func(c *schema.Column) bool { return c.Table == subject }) {
		return errUnrelated
	}
	return nil
}

// checkRoot allows a root other than the focus only where the question calls
// for it and repeated rows leave its meaning clear.
func (p *plan) checkRoot() error {
	if p.root == p.focus {
		return nil
	}
	bridged := p.root.IsBridge() && len(slices.DeleteFunc(slices.Clone(p.joins), func(j *schema.Join) bool {
		return j.Child() != p.root || j.Parent() != p.focus && !p.mentioned(j.Parent())
	})) == 2
	if !p.mentioned(p.root) && !bridged || len(p.focus.Key) != 1 || len(p.reach[p.focus].Joins) > 2 {
		return errUnrelated
	}
	p.cost += costPerJoin
	own := p.focus.Ancestors()
	beyond := func(table *schema.Table) bool { _, ok := own[table]; return !ok }
	for table, path := range own {
		if slices.Contains(p.needed(), table) && len(path.Joins) > 0 && !xslices.Subset(path.Joins, p.joins) {
			return errTwoJoins
		}
	}
	if slices.ContainsFunc(p.filters, func(f filter) bool { return beyond(f.table) && (f.negated || f.several) }) {
		return errFilters // "none is" or "not all are", "both" or "either"
	}
	if len(p.groups) > 0 && !p.root.IsBridge() {
		return errGrouping // to count each row once, or once for each of the root's
	}
	if len(p.aggregates()) == 0 && slices.ContainsFunc(xslices.Append(p.outputs, p.order), func(t term) bool { return t.isColumn() && beyond(t.table) }) {
		return errGrouping
	}
	return nil
}

func (p *plan) checkDoubleCount() error {
	if p.root != p.focus && slices.ContainsFunc(p.aggregates(), func(t term) bool { return t.function == sum || t.function == average || t.function == metricFunction }) {
		return errDoubleCount
	}
	return nil
}

// checkSameRows keeps one metric's filters and date from narrowing another figure.
func (p *plan) checkSameRows() error {
	timed := slices.ContainsFunc(p.filters, filter.isPeriod) || slices.ContainsFunc(p.groups, func(g group) bool { return g.unit != "" || g.column != nil && g.column.IsYear() })
	figures := p.aggregates()
	for _, figure := range figures {
		var own []string
		if figure.metric != nil {
			own = figure.metric.Filters
		}
		if !xslices.Subset(p.standingFilters(), own) || timed && figure.date() != figures[0].date() {
			return errOtherRows
		}
	}
	return nil
}

// checkMentions requires every table that is named to matter.
func (p *plan) checkMentions() error {
	needed := p.needed()
	for _, m := range p.mentions {
		onPath := slices.ContainsFunc(p.joins, func(j *schema.Join) bool { return j.Child() == m.table })
		isIdleRoot := m.table == p.root && m.role != companion && len(needed) == 1
		if !slices.Contains(needed, m.table) && (!onPath || isIdleRoot) {
			return fmt.Errorf("it is not clear what %q has to do with it", p.noun(m.table))
		}
	}
	// "The price of albums" is not the price of each of their tracks.
	if subject := p.subject(); subject != nil && subject != p.focus && len(p.groups) == 0 &&
		!slices.ContainsFunc(p.filters, func(f filter) bool { _, ok := subject.Ancestors()[f.table]; return ok }) {
		return errUnrelated
	}
	return nil
}

// checkValues rejects values that were found where the question cannot mean them.
func (p *plan) checkValues() error {
	for _, f := range p.filters {
		if !f.bare {
			continue
		}
		listsItself := len(p.aggregates()) == 0 && slices.Contains(p.outputs, f.term)
		countsItself := slices.Contains(p.aggregates(), term{function: count, table: f.table}) && f.column.IsLabel() && len(f.table.Label) == 1
		// With no employee in Germany, "employees in Germany" is still not about
		// the country of their office.
		nearer := f.table != p.focus && slices.ContainsFunc(p.focus.Columns, func(c *schema.Column) bool {
			return c.IsText() && c.Join == nil && !english.GenericColumns[head(c.Names[0].Stems)] && head(c.Names[0].Stems) == head(f.column.Names[0].Stems)
		})
		if listsItself && (f.column.IsLabel() || len(p.outputs) == 1) || countsItself || nearer {
			return fmt.Errorf("it is not clear where to look for %q", f.texts[0])
		}
	}
	return nil
}

func (p *plan) joinAbsent() error {
	if p.absent == nil {
		return nil
	}
	joins := slices.DeleteFunc(slices.Clone(p.focus.Children), func(j *schema.Join) bool { return j.Child() != p.absent })
	if len(joins) != 1 || slices.Contains(p.tables(), p.absent) {
		return errUnrelated
	}
	p.absence = joins[0]
	return nil
}

// tables returns the root and the tables joined to it.
func (p *plan) tables() []*schema.Table {
	return append([]*schema.Table{p.root}, xslices.Map(p.joins, (*schema.Join).Parent)...)
}
