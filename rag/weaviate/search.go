package weaviate

import (
	"context"
	"slices"
	"strings"

	"github.com/weaviate/weaviate-go-client/v4/weaviate/graphql"

	"footnote/rag/internal/index"
)

const (
	// vectorShare leans the hybrid query towards meaning, as whole pages are
	// also searched by keyword.
	vectorShare = 0.75
	// maxResults is Weaviate's default limit on one query.
	maxResults = 10_000
)

func (s *store) Search(ctx context.Context, probe index.Probe) ([]index.Hit, error) {
	if len(probe.Versions) == 0 {
		return nil, nil
	}
	passages, err := s.matching(ctx, probe)
	if err != nil {
		return nil, err
	}
	var similarity map[string]float64
	if probe.Vector != nil {
		passages, similarity, err = s.addNearest(ctx, probe, passages)
		if err != nil {
			return nil, err
		}
	}
	hits := make([]index.Hit, len(passages))
	for i, o := range passages {
		hits[i] = index.Hit{Passage: o.passage(), Version: o.Version, Similarity: similarity[o.Key]}
	}
	return hits, nil
}

// matching returns the best passages by BM25.
func (s *store) matching(ctx context.Context, probe index.Probe) ([]object, error) {
	if len(probe.Terms) == 0 {
		return nil, nil
	}
	keywords := new(graphql.BM25ArgumentBuilder).WithQuery(strings.Join(probe.Terms, " ")).WithProperties("terms")
	return s.get(ctx, s.query(s.passages(), passageFields...).
		WithBM25(keywords).WithWhere(isAny("version", probe.Versions...)).WithLimit(probe.Limit))
}

// addNearest adds the passages whose chunks a hybrid query finds, and
// measures every passage against the probe's vector.
func (s *store) addNearest(ctx context.Context, probe index.Probe, passages []object) ([]object, map[string]float64, error) {
	class := s.chunks(probe.Model)
	if exists, err := s.exists(ctx, class); !exists {
		return passages, nil, err
	}
	hybrid := new(graphql.HybridArgumentBuilder).WithQuery(strings.Join(probe.Terms, " ")).WithProperties([]string{"terms"}).
		WithVector(probe.Vector).WithAlpha(vectorShare).WithFusionType(graphql.RelativeScore)
	chunks, err := s.get(ctx, s.query(class, "key").
		WithHybrid(hybrid).WithWhere(isAny("version", probe.Versions...)).WithLimit(2*probe.Limit))
	if err != nil {
		return nil, nil, err
	}
	var keys []string
	for _, o := range slices.Concat(passages, chunks) {
		if !slices.Contains(keys, o.Key) && len(keys) < len(passages)+probe.Limit {
			keys = append(keys, o.Key)
		}
	}
	more, err := s.withKeys(ctx, s.passages(), "key", keys[len(passages):], passageFields...)
	if err != nil || len(keys) == 0 {
		return nil, nil, err
	}
	near := new(graphql.NearVectorArgumentBuilder).WithVector(probe.Vector)
	measured, err := s.get(ctx, s.query(class, "key", "_additional { distance }").
		WithNearVector(near).WithWhere(isAny("key", keys...)).WithLimit(maxResults))
	similarity := map[string]float64{}
	for _, o := range measured {
		similarity[o.Key] = max(similarity[o.Key], 1-o.Additional.Distance)
	}
	return append(passages, more...), similarity, err
}
