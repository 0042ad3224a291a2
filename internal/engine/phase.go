package engine

import (
	"context"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/store"
)

// phaseProgress is how a pass left one phase.
type phaseProgress struct {
	status v1alpha1.PhaseStatus
	// active marks the phase that the rollout is in.
	active  bool
	failure *fault.Fault
	// deadlock means that a webhook holds up what would mend or remove it.
	deadlock bool
}

// runPhase rolls a phase out if it is open, and otherwise only keeps what it already has in place.
func (p *pass) runPhase(ctx context.Context, index int, open bool) (phaseProgress, error) {
	phase := p.plan.Phases[index]
	reached := open
	if open && phase.Provisional() {
		open, p.needsReading = false, true
	}
	if err := p.runTiers(ctx, phase, open); err != nil {
		return phaseProgress{}, err
	}
	ready := !phase.Provisional() && p.hooksDone(phase) && len(p.unreadyIn(phase)) == 0
	if open && ready && !p.settled(phase) {
		if p.record.Settled == nil {
			p.record.Settled = map[string]string{}
		}
		p.record.Settled[phase.Name], p.unsaved = phase.Digest, true
	}
	found := p.describe(phase)
	found.active = reached && !p.settled(phase)
	if found.active && p.overdue(phase.Name) && found.failure == nil {
		found.failure = fault.Blockedf(v1alpha1.ReasonPhaseTimedOut,
			"phase %s is not ready after %s: %s. Mend that, or raise the phase's timeout; the rollout goes on when the phase is ready",
			phase.Name, p.timeoutOf(phase.Name), found.status.WaitingFor)
	}
	switch {
	case !reached && !p.settled(phase) && p.record.Clock.Phase != phase.Name:
		found = phaseProgress{status: v1alpha1.PhaseStatus{Name: phase.Name, State: v1alpha1.PhasePending, Components: found.status.Components}}
	case found.failure != nil:
		found.status.State = v1alpha1.PhaseFailed
	case ready:
		found.status.State = v1alpha1.PhaseReady
	}
	return found, nil
}

// runTiers applies a phase's objects, with its hooks around them if it is open.
func (p *pass) runTiers(ctx context.Context, phase *order.Phase, open bool) error {
	if open {
		if err := p.beginComponents(ctx, phase); err != nil {
			return err
		}
	}
	changing, hooked := open, !open
	runPreHooks := func() error {
		if hooked {
			return nil
		}
		hooked = true
		return p.runPreHooks(ctx, phase)
	}
	for _, tier := range phase.Tiers() {
		if tier[0].Tier > order.TierFoundation {
			if err := runPreHooks(); err != nil {
				return err
			}
		}
		finished, err := p.runTier(ctx, tier, changing)
		if err != nil {
			return err
		}
		changing = changing && finished
	}
	if err := runPreHooks(); err != nil || !open {
		return err
	}
	return p.runPostHooks(ctx, phase)
}

// timeoutOf has the default for a phase that only a revision which was rolled back to has.
func (p *pass) timeoutOf(phase string) time.Duration {
	for i := range p.bundle.Spec.Phases {
		if p.bundle.Spec.Phases[i].Name == phase {
			return p.bundle.Spec.Phases[i].GetTimeout()
		}
	}
	return v1alpha1.DefaultPhaseTimeout
}

// overdue starts the clock of the active phase, and reads it.
func (p *pass) overdue(phase string) bool {
	if p.record.Clock.Phase != phase {
		p.record.Clock, p.unsaved = store.Clock{Phase: phase, Since: p.now}, true
	}
	deadline := p.record.Clock.Since.Add(p.timeoutOf(phase))
	if deadline.After(p.now) {
		p.wakeAt(deadline)
		return false
	}
	return true
}
