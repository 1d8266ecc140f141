package values

import (
	"context"
	"log/slog"
	"slices"
	"sync"

	"footnote/internal/access"
	"footnote/sql"
)

// A FilteredCache serves readers who have row rules. The shared sample may hold
// rows that are hidden from them, so it samples the filtered tables again, as
// they see them. It keeps nothing on disk.
type FilteredCache struct {
	own *Cache

	mu sync.Mutex
	// merged is made from these.
	from   filteredInputs
	merged *Index
}

type filteredInputs struct {
	shared, own *Index
	visible     *sql.Schema
}

// NewFilteredCache returns a cache for those who have who's rights.
func NewFilteredCache(db *sql.DB, who access.Principal, log *slog.Logger) *FilteredCache {
	// Sampling should not use up the first asker's share of the database, but a
	// personal rule needs their ID.
	anyone := who
	anyone.ID = sampler.ID
	if anyone.Rights() == who.Rights() {
		who = anyone
	}
	return &FilteredCache{own: &Cache{db: db, who: who.Before(samplerRole), log: log}}
}

// Index returns shared, with the filtered tables of visible sampled anew.
func (k *FilteredCache) Index(ctx context.Context, version string, shared *Index, visible *sql.Schema) (*Index, error) {
	own, err := k.own.Index(ctx, version)
	if err != nil {
		return nil, err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	from := filteredInputs{shared, own, visible}
	if from == k.from {
		return k.merged, nil
	}
	isWhole := map[string]bool{}
	for _, t := range visible.Tables {
		isWhole[t.ID()] = !t.Filtered
	}
	columns := slices.DeleteFunc(slices.Clone(shared.Columns), func(c *Column) bool { return !isWhole[c.Table] })
	k.from, k.merged = from, NewIndex(&Sample{Columns: append(columns, own.Columns...), Taken: own.Taken})
	return k.merged, nil
}
