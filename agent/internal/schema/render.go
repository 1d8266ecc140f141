package schema

import (
	"fmt"
	"slices"
	"strings"

	"footnote/agent/internal/english"
	"footnote/agent/internal/xslices"
)

const longestNote = 200

// Outline writes every table as commented SQL, with no stored value.
func (d *Database) Outline() string {
	var out strings.Builder
	r := renderer{d}
	if d.Description != "" {
		fmt.Fprintf(&out, "-- %.*s\n", 2*longestNote, d.Description)
	}
	for _, table := range d.Tables {
		out.WriteString(r.createTable(table, annotations{
			join:   func(*Join) []string { return nil },
			column: func(c *Column) []string { return describe(c.Description, c.Names) },
		}))
	}
	return out.String() + r.definitions(d.Metrics, nil)
}

// A renderer writes parts of a database for a prompt.
type renderer struct{ *Database }

// annotations give the comments of a table beyond its description.
type annotations struct {
	table  []string
	column func(*Column) []string
	join   func(*Join) []string
}

func (d renderer) createTable(table *Table, with annotations) string {
	var out strings.Builder
	notes := append(describe(table.Description, table.Names), with.table...)
	if table.Snapshot != nil {
		notes = append(notes, "holds snapshots: for a total, keep "+table.Snapshot.Latest())
		if flows := table.Snapshot.Flows; len(flows) > 0 {
			notes = append(notes, "but add up "+strings.Join(columnNames(flows), ", ")+" over all dates")
		}
	}
	for _, rule := range table.Rules() {
		if !rule.Proposed {
			notes = append(notes, "unless the question asks for the other rows, always keep only those where "+d.RuleSQL(rule, d.ColumnSQL))
		}
	}
	fmt.Fprintf(&out, "CREATE TABLE %s (%s\n", d.TableSQL(table), comment(notes))
	for _, column := range table.Columns {
		notes := with.column(column)
		fmt.Fprintf(&out, "  %s %s", d.Dialect.Ident(column.Name), column.Type)
		if column.isOwnKey() {
			out.WriteString(" PRIMARY KEY")
		}
		if join := column.Join; join != nil {
			fmt.Fprintf(&out, " REFERENCES %s(%s)", d.TableSQL(join.Parent()), d.names(join.To))
			notes = append(with.join(join), notes...)
		}
		fmt.Fprintf(&out, ",%s\n", comment(notes))
	}
	if len(table.Key) > 1 {
		fmt.Fprintf(&out, "  PRIMARY KEY (%s),\n", d.names(table.Key))
	}
	for _, join := range table.Parents {
		if len(join.From) > 1 || join.From[0].Join != join {
			fmt.Fprintf(&out, "  FOREIGN KEY (%s) REFERENCES %s(%s),%s\n", d.names(join.From), d.TableSQL(join.Parent()), d.names(join.To), comment(with.join(join)))
		}
	}
	return out.String() + ");\n"
}

func describe(description string, names []Name) []string {
	notes := []string{fmt.Sprintf("%.*s", longestNote, description)}
	for _, synonym := range names[1:] {
		notes = append(notes, "also called "+synonym.Text)
	}
	return notes
}

var oneLine = strings.NewReplacer("\n", `\n`, "\r", `\r`)

// comment keeps what it is given on one line, whatever that holds.
func comment(notes []string) string {
	text := strings.Join(slices.DeleteFunc(notes, func(note string) bool { return note == "" }), "; ")
	if text == "" {
		return ""
	}
	return " -- " + oneLine.Replace(text)
}

func (d renderer) names(columns []*Column) string {
	return strings.Join(xslices.Map(columnNames(columns), d.Dialect.Ident), ", ")
}

func (d renderer) definitions(metrics []*Metric, notes []Note) string {
	var out strings.Builder
	for _, metric := range metrics {
		fmt.Fprintf(&out, "Metric %s = %s over %s", metric.Name, metric.SQL, d.TableSQL(metric.Table))
		if len(metric.Filters) > 0 {
			out.WriteString(", always where " + strings.Join(metric.Filters, " AND "))
		}
		if metric.During != nil {
			out.WriteString(", " + metric.During.describe(d.ColumnSQL))
		} else if metric.Date != nil {
			out.WriteString(", dated by " + d.ColumnSQL(metric.Date))
		}
		out.WriteString(comment(describe(metric.Description, metric.Names)) + "\n")
	}
	for _, note := range notes {
		fmt.Fprintf(&out, "Glossary, %s: %s\n", note.Term, note.Text)
	}
	return out.String()
}

// links lists the columns whose whole name is in the question, and its values as
// they are stored.
func (d renderer) links(question string, values []Value, tables []*Table) string {
	const most, mostSharing = 12, 2
	var links []string
	for _, value := range values[:min(len(values), most)] {
		links = append(links, d.ColumnSQL(value.Column)+" = "+d.Dialect.String(value.Text))
	}
	asked := Name{Stems: english.Stems(question)}
	var named []*Column
	sharing := map[string]int{}
	for _, table := range tables {
		for _, column := range table.Columns {
			if slices.ContainsFunc(column.Names, func(n Name) bool { return len(n.Stems) > 0 && len(n.Beyond(asked)) == 0 }) {
				named = append(named, column)
				sharing[column.Noun()]++
			}
		}
	}
	for _, column := range named {
		// A name that many tables share points to none of them.
		if len(links) < most && (sharing[column.Noun()] <= mostSharing || column.Table.IsNamedIn(question)) {
			links = append(links, d.ColumnSQL(column))
		}
	}
	if len(links) == 0 {
		return ""
	}
	return "The question's words match:" + strings.TrimPrefix(comment(links), " --") + "\n"
}

// Summary describes t in one short line, for deciding whether it is relevant.
func (t *Table) Summary() string {
	const mostColumns = 12
	var nouns []string
	for _, column := range t.Columns {
		if len(nouns) < mostColumns && !column.IsKey() {
			nouns = append(nouns, column.Noun())
		}
	}
	return strings.TrimPrefix(comment(append(describe(t.Description, t.Names), strings.Join(nouns, ", "))), " -- ")
}
