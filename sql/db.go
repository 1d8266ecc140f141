// Package sql is the one guarded path from a statement to a database.
//
// A [DB] wraps an [Engine] from a subpackage. The engine says what a statement
// would touch; the DB judges that against the asker's rights, and only then
// lets it run, under a timeout and caps on rows and bytes.
package sql

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"footnote/internal/access"
)

// MaxConnections is the most connections that an engine needs: one for each
// statement that may run at once, and one to watch the schema.
const MaxConnections = maxRunning + 1

// cancelGrace is how long an engine gets to stop before it is left behind.
const cancelGrace = 700 * time.Millisecond

// Options tune a DB. The zero value is safe.
type Options struct {
	Timeout  time.Duration // for one statement; 10 s if zero
	MaxBytes int           // of one result; 16 MiB if zero
	MaxCost  float64       // of one plan, in the engine's units; no ceiling if zero

	AllowFunctions []string // beyond the engine's list
	DenyFunctions  []string // beats both

	Tables    []access.Pattern // if any, no other table can be read
	Sensitive []access.Pattern // columns to treat as sensitive whatever their name

	Logger *slog.Logger // slog.Default() if nil
}

// A DB is a database that can only be read, and only within a role's rights.
// It is safe for concurrent use.
type DB struct {
	name    string
	engine  Engine
	options Options
	slots   *slots
	watch   *watcher
}

// New puts engine behind the guard. It does not connect.
func New(name string, engine Engine, options Options) *DB {
	options.Timeout = cmp.Or(options.Timeout, 10*time.Second)
	options.MaxBytes = cmp.Or(options.MaxBytes, 16<<20)
	db := &DB{name: name, engine: engine, options: options, slots: newSlots()}
	scanner := newScanner(engine)
	db.watch = newWatcher(engine, options.Timeout, func(tables []*Table, version string) *snapshot {
		snap := newSnapshot(name, options, tables, version, scanner)
		ctx, cancel := context.WithTimeout(db.watch.life, scanBudget)
		defer cancel()
		scanner.scanAll(ctx, snap)
		return snap
	})
	return db
}

// Name is the name by which configuration and answers know db.
func (db *DB) Name() string { return db.name }

// Dialect writes SQL for db.
func (db *DB) Dialect() Dialect { return db.engine.Dialect() }

// Close releases db's connections.
func (db *DB) Close() error {
	db.watch.stop()
	return db.engine.Close()
}

// Schema returns the tables and columns that who may read. It follows changes
// to the database, and returns the same pointer while there are none.
func (db *DB) Schema(ctx context.Context, who access.Principal) (*Schema, error) {
	snap, err := db.watch.current(ctx, db.engine.Freshness().Describe)
	if err != nil {
		return nil, db.unavailable(err)
	}
	return snap.policy(who).visible, nil
}

// Ping reports whether db can be reached at this moment. It does not wait for
// a schema to be read, and the engine bounds how long it takes.
func (db *DB) Ping() error {
	_, err := db.engine.Stamp(db.watch.life)
	return err
}

// Account reports whether db is read with more rights than reading needs.
func (db *DB) Account(ctx context.Context) (*Account, error) {
	account, err := db.engine.Account(ctx)
	return account, db.unavailable(err)
}

// Check gives the guard's verdict on a statement without running it. The cost
// ceiling is not part of it.
func (db *DB) Check(ctx context.Context, who access.Principal, statement string) error {
	_, err := db.RowRules(ctx, who, statement)
	return err
}

// RowRules is [DB.Check], and also returns what the result's RowRules would be.
func (db *DB) RowRules(ctx context.Context, who access.Principal, statement string) (string, error) {
	stop := func(context.Context, Job, []string) (*Result, error) { return &Result{}, nil }
	result, err := db.guard(ctx, who, statement, db.engine.Freshness().Describe, stop)
	if err != nil {
		return "", db.unavailable(err)
	}
	return result.RowRules, nil
}

// Query runs a statement if who may, and returns its first maxRows rows. A
// fault in the statement is a *[QueryError].
func (db *DB) Query(ctx context.Context, who access.Principal, statement string, maxRows int) (*Result, error) {
	return db.QueryWith(ctx, who, statement, QueryOptions{MaxRows: maxRows})
}

// QueryOptions tune one statement.
type QueryOptions struct {
	MaxRows int
	// Sampling marks one of the many statements with which the bot samples
	// values. It is logged at debug level, and judged against a schema as old as
	// [DB.Schema] may return, so it must name its columns.
	Sampling bool
}

// QueryWith is [DB.Query] with options.
func (db *DB) QueryWith(ctx context.Context, who access.Principal, statement string, options QueryOptions) (*Result, error) {
	maxAge, level := db.engine.Freshness().Guard, slog.LevelInfo
	if options.Sampling {
		maxAge, level = db.engine.Freshness().Describe, slog.LevelDebug
	}
	start := time.Now()
	result, err := db.query(ctx, who, statement, max(options.MaxRows, 0), maxAge)
	elapsed := time.Since(start)
	if err == nil {
		result.Elapsed = elapsed
	}
	db.log(ctx, level, who, statement, result, err, elapsed)
	return result, db.unavailable(err)
}

func (db *DB) query(ctx context.Context, who access.Principal, statement string, maxRows int, maxAge time.Duration) (*Result, error) {
	return db.guard(ctx, who, statement, maxAge, func(ctx context.Context, job Job, tables []string) (*Result, error) {
		rows := collector{maxRows: maxRows, room: db.options.MaxBytes}
		job.Emit = rows.add
		columns, err := db.engine.Run(ctx, job)
		if err != nil {
			return nil, err
		}
		return rows.result(columns, tables)
	})
}

// guard judges a statement against a schema no older than maxAge, and passes
// it on if it is allowed, with the IDs of its tables. One timeout covers both.
func (db *DB) guard(ctx context.Context, who access.Principal, statement string, maxAge time.Duration,
	allowed func(context.Context, Job, []string) (*Result, error),
) (*Result, error) {
	if err := checkText(statement); err != nil {
		return nil, err
	}
	snap, err := db.watch.current(ctx, maxAge)
	if err != nil {
		return nil, err
	}
	result, err := db.bounded(ctx, who, func(ctx context.Context) (*Result, error) {
		usage, err := db.engine.Analyze(ctx, snap.schema, statement)
		if err != nil {
			return nil, snap.policy(who).explain(err, usage, statement)
		}
		if err := snap.scanner.scanUsed(ctx, snap, usage.Tables); err != nil {
			return nil, err
		}
		policy := snap.policy(who)
		tables, err := policy.judge(usage)
		if err != nil {
			return nil, err
		}
		filtered, err := filterRows(ctx, db.engine, policy, who.ID, statement, usage)
		if err != nil {
			return nil, err
		}
		result, err := allowed(ctx, Job{Statement: filtered.text, MaxCost: db.options.MaxCost, Restricted: policy.restricted}, tables)
		if err != nil {
			return nil, filtered.explain(ctx, db.engine, err)
		}
		filtered.describe(result)
		return result, nil
	})
	if errors.Is(err, ErrStale) && maxAge > 0 {
		return db.guard(ctx, who, statement, 0, allowed)
	}
	return result, err
}

// bounded does work within db's limits on concurrency and time. It returns on
// time even if the engine does not, and the work then keeps its slot.
func (db *DB) bounded(ctx context.Context, who access.Principal, work func(context.Context) (*Result, error)) (*Result, error) {
	release, err := db.slots.take(ctx, who.ID, 2*db.options.Timeout)
	if err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, db.options.Timeout)
	defer cancel()

	type outcome struct {
		value *Result
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		var out outcome
		defer func() {
			if recover() != nil { // parsers panic on some input
				out.err = &QueryError{Cause: Forbidden, Hint: "The statement could not be understood; write it more simply."}
			}
			release()
			done <- out
		}()
		out.value, out.err = work(limited)
	}()

	select {
	case out := <-done:
		if out.err == nil || limited.Err() == nil {
			return out.value, out.err
		}
	case <-limited.Done():
		select {
		case <-done:
		case <-time.After(cancelGrace):
		}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return nil, &QueryError{Cause: TimedOut, Hint: fmt.Sprintf(
		"The query was stopped after %s; filter it to fewer rows, or check that every join has a condition.", db.options.Timeout)}
}

// unavailable names db in any error that is not about a statement.
func (db *DB) unavailable(err error) error {
	if _, ok := errors.AsType[*QueryError](err); ok || err == nil {
		return err
	}
	return fmt.Errorf("cannot read the database %s: %w", db.name, err)
}

func (db *DB) log(ctx context.Context, level slog.Level, who access.Principal, statement string, result *Result, err error, elapsed time.Duration) {
	attrs := []any{
		"database", db.name, "who", who.ID, "roles", strings.Join(who.Roles(), ","),
		"sql", statement[:min(len(statement), maxStatementBytes)], "elapsed_ms", elapsed.Milliseconds(),
	}
	// Hints are left out because a database's error can quote a value.
	switch fault, ok := errors.AsType[*QueryError](err); {
	case ok:
		attrs = append(attrs, "outcome", string(fault.Cause), "code", fault.Code)
	case err != nil:
		attrs = append(attrs, "outcome", "unavailable", "error", err)
	default:
		attrs = append(attrs, "outcome", "ran", "rows", len(result.Rows))
	}
	cmp.Or(db.options.Logger, slog.Default()).Log(ctx, level, "sql statement", attrs...)
}
