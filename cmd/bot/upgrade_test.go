package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"footnote/internal/testkit/testenv"
	"footnote/internal/testkit/weaviatetest"
)

// Weaviate has no backup among the stored formats, so a release's own binary fills it.
func TestWeaviateOfAReleaseOpensWhole(t *testing.T) {
	released := testenv.OptIn(t, "FOOTNOTE_RELEASED_BOT")
	weaviatetest.Run(t, func(t *testing.T, url string) {
		p := newDocumentsProject(t, nestedDocuments+fmt.Sprintf("weaviate: {url: %q, api_key: %s}", url, weaviatetest.APIKey))
		ingest := exec.CommandContext(t.Context(), released, "--config", filepath.Join(p.dir, "config.yaml"), "ingest")
		ingest.Env = []string{"HOME=" + p.dir}
		if out, err := ingest.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		// With the documents gone, only the index can know them.
		if err := os.RemoveAll(filepath.Join(p.dir, "docs")); err != nil {
			t.Fatal(err)
		}
		p.expect(0, "Tea exports grew 6.1%.", "search", "How much did tea exports grow?")
		p.expect(0, "Salaries rose", "search", "salaries")
		p.expect(0, "not in the documents", "search", "--role", "analyst", "salaries")
	})
}
