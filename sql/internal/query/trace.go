package query

import (
	"slices"

	"footnote/sql"
)

// untraceable stands for a definition that could read anything.
func untraceable() []sql.Source { return []sql.Source{{}} }

// TraceView records what a view is made from, given its definition, or nil
// if that is not understood. Each column gets sources of its own unless the
// select list also decides the rows.
func TraceView(view *sql.Table, definition *Query, rules Rules) {
	view.Sources = untraceable()
	if definition == nil {
		return
	}
	r := &resolver{rules: rules, top: definition}
	if _, err := r.query(definition, nil, nil); err != nil {
		return
	}
	for _, t := range r.tables {
		r.read(sql.Source{Schema: t.Schema, Table: t.Name})
	}
	if definition.Entangled || r.itemsNamed || len(r.itemReads) != len(view.Columns) {
		view.Sources = distinct(slices.Concat(r.reads, slices.Concat(r.itemReads...)))
		return
	}
	view.Sources = distinct(r.reads)
	for i, reads := range r.itemReads {
		view.Columns[i].Sources = distinct(reads)
	}
}

// TraceColumn records what a generated column is made from, given a query that
// selects its expression, or nil if that is not understood.
func TraceColumn(generated *sql.Column, definition *Query, rules Rules) {
	generated.Sources = untraceable()
	if definition == nil {
		return
	}
	if usage, err := Resolve(definition, rules); err == nil {
		generated.Sources = usage.Columns
	}
}
