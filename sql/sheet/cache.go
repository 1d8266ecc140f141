package sheet

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"footnote/internal/safefile"
	"footnote/sql/sqlite"
)

const (
	// readerVersion changes when the same file would be read differently.
	readerVersion = 1
	// A partial copy that has not grown for abandonedAfter is a killed process's.
	abandonedAfter = 10 * time.Minute
	// A copy that no process has opened for unusedAfter is removed.
	unusedAfter = 30 * 24 * time.Hour
)

// A cache holds the copy of one source: PREFIX-VERSION.sqlite, with its tables
// described in PREFIX-VERSION.json. Several processes may share it.
type cache struct {
	dir, prefix string
	temporary   bool
}

func newCache(path string, o Options) *cache {
	key := fmt.Sprintf("%d %q", readerVersion, []any{path, o.DateOrder, o.DecimalMark, o.TextColumns, o.Encoding, o.Location.String()})
	return &cache{dir: o.CacheDir, prefix: fmt.Sprintf("sheet-%.8x-", sha256.Sum256([]byte(key)))}
}

func (c *cache) path(version, extension string) string {
	return filepath.Join(c.dir, c.prefix+version+extension)
}

func (c *cache) has(version string) bool {
	_, err := os.Stat(c.path(version, ".sqlite"))
	return c.dir != "" && err == nil
}

// open fails on a copy that is absent or damaged.
func (c *cache) open(version string) (*loaded, error) {
	if !c.has(version) {
		return nil, os.ErrNotExist
	}
	data, err := os.ReadFile(c.path(version, ".json"))
	if err != nil {
		return nil, err
	}
	var tables []*table
	if err := json.Unmarshal(data, &tables); err != nil {
		return nil, err
	}
	l := &loaded{tables: map[string]*table{}}
	for _, t := range tables {
		l.tables[t.Name] = t
	}
	if l.Engine, err = sqlite.Open(c.path(version, ".sqlite")); err != nil {
		return nil, err
	}
	if _, err := l.Stamp(context.Background()); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	_ = os.Chtimes(c.path(version, ".json"), time.Now(), time.Now()) // at worst, it is removed and made again
	c.prune(c.prefix, version)
	return l, nil
}

// build has write fill a new database, which no reader sees until it is whole.
func (c *cache) build(version string, write func(database string) ([]*table, error)) (err error) {
	if c.dir == "" {
		c.dir, err = os.MkdirTemp("", "footnote-sheet")
		c.temporary = err == nil
	} else {
		err = os.MkdirAll(c.dir, 0o700)
	}
	if err != nil {
		return cacheError{err}
	}
	c.prune("sheet-", version)
	partial, err := os.CreateTemp(c.dir, c.prefix+"*.partial")
	if err != nil {
		return cacheError{err}
	}
	defer os.Remove(partial.Name())
	defer partial.Close()
	tables, err := write(partial.Name())
	if err != nil {
		return err
	}
	description, err := json.Marshal(tables)
	err = errors.Join(err, partial.Sync(), partial.Close())
	if err == nil {
		err = safefile.Write(c.path(version, ".json"), description, 0o600)
	}
	if err == nil {
		err = os.Rename(partial.Name(), c.path(version, ".sqlite"))
	}
	return inCache(err)
}

// prune removes this source's other versions, and whatever was abandoned, among
// the names that start with within. What it fails to remove costs only space.
func (c *cache) prune(within, version string) {
	entries, _ := os.ReadDir(c.dir)
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, within) {
			continue
		}
		info, err := entry.Info()
		if err != nil {
			continue
		}
		age, path := time.Since(info.ModTime()), filepath.Join(c.dir, name)
		isOutdated := strings.HasPrefix(name, c.prefix) && !strings.HasPrefix(name, c.prefix+version)
		switch extension := filepath.Ext(name); {
		case extension == ".partial" && age > abandonedAfter:
			_ = os.Remove(path)
		case extension == ".json" && (isOutdated || age > unusedAfter):
			_ = os.Remove(strings.TrimSuffix(path, extension) + ".sqlite")
			_ = os.Remove(path)
		}
	}
}

func (c *cache) close() error {
	if c.temporary {
		return os.RemoveAll(c.dir)
	}
	return nil
}

// A cacheError is a failure to write the copy, and no fault of the file.
type cacheError struct{ error }

func (e cacheError) Error() string {
	return fmt.Sprintf("its copy cannot be written (%v); check that data_dir has room and can be written to", e.error)
}

func inCache(err error) error {
	if err == nil {
		return nil
	}
	return cacheError{err}
}
