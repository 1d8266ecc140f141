package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"sync"

	"footnote/rag/internal/index"
)

func (s *store) Vectors(ctx context.Context, model string, keys []string) (map[string]index.Vector, error) {
	const query = "SELECT key, vector FROM vectors WHERE model = ? AND key IN (SELECT value FROM json_each(?))"
	found := map[string]index.Vector{}
	return found, s.each(ctx, query, []any{model, asJSON(keys)}, func(row *sql.Rows) error {
		var key string
		var data []byte
		err := row.Scan(&key, &data)
		found[key] = index.VectorFrom(data)
		return err
	})
}

func (s *store) SaveVectors(ctx context.Context, model string, vectors map[string]index.Vector) error {
	return s.write(ctx, func(tx *sql.Tx) error {
		for key, vector := range vectors {
			if _, err := tx.ExecContext(ctx, "INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", model, key, vector.Bytes()); err != nil {
				return err
			}
		}
		return nil
	})
}

// Attach only refers to the vectors, which have been saved under their keys.
func (s *store) Attach(ctx context.Context, version, model string, chunks []index.Chunk) error {
	rows := make([][2]any, len(chunks))
	for i, chunk := range chunks {
		rows[i] = [2]any{chunk.Passage, chunk.Key}
	}
	return s.exec(ctx, `INSERT OR IGNORE INTO chunks
		SELECT files.id, ?, value ->> 0, value ->> 1 FROM files, json_each(?) WHERE version = ?`, model, asJSON(rows), version)
}

// vectorCache holds attached vectors in memory, where comparing with all of
// them is over ten times faster than reading them.
type vectorCache struct {
	mu     sync.Mutex
	model  string
	chunks map[string][]index.Chunk // by version; what is attached never changes
}

func (s *store) attached(ctx context.Context, model string, versions []string) (map[string][]index.Chunk, error) {
	cache := &s.vectors
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if cache.model != model {
		cache.model, cache.chunks = model, nil
	}
	missing := slices.DeleteFunc(slices.Clone(versions), func(version string) bool { return cache.chunks[version] != nil })
	if len(missing) == 0 {
		return cache.chunks, nil
	}
	const query = `SELECT version, passage, vector FROM files
		JOIN chunks ON file = id JOIN vectors USING (model, key)
		WHERE model = ? AND version IN (SELECT value FROM json_each(?))`
	loaded := map[string][]index.Chunk{}
	err := s.each(ctx, query, []any{model, asJSON(missing)}, func(row *sql.Rows) error {
		var version string
		var passage int
		var data sql.RawBytes
		err := row.Scan(&version, &passage, &data)
		loaded[version] = append(loaded[version], index.Chunk{Passage: passage, Vector: index.VectorFrom(data)})
		return err
	})
	if err != nil || len(loaded) == 0 {
		return cache.chunks, err
	}
	// Searches under way keep the old map; the new one leaves out replaced files.
	err = s.each(ctx, "SELECT version FROM files", nil, func(row *sql.Rows) error {
		var version string
		err := row.Scan(&version)
		if chunks := cache.chunks[version]; chunks != nil {
			loaded[version] = chunks
		}
		return err
	})
	cache.chunks = loaded
	return loaded, err
}

// similarities holds, by version and passage, the cosine of the nearest chunk.
type similarities map[string][]float64

func (s similarities) of(p place) float64 {
	if p.number >= len(s[p.version]) {
		return 0
	}
	return s[p.version][p.number]
}

func (s *store) similarities(ctx context.Context, probe index.Probe) (similarities, error) {
	if probe.Vector == nil {
		return nil, nil
	}
	attached, err := s.attached(ctx, probe.Model, probe.Versions)
	if err != nil {
		return nil, err
	}
	all := make(similarities, len(probe.Versions))
	for _, version := range probe.Versions {
		var best []float64
		for _, chunk := range attached[version] {
			best = append(best, make([]float64, max(chunk.Passage+1-len(best), 0))...)
			best[chunk.Passage] = max(best[chunk.Passage], probe.Vector.Cosine(chunk.Vector))
		}
		all[version] = best
	}
	return all, nil
}

func nearest(all similarities, limit int) []place {
	type scored struct {
		place
		cosine float64
	}
	var best []scored // in falling order
	for version, cosines := range all {
		for number, cosine := range cosines {
			if cosine <= 0 || len(best) == limit && cosine <= best[limit-1].cosine {
				continue
			}
			at, _ := slices.BinarySearchFunc(best, cosine, func(s scored, c float64) int { return cmp.Compare(c, s.cosine) })
			best = slices.Insert(best, at, scored{place{version, number}, cosine})
			best = best[:min(len(best), limit)]
		}
	}
	places := make([]place, len(best))
	for i, s := range best {
		places[i] = s.place
	}
	return places
}
