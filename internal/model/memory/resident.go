package memory

import (
	"context"
	"iter"
	"math"
	"runtime/debug"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
)

// openingPatience bounds the wait for a bundle that is expected, and never opened.
const openingPatience = time.Minute

// Expect keeps the large part free until each of these bundles is Opened. Otherwise builds would take, at each
// restart, the memory that the state of the others is about to need.
func (b *Budget) Expect(bundles iter.Seq[string]) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.unopened = map[string]bool{}
	for bundle := range bundles {
		b.unopened[bundle] = true
	}
	time.AfterFunc(openingPatience, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.unopened = nil
		b.announce()
	})
}

// Opened says that a bundle's state has been read and counted, or cannot be.
func (b *Budget) Opened(bundle string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.unopened[bundle] {
		delete(b.unopened, bundle)
		b.announce()
	}
}

// Admit is SetResident for a bundle whose build is yet to be accepted. It refuses growth that there is no room for.
func (a *Account) Admit(ctx context.Context, bundle string, size int64) error {
	b := a.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	growth := func() int64 { return size - b.bundles[bundle] }
	needsRoom := func() bool { return b.sizes.Resident > 0 && growth() > 0 }
	refused := func() bool { return b.resident+growth() > b.sizes.Resident }
	// Small bundles may overdraw a little, or each would wait for any large render, and for all others after a restart.
	fits := func() bool {
		room := b.free() + a.held.large + b.sizes.Shared/8 // The build is about to give back what it holds.
		return growth() <= room && (!b.opening() || growth() <= b.sizes.Shared/64)
	}
	_ = b.await(ctx, func() bool { return !needsRoom() || refused() || fits() }) // It fails only with ctx.
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case !needsRoom():
		return nil
	case refused():
		return fault.Blockedf(v1alpha1.ReasonRenderFailed, "the objects of all bundles would take more than the %d MiB "+
			"that the operator's memory limit leaves them; raise resources.limits.memory", b.sizes.Resident>>20)
	}
	b.setResident(bundle, size)
	return nil
}

// SetResident records what a bundle keeps between builds.
func (b *Budget) SetResident(bundle string, size int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.sizes.Resident > 0 {
		b.setResident(bundle, size)
	}
}

func (b *Budget) setResident(bundle string, size int64) {
	b.resident += size - b.bundles[bundle]
	b.bundles[bundle] = size
	if size == 0 {
		delete(b.bundles, bundle)
	}
	b.announce()
	b.moveSoftLimit()
}

// moveSoftLimit gives the heap what bundles have taken from the workers, or the collector would never rest.
func (b *Budget) moveSoftLimit() {
	const step = 4 << 20 // Each change stops the world.
	taken := max(0, b.resident-(b.sizes.Large-b.sizes.Workers)) / step * step
	if b.sizes.Workers == 0 || taken == b.raised {
		return
	}
	if limit := debug.SetMemoryLimit(-1); limit != math.MaxInt64 {
		debug.SetMemoryLimit(limit + taken - b.raised)
	}
	b.raised = taken
}
