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

	"footnote/internal/access"
	"footnote/internal/safefile"
	"footnote/sql"
)

const (
	// cacheFormat changes with Sample. A cache of another format is made anew.
	cacheFormat = "6"
	// A sample older than freshFor is used while a new one is taken. One older
	// than usableFor is not used at all.
	freshFor, usableFor = 15 * time.Minute, 24 * time.Hour
	// A sample that took longer than this is not retaken on every change of rows.
	cheapSample = 250 * time.Millisecond
	// A database is left alone for this many times as long as its sample took.
	pauseFactor = 20
)

// A Cache keeps one database's index current, in memory and on disk.
type Cache struct {
	db   *sql.DB
	who  access.Principal
	path string
	log  *slog.Logger

	mu      sync.Mutex
	current cached
	index   *Index
	// refreshed is closed when the work in the background ends, and nil while
	// there is none. None starts before notBefore.
	refreshed chan struct{}
	notBefore time.Time
}

type cached struct {
	Version string
	Took    time.Duration
	Sample  *Sample
	// Partial is true until background sampling has finished.
	Partial bool
}

// nextRefresh returns the earliest time at which to sample the database again.
func (c cached) nextRefresh() time.Time {
	if c.Partial {
		return time.Time{}
	}
	return c.Sample.Taken.Add(pauseFactor * c.Took)
}

func (c cached) isStale() bool {
	return time.Since(c.Sample.Taken) > freshFor && time.Now().After(c.nextRefresh())
}

// NewCache keeps its file in dir, or none when that is empty.
func NewCache(db *sql.DB, dir string, log *slog.Logger) *Cache {
	k := &Cache{db: db, who: sampler, log: log}
	if dir != "" {
		k.path = filepath.Join(dir, fmt.Sprintf("values-%.8x.gob", sha256.Sum256([]byte(db.Name()))))
	}
	return k
}

// Index returns an index of the database at the given version. It waits for a
// quick run at most, and leaves the rest to the background.
func (k *Cache) Index(ctx context.Context, version string) (*Index, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	version = fmt.Sprintf("%s %x", cacheFormat, sha256.Sum256([]byte(version)))
	if k.index == nil {
		k.load(version)
	}
	var begun *sampling
	if k.index == nil || time.Since(k.index.Taken) > usableFor || k.current.Version != version && k.current.Took < cheapSample {
		s, sample, err := k.begin(ctx)
		if err != nil {
			return nil, err
		}
		fresh := cached{Version: version, Took: time.Since(sample.Taken), Sample: sample, Partial: !s.isDone()}
		k.save(fresh)
		k.use(fresh)
		begun = s
	}
	if due := k.current.Partial || k.current.Version != version || k.current.isStale(); due && k.refreshed == nil && time.Now().After(k.notBefore) {
		k.refreshed = make(chan struct{})
		go k.refresh(context.WithoutCancel(ctx), version, begun)
	}
	return k.index, nil
}

// Wait returns when the work that Index has left to the background is done.
func (k *Cache) Wait(ctx context.Context) error {
	k.mu.Lock()
	refreshed := k.refreshed
	k.mu.Unlock()
	if refreshed == nil {
		return nil
	}
	select {
	case <-refreshed:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (k *Cache) use(c cached) {
	k.current, k.index, k.notBefore = c, NewIndex(c.Sample), c.nextRefresh()
}

func (k *Cache) begin(ctx context.Context) (*sampling, *Sample, error) {
	s, err := newSampling(ctx, k.db, k.who)
	if err != nil {
		return nil, nil, err
	}
	sample, err := s.run(ctx, quickBudget)
	return s, sample, err
}

// refresh finishes s, or a new sampling if that is nil. It ends by itself, within the budgets.
func (k *Cache) refresh(ctx context.Context, version string, s *sampling) {
	started := time.Now()
	var sample *Sample
	var err error
	if s == nil {
		s, _, err = k.begin(ctx)
	}
	if err == nil {
		sample, err = s.run(ctx, backgroundBudget)
	}
	fresh := cached{Version: version, Sample: sample}
	if err == nil {
		fresh.Took = time.Since(sample.Taken)
		k.save(fresh)
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	close(k.refreshed)
	k.refreshed = nil
	if err != nil {
		k.notBefore = started.Add(pauseFactor * time.Since(started))
		return
	}
	k.use(fresh)
}

// load takes only a fresh file: a short-lived process would end before it had
// refreshed a stale one.
func (k *Cache) load(version string) {
	var c cached
	data, err := os.ReadFile(k.path)
	if err == nil && gob.NewDecoder(bytes.NewReader(data)).Decode(&c) == nil && c.Version == version && !c.isStale() {
		k.use(c)
	}
}

func (k *Cache) save(c cached) {
	if k.path == "" {
		return
	}
	var data bytes.Buffer
	err := errors.Join(gob.NewEncoder(&data).Encode(c), os.MkdirAll(filepath.Dir(k.path), 0o700))
	if err == nil {
		err = safefile.Write(k.path, data.Bytes(), 0o600)
	}
	if err != nil {
		k.log.Warn("cannot keep the sample of values, so the next start will be slower", "error", err)
	}
}
