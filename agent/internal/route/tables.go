package route

import (
	"cmp"
	"math"
	"slices"

	"footnote/agent/internal/schema"
	"footnote/agent/internal/xslices"
)

// Tables returns the tables to show a model, best first: those that account for
// the question's words, those that join them, and then the likeliest others,
// up to room in all. The ones that are needed may exceed room, up to twice.
func (c *Candidate) Tables(room int) []*schema.Table {
	scores := c.tableScores()
	ranked := slices.SortedStableFunc(slices.Values(c.DB.Tables), func(a, b *schema.Table) int { return cmp.Compare(scores[b], scores[a]) })
	covered := c.cover(ranked)
	ranked = slices.DeleteFunc(ranked, func(t *schema.Table) bool {
		return c.isFallback(t) && (t.Original != nil || len(covered) > 0 && !covered[0].IsIntermediate())
	})
	chosen := Connect(covered)
	for _, metric := range c.metrics {
		for _, column := range metric.Columns {
			chosen = Connect(xslices.AppendMissing(chosen, column.Table))
		}
	}
	// Two tables may be linked in several ways, and words seldom say which.
	for _, table := range ranked {
		if links(table, covered) {
			chosen = xslices.AppendMissing(chosen, table)
		}
	}
	// A table beside a chosen one may hold what an unknown word means.
	const besideChosen = 0.25
	for _, table := range chosen {
		for _, neighbour := range table.Neighbours() {
			scores[neighbour] += besideChosen
		}
	}
	slices.SortStableFunc(ranked, func(a, b *schema.Table) int { return cmp.Compare(scores[b], scores[a]) })
	for _, table := range ranked {
		if len(chosen) < room && (scores[table] > 0 || len(c.Found) == 0 || len(c.Missing) > 0) {
			chosen = xslices.AppendMissing(chosen, table)
		}
	}
	return chosen[:min(len(chosen), 2*room)]
}

// links reports whether table refers to at least two of others.
func links(table *schema.Table, others []*schema.Table) bool {
	var parents []*schema.Table
	for _, join := range table.Parents {
		if slices.Contains(others, join.Parent()) {
			parents = xslices.AppendMissing(parents, join.Parent())
		}
	}
	return len(parents) > 1
}

// tableScores shares each word among the tables that have it.
func (c *Candidate) tableScores() map[*schema.Table]float64 {
	scores := map[*schema.Table]float64{}
	for _, m := range c.matches {
		for _, hit := range m.hits {
			scores[hit.table] += m.worth * hit.strength * hit.strength / math.Sqrt(float64(len(m.hits)))
		}
	}
	return scores
}

// cover takes, for each word, the best-ranked of the tables that match it best.
func (c *Candidate) cover(ranked []*schema.Table) (chosen []*schema.Table) {
	for _, table := range ranked {
		for _, m := range c.matches {
			if m.worth > worthOfOperator && m.isBestIn(table) && !slices.ContainsFunc(chosen, m.isBestIn) {
				chosen = append(chosen, table)
			}
		}
	}
	return chosen
}

// Connect returns tables with those that lie on the shortest joins between them.
func Connect(tables []*schema.Table) (connected []*schema.Table) {
	for _, table := range tables {
		connected = xslices.AppendMissing(connected, pathTo(connected, table)...)
	}
	return connected
}

// pathTo returns start and the tables between it and the nearest of goals.
func pathTo(goals []*schema.Table, start *schema.Table) []*schema.Table {
	const longest = 4
	paths := map[*schema.Table][]*schema.Table{start: {start}}
	for queue := []*schema.Table{start}; len(queue) > 0 && len(goals) > 0; queue = queue[1:] {
		path := paths[queue[0]]
		if slices.Contains(goals, queue[0]) {
			return path
		}
		for _, next := range queue[0].Neighbours() {
			if paths[next] == nil && len(path) <= longest {
				paths[next], queue = xslices.Append(path, next), append(queue, next)
			}
		}
	}
	return paths[start]
}

// Suggest adds another signal's evidence for a table, from 0 to 1, as if it
// were one more word of the question.
func (c *Candidate) Suggest(table *schema.Table, strength float64) {
	m := match{worth: 1}
	m.add(table, strength)
	c.matches = append(c.matches, m)
}

// Likeliest returns up to n tables, whether or not the question names them.
func (c *Candidate) Likeliest(n int) []*schema.Table {
	tables := c.Tables(n)
	for _, table := range c.DB.Tables {
		if len(tables) < n && (!c.isFallback(table) || len(tables) == 0 && table.Original == nil) {
			tables = xslices.AppendMissing(tables, table)
		}
	}
	return tables[:min(n, len(tables))]
}
