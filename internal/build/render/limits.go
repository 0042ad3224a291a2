package render

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/memory"
)

// limits bound one render.
type limits struct {
	Time        time.Duration
	MemoryBytes int64
	// OutputBytes bounds the text of a chart's templates, and the objects of any source as JSON.
	OutputBytes int
}

var defaultLimits = limits{Time: 30 * time.Second, MemoryBytes: 1 << 30, OutputBytes: 64 << 20}

func (l limits) tooMuchOutput() *fault.Fault {
	return failedf("the source renders more than the limit of %d MiB; split it, or turn parts of it off",
		l.OutputBytes>>20)
}

// Quota holds several renders, whose objects are in memory together, to the limits of one bundle. It is safe for
// concurrent use.
type Quota struct {
	memory *memory.Account

	mu   sync.Mutex
	used manifest.Usage
}

// NewQuota returns one that pays for objects and large workers from an account.
func NewQuota(account *memory.Account) *Quota { return &Quota{memory: account} }

// take counts a render's objects, if so many bytes are to be had at once. It fails if they would pass a limit.
func (q *Quota) take(usage manifest.Usage, size int64) (held bool, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	total := manifest.Usage{Objects: q.used.Objects + usage.Objects, Bytes: q.used.Bytes + usage.Bytes}
	if excess := total.Excess(); excess != "" {
		return false, fault.Invalidf(v1alpha1.ReasonManifestInvalid, "with the other components, %s", excess)
	}
	held = q.memory.TryHold(size)
	if held {
		q.used = total
	}
	return held, nil
}

func (q *Quota) await(ctx context.Context, size int64) error {
	err := q.memory.Hold(ctx, size)
	if errors.Is(err, memory.ErrTooSmall) {
		return failedf("the bundle's objects need more memory than the operator's limit leaves them; " +
			"raise resources.limits.memory")
	}
	return err
}
