package schema

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"footnote/agent/internal/calendar"
	"footnote/agent/internal/english"
	"footnote/agent/internal/values"
	"footnote/internal/catalog"
	"footnote/internal/catalog/dbt"
	"footnote/internal/spelling"
	"footnote/internal/sqlsyntax"
	"footnote/sql"
)

// Inputs are what a Database is made from.
type Inputs struct {
	Name     string
	Dialect  sql.Dialect
	Calendar calendar.Calendar
	// Visible is the part of Whole that the role may read.
	Visible, Whole *sql.Schema
	Catalog        *catalog.File
	Values         *values.Index
}

type builder struct {
	*Database
	from  Inputs
	namer *namer
	// closed holds the names, in lower case, that catalog text must not mention.
	closed map[string]bool
	// models holds dbt's by table ID, and modelled the schemas that they are in.
	models   map[string]*dbt.Model
	modelled map[string]bool
}

// Build makes the view that from describes.
func Build(from Inputs) *Database {
	d := &Database{
		Name: from.Name, Dialect: from.Dialect, Calendar: from.Calendar, Currency: from.Catalog.Currency,
		byID: map[string]*Table{}, values: from.Values, sampled: map[*values.Column]*Column{},
	}
	b := builder{Database: d, from: from, namer: newNamer(from.Visible.Tables), closed: closedNames(from), models: map[string]*dbt.Model{}, modelled: map[string]bool{}}
	d.Description = b.visibleText(from.Catalog.Description)
	dbtBuilder{b}.matchModels()
	entries := b.tableEntries()
	for _, table := range from.Visible.Tables {
		if entry := entries[table.ID()]; !entry.Hidden && !from.Catalog.Schemas.Hides(table.Schema) {
			b.addTable(table, entry)
		}
	}
	b.addClosedColumns()
	b.findCopies()
	b.addJoins()
	for _, table := range d.Tables {
		entry := dbtBuilder{b}.withModelDates(table, entries[table.ID()])
		b.describeRows(table, entry)
		table.Snapshot = b.snapshot(table, entry)
		ruleBuilder{b}.addFilters(table, entry)
	}
	ruleBuilder{b}.markUnseenFilters(entries)
	b.addMetrics()
	for _, term := range slices.Sorted(maps.Keys(from.Catalog.Glossary)) {
		b.addNote(term, from.Catalog.Glossary[term])
	}
	dbtBuilder{b}.addModelMetrics()
	b.indexTerms()
	for i := range d.Glossary {
		b.linkNote(&d.Glossary[i])
	}
	return d
}

func closedNames(from Inputs) map[string]bool {
	closed := map[string]bool{}
	for _, side := range []struct {
		schema *sql.Schema
		closed bool
	}{{from.Whole, true}, {from.Visible, false}} {
		for _, table := range side.schema.Tables {
			closed[strings.ToLower(table.Name)] = side.closed
			for _, column := range table.Columns {
				closed[strings.ToLower(column.Name)] = side.closed
			}
		}
	}
	maps.DeleteFunc(closed, func(_ string, isClosed bool) bool { return !isClosed })
	return closed
}

// visibleText withholds catalog text that speaks of something closed.
func (b builder) visibleText(text string) string {
	if len(b.closed) > 0 && slices.ContainsFunc(sqlsyntax.Scan(strings.ReplaceAll(text, "'", " ")), func(t sqlsyntax.Token) bool {
		return b.closed[strings.ToLower(t.Value)]
	}) {
		return ""
	}
	return english.OneLine(text)
}

func (b builder) addFault(err error, keys ...string) {
	b.Faults = append(b.Faults, b.from.Catalog.Fault(err, keys...))
}

func unknown(what, name string, known []string) error {
	if nearest, _ := spelling.Nearest(name, known); nearest != "" {
		return fmt.Errorf("there is no %s %q; did you mean %q?", what, name, nearest)
	}
	return fmt.Errorf("there is no %s %q; remove it", what, name)
}

// A tableEntry is a table's part of the catalog, and the key that it is under.
type tableEntry struct {
	catalog.Table
	key string
}

// tableEntries returns the catalog's entries by table ID.
func (b builder) tableEntries() map[string]tableEntry {
	var ids []string
	byName := map[string]string{}
	for _, table := range b.from.Whole.Tables {
		ids = append(ids, table.ID())
		byName[strings.ToLower(table.Schema+"."+table.Name)], byName[strings.ToLower(table.ID())] = table.ID(), table.ID()
		byName[table.ID()] = table.ID()
	}
	entries := map[string]tableEntry{}
	for _, key := range slices.Sorted(maps.Keys(b.from.Catalog.Tables)) {
		id := cmp.Or(byName[key], byName[strings.ToLower(key)])
		if id == "" {
			b.addFault(unknown("table", key, ids), "tables", key)
			continue
		}
		if other, twice := entries[id]; twice {
			b.addFault(fmt.Errorf("%q and %q are one table, and only the second is used; merge them", other.key, key), "tables", other.key)
		}
		entries[id] = tableEntry{b.from.Catalog.Tables[key], key}
	}
	return entries
}

func (b builder) addTable(source *sql.Table, entry tableEntry) {
	table := &Table{
		Table:       source,
		Index:       len(b.Tables),
		Description: b.visibleText(source.Comment),
		Layer:       b.layer(source),
		Names:       withSynonyms(b.namer.table(source.Name), entry.Synonyms),
	}
	for _, c := range source.Columns {
		column := &Column{Column: c, Table: table, Description: b.visibleText(c.Comment), Names: []Name{b.namer.name(c.Name)}, Sample: &values.Column{}}
		if sample := b.values.Column(source.ID(), c.Name); sample != nil {
			column.Sample, b.sampled[sample] = sample, column
		}
		table.Columns = append(table.Columns, column)
	}
	for _, names := range append([][]string{source.PrimaryKey}, source.Unique...) {
		if key := table.columns(names); len(key) > 0 {
			table.unique = append(table.unique, key)
		}
	}
	dbtBuilder{b}.describeFromModel(table)
	table.Description = cmp.Or(b.visibleText(entry.Description), table.Description)
	for _, name := range slices.Sorted(maps.Keys(entry.Columns)) {
		described := entry.Columns[name]
		if described.Description+described.Format == "" && len(described.Synonyms) == 0 {
			continue // nobody wrote it, so it is no mistake if the column has gone
		}
		if column := b.column(table, name, "tables", entry.key, "columns", name); column != nil {
			column.Description = cmp.Or(b.visibleText(described.Description), column.Description)
			column.Names, column.Format = withSynonyms(column.Names[0], described.Synonyms), b.withCurrency(described.Format)
		}
	}
	table.Key = table.guessKey()
	b.Tables = append(b.Tables, table)
	for _, name := range []string{source.Name, source.Schema + "." + source.Name} {
		name = strings.ToLower(name)
		if b.byID[name] == nil || !source.Qualify {
			b.byID[name] = table
		}
	}
	b.byID[source.ID()] = table
}

// column finds a column that the catalog names at keys.
func (b builder) column(table *Table, name string, keys ...string) *Column {
	column := table.Column(name)
	if column == nil {
		b.addFault(unknownColumn(table, name), keys...)
	}
	return column
}

func unknownColumn(table *Table, name string) error {
	return unknown("column in "+table.ID()+" named", name, columnNames(table.Columns))
}

func (b builder) addClosedColumns() {
	for _, whole := range b.from.Whole.Tables {
		table := b.byID[whole.ID()]
		if table == nil || table.ID() != whole.ID() || len(table.Columns) == len(whole.Columns) {
			continue
		}
		for _, c := range whole.Columns {
			if table.Column(c.Name) == nil {
				table.Closed = append(table.Closed, &Column{Column: sql.Column{Name: c.Name}, Table: table, Names: []Name{b.namer.name(c.Name)}})
			}
		}
	}
}

func (b builder) describeRows(table *Table, entry tableEntry) {
	for _, name := range entry.Label {
		if column := b.column(table, name, "tables", entry.key, "label"); column != nil {
			table.Label = append(table.Label, column)
		}
	}
	if len(table.Label) == 0 {
		table.Label = table.guessLabel()
	}
	if entry.Date == "" {
		table.Date = table.guessDate()
	} else {
		table.Date = b.column(table, entry.Date, "tables", entry.key, "date")
		table.DateIsDeclared = true
	}
}
