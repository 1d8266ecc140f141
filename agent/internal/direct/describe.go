package direct

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"footnote/agent/internal/calendar"
	"footnote/agent/internal/english"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/xslices"
	"footnote/internal/sqlsyntax"
)

// A describer says in words how a question was read.
type describer struct{ *plan }

var functionNames = map[function]struct{ spoken, exact string }{
	sum: {"total", "Sum"}, average: {"average", "Average"}, maximum: {"highest", "Maximum"}, minimum: {"lowest", "Minimum"},
}

// label names a term as the asker might.
func (q *query) label(t term) string {
	switch {
	case t.metric != nil:
		return t.metric.Names[0].Text
	case t.isColumn():
		return q.columnLabel(t)
	case t.function == count && t.column != nil && t != countOf(t.table):
		return "number of different " + english.Plural(strings.TrimSuffix(t.column.Noun(), " id"))
	case t.function == count:
		return "number of " + english.Plural(q.noun(t.table))
	case t.column.Noun() == "total":
		return strings.ToLower(functionNames[t.function].exact) + " of " + english.Singular(t.table.Noun()) + " totals"
	}
	return functionNames[t.function].spoken + " " + strings.TrimPrefix(q.columnLabel(t), "total ")
}

// columnLabel leaves out a unit that has been divided away.
func (q *query) columnLabel(t term) string {
	noun := t.column.Noun()
	if q.subunits(t) > 0 {
		return strings.TrimSuffix(noun[:max(0, strings.LastIndex(noun, " "))], " in")
	}
	return noun
}

func (q *query) groupLabel(g group) string {
	switch {
	case g.unit != "":
		return string(g.unit)
	case g.column == nil:
		return english.Singular(q.noun(g.table))
	case g.column.IsLabel() && english.GenericColumns.All(g.column.Names[0].Stems):
		return english.Singular(g.column.Table.Noun())
	}
	return g.column.Noun()
}

func (p describer) title() string {
	rows := p.noun(p.focus)
	if len(p.groups) > 0 {
		rows = strings.Join(xslices.Map(p.groups, p.groupLabel), " and ")
	}
	var title string
	switch figures := p.aggregates(); {
	case p.ranked && p.limit == 1:
		title = english.Singular(rows) + " with the " + map[direction]string{descending: "highest ", ascending: "lowest "}[p.direction] + p.label(p.order)
	case p.ranked:
		title = map[direction]string{descending: "top ", ascending: "bottom "}[p.direction] + strconv.Itoa(p.limit) + " " + english.Plural(rows) + " by " + p.label(p.order)
	case p.limit > 0:
		title = "any " + strconv.Itoa(p.limit) + " " + english.Plural(rows)
	case len(p.groups) > 0 && p.groups[0].asked:
		title = english.Plural(rows)
	case len(p.groups) > 0:
		title = strings.Join(xslices.Map(figures, p.label), " and ") + " by " + rows
	case len(figures) > 0:
		title = strings.Join(xslices.Map(figures, p.label), " and ")
	case len(p.outputs) <= 3 && !slices.Equal(p.outputs, columnTerms(p.focus.Label)):
		title = strings.Join(xslices.Map(p.outputs, p.label), " and ") + " of " + rows
	default:
		title = english.Plural(rows)
	}
	for _, f := range p.filters {
		title += p.qualifier(f)
	}
	if p.snapshot != nil {
		title += ", as of the latest snapshot"
	}
	if p.level != nil {
		title += " " + p.moment()
	}
	if p.absent != nil {
		title += " without " + english.Plural(p.absent.Noun())
	}
	return english.Capitalize(title)
}

func (p describer) qualifier(f filter) string {
	switch {
	case f.operator == "IN" && !f.negated:
		return " for " + strings.Join(trimmed(f.texts), " or ")
	case f.operator == "IN":
		return " excluding " + strings.Join(trimmed(f.texts), " and ")
	case f.isPeriod() && p.isUsualDate(f.column):
		return " " + f.period.String()
	case f.isPeriod():
		return " with " + f.column.Name + " " + f.period.String()
	}
	return " where " + p.label(f.term) + " " + f.describe()
}

// subject names the first figure with its filters, but not its period.
func (p describer) subject() string {
	figures := p.aggregates()
	if len(figures) == 0 {
		return ""
	}
	parts := []string{p.label(figures[0])}
	for _, f := range p.filters {
		if !f.isPeriod() {
			parts = append(parts, p.qualifier(f))
		}
	}
	return strings.Join(parts, "")
}

// moment says when a level is read.
func (p describer) moment() string {
	if steps := p.level.steps; len(steps) > 0 {
		return "at the end of each, " + calendar.Period{From: steps[0].From, To: p.end}.String()
	}
	return "as of " + p.end.AddDate(0, 0, -1).Format(time.DateOnly)
}

// isUsualDate reports whether a period is understood without naming its column.
func (p describer) isUsualDate(date *schema.Column) bool {
	if slices.ContainsFunc(p.aggregates(), func(t term) bool { return t.metric != nil && t.metric.Date == date }) {
		return true
	}
	return date == dateOf(p.focus) && !slices.ContainsFunc(date.Table.Columns, func(c *schema.Column) bool { return c != date && c.IsDate() })
}

func (p describer) warnings() (warnings []string) {
	figures := p.aggregates()
	if len(figures) == 0 {
		return nil
	}
	if p.level != nil && p.isTimed() && figures[0].metric.FiltersOnState() {
		warnings = append(warnings, "The metric counts only rows where "+strings.Join(p.standingFilters(), " and ")+" today, which may miss some that counted then.")
	}
	for _, f := range p.filters {
		if f.operator == "IN" && slices.ContainsFunc(p.standingFilters(), func(text string) bool { return sqlsyntax.Contains(text, f.column.Name) }) {
			warnings = append(warnings, "The metric counts only rows where "+strings.Join(p.standingFilters(), " and ")+", whatever "+f.column.Name+" is asked for.")
		}
	}
	return warnings
}

// counted is exact where title is readable.
func (p describer) counted() string {
	shown := p.aggregates()
	if len(shown) == 0 {
		shown = p.outputs
	}
	what := strings.Join(xslices.Map(shown, p.exactTerm), " and ")
	if len(shown) > 4 {
		what = "Rows"
	}
	clauses := []string{what + " in " + p.focus.ID()}
	if len(p.groups) > 0 {
		clauses = append(clauses, "by "+strings.Join(xslices.Map(p.groups, p.exactGroup), " and "))
	}
	conditions := append(xslices.Map(p.filters, func(f filter) string { return p.exactTerm(f.term) + " " + f.describe() }), p.standingFilters()...)
	for _, rule := range p.rules(p.root) {
		conditions = append(conditions, rule.SQL)
	}
	if p.level != nil {
		conditions = append(conditions, "it counted "+p.moment())
	}
	if p.absent != nil {
		conditions = append(conditions, "there is no "+p.absent.ID())
	}
	if p.snapshot != nil {
		conditions = append(conditions, "it is among "+p.snapshot.Latest())
	}
	if len(conditions) > 0 {
		clauses = append(clauses, "where "+strings.Join(conditions, " and "))
	}
	if p.ranked {
		clauses = append(clauses, "first "+strconv.Itoa(p.limit)+" by "+p.label(p.order))
	}
	if joined := slices.DeleteFunc(p.tables(), func(t *schema.Table) bool { return t == p.focus }); len(joined) > 0 {
		clauses = append(clauses, "joining "+strings.Join(schema.TableIDs(joined), ", "))
	}
	return english.Capitalize(strings.Join(clauses, ", "))
}

func (p *plan) standingFilters() (filters []string) {
	for _, figure := range p.aggregates() {
		if figure.metric != nil {
			filters = xslices.AppendMissing(filters, figure.metric.Filters...)
		}
	}
	return filters
}

func (p describer) exactTerm(t term) string {
	switch {
	case t.metric != nil:
		return t.metric.Name + " (catalog metric: " + t.metric.SQL + ")"
	case t.isColumn():
		return p.exactColumn(t.column)
	case t.function == count && t.column != nil:
		return "Count of distinct " + p.exactColumn(t.column)
	case t.function == count:
		return "Count of rows"
	case t.guessed:
		return "Sum of " + p.exactColumn(t.column) + " (guessed; not a catalog metric)"
	}
	return functionNames[t.function].exact + " of " + p.exactColumn(t.column)
}

func (p describer) exactColumn(c *schema.Column) string {
	name := c.String()
	if c.Table == p.focus {
		name = c.Name
	}
	if n := p.subunits(columnTerm(c)); n > 0 {
		name += " / " + strconv.Itoa(n)
	}
	return name
}

func (p describer) exactGroup(g group) string {
	switch {
	case g.unit != "" && p.level != nil:
		return string(g.unit)
	case g.unit != "":
		return string(g.unit) + " of " + p.exactColumn(g.column)
	case g.column != nil:
		return p.exactColumn(g.column)
	}
	return strings.Join(xslices.Map(identity(g.table), p.exactColumn), " and ")
}

var operatorNames = map[string]string{
	"=": "", "IN": "", "LIKE": "like ", "BETWEEN": "between ", ">": "over ", "<": "under ", ">=": "at least ", "<=": "at most ",
}

func (f filter) describe() string {
	if f.isPeriod() {
		return "is " + f.period.String()
	}
	verb := "is "
	if f.negated {
		verb = "is not "
	}
	return verb + operatorNames[f.operator] + strings.Join(f.numbers, " and ") + strings.Join(trimmed(f.texts), " or ")
}

func trimmed(texts []string) []string {
	return xslices.AppendMissing(nil, xslices.Map(texts, strings.TrimSpace)...)
}
