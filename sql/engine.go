package sql

import (
	"context"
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
	// Inspect lists the tables and views that the account can read.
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
}

// A Job is a statement to run.
type Job struct {
	Statement string
	// MaxRows is the most rows that Emit will take.
	MaxRows int
	// MaxCost is the ceiling on the planner's estimate; zero means none.
	MaxCost float64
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
