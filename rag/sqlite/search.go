package sqlite

import (
	"context"
	"database/sql"
	"strings"

	"footnote/rag/internal/index"
)

// A place is a passage of a version.
type place struct {
	version string
	number  int
}

func (s *store) Search(ctx context.Context, probe index.Probe) ([]index.Hit, error) {
	places, err := s.matching(ctx, probe)
	if err != nil {
		return nil, err
	}
	similarity, err := s.similarities(ctx, probe)
	if err != nil {
		return nil, err
	}
	places = append(places, nearest(similarity, probe.Limit)...)
	wanted := make([][2]any, 0, len(places))
	seen := map[place]bool{}
	for _, p := range places {
		if !seen[p] {
			wanted, seen[p] = append(wanted, [2]any{p.version, p.number}), true
		}
	}
	// By version, not id: a file may have been replaced since it matched.
	const query = `SELECT version, value ->> 1, page, heading, text, terms FROM json_each(?)
		CROSS JOIN files f ON version = value ->> 0
		CROSS JOIN passages p ON p.id = (f.id << 20) + (value ->> 1)`
	var hits []index.Hit
	err = s.each(ctx, query, []any{asJSON(wanted)}, func(row *sql.Rows) error {
		var hit index.Hit
		err := row.Scan(&hit.Version, &hit.Number, &hit.Page, &hit.Heading, &hit.Text, &hit.Terms)
		hit.Similarity = similarity.of(place{hit.Version, hit.Number})
		hits = append(hits, hit)
		return err
	})
	return hits, err
}

// matching returns the best passages by BM25.
func (s *store) matching(ctx context.Context, probe index.Probe) (places []place, err error) {
	if len(probe.Terms) == 0 {
		return nil, nil
	}
	quoted := make([]string, len(probe.Terms))
	for i, term := range probe.Terms {
		quoted[i] = `"` + strings.ReplaceAll(term, `"`, `""`) + `"`
	}
	const query = `
		WITH allowed AS MATERIALIZED (SELECT id FROM files WHERE version IN (SELECT value FROM json_each(?))),
		best AS (
			SELECT rowid AS id FROM keywords
			WHERE keywords MATCH ? AND rowid >> 20 IN allowed
				AND rowid >= (SELECT min(id) << 20 FROM allowed) AND rowid < (SELECT (max(id) + 1) << 20 FROM allowed)
			ORDER BY bm25(keywords) LIMIT ?)
		SELECT version, best.id - (files.id << 20) FROM best CROSS JOIN files ON files.id = best.id >> 20`
	args := []any{asJSON(probe.Versions), strings.Join(quoted, " OR "), probe.Limit}
	err = s.each(ctx, query, args, func(row *sql.Rows) error {
		var p place
		err := row.Scan(&p.version, &p.number)
		places = append(places, p)
		return err
	})
	return places, err
}
