package schema

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"footnote/agent/internal/english"
	"footnote/agent/internal/xslices"
	"footnote/internal/catalog"
	"footnote/internal/sqlsyntax"
	"footnote/sql"
)

// A ruleBuilder reads the catalog's rules: standing filters, and the dates of levels.
type ruleBuilder struct{ builder }

// A Filter is a standing condition on a table's rows.
type Filter struct {
	// SQL is written with whole names. It reads Columns, which are all of one table.
	SQL     string
	Columns []*Column
	// Proposed is set when the catalog has no rule, but a flag such as is_deleted suggests one.
	Proposed bool
}

// Table returns the table that f is declared on.
func (f *Filter) Table() *Table { return f.Columns[0].Table }

// TestsFlag reports whether f goes by a yes or no, such as is_test or whether deleted_at is set.
func (f *Filter) TestsFlag() bool {
	return slices.ContainsFunc(f.Columns, func(c *Column) bool {
		isBit := c.IsNumber() && c.Sample.Profile.Min >= 0 && c.Sample.Profile.Max <= 1 && c.Kind == sql.Integer
		return c.Kind == sql.Boolean || isBit || isYesOrNo(c) || !c.IsText() && !c.IsNumber() && sqlsyntax.Scan(f.SQL).Has("IS")
	})
}

// LeavesOut reports whether a row with a text, such as 'draft', fails f.
func (f *Filter) LeavesOut(text string) bool {
	return slices.Contains(literals(f.SQL), text) == isNegative(f.SQL)
}

func literals(condition string) (texts []string) {
	for _, t := range sqlsyntax.Scan(condition) {
		if t.Kind == sqlsyntax.String {
			texts = append(texts, t.Value)
		}
	}
	return texts
}

func isNegative(condition string) bool {
	return sqlsyntax.Scan(condition).Has("NOT", "!") || strings.Contains(condition, "<>")
}

// IsNamedIn reports whether a question speaks of the rows that f leaves out,
// as "test accounts" and "draft orders" do.
func (f *Filter) IsNamedIn(question string) bool {
	asked := english.Stems(question)
	says := func(stems []string) bool { return len(stems) > 0 && xslices.Subset(stems, asked) }
	return slices.ContainsFunc(f.Columns, func(c *Column) bool {
		if f.TestsFlag() {
			own := without(ownStems(c), english.FlagFillers)
			return says(own) || len(own) == 1 && says([]string{"in" + own[0]}) // inactive
		}
		return slices.ContainsFunc(slices.Concat(literals(f.SQL), c.Sample.Values[:min(len(c.Sample.Values), mostStatuses)]), func(value string) bool {
			return f.LeavesOut(value) && says(english.Stems(value))
		})
	})
}

// A During holds the dates between which a row counts towards a level.
type During struct {
	// Until is nil where rows never end.
	From, Until *Column
}

func (d *During) describe(name func(*Column) string) string {
	text := "a level, read at the end of a period or else today, from the rows whose " + name(d.From) + " has come"
	if d.Until != nil {
		text += " and whose " + name(d.Until) + " is NULL or has not"
	}
	return text
}

// IsLevel reports whether m stands at a moment, so that it cannot be added up over a period.
func (m *Metric) IsLevel() bool {
	if m.During != nil {
		return true
	}
	named := slices.ContainsFunc(m.Names, func(n Name) bool { return english.LevelWords.Any(n.Stems) }) ||
		slices.ContainsFunc(m.Columns, func(c *Column) bool { return c.NamesLevel() && sqlsyntax.Contains(m.SQL, c.Name) })
	return (named || m.FiltersOnState()) && !english.FlowWords.Any(m.Names[0].Stems)
}

// FiltersOnState reports whether m keeps its table's rows by how they stand today:
// "active", or with no end date yet.
func (m *Metric) FiltersOnState() bool {
	isOngoing := func(text string) bool { return english.OngoingStates.Any(english.Stems(text)) }
	return slices.ContainsFunc(m.Filters, func(filter string) bool {
		return !isNegative(filter) && slices.ContainsFunc(m.Columns, func(c *Column) bool {
			switch texts := literals(filter); {
			case c.Table != m.Table || !sqlsyntax.Contains(filter, c.Name):
				return false
			case c.IsDate():
				return sqlsyntax.Scan(filter).Has("NULL") && english.EndWords.Any(c.Names[0].Stems)
			case len(texts) > 0:
				return isOngoing(texts[0])
			}
			return isOngoing(c.Noun())
		})
	})
}

func (b ruleBuilder) during(entry catalog.During, table *Table) (*During, error) {
	var dates [2]*Column
	for i, name := range []string{entry.From, entry.Until} {
		if name == "" {
			continue
		}
		_, columns, err := b.resolve(name, table)
		if err != nil {
			return nil, err
		}
		if len(columns) != 1 || !columns[0].IsDate() && columns[0].Sample.Seen > 0 {
			return nil, errors.New("from and until must each be one column of dates, written as table.column")
		}
		dates[i] = columns[0]
	}
	return &During{From: dates[0], Until: dates[1]}, nil
}

func (b ruleBuilder) addFilters(table *Table, entry tableEntry) {
	if entry.Filters == nil {
		table.Filters = b.proposedFilters(table)
	}
	for i, text := range entry.Filters {
		for _, condition := range conjuncts(text) {
			written, columns, err := b.resolve(condition, table)
			if err == nil && (len(columns) == 0 || !xslices.All(columns, func(c *Column) bool { return c.Table == table })) {
				err = fmt.Errorf("it must read columns of %s only; a filter on another table reaches the rows that belong to it", table.ID())
			}
			if err != nil {
				table.HasUnusableFilter = true
				b.addFault(fmt.Errorf("filter: %w", err), "tables", entry.key, "filters", strconv.Itoa(i))
				continue
			}
			table.Filters = append(table.Filters, &Filter{SQL: written, Columns: columns})
		}
	}
}

// conjuncts splits "a AND b", so that a question can lift one and keep the other.
func conjuncts(condition string) []string {
	tokens := sqlsyntax.Scan(condition)
	if len(tokens) == 0 || tokens.Has("OR", "BETWEEN", "CASE") {
		return []string{condition}
	}
	return xslices.Map(tokens.Split("AND", 0), func(part sqlsyntax.Tokens) string { return part.In(condition) })
}

// markUnseenFilters marks the tables whose rows belong to a filtered table by a
// key that is not in the view, because the role may not read it.
func (b ruleBuilder) markUnseenFilters(entries map[string]tableEntry) {
	for _, whole := range b.from.Whole.Tables {
		table := b.byID[whole.ID()]
		for _, key := range whole.ForeignKeys {
			if table == nil || len(entries[key.RefTable].Filters) == 0 {
				continue
			}
			if !slices.ContainsFunc(table.Parents, func(j *Join) bool { return j.Parent().ID() == key.RefTable }) {
				table.HasUnusableFilter = true
			}
		}
	}
}

// proposedFilters leaves out the rows that a flag marks as deleted or as tests.
func (b ruleBuilder) proposedFilters(table *Table) (filters []*Filter) {
	for _, c := range table.Columns {
		stems := without(ownStems(c), english.FlagFillers)
		if len(stems) != 1 || !english.ExclusionFlags[stems[0]] {
			continue
		}
		name, kept := b.ColumnSQL(c), ""
		switch {
		case c.IsDate():
			if stems[0] != "test" {
				filters = append(filters, &Filter{SQL: name + " IS NULL", Columns: []*Column{c}, Proposed: true})
			}
			continue
		case isYesOrNo(c):
			no := xslices.Map(slices.DeleteFunc(slices.Clone(c.Sample.Values), func(v string) bool { return english.Yes[english.Fold(v)] }), b.Dialect.String)
			kept = name + " IN (" + strings.Join(append(no, "''"), ", ") + ")"
		case c.Kind == sql.Boolean:
			kept = name + " = false"
		case c.IsNumber() && c.Sample.Profile.Min >= 0 && c.Sample.Profile.Max <= 1:
			kept = name + " = 0"
		default:
			continue
		}
		if !c.NotNull && (!c.Sample.Whole || c.Sample.Seen < c.Sample.Profile.Rows) {
			kept += " OR " + name + " IS NULL"
		}
		filters = append(filters, &Filter{SQL: kept, Columns: []*Column{c}, Proposed: true})
	}
	return filters
}

// isYesOrNo reports whether c is a flag that is kept as text.
func isYesOrNo(c *Column) bool {
	return len(c.Sample.Values) > 0 && xslices.All(c.Sample.Values, func(value string) bool {
		return value == "" || english.Yes[english.Fold(value)] || english.No[english.Fold(value)]
	})
}

// ownStems returns what c's name says beyond its table's.
func ownStems(c *Column) []string { return c.Names[0].Beyond(c.Table.Names[0]) }

// FilterTexts returns the SQL of t's own filters: the catalog's, or else the proposed ones.
func (t *Table) FilterTexts(proposed bool) (texts []string) {
	for _, f := range t.Filters {
		if f.Proposed == proposed {
			texts = append(texts, f.SQL)
		}
	}
	return texts
}

// A Rule is a Filter as it applies to one table: its own, or that of a table
// that its rows belong to.
type Rule struct {
	*Filter
	// Path leads to the filter's table.
	Path
}

// Rules returns the filters that reach t's rows, proposed ones too.
func (t *Table) Rules() (rules []Rule) {
	ancestors := t.Ancestors()
	for _, table := range slices.SortedFunc(maps.Keys(ancestors), func(a, b *Table) int { return a.Index - b.Index }) {
		for _, filter := range table.Filters {
			rules = append(rules, Rule{filter, ancestors[table]})
		}
	}
	return rules
}

// LacksRule reports whether a filter reaches t's rows that this view cannot apply.
func (t *Table) LacksRule() bool {
	for table := range t.Ancestors() {
		if table.HasUnusableFilter {
			return true
		}
	}
	return false
}
