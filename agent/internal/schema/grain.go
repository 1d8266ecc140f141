package schema

import (
	"slices"
	"strings"

	"footnote/agent/internal/english"
	"footnote/agent/internal/xslices"
)

// This file guesses whether a table has one row for each thing that it is named after.

// IsTally reports whether c is named as a count of things, as signups, n and order_count are.
func (c *Column) IsTally() bool {
	if !c.IsNumber() || c.IsKey() || c.IsYear() {
		return false
	}
	stems, noun := c.Names[0].Stems, c.Noun()
	counts := stems[0] == "count" || c.lastStem() == "count" || stems[0] == "number" && len(stems) > 1 || noun == "n"
	return counts || english.Singular(noun) != noun && c.Sample.Integers == c.Sample.Seen
}

// HoldsTallies reports whether a row of t stands for many of the things that t is named after.
func (t *Table) HoldsTallies() bool {
	anonymous := len(t.Key) != 1 && len(t.Label) == 0 && !slices.ContainsFunc(t.Columns, (*Column).IsKey)
	return slices.ContainsFunc(t.Columns, func(c *Column) bool {
		rest := slices.DeleteFunc(ownStems(c), func(stem string) bool { return stem == "count" || stem == "number" || stem == "n" })
		return c.IsTally() && (len(rest) == 0 || anonymous)
	})
}

// RepeatedID returns the column that identifies the things that t is named
// after, if each may have several rows, as an order has in an export of its lines.
func (t *Table) RepeatedID() *Column {
	if len(t.Key) == 1 {
		return nil
	}
	return xslices.First(t.Columns, func(c *Column) bool {
		own := ownStems(c)
		named := c.Names[0].Is("id") || len(own) < len(c.Names[0].Stems) && len(own) == 1 && english.KeyWords[own[0]] && xslices.Subset(t.Names[0].Stems, c.Names[0].Stems)
		numbered := c == t.Columns[0] && (c.IsLabel() || len(own) == 0 || len(own) == 1 && english.KeyWords[own[0]]) &&
			len(c.Sample.Values) > 0 && xslices.All(c.Sample.Values, func(value string) bool {
			return strings.ContainsAny(value, "0123456789") && !strings.Contains(value, " ")
		})
		return (named || numbered) && c.Sample.Distinct < c.Sample.Seen && !c.IsDate()
	})
}

// IsPlan reports whether t holds what was hoped for, and not what happened.
func (t *Table) IsPlan() bool { return english.PlanWords.Any(t.Names[0].Stems) }

// Subunits returns how many of c's units make one of money, as 100 do in
// amount_cents. It is 0 for any other column.
func (c *Column) Subunits() int {
	if !c.IsNumber() || len(c.Names[0].Stems) < 2 {
		return 0
	}
	return english.Subunits[c.lastStem()]
}
