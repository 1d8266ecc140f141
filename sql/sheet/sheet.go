// Package sheet reads CSV, TSV, xlsx and Parquet files, or a folder of them, as
// a database. They are streamed into a SQLite file, which is kept until they change.
//
// What a file leaves in doubt becomes a warning on each result that it touches.
// Warnings and errors name the line, the column and the fix. They never quote a
// cell, which may be closed to whoever sees them.
package sheet

import (
	"cmp"
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"footnote/sql"
	"footnote/sql/sqlite"
)

// Options settle what a file leaves ambiguous, and say where its copy is kept.
type Options struct {
	DateOrder   string   // "dmy" or "mdy"
	DecimalMark string   // "." or ","
	TextColumns []string // kept as they are written
	Encoding    string   // such as "windows-1250"
	// Location is the zone to which times that carry one are converted; UTC if nil.
	Location *time.Location
	// CacheDir keeps the copy between runs. Without it, a temporary folder
	// keeps the copy until Close.
	CacheDir string
}

type engine struct {
	path    string
	options Options
	cache   *cache

	// Only Stamp writes these, and queries hold mu while they use loaded.
	mu      sync.RWMutex
	loaded  *loaded
	version string
	problem error // with the files as they were at version
	closed  bool
}

// Open returns an engine for the file or folder at path, which it reads on first use.
func Open(path string, options Options) (sql.Engine, error) {
	if _, err := list(path); err != nil {
		return nil, err
	}
	options.Location = cmp.Or(options.Location, time.UTC)
	return &engine{path: path, options: options, cache: newCache(path, options)}, nil
}

func (*engine) Dialect() sql.Dialect { return sqlite.Dialect() }

func (*engine) Freshness() sql.Freshness { return sql.Freshness{} }

func (e *engine) Stamp(ctx context.Context) (string, error) {
	files, err := list(e.path)
	if err != nil {
		return "", publicError(e.path, err)
	}
	e.mu.RLock()
	current, problem := e.isCurrent(files), e.problem
	e.mu.RUnlock()
	if current {
		return files.version, problem
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return "", os.ErrClosed
	}
	if e.isCurrent(files) { // another caller has just loaded it
		return files.version, e.problem
	}
	if err := e.unload(); err != nil {
		return "", err
	}
	e.loaded, e.version, err = e.load(ctx)
	e.problem = publicError(e.path, err)
	return e.version, e.problem
}

func (e *engine) isCurrent(files listing) bool {
	return files.version == e.version && (e.loaded == nil || e.cache.has(e.version))
}

// load returns no version with an error that may pass while the files stay as they are.
func (e *engine) load(ctx context.Context) (*loaded, string, error) {
	files, err := listSettled(ctx, e.path)
	if err != nil {
		return nil, "", err
	}
	if kept, err := e.cache.open(files.version); err == nil {
		return kept, files.version, nil
	}
	err = e.cache.build(files.version, func(database string) ([]*table, error) {
		tables, err := convert(ctx, files, database, e.options)
		if after, _ := list(e.path); after.version != files.version {
			return nil, errBeingWritten
		}
		return tables, err
	})
	if isPassing(err) {
		return nil, "", err
	}
	if err != nil {
		return nil, files.version, err
	}
	built, err := e.cache.open(files.version)
	if err != nil {
		return nil, "", err
	}
	return built, files.version, nil
}

func (e *engine) unload() error {
	old := e.loaded
	e.loaded = nil
	if old == nil {
		return nil
	}
	return old.Close()
}

func (e *engine) Close() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.closed = true
	return errors.Join(e.unload(), e.cache.close())
}

// using lends the current copy, which is not replaced meanwhile.
func using[T any](e *engine, use func(*loaded) (T, error)) (none T, err error) {
	e.mu.RLock()
	defer e.mu.RUnlock()
	if e.loaded == nil {
		return none, cmp.Or(e.problem, os.ErrClosed)
	}
	return use(e.loaded)
}

func (e *engine) Inspect(ctx context.Context) ([]*sql.Table, error) {
	return using(e, func(l *loaded) ([]*sql.Table, error) { return l.Inspect(ctx) })
}

func (e *engine) Analyze(ctx context.Context, schema *sql.Schema, statement string) (*sql.Usage, error) {
	return using(e, func(l *loaded) (*sql.Usage, error) { return l.Analyze(ctx, schema, statement) })
}

func (e *engine) Run(ctx context.Context, job sql.Job) ([]string, error) {
	return using(e, func(l *loaded) ([]string, error) { return l.Run(ctx, job) })
}

func (e *engine) Account(ctx context.Context) (*sql.Account, error) {
	return using(e, func(l *loaded) (*sql.Account, error) { return l.Account(ctx) })
}
