package tools

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"footnote/agent/internal/lookup"
	"footnote/agent/internal/route"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/xslices"
	"footnote/sql"
)

const (
	mostDatabasesFound = 4
	mostTablesFound    = 12
	valueLookupTime    = 10 * time.Second
)

func (t *Tools) findTables(ctx context.Context, c Call) output {
	var text strings.Builder
	candidates := route.Rank(t.SQL.all, c.Query)
	for _, candidate := range candidates[:min(len(candidates), mostDatabasesFound)] {
		if candidate.Score == 0 {
			break
		}
		db := candidate.DB
		fmt.Fprintf(&text, "In the database %s:\n", db.Name)
		for _, table := range candidate.Tables(mostTablesFound) {
			fmt.Fprintf(&text, "%s: %s\n", table.ID(), table.Summary())
		}
		for _, entry := range slices.Concat(db.MetricsLike(c.Query), db.Locate(c.Query)) {
			text.WriteString(entry.Text + "\n")
		}
		for _, note := range db.NotesFor(c.Query) {
			fmt.Fprintf(&text, "Glossary, %s: %s\n", note.Term, note.Text)
		}
		text.WriteString(t.Approved.Examples(ctx, db, c.Query))
	}
	if text.Len() == 0 {
		return output{text: "No table, column or note has these words. Try others that mean the same."}
	}
	return output{text: text.String()}
}

func (t *Tools) describeTable(_ context.Context, c Call) output {
	db, err := t.SQL.Named(c.Database)
	if err != nil {
		return output{err: err}
	}
	table := db.Table(c.Table)
	if table == nil {
		return output{err: argumentError(fmt.Sprintf("the database %s has no table %.80q; find_tables lists tables", db.Name, c.Table))}
	}
	out := output{text: db.Text(t.config.WithholdRows).Table(table)}
	// The entry can be cited for what the table holds. Figures from a sample cannot.
	if entry, ok := db.Entry(table.ID()); ok {
		out.items = []*Item{{Entry: new(CiteEntry(db, entry))}}
	}
	return out
}

func (t *Tools) findValues(ctx context.Context, c Call) output {
	db, err := t.SQL.Named(c.Database)
	if err != nil {
		return output{err: err}
	}
	request := lookup.Request{DB: db, Text: c.Text, Budget: valueLookupTime}
	request.Query = func(ctx context.Context, statement string, maxRows int) (*sql.Result, error) {
		return t.SQL.Query(ctx, db.Name, statement, maxRows)
	}
	if c.Column != "" {
		request.Column = columnNamed(db, c.Column)
		if request.Column == nil {
			return output{err: argumentError(fmt.Sprintf("there is no column %.80q; write it as table.column, or leave it out", c.Column))}
		}
	}
	found, err := lookup.Values(ctx, request)
	if err != nil {
		return output{err: err}
	}
	return output{text: found.String()}
}

// columnNamed takes table.column, or a name that only one table has.
func columnNamed(db *schema.Database, name string) *schema.Column {
	if dot := strings.LastIndex(name, "."); dot >= 0 {
		if table := db.Table(name[:dot]); table != nil {
			return table.Column(name[dot+1:])
		}
	}
	if table := xslices.Only(db.Tables, func(t *schema.Table) bool { return t.Column(name) != nil }); table != nil {
		return table.Column(name)
	}
	return nil
}
