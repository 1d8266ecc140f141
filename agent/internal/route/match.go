package route

import (
	"slices"

	"footnote/agent/internal/schema"
)

// A match is how a database accounts for one term.
type match struct {
	// worth is the term's own, and weight is worth scaled by rarity.
	worth, weight float64
	strength      float64
	// discount is what the best hit lost by being in an unfinished table.
	discount float64
	// hits is a list because thousands of short ones are made for each question.
	hits []hit
}

type hit struct {
	table    *schema.Table
	strength float64
}

func (m *match) add(table *schema.Table, strength float64) {
	m.strength = max(m.strength, strength)
	if table == nil {
		return
	}
	for i := len(m.hits) - 1; i >= 0; i-- {
		if m.hits[i].table == table {
			m.hits[i].strength = max(m.hits[i].strength, strength)
			return
		}
	}
	m.hits = append(m.hits, hit{table, strength})
}

// isBestIn reports whether table matches about as well as any.
func (m *match) isBestIn(table *schema.Table) bool {
	const nearly = 0.95
	return slices.ContainsFunc(m.hits, func(h hit) bool { return h.table == table && h.strength >= nearly*(m.strength-m.discount) })
}
