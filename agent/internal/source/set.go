package source

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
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

// Views returns the databases in which who may see a table, and says by name
// why others cannot be read. It looks at several at once.
func (set Set) Views(ctx context.Context, who access.Principal) (databases []*schema.Database, down map[string]error, err error) {
	views, errs := make([]*schema.Database, len(set)), make([]error, len(set))
	maxAge := min(time.Duration(len(set)-1)*cachePerDatabase, longestCache)
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(len(set), 4*runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(set); i = int(next.Add(1)) - 1 {
				panicked := recovery.Do(set[i].log, func() { views[i], errs[i] = set[i].View(ctx, who, maxAge) })
				if panicked != nil {
					errs[i] = panicked
				}
			}
		})
	}
	workers.Wait()
	if err := ctx.Err(); err != nil && len(set) > 0 {
		return nil, nil, err
	}
	down = map[string]error{}
	for i, s := range set {
		if errs[i] != nil {
			down[s.Name()] = s.PublicError(errs[i])
		} else if len(views[i].Tables) > 0 {
			databases = append(databases, views[i])
		}
	}
	return databases, down, nil
}
