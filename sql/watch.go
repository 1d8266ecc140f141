package sql

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"sync"
	"time"
)

const (
	// failureMemory spares each question the wait for a server that is down.
	failureMemory  = 2 * time.Second
	inspectTimeout = 5 * time.Minute
	// hangLimit is how long a database that has answered before may keep a
	// caller waiting for its schema.
	hangLimit = 15 * time.Second
)

// A watcher keeps a snapshot of the schema up to date. One look at the
// database serves everyone who waits for it, and outlives any of them.
type watcher struct {
	engine Engine
	build  func(tables []*Table, version string) *snapshot
	life   context.Context
	stop   context.CancelFunc

	mu      sync.Mutex
	snap    *snapshot
	stamp   string
	err     error
	checked time.Time     // when the last look began or, if it failed, ended
	looking chan struct{} // closed when the look under way ends
}

func newWatcher(engine Engine, build func([]*Table, string) *snapshot) *watcher {
	life, stop := context.WithCancel(context.Background())
	return &watcher{engine: engine, build: build, life: life, stop: stop}
}

// current returns the schema as it was at most maxAge ago.
func (w *watcher) current(ctx context.Context, maxAge time.Duration) (*snapshot, error) {
	asked := time.Now()
	if w.engine.Freshness().Describe > 0 {
		if err := w.recentFailure(asked); err != nil {
			return nil, err
		}
	}
	for {
		w.mu.Lock()
		snap, err := w.snap, w.err
		if err == nil && w.checked.After(asked.Add(-maxAge)) {
			w.mu.Unlock()
			return snap, nil
		}
		if w.looking == nil {
			w.looking = make(chan struct{})
			go w.look()
			maxAge = time.Since(asked) + time.Second // this look is new enough, however coarse the clock
		}
		looking := w.looking
		w.mu.Unlock()

		if err := w.await(ctx, looking, snap != nil); err != nil {
			return nil, err
		}
	}
}

func (w *watcher) recentFailure(now time.Time) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if now.Sub(w.checked) < failureMemory {
		return w.err
	}
	return nil
}

func (w *watcher) await(ctx context.Context, looking <-chan struct{}, answeredBefore bool) error {
	var hang <-chan time.Time
	if answeredBefore {
		hang = time.After(hangLimit)
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-hang:
		return errors.New("it is slow to give its schema; try again shortly")
	case <-looking:
		w.mu.Lock()
		defer w.mu.Unlock()
		return w.err
	}
}

// look is the only writer of w's state, and one runs at a time.
func (w *watcher) look() {
	checked, snap := time.Now(), w.snap
	stamp, err := w.engine.Stamp(w.life)
	if err == nil && (snap == nil || stamp != w.stamp) {
		snap, err = w.inspect()
	}

	w.mu.Lock()
	defer w.mu.Unlock()
	if w.err = err; err == nil {
		w.snap, w.stamp, w.checked = snap, stamp, checked
	} else {
		w.checked = time.Now()
	}
	close(w.looking)
	w.looking = nil
}

func (w *watcher) inspect() (*snapshot, error) {
	ctx, cancel := context.WithTimeout(w.life, inspectTimeout)
	defer cancel()
	tables, err := w.engine.Inspect(ctx)
	if err != nil {
		return nil, err
	}
	hash := sha256.New()
	if err := json.NewEncoder(hash).Encode(tables); err != nil {
		return nil, err
	}
	version := hex.EncodeToString(hash.Sum(nil)[:8])
	if w.snap != nil && w.snap.schema.Version == version {
		return w.snap, nil
	}
	return w.build(tables, version), nil
}
