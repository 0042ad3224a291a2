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
func (s *Scope) waitsBegun() map[boundedWait]time.Time {
	revision := s.Revisions.History[0].Revision
	if s.Memory.waits.began == nil || s.Memory.waits.revision != revision {
		s.Memory.waits = boundedWaits{revision: revision, began: map[boundedWait]time.Time{}}
	}
	return s.Memory.waits.began
}

// goesOn begins a wait if need be, and reports whether it is still within its limit.
func (s *Scope) goesOn(wait boundedWait, limit time.Duration) bool {
	began, now := s.waitsBegun(), time.Now()
	if began[wait].IsZero() {
		began[wait] = now
	}
	return s.Clock.Before(began[wait].Add(limit))
}

func (s *Scope) timeoutAt(step *order.Step) time.Duration {
	return s.Goal.Timeout(s.plan().Phases[step.Phase].Name)
}
