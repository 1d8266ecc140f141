package schema

import (
	"fmt"
	"slices"
	"strings"
)

// A Text describes a database to a model. Only Hints depends on the question,
// so that providers can cache the rest.
type Text struct {
	db renderer
	// withhold leaves out stored values, ranges, row counts and JSON keys.
	withhold bool
}

// Text returns the description of d.
func (d *Database) Text(withholdRows bool) *Text { return &Text{renderer{d}, withholdRows} }

// Size estimates the bytes of Whole, without writing it.
func (t *Text) Size() int {
	const perTable, perColumn, perFacts, perDefinition = 40, 12, 28, 40
	size := len(t.header())
	for _, table := range t.db.Tables {
		size += perTable + len(table.Name) + min(len(table.Description), longestNote)
		size += 4 * perDefinition * len(table.FilterTexts(false))
		for _, c := range table.Columns {
			size += perColumn + len(c.Name) + len(c.Type) + min(len(c.Description), longestNote)
			if !t.withhold {
				size += perFacts + perFacts*min(len(c.Sample.Profile.JSONKeys), brief.jsonKeys)
			}
		}
	}
	for _, metric := range t.db.Metrics {
		size += 2*perDefinition + len(metric.SQL) + min(len(metric.Description), longestNote)
	}
	for _, note := range t.db.Glossary {
		size += perDefinition + len(note.Text)
	}
	return size
}

// Whole describes every table, metric and glossary note.
func (t *Text) Whole() string {
	text, ok := t.db.wholeText.Load(t.withhold)
	if !ok {
		text, _ = t.db.wholeText.LoadOrStore(t.withhold, t.Tables(t.db.Tables))
	}
	return text.(string)
}

// Tables describes the given tables with all their columns and metrics, in the
// database's own order. Of a long glossary it keeps the notes that name one of them.
func (t *Text) Tables(tables []*Table) string {
	const shortGlossary = 20
	var out strings.Builder
	out.WriteString(t.header())
	tables = slices.Compact(slices.SortedFunc(slices.Values(tables), func(a, b *Table) int { return a.Index - b.Index }))
	for _, table := range tables {
		out.WriteString(t.table(table, brief))
	}
	notes := t.db.Glossary
	if len(notes) > shortGlossary && len(tables) < len(t.db.Tables) {
		notes = t.notesOn(tables...)
	}
	return out.String() + t.db.definitions(t.metricsOn(tables...), notes)
}

// Table describes one table more fully, with the joins that arrive at it.
func (t *Text) Table(table *Table) string {
	var joins strings.Builder
	for _, join := range table.Children {
		fmt.Fprintf(&joins, "Joined from %s%s\n", t.db.JoinSQL(join), comment(joinNotes(join)))
	}
	return t.header() + t.table(table, full) + joins.String() + t.db.definitions(t.metricsOn(table), t.notesOn(table))
}

// Others names the tables that are not shown, finished ones first, in about
// maxBytes. It says how many did not fit, and is empty when all are shown.
func (t *Text) Others(shown []*Table, maxBytes int) string {
	others := slices.DeleteFunc(finishedFirst(t.db.Database), func(table *Table) bool { return slices.Contains(shown, table) })
	if len(others) == 0 {
		return ""
	}
	var names []string
	for i, table := range others {
		name := t.db.TableSQL(table)
		maxBytes -= len(name) + len(", ")
		if maxBytes < 0 {
			names = append(names, fmt.Sprintf("%d that are not listed", len(others)-i))
			break
		}
		names = append(names, name)
	}
	return "Other tables: " + oneLine.Replace(strings.Join(names, ", ")) + "\n"
}

// Hints gives the metrics, notes, values and columns that a question names. Values
// are given in any table, and columns only in those shown.
func (t *Text) Hints(question string, values []Value, shown []*Table) string {
	if t.withhold {
		values = nil
	}
	return t.db.definitions(t.db.MetricsIn(question), t.db.NotesFor(question)) + t.db.links(question, values, shown)
}

func (t *Text) header() string {
	header := ""
	if t.db.Description != "" {
		header = fmt.Sprintf("-- %.*s\n", 2*longestNote, t.db.Description)
	}
	if !t.withhold {
		header += "-- Values and ranges may be out of date. \"Sampled\" ones come from a table's first rows only.\n"
	}
	return header
}

func (t *Text) table(table *Table, level detail) string {
	var notes []string
	switch {
	case table.Original != nil:
		notes = append(notes, "a copy or earlier stage of "+t.db.TableSQL(table.Original)+", which is preferred")
	case table.IsIntermediate():
		notes = append(notes, "a staging or personal table")
	}
	if len(table.Key) > 0 && len(table.unique) == 0 {
		notes = append(notes, "its key is inferred")
	}
	if level == full && len(table.Description) > longestNote {
		notes = append(notes, "in full: "+table.Description)
	}
	if !t.withhold {
		notes = append(notes, rowCount(table))
	}
	return t.db.createTable(table, annotations{table: notes, join: joinNotes, column: func(c *Column) []string {
		notes := describe(c.Description, c.Names)
		if level == full {
			notes[0] = c.Description
		}
		notes = append(notes, storageFormat(c))
		if !t.withhold {
			notes = append(notes, storedFacts(c, t.db.Dialect, level)...)
		}
		return notes
	}})
}

func joinNotes(join *Join) []string {
	if join.Inferred {
		return []string{"inferred join"}
	}
	return nil
}

func (t *Text) metricsOn(tables ...*Table) []*Metric {
	return slices.DeleteFunc(slices.Clone(t.db.Metrics), func(m *Metric) bool { return !slices.Contains(tables, m.Table) })
}

func (t *Text) notesOn(tables ...*Table) []Note {
	return slices.DeleteFunc(slices.Clone(t.db.Glossary), func(note Note) bool {
		return !slices.ContainsFunc(tables, note.Concerns)
	})
}
