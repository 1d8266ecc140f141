package schema

import (
	"cmp"
	"slices"
	"strings"

	"footnote/agent/internal/english"
	"footnote/agent/internal/xslices"
	"footnote/internal/display"
	"footnote/sql"
)

// This file guesses what columns are for, from their names, types and samples.

func (c *Column) lastStem() string { return c.Names[0].Stems[len(c.Names[0].Stems)-1] }

// IsKey reports whether c identifies something, so that arithmetic on it means nothing.
func (c *Column) IsKey() bool {
	return c.Join != nil || english.IdentifierWords[c.lastStem()] || c.isOwnKey()
}

// IsNumber reports whether c holds numbers only. A type does not settle that
// where the engine lets any column hold anything.
func (c *Column) IsNumber() bool {
	return c.Sample.Numbers == c.Sample.Seen && (c.hasNumberType() || c.Sample.Seen > 0 && c.Kind == sql.Other)
}

// IsDate reports whether c holds dates that compare and sort as dates.
func (c *Column) IsDate() bool {
	return c.Sample.Dates == c.Sample.Seen && (c.hasDateType() || c.Sample.Seen > 0)
}

func (c *Column) hasDateType() bool {
	return c.Kind == sql.Date || c.Kind == sql.Timestamp || c.Kind == sql.Instant
}

func (c *Column) hasNumberType() bool { return c.Kind == sql.Integer || c.Kind == sql.Decimal }

// DateKind takes dates that are kept as text for timestamps.
func (c *Column) DateKind() sql.Kind {
	switch {
	case c.Table.Schema == "" && 2*c.Sample.Zoned > c.Sample.Dates: // only SQLite, which has no schemas, keeps zones in text
		return sql.Instant
	case c.Kind == sql.Date || c.Kind == sql.Instant:
		return c.Kind
	}
	return sql.Timestamp
}

// IsEventDate reports whether c says when its rows happened, so that its latest
// value is how far the data goes.
func (c *Column) IsEventDate() bool {
	stems := c.Names[0].Stems
	return c.IsDate() && (c == c.Table.Date || !english.OtherDateWords.Any(stems) && (c.Table.Date == nil || slices.Contains(stems, "date")))
}

// IsYear reports whether c holds years as numbers.
func (c *Column) IsYear() bool {
	return c.IsNumber() && (strings.EqualFold(c.Type, "year") || namesYear(strings.Fields(c.Noun())))
}

// namesYear is false for years_of_service, yearly_income and last_year_sales.
func namesYear(name []string) bool {
	return (slices.Contains(name, "year") || slices.Contains(name, "yr")) && !slices.Contains(name, "per") &&
		!english.MoneyWords[english.Stem(name[len(name)-1])] && !english.AdditiveWords[english.Stem(name[len(name)-1])]
}

// IsText reports whether c holds words, as opposed to numbers or dates kept as text.
func (c *Column) IsText() bool {
	return (c.Kind == sql.Text || c.Kind == sql.Other && c.Sample.Seen > 0) && 2*(c.Sample.Numbers+c.Sample.Digits+c.Sample.Dates) <= c.Sample.Seen
}

// IsAdditive reports whether c's name says that its values are meant to be added up.
func (c *Column) IsAdditive() bool {
	perUnit := strings.Contains(c.Noun(), " per ") || strings.HasPrefix(c.Noun(), "unit ")
	stems := c.Names[0].Stems
	if c.Subunits() > 0 {
		stems = stems[:len(stems)-1]
	}
	return c.IsNumber() && !c.IsKey() && (english.AdditiveWords[stems[len(stems)-1]] || stems[0] == "total") && !perUnit
}

// IsMoney reports whether c's name suggests an amount of money.
func (c *Column) IsMoney() bool {
	return english.MoneyWords.Any(c.Names[0].Stems) || slices.Contains(c.Names[0].Stems, "amount") || c.Noun() == "total"
}

// IsMoney reports whether t's rows are named for the money in them, as sales
// are, so that "total sales" is no count.
func (t *Table) IsMoney() bool { return english.MoneyWords[t.Names[0].Stems[len(t.Names[0].Stems)-1]] }

// IsLabel reports whether c names its table's rows.
func (c *Column) IsLabel() bool { return slices.Contains(c.Table.Label, c) }

// IsBridge reports whether t does little but connect other tables.
func (t *Table) IsBridge() bool { return len(t.Parents) >= 2 && len(t.Columns) <= len(t.Parents)+1 }

// Format says how to show the values of a column of the given name, where the
// catalog does not.
func (d *Database) Format(name string) string {
	parts := english.SplitName(name)
	stems := xslices.Map(parts, english.Stem)
	switch {
	case len(stems) == 0 || stems[0] == "count":
		return display.Number
	case english.IdentifierWords[stems[len(stems)-1]], len(stems) > 1 && english.NumberingWords[stems[len(stems)-1]] && stems[0] != "total",
		namesYear(parts) && (stems[0] == "year" || stems[len(stems)-1] == "year" && !english.MoneyWords.Any(stems)):
		return display.Plain
	case english.MoneyWords.Any(stems) && !english.CountWords.Any(stems):
		return d.MoneyFormat()
	}
	return display.Number
}

// ColumnFormat says how to show c's values.
func (d *Database) ColumnFormat(c *Column) string {
	if c.Format == "" && strings.EqualFold(c.Type, "year") {
		return display.Plain
	}
	if c.Format == "" && c.IsMoney() && c.Kind == sql.Decimal && !english.CountWords.Any(c.Names[0].Stems) {
		return d.MoneyFormat()
	}
	return cmp.Or(c.Format, d.Format(c.Name))
}

// MoneyFormat says how to show an amount in the database's currency.
func (d *Database) MoneyFormat() string { return d.withCurrency(display.Money) }

func (d *Database) withCurrency(format string) string {
	if format == display.Money && d.Currency != "" {
		return format + ":" + d.Currency
	}
	return format
}

// Keys returns every set of columns that is known to identify a row.
func (t *Table) Keys() (keys [][]*Column) {
	if len(t.Key) > 0 {
		keys = append(keys, t.Key)
	}
	keys = append(keys, t.unique...)
	for _, join := range t.Children {
		if join.To[0].Sample.Whole && join.To[0].Sample.IsUnique() {
			keys = append(keys, join.To)
		}
	}
	return keys
}

// MayHaveNamesakes reports whether c names things, of which some could share a
// name. A name that most rows share with others is a category.
func (c *Column) MayHaveNamesakes() bool {
	const leastDistinct = 0.6
	names := c.IsLabel() || len(c.Table.Label) == 0 && c.Kind == sql.Text && english.LabelWords[c.lastStem()] && c.Join == nil
	return names && (!c.Sample.Whole || !c.Sample.IsUnique()) && float64(c.Sample.Distinct) >= leastDistinct*float64(c.Sample.Seen)
}

func (t *Table) guessKey() []*Column {
	if len(t.PrimaryKey) > 0 && len(t.unique) > 0 {
		return t.unique[0]
	}
	id := t.guessOwnID()
	if len(t.unique) > 0 && !slices.ContainsFunc(t.unique, func(key []*Column) bool { return slices.Equal(key, []*Column{id}) }) {
		return t.unique[0]
	}
	if id != nil {
		return []*Column{id}
	}
	return nil
}

// columns returns the named columns, or nil unless all are there.
func (t *Table) columns(names []string) []*Column {
	columns := xslices.Map(names, t.Column)
	if slices.Contains(columns, nil) {
		return nil
	}
	return columns
}

func (t *Table) guessLabel() []*Column {
	named := func(texts ...string) *Column {
		return xslices.First(t.Columns, func(c *Column) bool {
			own := Name{Stems: c.Names[0].Beyond(t.Names[0])}
			return c.Kind == sql.Text && slices.ContainsFunc(texts, own.Is)
		})
	}
	if name := named("name", "full name"); name != nil {
		return []*Column{name}
	}
	if first, last := named("first name", "fname", "forename", "fore name", "given name"), named("last name", "lname", "l name", "surname", "family name"); first != nil && last != nil {
		return []*Column{first, last}
	}
	label := cmp.Or(named("title", "label", "subject", "username"), named(""), xslices.Only(t.Columns, func(c *Column) bool {
		return c.Kind == sql.Text && english.LabelWords[c.lastStem()] && c.Join == nil && c.Sample.Seen > 0 && !c.Sample.Repeats
	}))
	if label != nil {
		return []*Column{label}
	}
	return nil
}

func (t *Table) guessDate() *Column {
	if own := xslices.Only(t.Columns, func(c *Column) bool { return c.IsDate() && english.EventDateWords.All(c.Names[0].Beyond(t.Names[0])) }); own != nil {
		return own
	}
	return xslices.Only(t.Columns, func(c *Column) bool {
		return (c.IsDate() || c.IsYear()) && !english.OtherDateWords.Any(c.Names[0].Stems)
	})
}

// Freshness returns the dates, of t or else of the rows that it belongs to,
// whose latest values say how far its data goes.
func (t *Table) Freshness() (dates []*Column) {
	loaded := xslices.First(t.Columns, func(c *Column) bool { return c.IsDate() && english.LoadDateWords.Any(c.Names[0].Stems) })
	dates = slices.Compact([]*Column{cmp.Or(t.Date, xslices.First(t.Columns, (*Column).IsEventDate)), loaded})
	dates = slices.DeleteFunc(dates, func(c *Column) bool { return c == nil })
	if len(dates) > 0 {
		return dates
	}
	if header := xslices.First(t.Parents, (*Join).leadsToHeader); header != nil && header.Parent().Date != nil {
		return []*Column{header.Parent().Date}
	}
	return nil
}
