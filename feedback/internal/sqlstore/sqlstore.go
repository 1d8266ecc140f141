// Package sqlstore is the feedback store, written once in the SQL that SQLite
// and PostgreSQL share.
package sqlstore

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"footnote/feedback"
)

// New returns a store on tables that are up to date. Reports read through a
// pool of their own, so that a long one holds up no question. If schema is set,
// it holds the tables.
func New(db DB, reports *sql.DB, schema string) feedback.Store {
	if schema != "" {
		schema += "."
	}
	return store{session{db, schema}, session{reports, schema}, db, reports}
}

type store struct {
	session
	reports   session
	db        DB
	reportsDB *sql.DB
}

// A DB is a *sql.DB, or something that adds to one.
type DB interface {
	conn
	BeginTx(context.Context, *sql.TxOptions) (*sql.Tx, error)
	Close() error
}

type conn interface {
	ExecContext(context.Context, string, ...any) (sql.Result, error)
	QueryContext(context.Context, string, ...any) (*sql.Rows, error)
}

func (s store) Ping(ctx context.Context) error {
	_, err := s.revision(ctx)
	return explain("reach the store", err)
}

func (s store) Close() error { return errors.Join(s.db.Close(), s.reportsDB.Close()) }

// A session runs statements, in which @ stands before the name of each table.
// Naming the schema each time works behind any pooler, as search_path does not.
type session struct {
	conn   conn
	schema string
}

// exec returns how many rows a statement changed.
func (s session) exec(ctx context.Context, statement string, args ...any) (int64, error) {
	result, err := s.conn.ExecContext(ctx, strings.ReplaceAll(statement, "@", s.schema), storable(args)...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// all reads each row of a query with scan.
func all[T any](ctx context.Context, s session, scan func(*sql.Rows, *T) error, query string, args ...any) (list []T, err error) {
	rows, err := s.conn.QueryContext(ctx, strings.ReplaceAll(query, "@", s.schema), storable(args)...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var item T
		if err := scan(rows, &item); err != nil {
			return nil, err
		}
		list = append(list, item)
	}
	return list, rows.Err()
}

// one reads the first row of a query, or returns ErrNotFound.
func one[T any](ctx context.Context, s session, scan func(*sql.Rows, *T) error, query string, args ...any) (item T, err error) {
	list, err := all(ctx, s, scan, query, args...)
	if len(list) > 0 {
		return list[0], nil
	}
	return item, found(0, err)
}

func scanValue[T any](rows *sql.Rows, value *T) error { return rows.Scan(value) }

// found turns a count of no rows into ErrNotFound.
func found(rows int64, err error) error {
	if err == nil && rows == 0 {
		return feedback.ErrNotFound
	}
	return err
}

// storable replaces what PostgreSQL refuses in text: NUL and broken UTF-8.
func storable(args []any) []any {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = strings.ReplaceAll(strings.ToValidUTF8(text, "\ufffd"), "\x00", "\ufffd")
		}
	}
	return args
}

func explain(doing string, err error) error {
	if err == nil || errors.Is(err, feedback.ErrNotFound) {
		return err
	}
	return fmt.Errorf("cannot %s: %w", doing, err)
}

// digest is short enough for an index, as a question may not be.
func digest(text string) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(text))) }

// micros takes the zero time to mean now.
func micros(t time.Time) int64 {
	if t.IsZero() {
		t = time.Now()
	}
	return t.UnixMicro()
}

// An instant scans microseconds into a time.
type instant struct{ *time.Time }

func (i instant) Scan(value any) error {
	n, ok := value.(int64)
	if !ok {
		return fmt.Errorf("a time is stored as %T", value)
	}
	*i.Time = time.UnixMicro(n).UTC()
	return nil
}
