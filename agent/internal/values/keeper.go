package values

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"footnote/internal/safefile"
	"footnote/sql"
)

const (
	// cacheFormat changes with Sample. A cache of another format is made anew.
	cacheFormat = "2"
	// A sample older than freshFor is used while a new one is taken. One older
	// than usableFor is not used at all.
	freshFor, usableFor = 15 * time.Minute, 24 * time.Hour
	// A sample that took longer than this is not retaken on every change of rows.
	quick = 250 * time.Millisecond
)

// A Keeper keeps one database's index current, in memory and on disk.
type Keeper struct {
	db   *sql.DB
	path string
	log  *slog.Logger

	mu         sync.Mutex
	held       cached
	index      *Index
	refreshing bool
}

type cached struct {
	Version string
	Took    time.Duration
	Sample  *Sample
}

// NewKeeper keeps its file in dir, or none when that is empty.
func NewKeeper(db *sql.DB, dir string, log *slog.Logger) *Keeper {
	k := &Keeper{db: db, log: log}
	if dir != "" {
		k.path = filepath.Join(dir, fmt.Sprintf("values-%.8x.gob", sha256.Sum256([]byte(db.Name()))))
	}
	return k
}

// Index returns an index of the database at the given version.
func (k *Keeper) Index(ctx context.Context, version string) (*Index, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	version = fmt.Sprintf("%s %x", cacheFormat, sha256.Sum256([]byte(version)))
	if k.index == nil {
		k.load(version)
	}
	changed := k.held.Version != version
	switch {
	case k.index == nil, time.Since(k.index.Taken) > usableFor, changed && k.held.Took < quick:
		fresh, err := k.take(ctx, version)
		if err != nil {
			return nil, err
		}
		k.hold(fresh)
	case !k.refreshing && (time.Since(k.index.Taken) > freshFor || changed && time.Since(k.index.Taken) > 20*k.held.Took):
		k.refreshing = true
		go k.refresh(context.WithoutCancel(ctx), version)
	}
	return k.index, nil
}

func (k *Keeper) hold(c cached) { k.held, k.index = c, NewIndex(c.Sample) }

// refresh ends by itself, within the sample's time budget.
func (k *Keeper) refresh(ctx context.Context, version string) {
	fresh, err := k.take(ctx, version)
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.refreshing = false; err == nil {
		k.hold(fresh)
	}
}

func (k *Keeper) take(ctx context.Context, version string) (cached, error) {
	sample, err := Take(ctx, k.db)
	if err != nil {
		return cached{}, err
	}
	fresh := cached{Version: version, Took: time.Since(sample.Taken), Sample: sample}
	if err := k.save(fresh); err != nil {
		k.log.Warn("cannot keep the sample of values, so the next start will be slower", "error", err)
	}
	return fresh, nil
}

// load takes only a fresh file: a short-lived process would end before it had
// refreshed a stale one.
func (k *Keeper) load(version string) {
	var c cached
	data, err := os.ReadFile(k.path)
	if err == nil && gob.NewDecoder(bytes.NewReader(data)).Decode(&c) == nil && c.Version == version && time.Since(c.Sample.Taken) < freshFor {
		k.hold(c)
	}
}

func (k *Keeper) save(c cached) error {
	if k.path == "" {
		return nil
	}
	var data bytes.Buffer
	if err := errors.Join(gob.NewEncoder(&data).Encode(c), os.MkdirAll(filepath.Dir(k.path), 0o700)); err != nil {
		return err
	}
	return safefile.Write(k.path, data.Bytes(), 0o600)
}
