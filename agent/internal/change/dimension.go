package change

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"footnote/agent/internal/english"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/xslices"
	"footnote/internal/display"
	"footnote/sql"
)

const (
	maxDimensions = 30
	// maxValues bounds a dimension's values, and maxPairedValues those of one that is also searched in pairs.
	maxValues, maxPairedValues = 5000, 100
	// maxCodes bounds the values of a column of numbers that is taken for a category.
	maxCodes = 12
)

// dimensions returns the columns by which the figure can be split, nearest first.
// The view holds no closed column, so none is ever among them. Nor is a sensitive
// one that the role may read, since nobody asked to be shown its values.
func (m *Measure) dimensions() (columns []*schema.Column) {
	for _, table := range m.ancestors() {
		for _, c := range table.Columns {
			if m.isDimension(c) {
				columns = append(columns, c)
			}
		}
	}
	// An order has items of many kinds, so only what describes the order itself splits a count of orders.
	if unit := m.fraction.unit(); unit != nil && unit.column != nil {
		describing := unit.table().Ancestors()
		own := slices.DeleteFunc(slices.Clone(columns), func(c *schema.Column) bool { _, ok := describing[c.Table]; return !ok })
		if len(own) > 0 {
			return own
		}
	}
	return columns
}

func (m *Measure) isDimension(c *schema.Column) bool {
	seen, values := c.Sample.Seen, valueCount(c)
	switch {
	case slices.Contains(m.reads, c), c.Sensitive, c.IsDate(), c.IsYear(), c.Sample.Profile.IsJSON, values > maxValues:
		return false
	case c.Sample.Whole && (seen == 0 || values == 1 && seen == c.Sample.Profile.Rows):
		return false
	case c.Join != nil: // its table's name says it better, if there is one
		return len(c.Join.Parent().Label) != 1 && values <= maxPairedValues
	case c.Table != m.root && c.IsLabel():
		return len(c.Table.Label) == 1 && (c.Sample.Whole || 2*values < seen)
	case len(c.Table.Key) == 1 && c.Table.Key[0] == c, seen > maxPairedValues && 2*values > seen:
		return false
	case c.Kind == sql.Integer && c.IsKey():
		return true
	case c.Kind == sql.Integer:
		return seen > 0 && values <= maxCodes && !c.IsAdditive() && !c.MayBeMoney()
	}
	return c.Kind == sql.Boolean || c.Kind == sql.Text && c.Sample.Dates == 0 || c.IsText()
}

// valueCount estimates how many values a column has.
func valueCount(c *schema.Column) int {
	const unsampled = 20
	return cmp.Or(max(c.Sample.Distinct, len(c.Sample.Values)), len(c.Enum), unsampled)
}

// A Segment is the rows that have one value, or two.
type Segment []Condition

// A Condition is a column's value, which is nil for NULL.
type Condition struct {
	Column *schema.Column
	Value  any
}

func (c Condition) text() string {
	if c.Value == nil {
		return "(none)"
	}
	return english.OneLine(display.Value(c.Value, display.Plain))
}

// String names s for people, as in "region EMEA and tier enterprise".
func (s Segment) String() string {
	return strings.Join(xslices.Map(s, func(c Condition) string {
		noun := c.Column.Noun()
		if c.Column.IsLabel() {
			noun = english.Singular(c.Column.Table.Noun())
		} else if english.GenericColumns.All(c.Column.Names[0].Stems) {
			noun = english.Singular(c.Column.Table.Noun()) + " " + noun
		}
		if strings.HasPrefix(strings.ToLower(c.text()), noun+" ") {
			return c.text()
		}
		return noun + " " + c.text()
	}), " and ")
}

func (s Segment) columns() []*schema.Column {
	return xslices.Map(s, func(c Condition) *schema.Column { return c.Column })
}

// test writes the condition that a row is in s.
func (m *Measure) test(s Segment) string {
	return strings.Join(xslices.Map(s, func(c Condition) string {
		switch value := c.Value.(type) {
		case nil:
			return m.column(c.Column) + " IS NULL"
		case string:
			return m.column(c.Column) + " = " + m.db.Dialect.String(value)
		}
		return m.column(c.Column) + " = " + fmt.Sprint(c.Value)
	}), " AND ")
}
