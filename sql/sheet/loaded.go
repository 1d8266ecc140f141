package sheet

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"footnote/sql"
	"footnote/sql/internal/affinity"
)

// A table is what is known of one beyond its rows. It is kept beside the copy.
type table struct {
	Name    string
	Comment string
	Columns []field
	// Origin is the file or sheet that it came from.
	Origin string
	// Notes say what was surely no data, and Doubts what may have been misread.
	Notes, Doubts []string
	// Problem says why it could not be read. It then has no rows.
	Problem string
	// Parts names the tables that a view puts together.
	Parts []string
}

// A field is a column of a table.
type field struct {
	Name, Type, Comment string
	Doubts              []string
}

// field returns the column with a name, in any case, or the zero field.
func (t *table) field(name string) field {
	i := slices.IndexFunc(t.Columns, func(f field) bool { return f.Name == name })
	if i < 0 {
		lower := strings.ToLower(name) // as addUnions compares: EqualFold tells İ from i
		i = slices.IndexFunc(t.Columns, func(f field) bool { return strings.ToLower(f.Name) == lower })
	}
	if i < 0 {
		return field{}
	}
	return t.Columns[i]
}

func (t *table) note(format string, args ...any) {
	t.Notes = append(t.Notes, fmt.Sprintf(format, args...))
}

func (t *table) doubt(format string, args ...any) {
	t.Doubts = append(t.Doubts, fmt.Sprintf(format, args...))
}

func (t *table) whyUnreadable() string {
	return fmt.Sprintf("%s cannot be read: %s.", t.Origin, t.Problem)
}

// warnings words the doubts about t's rows, and about the columns that are used.
func (t *table) warnings(isUsed func(column string) bool) (warnings []string) {
	for _, doubt := range t.Doubts {
		warnings = append(warnings, fmt.Sprintf("In %s, %s.", t.Name, doubt))
	}
	var doubts []string
	columns := map[string][]string{}
	for _, f := range t.Columns {
		if len(f.Doubts) == 0 || !isUsed(f.Name) {
			continue
		}
		for _, doubt := range f.Doubts {
			if columns[doubt] == nil {
				doubts = append(doubts, doubt)
			}
			columns[doubt] = append(columns[doubt], f.Name)
		}
	}
	for _, doubt := range doubts {
		subject := "column " + columns[doubt][0]
		if more := len(columns[doubt]) - 1; more > 0 {
			subject += fmt.Sprintf(" and %d more", more)
		}
		warnings = append(warnings, fmt.Sprintf("In %s, %s: %s.", t.Name, subject, doubt))
	}
	return warnings
}

// loaded is the files' tables in SQLite.
type loaded struct {
	sql.Engine
	tables map[string]*table
}

func (l *loaded) Inspect(ctx context.Context) ([]*sql.Table, error) {
	described, err := l.Engine.Inspect(ctx)
	for _, d := range described {
		t := l.tables[d.Name]
		d.Comment = t.Comment
		for _, part := range t.Parts {
			d.Parts = append(d.Parts, sql.Source{Table: part})
		}
		for i, f := range t.Columns {
			c := &d.Columns[i]
			c.Comment, c.Type, c.Kind = f.Comment, f.Type, affinity.KindOf(f.Type)
		}
	}
	return described, err
}

// Analyze adds the doubts about what a statement reads.
func (l *loaded) Analyze(ctx context.Context, schema *sql.Schema, statement string) (*sql.Usage, error) {
	const mostWarnings = 8
	usage, err := l.Engine.Analyze(ctx, schema, statement)
	for i := 0; usage != nil && i < len(usage.Tables); i++ {
		if slices.Contains(usage.Tables[:i], usage.Tables[i]) {
			continue
		}
		t := l.tables[usage.Tables[i].Name]
		if t == nil { // the schema is of an earlier copy
			return usage, sql.ErrStale
		}
		if t.Problem != "" {
			return usage, &sql.QueryError{Cause: sql.Invalid, Hint: t.whyUnreadable()}
		}
		isUsed := func(column string) bool {
			return slices.Contains(usage.Columns, sql.Source{Table: t.Name, Column: t.field(column).Name})
		}
		usage.Warnings = append(usage.Warnings, t.warnings(isUsed)...)
		for _, part := range t.Parts {
			usage.Warnings = append(usage.Warnings, l.tables[part].warnings(isUsed)...)
		}
	}
	if usage != nil && len(usage.Warnings) > mostWarnings {
		more := fmt.Sprintf(`There are %d more such doubts; "bot doctor" lists them.`, len(usage.Warnings)-mostWarnings)
		usage.Warnings = append(usage.Warnings[:mostWarnings], more)
	}
	return usage, err
}

// Account says what was left out of the files, and what is in doubt.
func (l *loaded) Account(context.Context) (*sql.Account, error) {
	account := &sql.Account{}
	for _, t := range l.tables {
		if t.Problem != "" {
			account.Notes = append(account.Notes, t.whyUnreadable())
		}
		for _, note := range t.Notes {
			account.Notes = append(account.Notes, t.Name+": "+note)
		}
		account.Notes = append(account.Notes, t.warnings(func(string) bool { return true })...)
	}
	slices.Sort(account.Notes)
	return account, nil
}
