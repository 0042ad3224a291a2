package engine

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// Report is what a pass found.
type Report struct {
	// Verdict is zero if the pass cannot tell yet, and the status is to stay as it is.
	Verdict Verdict
	// Status lacks the conditions and the generation.
	Status v1alpha1.PlatformBundleStatus
	// Drifts are the objects that differ and are not put back. Corrections announces some of those that were.
	Drifts      []Drift
	Corrections []string
	// Observed means that the pass has looked at the objects, so that Drifts is whole.
	Observed bool
	// Next is when to run a pass if nothing asks for one sooner. It may be zero.
	Next time.Time

	// Uninstalled means that a deleted bundle may go. Left then lists the objects that stay behind.
	Uninstalled bool
	Left        []manifest.ID
	// Stranded warns of the CRDs among them that have lost their conversion webhook.
	Stranded []string
	// StateLost means that the uninstall had no inventory, and so deleted nothing.
	StateLost bool
}

// Verdict is a bundle's state, as its conditions give it.
type Verdict struct {
	Ready, Reconciling, Stalled bool
	Reason                      v1alpha1.Reason
	Message                     string
}

// VerdictOf is the state of a bundle that a fault holds up.
func VerdictOf(f *fault.Fault) Verdict {
	return Verdict{Reconciling: f.Class == fault.Transient, Stalled: f.Class != fault.Transient, Reason: f.Reason, Message: f.Message}
}

func progressing(reason v1alpha1.Reason, message string) Verdict {
	return Verdict{Reconciling: true, Reason: reason, Message: message}
}

// readingGrace spares the status a line about a reading that will be over in a moment.
const readingGrace = time.Second

func (p *pass) report(found progress) Report {
	held := p.planStatus()
	verdict := p.steadied(p.verdict(found, held))
	status := v1alpha1.PlatformBundleStatus{
		History: p.record.History.Clone(), Warnings: p.warnings(), LastHandledReconcile: p.reader.served,
		LastHandledRollback: p.record.RollbackToken, LastHandledRegenerate: p.handledRegeneration(), Plan: held,
		Migrations: found.migrations.status, Certificates: p.trust.Certificates, Authority: p.trust.Authority,
	}
	for _, phase := range found.phases {
		status.Phases = append(status.Phases, phase.status)
	}
	switch {
	case p.plan != nil:
	case len(p.record.History) > 0:
		known := p.bundle.Status.DeepCopy() // Until lost state is rebuilt, this is all that is known.
		status.Phases, status.Certificates, status.Authority = known.Phases, known.Certificates, known.Authority
	default:
		for _, phase := range p.bundle.Spec.Phases {
			status.Phases = append(status.Phases, v1alpha1.PhaseStatus{Name: phase.Name, State: v1alpha1.PhasePending})
		}
	}
	return Report{Verdict: verdict, Status: status, Next: p.next, Drifts: p.drifts, Corrections: p.corrections, Observed: true}
}

// degradedGrace spares the status, and whoever is paged by it, the moment between a workload's change and its
// controller's answer.
const degradedGrace = time.Second

func (p *pass) steadied(verdict Verdict) Verdict {
	if verdict.Reason != v1alpha1.ReasonDegraded || !meta.IsStatusConditionTrue(p.bundle.Status.Conditions, v1alpha1.ConditionReady) {
		p.degradedSince = time.Time{}
		return verdict
	}
	p.degradedSince = cmp.Or(p.degradedSince, p.now)
	if until := p.degradedSince.Add(degradedGrace); p.now.Before(until) {
		p.wakeAt(until)
		return Verdict{}
	}
	return verdict
}

func (p *pass) verdict(found progress, held *v1alpha1.PlanStatus) Verdict {
	reading, last := p.reader.running, p.reader.last
	unread := reading != nil && (last == nil || last.spec != p.spec)
	switch obstacle := p.obstacle(); {
	case p.blind:
		return Verdict{}
	case p.bundle.Spec.Suspend:
		return p.suspended(found)
	case p.unmet() != nil:
		return VerdictOf(p.unmet())
	case last == nil && p.bundle.Status.ObservedGeneration == p.bundle.Generation && p.bundle.Status.Conditions != nil:
		// After a restart the status may hold a fault or a warning that only the first reading can confirm.
		return Verdict{}
	case unread && !p.rolledBack() && p.now.Before(reading.began.Add(readingGrace)):
		p.wakeAt(reading.began.Add(readingGrace))
		return Verdict{}
	case obstacle != nil && p.awaitsHandover():
		return progressing(v1alpha1.ReasonProgressing, "waits for a handover: "+obstacle.Message)
	case obstacle != nil:
		return VerdictOf(obstacle)
	case held != nil && reading != nil && reading.approval:
		return progressing(v1alpha1.ReasonProgressing, "checking the approved plan")
	case held != nil:
		return p.awaitingVerdict(found, held)
	case p.record.Spec != p.spec:
		return progressing(v1alpha1.ReasonProgressing, "fetching and rendering the components")
	}
	return p.rolloutVerdict(found)
}

func (p *pass) rolloutVerdict(found progress) Verdict {
	if p.trust.Fault != nil {
		return VerdictOf(p.trust.Fault)
	}
	for _, phase := range found.phases {
		if phase.failure != nil {
			return VerdictOf(phase.failure)
		}
	}
	// The phase that the rollout is in says more than an earlier one that has lost its readiness.
	unready := slices.IndexFunc(found.phases, func(phase phaseProgress) bool { return phase.active })
	if unready < 0 {
		unready = slices.IndexFunc(found.phases, func(phase phaseProgress) bool { return phase.status.State != v1alpha1.PhaseReady })
	}
	switch {
	case p.rolledBack() && p.record.Complete:
		return VerdictOf(fault.Blockedf(v1alpha1.ReasonRolledBack,
			"%s. It is not tried again until the spec or a source changes, or a reconcile is requested", p.record.Rollback.Message))
	case found.migrations.failure != nil:
		return VerdictOf(found.migrations.failure)
	case found.pruning.failure != nil:
		return VerdictOf(found.pruning.failure)
	case len(found.migrations.waiting) > 0:
		return progressing(v1alpha1.ReasonProgressing, "migrating: "+fault.Few(found.migrations.waiting, 3, "; "))
	case found.pruning.any():
		return progressing(v1alpha1.ReasonProgressing, "pruning: "+p.secrets().Text(fault.Few(found.pruning.waiting, 3, "; ")))
	case unready >= 0:
		phase, reason := found.phases[unready], v1alpha1.ReasonProgressing
		if phase.deadlock {
			reason = v1alpha1.ReasonWebhookDeadlock
		} else if p.record.Complete {
			reason = v1alpha1.ReasonDegraded
		}
		return progressing(reason, fmt.Sprintf("phase %s, %s", phase.status.Name, phase.status.WaitingFor))
	case len(p.trust.Waiting) > 0:
		return progressing(v1alpha1.ReasonProgressing, "injecting the CA: "+fault.Few(p.trust.Waiting, 3, "; "))
	case !p.record.Complete:
		return progressing(v1alpha1.ReasonProgressing, "checking the sources before pruning")
	}
	return Verdict{Ready: true, Reason: v1alpha1.ReasonSucceeded, Message: p.summary()}
}

// suspended stays Ready only while that is still true of the spec.
func (p *pass) suspended(found progress) Verdict {
	verdict := Verdict{Reason: v1alpha1.ReasonSuspended, Message: "the bundle is suspended, and its spec is not rolled out: set spec.suspend to false to go on"}
	if p.record.Complete && p.record.Spec == p.spec {
		actual := p.rolloutVerdict(found)
		verdict.Ready, verdict.Message = actual.Ready, "the bundle is suspended; "+actual.Message
	}
	return verdict
}

func (p *pass) summary() string {
	if len(p.plan.Steps) == 1 {
		return fmt.Sprintf("revision %d is ready: 1 object", p.record.History[0].Revision)
	}
	return fmt.Sprintf("revision %d is ready: %d objects", p.record.History[0].Revision, len(p.plan.Steps))
}
