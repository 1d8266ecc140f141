// Package sheet reads CSV, TSV and xlsx files as databases. A file is loaded
// into a private SQLite database, and again whenever it changes.
//
// What a file leaves ambiguous is an error that names the line, the column and
// the fix. Errors never quote a cell, which may be closed to whoever sees them.
package sheet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"footnote/sql"
	"footnote/sql/internal/filestate"
	"footnote/sql/sqlite"
)

// Options settle what a file leaves ambiguous.
type Options struct {
	DateOrder   string   // "dmy" or "mdy"
	DecimalMark string   // "." or ","
	TextColumns []string // kept as they are written
}

type engine struct {
	path    string
	options Options

	// Only Stamp writes these, and queries hold mu while they use loaded.
	mu      sync.RWMutex
	loaded  *copyOnDisk
	state   filestate.State
	problem error // with the file as it was at state
	loads   int
	closed  bool
}

// A copyOnDisk is a file's tables in SQLite.
type copyOnDisk struct {
	sql.Engine
	dir    string
	tables []*table
}

// Open returns an engine for the file at path, which it reads on first use.
func Open(path string, options Options) (sql.Engine, error) {
	if _, err := filestate.Of(path); err != nil {
		return nil, err
	}
	return &engine{path: path, options: options}, nil
}

func (*engine) Dialect() sql.Dialect { return sqlite.Dialect() }

func (*engine) Freshness() sql.Freshness { return sql.Freshness{} }

func (e *engine) Stamp(ctx context.Context) (string, error) {
	state, err := filestate.Of(e.path)
	if err != nil {
		return "", err
	}
	e.mu.RLock()
	same, stamp, problem := state.Same(e.state), strconv.Itoa(e.loads), e.problem
	e.mu.RUnlock()
	if same {
		return stamp, problem
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return "", os.ErrClosed
	}
	if err := e.unload(); err != nil {
		return "", err
	}
	if e.loaded, err = e.load(ctx); err != nil {
		err = fmt.Errorf("%s: %w", filepath.Base(e.path), err)
	}
	e.state, e.problem, e.loads = state, err, e.loads+1
	if _, passing := errors.AsType[*os.PathError](err); passing {
		e.state = filestate.State{} // fixing a permission changes no time
	}
	return strconv.Itoa(e.loads), err
}

func (e *engine) load(ctx context.Context) (*copyOnDisk, error) {
	tables, err := readTables(e.path, e.options)
	if err != nil {
		return nil, err
	}
	loaded := &copyOnDisk{tables: tables}
	if loaded.dir, err = os.MkdirTemp("", "footnote-sheet"); err != nil {
		return nil, err
	}
	path := filepath.Join(loaded.dir, "sheet.sqlite")
	if err = store(ctx, path, tables); err == nil {
		loaded.Engine, err = sqlite.Open(path)
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(loaded.dir))
	}
	return loaded, nil
}

func (e *engine) unload() error {
	loaded := e.loaded
	e.loaded = nil
	if loaded == nil {
		return nil
	}
	return errors.Join(loaded.Close(), os.RemoveAll(loaded.dir))
}

func (e *engine) Close() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.closed = true
	return e.unload()
}

// using lends the current copy, which is not replaced meanwhile.
func using[T any](e *engine, use func(*copyOnDisk) (T, error)) (none T, err error) {
	e.mu.RLock()
	defer e.mu.RUnlock()
	if e.loaded == nil {
		return none, cmp.Or(e.problem, os.ErrClosed)
	}
	return use(e.loaded)
}

func (e *engine) Inspect(ctx context.Context) ([]*sql.Table, error) {
	return using(e, func(loaded *copyOnDisk) ([]*sql.Table, error) {
		described, err := loaded.Inspect(ctx)
		for _, d := range described {
			for _, t := range loaded.tables {
				if t.name == d.Name {
					for i, c := range t.columns {
						d.Columns[i].Comment = c.comment()
					}
				}
			}
		}
		return described, err
	})
}

func (e *engine) Analyze(ctx context.Context, schema *sql.Schema, statement string) (*sql.Usage, error) {
	return using(e, func(loaded *copyOnDisk) (*sql.Usage, error) { return loaded.Analyze(ctx, schema, statement) })
}

func (e *engine) Run(ctx context.Context, job sql.Job) ([]string, error) {
	return using(e, func(loaded *copyOnDisk) ([]string, error) { return loaded.Run(ctx, job) })
}

// Account says which of the file's rows were left out.
func (e *engine) Account(context.Context) (*sql.Account, error) {
	return using(e, func(loaded *copyOnDisk) (*sql.Account, error) {
		account := &sql.Account{}
		for _, t := range loaded.tables {
			for _, note := range t.notes {
				account.Notes = append(account.Notes, t.name+": "+note)
			}
		}
		return account, nil
	})
}
