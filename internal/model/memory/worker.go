package memory

import (
	"context"
	"slices"
)

// MostForWorker returns what a worker of this build can have, once it has waited for the other builds.
func (a *Account) MostForWorker() int64 {
	b := a.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	return max(0, b.sizes.Large-b.resident-a.held.large)
}

// StartWorker waits for other workers to leave so many bytes. It fails with ErrNoRoom if a build has them, which may
// need the caller's place among the workers. The caller then gives that up, and calls AwaitWorker.
func (a *Account) StartWorker(ctx context.Context, size int64) error {
	b := a.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	started := false
	err := b.await(ctx, func() bool {
		started = b.startWorker(size)
		return started || size > b.attainable()
	})
	if err == nil && !started {
		return ErrNoRoom
	}
	return err
}

// TryStartWorker is StartWorker if that needs no wait.
func (a *Account) TryStartWorker(size int64) bool {
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	return a.budget.startWorker(size)
}

// startWorker leaves the large part to the build that has the turn, while that waits for it.
func (b *Budget) startWorker(size int64) bool {
	if size > b.free() || b.opening() || b.holder != nil && slices.Contains(b.queue, b.holder.loading) {
		return false
	}
	b.workers += size
	return true
}

// EndWorker gives back what a worker was started with.
func (a *Account) EndWorker(size int64) {
	b := a.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	b.workers -= size
	b.announce()
}

// AwaitWorker returns once no other build stands in the way of a worker of so many bytes.
func (a *Account) AwaitWorker(ctx context.Context, size int64) error {
	b := a.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.await(ctx, func() bool { return b.holder == nil || b.holder == a || size <= b.attainable() })
}
