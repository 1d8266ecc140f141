// Package attach opens the files that people drop in a conversation. A table
// becomes a database behind the guard, and a document a library of its own.
// Neither is ever listed among the sources of another conversation.
package attach

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"footnote/agent/internal/calendar"
	"footnote/agent/internal/recovery"
	"footnote/agent/internal/source"
	"footnote/internal/answer"
	"footnote/rag"
	"footnote/sql"
)

// Readers are the implementations that read files. A kind whose reader is nil is not accepted.
type Readers struct {
	// IsTable reports whether OpenTables reads a file of that name.
	IsTable func(name string) bool
	// OpenTables may keep what it likes in cacheDir.
	OpenTables func(path, cacheDir string) (sql.Engine, error)
	// OpenIndex makes a new index for one document, at path.
	OpenIndex func(ctx context.Context, path string) (rag.Index, error)
	Reading   rag.Reading
}

func (r Readers) readsTable(name string) bool {
	return r.IsTable != nil && r.OpenTables != nil && r.IsTable(name)
}

// Accepts reports whether a file's name is that of a table or a document that r reads.
func (r Readers) Accepts(name string) bool {
	return r.readsTable(name) || r.OpenIndex != nil && rag.IsDocument(name)
}

// Config says how files are opened.
type Config struct {
	Readers
	// Dir takes a folder for each open file.
	Dir string
	// Idle is how long an unused file stays open. It must outlast a question.
	Idle     time.Duration
	Guard    sql.Options
	Calendar calendar.Calendar
	Log      *slog.Logger
}

// A Cache keeps files open between the questions about them, and then removes all trace of them.
type Cache struct {
	config Config

	mu   sync.Mutex
	open map[[2]string]*entry // by ID and name
}

type entry struct {
	// ready is closed once file or err is set.
	ready   chan struct{}
	file    *File
	err     error
	idle    *time.Timer
	closing sync.Once
}

// A File is open, as a Source or else as a Library.
type File struct {
	Source  *source.Source
	Library *rag.Library
	// Notices say what of a document could not be read.
	Notices []string
	dir     string
}

// NewCache also removes what a process that was stopped has left behind.
func NewCache(config Config) *Cache {
	c := &Cache{config: config, open: map[[2]string]*entry{}}
	if c.prune() {
		time.AfterFunc(2*config.Idle, func() { c.prune() })
	}
	return c
}

// prune reports whether it left folders, which another process may be using.
func (c *Cache) prune() (left bool) {
	folders, _ := os.ReadDir(c.config.Dir) // it is made on first use
	for _, folder := range folders {
		info, err := folder.Info()
		if err == nil && time.Since(info.ModTime()) >= 2*c.config.Idle {
			c.remove(filepath.Join(c.config.Dir, folder.Name()))
		} else {
			left = true
		}
	}
	return left
}

func (c *Cache) remove(dir string) {
	if err := os.RemoveAll(dir); err != nil {
		c.config.Log.Warn("cannot remove the copy of an attached file", "error", err)
	}
}

// Open returns a file that has been read. Its error may be shown to the asker.
func (c *Cache) Open(ctx context.Context, file answer.File) (*File, error) {
	key := [2]string{file.ID, file.Name}
	c.mu.Lock()
	e := c.open[key]
	if e == nil || !e.idle.Stop() {
		e = &entry{ready: make(chan struct{})}
		e.idle = time.AfterFunc(c.config.Idle, func() { c.close(key, e) })
		c.open[key] = e
		go c.fill(context.WithoutCancel(ctx), key, e, file)
	}
	e.idle.Reset(c.config.Idle)
	c.mu.Unlock()
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-e.ready:
	}
	if e.err == nil {
		_ = os.Chtimes(e.file.dir, time.Now(), time.Now()) // it tells other processes that the folder is in use
	}
	return e.file, e.err
}

// fill reads a file for everyone who waits for it. A failure is not kept.
func (c *Cache) fill(ctx context.Context, key [2]string, e *entry, file answer.File) {
	ctx, cancel := context.WithTimeout(ctx, c.config.Idle)
	defer cancel()
	e.file = &File{}
	if panicked := recovery.Do(c.config.Log, func() { e.err = c.read(ctx, file, e.file) }); panicked != nil {
		e.err = panicked
	}
	close(e.ready)
	if e.err != nil {
		c.close(key, e)
	}
}

func (c *Cache) close(key [2]string, e *entry) {
	c.mu.Lock()
	if c.open[key] == e {
		delete(c.open, key)
	}
	c.mu.Unlock()
	<-e.ready
	e.closing.Do(func() {
		if e.file.Source != nil {
			_ = e.file.Source.Close() // its folder goes next
		}
		if e.file.Library != nil {
			_ = e.file.Library.Close()
		}
		c.remove(e.file.dir)
	})
}

func (c *Cache) read(ctx context.Context, file answer.File, into *File) error {
	name := filepath.Base(file.Name)
	if !c.config.Accepts(name) || name != file.Name || strings.ContainsAny(name, "\"<>\n") {
		return errors.New("its name is not that of a table or a document")
	}
	data, err := file.Read(ctx)
	if err != nil {
		return err
	}
	path, err := c.save(name, data, into)
	if err != nil {
		c.config.Log.Error("cannot keep a copy of an attached file", "error", err)
		return errors.New("no copy of it could be kept; the cause is in my log")
	}
	if c.config.readsTable(name) {
		return c.readTables(ctx, path, into)
	}
	return c.readDocument(ctx, path, into)
}

func (c *Cache) save(name string, data []byte, into *File) (path string, err error) {
	if err := os.MkdirAll(c.config.Dir, 0o700); err != nil {
		return "", err
	}
	if into.dir, err = os.MkdirTemp(c.config.Dir, "file"); err != nil {
		return "", err
	}
	path = filepath.Join(into.dir, name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		return "", err
	}
	// A file that has just changed would be waited for, but this one is whole.
	return path, os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour))
}

func (c *Cache) readTables(ctx context.Context, path string, into *File) error {
	engine, err := c.config.OpenTables(path, filepath.Join(into.dir, "copy"))
	if err != nil {
		return err
	}
	db := sql.New(filepath.Base(path), engine, c.config.Guard)
	if into.Source, err = source.New(source.Config{DB: db, Calendar: c.config.Calendar}, c.config.Log); err != nil {
		return errors.Join(err, db.Close())
	}
	_, err = db.Schema(ctx, source.Inspector)
	if fault, ok := errors.AsType[*sql.FileError](err); ok {
		return errors.New(fault.Reason)
	}
	if err != nil {
		return into.Source.PublicError(err)
	}
	return nil
}

func (c *Cache) readDocument(ctx context.Context, path string, into *File) error {
	var report rag.Report
	index, err := c.config.OpenIndex(ctx, filepath.Join(into.dir, "index.sqlite"))
	if err == nil {
		into.Library = rag.New(index, rag.Options{Sources: []rag.Source{{Name: answer.AttachedSource, Path: path}}, Reading: c.config.Reading, Log: c.config.Log})
		report, err = into.Library.Ingest(ctx, rag.IngestOptions{})
	}
	if err != nil {
		c.config.Log.Error("cannot index an attached document", "error", err)
		return errors.New("it could not be indexed; the cause is in my log")
	}
	for _, notice := range report.Notices {
		into.Notices = append(into.Notices, strings.ReplaceAll(notice.Text, path, filepath.Base(path)))
	}
	if report.Added == 0 {
		reason := strings.TrimPrefix(strings.Join(into.Notices, " "), fmt.Sprintf("Skipped %s: ", filepath.Base(path)))
		return errors.New(strings.TrimSuffix(reason, "."))
	}
	return nil
}
