package engine

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/engine/execute"
	"github.com/platformbundle/operator/internal/engine/revision"
	"github.com/platformbundle/operator/internal/engine/teardown"
	"github.com/platformbundle/operator/internal/fault"
)

const (
	// buildGrace spares the status a line about a build that will be over in a moment.
	buildGrace = time.Second
	// degradedGrace spares the status, and whoever is paged by it, the moment between a workload's change and its
	// controller's answer.
	degradedGrace = time.Second
)

// Verdict is a bundle's state, as its conditions give it.
type Verdict struct {
	Ready, Reconciling, Stalled bool
	Reason                      v1alpha1.Reason
	Message                     string
}

// VerdictOf is the state of a bundle that a fault holds up.
func VerdictOf(f *fault.Fault) Verdict {
	transient := f.Class == fault.Transient
	return Verdict{Reconciling: transient, Stalled: !transient, Reason: f.Reason, Message: f.Message}
}

func progressing(message string) Verdict {
	return Verdict{Reconciling: true, Reason: v1alpha1.ReasonProgressing, Message: message}
}

func (p *pass) verdict(situation revision.Situation, found progress) Verdict {
	switch state := situation.State; {
	case p.executor.Found.Unsynced:
		return Verdict{}
	case state == revision.Suspended:
		return p.suspendedVerdict(found)
	case state == revision.WaitingForDependency:
		return VerdictOf(situation.Unmet)
	case p.awaitsBuild():
		return Verdict{}
	case state == revision.AwaitingApproval:
		return p.approvalVerdict(situation, found)
	case state != revision.Building:
		return p.rolloutVerdict(found)
	case situation.Obstacle == nil:
		return progressing("fetching and rendering the components")
	case p.awaitsHandover():
		return progressing("waits for a handover from PlatformBundle " + fault.Few(p.session.move.holders, 3, ", "))
	}
	return VerdictOf(situation.Obstacle)
}

// awaitsBuild reports whether the status is better left as it is until a build has ended.
func (p *pass) awaitsBuild() bool {
	builder, status := p.builder, &p.goal.Status
	if builder.Last == nil && status.ObservedGeneration == p.goal.Generation && status.Conditions != nil {
		return true // After a restart it may hold a fault or a warning that only the first build can confirm.
	}
	return builder.Running != nil && !builder.HasBuilt(p.goal) && !p.revisions.RolledBack(p.goal) &&
		p.clock.Before(builder.Running.Began.Add(buildGrace))
}

func (p *pass) steadied(verdict Verdict) Verdict {
	s, shownReady := p.session, meta.IsStatusConditionTrue(p.goal.Status.Conditions, v1alpha1.ConditionReady)
	if verdict.Reason != v1alpha1.ReasonDegraded || !shownReady {
		s.degradedSince = time.Time{}
		return verdict
	}
	s.degradedSince = cmp.Or(s.degradedSince, p.clock.Now)
	if p.clock.Before(s.degradedSince.Add(degradedGrace)) {
		return Verdict{}
	}
	return verdict
}

// suspendedVerdict stays Ready only while that is still true of the spec.
func (p *pass) suspendedVerdict(found progress) Verdict {
	verdict := Verdict{
		Reason:  v1alpha1.ReasonSuspended,
		Message: "the bundle is suspended, and its spec is not rolled out: set spec.suspend to false to go on",
	}
	if p.revisions.Complete && p.revisions.Spec == p.goal.Digest {
		actual := p.rolloutVerdict(found)
		verdict.Ready, verdict.Message = actual.Ready, "the bundle is suspended; "+actual.Message
	}
	return verdict
}

func (p *pass) approvalVerdict(situation revision.Situation, found progress) Verdict {
	if running := p.builder.Running; running != nil && running.OfApproved {
		return progressing("checking the approved plan")
	}
	held := p.revisions.Preview.Status
	message := fmt.Sprintf("a plan waits for approval (%s): review it with `kubectl bundle plan %[2]s`, "+
		"then run `kubectl bundle approve %[2]s %s`", held.Summary, p.goal.Name, held.Digest)
	why := p.revisions.WhyHeld(p.goal, p.revisions.Pending)
	if why != "" && p.goal.Spec.Approval != v1alpha1.ApprovalManual {
		message += ". It waits as " + why + ": restore the source if that is not meant"
	}
	if p.revisions.Plan != nil && !situation.Interrupted {
		if running := p.rolloutVerdict(found); !running.Ready {
			message += ". Meanwhile, " + running.Message
		}
	}
	return Verdict{Reason: v1alpha1.ReasonAwaitingApproval, Message: message}
}

func (p *pass) rolloutVerdict(found progress) Verdict {
	round, state := p.executor.Certs, p.revisions.Progress(p.goal)
	failure := round.Fault
	for _, phase := range found.phases {
		failure = cmp.Or(failure, phase.Failure)
	}
	unready := found.unreadyPhase()
	switch {
	case failure != nil:
		return VerdictOf(failure)
	case state == revision.RolledBack:
		return VerdictOf(fault.Blockedf(v1alpha1.ReasonRolledBack,
			"%s. It is not tried again until the spec or a source changes, or a reconcile is requested",
			p.revisions.Rollback.Message))
	case found.migrations.Failure != nil:
		return VerdictOf(found.migrations.Failure)
	case len(found.migrations.Waiting) > 0 && found.pruning.Failure == nil:
		return progressing("migrating: " + fault.Few(found.migrations.Waiting, 3, "; "))
	case found.pruning.Any():
		return p.awaitRemoval(v1alpha1.ReasonProgressing, "pruning: ", found.pruning)
	case unready != nil:
		verdict := progressing(fmt.Sprintf("phase %s, %s", unready.Status.Name, unready.Status.WaitingFor))
		if unready.Deadlock {
			verdict.Reason = v1alpha1.ReasonWebhookDeadlock
		} else if state == revision.Ready {
			verdict.Reason = v1alpha1.ReasonDegraded
		}
		return verdict
	case len(round.Waiting) > 0:
		return progressing("injecting the CA: " + p.session.secrets().Text(fault.Few(round.Waiting, 3, "; ")))
	case state != revision.Ready:
		return progressing("checking the sources before pruning")
	}
	objects := fmt.Sprintf("%d objects", len(p.revisions.Plan.Steps))
	if len(p.revisions.Plan.Steps) == 1 {
		objects = "1 object"
	}
	message := fmt.Sprintf("revision %d is ready: %s", p.revisions.History[0].Revision, objects)
	return Verdict{Ready: true, Reason: v1alpha1.ReasonSucceeded, Message: message}
}

func (p *pass) awaitRemoval(reason v1alpha1.Reason, prefix string, left teardown.Remains) Verdict {
	if left.Failure != nil {
		return VerdictOf(left.Failure)
	}
	waiting := p.session.secrets().Text(fault.Few(left.Waiting, 3, "; "))
	return Verdict{Reconciling: true, Reason: reason, Message: prefix + waiting}
}

// unreadyPhase prefers the phase that the rollout is in, which says more than an earlier one that is no longer ready.
func (found progress) unreadyPhase() (unready *execute.PhaseProgress) {
	for i, phase := range slices.Backward(found.phases) {
		if phase.Active {
			return &found.phases[i]
		} else if phase.Status.State != v1alpha1.PhaseReady {
			unready = &found.phases[i]
		}
	}
	return unready
}
