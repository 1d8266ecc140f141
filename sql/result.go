package sql

import "time"

// A Result is what a query returned.
//
// A value is nil, a bool, an int64, a finite float64, a json.Number (exact
// decimals and integers past int64), a string (also ISO 8601 dates and times,
// and UUIDs), a []byte, a json.RawMessage, or a []any of values.
type Result struct {
	Columns []string
	Rows    [][]any
	// Truncated is set when the query had more to give than the caps allow.
	Truncated bool
	// Tables holds the ID of each table and view that the statement names.
	Tables  []string
	Elapsed time.Duration
	// Warnings name doubts about the rows: how a file was read, or what a server or a row rule hides.
	Warnings []string
	// RowRules is a digest of the row rules that filtered the tables, and empty
	// if none did. Readers for whom it is equal get the same rows.
	RowRules string
}

// A FileError says why a file cannot be read. It names no folder and quotes no
// cell, so it may be shown to the asker.
type FileError struct{ File, Reason string }

func (e *FileError) Error() string { return e.File + ": " + e.Reason }

// A QueryError is a fault in a statement, which another statement may not
// have. Every other error from Query means that the database is unavailable.
type QueryError struct {
	Cause Cause
	// Hint says what is wrong and what to do instead. It is safe to show to
	// the asker and to a model.
	Hint string
	// Code is the database's own code for the error, if it gave one.
	Code string
}

func (e *QueryError) Error() string { return e.Hint }

// Refused reports whether the guard stopped the statement, as opposed to the
// database failing to run it.
func (e *QueryError) Refused() bool { return e.Cause != Invalid && e.Cause != TimedOut }

// A Cause is the reason for a QueryError.
type Cause string

// The reasons why a statement gives no result.
const (
	Writes    Cause = "writes"    // it is not a read
	Closed    Cause = "closed"    // it reads what the asker's role may not
	Forbidden Cause = "forbidden" // the guard does not allow or understand it
	Invalid   Cause = "invalid"   // it is wrong: syntax, a name, a type
	TimedOut  Cause = "timed_out"
)
