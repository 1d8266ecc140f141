// Package ragtest makes libraries for tests.
package ragtest

import (
	"os"
	"path/filepath"
	"testing"

	"footnote/rag"
	"footnote/rag/sqlite"
)

// Library returns a library of the given files, by path, as the source "docs".
func Library(t testing.TB, files map[string]string) *rag.Library {
	t.Helper()
	return Open(t, rag.Options{Sources: []rag.Source{{Name: "docs", Path: Folder(t, files)}}})
}

// Open returns a library on a new SQLite index, with its sources ingested.
func Open(t testing.TB, options rag.Options) *rag.Library {
	t.Helper()
	index, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "documents.sqlite"))
	if err != nil {
		t.Fatal(err)
	}
	library := rag.New(index, options)
	t.Cleanup(func() {
		if err := library.Close(); err != nil {
			t.Error(err)
		}
	})
	if _, err := library.Ingest(t.Context(), rag.IngestOptions{}); err != nil {
		t.Fatal(err)
	}
	return library
}

// Folder writes files, by path, to a new folder and returns it.
func Folder(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}
