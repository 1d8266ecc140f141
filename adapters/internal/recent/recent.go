// Package recent remembers what a platform said a moment ago, to stay within
// its rate limits.
package recent

import (
	"cmp"
	"maps"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
)

const (
	// Usual is how stale a person's or a channel's details may be.
	Usual = time.Minute

	usualCapacity = 20_000
)

// A Cache holds a bounded number of values. Its zero value is ready to use.
type Cache[V any] struct {
	// Capacity, when set, is the most values held. It suits large ones.
	Capacity int

	mu      sync.Mutex
	entries map[string]entry[V]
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
		if found := c.entry(key); !found.at.IsZero() && time.Since(found.at) < maxAge {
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
func (c *Cache[V]) Peek(key string) V { return c.entry(key).value }

func (c *Cache[V]) entry(key string) entry[V] {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.entries[key]
}

// Set notes a value that was learned in passing.
func (c *Cache[V]) Set(key string, value V) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil {
		c.entries = map[string]entry[V]{}
	}
	if capacity := cmp.Or(c.Capacity, usualCapacity); len(c.entries) >= capacity {
		// Any half will do: what is missed is fetched again.
		maps.DeleteFunc(c.entries, func(string, entry[V]) bool { return len(c.entries) > capacity/2 })
	}
	c.entries[key] = entry[V]{value, time.Now()}
}
