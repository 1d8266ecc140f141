package schema

import (
	"slices"
	"strings"

	"footnote/agent/internal/english"
	"footnote/agent/internal/layers"
	"footnote/sql"
)

func (b builder) layer(table *sql.Table) layers.Layer {
	layer, model := layers.Of(table), b.models[table.ID()]
	switch {
	case b.from.Catalog.Schemas.Prefers(table.Schema):
		return layers.Preferred
	case model != nil && model.Staging:
		return layers.Staging
	case model != nil && layer != layers.Staging:
		return layers.Modelled
	case len(b.models)+len(b.from.Catalog.Schemas.Preferred) > 0 && !b.modelled[table.Schema] && table.Schema != "":
		return min(layer, layers.Staging)
	}
	return layer
}

// findCopies points each table to the most trusted one on the same subject.
func (b builder) findCopies() {
	subject := func(t *Table) string {
		name := layers.Subject(t.Name)
		if t.Layer < layers.Modelled && strings.Contains(name, "_") {
			name = layers.Original(name)
		}
		return strings.Join(b.namer.name(name).Stems, " ")
	}
	// A backup is trusted a little less than its original.
	trust := func(t *Table) int {
		if subject(t) != strings.Join(t.Names[0].Stems, " ") {
			return 2*int(min(t.Layer, layers.Plain)) - 1
		}
		return 2 * int(t.Layer)
	}
	best := map[string]*Table{}
	for _, table := range b.Tables {
		if rival := best[subject(table)]; rival == nil || trust(table) > trust(rival) {
			best[subject(table)] = table
		}
	}
	for _, table := range b.Tables {
		if original := best[subject(table)]; original != table && trust(original) > trust(table) {
			table.Original = original
		}
	}
}

// IsIntermediate reports whether t is a copy, or a step on the way to other tables.
func (t *Table) IsIntermediate() bool { return t.Original != nil || t.Layer < layers.Plain }

// A Mention tells which tables a question asks for by their exact names.
type Mention struct{ text string }

// Mentions prepares to look for names in a question.
func Mentions(question string) Mention {
	return Mention{english.Spaced(english.Fields(question))}
}

func (m Mention) has(name string) bool {
	return name != "" && strings.Contains(m.text, english.Spaced(english.Fields(name)))
}

// Names reports whether the question points at t, and not only at its subject:
// by its schema, or by a name such as stg_orders.
func (m Mention) Names(t *Table) bool {
	distinctive := layers.Original(layers.Subject(t.Name)) != t.Name && (t.Original == nil || !strings.EqualFold(t.Name, t.Original.Name))
	return m.has(t.Schema+" "+t.Name) && t.Schema != "" || distinctive && m.has(t.Name) && t.Layer != layers.Personal ||
		t.Qualify && slices.ContainsFunc([]string{"in " + t.Schema, t.Schema + " schema", "schema " + t.Schema}, m.has)
}
