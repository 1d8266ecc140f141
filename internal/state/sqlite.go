package state

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"time"

	"footnote/internal/sqlitefile"
)

//go:embed migrations
var migrations embed.FS

type embedded struct {
	db      *sqlitefile.Committer
	options Options
	// changed wakes Take at once for this process's own writes.
	changed chan struct{}
}

// OpenFile opens or creates the embedded state at path.
func OpenFile(ctx context.Context, path string, options Options) (Store, error) {
	db, err := sqlitefile.Open(ctx, path, migrations)
	if err != nil {
		return nil, err
	}
	// Writers queue here in turn; inside SQLite they would sleep and poll.
	db.SetMaxOpenConns(1)
	return &embedded{db: sqlitefile.NewCommitter(db), options: options, changed: make(chan struct{}, 1)}, nil
}

func (s *embedded) Ping(ctx context.Context) error { return s.db.PingContext(ctx) }
func (s *embedded) Close() error                   { return s.db.Close() }
func (s *embedded) Risks(context.Context) []string { return nil }

func in(d time.Duration) int64 { return time.Now().Add(d).UnixMilli() }

func (s *embedded) Get(ctx context.Context, key string) (value []byte, err error) {
	err = s.db.QueryRowContext(ctx, `SELECT value FROM memory WHERE key = ? AND expires > ?`, "value:"+key, in(0)).Scan(&value)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return value, err
}

func (s *embedded) Set(ctx context.Context, key string, value []byte, keep time.Duration) error {
	if err := checkSize(value); err != nil {
		return err
	}
	return s.remember(ctx, func(ctx context.Context, tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `INSERT OR REPLACE INTO memory VALUES (?, ?, ?)`, "value:"+key, value, in(keep))
		return err
	})
}

func (s *embedded) Delete(ctx context.Context, key string) error {
	_, err := s.db.ExecContext(ctx, `DELETE FROM memory WHERE key = ?`, "value:"+key)
	return err
}

func (s *embedded) Count(ctx context.Context, key string, n int64, window time.Duration) (total int64, left time.Duration, err error) {
	var expires int64
	err = s.remember(ctx, func(ctx context.Context, tx *sql.Tx) error {
		return tx.QueryRowContext(ctx, `
			INSERT INTO memory VALUES (?1, ?2, ?3)
			ON CONFLICT DO UPDATE SET value = iif(expires > ?4, value + ?2, ?2), expires = iif(expires > ?4, expires, ?3)
			RETURNING value, expires`, "count:"+key, n, in(window), in(0),
		).Scan(&total, &expires)
	})
	return total, time.Until(time.UnixMilli(expires)), err
}

func (s *embedded) SetField(ctx context.Context, key, field string, value []byte, keep time.Duration) error {
	if value == nil {
		return s.Delete(ctx, key+"\t"+field)
	}
	return s.Set(ctx, key+"\t"+field, value, keep)
}

func (s *embedded) Fields(ctx context.Context, key string) (map[string]string, error) {
	rows, err := s.db.QueryContext(ctx, `
		SELECT substr(key, length(?1) + 2), value FROM memory WHERE key > ?1 || char(9) AND key < ?1 || char(10) AND expires > ?2`,
		"value:"+key, in(0))
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	fields := map[string]string{}
	for rows.Next() {
		var field, value string
		if err := rows.Scan(&field, &value); err != nil {
			return nil, err
		}
		fields[field] = value
	}
	return fields, rows.Err()
}

func (s *embedded) Hold(ctx context.Context, key, holder string, lease time.Duration) (bool, error) {
	return changes(s.db.ExecContext(ctx, `
		INSERT INTO memory VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET value = ?2, expires = ?3 WHERE value = ?2 OR expires <= ?4`,
		"lock:"+key, holder, in(lease), in(0)))
}

// remember runs a write that adds to memory. Each one clears out more expired
// rows than it can add, so the file needs no sweeper.
func (s *embedded) remember(ctx context.Context, write func(context.Context, *sql.Tx) error) error {
	return s.db.Write(ctx, func(ctx context.Context, tx *sql.Tx) error {
		const sweep = `DELETE FROM memory WHERE rowid IN (SELECT rowid FROM memory WHERE expires <= ? LIMIT 32)`
		if _, err := tx.ExecContext(ctx, sweep, in(0)); err != nil {
			return err
		}
		return write(ctx, tx)
	})
}

func (s *embedded) Put(ctx context.Context, item Item) error {
	if err := checkSize(item.Body); err != nil {
		return err
	}
	defer s.wake()
	return s.remember(ctx, func(ctx context.Context, tx *sql.Tx) error {
		fresh, err := changes(tx.ExecContext(ctx, `
			INSERT INTO memory VALUES (?1, 1, ?2) ON CONFLICT DO UPDATE SET expires = ?2 WHERE expires <= ?3`,
			"seen:"+item.ID, in(Remembered), in(0)))
		if err != nil || !fresh {
			return err
		}
		saved, err := changes(tx.ExecContext(ctx, `
			INSERT INTO inbox (lane, person, body) SELECT ?, ?, ? WHERE (SELECT count(*) FROM inbox) < ?`,
			item.Lane, item.Person, item.Body, s.options.roomFor(item)))
		if err == nil && !saved {
			return ErrFull
		}
		return err
	})
}

func (s *embedded) Take(ctx context.Context) (Claim, error) {
	for {
		var claim Claim
		err := s.db.Write(ctx, func(ctx context.Context, tx *sql.Tx) error {
			return tx.QueryRowContext(ctx, `
				UPDATE inbox SET attempts = attempts + 1, leased_until = ?1
				WHERE seq = (
					SELECT seq FROM inbox AS item
					WHERE leased_until <= ?2
					  AND (attempts > 0 OR person NOT IN (
						SELECT person FROM inbox WHERE attempts > 0 GROUP BY person HAVING count(*) >= ?3))
					  AND seq = (SELECT min(seq) FROM inbox WHERE lane = item.lane)
					ORDER BY seq LIMIT 1)
				RETURNING seq, attempts, body`, in(s.options.Lease), in(0), s.options.Share,
			).Scan(&claim.handle, &claim.Attempt, &claim.Body)
		})
		if !errors.Is(err, sql.ErrNoRows) {
			s.wake() // there may be more, for another who waits
			return claim, err
		}
		select {
		case <-ctx.Done():
			return Claim{}, ctx.Err()
		case <-s.changed:
		case <-time.After(pollEvery):
		}
	}
}

func (s *embedded) Renew(ctx context.Context, claim Claim) error {
	return held(changes(s.db.ExecContext(ctx,
		`UPDATE inbox SET leased_until = ? WHERE seq = ? AND attempts = ?`, in(s.options.Lease), claim.handle, claim.Attempt)))
}

func (s *embedded) Finish(ctx context.Context, claim Claim) error {
	defer s.wake()
	return held(changes(s.db.ExecContext(ctx, `DELETE FROM inbox WHERE seq = ? AND attempts = ?`, claim.handle, claim.Attempt)))
}

func (s *embedded) wake() {
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

// changes reports whether a statement changed any row.
func changes(result sql.Result, err error) (bool, error) {
	if err != nil {
		return false, err
	}
	n, err := result.RowsAffected()
	return n > 0, err
}

// held returns ErrLost unless the claim was still held.
func held(stood bool, err error) error {
	if err == nil && !stood {
		return ErrLost
	}
	return err
}
