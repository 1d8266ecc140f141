// Package layers reads the names by which a warehouse tells its finished tables
// from the ones they are made from, and from people's copies.
package layers

import (
	"regexp"
	"strings"

	"footnote/sql"
)

// A Layer says how far a table is meant for answering questions.
type Layer int

// The layers, least trusted first.
const (
	Personal Layer = iota - 2
	Staging
	Plain
	// Dimensional is named as a fact or a dimension, Mart stands in a schema of marts,
	// Modelled is a finished model of dbt, and Preferred is the catalog's choice.
	Dimensional
	Mart
	Modelled
	Preferred
)

var (
	personalSchema = regexp.MustCompile(`^(dbt_.+|(dev|sandbox|scratch|tmp|temp|personal|playground|adhoc|backup)(_.+)?|.+_(dev|sandbox|scratch|tmp))$`)
	sharedSchema   = regexp.MustCompile(`^dbt_(prod|production|marts?|staging|intermediate)(_|$)`)
	stagingSchema  = regexp.MustCompile(`(^|_)(stg|staging|raw|landing|bronze|silver|intermediate|src)(_|$)`)
	martSchema     = regexp.MustCompile(`(^|_)(marts?|analytics|reporting|gold|dwh?)(_|$)`)
	// A staging table may name its source too, as stg_shop__orders does.
	stagingPrefix     = regexp.MustCompile(`(?i)^(?:stg_(?:.+?__)?|(?:int|base)_.+?__)`)
	dimensionalPrefix = regexp.MustCompile(`(?i)^(?:dim|fct|fact|mart|rpt)_`)
	copySuffix        = regexp.MustCompile(`(?i)(?:_(?:bak|bkp|backup|copy|old|tmp|temp|dev|test)(?:_?\d+)*)+$`)
)

// OfSchema judges a schema by its name.
func OfSchema(name string) Layer {
	name = strings.ToLower(name)
	switch {
	case personalSchema.MatchString(name) && !sharedSchema.MatchString(name):
		return Personal
	case stagingSchema.MatchString(name):
		return Staging
	case martSchema.MatchString(name):
		return Mart
	}
	return Plain
}

// Of judges a table by its own name and its schema's.
func Of(table *sql.Table) Layer {
	switch layer := OfSchema(table.Schema); {
	case layer < Plain:
		return layer
	case stagingPrefix.MatchString(table.Name):
		return Staging
	case layer == Plain && dimensionalPrefix.MatchString(table.Name):
		return Dimensional
	default:
		return layer
	}
}

// Subject returns a table's name without its layer: "orders" for fct_orders.
func Subject(name string) string {
	if !strings.Contains(name, "_") {
		return name
	}
	if subject := dimensionalPrefix.ReplaceAllString(stagingPrefix.ReplaceAllString(name, ""), ""); subject != "" {
		return subject
	}
	return name
}

// Original returns the name of which name may be a copy: "orders" for orders_bak.
func Original(name string) string { return copySuffix.ReplaceAllString(name, "") }
