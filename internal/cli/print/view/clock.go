package view

import (
	"time"

	"github.com/platformbundle/operator/internal/report"
)

// clocks times the phases of each bundle.
// A status has no times for them, so only a phase that was seen to begin has one.
type clocks map[string]*bundleClock

type bundleClock struct {
	revision int64
	phases   map[string]*phaseClock
}

// phaseClock has no start for a phase that was under way at first sight, and no end while it is.
type phaseClock struct{ start, end time.Time }

func (c clocks) observe(b Bundle, now time.Time) {
	clock, seen := c[b.Name]
	if !seen {
		clock = &bundleClock{phases: map[string]*phaseClock{}}
		c[b.Name] = clock
	}
	if b.Verdict().State == report.Pending || len(b.Status.History) == 0 {
		return
	}
	if revision := b.Status.History[0].Revision; revision != clock.revision {
		clock.revision = revision
		clear(clock.phases)
	}
	for _, phase := range b.Status.Phases {
		switch p := clock.phases[phase.Name]; {
		case report.UnderWay(phase) && !seen:
			clock.phases[phase.Name] = &phaseClock{}
		case report.UnderWay(phase) && (p == nil || !p.end.IsZero()):
			clock.phases[phase.Name] = &phaseClock{start: now}
		case !report.UnderWay(phase) && p != nil && p.end.IsZero():
			p.end = now
		}
	}
}

func (c clocks) read(bundle, phase string, now time.Time) (time.Duration, bool) {
	if c[bundle] == nil {
		return 0, false
	}
	p := c[bundle].phases[phase]
	if p == nil || p.start.IsZero() {
		return 0, false
	}
	if !p.end.IsZero() {
		now = p.end
	}
	return now.Sub(p.start), true
}
