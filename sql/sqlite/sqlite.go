// Package sqlite reads SQLite files. SQLite itself, through its authorizer,
// says what a statement touches.
package sqlite

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"strconv"
	"sync"

	lib "modernc.org/sqlite/lib"

	"footnote/internal/sqlitefile"
	"footnote/sql"
	"footnote/sql/internal/filestate"
	"footnote/sql/internal/refuse"
)

const maxIdle = 2

type engine struct {
	path string
	vfs  string // "" for a file

	mu    sync.Mutex
	idle  []*conn
	state filestate.State // of the files when stamp was taken
	stamp string
	// generation counts changes to the files. A connection from an earlier
	// one may hold a file that has since been replaced.
	generation int
	closed     bool
}

// Open returns an engine for the SQLite file at path. It never writes to it.
func Open(path string) (sql.Engine, error) {
	if _, err := filestate.Of(path); err != nil {
		return nil, err
	}
	return &engine{path: path}, nil
}

func (*engine) Dialect() sql.Dialect { return dialect{} }

func (*engine) Freshness() sql.Freshness { return sql.Freshness{} }

func (e *engine) Stamp(ctx context.Context) (string, error) {
	if e.vfs == memoryVFS {
		return "", nil // it never changes
	}
	state, err := filestate.Of(e.path, e.path+"-wal")
	if err != nil {
		return "", err
	}
	e.mu.Lock()
	stamp, same := e.stamp, state.Same(e.state)
	e.mu.Unlock()
	if same {
		return stamp, nil
	}
	if err := e.dropIdle(); err != nil {
		return "", err
	}
	if err := e.with(ctx, func(c *conn) error { stamp, err = e.hashSchema(c); return err }); err != nil {
		return "", e.unreadable(err)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.state, e.stamp = state, stamp
	return stamp, nil
}

var errOwnFile = errors.New("it is one of Footnote's own files, which questions may not read; point the url at your data")

func (e *engine) hashSchema(c *conn) (string, error) {
	id, err := c.records("PRAGMA application_id")
	if err != nil {
		return "", err
	}
	if id[0].number(0) == sqlitefile.ApplicationID {
		return "", errOwnFile
	}
	hash := sha256.New()
	_, err = c.query("SELECT sql FROM sqlite_schema", func(row []any) bool {
		fmt.Fprintln(hash, row[0])
		return true
	})
	return string(hash.Sum(nil)), err
}

// unreadable says what to do about a file that SQLite cannot read.
func (e *engine) unreadable(err error) error {
	fault, ok := errors.AsType[*failure](err)
	switch {
	case errors.Is(err, errOwnFile) || errors.Is(err, context.Canceled):
		return err
	case ok && fault.code == lib.SQLITE_NOTADB:
		return fmt.Errorf("%s is not a SQLite database; if it is a spreadsheet, its name must end in .csv, .tsv or .xlsx", e.path)
	case ok && fault.code == lib.SQLITE_CORRUPT:
		return fmt.Errorf("%s is damaged or cut short; restore it from a copy", e.path)
	case ok && fault.code == lib.SQLITE_BUSY:
		return fmt.Errorf("%s is locked by a program that is writing to it; try again shortly", e.path)
	}
	return fmt.Errorf("%s: %w; check that the file and its folder can be read", e.path, err)
}

// classify tells a fault in a statement from one in the file.
func (e *engine) classify(err error) error {
	fault, ok := errors.AsType[*failure](err)
	if !ok {
		return err
	}
	switch fault.code {
	case lib.SQLITE_AUTH, lib.SQLITE_READONLY:
		return refuse.Write()
	case lib.SQLITE_ERROR, lib.SQLITE_TOOBIG, lib.SQLITE_MISMATCH, lib.SQLITE_RANGE:
		return refuse.Rejected(fault.message, strconv.Itoa(int(fault.code)))
	}
	return e.unreadable(err)
}

func (e *engine) Run(ctx context.Context, job sql.Job) (columns []string, err error) {
	err = e.with(ctx, func(c *conn) error {
		c.scanIndexes(!job.Restricted)
		columns, err = c.query(job.Statement, job.Emit)
		return err
	})
	return columns, e.classify(err)
}

// Account has nothing to report: the file is opened read-only.
func (*engine) Account(context.Context) (*sql.Account, error) { return &sql.Account{}, nil }

func (e *engine) Close() error {
	e.mu.Lock()
	e.closed = true
	e.mu.Unlock()
	return e.dropIdle()
}

// with lends a connection to use, and interrupts it when ctx ends.
func (e *engine) with(ctx context.Context, use func(*conn) error) error {
	c, generation, err := e.acquire()
	if err != nil {
		return err
	}
	release := c.interruptOn(ctx)
	err = use(c)
	release()

	e.mu.Lock()
	defer e.mu.Unlock()
	if generation == e.generation && len(e.idle) < maxIdle && ctx.Err() == nil {
		e.idle = append(e.idle, c)
		return err
	}
	return errors.Join(err, c.close())
}

func (e *engine) acquire() (c *conn, generation int, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return nil, 0, os.ErrClosed
	}
	if last := len(e.idle) - 1; last >= 0 {
		c, e.idle = e.idle[last], e.idle[:last]
		return c, e.generation, nil
	}
	c, err = connect(e.path, e.vfs)
	return c, e.generation, err
}

func (e *engine) dropIdle() (err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, c := range e.idle {
		err = errors.Join(err, c.close())
	}
	e.idle = nil
	e.generation++
	return err
}
