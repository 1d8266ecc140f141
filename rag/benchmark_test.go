package rag_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"footnote/internal/testkit/testenv"
	"footnote/internal/testkit/weaviatetest"
	"footnote/llm"
	"footnote/llm/openai"
	"footnote/rag"
	"footnote/rag/internal/index"
	"footnote/rag/ragtest"
	"footnote/rag/weaviate"
)

// The variables that turn on the long runs.
const (
	longRuns      = "FOOTNOTE_LONG"
	embeddingsURL = "FOOTNOTE_EMBEDDINGS_URL" // a server for all-MiniLM-L6-v2
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readLines[T any](t testing.TB, path string) (all []T) {
	t.Helper()
	data, err := os.ReadFile(testenv.Shared(t, path))
	must(t, err)
	for line := range bytes.Lines(data) {
		var one T
		must(t, json.Unmarshal(line, &one))
		all = append(all, one)
	}
	return all
}

func folder(path string, embedder llm.Embedder) rag.Options {
	return rag.Options{Sources: []rag.Source{{Name: "docs", Path: path}}, Embedder: embedder}
}

func realEmbedder(t testing.TB) llm.Embedder {
	server := openai.Server{BaseURL: testenv.OptIn(t, embeddingsURL), Name: "all-MiniLM-L6-v2", Timeout: 5 * time.Minute}
	return openai.NewEmbedder(openai.EmbedderOptions{Server: server})
}

type evidence struct {
	Document string
	Page     int
}

type reportCase struct {
	ID, Question string
	Evidence     []evidence
}

// reports links to the reports from a new folder, under the names that rename
// gives, and returns it with the FinanceBench cases.
func reports(t testing.TB, rename func(n int, name string) string) (dir string, cases []reportCase) {
	from, dir := testenv.Shared(t, "data/reports/documents"), t.TempDir()
	files, err := os.ReadDir(from)
	must(t, err)
	names := map[string]string{}
	for n, file := range files {
		names[file.Name()] = rename(n, file.Name())
		must(t, os.Symlink(filepath.Join(from, file.Name()), filepath.Join(dir, names[file.Name()])))
	}
	for _, c := range readLines[reportCase](t, "data/reports/cases.jsonl") {
		for i := range c.Evidence {
			c.Evidence[i].Document = names[c.Evidence[i].Document]
		}
		if strings.HasPrefix(c.ID, "financebench") {
			cases = append(cases, c)
		}
	}
	return dir, cases
}

func asNamed(_ int, name string) string { return name }
func numbered(n int, _ string) string   { return fmt.Sprint(n, ".pdf") }

// hitRate is the share of cases with an evidence page among the first five passages.
func hitRate(t *testing.T, library *rag.Library, cases []reportCase) float64 {
	hits := 0
	for _, c := range cases {
		if slices.ContainsFunc(search(t, library, c.Question), func(p rag.Passage) bool {
			return slices.Contains(c.Evidence, evidence{p.Document, p.Page})
		}) {
			hits++
		}
	}
	t.Logf("%d of %d", hits, len(cases))
	return float64(hits) / float64(len(cases))
}

func atLeast(t *testing.T, measure string, got, want float64) {
	t.Helper()
	t.Logf("%s: %.3f", measure, got)
	if got < want {
		t.Errorf("%s is below %.3f", measure, want)
	}
}

// TestFinanceBench goes without file names, which is the harder case.
func TestFinanceBench(t *testing.T) {
	if testing.Short() {
		t.Skip("reads 4,648 pages")
	}
	dir, cases := reports(t, numbered)
	library := ragtest.Open(t, folder(dir, nil))
	atLeast(t, "keywords, numbered files", hitRate(t, library, cases), 0.62)
	for _, question := range []string{"Who painted our lobby?", "How do I bake sourdough bread?", "What was Nvidia's gross margin in FY2022?"} {
		if found := search(t, library, question); len(found) > 0 {
			t.Errorf("%q finds %s, page %d", question, found[0].Title, found[0].Page)
		}
	}
}

func TestFinanceBenchHybrid(t *testing.T) {
	embedder := realEmbedder(t)
	for name, rename := range map[string]func(int, string) string{"named": asNamed, "numbered": numbered} {
		dir, cases := reports(t, rename)
		store := sqliteIndex(t)
		keywords := hitRate(t, ingested(t, store, folder(dir, nil)), cases)
		atLeast(t, "keywords, files "+name, keywords, 0.62)
		atLeast(t, "hybrid, files "+name, hitRate(t, ingested(t, store, folder(dir, embedder)), cases), max(keywords, 0.66))
	}
}

func TestSciFactSQLite(t *testing.T) {
	testenv.OptIn(t, longRuns)
	testSciFact(t, sqliteIndex(t))
}

func TestSciFactWeaviate(t *testing.T) {
	testenv.OptIn(t, longRuns)
	weaviatetest.Run(t, func(t *testing.T, url string) {
		store, err := weaviate.Open(t.Context(), weaviate.Options{URL: url, APIKey: weaviatetest.APIKey})
		must(t, err)
		testSciFact(t, store)
	})
}

type beirText struct {
	ID          string `json:"_id"`
	Title, Text string
}

func testSciFact(t *testing.T, store rag.Index) {
	files := map[string]string{}
	for _, abstract := range readLines[beirText](t, "data/scifact/corpus.jsonl") {
		files[abstract.ID+".md"] = "# " + abstract.Title + "\n\n" + abstract.Text
	}
	dir := ragtest.Folder(t, files)
	atLeast(t, "nDCG@10 with keywords", meanNDCG(t, ingested(t, store, folder(dir, nil))), 0.68)
	t.Run("hybrid", func(t *testing.T) {
		atLeast(t, "nDCG@10 hybrid", meanNDCG(t, ingested(t, store, folder(dir, realEmbedder(t)))), 0.71)
	})
}

func meanNDCG(t *testing.T, library *rag.Library) (mean float64) {
	judgements, err := os.ReadFile(testenv.Shared(t, "data/scifact/qrels/test.tsv"))
	must(t, err)
	relevant := map[string][]string{}
	for row := range slices.Chunk(strings.Fields(string(judgements))[3:], 3) {
		relevant[row[0]] = append(relevant[row[0]], row[1]+".md")
	}
	for _, claim := range readLines[beirText](t, "data/scifact/queries.jsonl") {
		wanted := relevant[claim.ID]
		if len(wanted) == 0 {
			continue
		}
		found, err := library.Search(t.Context(), anyone, rag.Query{Text: claim.Text, Limit: 10})
		must(t, err)
		var gain, ideal float64
		for rank := range min(len(wanted), 10) {
			ideal += 1 / math.Log2(float64(rank+2))
		}
		for _, document := range wanted {
			if rank := slices.IndexFunc(found, func(p rag.Passage) bool { return p.Document == document }); rank >= 0 {
				gain += 1 / math.Log2(float64(rank+2))
			}
		}
		mean += gain / ideal / float64(len(relevant))
	}
	return mean
}

// BenchmarkSearch asks the FinanceBench questions of the reports, and then of
// ten copies of them, which puts ten times the pages in focus too.
func BenchmarkSearch(b *testing.B) {
	dir, cases := reports(b, asNamed)
	store := sqliteIndex(b)
	ingested(b, store, folder(dir, nil))
	ask := func(b *testing.B) {
		library := rag.New(store, folder(dir, nil))
		var took []time.Duration
		for b.Loop() {
			start := time.Now()
			search(b, library, cases[len(took)%len(cases)].Question)
			took = append(took, time.Since(start))
		}
		slices.Sort(took)
		b.ReportMetric(took[len(took)*95/100].Seconds()*1000, "p95-ms")
	}
	b.Run("1x", ask)
	multiply(b, store, 10)
	b.Run("10x", ask)
}

// multiply copies what is indexed, which is quicker than reading it again.
func multiply(b *testing.B, store rag.Index, times int) {
	files, err := store.Files(b.Context())
	must(b, err)
	for _, file := range files {
		passages, err := store.Passages(b.Context(), file.Version)
		must(b, err)
		vocabularies, err := store.Vocabularies(b.Context(), []string{file.Version})
		must(b, err)
		content := index.Content{Passages: passages, Vocabulary: vocabularies[file.Version]}
		for range times - 1 {
			file.Path, file.Version = file.Path+"+", file.Version+"+"
			must(b, store.Put(b.Context(), file, content))
		}
	}
}
