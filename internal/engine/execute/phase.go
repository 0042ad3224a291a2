package execute

import (
	"cmp"
	"context"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/order"
)

// PhaseProgress is how a pass left one phase.
type PhaseProgress struct {
	Status v1alpha1.PhaseStatus
	// Active marks the phase that the rollout is in.
	Active  bool
	Failure *fault.Fault
	// Deadlock means that a webhook holds up what would fix or remove it.
	Deadlock bool
}

// RunPhases rolls out each phase whose turn has come, and keeps in place what the others have. It also reports
// whether the rollout has passed them all.
func (x *Executor) RunPhases(ctx context.Context) (phases []PhaseProgress, passed bool, err error) {
	x.begin(len(x.plan().Steps))
	passed = x.MayRollOut()
	for _, phase := range x.plan().Phases {
		open := passed && !phase.Provisional()
		x.Found.NeedsBuild = x.Found.NeedsBuild || passed && !open
		if err := x.runTiers(ctx, phase, open); err != nil {
			return phases, false, err
		}
		x.explain(ctx, phase)
		phases = append(phases, x.concludePhase(phase, passed))
		passed = passed && x.Revisions.HasSettled(phase)
	}
	return phases, passed, nil
}

// runTiers applies a phase's objects, with its hooks around them if it is open.
func (x *Executor) runTiers(ctx context.Context, phase *order.Phase, open bool) error {
	if open {
		if err := x.Hooks.beginComponents(ctx, phase); err != nil {
			return err
		}
	}
	changing, hooked := open, !open
	runPreHooks := func() error {
		if hooked {
			return nil
		}
		hooked = true
		return x.Hooks.runPre(ctx, phase, x.holds)
	}
	for _, tier := range phase.Tiers() {
		if tier[0].Tier > order.TierFoundation {
			if err := runPreHooks(); err != nil {
				return err
			}
		}
		finished, err := x.runTier(ctx, tier, changing)
		if err != nil {
			return err
		}
		changing = changing && finished
	}
	if err := runPreHooks(); err != nil || !open {
		return err
	}
	return x.Hooks.runPost(ctx, phase, x.outcomes, x.holds)
}

func (x *Executor) concludePhase(phase *order.Phase, reached bool) PhaseProgress {
	revisions := x.Revisions
	ready := !phase.Provisional() && x.Hooks.done(phase) && len(x.unreadyIn(phase)) == 0
	if reached && ready {
		revisions.Settle(phase)
	}
	found, settled := x.describe(phase), revisions.HasSettled(phase)
	found.Active = reached && !settled
	if found.Active {
		found.Failure = cmp.Or(found.Failure, x.timeout(phase, found.Status.WaitingFor))
	}
	switch {
	case !reached && !settled && revisions.Clock.Phase != phase.Name:
		found.Status.State, found.Status.WaitingFor = v1alpha1.PhasePending, ""
		return PhaseProgress{Status: found.Status}
	case found.Failure != nil:
		found.Status.State = v1alpha1.PhaseFailed
	case ready:
		found.Status.State = v1alpha1.PhaseReady
	}
	return found
}

// timeout returns the failure of the active phase, if it is overdue.
func (x *Executor) timeout(phase *order.Phase, waitingFor string) *fault.Fault {
	if x.Clock.Before(x.Revisions.Deadline(x.Goal, phase.Name, x.Clock.Now)) {
		return nil
	}
	return fault.Blockedf(v1alpha1.ReasonPhaseTimedOut, "phase %s is not ready after %s: %s. "+
		"Fix that, or raise the phase's timeout; the rollout goes on when the phase is ready",
		phase.Name, x.Goal.Timeout(phase.Name), waitingFor)
}
