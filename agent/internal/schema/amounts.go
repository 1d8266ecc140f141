package schema

import (
	"slices"
	"strings"

	"golang.org/x/text/currency"

	"footnote/agent/internal/english"
	"footnote/agent/internal/xslices"
)

// This file guesses what decides whether amounts can be added up.

// IsCurrency reports whether c says which currency a row's amounts are in.
func (c *Column) IsCurrency() bool {
	stems := c.Names[0].Stems
	named := english.CurrencyWords.Any(stems) && (english.CurrencyWords[c.lastStem()] || english.CodeWords[c.lastStem()]) || english.CurrencyEnding.MatchString(c.Names[0].Key)
	return named && !english.ConvertedWords.Any(stems) && (!c.IsNumber() || c.IsKey())
}

// MayVary is false when c is known to have one value at most.
func (c *Column) MayVary() bool { return !c.Sample.Whole || c.Sample.Distinct > 1 }

// MayBeMoney reports whether c is money if its table has a currency.
func (c *Column) MayBeMoney() bool {
	stems := c.Names[0].Stems
	return (c.IsMoney() || english.AmountWords.Any(stems) || english.MoneyEnding.MatchString(c.Names[0].Key)) && !english.CountWords.Any(stems)
}

// NamesCurrency reports whether c is in one currency throughout, as amount_usd is.
func (c *Column) NamesCurrency() bool {
	fields := strings.Fields(c.Noun())
	return english.ConvertedWords.Any(c.Names[0].Stems) || len(fields) > 1 && (isCurrencyCode(fields[0]) || isCurrencyCode(fields[len(fields)-1]))
}

func isCurrencyCode(word string) bool {
	_, err := currency.ParseISO(word)
	return err == nil && word != "all" && word != "top"
}

// IsRate reports whether c could convert one currency to another.
func (c *Column) IsRate() bool {
	return english.RateWords.Any(c.Names[0].Stems) || english.RateWords.Any(c.Table.Names[0].Stems)
}

// IsUnitPrice reports whether c is what one of a thing costs, and not what an event came to.
func (c *Column) IsUnitPrice() bool {
	stems := c.Names[0].Stems
	if stems[0] == "unit" || stems[0] == "list" || strings.Contains(c.Noun(), " per ") {
		return true
	}
	return (c.lastStem() == "price" || c.lastStem() == "cost") && stems[0] != "total" && !c.Table.IsMoney() && (c.Table.Date == nil || len(c.Table.Parents) == 0)
}

// Status returns the column that marks some of t's rows as void, if there is
// one. When t holds the lines of another table, it may be there, through header.
func (t *Table) Status() (status *Column, header *Join) {
	own := func(t *Table) *Column {
		return xslices.First(t.Columns, func(c *Column) bool {
			rest := without(ownStems(c), english.CodeWords)
			return len(rest) == 1 && (english.StatusWords[rest[0]] || len(c.Names[0].Stems) == 1 && strings.HasSuffix(c.Names[0].Key, "status")) && len(c.VoidValues()) > 0
		})
	}
	if status := own(t); status != nil {
		return status, nil
	}
	for _, join := range t.Parents {
		if parent := join.Parent(); join.leadsToHeader() && own(parent) != nil {
			return own(parent), join
		}
	}
	return nil, nil
}

// leadsToHeader holds from order_lines to orders.
func (j *Join) leadsToHeader() bool {
	return j.Child() != j.Parent() && len(j.From) == 1 && xslices.Subset(j.Parent().Names[0].Stems, j.Child().Names[0].Stems)
}

// mostStatuses is the most values that a column of statuses has.
const mostStatuses = 30

// VoidValues returns those of c's values that mean cancelled, failed or the like.
func (c *Column) VoidValues() []string {
	if len(c.Sample.Values) > mostStatuses {
		return nil
	}
	return slices.DeleteFunc(slices.Sorted(slices.Values(c.Sample.Values)), func(value string) bool {
		fields := english.SplitName(value)
		return len(fields) == 0 || !english.VoidStatuses[english.Stem(fields[0])] && (len(fields) != 2 || !english.VoidStatuses[english.Stem(fields[1])] || english.Function[fields[0]])
	})
}
