package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"footnote/internal/access"
	"footnote/internal/config"
	"footnote/rag"
	"footnote/rag/sqlite"
	"footnote/rag/weaviate"
)

var errNoDocuments = errors.New("no documents are configured; list a folder under documents in config.yaml, or pass --docs PATH")

// A documentSet is the configured documents and their index.
type documentSet struct {
	*env
	stores *storeSet
	models modelSet
	// library is the index as it was left, and current is it after an ingest.
	library, current func() (*rag.Library, error)
	// serving is set by commands that must answer while documents are being read.
	serving bool
}

// openCurrent returns nil when no documents are configured. The library is up to
// date, except while serving, when watch does that.
func (d *documentSet) openCurrent(ctx context.Context) (*rag.Library, error) {
	library, err := d.library()
	if library == nil {
		return nil, err
	}
	if d.serving {
		return library, library.CheckSources(ctx)
	}
	report, err := d.ingest(ctx, library, rag.IngestOptions{})
	empty := report.Added+report.Changed+report.Unchanged == 0
	for _, notice := range report.Notices {
		// An old notice is repeated only where it explains why nothing is found.
		if !notice.Known || empty {
			fmt.Fprintln(d.stderr, notice.Text)
		}
	}
	if empty && err == nil && len(report.Notices) == 0 {
		fmt.Fprintf(d.stderr, "There are no documents in %s; add PDF, docx, pptx, HTML, Markdown or text files.\n", d.cfg.Documents[0].Path)
	}
	return library, err
}

// openLibrary returns the library as it was last indexed.
func (d *documentSet) openLibrary(ctx context.Context) (*rag.Library, error) {
	if len(d.cfg.Documents) == 0 {
		return nil, nil
	}
	index, err := d.openIndex(ctx)
	if err != nil {
		return nil, err
	}
	options := rag.Options{
		DataDir:  d.cfg.DataDir,
		Embedder: d.models.embedder(),
		TopK:     d.cfg.Search.TopK,
		Floor:    cmp.Or(d.cfg.Search.Floor, rag.NoFloor),
		Reading:  d.reading(),
		Log:      d.log,
	}
	for _, docs := range d.cfg.Documents {
		options.Sources = append(options.Sources, rag.Source(docs))
	}
	library := rag.New(index, options)
	d.onClose(library.Close)
	return library, nil
}

func (d *documentSet) openIndex(ctx context.Context) (rag.Index, error) {
	if d.cfg.Weaviate.URL != "" && !d.cfg.Demo {
		return weaviate.Open(ctx, weaviate.Options(d.cfg.Weaviate))
	}
	return sqlite.Open(ctx, filepath.Join(d.cfg.DataDir, documentsFile))
}

// reading shares the compiled PDF engine between a user's projects if it can.
func (d *documentSet) reading() rag.Reading {
	reading := rag.Reading{CacheDir: filepath.Join(d.cfg.DataDir, "cache")}
	if dir, err := os.UserCacheDir(); err == nil && os.MkdirAll(filepath.Join(dir, "footnote"), 0o700) == nil {
		reading.CacheDir = filepath.Join(dir, "footnote")
	}
	// With other streams, run was called by a program that is not the bot.
	if self, err := os.Executable(); err == nil && d.stdout == os.Stdout {
		reading.Worker = []string{self, "read-files", "--config", os.DevNull}
	}
	return reading
}

// watch keeps the index current until ctx ends. It logs each piece of
// trouble once, and carries on with what is indexed.
func (d *documentSet) watch(ctx context.Context) error {
	library, err := d.library()
	if library == nil {
		return err
	}
	var logged map[string]bool
	for {
		report, err := d.withIngestLock(ctx, func() (rag.Report, error) { return library.Ingest(ctx, rag.IngestOptions{}) })
		if ctx.Err() != nil {
			return nil
		}
		if err != nil {
			report.Notices = append(report.Notices, rag.Notice{Text: err.Error()})
		}
		current := map[string]bool{}
		for _, notice := range report.Notices {
			current[notice.Text] = true
			if !logged[notice.Text] {
				d.log.WarnContext(ctx, notice.Text)
			}
		}
		logged = current
		if report.Added+report.Changed+report.Removed+report.Embedded > 0 {
			d.log.InfoContext(ctx, "documents indexed",
				"added", report.Added, "changed", report.Changed, "removed", report.Removed, "embedded", report.Embedded)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(d.cfg.Search.Refresh):
		}
	}
}

func (d *documentSet) check(ctx context.Context, report *checkReport) {
	library, err := d.library()
	if err != nil {
		report.fail("document index", err)
	}
	if library == nil {
		return
	}
	ingested, err := d.ingest(ctx, library, rag.IngestOptions{})
	missing, isMissing := errors.AsType[*rag.MissingError](err)
	if err != nil && !isMissing {
		report.fail("document index", err)
		return
	}
	for _, docs := range d.cfg.Documents {
		if isMissing && missing.Path == docs.Path {
			report.fail("documents "+docs.Name, missing)
		} else {
			checkSource(ctx, report, library, docs)
		}
	}
	for _, notice := range ingested.Notices {
		report.warn("documents", notice.Text)
	}
}

func checkSource(ctx context.Context, report *checkReport, library *rag.Library, docs config.Documents) {
	subject, readers, role := "documents "+docs.Name, "everyone", access.AdminRole
	if len(docs.Roles) > 0 {
		readers, role = "only "+strings.Join(docs.Roles, ", "), docs.Roles[0]
	}
	documents, err := library.Documents(ctx, access.As("doctor", access.Role{Name: role}))
	documents = slices.DeleteFunc(documents, func(doc rag.Document) bool { return doc.Source != docs.Name })
	switch {
	case err != nil:
		report.fail(subject, err)
	case len(documents) == 0:
		report.warn(subject, fmt.Sprintf("nothing is indexed from %s, which %s may read; add PDF, docx, pptx, HTML, Markdown or text files", docs.Path, readers))
	default:
		report.ok(subject, fmt.Sprintf("%d indexed from %s, which %s may read", len(documents), docs.Path, readers))
	}
}
