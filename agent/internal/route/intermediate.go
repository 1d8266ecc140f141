package route

import (
	"slices"

	"footnote/agent/internal/schema"
)

// These scale a word's strength in a table that is not meant for questions. A
// copy still wins a word that no finished table has.
const (
	inStaging = 0.75
	inCopy    = 0.4
)

// demoteIntermediate weakens the hits in staging tables and copies, unless the
// question names one, which then takes its original's place.
func (c *Candidate) demoteIntermediate(q *question) {
	scales := map[*schema.Table]float64{}
	for _, m := range c.matches {
		for _, h := range m.hits {
			switch table := h.table; {
			case !table.IsIntermediate() || scales[table] > 0:
			case q.mention.Names(table):
				scales[table], scales[table.Original], c.named = 1, inCopy, append(c.named, table)
			case table.Original != nil:
				scales[table] = inCopy
			default:
				scales[table] = inStaging
			}
		}
	}
	if len(scales) == 0 {
		return
	}
	for i := range c.matches {
		m := &c.matches[i]
		var before, after float64
		for j, h := range m.hits {
			if scale, ok := scales[h.table]; ok {
				m.hits[j].strength *= scale
			}
			before, after = max(before, h.strength), max(after, m.hits[j].strength)
		}
		m.discount = before - after
	}
}

// isFallback reports whether a table is worth showing only for a word that no other has.
func (c *Candidate) isFallback(table *schema.Table) bool {
	return table.IsIntermediate() && !slices.Contains(c.named, table)
}
