package execute

import (
	"time"

	"github.com/platformbundle/operator/internal/model/order"
)

// patience is how long a wait may last that Helm would not make, and that may be in the way of what it waits for.
func patience(phaseTimeout time.Duration) time.Duration { return min(30*time.Second, phaseTimeout/4) }

// boundedWaits holds when each of a revision's bounded waits began. After a restart they begin again.
type boundedWaits struct {
	revision int64
	began    map[boundedWait]time.Time
}

// boundedWait is who waits, an object or a component, and for what.
type boundedWait struct{ who, what string }

// waitsBegun returns the waits of the present revision.
func (x *Executor) waitsBegun() map[boundedWait]time.Time {
	revision := x.Revisions.History[0].Revision
	if x.Memory.waits.began == nil || x.Memory.waits.revision != revision {
		x.Memory.waits = boundedWaits{revision: revision, began: map[boundedWait]time.Time{}}
	}
	return x.Memory.waits.began
}

// goesOn begins a wait if need be, and reports whether it is still within its limit.
func (x *Executor) goesOn(wait boundedWait, limit time.Duration) bool {
	began, now := x.waitsBegun(), time.Now()
	if began[wait].IsZero() {
		began[wait] = now
	}
	return x.Clock.Before(began[wait].Add(limit))
}

func (x *Executor) timeoutAt(step *order.Step) time.Duration {
	return x.Goal.Timeout(x.plan().Phases[step.Phase].Name)
}
