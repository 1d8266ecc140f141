package schema

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"footnote/agent/internal/xslices"
	"footnote/internal/catalog"
	"footnote/internal/sqlsyntax"
)

func (b builder) addMetrics() {
	for _, name := range b.from.Catalog.MetricNames() {
		metric, err := b.metric(name, b.from.Catalog.Metrics[name])
		if err != nil {
			b.addFault(fmt.Errorf("metric %s: %w", name, err), "metrics", name)
			continue
		}
		b.Metrics = append(b.Metrics, metric)
	}
}

func (b builder) metric(name string, entry catalog.Metric) (*Metric, error) {
	m := &Metric{
		Name: name, Description: b.visibleText(entry.Description), Names: withSynonyms(b.namer.name(name), entry.Synonyms),
		Format: cmp.Or(b.withCurrency(entry.Format), b.Format(name)),
	}
	home, err := b.defaultTable(entry)
	if err != nil {
		return nil, err
	}
	m.SQL, m.Columns, err = b.resolve(entry.SQL, home)
	if err != nil {
		return nil, err
	}
	m.Table = cmp.Or(home, finest(m.Columns))
	if m.Table == nil {
		return nil, errors.New("it is not clear whose rows it adds up; write columns as table.column, or give the metric a table")
	}
	if err := b.checkAggregates(entry.SQL, m.Table); err != nil {
		return nil, err
	}
	for _, filter := range entry.Filters {
		text, columns, err := b.resolve(filter, m.Table)
		if err != nil {
			return nil, err
		}
		m.Filters, m.Columns = append(m.Filters, text), append(m.Columns, columns...)
	}
	if entry.Date != "" {
		_, columns, err := b.resolve(entry.Date, m.Table)
		if err != nil || len(columns) != 1 || !columns[0].IsDate() && !columns[0].IsYear() {
			return nil, cmp.Or(err, errors.New("date must be one column of dates, written as table.column"))
		}
		m.Date = columns[0]
	}
	if entry.During.From != "" {
		m.During, err = ruleBuilder{b}.during(entry.During, m.Table)
		if err != nil {
			return nil, fmt.Errorf("during: %w", err)
		}
		m.Columns = xslices.AppendMissing(m.Columns, m.During.From, cmp.Or(m.During.Until, m.During.From))
	}
	ancestors := m.Table.Ancestors()
	for _, column := range xslices.Append(m.Columns, cmp.Or(m.Date, m.Table.Columns[0])) {
		if _, ok := ancestors[column.Table]; !ok {
			return nil, fmt.Errorf("no join leads from %s to %s; add one under joins", m.Table.ID(), column.Table.ID())
		}
	}
	return m, nil
}

// checkAggregates rejects a sum over an ancestor's column, whose values a join
// repeats once for each row of table.
func (b builder) checkAggregates(expression string, table *Table) error {
	tokens := sqlsyntax.Scan(expression)
	if !slices.ContainsFunc(tokens, func(t sqlsyntax.Token) bool { return t.Is("(") }) {
		return fmt.Errorf("it adds nothing up; write it with an aggregate, as in SUM(%s)", expression)
	}
	for i, t := range tokens {
		if !t.Is("SUM", "AVG", "TOTAL") || i+2 >= len(tokens) || !tokens[i+1].Is("(") {
			continue
		}
		length := slices.IndexFunc(tokens[i+2:], func(inner sqlsyntax.Token) bool { return inner.Depth <= t.Depth })
		if length < 0 {
			return errors.New("a parenthesis is not closed; close it")
		}
		argument := expression[tokens[i+1].End:tokens[i+2+length].Start]
		_, columns, _ := b.resolve(argument, table)
		if len(columns) > 0 && !tokens[i+2].Is("CASE") && !slices.ContainsFunc(columns, func(c *Column) bool { return c.Table == table }) {
			return fmt.Errorf("%s would be counted once for each row of %s; make it a metric of its own", argument, table.ID())
		}
	}
	return nil
}

// defaultTable returns the table that a metric's bare column names belong to, if any.
func (b builder) defaultTable(entry catalog.Metric) (*Table, error) {
	if entry.Table != "" {
		return b.table(entry.Table)
	}
	if len(b.Tables) == 1 {
		return b.Tables[0], nil
	}
	return xslices.Only(b.Tables, func(t *Table) bool {
		_, columns, err := b.resolve(entry.SQL, t)
		_, _, unaided := b.resolve(entry.SQL, nil)
		return err == nil && unaided != nil && finest(columns) == t
	}), nil
}

func (b builder) table(name string) (*Table, error) {
	if table := b.Table(name); table != nil {
		return table, nil
	}
	return nil, unknown("table", name, TableIDs(b.Tables))
}

// finest returns the table among those of columns from which all the others
// are reached.
func finest(columns []*Column) *Table {
	for _, candidate := range columns {
		ancestors := candidate.Table.Ancestors()
		if xslices.All(columns, func(c *Column) bool { _, ok := ancestors[c.Table]; return ok }) {
			return candidate.Table
		}
	}
	return nil
}

var keywords = strings.Fields(`ALL AND AS AT BETWEEN BY CASE CURRENT_DATE CURRENT_TIMESTAMP DATE DAY DISTINCT DOUBLE ELSE END EPOCH ESCAPE
	FALSE FILTER FROM GROUP HOUR ILIKE IN INTERVAL IS LIKE MINUTE MONTH NOT NULL OR ORDER PRECISION SECOND THEN TIME TIMESTAMP TRUE
	WEEK WHEN WHERE WITHIN YEAR ZONE`)

// resolve finds the columns in an expression from the catalog, and rewrites
// them with whole names. Bare names are looked for in home.
func (b builder) resolve(expression string, home *Table) (rewritten string, columns []*Column, err error) {
	var out strings.Builder
	expression = strings.ReplaceAll(expression, "\u00a0", " ")
	tokens := sqlsyntax.Scan(expression)
	for i := 0; i < len(tokens); i++ {
		first, parts := i, []string{tokens[i].Value}
		for tokens[i].IsName() && i+2 < len(tokens) && tokens[i+1].Is(".") && tokens[i+2].IsName() {
			i, parts = i+2, append(parts, tokens[i+2].Value)
		}
		if first > 0 && tokens[first-1].End < tokens[first].Start {
			out.WriteByte(' ')
		}
		if tokens[i].Is("SELECT", ";") {
			return "", nil, errors.New("write an expression such as SUM(orders.amount), not a whole query; a view can hold what needs one")
		}
		if first == i && !namesColumn(tokens, i, home) {
			out.WriteString(expression[tokens[i].Start:tokens[i].End])
			continue
		}
		column, err := b.lookUp(parts, home)
		if err != nil {
			return "", nil, err
		}
		columns = append(columns, column)
		out.WriteString(b.ColumnSQL(column))
	}
	return out.String(), columns, nil
}

func namesColumn(tokens []sqlsyntax.Token, i int, home *Table) bool {
	t := tokens[i]
	isFunction := i+1 < len(tokens) && (tokens[i+1].Is("(") || tokens[i+1].Kind == sqlsyntax.String)
	isType := i > 0 && tokens[i-1].Is("AS", ":")
	isExponent := i > 0 && tokens[i-1].Kind == sqlsyntax.Number && tokens[i-1].End == t.Start // as in 1e6
	if !t.IsName() || isFunction || isType || isExponent {
		return false
	}
	isField := i+1 < len(tokens) && tokens[i+1].Is("FROM") && t.Is(keywords...) // as in EXTRACT(YEAR FROM x)
	return !t.Is(keywords...) || home != nil && home.Column(t.Value) != nil && !isField
}

func (b builder) lookUp(parts []string, table *Table) (_ *Column, err error) {
	name := parts[len(parts)-1]
	if len(parts) > 1 {
		table, err = b.table(strings.Join(parts[:len(parts)-1], "."))
		if err != nil {
			return nil, err
		}
	}
	if table == nil {
		return nil, fmt.Errorf("it is not clear which table has %q; write it as table.%[1]s", name)
	}
	if column := table.Column(name); column != nil {
		return column, nil
	}
	return nil, unknownColumn(table, name)
}
