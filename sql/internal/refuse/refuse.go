// Package refuse words the refusals that every engine shares, so that a model
// gets the same hint for the same mistake in any dialect.
package refuse

import (
	"fmt"
	"strings"

	"footnote/sql"
)

// MaxNesting is how deep parentheses and subqueries may go.
const MaxNesting = 100

// Write refuses a statement that would change something.
func Write() error {
	return &sql.QueryError{Cause: sql.Writes, Hint: "Only reading is allowed, and this statement would change the database."}
}

// Several refuses more than one statement.
func Several() error {
	return Forbidden("Only one statement may run at a time; write a single SELECT.")
}

// NotSelect refuses a statement that neither writes nor is a query.
func NotSelect() error {
	return Forbidden("Only SELECT may run, on the tables and columns that were listed.")
}

// Empty refuses text that holds only comments and semicolons.
func Empty() error { return Invalid("The statement is empty; write one SELECT.") }

// Catalog refuses a system table.
func Catalog(name string) error {
	return Forbidden("%s belongs to the system and cannot be read; use the tables that were listed.", name)
}

// Lock refuses FOR UPDATE and similar clauses.
func Lock() error { return Forbidden("Rows cannot be locked; remove the FOR UPDATE or SHARE clause.") }

// Parameter refuses a placeholder or variable.
func Parameter() error {
	return Forbidden("Parameters and variables are not allowed; write the value itself.")
}

// TooDeep refuses a statement past the limit on nesting.
func TooDeep() error {
	return Forbidden("The statement is nested too deeply; flatten it, with WITH or IN (...) for example.")
}

// Forbidden refuses what the guard does not allow or understand.
func Forbidden(format string, args ...any) error {
	return &sql.QueryError{Cause: sql.Forbidden, Hint: fmt.Sprintf(format, args...)}
}

// Invalid reports a mistake in a statement.
func Invalid(format string, args ...any) error {
	return &sql.QueryError{Cause: sql.Invalid, Hint: fmt.Sprintf(format, args...)}
}

// Rejected passes on a database's own complaint, with its code.
func Rejected(message, code string) error {
	const longest = 400
	if len(message) > longest {
		message = strings.ToValidUTF8(message[:longest], "") + "..."
	}
	return &sql.QueryError{Cause: sql.Invalid, Code: code, Hint: "The database rejected the statement: " + strings.TrimSuffix(message, ".") + "."}
}

// TooCostly refuses a plan above the cost ceiling. It keeps the estimate to
// itself, because statistics on closed columns shape it.
func TooCostly() error {
	return Forbidden("The query would cost more than guard.max_cost allows; filter it to fewer rows, or check that every join has a condition.")
}
