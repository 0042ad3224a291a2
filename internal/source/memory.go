package source

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"runtime/debug"
	"slices"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
)

// MaxLargeBytes is the most that one Session can need: all of its sources, and one more download.
const MaxLargeBytes = maxSessionBytes + maxDownloadBytes

// Memory is what the sources of all Sessions may hold together, in bytes. The zero value sets no bound.
type Memory struct {
	// Shared is for any number of Sessions at once, and Large for the one at a time that finds no room in that.
	Shared, Large int64
	// Loan is the part of Large that belongs to Lender, and is borrowed only while a download or unpacking needs it.
	Loan   int64
	Lender *semaphore.Weighted
	// Caches is for what is kept between Sessions. The default is CacheBytes.
	Caches int64
}

// worthCollecting is the garbage that is collected before another Session may take its place.
const worthCollecting = 16 << 20

var (
	// errNoRoom ends a load that is to begin again when there is room.
	errNoRoom = fault.Transientf(v1alpha1.ReasonSourceUnavailable, "there is no memory to spare")

	errContainerSize = invalidf("the bundle's sources need more memory than the operator's limit leaves them; " +
		"raise resources.limits.memory, or use smaller ones")
	errQueuedTooLong = fault.Transientf(v1alpha1.ReasonSourceUnavailable,
		"timed out in the queue for memory, behind the large sources of other bundles; it is tried again")
)

// reserve is called before so many bytes are allocated.
type reserve func(size int64) error

// reservingReader reserves what is read through it.
type reservingReader struct {
	io.Reader
	reserve reserve
}

func (r reservingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	return n, cmp.Or(r.reserve(int64(n)), err)
}

// readExpecting is io.ReadAll for a reader that should have so many bytes, and takes no more memory than that.
func readExpecting(r io.Reader, length int64) ([]byte, error) {
	buffer := bytes.NewBuffer(make([]byte, 0, length+bytes.MinRead))
	_, err := buffer.ReadFrom(r)
	return buffer.Bytes(), err
}

// ledger divides a Memory among Sessions. It cannot deadlock, since the Session that has the large part waits for no
// other, and since a load that finds no room ends, and so holds neither bytes nor a connection while it waits.
type ledger struct {
	Memory

	// mu also guards the accounts and their leases.
	mu sync.Mutex
	// used is of the shared part. The large part is the holder's, and then goes to the head of the queue.
	used   int64
	holder *account
	queue  []*lease
	// changed is closed, and replaced, when those in the queue may find room.
	changed chan struct{}
}

func newLedger(m Memory) *ledger {
	m.Shared = cmp.Or(m.Shared, math.MaxInt64)
	return &ledger{Memory: m, changed: make(chan struct{})}
}

func (l *ledger) announce() {
	close(l.changed)
	l.changed = make(chan struct{})
}

// holding is bytes of each part of a Memory.
type holding struct{ shared, large int64 }

func (h holding) total() int64 { return h.shared + h.large }

// account is what one Session holds.
type account struct {
	*ledger
	held holding
	// loading is the one load that may grow in the large part.
	loading *lease
}

// fitsShared keeps the last quarter for the Sessions that need little, so that large ones cannot starve them.
func (a *account) fitsShared(size int64) bool {
	total, room := a.held.shared+size, a.Shared-a.used-size
	return total <= a.Shared/8 && room >= 0 || total <= a.Shared/2 && room >= a.Shared/4
}

// load runs work, which returns the bytes that stay in use. It runs it again, in its turn, if there was no room.
func (a *account) load(ctx context.Context, work func(*lease) (kept int64, err error)) error {
	l := &lease{account: a}
	var kept int64
	defer func() { l.end(kept) }()
	for {
		var err error
		if kept, err = work(l); !errors.Is(l.refusal, errNoRoom) {
			return cmp.Or(l.refusal, err)
		}
		l.end(0)
		err = l.await(ctx)
		if err == nil && l.needsLoan {
			err = l.awaitLoan(ctx)
		}
		if errors.Is(err, context.DeadlineExceeded) {
			return errQueuedTooLong
		} else if err != nil {
			return err
		}
	}
}

// keep gives back all but so many bytes. No load may be under way.
func (a *account) keep(size int64) {
	a.mu.Lock()
	all := &lease{account: a, taken: a.held}
	a.mu.Unlock()
	all.end(size)
}

func (a *account) holdsLarge() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.holder == a
}

// lease is what one load holds.
type lease struct {
	*account
	taken holding
	// needed is the sum of what the load has asked for, and refusal why it was denied.
	needed  int64
	refusal error
	// needsLoan is set once the Lender has refused.
	needsLoan, borrowed bool
}

// grow is a reserve. It never waits.
func (l *lease) grow(size int64) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.needed += size
	switch lacking := l.needed - l.taken.total(); {
	case lacking <= 0:
	case l.fitsShared(lacking):
		l.add(holding{shared: lacking})
	case !l.takeLarge():
		l.refusal = errNoRoom
	case l.held.large+lacking > MaxLargeBytes:
		l.refusal = errSessionSize
	case l.held.large+lacking > l.Large:
		l.refusal = errContainerSize
	case l.held.large+lacking > l.Large-l.Loan && !l.borrow():
		l.refusal, l.needsLoan = errNoRoom, true
	default:
		l.add(holding{large: lacking})
	}
	return l.refusal
}

// cover pays for a value that the load did not make itself, as holding it keeps it alive when the cache lets it go.
func (l *lease) cover(size int64) error { return l.grow(max(0, size-l.needed)) }

func (l *lease) borrow() bool {
	l.borrowed = l.borrowed || l.Lender.TryAcquire(l.Loan)
	return l.borrowed
}

// awaitLoan cannot deadlock, as the Lender's other users wait for no source.
func (l *lease) awaitLoan(ctx context.Context) error {
	err := l.Lender.Acquire(ctx, l.Loan)
	l.borrowed = err == nil
	return err
}

func (l *lease) add(h holding) {
	l.used += h.shared
	l.held = holding{l.held.shared + h.shared, l.held.large + h.large}
	l.taken = holding{l.taken.shared + h.shared, l.taken.large + h.large}
}

func (l *lease) takeLarge() bool {
	ours := l.holder == l.account && (l.loading == nil || l.loading == l)
	if !ours && (l.holder != nil || len(l.queue) > 0 && l.queue[0] != l) {
		return false
	}
	l.holder, l.loading = l.account, l
	return true
}

// await returns with the large part, or with twice the bytes that were refused, as a download is yet to be unpacked.
func (l *lease) await(ctx context.Context) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	wanted := 2 * l.needed
	l.needed, l.refusal, l.queue = 0, nil, append(l.queue, l)
	defer func() {
		l.queue = slices.DeleteFunc(l.queue, func(other *lease) bool { return other == l })
		l.announce()
	}()
	for !l.fitsShared(wanted) {
		if l.takeLarge() {
			return nil
		}
		changed := l.changed
		l.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
		l.mu.Lock()
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	l.add(holding{shared: wanted})
	return nil
}

// end leaves so many bytes with the account, in the shared part if they fit, and gives back the rest.
func (l *lease) end(kept int64) {
	kept = min(kept, l.taken.total())
	if l.taken.large > 0 && l.taken.total()-kept >= worthCollecting {
		debug.FreeOSMemory()
	}
	if l.borrowed {
		l.Lender.Release(l.Loan)
		l.borrowed = false
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	stays := holding{shared: min(kept, l.taken.shared), large: max(kept-l.taken.shared, 0)}
	l.add(holding{-l.taken.shared, -l.taken.large})
	if l.fitsShared(kept) {
		stays = holding{shared: kept}
	}
	l.add(stays)
	l.taken = holding{}
	if l.loading == l {
		l.loading = nil
	}
	if l.holder == l.account && l.loading == nil && l.held.large == 0 {
		l.holder = nil
	}
	l.announce()
}

// Narrow lets go of all that large sources delivered beside the artifacts, so that the next Session need not wait for
// these to be rendered. Nothing may be fetched meanwhile.
func (s *Session) Narrow(artifacts []*Artifact) {
	if !s.contents.memory.holdsLarge() {
		return
	}
	var kept int64
	counted := map[*byte]bool{}
	for _, artifact := range artifacts {
		for _, file := range artifact.Files {
			if len(file.Data) > 0 && !counted[&file.Data[0]] {
				counted[&file.Data[0]], kept = true, kept+int64(cap(file.Data))
			}
		}
	}
	s.contents.seen.clear()
	s.indexes.seen.clear()
	s.contents.room.Store(maxSessionBytes - kept)
	s.contents.memory.keep(kept)
}

// Close gives the Session's memory to those that wait for it.
func (s *Session) Close() {
	s.contents.seen.clear()
	s.indexes.seen.clear()
	s.contents.memory.keep(0)
}
