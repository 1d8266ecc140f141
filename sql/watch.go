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
	// A server that is down is tried again after failureMemory, and then waited
	// for only briefly, so that it does not hold up every question.
	failureMemory  = 2 * time.Second
	retryPatience  = 500 * time.Millisecond
	inspectTimeout = 5 * time.Minute
	leastPatience  = 15 * time.Second
)

// A watcher keeps a snapshot of the schema up to date. One look at the
// database serves everyone who waits for it, and outlives any of them.
type watcher struct {
	engine Engine
	build  func(tables []*Table, version string) *snapshot
	life   context.Context
	stop   context.CancelFunc
	// patience is how long a server that has answered before may keep a caller
	// waiting for its schema.
	patience time.Duration

	mu      sync.Mutex
	snap    *snapshot
	stamp   string
	err     error
	checked time.Time     // when the last look began or, if it failed, ended
	looking chan struct{} // closed when the look under way ends
}

func newWatcher(engine Engine, timeout time.Duration, build func([]*Table, string) *snapshot) *watcher {
	life, stop := context.WithCancel(context.Background())
	return &watcher{engine: engine, build: build, life: life, stop: stop, patience: max(timeout, leastPatience)}
}

// current returns the schema as it was at most maxAge ago.
func (w *watcher) current(ctx context.Context, maxAge time.Duration) (*snapshot, error) {
	asked, remote := time.Now(), w.engine.Freshness().Describe > 0
	for {
		w.mu.Lock()
		snap, failure, age := w.snap, w.err, asked.Sub(w.checked)
		if failure == nil && age < maxAge || failure != nil && remote && age < failureMemory {
			w.mu.Unlock()
			return snap, failure
		}
		if w.looking == nil {
			w.looking = make(chan struct{})
			go w.look()
			maxAge = time.Second // this look is new enough, however coarse the clock
		}
		looking := w.looking
		w.mu.Unlock()

		patience, excuse := inspectTimeout, errSlow
		if remote && failure != nil {
			patience, excuse = retryPatience, failure
		} else if remote && snap != nil {
			patience = w.patience
		}
		if err := w.await(ctx, looking, patience, excuse); err != nil {
			return nil, err
		}
	}
}

var errSlow = errors.New("it is slow to give its schema; try again shortly")

// await returns the error of a look, or excuse if that outlasts patience.
func (w *watcher) await(ctx context.Context, looking <-chan struct{}, patience time.Duration, excuse error) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(patience):
		return excuse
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
