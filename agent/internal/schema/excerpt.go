package schema

import (
	"fmt"
	"slices"
	"strings"

	"footnote/agent/internal/english"
	"footnote/agent/internal/xslices"
)

const (
	// A wider table shows its keys and the columns that the question names first.
	widestTable = 40
	// A column with at most this many values shows them all.
	wholeList   = 8
	longestNote = 200
)

// A Excerpt is the part of a database that a prompt shows.
type Excerpt struct {
	Question string
	// Tables come best first. The last are left out if they exceed Budget bytes.
	Tables []*Table
	Budget int
	// Values are those that the question names.
	Values []Value
	// NoValues leaves out every value that the database stores.
	NoValues bool
}

// Render writes s as commented SQL. What depends on the question comes last, where
// a model heeds it most and where it spoils no cached prefix.
func (d *Database) Render(s Excerpt) string {
	var out strings.Builder
	r := renderer{d}
	if d.Description != "" {
		fmt.Fprintf(&out, "-- %.*s\n", 2*longestNote, d.Description)
	}
	room, texts := s.Budget-out.Len()-len(r.renderNotes(s)), map[*Table]string{}
	for i, table := range s.Tables {
		text := r.renderTable(table, s, true)
		if len(text) > room {
			text = r.renderTable(table, s, false)
		}
		room -= len(text)
		if i > 0 && room < 0 {
			s.Tables = s.Tables[:i]
			break
		}
		texts[table] = text
	}
	for _, table := range d.Tables {
		out.WriteString(texts[table])
	}
	return out.String() + r.renderNotes(s)
}

// A renderer writes parts of a database for a prompt.
type renderer struct{ *Database }

func (d renderer) renderTable(table *Table, s Excerpt, detailed bool) string {
	return d.createTable(table, table.mostRelevant(s), annotations{
		join: func(*Join) []string { return nil },
		column: func(column *Column) []string {
			if !detailed {
				return nil
			}
			return append(describe(column.Description, column.Names), d.samples(column, s))
		},
	})
}

// annotations give the comments of a table beyond its description.
type annotations struct {
	table  []string
	column func(*Column) []string
	join   func(*Join) []string
}

func (d renderer) createTable(table *Table, columns []*Column, with annotations) string {
	var out strings.Builder
	notes := append(describe(table.Description, table.Names), with.table...)
	if table.Snapshot != nil {
		notes = append(notes, "holds snapshots: for a total, keep "+table.Snapshot.Latest())
		if flows := table.Snapshot.Flows; len(flows) > 0 {
			notes = append(notes, "but add up "+strings.Join(columnNames(flows), ", ")+" over all dates")
		}
	}
	fmt.Fprintf(&out, "CREATE TABLE %s (%s\n", d.TableSQL(table), comment(notes))
	for _, column := range columns {
		notes := with.column(column)
		fmt.Fprintf(&out, "  %s %s", d.Dialect.Ident(column.Name), column.Type)
		if len(table.Key) == 1 && table.Key[0] == column {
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
	if left := len(table.Columns) - len(columns); left > 0 {
		fmt.Fprintf(&out, "  -- %d less relevant columns are not shown\n", left)
	}
	return out.String() + ");\n"
}

func (t *Table) mostRelevant(s Excerpt) []*Column {
	if len(t.Columns) <= widestTable {
		return t.Columns
	}
	asked := english.Stems(s.Question)
	relevance := func(c *Column) (n int) {
		if c.Join != nil || c == t.Date || c.IsLabel() || slices.Contains(t.Key, c) || slices.ContainsFunc(s.Values, func(v Value) bool { return v.Column == c }) {
			n += 4
		}
		for _, name := range c.Names {
			n += 2 * (len(name.Stems) - len(name.Beyond(Name{Stems: asked})))
		}
		if slices.ContainsFunc(english.Stems(c.Description), func(stem string) bool { return slices.Contains(asked, stem) }) {
			n++
		}
		return n
	}
	return slices.SortedStableFunc(slices.Values(t.Columns), func(a, b *Column) int { return relevance(b) - relevance(a) })[:widestTable]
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

func (d renderer) samples(column *Column, s Excerpt) string {
	if s.NoValues {
		return ""
	}
	known, label, room := column.Sample.Values, "e.g. ", 2
	if len(column.Enum) > 0 {
		known = column.Enum
	}
	switch {
	case column.Join != nil:
		room = 0
	case len(column.Enum) > 0 && len(known) <= 4*wholeList, column.Sample.Complete && column.Sample.Repeats && len(known) <= wholeList:
		label, room = "one of ", len(known)
	case !column.Sample.Repeats:
		room = 1
	}
	if room == 0 || len(known) == 0 {
		return ""
	}
	return label + strings.Join(xslices.Map(known[:min(room, len(known))], d.Dialect.String), ", ")
}

func (d renderer) renderNotes(s Excerpt) string {
	const mostMetrics = 12
	var out strings.Builder
	metrics := d.MetricsIn(s.Question)
	for _, metric := range d.Metrics {
		if len(metrics) < mostMetrics && !slices.Contains(metrics, metric) && slices.Contains(s.Tables, metric.Table) {
			metrics = append(metrics, metric)
		}
	}
	out.WriteString(d.definitions(metrics, d.NotesFor(s.Question)))
	var joins []string
	for _, table := range d.Tables {
		for _, join := range table.Parents {
			if slices.Contains(s.Tables, table) && slices.Contains(s.Tables, join.Parent()) && s.Question != "" {
				joins = append(joins, d.JoinSQL(join))
			}
		}
	}
	if len(joins) > 0 {
		out.WriteString("Join on: " + strings.Join(joins, "; ") + "\n")
	}
	shown := slices.DeleteFunc(slices.Clone(s.Values), func(v Value) bool { return s.NoValues || !slices.Contains(s.Tables, v.Column.Table) })
	return out.String() + d.links(s.Question, shown, s.Tables)
}

func (d renderer) definitions(metrics []*Metric, notes []Note) string {
	var out strings.Builder
	for _, metric := range metrics {
		fmt.Fprintf(&out, "Metric %s = %s over %s", metric.Name, metric.SQL, d.TableSQL(metric.Table))
		if len(metric.Filters) > 0 {
			out.WriteString(", always where " + strings.Join(metric.Filters, " AND "))
		}
		if metric.Date != nil {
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
	const most = 12
	var links []string
	for _, value := range values[:min(len(values), most)] {
		links = append(links, d.ColumnSQL(value.Column)+" = "+d.Dialect.String(value.Text))
	}
	asked := Name{Stems: english.Stems(question)}
	for _, table := range tables {
		for _, column := range table.Columns {
			if len(links) < most && slices.ContainsFunc(column.Names, func(n Name) bool { return len(n.Stems) > 0 && len(n.Beyond(asked)) == 0 }) {
				links = append(links, d.ColumnSQL(column))
			}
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
