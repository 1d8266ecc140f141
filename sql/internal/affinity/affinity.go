// Package affinity reads SQLite's declared types.
package affinity

import (
	"slices"
	"strings"

	"footnote/sql"
)

// KindOf follows SQLite's rules of affinity, after the dates and booleans that
// it does not know.
func KindOf(declared string) sql.Kind {
	declared = strings.ToUpper(declared)
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(declared, part) })
	}
	switch {
	case has("DATETIME", "TIMESTAMP"):
		return sql.Timestamp
	case has("DATE"):
		return sql.Date
	case has("BOOL"):
		return sql.Boolean
	case has("INT", "YEAR") && !has("POINT", "INTERVAL"):
		return sql.Integer
	case has("CHAR", "CLOB", "TEXT", "STRING"):
		return sql.Text
	case has("REAL", "FLOA", "DOUBLE", "NUM", "DEC", "MONEY"):
		return sql.Decimal
	}
	return sql.Other
}
