package sqlite_test

import (
	"path/filepath"
	"testing"

	"footnote/rag"
	"footnote/rag/internal/indextest"
	"footnote/rag/sqlite"
)

func TestIndex(t *testing.T) {
	indextest.Run(t, func(t *testing.T) rag.Index {
		index, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "documents.sqlite"))
		if err != nil {
			t.Fatal(err)
		}
		return index
	})
}
