package execute

import (
	"fmt"
	"time"

	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/model/health"
)

// circumstances identifies what a refusal may depend on. When it changes, the write is tried again at once.
func (w *write) circumstances() string {
	circumstances := w.Request.Object.Hash + w.Overlay.Digest()
	if w.Live != nil {
		circumstances += string(w.Live.UID)
	}
	if crd := w.kind.CRD; crd != nil {
		circumstances += fmt.Sprint(crd.UID, crd.Generation)
	}
	return circumstances
}

// backOff remembers a refusal, so that the passes that other objects cause do not repeat the write.
func (w *write) backOff(clock *Clock, class fault.Class, o decide.Outcome) decide.Outcome {
	m := w.memo
	m.failures++
	m.circumstances, m.outcome = w.circumstances(), o
	m.retryAt = time.Now().Add(decide.Backoff(class, m.failures, 2*time.Second))
	clock.WakeAt(m.retryAt)
	return o
}

// inBackoff holds back a write that was refused a moment ago, or that keeps being undone.
func (w *write) inBackoff(clock *Clock) *decide.Outcome {
	m := w.memo
	if m.failures > 0 && m.circumstances != w.circumstances() {
		m.failures = 0
	}
	if m.failures > 0 && clock.Before(m.retryAt) {
		return new(m.outcome)
	}
	if !w.Repairs() || w.Renews() || m.repairs == nil || m.repairs.Tokens() >= 1 {
		return nil
	}
	clock.WakeIn(time.Duration((1 - m.repairs.Tokens()) * float64(repairEvery)))
	return new(decide.Waits("keeps being changed by someone else, so repairs are slowed: " +
		"stop that writer, or drop the field from the bundle"))
}

// Retry ends every backoff, after a change of spec or on request. Only a request runs a failed Job or hook again.
func (s *Scope) Retry(requested bool) {
	for _, m := range s.Memory.objects {
		m.retryAt, m.migrateAt, m.repairs = time.Time{}, time.Time{}, nil
		if requested {
			m.conflicts = nil
		}
	}
	clear(s.Memory.hookBackoffs)
	if !requested {
		return
	}
	for _, run := range s.Revisions.Runs {
		run.Retry()
	}
	for _, entry := range s.Revisions.Inventory {
		if entry.Ended == health.JobFailed || entry.Ended == health.JobUnseen {
			entry.LastApplied, entry.Ended = apply.LastApplied{UID: entry.UID}, ""
		}
	}
}
