package sheet

import (
	"context"
	stdsql "database/sql"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"footnote/internal/sqlitefile"
	"footnote/sql/internal/names"
)

// store writes tables to a new SQLite file, and lets go of their rows.
func store(ctx context.Context, path string, tables []*table) (err error) {
	uri, err := sqlitefile.URI(path, url.Values{"_pragma": {"journal_mode(off)", "synchronous(off)"}})
	if err != nil {
		return err
	}
	db, err := stdsql.Open("sqlite", uri)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	for _, t := range tables {
		if err := t.store(context.WithoutCancel(ctx), tx); err != nil { // tx watches ctx more cheaply
			return fmt.Errorf("loading %s: %w", t.name, err)
		}
		t.rows = nil
	}
	return tx.Commit()
}

func (t *table) store(ctx context.Context, tx *stdsql.Tx) error {
	definitions := make([]string, len(t.columns))
	for i, c := range t.columns {
		definitions[i] = names.Quote(c.name, `"`) + " " + c.declared
	}
	name := names.Quote(t.name, `"`)
	if _, err := tx.ExecContext(ctx, fmt.Sprintf("CREATE TABLE %s (%s)", name, strings.Join(definitions, ", "))); err != nil {
		return err
	}
	insert, err := tx.PrepareContext(ctx, fmt.Sprintf("INSERT INTO %s VALUES (?%s)", name, strings.Repeat(", ?", len(t.columns)-1)))
	if err != nil {
		return err
	}
	defer insert.Close()
	values := make([]any, len(t.columns))
	for _, r := range t.rows {
		for i, c := range t.columns {
			values[i] = c.value(r.at(c.index))
		}
		if _, err := insert.ExecContext(ctx, values...); err != nil {
			return err
		}
	}
	return nil
}
