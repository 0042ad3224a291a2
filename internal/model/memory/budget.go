// Package memory divides the container's memory among sources, rendered objects and the workers of large renders.
//
// Builds that need little draw on the shared part, any number at once. One build at a time has the turn, and draws on
// the large part, beside those workers and the objects that bundles keep.
//
// It cannot deadlock. The build that has the turn waits only for workers that are running, which wait for nothing.
// Any other work that finds no room ends, and so holds no connection and no worker while it waits to begin again.
// Opening a bundle waits for no build.
package memory

import (
	"cmp"
	"context"
	"math"
	"sync"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
)

// Sizes are the parts of a Budget, in bytes. The zero value sets no bound.
type Sizes struct {
	Shared, Large int64
	// Resident is the most of Large that bundles may keep between builds. With 0, that is not counted.
	Resident int64
	// Workers is the most of Large that workers take. GOMEMLIMIT, if it is set, leaves that to them.
	Workers int64
}

// ErrNoRoom ends work that is to begin again when there is room, and ErrTooSmall work for which there will be none.
var (
	ErrNoRoom   = fault.Transientf(v1alpha1.ReasonSourceUnavailable, "there is no memory to spare")
	ErrTooSmall = fault.Invalidf(v1alpha1.ReasonSourceInvalid, "the bundle's sources need more memory than the "+
		"operator's limit leaves them; raise resources.limits.memory, or use smaller ones")
)

// Budget is shared by all builds of a process.
type Budget struct {
	sizes Sizes

	// mu also guards the accounts and their leases.
	mu sync.Mutex
	// shared is in use of the shared part, and workers and resident of the large one.
	shared, workers, resident int64
	bundles                   map[string]int64
	// raised is what has been added to GOMEMLIMIT.
	raised int64
	// unopened holds the bundles of which it is not yet known what they keep.
	unopened map[string]bool
	// holder has the turn, which then goes to the head of the queue.
	holder *Account
	queue  []*Lease
	// changed is closed, and replaced, when those that wait may find room.
	changed chan struct{}
}

// NewBudget returns one of which nothing is in use.
func NewBudget(sizes Sizes) *Budget {
	unbounded := int64(math.MaxInt64 / 4)
	sizes.Shared, sizes.Large = cmp.Or(sizes.Shared, unbounded), cmp.Or(sizes.Large, unbounded)
	return &Budget{sizes: sizes, bundles: map[string]int64{}, changed: make(chan struct{})}
}

// Use is what is drawn on a Budget.
type Use struct {
	Shared, Large int64
	// Waiting counts the loads in the queue.
	Waiting int
}

// Use returns what is drawn now.
func (b *Budget) Use() Use {
	b.mu.Lock()
	defer b.mu.Unlock()
	return Use{Shared: b.shared, Large: b.sizes.Large - b.free(), Waiting: len(b.queue)}
}

// attainable is what the large part would have left if no worker ran.
func (b *Budget) attainable() int64 {
	if b.holder == nil {
		return b.sizes.Large - b.resident
	}
	return b.sizes.Large - b.resident - b.holder.held.large
}

func (b *Budget) free() int64 { return b.attainable() - b.workers }

func (b *Budget) opening() bool { return len(b.unopened) > 0 }

func (b *Budget) announce() {
	close(b.changed)
	b.changed = make(chan struct{})
}

// await returns once done holds. It is called with the lock, and has it whenever it calls done or returns.
func (b *Budget) await(ctx context.Context, done func() bool) error {
	for !done() {
		changed := b.changed
		b.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
		b.mu.Lock()
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return nil
}
