// Package recent caches look-ups of people and channels, to stay within
// a platform's rate limits.
package recent

import (
	"cmp"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"
)

const (
	// MaxAge is how stale a person's or a channel's details may be.
	MaxAge = time.Minute

	defaultCapacity = 20_000
)

// A Cache holds the most recently used values. Its zero value is ready to use.
type Cache[V any] struct {
	// Capacity, when set, is the most values held. It suits large ones.
	Capacity int

	init    sync.Once
	entries *lru.Cache[string, entry[V]]
	flights singleflight.Group
}

type entry[V any] struct {
	value V
	at    time.Time
}

// Get returns the value at key if it is younger than maxAge, and otherwise
// fetches it, once for all who ask at the same time. Errors are not kept.
func (c *Cache[V]) Get(key string, maxAge time.Duration, fetch func() (V, error)) (V, error) {
	value, err, _ := c.flights.Do(key, func() (any, error) {
		if found, ok := c.lru().Get(key); ok && time.Since(found.at) < maxAge {
			return found.value, nil
		}
		value, err := fetch()
		if err == nil {
			c.Set(key, value)
		}
		return value, err
	})
	return value.(V), err
}

// Peek returns the value at key however old it is, or the zero value.
func (c *Cache[V]) Peek(key string) V {
	found, _ := c.lru().Get(key)
	return found.value
}

// Set stores a value that was learned without fetching it.
func (c *Cache[V]) Set(key string, value V) { c.lru().Add(key, entry[V]{value, time.Now()}) }

func (c *Cache[V]) lru() *lru.Cache[string, entry[V]] {
	// New fails only for a capacity below 1.
	c.init.Do(func() { c.entries, _ = lru.New[string, entry[V]](cmp.Or(c.Capacity, defaultCapacity)) })
	return c.entries
}
