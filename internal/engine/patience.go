package engine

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
func (p *pass) waitsBegun() map[boundedWait]time.Time {
	revision := p.record.History[0].Revision
	if p.bounded.began == nil || p.bounded.revision != revision {
		p.bounded = boundedWaits{revision: revision, began: map[boundedWait]time.Time{}}
	}
	return p.bounded.began
}

// goesOn begins a wait if need be, and reports whether it is still within its limit.
func (p *pass) goesOn(wait boundedWait, limit time.Duration) bool {
	began, now := p.waitsBegun(), time.Now()
	if began[wait].IsZero() {
		began[wait] = now
	}
	end := began[wait].Add(limit)
	if now.Before(end) {
		p.wakeAt(end)
	}
	return now.Before(end)
}

func (p *pass) timeoutAt(step *order.Step) time.Duration {
	return p.timeoutOf(p.plan.Phases[step.Phase].Name)
}
