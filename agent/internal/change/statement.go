package change

import (
	"regexp"
	"slices"
	"strings"

	"footnote/agent/internal/schema"
	"footnote/agent/internal/sqltree"
	"footnote/agent/internal/xslices"
)

// A statement is a SELECT whose tables are known.
type statement struct {
	*sqltree.Query
	text   string
	tables []*schema.Table // one for each of From
	names  map[*schema.Table]string
}

func parse(db *schema.Database, text string) (*statement, error) {
	query, err := sqltree.Parse(text)
	if err != nil || len(query.With)+len(query.Arms) > 0 || len(query.From) == 0 || query.Having != nil {
		return nil, errShape
	}
	s := &statement{Query: query, text: text, names: map[*schema.Table]string{}}
	for i, r := range query.From {
		if len(r.Table) == 0 || i > 0 && r.On == nil {
			return nil, errShape
		}
		parts := xslices.Map(r.Table, func(n sqltree.Name) string { return n.Text })
		table := db.Table(strings.Join(parts, "."))
		if table == nil || s.names[table] != "" {
			return nil, errShape
		}
		s.tables, s.names[table] = append(s.tables, table), db.TableSQL(table)
		if r.Alias.Text != "" {
			s.names[table] = r.Alias.In(text)
		}
	}
	return s, nil
}

// root returns the table from which the others are reached without repeating its rows, or nil.
func (s *statement) root() *schema.Table {
	return xslices.First(s.tables, func(t *schema.Table) bool {
		ancestors := t.Ancestors()
		return xslices.All(s.tables, func(other *schema.Table) bool { _, ok := ancestors[other]; return ok })
	})
}

// column returns the column that e names, or nil.
func (s *statement) column(e *sqltree.Expr) *schema.Column {
	if e.Kind != sqltree.Column {
		return nil
	}
	last := len(e.Name) - 1
	for i, table := range s.tables {
		called := s.From[i].Alias.Text
		if called == "" {
			called = table.Name
		}
		if c := table.Column(e.Name[last].Text); c != nil && (last == 0 || strings.EqualFold(e.Name[last-1].Text, called)) {
			return c
		}
	}
	return nil
}

func (s *statement) columnsIn(e *sqltree.Expr) (columns []*schema.Column) {
	for inner := range e.All() {
		if c := s.column(inner); c != nil {
			columns = xslices.AppendMissing(columns, c)
		}
	}
	return columns
}

// qualified returns the text with a table's name before each bare column.
func (s *statement) qualified() string {
	var bare []*sqltree.Expr
	for e := range s.Exprs() {
		if len(e.Name) == 1 && s.column(e) != nil {
			bare = xslices.AppendMissing(bare, e)
		}
	}
	slices.SortFunc(bare, func(a, b *sqltree.Expr) int { return b.Start - a.Start })
	text := s.text
	for _, e := range bare {
		at := e.Name[0].Start
		text = text[:at] + s.names[s.column(e).Table] + "." + text[at:]
	}
	return text
}

// namesTime matches what a period is written with, as opposed to a weekday or an hour.
var namesTime = regexp.MustCompile(`(?i)\b(?:19|20)\d\d|\b(?:now|curdate|current_\w+|localtime\w*|utc_\w+|select)\b`)

// setsPeriod reports whether a condition holds date to some stretch of time.
func (s *statement) setsPeriod(condition *sqltree.Expr, date *schema.Column) bool {
	return slices.Contains(s.columnsIn(condition), date) && namesTime.MatchString(condition.In(s.text))
}

// dateBoundedBy returns the date that a condition sets a period for, if that is all it does.
func (s *statement) dateBoundedBy(condition *sqltree.Expr) *schema.Column {
	columns := s.columnsIn(condition)
	if len(columns) != 1 || !columns[0].IsDate() || !s.setsPeriod(condition, columns[0]) {
		return nil
	}
	return columns[0]
}

// enclosed writes a condition so that AND can join it to others.
func enclosed(condition *sqltree.Expr, text string) string {
	written := condition.In(text)
	if !condition.Is("OR") || strings.HasPrefix(written, "(") && condition.Args[0].Start > condition.Start {
		return written
	}
	return "(" + written + ")"
}
