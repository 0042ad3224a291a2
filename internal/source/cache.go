package source

import (
	"sync"

	"k8s.io/utils/lru"
)

// cache holds values up to a total size, and forgets the least recently used.
type cache[V any] struct {
	entries *lru.Cache
	// mu guards used, and so every change of entries.
	mu             sync.Mutex
	capacity, used int
}

type cached[V any] struct {
	value V
	size  int
}

func newCache[V any](capacity int) *cache[V] {
	c := &cache[V]{capacity: capacity}
	c.entries = lru.NewWithEvictionFunc(0, func(_ lru.Key, entry any) { c.used -= entry.(cached[V]).size })
	return c
}

// get returns the zero value for a key that is not held.
func (c *cache[V]) get(key string) V {
	found, _ := c.entries.Get(key)
	entry, _ := found.(cached[V])
	return entry.value
}

func (c *cache[V]) put(key string, value V, size int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(key)
	if size > c.capacity {
		return
	}
	c.entries.Add(key, cached[V]{value: value, size: size})
	c.used += size
	for c.used > c.capacity {
		c.entries.RemoveOldest()
	}
}
