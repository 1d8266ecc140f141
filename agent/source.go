package agent

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"footnote/agent/internal/calendar"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/values"
	"footnote/internal/access"
	"footnote/internal/catalog"
	"footnote/internal/spelling"
	"footnote/sql"
)

// Looking for changes costs a few system calls for each database, so the more
// there are, the longer a map is trusted. The guard always sees the live schema.
const trustPerDatabase, longestTrust = 10 * time.Millisecond, 3 * time.Second

// surveyor sees whole schemas, in order to know what a role does not.
var surveyor = access.As("footnote:survey", access.Role{Sensitive: true})

// A source is a database and what is known of it, kept up to date.
type source struct {
	Database
	log      *slog.Logger
	values   *values.Cache
	calendar calendar.Calendar

	mu           sync.Mutex
	stamp        string
	catalog      *catalog.File
	manifest     string // the path of dbt's, which is part of the catalog
	catalogStamp string
	maps         map[string]drawnMap // by rights
	// warned is the catalog whose mistakes have been logged; quiet logs none.
	warned *catalog.File
	quiet  atomic.Bool
}

type drawnMap struct {
	from    schema.Inputs
	checked time.Time
	*schema.Database
}

func newSource(db Database, options Options) (*source, error) {
	s := &source{
		Database: db, log: options.Log, calendar: options.calendar(),
		values: values.NewCache(db.DB, options.CacheDir, options.Log), maps: map[string]drawnMap{},
	}
	return s, s.look()
}

// look rereads the catalog if it or its manifest has changed. After a mistake the last good one stays.
func (s *source) look() error {
	if s.Stamp != nil {
		s.stamp = s.Stamp()
	}
	stamp := fileStamp(s.Catalog)
	if stamp+fileStamp(s.manifest) == s.catalogStamp {
		return nil
	}
	file, err := catalog.Load(s.Catalog)
	if file != nil {
		s.manifest = file.Manifest
	}
	if s.catalogStamp = stamp + fileStamp(s.manifest); err == nil {
		s.catalog = file
	}
	return err
}

func fileStamp(path string) string {
	if path == "" {
		return "none"
	}
	info, err := os.Stat(path)
	if err != nil {
		return "absent"
	}
	return fmt.Sprint(info.Size(), info.ModTime())
}

func (s *source) currentCatalog() *catalog.File {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.catalog
}

// atlas returns the database as who may see it, as of at most maxAge ago.
func (s *source) atlas(ctx context.Context, who access.Principal, maxAge time.Duration) (_ *schema.Database, err error) {
	if drawn := s.drawn(who); time.Since(drawn.checked) < maxAge {
		return drawn.Database, nil
	}
	from, checked := schema.Inputs{Name: s.Name(), Dialect: s.Dialect(), Calendar: s.calendar}, time.Now()
	if from.Whole, err = s.Schema(ctx, surveyor); err != nil {
		return nil, err
	}
	if from.Visible, err = s.Schema(ctx, who); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.look(); err != nil {
		s.log.Warn("the catalog has a mistake, so its last good version stays in use", "error", err)
	}
	from.Catalog = s.catalog
	if from.Values, err = s.values.Index(ctx, from.Whole.Version+" "+s.stamp); err != nil {
		return nil, err
	}
	drawn := s.maps[who.Rights()]
	if drawn.from.Visible != from.Visible || drawn.from.Catalog != from.Catalog || drawn.from.Values != from.Values {
		drawn.from, drawn.Database = from, schema.Build(from)
		s.warnOfFaults(from, drawn.Faults)
	}
	drawn.checked = checked
	s.maps[who.Rights()] = drawn
	return drawn.Database, nil
}

// fullAtlas returns the whole database, once a slow one has given all its samples.
func (s *source) fullAtlas(ctx context.Context) (*schema.Database, error) {
	if _, err := s.atlas(ctx, surveyor, 0); err != nil {
		return nil, err
	}
	if err := s.values.Wait(ctx); err != nil {
		return nil, err
	}
	return s.atlas(ctx, surveyor, 0)
}

func (s *source) drawn(who access.Principal) drawnMap {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.maps[who.Rights()]
}

// warnOfFaults logs a catalog's mistakes once. What a role's map lacks may only
// be closed, so they are confirmed on the whole schema.
func (s *source) warnOfFaults(from schema.Inputs, suspected []error) {
	if len(suspected) == 0 || s.warned == from.Catalog || s.quiet.Load() {
		return
	}
	s.warned, from.Visible = from.Catalog, from.Whole
	for _, fault := range schema.Build(from).Faults {
		s.log.Warn("part of the catalog is not used", "error", fault)
	}
}

// publicError hides why a database is down, which may name its host or account.
func (s *source) publicError(err error) error {
	if _, ok := errors.AsType[*sql.QueryError](err); ok || errors.Is(err, context.Canceled) {
		return err
	}
	s.log.Warn("a database is unavailable", "database", s.Name(), "error", err)
	return fmt.Errorf("the database %s cannot be read just now; \"bot doctor\" says why", s.Name())
}

func (a *Agent) source(name string) (*source, error) {
	var names []string
	for _, s := range a.sources {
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

// A view is the databases as one principal sees them at one moment.
type view struct {
	databases []*schema.Database
	// down says, by name, why each of the others cannot be read.
	down map[string]error
}

// survey looks at every database side by side, or only at the one named.
func (a *Agent) survey(ctx context.Context, who access.Principal, only string) (view, error) {
	sources := a.sources
	if only != "" {
		s, err := a.source(only)
		if err != nil {
			return view{}, err
		}
		sources = []*source{s}
	}
	maps, errs := make([]*schema.Database, len(sources)), make([]error, len(sources))
	maxAge := min(time.Duration(len(sources)-1)*trustPerDatabase, longestTrust)
	var next atomic.Int64
	var group errgroup.Group
	for range min(len(sources), 4*runtime.GOMAXPROCS(0)) {
		group.Go(func() error {
			for i := int(next.Add(1)) - 1; i < len(sources); i = int(next.Add(1)) - 1 {
				if err := a.safely(func() { maps[i], errs[i] = sources[i].atlas(ctx, who, maxAge) }); err != nil {
					errs[i] = err
				}
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return view{}, err
	}
	v := view{down: map[string]error{}}
	for i, s := range sources {
		if errs[i] != nil {
			v.down[s.Name()] = s.publicError(errs[i])
		} else if len(maps[i].Tables) > 0 {
			v.databases = append(v.databases, maps[i])
		}
	}
	return v, nil
}
