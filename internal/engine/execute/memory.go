package execute

import (
	"time"

	"golang.org/x/time/rate"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/kube/crdmigrate"
	"github.com/platformbundle/operator/internal/model/health"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/store"
)

// A burst of repairs of one object goes through at once. After that another controller is at work on it, and two loops
// at full speed would flood the API server.
const (
	repairBurst = 30
	repairEvery = 6 * time.Second
)

// Memory is what is remembered of a bundle's recent requests. Losing it costs a few reads, and nothing else.
type Memory struct {
	objects      map[manifest.ID]*memo
	rules        map[v1alpha1.ReadinessRule]*health.Rule
	hookBackoffs map[string]hookBackoff
	// hookInquiries is by component.
	hookInquiries map[string]*inquiry
	waits         boundedWaits
	// lookedAt is when Pods were last read, by phase.
	lookedAt map[string]time.Time
	// jobs holds the Jobs that may have our finalizer.
	jobs map[manifest.ID]bool
}

// NewMemory returns an empty one.
func NewMemory() *Memory {
	return &Memory{
		objects: map[manifest.ID]*memo{}, rules: map[v1alpha1.ReadinessRule]*health.Rule{},
		hookBackoffs: map[string]hookBackoff{}, jobs: map[manifest.ID]bool{},
		hookInquiries: map[string]*inquiry{}, lookedAt: map[string]time.Time{},
	}
}

// memo is what is remembered of one object.
type memo struct {
	// verified means that the object has been seen as its inventory entry describes it.
	verified bool
	// inDoubt means that a new form may have reached the object, although no answer said so.
	inDoubt bool
	// changed is when the object was last given a new form.
	changed time.Time
	repairs *rate.Limiter
	// difference is what a read found when the watch showed watched. It spares the next passes their reads.
	difference *decide.Difference
	watched    string
	conflicts  []*fieldConflict
	// replicas is the size of a workload that is being recreated.
	replicas *int64
	ruling   *ruling
	// outage is that of a configuration's webhook, and opened means that someone has opened it during one.
	outage outage
	opened bool
	// warning is that of the last verdict. leftTo is the later phase that waits for the object to be ready.
	warning, leftTo string
	// inquiry is set while a workload is not ready. wasReady means that it was so before that.
	inquiry  *inquiry
	wasReady bool
	// migration is the last outcome of a CRD's migration, which stands until migrateAt.
	migration crdmigrate.Outcome
	migrateAt time.Time

	// failures counts the refusals in a row under the same circumstances. Until retryAt, outcome stands.
	failures      int
	circumstances string
	retryAt       time.Time
	outcome       decide.Outcome
}

func (m *Memory) of(id manifest.ID) *memo {
	if m.objects[id] == nil {
		m.objects[id] = &memo{}
	}
	return m.objects[id]
}

// Forget is for an object that has left the inventory.
func (m *Memory) Forget(id manifest.ID) { delete(m.objects, id) }

// ForgetRules is for a new release, whose ignore and readiness rules may be others.
func (m *Memory) ForgetRules() {
	clear(m.rules)
	for _, object := range m.objects {
		object.difference, object.ruling, object.conflicts = nil, nil, nil
	}
}

func (m *memo) settle() { m.verified, m.failures, m.opened = true, 0, false }

func (m *memo) wrote(changed, repaired bool) {
	m.settle()
	m.replicas, m.inDoubt, m.difference = nil, false, nil
	if changed {
		m.changed = time.Now()
	}
	if repaired {
		if m.repairs == nil {
			m.repairs = rate.NewLimiter(rate.Every(repairEvery), repairBurst)
		}
		m.repairs.Reserve()
	}
}

// Unsure reports whether an object may have been given a newer form than the one that its entry describes. A Job that
// has ended and expires is rightly absent, and to doubt it would run it again.
func (s *Scope) Unsure(entry *store.Entry, form *manifest.Object) bool {
	m, actual := s.Memory.of(entry.ID), s.Cluster.Watched(entry.ID, entry.Version)
	switch {
	case s.plan().Steps[entry.ID] == nil: // The rollout may have run it as a hook.
		return actual != nil && actual.HookRun != ""
	case m.inDoubt || m.verified:
		return m.inDoubt
	case actual == nil:
		return !form.Expires || entry.Ended == ""
	}
	return !entry.Intact(apply.Request{Bundle: s.Goal.Name, Guest: entry.Guest, Live: actual})
}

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
