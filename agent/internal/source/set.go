package source

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"footnote/agent/internal/recovery"
	"footnote/agent/internal/schema"
	"footnote/internal/access"
	"footnote/internal/spelling"
)

// Looking for changes costs a few system calls for each database, so the more
// there are, the longer a view is cached. The guard always sees the live schema.
const cachePerDatabase, longestCache = 10 * time.Millisecond, 3 * time.Second

// A Set is the configured databases, in order.
type Set []*Source

// Named returns the database with a name, in any case.
func (set Set) Named(name string) (*Source, error) {
	var names []string
	for _, s := range set {
		if strings.EqualFold(s.Name(), name) {
			return s, nil
		}
		names = append(names, s.Name())
	}
	if nearest, _ := spelling.Nearest(fmt.Sprintf("%.80s", name), names); nearest != "" {
		return nil, fmt.Errorf("there is no database named %.80q; did you mean %q?", name, nearest)
	}
	return nil, errors.New("no database is configured; add one under databases, or pass --db")
}

// ErrLoading marks a database that ReadyViews did not wait for.
var ErrLoading = errors.New("is still loading, or slow to respond")

// patience is how long ReadyViews waits for one more database.
const patience = 1500 * time.Millisecond

// Views returns the databases in which who may see a table, and says by name
// why others cannot be read. It looks at all of them at once.
func (set Set) Views(ctx context.Context, who access.Principal) (databases []*schema.Database, down map[string]error, err error) {
	return set.views(ctx, who, false)
}

// ReadyViews is Views, except that it leaves slow databases to go on loading.
func (set Set) ReadyViews(ctx context.Context, who access.Principal) (databases []*schema.Database, down map[string]error, err error) {
	return set.views(ctx, who, true)
}

// An outcome is the view of the database at a place in the set.
type outcome struct {
	place int
	view  *schema.Database
	err   error
}

func (set Set) views(ctx context.Context, who access.Principal, mayLeaveOut bool) (databases []*schema.Database, down map[string]error, err error) {
	maxAge := min(time.Duration(len(set)-1)*cachePerDatabase, longestCache)
	finished := make(chan outcome, len(set))
	// The work outlives the question, or a slow database would never get ready.
	detached := context.WithoutCancel(ctx)
	for i, s := range set {
		go func() {
			o := outcome{place: i}
			if panicked := recovery.Do(s.log, func() { o.view, o.err = s.View(detached, who, maxAge) }); panicked != nil {
				o.err = panicked
			}
			s.isSlow.Store(false)
			finished <- o
		}()
	}
	outcomes, err := set.await(ctx, finished, mayLeaveOut)
	if err != nil {
		return nil, nil, err
	}
	down = map[string]error{}
	for i, s := range set {
		switch o := outcomes[i]; {
		case o == nil:
			s.isSlow.Store(true)
			down[s.Name()] = fmt.Errorf("the database %s %w", s.Name(), ErrLoading)
		case o.err != nil:
			down[s.Name()] = s.PublicError(o.err)
		case len(o.view.Tables) > 0:
			databases = append(databases, o.view)
		}
	}
	return databases, down, nil
}

// await returns the outcomes by place, with nil for each that was left out.
func (set Set) await(ctx context.Context, finished <-chan outcome, mayLeaveOut bool) ([]*outcome, error) {
	outcomes := make([]*outcome, len(set))
	// An earlier question has waited in vain for those that are known to be slow.
	isSlow, awaited := make([]bool, len(set)), 0
	for i, s := range set {
		isSlow[i] = s.isSlow.Load()
		if !isSlow[i] {
			awaited++
		}
	}
	for range set {
		var giveUp <-chan time.Time
		if mayLeaveOut && awaited == 0 {
			giveUp = time.After(patience / 50)
		} else if mayLeaveOut {
			giveUp = time.After(patience)
		}
		select {
		case o := <-finished:
			outcomes[o.place] = &o
			if !isSlow[o.place] {
				awaited--
			}
		case <-giveUp:
			return outcomes, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	if len(set) == 0 {
		return nil, nil
	}
	return outcomes, ctx.Err()
}
