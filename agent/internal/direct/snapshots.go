package direct

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"footnote/agent/internal/schema"
	"footnote/agent/internal/xslices"
)

var errSnapshotsOverTime = errors.New("snapshots over time need more than their latest rows")

// readSnapshots keeps the latest rows of a table of snapshots where the catalog
// says which those are, and otherwise abstains.
func (p *plan) readSnapshots() error {
	for _, table := range p.tables() {
		s := table.Snapshot
		if s == nil || !p.readsLevels(table) {
			continue
		}
		figures := p.aggregates()
		levels := slices.DeleteFunc(slices.Clone(figures), func(t term) bool { return t.spansDates(table) })
		if len(figures) > 0 && len(levels) == 0 {
			continue
		}
		onDate := func(c *schema.Column) bool { return c == s.Date }
		switch {
		case !s.Declared:
			return fmt.Errorf("%s looks like snapshots, and the catalog does not say how to read them", table.ID())
		case len(levels) < len(figures), slices.ContainsFunc(levels, func(t term) bool { return slices.ContainsFunc(t.amounts(), s.MayFlow) }):
			return fmt.Errorf("some figures of %s may add up over its dates", table.ID())
		case table != p.root, slices.ContainsFunc(p.columns(), onDate), slices.ContainsFunc(p.groups, func(g group) bool { return g.unit != "" }):
			return errSnapshotsOverTime
		}
		p.snapshot = s
	}
	return nil
}

// amounts returns the numbers that a figure is made of.
func (t term) amounts() []*schema.Column {
	columns := []*schema.Column{t.column}
	if t.metric != nil {
		columns = slices.Clone(t.metric.Columns)
	}
	return slices.DeleteFunc(columns, func(c *schema.Column) bool { return c == nil || !c.IsNumber() || c.IsKey() })
}

// spansDates reports whether a figure is known to take in all of a table's snapshots.
func (t term) spansDates(table *schema.Table) bool {
	return t.metric != nil && t.metric.SpansDates && t.metric.Table == table || len(t.amounts()) > 0 && xslices.Subset(t.amounts(), table.Snapshot.Flows)
}

// readsLevels is false for a metric with filters, which is how a catalog may pick the current rows.
func (p *plan) readsLevels(table *schema.Table) bool {
	columns := p.columns()
	for _, figure := range p.aggregates() {
		if m := figure.metric; m != nil && len(m.Filters) > 0 && !table.Snapshot.Declared {
			return false
		} else if m != nil {
			columns = append(columns, m.Columns...)
		}
	}
	return table.Snapshot.Throughout || slices.ContainsFunc(columns, func(c *schema.Column) bool { return c.Table == table && c.IsLevel() })
}

// latest writes the condition for the last snapshot, within any period that is asked for.
func (p printer) latest() string {
	const alias = "snapshot_rows"
	inner := func(c *schema.Column) string { return alias + "." + p.db.Dialect.Ident(c.Name) }
	date, per := p.snapshot.Date, p.snapshot.Per
	var periods []string
	for _, f := range p.filters {
		if f.isPeriod() && f.column == date {
			periods = append(periods, p.during(f, inner(date)))
		}
	}
	from := p.db.TableSQL(p.root) + " " + alias
	if len(periods) > 0 {
		from += " WHERE " + strings.Join(periods, " AND ")
	}
	if len(per) == 0 {
		return fmt.Sprintf("%s = (SELECT MAX(%s) FROM %s)", p.column(date), inner(date), from)
	}
	subjects := strings.Join(xslices.Map(per, inner), ", ")
	return fmt.Sprintf("(%s, %s) IN (SELECT %s, MAX(%s) FROM %s GROUP BY %[3]s)", strings.Join(xslices.Map(per, p.column), ", "), p.column(date), subjects, inner(date), from)
}
