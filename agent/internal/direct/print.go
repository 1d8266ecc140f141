package direct

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"footnote/agent/internal/calendar"
	"footnote/agent/internal/english"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/xslices"
	"footnote/internal/display"
)

// A printer writes a plan as SQL in the database's dialect.
type printer struct {
	*plan
	db    *schema.Database
	clock schema.Clock
}

// A field is one column of the result.
type field struct {
	sql, name, format string
	// named is set when name is not the column's own.
	named, figure bool
}

func (p *plan) reading(l *links, zone *time.Location) *Reading {
	pr := printer{p, l.db, l.db.Clock(zone)}
	words, judge := describer{p}, critic{p, l}
	fields := pr.fields()
	r := &Reading{
		SQL: pr.statement(fields), Title: words.title(), Subject: words.subject(), Counted: words.counted(), Warnings: words.warnings(), Tables: p.tables(),
		Cost: p.cost, Plain: judge.isPlain(), doubt: judge.doubt(), picks: p.picks, parts: p.parts, searches: p.searches,
	}
	if r.doubt != nil {
		r.doubt.Draft = r.SQL
	}
	if p.absent != nil {
		r.Tables = append(r.Tables, p.absent)
	}
	for _, f := range fields {
		r.Formats = append(r.Formats, f.format)
	}
	return r
}

func (p printer) statement(fields []field) string {
	selection := make([]string, len(fields))
	for i, f := range fields {
		selection[i] = f.sql
		if f.named {
			selection[i] += " AS " + p.db.Dialect.Ident(f.name)
		}
	}
	keyword := "SELECT "
	if p.distinct && len(p.aggregates()) == 0 {
		keyword = "SELECT DISTINCT "
	}
	lines := append([]string{keyword + strings.Join(selection, ", "), "FROM " + p.db.TableSQL(p.root)}, p.joinLines()...)
	clause := func(keyword, separator string, items []string) {
		if len(items) > 0 {
			lines = append(lines, keyword+" "+strings.Join(items, separator))
		}
	}
	where, having := p.conditions()
	clause("WHERE", " AND ", where)
	clause("GROUP BY", ", ", p.groupBy())
	clause("HAVING", " AND ", having)
	clause("ORDER BY", ", ", p.orderBy(fields))
	if p.limit > 0 {
		lines = append(lines, "LIMIT "+strconv.Itoa(p.limit))
	}
	return strings.Join(lines, "\n")
}

func (p printer) column(c *schema.Column) string {
	if len(p.joins) == 0 && p.absent == nil && p.snapshot == nil && p.level == nil && len(p.rules(p.root)) == 0 {
		return p.db.Dialect.Ident(c.Name)
	}
	return p.db.ColumnSQL(c)
}

func (p printer) term(t term) string {
	switch {
	case t.metric != nil:
		return t.metric.SQL
	case t.isColumn():
		return p.column(t.column)
	case t.function != count:
		return string(t.function) + "(" + p.column(t.column) + ")"
	case t.column != nil:
		return "COUNT(DISTINCT " + p.column(t.column) + ")"
	case t.table != p.root:
		return "COUNT(DISTINCT " + p.column(t.table.Key[0]) + ")"
	case p.countsWithinPeriod():
		return "COUNT(CASE WHEN " + p.condition(p.filters[0]) + " THEN 1 END)"
	}
	return "COUNT(*)"
}

// fields puts the groups first, unless the question lists them itself.
func (p printer) fields() (fields []field) {
	plains := p.columnOutputs()
	for _, g := range p.groups {
		switch {
		case g.unit != "":
			fields = append(fields, field{sql: p.period(g), name: string(g.unit), format: display.Plain, named: true})
		case g.column != nil && !slices.Contains(plains, columnTerm(g.column)):
			fields = append(fields, p.field(columnTerm(g.column)))
		case g.table != nil && !slices.ContainsFunc(plains, func(t term) bool { return t.table == g.table }):
			for _, column := range identity(g.table) {
				fields = append(fields, p.field(columnTerm(column)))
			}
		}
	}
	for _, t := range p.outputs {
		fields = append(fields, p.field(t))
	}
	return fields
}

// identity returns the columns by which people know a table's rows.
func identity(table *schema.Table) []*schema.Column {
	if len(table.Label) > 0 {
		return table.Label
	}
	return table.Key
}

func (p printer) field(t term) field {
	f := field{sql: p.term(t), figure: t.isAggregate() || p.ranked && t == p.order, named: t.isAggregate(), format: display.Number}
	if f.named {
		f.name = strings.ReplaceAll(strings.TrimPrefix(p.label(t), "number of "), " ", "_")
	}
	switch {
	case p.subunits(t) > 0:
		f.sql += " / " + strconv.Itoa(p.subunits(t)) + ".0"
		f.name, f.named, f.format = strings.ReplaceAll(p.label(t), " ", "_"), true, p.db.MoneyFormat()
	case t.metric != nil:
		f.format = t.metric.Format
	case t.function == count:
		f.name = strings.ReplaceAll(cmp.Or(t.column, &schema.Column{Names: t.table.Names}).Noun(), " ", "_") + "_count"
	case t.column.IsKey() || t.column.IsYear():
		f.format = display.Plain
	default:
		f.format = p.db.ColumnFormat(t.column)
	}
	// Beside other tables' columns, "name" would not say whose it is.
	if t.isColumn() && len(p.joins) > 0 && t.column.IsLabel() && len(t.column.Names[0].Stems) == 1 && english.GenericColumns.All(t.column.Names[0].Stems) {
		f.name, f.named = english.Singular(strings.ReplaceAll(t.table.Noun(), " ", "_")), true
	}
	return f
}

// calendar cuts calendar years into their own quarters, whatever the fiscal year.
func (p *plan) calendar(db *schema.Database) calendar.Calendar {
	by := db.Calendar
	wholeYears := p.level != nil && !p.level.span.From.IsZero() && p.level.span.WholeYears()
	if wholeYears || slices.ContainsFunc(p.filters, func(f filter) bool { return f.isPeriod() && f.period.WholeYears() }) {
		by.YearStart = 0
	}
	return by
}

func (p printer) period(g group) string {
	if p.level != nil {
		return stepLabel
	}
	return p.clock.Period(g.column, p.column(g.column), g.unit, p.calendar(p.db))
}

// joinLines keeps rows whose parent is missing, so that groups add up to the
// total, unless those rows could win a ranking or are filtered out anyway.
func (p printer) joinLines() (lines []string) {
	optional := map[*schema.Table]bool{}
	for _, join := range p.joins {
		filtered := slices.ContainsFunc(p.filters, func(f filter) bool { return slices.Contains(p.reach[f.table].Joins, join) && !f.negated })
		mayLack := optional[join.Child()] || slices.ContainsFunc(join.From, func(c *schema.Column) bool { return !c.NotNull })
		picks := slices.ContainsFunc(p.groups, group.isAsked) || p.ranked && len(p.groups) > 0
		keyword := "JOIN "
		if mayLack && !filtered && !picks && p.root == p.focus {
			keyword, optional[join.Parent()] = "LEFT JOIN ", true
		}
		lines = append(lines, keyword+p.db.TableSQL(join.Parent())+" ON "+p.db.JoinSQL(join))
	}
	if p.level != nil && len(p.level.steps) > 0 {
		lines = append(lines, p.stepsJoin())
	}
	return lines
}

func (p printer) conditions() (where, having []string) {
	for _, f := range p.filters {
		if f.isAggregate() {
			having = append(having, p.condition(f))
		} else if !p.countsWithinPeriod() {
			where = append(where, p.condition(f))
		}
	}
	where = append(where, p.ruleConditions()...)
	for _, standing := range p.standingFilters() {
		where = append(where, "("+standing+")")
	}
	if p.snapshot != nil {
		where = append(where, p.latest())
	}
	if p.absence != nil {
		matching := []string{p.db.JoinSQL(p.absence)}
		for _, rule := range p.rules(p.absent) {
			if !slices.Contains(rule.Joins, p.absence) {
				matching = append(matching, p.db.RuleSQL(rule, p.column))
			}
		}
		where = append(where, "NOT EXISTS (SELECT 1 FROM "+p.db.TableSQL(p.absent)+" WHERE "+strings.Join(matching, " AND ")+")")
	}
	// Engines disagree on where NULL sorts, and it must win no ranking.
	read := []*schema.Column{p.order.column}
	if p.order.metric != nil {
		read = p.order.metric.Columns
	}
	if p.ranked && p.order.function != count && slices.ContainsFunc(read, func(c *schema.Column) bool { return !c.NotNull }) {
		if known := p.term(p.order) + " IS NOT NULL"; p.order.isColumn() {
			where = append(where, known)
		} else {
			having = append(having, known)
		}
	}
	return where, having
}

func (p printer) condition(f filter) string {
	subject := p.term(f.term)
	var text string
	switch f.operator {
	case "":
		return p.during(f, subject)
	case "LIKE":
		text = "LOWER(" + subject + ") LIKE LOWER(" + p.db.Dialect.String(f.texts[0]) + ")"
	case "IN":
		quoted := xslices.Map(f.texts, p.db.Dialect.String)
		text = subject + " = " + quoted[0]
		if len(quoted) > 1 {
			text = subject + " IN (" + strings.Join(quoted, ", ") + ")"
		}
	default:
		text = subject + " " + f.operator + " " + strings.Join(f.numbers, " AND ")
	}
	if f.negated && f.isColumn() && p.mayBeNull(f.column) { // what has no value does not have that one
		return "(NOT (" + text + ") OR " + subject + " IS NULL)"
	}
	if f.negated {
		return "NOT (" + text + ")"
	}
	return text
}

func (p printer) mayBeNull(c *schema.Column) bool {
	return !c.NotNull || slices.ContainsFunc(p.reach[c.Table].Joins, func(j *schema.Join) bool { return !j.From[0].NotNull })
}

func (p printer) during(f filter, column string) string {
	return p.clock.Within(f.column, column, f.period)
}

// groupBy groups a table's rows by their key, so that namesakes stay apart.
func (p printer) groupBy() (keys []string) {
	add := func(columns ...*schema.Column) {
		for _, column := range columns {
			keys = xslices.AppendMissing(keys, p.column(column))
		}
	}
	if len(p.aggregates()) == 0 && (p.root == p.focus || p.distinct) {
		return nil
	}
	if len(p.aggregates()) == 0 {
		add(p.focus.Key...)
	}
	for _, g := range p.groups {
		switch {
		case g.unit != "":
			keys = append(keys, p.period(g))
		case g.column != nil:
			add(g.column)
		default:
			add(slices.Concat(g.table.Key, identity(g.table))...)
		}
	}
	for _, t := range xslices.Append(p.outputs, p.order) {
		if t.isColumn() {
			add(t.column)
		}
	}
	return keys
}

// orderBy gives groups an order of their own: time runs forward, and otherwise
// the largest come first.
func (p printer) orderBy(fields []field) (keys []string) {
	position := func(expression string) string {
		if i := slices.IndexFunc(fields, func(f field) bool { return f.sql == expression && f.named }); i >= 0 {
			return p.db.Dialect.Ident(fields[i].name)
		}
		return expression
	}
	figure := slices.IndexFunc(fields, func(f field) bool { return f.figure })
	overTime := len(p.groups) > 0 && (p.groups[0].unit != "" || p.groups[0].column != nil && (p.groups[0].column.IsYear() || p.groups[0].column.IsDate()))
	switch {
	case p.order != term{} && p.direction == descending:
		keys = append(keys, position(p.term(p.order))+" DESC")
	case p.order != term{}:
		keys = append(keys, position(p.term(p.order)))
	case len(p.groups) > 0 && !overTime && figure >= 0:
		keys = append(keys, position(fields[figure].sql)+" DESC")
	}
	for _, f := range fields {
		if key := position(f.sql); len(p.groups) > 0 && p.order == (term{}) && !f.figure {
			keys = xslices.AppendMissing(keys, key)
		}
	}
	return keys
}
