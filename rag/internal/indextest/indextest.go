// Package indextest is the suite that every index passes. It drives an index
// through a library, as the product does.
package indextest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"footnote/internal/access"
	"footnote/rag"
)

// Run tests the empty indexes that open returns.
func Run(t *testing.T, open func(*testing.T) rag.Index) {
	for name, test := range map[string]func(shelf){
		"changes are followed":                  changesAreFollowed,
		"an edit that keeps size and time":      disguisedEdit,
		"an unreachable folder deletes nothing": unreachableFolder,
		"a bad file is skipped":                 badFile,
		"rights filter inside the search":       rightsFilter,
		"roles change without an ingest":        rolesChange,
		"other sources are left alone":          otherSources,
		"meaning finds what words do not":       meaningFinds,
		"embeddings are paid for once":          paidOnce,
		"models are never mixed":                modelsNeverMix,
		"keywords outlast the embedder":         embedderDown,
		"an interrupted ingest goes on":         interrupted,
		"searches see whole files":              wholeFiles,
		"questions are only text":               onlyText,
		"one document is searched and read":     oneDocument,
		"a closed document does not exist":      closedDocument,
		"a long document":                       manyPassages,
	} {
		t.Run(name, func(t *testing.T) {
			s := shelf{T: t, dir: t.TempDir(), index: open(t)}
			t.Cleanup(func() { s.must(s.index.Close()) })
			test(s)
		})
	}
}

func changesAreFollowed(s shelf) {
	s.write("docs/a.md", "Walnut harvests doubled.")
	s.write("docs/deep/b.txt", "Copper prices fell.")
	library := s.library(nil)
	if report := s.ingest(library); report.Added != 2 {
		s.Errorf("first ingest: %+v", report)
	}
	s.finds(library, analyst, "copper price", "deep/b.txt")
	if report := s.ingest(s.library(nil)); report.Unchanged != 2 || report.Added+report.Changed != 0 {
		s.Errorf("after a restart: %+v", report)
	}
	s.write("docs/a.md", "Almond harvests halved.")
	s.must(os.RemoveAll(s.path("docs/deep")))
	if report := s.ingest(library); report.Changed != 1 || report.Removed != 1 {
		s.Errorf("after changes: %+v", report)
	}
	s.finds(library, analyst, "almonds", "a.md")
	s.finds(library, analyst, "walnuts")
	s.finds(library, analyst, "copper price")
	s.must(os.Remove(s.path("docs/a.md")))
	s.ingest(library)
	s.finds(library, analyst, "almonds")
}

func disguisedEdit(s shelf) {
	library, then := s.library(nil), time.Now().Add(-time.Hour)
	for _, metal := range []string{"copper", "silver"} {
		s.write("docs/a.md", "We mine "+metal)
		s.must(os.Chtimes(s.path("docs/a.md"), then, then))
		s.ingest(library)
		s.finds(library, analyst, metal, "a.md")
		time.Sleep(20 * time.Millisecond) // past a tick of the file system's clock
	}
}

func unreachableFolder(s shelf) {
	library := s.library(nil)
	if _, err := library.Ingest(s.Context(), rag.IngestOptions{}); !errors.As(err, new(*rag.MissingError)) {
		s.Errorf("a folder that never existed gives %v", err)
	}
	s.write("docs/a.md", "Walnut harvests doubled.")
	s.ingest(library)
	s.must(os.Rename(s.path("docs"), s.path("away")))
	if report := s.ingest(library); report.Removed != 0 || len(report.Notices) != 1 {
		s.Errorf("without the folder: %+v", report)
	}
	s.finds(library, analyst, "walnut harvest", "a.md")

	// An unmounted disk leaves an empty folder on another device.
	files, err := s.index.Files(s.Context())
	s.must(err)
	files[0].Device = "unplugged"
	s.must(s.index.Update(s.Context(), files[0]))
	s.must(os.Mkdir(s.path("docs"), 0o700))
	if report := s.ingest(library); report.Removed != 0 || len(report.Notices) != 1 {
		s.Errorf("with an empty mount point: %+v", report)
	}
}

func badFile(s shelf) {
	s.write("docs/a.md", "Walnut harvests doubled.")
	s.write("docs/b.txt", "Copper prices fell.")
	library := s.library(nil)
	s.ingest(library)
	s.write("docs/b.txt", "\x01\x00\x00\x00\x00\x02\x03\x04")
	for _, known := range []bool{false, true} {
		report := s.ingest(library)
		if len(report.Notices) != 1 || report.Notices[0].Known != known || !strings.Contains(report.Notices[0].Text, "b.txt: it holds binary data") {
			s.Errorf("known is %v, and the report is %+v", known, report)
		}
	}
	s.finds(library, analyst, "copper")
	s.finds(library, analyst, "walnut", "a.md")
}

// rightsFilter hides more good matches than a search has candidates.
func rightsFilter(s shelf) {
	s.write("docs/hr/pay.md", strings.Repeat("# Salary bands\n\nSalary bands, salary bands.\n\n", 300))
	s.write("docs/hr-news/intro.md", "Among many other things, this note mentions salary bands once.")
	library := s.library(&embedder{name: "m"}, s.source("docs"), s.source("docs/hr", "admin"))
	s.ingest(library)
	s.finds(library, admin, "salary bands", "pay.md")
	s.finds(library, analyst, "salary bands", "hr-news/intro.md")
	s.finds(library, admin.Before(access.Role{Name: access.AnalystRole}), "salary bands", "hr-news/intro.md")
	s.finds(library, access.Principal{}, "salary bands")
	documents, err := library.Documents(s.Context(), analyst)
	if err != nil || len(documents) != 1 {
		s.Errorf("an analyst is shown %v, %v", documents, err)
	}
}

func rolesChange(s shelf) {
	s.write("docs/hr/pay.md", "Salary bands.")
	s.ingest(s.library(nil))
	s.finds(s.library(nil, s.source("docs", "admin")), analyst, "salary")
	s.finds(s.library(nil, s.source("docs"), s.source("docs/hr", "admin")), analyst, "salary")
	s.finds(s.library(nil, s.source("docs", "admin"), s.source("docs/hr")), analyst, "salary", "pay.md")
}

func otherSources(s shelf) {
	s.write("docs/a.md", "Walnut harvests doubled.")
	s.write("docs2/b.md", "Walnut prices fell.")
	s.ingest(s.library(nil))
	other := s.library(nil, s.source("docs2"))
	s.ingest(other)
	s.finds(other, analyst, "walnut", "b.md")
	s.finds(s.library(nil), analyst, "walnut", "a.md")
	_, err := other.Ingest(s.Context(), rag.IngestOptions{Prune: true})
	s.must(err)
	s.finds(s.library(nil), analyst, "walnut")
}

var carWords = map[string]string{"automobile": "car", "purchases": "sales", "climbed": "rose"}

func (s shelf) writeCars() {
	s.write("docs/cars.md", "Car sales rose.")
	s.write("docs/nuts.md", "Walnut harvests doubled, and automobile makers did not care in the least about that.")
}

func meaningFinds(s shelf) {
	s.writeCars()
	library := s.library(&embedder{name: "m", synonyms: carWords})
	s.ingest(library)
	s.finds(library, analyst, "automobile purchases climbed", "cars.md")
	s.finds(library, analyst, "Who painted our lobby?")
	s.must(os.Remove(s.path("docs/cars.md")))
	s.ingest(library)
	s.finds(library, analyst, "automobile purchases climbed")
}

func paidOnce(s shelf) {
	const text = "# Fruit\n\n## Apples\n\nApples sold well.\n\n## Pears\n\nPears sold "
	s.write("docs/a.md", text+"badly.")
	for i := range 20 {
		s.write(fmt.Sprintf("docs/%d.md", i), fmt.Sprint("Note ", i, "."))
	}
	model := &embedder{name: "m"}
	s.ingest(s.library(model))
	if model.texts != 22 || model.calls != 1 {
		s.Errorf("embedded %d texts in %d calls, want 22 in 1", model.texts, model.calls)
	}
	s.write("docs/a.md", text+"out.")
	s.must(os.Rename(s.path("docs/0.md"), s.path("docs/moved.md")))
	if report := s.ingest(s.library(model)); report.Embedded != 1 || model.texts != 23 {
		s.Errorf("one changed section and a rename cost %d more texts", model.texts-22)
	}
}

func modelsNeverMix(s shelf) {
	s.writeCars()
	first, second := &embedder{name: "first", synonyms: carWords}, &embedder{name: "second", synonyms: carWords}
	s.ingest(s.library(first))
	s.finds(s.library(second), analyst, "automobile purchases climbed")
	if report := s.ingest(s.library(second)); report.Embedded != 2 {
		s.Errorf("a new model: %+v", report)
	}
	s.finds(s.library(second), analyst, "automobile purchases climbed", "cars.md")
	if report := s.ingest(s.library(first)); report.Embedded != 0 {
		s.Errorf("back to the first model: %+v", report)
	}
}

func embedderDown(s shelf) {
	s.writeCars()
	model := &embedder{name: "m", synonyms: carWords, down: true}
	library := s.library(model)
	if report := s.ingest(library); report.Added != 2 || len(report.Notices) != 1 {
		s.Errorf("with the embedder down: %+v", report)
	}
	s.finds(s.library(model), analyst, "car sales", "cars.md")
	model.down = false
	s.ingest(library)
	s.finds(library, analyst, "automobile purchases climbed", "cars.md")
}

func interrupted(s shelf) {
	const files = 300
	for i := range files {
		s.write(fmt.Sprintf("docs/%d.md", i), fmt.Sprint("Invoice ", 1000+i, "."))
	}
	model := &embedder{name: "m"}
	for _, stage := range []rag.Stage{rag.StageReading, rag.StageEmbedding} {
		ctx, cancel := context.WithCancel(s.Context())
		_, err := s.library(model).Ingest(ctx, rag.IngestOptions{Progress: func(at rag.Stage, done, _ int) {
			if at == stage && done == 5 {
				cancel()
			}
		}})
		cancel()
		if !errors.Is(err, context.Canceled) {
			s.Fatalf("interrupted while %s: %v", stage, err)
		}
	}
	if report := s.ingest(s.library(model)); report.Unchanged != files || model.texts != files {
		s.Errorf("%d texts were embedded, and the last run did %+v", model.texts, report)
	}
}

func wholeFiles(s shelf) {
	edition := func(n int) string {
		return fmt.Sprintf("# One\n\nWalnut edition %d.\n\n# Two\n\nWalnut edition %[1]d.", n)
	}
	s.write("docs/a.md", edition(0))
	library := s.library(nil)
	s.ingest(library)
	writing, stop := context.WithCancel(s.Context())
	var reader sync.WaitGroup
	defer reader.Wait()
	defer stop()
	reader.Go(func() {
		for writing.Err() == nil {
			got, err := library.Search(s.Context(), analyst, rag.Query{Text: "walnut edition"})
			if err != nil || len(got) != 2 || got[0].Excerpt != got[1].Excerpt {
				s.Errorf("during an ingest a search found %+v, %v", got, err)
				return
			}
		}
	})
	for n := range 20 {
		s.write("docs/a.md", edition(n+1))
		s.ingest(library)
	}
}

func onlyText(s shelf) {
	s.write("docs/it's \"odd\" #1.md", "Café Zoë paid 1,297.50 for R&D.\n\n营业收入增长。")
	library := s.library(&embedder{name: `a "model"/v1`})
	s.ingest(library)
	for _, question := range []string{"cafe zoe", "1297.50", "R&D", "营业收入", "\"café\" AND NOT (zoë*) \x1b\x00 \\ } ^ 🙂 \xff"} {
		s.finds(library, analyst, question, `it's "odd" #1.md`)
	}
	for _, question := range []string{"", " ? ", "the of", strings.Repeat("x", 1<<20)} {
		s.finds(library, analyst, question)
	}
}

// manyPassages goes past the sizes in which indexes page and batch.
func manyPassages(s shelf) {
	var text strings.Builder
	for i := range 1100 {
		fmt.Fprintf(&text, "# Part\n\nItem x%d.\n\n", i)
	}
	s.write("docs/long.md", text.String())
	library := s.library(&embedder{name: "m"})
	if report := s.ingest(library); report.Embedded != 1100 {
		s.Errorf("ingest: %+v", report)
	}
	s.finds(library, analyst, "x1099", "long.md")
}
