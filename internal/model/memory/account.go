package memory

import (
	"cmp"
	"context"
	"errors"
	"runtime/debug"
	"slices"
)

// worthCollecting is the garbage that is collected before another build may take its place.
const worthCollecting = 16 << 20

// holding is bytes of each part of a Budget.
type holding struct{ shared, large int64 }

func (h holding) total() int64 { return h.shared + h.large }

// Account is what one build holds. It is safe for concurrent use.
type Account struct {
	budget *Budget
	held   holding
	// loading is the one load that may grow in the large part.
	loading *Lease
}

// Account opens one, which Keep(0) closes.
func (b *Budget) Account() *Account { return &Account{budget: b} }

// Load runs work, which returns the bytes that stay in use. It runs it again, in its turn, if there was no room.
func (a *Account) Load(ctx context.Context, work func(*Lease) (kept int64, err error)) error {
	l := &Lease{account: a}
	var kept int64
	defer func() { l.end(kept) }()
	for {
		var err error
		kept, err = work(l)
		if !errors.Is(l.refusal, ErrNoRoom) {
			return cmp.Or(l.refusal, err)
		}
		kept = 0
		l.end(0)
		if err := l.await(ctx); err != nil {
			return err
		}
	}
}

// Hold waits for so many bytes, which stay in use.
func (a *Account) Hold(ctx context.Context, size int64) error {
	return a.Load(ctx, func(l *Lease) (int64, error) { return size, l.Grow(size) })
}

// TryHold is Hold if that needs no wait.
func (a *Account) TryHold(size int64) bool {
	b := a.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	switch hasTurn := b.holder == a || b.holder == nil && len(b.queue) == 0 && !b.opening(); {
	case size <= 0:
	case a.fitsShared(size):
		a.add(holding{shared: size})
	case hasTurn && size <= b.free():
		b.holder = a
		a.add(holding{large: size})
	default:
		return false
	}
	return true
}

// Keep gives back all but so many bytes. No load may be under way.
func (a *Account) Keep(size int64) {
	a.budget.mu.Lock()
	all := &Lease{account: a, taken: a.held}
	a.budget.mu.Unlock()
	all.end(size)
}

// HasTurn reports whether other large builds have to wait for this one.
func (a *Account) HasTurn() bool {
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	return a.budget.holder == a
}

// fitsShared keeps the last quarter for the builds that need little, so that large ones cannot starve them.
func (a *Account) fitsShared(size int64) bool {
	all := a.budget.sizes.Shared
	total, room := a.held.shared+size, all-a.budget.shared-size
	return total <= all/8 && room >= 0 || total <= all/2 && room >= all/4
}

func (a *Account) add(h holding) {
	a.budget.shared += h.shared
	a.held = holding{a.held.shared + h.shared, a.held.large + h.large}
}

// Lease is what one load holds.
type Lease struct {
	account *Account
	taken   holding
	// needed is the sum of what the load has asked for, and refusal why it was denied.
	needed  int64
	refusal error
}

// Grow is called before so many bytes are allocated. It never waits.
func (l *Lease) Grow(size int64) error {
	b := l.account.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	l.needed += size
	switch lacking := l.needed - l.taken.total(); {
	case lacking <= 0:
	case l.account.fitsShared(lacking):
		l.add(holding{shared: lacking})
	case !l.takeTurn():
		l.refusal = ErrNoRoom
	case lacking > b.attainable():
		l.refusal = ErrTooSmall
	case lacking > b.free():
		l.refusal = ErrNoRoom
	default:
		l.add(holding{large: lacking})
	}
	return l.refusal
}

// Cover pays for a value that the load did not make itself, as holding it keeps it alive when a cache lets it go.
func (l *Lease) Cover(size int64) error { return l.Grow(max(0, size-l.needed)) }

// Refusal returns the error that Grow has given, if any.
func (l *Lease) Refusal() error { return l.refusal }

func (l *Lease) add(h holding) {
	l.account.add(h)
	l.taken = holding{l.taken.shared + h.shared, l.taken.large + h.large}
}

func (l *Lease) takeTurn() bool {
	a, b := l.account, l.account.budget
	ours := b.holder == a && (a.loading == nil || a.loading == l)
	if !ours && (b.holder != nil || b.opening() || len(b.queue) > 0 && b.queue[0] != l) {
		return false
	}
	b.holder, a.loading = a, l
	return true
}

// await returns with twice the bytes that were refused, or all there can be, as a download is yet to be unpacked.
func (l *Lease) await(ctx context.Context) error {
	b := l.account.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	wanted := 2 * l.needed
	l.needed, l.refusal, b.queue = 0, nil, append(b.queue, l)
	defer func() {
		b.queue = slices.DeleteFunc(b.queue, func(other *Lease) bool { return other == l })
		b.announce()
	}()
	return b.await(ctx, func() bool {
		switch large := min(wanted, b.attainable()); {
		case l.account.fitsShared(wanted):
			l.add(holding{shared: wanted})
		case l.takeTurn() && large <= b.free():
			l.add(holding{large: max(large, 0)})
		default:
			return false
		}
		return true
	})
}

// end leaves so many bytes with the account, in the shared part if they fit, and gives back the rest.
func (l *Lease) end(kept int64) {
	a, b := l.account, l.account.budget
	kept = min(kept, l.taken.total())
	if l.taken.large > 0 && l.taken.total()-kept >= worthCollecting {
		debug.FreeOSMemory()
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	stays := holding{shared: min(kept, l.taken.shared), large: max(kept-l.taken.shared, 0)}
	l.add(holding{-l.taken.shared, -l.taken.large})
	if a.fitsShared(kept) {
		stays = holding{shared: kept}
	}
	a.add(stays)
	if a.loading == l {
		a.loading = nil
	}
	if b.holder == a && a.loading == nil && a.held.large == 0 {
		b.holder = nil
	}
	b.announce()
}
