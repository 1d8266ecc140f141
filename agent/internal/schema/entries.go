package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"footnote/agent/internal/english"
	"footnote/agent/internal/xslices"
)

// An Entry is what the schema says about one thing, in words that can be quoted.
type Entry struct {
	// Place names it within its database: "metric revenue", "orders.status".
	Place, Text string
	// Table is nil for a term of the glossary.
	Table *Table
	// Defined is set when someone wrote down what it means.
	Defined bool
}

// Define returns the entries that go by exactly the given words, the most authoritative first.
func (d *Database) Define(subject string) (entries []Entry) {
	stems := english.Stems(subject)
	is := func(n Name) bool {
		return len(stems) > 0 && xslices.SameSet(n.Stems, stems) || n.Key == english.Key(subject)
	}
	for _, metric := range d.Metrics {
		if slices.ContainsFunc(metric.Names, is) {
			entries = append(entries, metric.entry())
		}
	}
	for _, note := range d.Glossary {
		if xslices.SameSet(note.Stems, stems) {
			entries = append(entries, note.entry())
		}
	}
	mention := Mentions(subject)
	for _, table := range finishedFirst(d) {
		if table.Original != nil && !mention.Names(table) {
			continue
		}
		if slices.ContainsFunc(table.Names, is) || english.Key(table.ID()) == english.Key(subject) {
			entries = append(entries, table.entry())
		}
		for _, column := range table.Columns {
			if slices.ContainsFunc(column.Names, is) || xslices.SameSet(slices.Concat(table.Names[0].Stems, column.Names[0].Stems), stems) && len(column.Names[0].Beyond(table.Names[0])) > 0 {
				entries = append(entries, column.entry())
			}
		}
	}
	return entries
}

// MetricsLike returns the metrics whose names hold the given words among others.
func (d *Database) MetricsLike(subject string) (entries []Entry) {
	stems := english.Stems(subject)
	for _, metric := range d.Metrics {
		if len(stems) > 0 && slices.ContainsFunc(metric.Names, func(n Name) bool { return xslices.Subset(stems, n.Stems) }) {
			entries = append(entries, metric.entry())
		}
	}
	return entries
}

// Locate returns, for each table, its best entry that holds all the given words.
// Names come before descriptions, and finished tables hide the others.
func (d *Database) Locate(subject string) []Entry {
	stems := english.Stems(subject)
	if len(stems) == 0 {
		return nil
	}
	var named, described []Entry
	for _, table := range finishedFirst(d) {
		if table.IsIntermediate() && len(named) > 0 && !named[0].Table.IsIntermediate() || table.Original != nil && len(named) > 0 {
			continue
		}
		holds := func(names []Name, beside ...string) bool {
			return slices.ContainsFunc(names, func(n Name) bool { return xslices.Subset(stems, slices.Concat(n.Stems, beside)) })
		}
		says := func(description string) bool {
			return description != "" && xslices.Subset(stems, english.Stems(description))
		}
		metric := cmp.Or(
			xslices.First(d.Metrics, func(m *Metric) bool { return m.Table == table && xslices.SameSet(m.Names[0].Stems, stems) }),
			xslices.First(d.Metrics, func(m *Metric) bool { return m.Table == table && holds(m.Names) }),
		)
		column := xslices.First(table.Columns, func(c *Column) bool { return c.Join == nil && holds(c.Names, table.Names[0].Stems...) })
		switch explained := xslices.First(table.Columns, func(c *Column) bool { return says(c.Description) }); {
		case holds(table.Names) && slices.ContainsFunc(table.Names, func(n Name) bool { return xslices.SameSet(n.Stems, stems) }) && !table.IsIntermediate():
			named = slices.Insert(named, 0, table.entry())
		case holds(table.Names):
			named = append(named, table.entry())
		case metric != nil:
			named = append(named, metric.entry())
		case column != nil:
			named = append(named, column.entry())
		case table.Original != nil:
		case says(table.Description):
			described = append(described, table.entry())
		case explained != nil:
			described = append(described, explained.entry())
		}
	}
	if len(named) > 0 {
		return named
	}
	return described
}

// List returns the entry that names the "tables" or the "metrics". Finished
// tables hide the others.
func (d *Database) List(what string) []Entry {
	var names []string
	what = strings.ToLower(what)
	switch what {
	case "tables":
		anyFinished := !xslices.All(d.Tables, (*Table).IsIntermediate)
		for _, table := range d.Tables {
			if !table.IsIntermediate() || !anyFinished {
				names = append(names, table.ID())
			}
		}
	case "metrics":
		for _, metric := range d.Metrics {
			names = append(names, metric.Name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	return []Entry{{Place: what, Text: "The " + what + " are " + joinTruncated(names)}}
}

func joinTruncated(names []string) string {
	const most = 40
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// MainTable returns the dated table that says most about how fresh d is: that
// of its first metric, or else its longest. It is nil if none has a date.
func (d *Database) MainTable() (main *Table) {
	if metric := xslices.First(d.Metrics, func(m *Metric) bool { return len(m.Table.Freshness()) > 0 }); metric != nil {
		return metric.Table
	}
	for _, table := range d.Tables {
		if dates := table.Freshness(); len(dates) > 0 && !table.IsIntermediate() && (main == nil || dates[0].Sample.Seen > main.Freshness()[0].Sample.Seen) {
			main = table
		}
	}
	return main
}

// Entry finds an entry again by its Place.
func (d *Database) Entry(place string) (Entry, bool) {
	entries := d.List(place)
	for _, metric := range d.Metrics {
		entries = append(entries, metric.entry())
	}
	for _, note := range d.Glossary {
		entries = append(entries, note.entry())
	}
	for _, table := range d.Tables {
		if strings.HasPrefix(place, table.ID()) {
			entries = append(entries, table.entry())
			for _, column := range table.Columns {
				entries = append(entries, column.entry())
			}
		}
	}
	if i := slices.IndexFunc(entries, func(e Entry) bool { return e.Place == place }); i >= 0 {
		return entries[i], true
	}
	return Entry{}, false
}

func finishedFirst(d *Database) []*Table {
	return slices.SortedStableFunc(slices.Values(d.Tables), func(a, b *Table) int {
		return int(oneIf(a.IsIntermediate()) + oneIf(a.Original != nil) - oneIf(b.IsIntermediate()) - oneIf(b.Original != nil))
	})
}

// sentences leaves the last one open, for a marker to follow.
func sentences(first, second string) string {
	return strings.TrimRight(strings.TrimSuffix(first, ".")+". "+second, ". ")
}

func (m *Metric) entry() Entry {
	text := fmt.Sprintf("The metric %s is %s over %s", m.Name, m.SQL, m.Table.ID())
	if m.Modelled {
		text = "From dbt: t" + text[1:]
	}
	if len(m.Filters) > 0 {
		text += ", where " + strings.Join(m.Filters, " and ")
	}
	if m.During != nil {
		text += ", " + m.During.describe((*Column).String)
	} else if m.Date != nil {
		text += ", dated by " + m.Date.String()
	}
	return Entry{Place: "metric " + m.Name, Text: sentences(text, m.Description), Table: m.Table, Defined: true}
}

func (n Note) entry() Entry {
	return Entry{Place: "glossary " + n.Term, Text: sentences(n.Term+": "+n.Text, ""), Defined: true}
}

func (t *Table) entry() Entry {
	text := "The table " + t.ID() + " has the columns " + joinTruncated(columnNames(t.Columns))
	if filters := t.FilterTexts(false); len(filters) > 0 {
		text += ", and only rows where " + strings.Join(filters, " and ") + " count"
	}
	return Entry{Place: t.ID(), Text: sentences(text, t.Description), Table: t, Defined: t.Description != ""}
}

func (c *Column) entry() Entry {
	return Entry{Place: c.String(), Text: sentences("The table "+c.Table.ID()+" has the column "+c.Name, c.Description), Table: c.Table, Defined: c.Description != ""}
}
