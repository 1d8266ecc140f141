package answer

import (
	"fmt"
	"strings"
)

// The kinds of definition.
const (
	TermDefinition   = "term"
	MetricDefinition = "metric"
	FilterDefinition = "filter"
)

// A Definition is a term, metric or standing filter that someone taught.
type Definition struct {
	// Kind is "term", "metric" or "filter".
	Kind     string `json:"kind"`
	Database string `json:"database"`
	// Name is empty for a filter. Meaning is in plain words.
	Name    string `json:"name,omitempty"`
	Meaning string `json:"meaning"`
	// Table is the one whose rows it is about.
	Table string `json:"table,omitempty"`
	// SQL is a metric's aggregate. Condition is true of the rows that a metric or
	// a filter keeps. Both write columns as table.column.
	SQL       string `json:"sql,omitempty"`
	Condition string `json:"condition,omitempty"`
	// Author is what people call whoever taught it.
	Author string `json:"author,omitempty"`
}

// Subject names what d defines. A table may have many filters.
func (d Definition) Subject() string {
	if d.Kind == FilterDefinition {
		return "a filter on " + d.Table + ": " + d.Condition
	}
	return "“" + d.Name + "”"
}

// String states d in a sentence.
func (d Definition) String() string {
	meaning := strings.TrimRight(d.Meaning, ". ")
	switch {
	case d.Kind == FilterDefinition:
		return fmt.Sprintf("Questions about %s keep only rows where %s (%s).", d.Table, d.Condition, meaning)
	case d.Kind == MetricDefinition && d.Condition != "":
		return fmt.Sprintf("The metric “%s” is %s where %s (%s).", d.Name, d.SQL, d.Condition, meaning)
	case d.Kind == MetricDefinition:
		return fmt.Sprintf("The metric “%s” is %s (%s).", d.Name, d.SQL, meaning)
	}
	return fmt.Sprintf("“%s” means: %s.", d.Name, meaning)
}
