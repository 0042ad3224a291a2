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
	"github.com/platformbundle/operator/internal/fault/redact"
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

func (r reporter) verdict() Verdict {
	switch state := r.situation.State; {
	case r.findings.Unsynced:
		return Verdict{}
	case state == revision.Suspended:
		return r.suspendedVerdict()
	case state == revision.WaitingForDependency:
		return VerdictOf(r.situation.Unmet)
	case r.awaitsBuild():
		return Verdict{}
	case state == revision.AwaitingApproval:
		return r.approvalVerdict()
	case state != revision.Building:
		return r.rolloutVerdict()
	case r.situation.Obstacle == nil:
		return progressing("fetching and rendering the components")
	case r.mover.awaitsHandover():
		return progressing("waits for a handover from PlatformBundle " + fault.Few(r.mover.holders, 3, ", "))
	}
	return VerdictOf(r.situation.Obstacle)
}

// awaitsBuild reports whether the status is better left as it is until a build has ended.
func (r reporter) awaitsBuild() bool {
	builder, status := r.builder, &r.Goal.Status
	if builder.Last == nil && status.ObservedGeneration == r.Goal.Generation && status.Conditions != nil {
		return true // After a restart it may hold a fault or a warning that only the first build can confirm.
	}
	return builder.Running != nil && !builder.HasBuilt(r.Goal) && !r.Revisions.RolledBack(r.Goal) &&
		r.Clock.Before(builder.Running.Began.Add(buildGrace))
}

func (r reporter) steadied(verdict Verdict) Verdict {
	shownReady := meta.IsStatusConditionTrue(r.Goal.Status.Conditions, v1alpha1.ConditionReady)
	if verdict.Reason != v1alpha1.ReasonDegraded || !shownReady {
		*r.degradedSince = time.Time{}
		return verdict
	}
	*r.degradedSince = cmp.Or(*r.degradedSince, r.Clock.Now)
	if r.Clock.Before(r.degradedSince.Add(degradedGrace)) {
		return Verdict{}
	}
	return verdict
}

// suspendedVerdict stays Ready only while that is still true of the spec.
func (r reporter) suspendedVerdict() Verdict {
	verdict := Verdict{
		Reason:  v1alpha1.ReasonSuspended,
		Message: "the bundle is suspended, and its spec is not rolled out: set spec.suspend to false to go on",
	}
	if r.Revisions.Complete && r.Revisions.Spec == r.Goal.Digest {
		actual := r.rolloutVerdict()
		verdict.Ready, verdict.Message = actual.Ready, "the bundle is suspended; "+actual.Message
	}
	return verdict
}

func (r reporter) approvalVerdict() Verdict {
	if running := r.builder.Running; running != nil && running.OfApproved {
		return progressing("checking the approved plan")
	}
	held := r.Revisions.Preview.Status
	message := fmt.Sprintf("a plan waits for approval (%s): review it with `kubectl bundle plan %[2]s`, "+
		"then run `kubectl bundle approve %[2]s %s`", held.Summary, r.Goal.Name, held.Digest)
	why := r.Revisions.WhyHeld(r.Goal, r.Revisions.Pending)
	if why != "" && r.Goal.Spec.Approval != v1alpha1.ApprovalManual {
		message += ". It waits as " + why + ": restore the source if that is not meant"
	}
	if r.Revisions.Plan != nil && !r.situation.Interrupted {
		if running := r.rolloutVerdict(); !running.Ready {
			message += ". Meanwhile, " + running.Message
		}
	}
	return Verdict{Reason: v1alpha1.ReasonAwaitingApproval, Message: message}
}

func (r reporter) rolloutVerdict() Verdict {
	round, state := r.certs, r.Revisions.Progress(r.Goal)
	failure := round.Fault
	for _, phase := range r.found.phases {
		failure = cmp.Or(failure, phase.Failure)
	}
	unready := r.found.unreadyPhase()
	switch {
	case failure != nil:
		return VerdictOf(failure)
	case state == revision.RolledBack:
		return VerdictOf(fault.Blockedf(v1alpha1.ReasonRolledBack,
			"%s. It is not tried again until the spec or a source changes, or a reconcile is requested",
			r.Revisions.Rollback.Message))
	case r.found.migrations.Failure != nil:
		return VerdictOf(r.found.migrations.Failure)
	case len(r.found.migrations.Waiting) > 0 && r.found.pruning.Failure == nil:
		return progressing("migrating: " + fault.Few(r.found.migrations.Waiting, 3, "; "))
	case r.found.pruning.Any():
		return awaitRemoval(v1alpha1.ReasonProgressing, "pruning: ", r.found.pruning, r.Secrets())
	case unready != nil:
		verdict := progressing(fmt.Sprintf("phase %s, %s", unready.Status.Name, unready.Status.WaitingFor))
		if unready.Deadlock {
			verdict.Reason = v1alpha1.ReasonWebhookDeadlock
		} else if state == revision.Ready {
			verdict.Reason = v1alpha1.ReasonDegraded
		}
		return verdict
	case len(round.Waiting) > 0:
		return progressing("injecting the CA: " + r.Secrets().Text(fault.Few(round.Waiting, 3, "; ")))
	case state == revision.RollingOut:
		return progressing("the rollout has yet to pass every phase")
	case state == revision.Pruning:
		return progressing("checking the sources before pruning")
	}
	objects := fmt.Sprintf("%d objects", len(r.Revisions.Plan.Steps))
	if len(r.Revisions.Plan.Steps) == 1 {
		objects = "1 object"
	}
	message := fmt.Sprintf("revision %d is ready: %s", r.Revisions.History[0].Revision, objects)
	return Verdict{Ready: true, Reason: v1alpha1.ReasonSucceeded, Message: message}
}

func awaitRemoval(reason v1alpha1.Reason, prefix string, left teardown.Remains, secrets *redact.Set) Verdict {
	if left.Failure != nil {
		return VerdictOf(left.Failure)
	}
	waiting := secrets.Text(fault.Few(left.Waiting, 3, "; "))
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
