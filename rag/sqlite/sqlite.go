// Package sqlite keeps a library's index in one local file.
package sqlite

import (
	"context"
	"database/sql"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"footnote/internal/sqlitefile"
	"footnote/rag"
	"footnote/rag/internal/index"
)

//go:embed migrations/*.sql
var migrations embed.FS

// numberBits is the room for a passage's number in its id.
const numberBits = 20

type store struct {
	db *sql.DB
	// writing queues this process's writers, whom SQLite would make poll.
	writing sync.Mutex
	vectors vectorCache
}

// Open opens or creates the index in the file at path.
func Open(ctx context.Context, path string) (rag.Index, error) {
	db, err := sqlitefile.Open(ctx, path, migrations)
	if err != nil {
		return nil, err
	}
	// By default, all but two would be closed after each search and opened again.
	db.SetMaxOpenConns(8)
	db.SetMaxIdleConns(8)
	return &store{db: db}, nil
}

func (s *store) Close() error { return s.db.Close() }

func (s *store) Files(ctx context.Context) (files []index.File, err error) {
	err = s.each(ctx, "SELECT record FROM files", nil, func(row *sql.Rows) error {
		var record []byte
		if err := row.Scan(&record); err != nil {
			return err
		}
		files = append(files, index.File{})
		return json.Unmarshal(record, &files[len(files)-1])
	})
	return files, err
}

func (s *store) Put(ctx context.Context, file index.File, content index.Content) error {
	if len(content.Passages) >= 1<<numberBits {
		return fmt.Errorf("%s has too many sections; split it", file.Path)
	}
	return s.write(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, "DELETE FROM files WHERE path = ?", file.Path); err != nil {
			return err
		}
		var id int
		err := tx.QueryRowContext(ctx, "INSERT INTO files (path, version, record, vocabulary) VALUES (?, ?, ?, ?) RETURNING id",
			file.Path, file.Version, asJSON(file), []byte(content.Vocabulary)).Scan(&id)
		if err != nil {
			return err
		}
		rows := make([][]any, len(content.Passages))
		for i, p := range content.Passages {
			rows[i] = []any{id<<numberBits | p.Number, p.Page, p.Heading, p.Text, p.Terms}
		}
		// One statement, because FTS5 writes out its buffer after each.
		_, err = tx.ExecContext(ctx, `INSERT INTO passages
			SELECT value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4 FROM json_each(?)`, asJSON(rows))
		return err
	})
}

func (s *store) Update(ctx context.Context, file index.File) error {
	return s.exec(ctx, "UPDATE files SET record = ? WHERE version = ?", asJSON(file), file.Version)
}

func (s *store) Delete(ctx context.Context, path string) error {
	return s.exec(ctx, "DELETE FROM files WHERE path = ?", path)
}

func (s *store) Vocabularies(ctx context.Context, versions []string) (map[string]index.Vocabulary, error) {
	const query = "SELECT version, vocabulary FROM files WHERE version IN (SELECT value FROM json_each(?))"
	found := map[string]index.Vocabulary{}
	return found, s.each(ctx, query, []any{asJSON(versions)}, func(row *sql.Rows) error {
		var version string
		var vocabulary []byte
		err := row.Scan(&version, &vocabulary)
		found[version] = vocabulary
		return err
	})
}

func (s *store) Passages(ctx context.Context, version string) (passages []index.Passage, err error) {
	const query = `SELECT p.id - (f.id << 20), page, heading, text, terms
		FROM files f JOIN passages p ON p.id >= f.id << 20 AND p.id < (f.id + 1) << 20
		WHERE version = ? ORDER BY p.id`
	err = s.each(ctx, query, []any{version}, func(row *sql.Rows) error {
		var p index.Passage
		err := row.Scan(&p.Number, &p.Page, &p.Heading, &p.Text, &p.Terms)
		passages = append(passages, p)
		return err
	})
	return passages, err
}

// each runs a query and calls scan on every row.
func (s *store) each(ctx context.Context, query string, args []any, scan func(*sql.Rows) error) error {
	rows, err := s.db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

func (s *store) exec(ctx context.Context, statement string, args ...any) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, statement, args...)
		return err
	})
}

func (s *store) write(ctx context.Context, change func(*sql.Tx) error) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	if err := change(tx); err != nil {
		return errors.Join(err, ctx.Err())
	}
	return tx.Commit()
}

// asJSON is for strings, integers and collections of them, which always encode.
func asJSON(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}
