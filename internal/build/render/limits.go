package render

import (
	"sync"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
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

// Quota holds several renders, whose objects are in memory together, to the limits of one bundle. The zero value is
// ready, and safe for concurrent use.
type Quota struct {
	mu   sync.Mutex
	used manifest.Usage
}

// take counts a render's objects before they are loaded, unless they would pass a limit.
func (q *Quota) take(usage manifest.Usage) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	total := manifest.Usage{Objects: q.used.Objects + usage.Objects, Bytes: q.used.Bytes + usage.Bytes}
	if excess := total.Excess(); excess != "" {
		return fault.Invalidf(v1alpha1.ReasonManifestInvalid, "with the other components, %s", excess)
	}
	q.used = total
	return nil
}

func (q *Quota) giveBack(usage manifest.Usage) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.used.Objects -= usage.Objects
	q.used.Bytes -= usage.Bytes
}
