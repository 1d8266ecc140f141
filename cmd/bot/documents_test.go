package main

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"footnote/internal/access"
	"footnote/internal/config"
	"footnote/rag"
	"footnote/rag/ragtest"
)

// A documentsProject is a folder with a config.yaml and documents.
type documentsProject struct {
	*testing.T
	dir string
}

func newDocumentsProject(t *testing.T, settings string) documentsProject {
	return documentsProject{t, ragtest.Folder(t, map[string]string{
		"config.yaml":    settings,
		"docs/tea.md":    "# Tea in 2024\n\nTea exports grew 6.1%.",
		"docs/old.doc":   "x",
		"docs/hr/pay.md": "Salaries rose 3%.",
		"other/wool.txt": "Wool exports fell.",
	})}
}

const nestedDocuments = `
documents:
  - {path: docs, base_url: "https://example.com/docs"}
  - {path: docs/hr, roles: [admin]}
search: {refresh: 100ms}
`

// expect runs the bot, checks its status and what it says, and returns its standard output.
func (p documentsProject) expect(status int, says string, args ...string) string {
	p.Helper()
	var stdout, stderr bytes.Buffer
	args = append([]string{"--config", filepath.Join(p.dir, "config.yaml")}, args...)
	got := run(p.Context(), args, strings.NewReader("tea exports\n\nlobby\n"), &stdout, &stderr)
	if got != status || !strings.Contains(stdout.String()+stderr.String(), says) {
		p.Errorf("bot %q exits %d, want %d and %q:\n%s%s", args[2:], got, status, says, &stdout, &stderr)
	}
	return stdout.String()
}

func TestIngestAndSearchDocuments(t *testing.T) {
	p := newDocumentsProject(t, nestedDocuments)
	p.expect(0, "old.doc: .doc files are not read", "ingest")
	p.expect(0, "wool.txt", "search", "--docs", filepath.Join(p.dir, "other"), "exports")
	p.expect(0, "0 added, 0 changed, 0 removed, 2 unchanged, 1 skipped", "ingest")
	p.expect(0, "Tea exports grew 6.1%.\n   https://example.com/docs/tea.md", "search", "How much did tea exports grow?")
	p.expect(0, "Salaries rose", "search", "salaries")
	p.expect(0, "not in the documents", "search", "--role", "analyst", "salaries")
	p.expect(0, "not in the documents", "search", "wool")
	p.expect(0, "1 removed", "ingest", "--prune")
	p.expect(0, "2 changed", "ingest", "--force")
	p.expect(0, "hr, which only admin may read", "doctor")
	p.expect(0, "Tea in 2024\n\nTea exports grew 6.1%.\n", "extract", filepath.Join(p.dir, "docs", "tea.md"))

	lines := strings.Split(p.expect(0, "", "search", "--json", "-"), "\n")
	var first searchResult
	if err := json.Unmarshal([]byte(lines[0]), &first); err != nil || len(first.Passages) != 1 || first.Passages[0].Document != "tea.md" {
		t.Errorf("got %s, %v", lines[0], err)
	}
	if rest := strings.Join(lines[1:], ""); rest != strings.Repeat(`{"passages":[]}`, 2) || strings.Contains(lines[0], `"page"`) {
		t.Errorf("got %q", lines)
	}
}

func TestMistakesWithDocuments(t *testing.T) {
	for settings, says := range map[string]string{
		"documents: []":                                        "no documents are configured",
		"documents: [{path: nowhere}]":                         "nowhere: it does not exist; check the path",
		"documents: [{path: docs}, {path: docs/}]":             "twice",
		"documents: [{path: docs, roles: [boss]}]":             "boss",
		"documents: [{path: docs, base_url: 'javascript:x'}]":  "not a web address",
		"search: {top_k: 0}":                                   "search.top_k is 0",
		"weaviate: {url: 'http://me:secret@localhost'}":        "put a key in weaviate.api_key",
		"weaviate: {url: 'http://localhost', prefix: my-team}": "start it with a capital",
	} {
		newDocumentsProject(t, settings).expect(1, says, "search", "tea")
	}
	p := newDocumentsProject(t, nestedDocuments)
	p.expect(1, "the question is empty", "search", " ")
	p.expect(0, "There are no documents in", "search", "--docs", t.TempDir(), "tea")
	p.expect(1, "it is not a file", "extract", p.dir)
	p.expect(1, "would remove the configured documents", "ingest", "--prune", "--docs", p.dir)
}

func TestServingFollowsChangedDocuments(t *testing.T) {
	p := newDocumentsProject(t, nestedDocuments)
	a := newApp(t.Context(), &env{stdout: io.Discard, stderr: io.Discard})
	a.documents.serving = true
	if err := a.configure(config.Flags{File: filepath.Join(p.dir, "config.yaml")}, false); err != nil {
		t.Fatal(err)
	}
	library, err := a.documents.current()
	if err != nil {
		t.Fatal(err)
	}
	finds := func(question string) bool {
		passages, err := library.Search(t.Context(), access.Analyst("ana"), rag.Query{Text: question})
		return err == nil && len(passages) > 0
	}
	if finds("tea") {
		t.Error("serving waited for the first ingest")
	}
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- a.documents.watch(ctx) }()
	for _, crop := range []string{"cocoa", "barley"} {
		if err := os.WriteFile(filepath.Join(p.dir, "docs", "new.md"), []byte("We sell "+crop), 0o600); err != nil {
			t.Error(err)
		}
		for deadline := time.Now().Add(time.Minute); !finds(crop) && time.Now().Before(deadline); {
			time.Sleep(20 * time.Millisecond)
		}
		if !finds(crop) {
			t.Errorf("%s was never indexed", crop)
		}
	}
	stop()
	if err, closeErr := <-ended, a.close(); err != nil || closeErr != nil {
		t.Error(err, closeErr)
	}
}
