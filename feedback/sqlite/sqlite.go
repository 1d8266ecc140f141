// Package sqlite keeps the answer log in one SQLite file.
package sqlite

import (
	"bytes"
	"context"
	"database/sql"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	driver "modernc.org/sqlite"
	lib "modernc.org/sqlite/lib"

	"footnote/agent"
	"footnote/feedback"
	"footnote/internal/sqlitefile"
)

//go:embed migrations
var migrations embed.FS

type store struct{ db *sql.DB }

// Open opens or creates the answer log at path.
func Open(ctx context.Context, path string) (feedback.Store, error) {
	db, err := sqlitefile.Open(ctx, path, migrations)
	if err != nil {
		return nil, err
	}
	// Writers queue here in turn; inside SQLite they would sleep and poll.
	db.SetMaxOpenConns(1)
	return store{db}, nil
}

func (s store) Close() error { return s.db.Close() }

func (s store) Save(ctx context.Context, e feedback.Entry) error {
	a := e.Answer
	if a.ID == "" {
		return errors.New("cannot log an answer that has no id")
	}
	answer, err := json.Marshal(a)
	if err != nil {
		return fmt.Errorf("log answer %s: %w", a.ID, err)
	}
	roles, err := json.Marshal(e.Roles)
	if err != nil {
		return fmt.Errorf("log answer %s: %w", a.ID, err)
	}
	return s.write(ctx, "log answer", `
		INSERT INTO answers (id, at, asker, roles, private, asked, database,
			outcome, route, input_tokens, output_tokens, cost_usd, answer)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT DO NOTHING`,
		a.ID, micros(e.At), e.Asker, string(roles), e.Private, e.Asked, e.Database,
		a.Outcome, a.Route, a.Usage.InputTokens, a.Usage.OutputTokens, a.Usage.CostUSD, string(answer))
}

func (s store) Entry(ctx context.Context, id agent.AnswerID) (feedback.Entry, error) {
	var (
		e             feedback.Entry
		at            int64
		roles, answer []byte
	)
	err := s.db.QueryRowContext(ctx,
		`SELECT at, asker, roles, private, asked, database, answer FROM answers WHERE id = ?`, id,
	).Scan(&at, &e.Asker, &roles, &e.Private, &e.Asked, &e.Database, &answer)
	if err != nil {
		return e, explain("read answer", err)
	}
	e.At = time.UnixMicro(at).UTC()
	decoder := json.NewDecoder(bytes.NewReader(answer))
	decoder.UseNumber()
	return e, explain("read answer", errors.Join(json.Unmarshal(roles, &e.Roles), decoder.Decode(&e.Answer)))
}

func (s store) Link(ctx context.Context, message string, id agent.AnswerID) error {
	return s.write(ctx, "link message", `INSERT OR REPLACE INTO messages (message, answer_id) VALUES (?, ?)`, message, id)
}

func (s store) Linked(ctx context.Context, message string) (agent.AnswerID, error) {
	var id agent.AnswerID
	err := s.db.QueryRowContext(ctx, `SELECT answer_id FROM messages WHERE message = ?`, message).Scan(&id)
	return id, explain("find answer", err)
}

func (s store) Rate(ctx context.Context, v feedback.Vote) error {
	return s.write(ctx, "store rating", `
		INSERT INTO votes (answer_id, person, via, rating, comment, withdrawn, at)
		VALUES (?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT DO UPDATE
		SET rating = excluded.rating, comment = excluded.comment, withdrawn = excluded.withdrawn, at = excluded.at
		WHERE excluded.at >= at`,
		v.Answer, v.Person, v.Via, v.Rating, v.Comment, v.Withdrawn, micros(v.At))
}

func (s store) Ratings(ctx context.Context, id agent.AnswerID) ([]feedback.Vote, error) {
	rows, err := s.db.QueryContext(ctx,
		`SELECT person, via, rating, comment, at FROM ratings WHERE answer_id = ? ORDER BY at, person`, id)
	if err != nil {
		return nil, explain("read ratings", err)
	}
	defer rows.Close()
	var votes []feedback.Vote
	for rows.Next() {
		v := feedback.Vote{Answer: id}
		var at int64
		if err := rows.Scan(&v.Person, &v.Via, &v.Rating, &v.Comment, &at); err != nil {
			return nil, explain("read ratings", err)
		}
		v.At = time.UnixMicro(at).UTC()
		votes = append(votes, v)
	}
	return votes, explain("read ratings", rows.Err())
}

func (s store) write(ctx context.Context, doing, statement string, args ...any) error {
	_, err := s.db.ExecContext(ctx, statement, args...)
	return explain(doing, err)
}

func explain(doing string, err error) error {
	var fault *driver.Error
	switch {
	case err == nil:
		return nil
	case errors.Is(err, sql.ErrNoRows),
		errors.As(err, &fault) && fault.Code() == lib.SQLITE_CONSTRAINT_FOREIGNKEY:
		return feedback.ErrNotFound
	}
	return fmt.Errorf("%s: %w", doing, err)
}

// micros takes the zero time to mean now.
func micros(t time.Time) int64 {
	if t.IsZero() {
		t = time.Now()
	}
	return t.UnixMicro()
}
