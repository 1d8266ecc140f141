package sql

import (
	"context"
	"errors"
	"time"
)

// An Engine speaks to one kind of database on behalf of a [DB], which alone
// decides what may run. Engines connect when first used, and are safe for
// concurrent use. A fault in a statement is a *[QueryError].
type Engine interface {
	Dialect() Dialect
	// Stamp returns a value that changes whenever the schema does. It is cheap.
	Stamp(ctx context.Context) (string, error)
	// Freshness says for how long a stamp may stand for the schema.
	Freshness() Freshness
	// Inspect lists the tables and views, with what they are made from.
	Inspect(ctx context.Context) ([]*Table, error)
	// Analyze reports what a statement uses, without running it, and refuses
	// anything but one plain read. When a name does not resolve, it returns
	// the tables in reach along with the error.
	Analyze(ctx context.Context, schema *Schema, statement string) (*Usage, error)
	// Run runs a statement that Analyze accepted, until ctx ends or the job
	// wants no more rows, and leaves nothing running on the server.
	Run(ctx context.Context, job Job) (columns []string, err error)
	// Account reports what the connection may do beyond reading.
	Account(ctx context.Context) (*Account, error)
	Close() error
}

// ErrStale is returned by [Engine.Analyze] when it finds that the schema it was
// given is out of date. It is then asked once more, with a new one.
var ErrStale = errors.New("its tables are changing; try again shortly")

// Freshness is how old a stamp may be, by what the schema is needed for.
type Freshness struct {
	Describe, Guard time.Duration
}

// Usage is everything that a statement touches, in any clause.
type Usage struct {
	Tables  []*Table
	Columns []Source
	// Functions maps each function's name, in lower case, to whether it is on
	// the engine's list of harmless ones.
	Functions map[string]bool
	// Warnings name doubts about the rows: how a file was read, or what a server hides.
	Warnings []string
}

// A Job is a statement to run.
type Job struct {
	Statement string
	// MaxCost is the ceiling on the planner's estimate; zero means none.
	MaxCost float64
	// Restricted is set when something in the database is closed to the asker.
	Restricted bool
	// Emit keeps a row, and reports whether it wants another.
	Emit func(row []any) bool
}

// An Account describes the rights under which a database is read.
type Account struct {
	// Excess lists what the account can do that reading does not need.
	Excess []string
	// Grants are the statements that set up an account which can only read.
	Grants []string
	// Notes are other things that an administrator should know.
	Notes []string
}
