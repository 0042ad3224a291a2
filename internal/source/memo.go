package source

import (
	"context"
	"errors"
	"sync"

	"github.com/platformbundle/operator/internal/model/memory"
)

// memo does the work for each key once, however many ask, and remembers failures as well as results.
type memo[V any] struct {
	// brief gives an outcome only to those who asked while the work was under way.
	brief bool

	mu      sync.Mutex
	entries map[string]*memoEntry[V]
}

type memoEntry[V any] struct {
	turn  chan struct{} // a lock that can be waited for with a context; it guards the other fields
	done  bool
	value V
	err   error
}

// do returns the outcome of work, which must stop when ctx does. Work that a caller gave up is left to the next one,
// and so is shared work that its Session had no room for.
func (m *memo[V]) do(ctx context.Context, key string, work func() (V, error)) (V, error) {
	if err := ctx.Err(); err != nil {
		var none V
		return none, err
	}
	entry := m.entry(key)
	select {
	case entry.turn <- struct{}{}:
		defer func() { <-entry.turn }()
	case <-ctx.Done():
		var none V
		return none, ctx.Err()
	}
	if !entry.done {
		if m.brief {
			defer m.forget(key, entry)
		}
		entry.value, entry.err = work()
		entry.done = entry.err == nil || ctx.Err() == nil && (!m.brief || !lacksRoom(entry.err))
	}
	return entry.value, entry.err
}

func lacksRoom(err error) bool {
	return errors.Is(err, errSessionSize) || errors.Is(err, memory.ErrTooSmall) || errors.Is(err, memory.ErrNoRoom)
}

func (m *memo[V]) clear() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.entries = nil
}

func (m *memo[V]) entry(key string) *memoEntry[V] {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.entries == nil {
		m.entries = map[string]*memoEntry[V]{}
	}
	if m.entries[key] == nil {
		m.entries[key] = &memoEntry[V]{turn: make(chan struct{}, 1)}
	}
	return m.entries[key]
}

func (m *memo[V]) forget(key string, entry *memoEntry[V]) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.entries[key] == entry {
		delete(m.entries, key)
	}
}
