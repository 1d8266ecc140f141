package sqlitefile

import (
	"cmp"
	"context"
	"database/sql"
	"sync"
)

// A Committer lets writes that arrive together share one transaction, and so
// one wait for the disk. Each still succeeds or fails by itself.
type Committer struct {
	*sql.DB
	turn chan struct{}

	mu      sync.Mutex
	waiting []*write
}

type write struct {
	ctx    context.Context
	change func(context.Context, *sql.Tx) error
	err    error
	done   chan struct{}
}

// NewCommitter returns db with its ExecContext going through Write.
func NewCommitter(db *sql.DB) *Committer { return &Committer{DB: db, turn: make(chan struct{}, 1)} }

// ExecContext is Write for one statement.
func (c *Committer) ExecContext(ctx context.Context, statement string, args ...any) (result sql.Result, err error) {
	err = c.Write(ctx, func(ctx context.Context, tx *sql.Tx) (err error) {
		result, err = tx.ExecContext(ctx, statement, args...)
		return err
	})
	return result, err
}

// Write returns once change is on disk, or is undone. It cannot be cancelled
// once it has begun, since that would undo the others too.
func (c *Committer) Write(ctx context.Context, change func(context.Context, *sql.Tx) error) error {
	w := &write{ctx: ctx, change: change, done: make(chan struct{})}
	c.mu.Lock()
	c.waiting = append(c.waiting, w)
	c.mu.Unlock()
	select {
	case <-w.done:
	case c.turn <- struct{}{}:
		c.flush()
	}
	return w.err
}

// flush commits whatever is waiting, on behalf of all who wait.
func (c *Committer) flush() {
	defer func() { <-c.turn }()
	c.mu.Lock()
	batch := c.waiting
	c.waiting = nil
	c.mu.Unlock()
	if len(batch) == 0 {
		return
	}
	err := c.commit(batch)
	for _, w := range batch {
		w.err = Explain(cmp.Or(err, w.err))
		close(w.done)
	}
}

func (c *Committer) commit(batch []*write) error {
	ctx := context.Background()
	tx, err := c.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	for _, w := range batch {
		if w.err = w.ctx.Err(); w.err != nil {
			continue
		}
		if _, err := tx.ExecContext(ctx, "SAVEPOINT one"); err != nil {
			return err
		}
		end := "RELEASE one"
		if w.err = w.change(ctx, tx); w.err != nil {
			end = "ROLLBACK TO one; RELEASE one"
		}
		// Some faults, such as a full disk, end the whole transaction.
		if _, err := tx.ExecContext(ctx, end); err != nil {
			return cmp.Or(w.err, err)
		}
	}
	return tx.Commit()
}
