package metrics

import (
	"cmp"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/platformbundle/operator/api/v1alpha1"
)

var (
	phaseDuration = perBundle("phase_duration_seconds",
		"How long the phase took in the newest rollout, or has taken so far.", "phase")
	rollouts    = perBundle("rollouts_total", "Rollouts that reached an outcome.", "outcome")
	corrections = perBundle("drift_corrections_total",
		"Objects that were put back, not counting the repeats of a field conflict.")

	outcomes = []v1alpha1.Outcome{
		v1alpha1.OutcomeSucceeded, v1alpha1.OutcomeFailed, v1alpha1.OutcomeSuperseded, v1alpha1.OutcomeRolledBack,
	}
)

// Activity reports what this process has seen bundles do, which their status does not keep. Its zero value is ready.
type Activity struct {
	mu      sync.Mutex
	bundles map[string]*activity
}

type activity struct {
	corrections int
	rollouts    map[v1alpha1.Outcome]int
	revision    int64
	// phases is nil for a rollout that began before this process did.
	phases map[string]span
}

type span struct{ began, ended time.Time }

// Pass is what one pass did.
type Pass struct {
	Began, Ended time.Time
	// Before and After are the newest revision, or 0.
	Before, After int64
	Phases        []v1alpha1.PhaseStatus
	Corrections   int
}

// Passed records a pass. A phase lasts from the start of the pass that reaches it to the end of that which finds it
// ready.
func (a *Activity) Passed(bundle string, pass Pass) {
	a.mu.Lock()
	defer a.mu.Unlock()
	b := a.of(bundle)
	b.corrections += pass.Corrections
	if pass.After > pass.Before && pass.After != b.revision {
		b.revision, b.phases = pass.After, map[string]span{}
	}
	if b.phases == nil || pass.After != b.revision {
		return
	}
	for _, phase := range pass.Phases {
		s := b.phases[phase.Name]
		if phase.State == v1alpha1.PhasePending || !s.ended.IsZero() {
			continue
		}
		s.began = cmp.Or(s.began, pass.Began)
		if phase.State == v1alpha1.PhaseReady {
			s.ended = pass.Ended
		}
		b.phases[phase.Name] = s
	}
}

// Concluded counts a rollout's outcome.
func (a *Activity) Concluded(bundle string, outcome v1alpha1.Outcome) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.of(bundle).rollouts[outcome]++
}

// Forget ends the series of a bundle that is gone.
func (a *Activity) Forget(bundle string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.bundles, bundle)
}

func (a *Activity) of(bundle string) *activity {
	if a.bundles == nil {
		a.bundles = map[string]*activity{}
	}
	if a.bundles[bundle] == nil {
		a.bundles[bundle] = &activity{rollouts: map[v1alpha1.Outcome]int{}}
	}
	return a.bundles[bundle]
}

// Describe implements prometheus.Collector.
func (*Activity) Describe(out chan<- *prometheus.Desc) {
	out <- phaseDuration
	out <- rollouts
	out <- corrections
}

// Collect implements prometheus.Collector. Counters start at zero, or increase() would miss their first step.
func (a *Activity) Collect(out chan<- prometheus.Metric) {
	a.mu.Lock()
	defer a.mu.Unlock()
	now := time.Now()
	for name, b := range a.bundles {
		out <- counter(corrections, b.corrections, name)
		for _, outcome := range outcomes {
			out <- counter(rollouts, b.rollouts[outcome], name, string(outcome))
		}
		for phase, s := range b.phases {
			out <- gauge(phaseDuration, cmp.Or(s.ended, now).Sub(s.began).Seconds(), name, phase)
		}
	}
}
