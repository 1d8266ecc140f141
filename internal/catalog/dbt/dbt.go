// Package dbt reads what a dbt project already says about a warehouse, from the
// manifest.json that dbt writes.
package dbt

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"footnote/internal/textfile"
)

const maxFileSize = 512 << 20

// A Project is the part of a manifest that helps to answer questions.
type Project struct {
	Models        []*Model
	Relationships []Relationship
	Metrics       []Metric
}

// A Model is a table that dbt builds or reads.
type Model struct {
	// ID is dbt's own, and Schema and Name are the database's.
	ID, Schema, Name string
	Description      string
	// Staging is set on sources and on models that only prepare others.
	Staging bool
	// Columns holds descriptions by name.
	Columns map[string]string
	Unique  [][]string
	// Date is the column that metrics are dated by.
	Date string
	// Latest is set where only the last rows count: it names the date, and then
	// the columns for which the last is found apart.
	Latest []string
	// Flows holds the names that are read only by sums over all dates.
	Flows []string
}

// A Relationship says that a column of one model refers to a column of another.
type Relationship struct {
	From, To             *Model
	FromColumn, ToColumn string
}

// manifest holds the fields that are read. Their names have been stable since dbt 1.0.
type manifest struct {
	Metadata struct {
		Version string `json:"dbt_schema_version"`
	}
	Nodes, Sources map[string]node
	SemanticModels map[string]semanticModel `json:"semantic_models"`
	Metrics        map[string]metric
}

type dependencies struct{ Nodes []string }

type node struct {
	Type                                         string `json:"resource_type"`
	Schema, Name, Alias, Identifier, Description string
	FQN                                          []string
	Config                                       struct{ Materialized, Where string }
	Columns                                      map[string]struct {
		Name, Description string
		Constraints       []constraint
	}
	Constraints []constraint
	DependsOn   dependencies `json:"depends_on"`

	// The rest belongs to tests.
	Attached string `json:"attached_node"`
	Column   string `json:"column_name"`
	Test     struct {
		Name string
		// Arguments are whatever a person passed, so their types are not known.
		Arguments map[string]any `json:"kwargs"`
	} `json:"test_metadata"`
}

type constraint struct {
	Type    string
	Columns []string
}

func (c constraint) isUnique() bool { return c.Type == "primary_key" || c.Type == "unique" }

// Load reads the manifest at path.
func Load(path string) (*Project, error) {
	text, err := textfile.Read(path, maxFileSize)
	if err != nil {
		return nil, fmt.Errorf("cannot read dbt's manifest: %w", err)
	}
	var m manifest
	err = json.Unmarshal([]byte(text), &m)
	if version := m.Metadata.Version; !strings.Contains(version, "/manifest/") && (err == nil || version != "") {
		return nil, fmt.Errorf(`%s is not a manifest of dbt; name the target/manifest.json that "dbt parse" writes`, path)
	}
	if err != nil {
		return nil, fmt.Errorf(`%s is damaged or cut short (%w); write it again with "dbt parse"`, path, err)
	}
	r := reader{manifest: m, models: map[string]*Model{}}
	for _, nodes := range []map[string]node{m.Nodes, m.Sources} {
		for _, id := range slices.Sorted(maps.Keys(nodes)) {
			r.addModel(id, nodes[id])
		}
	}
	for _, id := range slices.Sorted(maps.Keys(m.Nodes)) {
		r.addTest(m.Nodes[id])
	}
	r.addSemantics()
	return &r.project, nil
}

type reader struct {
	manifest
	models  map[string]*Model
	project Project
}

var preparing = regexp.MustCompile(`(?i)^(staging|stg|base|intermediate|int)(_|$)`)

func (r *reader) addModel(id string, n node) {
	if !slices.Contains([]string{"model", "seed", "snapshot", "source"}, n.Type) || n.Config.Materialized == "ephemeral" {
		return
	}
	model := &Model{
		ID: id, Schema: unquote(n.Schema), Name: unquote(cmp.Or(n.Alias, n.Identifier, n.Name)), Description: n.Description, Columns: map[string]string{},
		Staging: n.Type == "source" || n.Type == "snapshot" || slices.ContainsFunc(n.FQN[min(1, len(n.FQN)):], preparing.MatchString),
	}
	for _, key := range slices.Sorted(maps.Keys(n.Columns)) {
		column := n.Columns[key]
		name := unquote(cmp.Or(column.Name, key))
		model.Columns[name] = column.Description
		if slices.ContainsFunc(column.Constraints, constraint.isUnique) {
			model.Unique = append(model.Unique, []string{name})
		}
	}
	for _, c := range n.Constraints {
		if c.isUnique() {
			model.Unique = append(model.Unique, c.Columns)
		}
	}
	r.models[id], r.project.Models = model, append(r.project.Models, model)
}

func unquote(name string) string { return strings.Trim(name, "\"`") }

func (r *reader) addTest(n node) {
	parents := n.DependsOn.Nodes
	if n.Type != "test" || len(parents) == 0 {
		return
	}
	text := func(key string) string {
		value, _ := n.Test.Arguments[key].(string)
		return unquote(value)
	}
	// A test on a source is attached to nothing, but names its own table last.
	id, column := cmp.Or(n.Attached, parents[len(parents)-1]), cmp.Or(unquote(n.Column), text("column_name"))
	model := r.models[id]
	switch {
	case model == nil:
	case n.Test.Name == "relationships":
		other := slices.IndexFunc(parents, func(parent string) bool { return parent != id })
		if to := r.models[parents[max(other, 0)]]; to != nil {
			r.project.Relationships = append(r.project.Relationships, Relationship{model, to, column, text("field")})
		}
	case n.Config.Where != "": // unique among some rows only
	case n.Test.Name == "unique":
		model.Unique = append(model.Unique, []string{column})
	case n.Test.Name == "unique_combination_of_columns":
		list, _ := n.Test.Arguments["combination_of_columns"].([]any)
		var key []string
		for _, name := range list {
			key = append(key, unquote(fmt.Sprint(name)))
		}
		model.Unique = append(model.Unique, key)
	}
}
