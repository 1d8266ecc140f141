package indextest

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"footnote/internal/access"
	"footnote/llm/llmtest"
	"footnote/rag"
)

var admin, analyst = access.Admin("ada"), access.Analyst("ana")

// A shelf is a folder and an index, with which a test makes libraries.
type shelf struct {
	*testing.T
	dir   string
	index rag.Index
}

func (s shelf) path(name string) string { return filepath.Join(s.dir, filepath.FromSlash(name)) }

func (s shelf) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s shelf) write(name, text string) {
	s.Helper()
	s.must(os.MkdirAll(filepath.Dir(s.path(name)), 0o700))
	s.must(os.WriteFile(s.path(name), []byte(text), 0o600))
}

func (s shelf) source(name string, roles ...string) rag.Source {
	return rag.Source{Name: filepath.Base(name), Path: s.path(name), Roles: roles}
}

// library has the folder "docs" as its source, unless others are given.
func (s shelf) library(model *embedder, sources ...rag.Source) *rag.Library {
	options := rag.Options{Sources: sources}
	if len(sources) == 0 {
		options.Sources = []rag.Source{s.source("docs")}
	}
	if model != nil {
		options.Embedder = model
	}
	return rag.New(s.index, options)
}

func (s shelf) ingest(library *rag.Library) rag.Report {
	s.Helper()
	report, err := library.Ingest(s.Context(), rag.IngestOptions{})
	s.must(err)
	return report
}

// finds checks which documents a question finds, in order.
func (s shelf) finds(library *rag.Library, who access.Principal, question string, want ...string) {
	s.Helper()
	passages, err := library.Search(s.Context(), who, rag.Query{Text: question})
	s.must(err)
	var got []string
	for _, passage := range passages {
		got = append(got, passage.Document)
	}
	got = slices.Compact(got)
	if !slices.Equal(got, want) {
		s.Errorf("%q finds %q, want %q", question, got, want)
	}
}

// An embedder counts what it is paid for, and can be taken down.
type embedder struct {
	name     string
	synonyms map[string]string

	mu           sync.Mutex
	down         bool
	texts, calls int
}

func (e *embedder) Name() string { return e.name }

func (e *embedder) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.down {
		return nil, errors.New("the server is down")
	}
	e.texts, e.calls = e.texts+len(texts), e.calls+1
	return llmtest.Embedder{Synonyms: e.synonyms}.Embed(ctx, texts)
}
