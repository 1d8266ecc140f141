package schema

import (
	"slices"
	"strings"

	"footnote/agent/internal/english"
	"footnote/agent/internal/xslices"
	"footnote/internal/sqlsyntax"
)

// A Note explains a term of the business.
type Note struct {
	Term  string
	Stems []string
	Text  string
	// Tables, Metrics and Columns are those that it names.
	Tables  []*Table
	Metrics []*Metric
	Columns []*Column
}

// IsRule reports whether n says what to do, and not only what a word means.
func (n Note) IsRule() bool { return english.StatesRule(n.Text) }

// Concerns reports whether n names table, or a metric or column of it.
func (n Note) Concerns(table *Table) bool {
	return slices.Contains(n.Tables, table) ||
		slices.ContainsFunc(n.Metrics, func(m *Metric) bool { return m.Table == table }) ||
		slices.ContainsFunc(n.Columns, func(c *Column) bool { return c.Table == table })
}

// NotesFor returns the glossary's notes on the terms that text uses.
func (d *Database) NotesFor(text string) (notes []Note) {
	stems := english.Stems(text)
	for _, note := range d.Glossary {
		if xslices.Subset(note.Stems, stems) {
			notes = append(notes, note)
		}
	}
	return notes
}

func (b builder) addNote(term, text string) {
	if text, stems := b.visibleText(text), english.Stems(term); text != "" && len(stems) > 0 {
		b.Glossary = append(b.Glossary, Note{Term: term, Stems: stems, Text: text})
	}
}

// linkNote finds what a note names. A column counts if it is written as its
// identifier, and either that is no plain word or its table is named too.
func (b builder) linkNote(n *Note) {
	text := n.Term + " " + n.Text
	stems := english.Stems(text)
	var columns []*Column
	for _, stem := range stems {
		for _, term := range b.terms[stem] {
			switch {
			case term.Name == nil || term.Table == nil || term.Closed || !xslices.Subset(term.Name.Stems, stems):
			case term.Metric != nil:
				n.Metrics = xslices.AppendMissing(n.Metrics, term.Metric)
			case term.Column != nil:
				columns = xslices.AppendMissing(columns, term.Column)
			default:
				n.Tables = xslices.AppendMissing(n.Tables, term.Table)
			}
		}
	}
	tokens := sqlsyntax.Scan(strings.ReplaceAll(n.Text, "'", " "))
	n.Columns = slices.DeleteFunc(columns, func(c *Column) bool {
		written := slices.ContainsFunc(tokens, func(t sqlsyntax.Token) bool { return strings.EqualFold(t.Value, c.Name) })
		distinctive := len(n.Tables) == 0 && strings.Contains(c.Noun(), " ")
		return !written || !distinctive && !slices.Contains(n.Tables, c.Table)
	})
}
