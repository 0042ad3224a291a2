package decide

import (
	"time"

	"github.com/platformbundle/operator/internal/fault"
)

// Backoff is the rest after the nth failure in a row. Transient faults back off to a ceiling that suits their cost.
func Backoff(class fault.Class, n int, transientCeiling time.Duration) time.Duration {
	first, ceiling := transientCeiling/32, transientCeiling
	switch class {
	case fault.Blocked:
		first, ceiling = 5*time.Second, 2*time.Minute
	case fault.Invalid:
		first, ceiling = 10*time.Minute, 10*time.Minute
	case fault.Transient:
	}
	return min(first<<min(n-1, 10), ceiling)
}
