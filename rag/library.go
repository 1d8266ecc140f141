// Package rag finds the pages of documents that answer a question.
//
// A [Library] reads its sources into an [Index] with [Library.Ingest], and
// ranks their passages with [Library.Search]. [Library.Read] returns whole
// pages. Packages sqlite and weaviate provide indexes; package ragtest
// provides a Library for tests.
package rag

import (
	"cmp"
	"log/slog"
	"sync"

	"footnote/internal/access"
	"footnote/llm"
	"footnote/rag/internal/extract"
	"footnote/rag/internal/index"
)

// An Index stores what a Library has read. Its methods are not for callers.
type Index = index.Index

// The settings that apply where [Options] leaves them zero.
const (
	DefaultTopK  = 5
	DefaultFloor = 0.25
)

// NoFloor lets every passage through that matches at all.
const NoFloor = -1

// Options say what a Library holds and how it is searched.
type Options struct {
	Sources []Source
	// DataDir holds the bot's own data, which is skipped where it lies within
	// a source.
	DataDir string
	// Embedder adds search by meaning. It may be nil.
	Embedder llm.Embedder
	// TopK is the number of passages for a Query without a Limit.
	TopK int
	// Floor is the least Relevance that a passage needs, or NoFloor.
	Floor float64

	Reading Reading
	// Log hears of trouble that a search survives. It may be nil.
	Log *slog.Logger
}

// A Library is a set of documents. It is safe for concurrent use.
type Library struct {
	index   Index
	sources sources
	catalog catalog
	reader  *extract.Reader
	meaning *meaning // nil without an embedder
	topK    int
	floor   float64

	ingesting sync.Mutex
	// replacing keeps a search from looking for a version that has just gone.
	replacing sync.RWMutex
	// checked holds the version last seen at a path and stamp. Replicas see
	// one file under different stamps, so the index can only remember one.
	checked sync.Map
}

// New returns a Library on the given index. It reads nothing yet.
func New(store Index, options Options) *Library {
	l := &Library{
		index:   store,
		sources: newSources(options.Sources, options.DataDir),
		reader:  options.Reading.reader(),
		topK:    cmp.Or(options.TopK, DefaultTopK),
		floor:   cmp.Or(options.Floor, DefaultFloor),
	}
	l.catalog = catalog{index: store, sources: l.sources}
	if options.Embedder != nil {
		l.meaning = &meaning{Embedder: options.Embedder, log: cmp.Or(options.Log, slog.New(slog.DiscardHandler))}
	}
	return l
}

// Close closes the index.
func (l *Library) Close() error { return l.index.Close() }

// MayRead reports whether today's roles let who read a document that was
// cited under that source and path.
func (l *Library) MayRead(who access.Principal, source, document string) bool {
	owner := l.sources.ownerOfCited(source, document)
	return owner != nil && who.IsAmong(owner.Roles)
}
