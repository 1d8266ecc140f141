package sql

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"
)

const (
	// A server that is down is tried again after retryAfter, and then waited
	// for only briefly, so that it does not hold up every question.
	retryAfter     = 2 * time.Second
	retryTimeout   = 500 * time.Millisecond
	inspectTimeout = 5 * time.Minute
	minTimeout     = 15 * time.Second
)

// A watcher keeps a snapshot of the schema up to date. One read of the
// database serves everyone who waits for it, and outlives any of them.
type watcher struct {
	engine Engine
	build  func(tables []*Table, version string) *snapshot
	life   context.Context
	stop   context.CancelFunc
	// timeout is how long a server that has answered before may keep a caller
	// waiting for its schema.
	timeout time.Duration

	mu         sync.Mutex
	snap       *snapshot
	stamp      string
	err        error
	checked    time.Time     // when the last refresh began or, if it failed, ended
	refreshing chan struct{} // closed when the refresh under way ends
}

func newWatcher(engine Engine, timeout time.Duration, build func([]*Table, string) *snapshot) *watcher {
	life, stop := context.WithCancel(context.Background())
	return &watcher{engine: engine, build: build, life: life, stop: stop, timeout: max(timeout, minTimeout)}
}

// current returns the schema as it was at most maxAge ago.
func (w *watcher) current(ctx context.Context, maxAge time.Duration) (*snapshot, error) {
	asked, remote := time.Now(), w.engine.Freshness().Describe > 0
	for {
		w.mu.Lock()
		snap, failure, age := w.snap, w.err, asked.Sub(w.checked)
		if failure == nil && age < maxAge || failure != nil && remote && age < retryAfter {
			w.mu.Unlock()
			return snap, failure
		}
		if w.refreshing == nil {
			w.refreshing = make(chan struct{})
			go w.refresh()
			maxAge = time.Second // this refresh is new enough, however coarse the clock
		}
		refreshing := w.refreshing
		w.mu.Unlock()

		timeout, timeoutErr := inspectTimeout, errSlow
		if remote && failure != nil {
			timeout, timeoutErr = retryTimeout, failure
		} else if remote && snap != nil {
			timeout = w.timeout
		}
		if err := w.await(ctx, refreshing, timeout, timeoutErr); err != nil {
			return nil, err
		}
	}
}

var errSlow = errors.New("it is slow to give its schema; try again shortly")

// await waits for the schema refresh, or returns timeoutErr.
func (w *watcher) await(ctx context.Context, refreshing <-chan struct{}, timeout time.Duration, timeoutErr error) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(timeout):
		return timeoutErr
	case <-refreshing:
		w.mu.Lock()
		defer w.mu.Unlock()
		return w.err
	}
}

// refresh is the only writer of w's state, and one runs at a time.
func (w *watcher) refresh() {
	checked := time.Now()
	snap, stamp, err := w.latest()

	w.mu.Lock()
	defer w.mu.Unlock()
	if w.err = err; err == nil {
		w.snap, w.stamp, w.checked = snap, stamp, checked
	} else {
		w.checked = time.Now()
	}
	close(w.refreshing)
	w.refreshing = nil
}

// latest reads the schema again if its stamp has changed.
func (w *watcher) latest() (snap *snapshot, stamp string, err error) {
	defer func() {
		if cause := recover(); cause != nil { // one odd file or view must not end the bot
			err = fmt.Errorf("its schema could not be read: %v", cause)
		}
	}()
	stamp, err = w.engine.Stamp(w.life)
	if err != nil || w.snap != nil && stamp == w.stamp {
		return w.snap, stamp, err
	}
	snap, err = w.inspect()
	return snap, stamp, err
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
