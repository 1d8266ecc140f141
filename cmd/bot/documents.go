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

type documentCommands struct {
	Ingest    ingestCommand    `cmd:"" help:"Bring the document index up to date."`
	Search    searchCommand    `cmd:"" help:"Show the passages that a question finds."`
	Extract   extractCommand   `cmd:"" help:"Print the text that would be indexed for a file."`
	ReadFiles readFilesCommand `cmd:"" hidden:"" name:"read-files"`
}

var errNoDocuments = errors.New("no documents are configured; list a folder under documents in config.yaml, or pass --docs PATH")

// library returns nil when no documents are configured. The library is up to
// date, except while serving, when watchDocuments sees to that.
func (a *app) library(ctx context.Context) (*rag.Library, error) {
	return once(a, "current library", func() (*rag.Library, error) {
		library, err := a.openLibrary(ctx)
		if library == nil {
			return nil, err
		}
		if a.serving {
			return library, library.CheckSources(ctx)
		}
		report, err := a.ingest(ctx, library, rag.IngestOptions{})
		empty := report.Added+report.Changed+report.Unchanged == 0
		for _, notice := range report.Notices {
			// An old notice is repeated only where it explains why nothing is found.
			if !notice.Known || empty {
				fmt.Fprintln(a.stderr, notice.Text)
			}
		}
		if empty && err == nil && len(report.Notices) == 0 {
			fmt.Fprintf(a.stderr, "There are no documents in %s; add PDF, docx, pptx, HTML, Markdown or text files.\n", a.cfg.Documents[0].Path)
		}
		return library, err
	})
}

// openLibrary returns the library as it was last indexed.
func (a *app) openLibrary(ctx context.Context) (*rag.Library, error) {
	return once(a, "library", func() (*rag.Library, error) {
		if len(a.cfg.Documents) == 0 {
			return nil, nil
		}
		index, err := a.documentIndex(ctx)
		if err != nil {
			return nil, err
		}
		options := rag.Options{
			DataDir:  a.cfg.DataDir,
			Embedder: a.embedder(),
			TopK:     a.cfg.Search.TopK,
			Floor:    cmp.Or(a.cfg.Search.Floor, rag.NoFloor),
			Reading:  a.reading(),
			Log:      a.log,
		}
		for _, docs := range a.cfg.Documents {
			options.Sources = append(options.Sources, rag.Source(docs))
		}
		library := rag.New(index, options)
		a.onClose(library.Close)
		return library, nil
	})
}

func (a *app) documentIndex(ctx context.Context) (rag.Index, error) {
	if a.cfg.Weaviate.URL != "" && !a.cfg.Demo {
		return weaviate.Open(ctx, weaviate.Options(a.cfg.Weaviate))
	}
	return sqlite.Open(ctx, filepath.Join(a.cfg.DataDir, documentsFile))
}

// reading shares the compiled PDF engine between a user's projects if it can.
func (a *app) reading() rag.Reading {
	reading := rag.Reading{CacheDir: filepath.Join(a.cfg.DataDir, "cache")}
	if dir, err := os.UserCacheDir(); err == nil && os.MkdirAll(filepath.Join(dir, "footnote"), 0o700) == nil {
		reading.CacheDir = filepath.Join(dir, "footnote")
	}
	// With other streams, run was called by a program that is not the bot.
	if self, err := os.Executable(); err == nil && a.stdout == os.Stdout {
		reading.Worker = []string{self, "read-files", "--config", os.DevNull}
	}
	return reading
}

// watchDocuments keeps the index current until ctx ends. It logs each piece of
// trouble once, and carries on with what is indexed.
func (a *app) watchDocuments(ctx context.Context) error {
	library, err := a.openLibrary(ctx)
	if library == nil {
		return err
	}
	var logged map[string]bool
	for {
		report, err := a.inTurn(ctx, func() (rag.Report, error) { return library.Ingest(ctx, rag.IngestOptions{}) })
		if ctx.Err() != nil {
			return nil
		}
		if err != nil {
			report.Notices = append(report.Notices, rag.Notice{Text: err.Error()})
		}
		current := map[string]bool{}
		for _, notice := range report.Notices {
			if current[notice.Text] = true; !logged[notice.Text] {
				a.log.WarnContext(ctx, notice.Text)
			}
		}
		logged = current
		if report.Added+report.Changed+report.Removed+report.Embedded > 0 {
			a.log.InfoContext(ctx, "documents indexed",
				"added", report.Added, "changed", report.Changed, "removed", report.Removed, "embedded", report.Embedded)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(a.cfg.Search.Refresh):
		}
	}
}

func (a *app) examineDocuments(ctx context.Context, report *checkup) {
	library, err := a.openLibrary(ctx)
	if err != nil {
		report.fail("document index", err)
	}
	if library == nil {
		return
	}
	ingested, err := a.ingest(ctx, library, rag.IngestOptions{})
	missing, isMissing := errors.AsType[*rag.MissingError](err)
	if err != nil && !isMissing {
		report.fail("document index", err)
		return
	}
	for _, docs := range a.cfg.Documents {
		if isMissing && missing.Path == docs.Path {
			report.fail("documents "+docs.Name, missing)
		} else {
			examineSource(ctx, report, library, docs)
		}
	}
	for _, notice := range ingested.Notices {
		report.warn("documents", notice.Text)
	}
}

func examineSource(ctx context.Context, report *checkup, library *rag.Library, docs config.Documents) {
	subject, readers, role := "documents "+docs.Name, "everyone", access.AdminRole
	if len(docs.Roles) > 0 {
		readers, role = "only "+strings.Join(docs.Roles, ", "), docs.Roles[0]
	}
	documents, err := library.Documents(ctx, access.As("doctor", access.Role{Name: role}))
	documents = slices.DeleteFunc(documents, func(d rag.Document) bool { return d.Source != docs.Name })
	switch {
	case err != nil:
		report.fail(subject, err)
	case len(documents) == 0:
		report.warn(subject, fmt.Sprintf("nothing is indexed from %s, which %s may read; add PDF, docx, pptx, HTML, Markdown or text files", docs.Path, readers))
	default:
		report.ok(subject, fmt.Sprintf("%d indexed from %s, which %s may read", len(documents), docs.Path, readers))
	}
}
