package rag

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"footnote/internal/access"
	"footnote/rag/internal/index"
	"footnote/rag/internal/rank"
)

// catalogAge is how long another process's changes to the index can go unseen.
const catalogAge = 2 * time.Second

// An entry is a searchable file of one of today's sources. It never changes.
type entry struct {
	index.File
	source  *Source
	name    string // its path below the source
	title   string
	profile *rank.Profile
}

// A catalog keeps the entries in memory.
type catalog struct {
	index   Index
	sources sources

	mu      sync.Mutex
	entries []*entry
	loaded  time.Time
}

func (c *catalog) invalidate() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.loaded = time.Time{}
}

func (c *catalog) readable(ctx context.Context, who access.Principal) ([]*entry, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.loaded) > catalogAge {
		if err := c.load(ctx); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(slices.Clone(c.entries), func(e *entry) bool { return !who.IsAmong(e.source.Roles) }), nil
}

func (c *catalog) load(ctx context.Context) error {
	files, err := c.index.Files(ctx)
	if err != nil {
		return err
	}
	known := make(map[string]*entry, len(c.entries))
	for _, e := range c.entries {
		known[e.Version] = e
	}
	var entries, added []*entry
	var versions []string
	for _, file := range files {
		if e := known[file.Version]; e != nil {
			entries = append(entries, e)
		} else if source, name := c.sources.owner(file.Path); source != nil && file.Problem == "" {
			added = append(added, &entry{File: file, source: source, name: name, title: cmp.Or(file.Title, titleFrom(name))})
			versions = append(versions, file.Version)
		}
	}
	vocabularies, err := c.index.Vocabularies(ctx, versions)
	if err != nil {
		return err
	}
	for _, e := range added {
		if vocabulary, ok := vocabularies[e.Version]; ok {
			e.profile = rank.NewProfile(e.File, e.name, vocabulary)
			entries = append(entries, e)
		}
	}
	slices.SortFunc(entries, func(a, b *entry) int { return cmp.Compare(a.Path, b.Path) })
	c.entries, c.loaded = entries, time.Now()
	return nil
}

func titleFrom(name string) string {
	return strings.ReplaceAll(strings.TrimSuffix(path.Base(name), path.Ext(name)), "_", " ")
}
