package rag

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"footnote/internal/textfile"
	"footnote/rag/internal/chunk"
	"footnote/rag/internal/extract"
	"footnote/rag/internal/index"
)

// readerVersion goes up whenever files would be read or cut differently, so
// that a new release reads them again.
const readerVersion = 2

// IngestOptions adjust one run of [Library.Ingest].
type IngestOptions struct {
	// Force reads files again even if they have not changed.
	Force bool
	// Prune also removes files that belong to none of the library's sources,
	// and those of a folder that looks unmounted.
	Prune bool
	// Progress hears how many files of a stage are done, one call at a time.
	// It hears nothing of a stage that has no work.
	Progress func(stage Stage, done, total int)
}

// A Stage is a part of an ingest.
type Stage string

// The stages, in order. Files can be searched by keyword once they are read.
const (
	StageReading   Stage = "reading"
	StageEmbedding Stage = "embedding"
)

// A Report says what an ingest did.
type Report struct {
	Added, Changed, Removed, Unchanged, Skipped int // files
	Pages                                       int // read in this run
	Embedded                                    int // chunks sent to the embedder
	Notices                                     []Notice
}

// A Notice is something about a file or folder that its owner should know.
type Notice struct {
	Path string
	// Text is a sentence that names the path, the cause and the fix.
	Text string
	// Known is set when an earlier ingest met the same.
	Known bool
}

// A MissingError is a source that cannot be opened and was never indexed.
type MissingError struct {
	Path string
	Err  error
}

func (e *MissingError) Error() string {
	return fmt.Sprintf("cannot read the documents at %s: %s", e.Path, reason(e.Err))
}

func (e *MissingError) Unwrap() error { return e.Err }

// An ingest is one run of [Library.Ingest].
type ingest struct {
	*Library
	IngestOptions
	mu     sync.Mutex
	report Report
}

// Ingest brings the index up to date with the sources. Each file is replaced
// at once and whole, so searches go on meanwhile and an interrupted run loses
// little. A file that cannot be read is a notice; a source that was never
// readable is a [*MissingError], returned once the others are done.
func (l *Library) Ingest(ctx context.Context, options IngestOptions) (Report, error) {
	l.ingesting.Lock()
	defer l.ingesting.Unlock()
	defer l.reader.Rest()
	in := &ingest{Library: l, IngestOptions: options}
	files, err := l.index.Files(ctx)
	if err != nil {
		return Report{}, fmt.Errorf("cannot read the document index: %w", err)
	}
	found := l.sources.survey()
	if !options.Prune {
		found.doubtEmptyFolders(files)
	}
	err = in.update(ctx, found, files)
	slices.SortStableFunc(in.report.Notices, func(a, b Notice) int { return cmp.Compare(a.Path, b.Path) })
	if ctx.Err() != nil {
		return in.report, ctx.Err()
	} else if err != nil {
		return in.report, fmt.Errorf("cannot update the document index: %w", err)
	}
	return in.report, l.missing(found, files)
}

// CheckSources returns a [*MissingError] for a source that cannot be opened
// and was never indexed. It is quick, for callers who ingest in the background.
func (l *Library) CheckSources(ctx context.Context) error {
	files, err := l.index.Files(ctx)
	if err != nil {
		return fmt.Errorf("cannot read the document index: %w", err)
	}
	return l.missing(l.sources.survey(), files)
}

func (l *Library) missing(found *survey, files []index.File) error {
	for _, source := range l.sources.list {
		if err := found.unreachable[source.Path]; err != nil && !anyBelow(source.Path, files) {
			return &MissingError{Path: source.Path, Err: err}
		}
	}
	return nil
}

func anyBelow(root string, files []index.File) bool {
	return slices.ContainsFunc(files, func(file index.File) bool { return isBelow(root, file.Path) })
}

func (in *ingest) update(ctx context.Context, found *survey, files []index.File) error {
	indexed := make(map[string]index.File, len(files))
	for _, file := range files {
		indexed[file.Path] = file
		if source, _ := in.sources.owner(file.Path); found.isGone(file.Path) || in.Prune && source == nil {
			if err := in.index.Delete(ctx, file.Path); err != nil {
				return err
			}
			in.catalog.invalidate()
			in.report.Removed++
		}
	}
	in.noteUnreachable(found, files)
	var stale []string
	for path, stamp := range found.stamps {
		if file := indexed[path]; in.isCurrent(file, stamp) {
			in.count(&in.report.Unchanged, file, true)
		} else {
			stale = append(stale, path)
		}
	}
	err := in.each(ctx, StageReading, largestFirst(stale), runtime.GOMAXPROCS(0), func(ctx context.Context, path string) error {
		return in.read(ctx, path, found.stamps[path], indexed[path])
	})
	if err != nil || in.meaning == nil {
		return err
	}
	in.reader.Rest()
	return in.embed(ctx)
}

func (in *ingest) noteUnreachable(found *survey, files []index.File) {
	kept := slices.DeleteFunc(slices.Clone(files), func(file index.File) bool { return found.isGone(file.Path) })
	for path, err := range found.unreachable {
		isSource := slices.ContainsFunc(in.sources.list, func(s *Source) bool { return s.Path == path })
		if anyBelow(path, kept) {
			in.notice(path, false, "Kept what was indexed from %s, which cannot be reached: %s.", path, reason(err))
		} else if !isSource {
			in.notice(path, false, "Skipped %s: %s.", path, reason(err))
		}
	}
}

func (in *ingest) isCurrent(file index.File, stamp string) bool {
	checked, _ := in.checked.Load(file.Path)
	return !in.Force && stamp != "" && (file.Stamp == stamp || checked == stamp+file.Version)
}

// largestFirst keeps one long report from running alone at the end.
func largestFirst(paths []string) []string {
	sizes := make(map[string]int64, len(paths))
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			sizes[path] = info.Size()
		}
	}
	slices.SortFunc(paths, func(a, b string) int { return cmp.Or(cmp.Compare(sizes[b], sizes[a]), cmp.Compare(a, b)) })
	return paths
}

// each does one stage's work on paths, several at a time.
func (in *ingest) each(ctx context.Context, stage Stage, paths []string, workers int, work func(context.Context, string) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	done := 0
	in.progress(stage, done, len(paths))
	for _, path := range paths {
		group.Go(func() error {
			if err := work(ctx, path); err != nil {
				return err
			}
			in.mu.Lock()
			defer in.mu.Unlock()
			done++
			in.progress(stage, done, len(paths))
			return nil
		})
		if ctx.Err() != nil {
			break
		}
	}
	return group.Wait()
}

func (in *ingest) progress(stage Stage, done, total int) {
	if in.Progress != nil && total > 0 {
		in.Progress(stage, done, total)
	}
}

// read indexes one file. Only trouble with the index is an error.
func (in *ingest) read(ctx context.Context, path, stamp string, old index.File) error {
	data, err := readFile(path)
	if err != nil { // stands in for the content, so that it differs from an empty file's
		data = []byte(err.Error())
	}
	encoding := in.sources.encodingOf(path)
	file := index.File{Path: path, Stamp: stamp, Version: version(path+encoding, data), Device: device(path)}
	if file.Version == old.Version && !in.Force {
		in.count(&in.report.Unchanged, old, true)
		in.checked.Store(path, stamp+old.Version)
		old.Stamp, old.Device = stamp, file.Device
		if stamp == "" {
			return nil
		}
		return in.index.Update(ctx, old)
	}
	var document *extract.Document
	if err == nil {
		document, err = in.reader.Read(ctx, path, encoding, data)
	}
	var content index.Content
	if problem, ok := errors.AsType[extract.Unreadable](err); ok {
		file.Problem = string(problem)
	} else if err != nil { // it may pass, so the old content stays and the next run tries again
		if ctx.Err() == nil {
			in.count(&in.report.Skipped, index.File{Path: path, Problem: reason(err)}, false)
		}
		return ctx.Err()
	} else {
		if document.AssumedEncoding {
			in.notice(path, false, "In %s, %s.", path, textfile.Assumed)
		}
		content, file.Terms = chunk.Content(document)
		file.Title, file.Subject, file.Date, file.Kind = document.Title, document.Subject, document.Date, document.Kind
		file.Pages, file.ImagePages, file.Passages = document.Pages, document.ImagePages, len(content.Passages)
	}
	if err := in.put(ctx, file, content, old); err != nil {
		return err
	}
	in.checked.Store(path, stamp+file.Version)
	if old.Version == "" {
		in.count(&in.report.Added, file, false)
	} else {
		in.count(&in.report.Changed, file, false)
	}
	return nil
}

func (in *ingest) put(ctx context.Context, file index.File, content index.Content, old index.File) error {
	if old.Version != "" {
		in.replacing.Lock()
		defer in.replacing.Unlock()
	}
	defer in.catalog.invalidate()
	return in.index.Put(ctx, file, content)
}

func version(path string, data []byte) string {
	digest := sha256.New()
	fmt.Fprintf(digest, "%d %q ", readerVersion, path)
	digest.Write(data)
	return hex.EncodeToString(digest.Sum(nil)[:12])
}

// count adds a file to a counter of the report, or to the skipped ones, and
// notes what is wrong with it.
func (in *ingest) count(counter *int, file index.File, known bool) {
	if file.Problem != "" {
		in.notice(file.Path, known, "Skipped %s: %s.", file.Path, file.Problem)
		counter = &in.report.Skipped
	}
	if note := imagePagesNote(file.ImagePages); note != "" {
		in.notice(file.Path, known, "In %s, %s.", file.Path, note)
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	*counter++
	if !known {
		in.report.Pages += file.Pages
	}
}

func (in *ingest) notice(path string, known bool, format string, args ...any) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.report.Notices = append(in.report.Notices, Notice{Path: path, Text: fmt.Sprintf(format, args...), Known: known})
}
