package engine

import (
	"fmt"
	"time"

	"golang.org/x/time/rate"

	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/kube/crdmigrate"
	"github.com/platformbundle/operator/internal/model/health"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// A burst of repairs of one object goes through at once. After that it is a fight with another controller, and two
// loops at full speed would flood the API server.
const (
	repairBurst = 30
	repairEvery = 6 * time.Second
)

// memo is what is remembered of the recent requests for one object.
type memo struct {
	// verified means that the object has been seen as its inventory entry describes it.
	verified bool
	// inDoubt means that a new form may have reached the object, although no answer said so.
	inDoubt bool
	// changed is when the object was last given a new form.
	changed    time.Time
	repairs    *rate.Limiter
	inspection *inspection
	fights     []*fight
	// replicas is the size of a workload that is being recreated.
	replicas *int64
	ruling   *ruling
	// outage is that of a configuration's webhook, and opened means that someone has opened it during one.
	outage outage
	opened bool
	// warning is that of the last verdict. leftTo is the later phase that waits for the object to be ready.
	warning, leftTo string
	// migration is the last outcome of a CRD's migration, which stands until migrateAt.
	migration crdmigrate.Outcome
	migrateAt time.Time

	// failures counts the refusals in a row under the same circumstances. Until retryAt, outcome stands.
	failures      int
	circumstances string
	retryAt       time.Time
	outcome       outcome
}

func (s *session) memo(id manifest.ID) *memo {
	if s.memos[id] == nil {
		s.memos[id] = &memo{}
	}
	return s.memos[id]
}

func (m *memo) settle() { m.verified, m.failures, m.opened = true, 0, false }

func (m *memo) wrote(changed, repaired bool) {
	m.settle()
	m.replicas, m.inDoubt = nil, false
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

// retryDelay is the rest after the nth failure in a row. Transient faults back off to a ceiling that suits their cost.
func retryDelay(class fault.Class, n int, transientCeiling time.Duration) time.Duration {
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

// circumstances identifies what a refusal may depend on. When it changes, the write is tried again at once.
func (w *write) circumstances() string {
	circumstances := w.Object.Hash + w.Overlay.Digest()
	if w.Live != nil {
		circumstances += string(w.Live.UID)
	}
	if crd := w.kind.CRD; crd != nil {
		circumstances += fmt.Sprint(crd.UID, crd.Generation)
	}
	return circumstances
}

// rest remembers a refusal, so that the passes that other objects cause do not repeat the write.
func (p *pass) rest(w *write, class fault.Class, o outcome) outcome {
	m := p.memo(w.step.ID)
	m.failures++
	m.circumstances, m.outcome = w.circumstances(), o
	m.retryAt = time.Now().Add(retryDelay(class, m.failures, 2*time.Second))
	p.wakeAt(m.retryAt)
	return o
}

// resting holds back a write that was refused a moment ago, or that keeps being undone.
func (p *pass) resting(w *write) *outcome {
	m := p.memo(w.step.ID)
	if m.failures > 0 && m.circumstances != w.circumstances() {
		m.failures = 0
	}
	if m.failures > 0 && time.Now().Before(m.retryAt) {
		p.wakeAt(m.retryAt)
		return new(m.outcome)
	}
	if w.repairs() && !w.renews() && m.repairs != nil {
		if lack := 1 - m.repairs.Tokens(); lack > 0 {
			p.wakeIn(time.Duration(lack * float64(repairEvery)))
			return new(waits("keeps being changed by someone else, so repairs are slowed: stop that writer, or drop the field from the bundle"))
		}
	}
	return nil
}

// retryAll ends every rest, after a change of spec or on request. Only a request runs a failed Job or hook again.
func (p *pass) retryAll(requested bool) {
	for _, m := range p.memos {
		m.retryAt, m.migrateAt, m.repairs = time.Time{}, time.Time{}, nil
		if requested {
			m.fights = nil
		}
	}
	clear(p.restingHooks)
	for _, run := range p.record.Runs {
		p.unsaved = requested && run.Retry() || p.unsaved
	}
	for _, entry := range p.record.Inventory {
		if requested && (entry.Ended == health.JobFailed || entry.Ended == health.JobUnseen) {
			entry.Receipt, entry.Ended, p.unsaved = apply.Receipt{UID: entry.UID}, "", true
		}
	}
}
