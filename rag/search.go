package rag

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"footnote/internal/access"
	"footnote/rag/internal/index"
	"footnote/rag/internal/rank"
)

// A Query is what to search for.
type Query struct {
	// Text is the question itself, which is always searched.
	Text string
	// Hints, such as glossary terms, only add to it.
	Hints []string
	// Limit is the most passages to return; 0 means the library's TopK, or
	// one for each company or report that Text names if that is more.
	Limit int
	// Document, if set, is the only one searched. It is named as for [Library.Read].
	Document string
	// Floor replaces the library's. NoFloor suits a model, which can judge a
	// passage that uses other words than the question.
	Floor float64
	// WordsOnly leaves out the search by meaning, and so its call to the embedder.
	WordsOnly bool
}

// A Passage is a page or section that bears on a question.
type Passage struct {
	Source   string
	Document string // its path below the source's folder
	Title    string
	Date     string // the document's own date or year, when known
	Page     int    // from 1; 0 for unpaged files
	Part     int    // from 1 in unpaged files; 0 in others
	Heading  string
	// Text is verbatim: the whole page or section, or the best part of a long one.
	Text string
	// Excerpt is the piece of Text, a few sentences or rows, that answers best.
	// Rows come with their header; a line "…" stands for the rows in between.
	Excerpt string
	// URL is set when the source has a base URL.
	URL string
	// Score orders the passages of one search.
	Score float64
	// Relevance runs from 0 to 1 and compares across questions and libraries:
	// how much of the question the passage and its document's title account for.
	Relevance float64
}

// Search returns the passages that who may read, best first, leaving out those
// below the relevance floor. Finding nothing is not an error.
func (l *Library) Search(ctx context.Context, who access.Principal, q Query) ([]Passage, error) {
	var vector index.Vector
	if !q.WordsOnly {
		vector = l.meaning.ofQuestion(ctx, q.Text)
	}
	passages, err := l.search(ctx, who, q, vector)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return nil, fmt.Errorf("cannot search the documents: %w", err)
	}
	return passages, err
}

func (l *Library) search(ctx context.Context, who access.Principal, q Query, vector index.Vector) ([]Passage, error) {
	l.replacing.RLock()
	defer l.replacing.RUnlock()
	entries, err := l.catalog.readable(ctx, who)
	if err != nil {
		return nil, err
	}
	if q.Document != "" {
		only, err := named(entries, q.Document)
		if err != nil {
			return nil, err
		}
		entries = []*entry{only}
	}
	byVersion := make(map[string]*entry, len(entries))
	for _, e := range entries {
		byVersion[e.Version] = e
	}
	ranking := rank.New(q.Text, q.Hints, profilesOf(entries))
	limit := cmp.Or(max(q.Limit, 0), max(l.topK, ranking.Targets()))
	hits, err := l.candidates(ctx, ranking.Probes(limit), vector)
	if err != nil {
		return nil, err
	}
	var passages []Passage
	for _, best := range ranking.Best(hits, limit, cmp.Or(q.Floor, l.floor)) {
		passage := byVersion[best.Version].passage(best.Passage)
		passage.Excerpt, passage.Score, passage.Relevance = best.Excerpt, best.Score, best.Relevance
		passages = append(passages, passage)
	}
	return passages, nil
}

// candidates runs the probes side by side.
func (l *Library) candidates(ctx context.Context, probes []index.Probe, vector index.Vector) ([]index.Hit, error) {
	found := make([][]index.Hit, len(probes))
	var group errgroup.Group
	for i, probe := range probes {
		if vector != nil {
			probe.Vector, probe.Model = vector, l.meaning.Name()
		}
		group.Go(func() (err error) {
			found[i], err = l.index.Search(ctx, probe)
			return err
		})
	}
	err := group.Wait()
	return slices.Concat(found...), err
}
