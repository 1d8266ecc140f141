// Package source keeps what is known of each database up to date: its schema,
// catalog and sampled values, as each role may see them. Questions reach it
// only through package tools.
package source

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"footnote/agent/internal/calendar"
	"footnote/agent/internal/schema"
	"footnote/agent/internal/values"
	"footnote/internal/access"
	"footnote/internal/catalog"
	"footnote/sql"
)

// Inspector sees whole schemas, in order to know what a role does not. It
// never reads rows.
var Inspector = access.As("footnote:survey", access.Role{Sensitive: true})

// Config describes one database.
type Config struct {
	DB *sql.DB
	// Catalog is the path of its catalog file, which need not exist.
	Catalog string
	// Stamp, if set, changes when its rows have changed.
	Stamp func() string
	// CacheDir keeps samples of values between runs.
	CacheDir string
	Calendar calendar.Calendar
}

// A Source is a database and what is known of it.
type Source struct {
	*sql.DB
	config Config
	log    *slog.Logger
	values *values.Cache

	mu           sync.Mutex
	catalog      *catalog.File
	manifest     string // the path of dbt's, which is part of the catalog
	catalogStamp string
	taught       overlay
	views        map[string]cachedView // by rights
	// warned is the catalog whose mistakes have been logged; quiet logs none.
	warned *catalog.File
	quiet  atomic.Bool
	// isSlow is set from when a question gave up on its view until one is made.
	isSlow atomic.Bool
}

type cachedView struct {
	inputs  schema.Inputs
	checked time.Time
	db      *schema.Database
	// filtered is set for rights with row rules.
	filtered *values.FilteredCache
}

// maxViews bounds the views that are kept. A personal row rule makes one for each asker.
const maxViews = 200

// New reads the catalog, but does not connect yet.
func New(config Config, log *slog.Logger) (*Source, error) {
	s := &Source{
		DB: config.DB, config: config, log: log,
		values: values.NewCache(config.DB, config.CacheDir, log), views: map[string]cachedView{},
	}
	_, err := s.Catalog()
	return s, err
}

// CatalogPath returns where the catalog is, or would be.
func (s *Source) CatalogPath() string { return s.config.Catalog }

// Catalog returns the catalog, read again if it or its manifest has changed.
// A mistake is reported once, beside the last good version.
func (s *Source) Catalog() (*catalog.File, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	stamp := fileStamp(s.config.Catalog)
	if stamp+fileStamp(s.manifest) == s.catalogStamp {
		return s.catalog, nil
	}
	file, err := catalog.Load(s.config.Catalog)
	if file != nil {
		s.manifest = file.Manifest
	}
	s.catalogStamp = stamp + fileStamp(s.manifest)
	if err == nil {
		s.catalog = file
	}
	return s.catalog, err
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

// View returns the database as who may see it, as of at most maxAge ago.
func (s *Source) View(ctx context.Context, who access.Principal, maxAge time.Duration) (*schema.Database, error) {
	s.mu.Lock()
	view := s.views[who.Rights()]
	s.mu.Unlock()
	if time.Since(view.checked) < maxAge {
		return view.db, nil
	}
	checked := time.Now()
	inputs, err := s.inputs(ctx, who)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	view = s.views[who.Rights()]
	if view.inputs.Visible != inputs.Visible || view.inputs.Catalog != inputs.Catalog || view.inputs.Values != inputs.Values {
		view.inputs, view.db = inputs, schema.Build(inputs)
		s.warnOfMistakes(inputs, view.db.Faults)
	}
	view.checked = checked
	s.keep(who.Rights(), view)
	return view.db, nil
}

// keep caches a view, in place of the one that was used longest ago if there are too many.
func (s *Source) keep(rights string, view cachedView) {
	if _, known := s.views[rights]; !known && len(s.views) >= maxViews {
		byAge := func(a, b string) int { return s.views[a].checked.Compare(s.views[b].checked) }
		delete(s.views, slices.MinFunc(slices.Collect(maps.Keys(s.views)), byAge))
	}
	s.views[rights] = view
}

func (s *Source) filteredValues(who access.Principal) *values.FilteredCache {
	s.mu.Lock()
	defer s.mu.Unlock()
	view := s.views[who.Rights()]
	if view.filtered == nil {
		view.filtered = values.NewFilteredCache(s.DB, who, s.log)
		s.keep(who.Rights(), view)
	}
	return view.filtered
}

func (s *Source) inputs(ctx context.Context, who access.Principal) (in schema.Inputs, err error) {
	in = schema.Inputs{Name: s.Name(), Dialect: s.Dialect(), Calendar: s.config.Calendar}
	if in.Whole, err = s.Schema(ctx, Inspector); err != nil {
		return in, err
	}
	if in.Visible, err = s.Schema(ctx, who); err != nil {
		return in, err
	}
	if in.Catalog, err = s.Catalog(); err != nil {
		s.log.Warn("the catalog has a mistake, so its last good version stays in use", "error", err)
	}
	in.Catalog = s.withDefinitions(in.Catalog)
	version := in.Whole.Version + " "
	if s.config.Stamp != nil {
		version += s.config.Stamp()
	}
	in.Values, err = s.values.Index(ctx, version)
	if err == nil && len(who.RowRules(s.Name())) > 0 {
		in.Values, err = s.filteredValues(who).Index(ctx, version, in.Values, in.Visible)
	}
	return in, err
}

// Inspect returns the whole database, once background sampling has finished.
// The caller reports the catalog's mistakes, so they are no longer logged.
func (s *Source) Inspect(ctx context.Context) (*schema.Database, error) {
	s.quiet.Store(true)
	if _, err := s.View(ctx, Inspector, 0); err != nil {
		return nil, err
	}
	if err := s.values.Wait(ctx); err != nil {
		return nil, err
	}
	return s.View(ctx, Inspector, 0)
}

// warnOfMistakes logs a catalog's mistakes once. What a role's view lacks may
// only be closed, so they are confirmed on the whole schema.
func (s *Source) warnOfMistakes(in schema.Inputs, suspected []error) {
	if len(suspected) == 0 || s.warned == in.Catalog || s.quiet.Load() {
		return
	}
	s.warned, in.Visible = in.Catalog, in.Whole
	for _, fault := range schema.Build(in).Faults {
		s.log.Warn("part of the catalog is not used", "error", fault)
	}
}

// PublicError hides why a database is down, which may name its host or account.
func (s *Source) PublicError(err error) error {
	if _, ok := errors.AsType[*sql.QueryError](err); ok || errors.Is(err, context.Canceled) {
		return err
	}
	if errors.Is(err, sql.ErrBusy) {
		return fmt.Errorf("the database %s is busy with other queries; try again shortly", s.Name())
	}
	if fault, ok := errors.AsType[*sql.FileError](err); ok {
		return fmt.Errorf("the database %s cannot be read: %w", s.Name(), fault)
	}
	s.log.Warn("a database is unavailable", "database", s.Name(), "error", err)
	return fmt.Errorf("the database %s cannot be read just now; \"bot doctor\" says why", s.Name())
}
