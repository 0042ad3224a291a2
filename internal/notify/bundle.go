package notify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
)

// reading is what bundles and fleets have in common.
type reading struct {
	ready   metav1.Condition
	stalled bool
	history []v1alpha1.Revision
	// target follows a verb of the plugin.
	target string
}

func read(target string, conditions []metav1.Condition, history []v1alpha1.Revision) reading {
	ready := cmp.Or(meta.FindStatusCondition(conditions, v1alpha1.ConditionReady), &metav1.Condition{})
	return reading{*ready, meta.IsStatusConditionTrue(conditions, v1alpha1.ConditionStalled), history, target}
}

func (r reading) is(reason v1alpha1.Reason) bool { return r.ready.Reason == string(reason) }

// revision counts back from the newest. It is zero where there is none.
func (r reading) revision(back int) v1alpha1.Revision {
	if back < len(r.history) {
		return r.history[back]
	}
	return v1alpha1.Revision{}
}

// fact has the message of the Ready condition. Its command is the plugin's verb.
func (r reading) fact(event v1alpha1.NotificationEvent, of v1alpha1.Revision, verb string, key ...string) Fact {
	return Fact{
		Key: strings.Join(append([]string{fmt.Sprint(of.Revision)}, key...), "/"),
		Notification: v1alpha1.Notification{
			Event: event, Revision: of.Revision, Versions: changesOf(of.Versions), Reason: r.ready.Reason,
			Message: r.ready.Message, Command: "kubectl bundle " + verb + " " + r.target,
		},
	}
}

func (r reading) approval(token string) Fact {
	fact := r.fact(v1alpha1.EventAwaitingApproval, r.revision(0), "approve", token)
	fact.Command += " " + token
	return fact
}

func changesOf(versions []v1alpha1.VersionChange) string {
	var changes []string
	for _, v := range versions {
		switch {
		case v.To == "":
			changes = append(changes, v.Component+" removed")
		case v.From == "":
			changes = append(changes, v.Component+" "+v.To)
		default:
			changes = append(changes, v.Component+" "+v.From+" to "+v.To)
		}
	}
	return fault.Few(changes, 8, ", ")
}

// failure returns the failure of the newest revision, or of the one that is being rolled back: a rollback begins before
// any status has shown the failure.
func (r reading) failure() (Fact, bool) {
	failed := r.revision(0)
	goingBack := failed.Cause == v1alpha1.CauseRollback &&
		(failed.Outcome == v1alpha1.OutcomeProgressing || r.is(v1alpha1.ReasonRolledBack))
	if goingBack {
		failed = r.revision(1)
	}
	fact := r.fact(v1alpha1.EventFailed, failed, "status")
	if goingBack || !r.is(failed.Reason) {
		fact.Reason, fact.Message = string(failed.Reason), cmp.Or(failed.Message, fact.Message)
	}
	hasFailed := failed.Outcome == v1alpha1.OutcomeFailed || goingBack && failed.Outcome == v1alpha1.OutcomeRolledBack
	return fact, hasFailed && failed.Reason != ""
}

// standing has what the conditions say. accounted means that a failure is what stalls the bundle or fleet.
func (r reading) standing(accounted bool) (s Standing) {
	newest := r.revision(0)
	switch {
	case r.is(v1alpha1.ReasonSucceeded):
		s.Facts = append(s.Facts, r.fact(v1alpha1.EventSucceeded, newest, "history"))
		s.Recovery = new(r.fact(v1alpha1.EventRecovered, newest, "history").Notification)
	case r.is(v1alpha1.ReasonRolledBack):
		s.Facts = append(s.Facts, r.fact(v1alpha1.EventRolledBack, newest, "history"))
	case r.stalled && !accounted:
		s.Facts = append(s.Facts, r.fact(v1alpha1.EventStalled, newest, "status", r.ready.Reason))
	case r.is(v1alpha1.ReasonDegraded):
		s.Facts = append(s.Facts, r.fact(v1alpha1.EventDegraded, newest, "status"))
	}
	return s
}

// OfBundle reads a bundle's status, and the repairs that a pass has just made.
func OfBundle(name string, status *v1alpha1.PlatformBundleStatus, corrections []string) Standing {
	r := read(name, status.Conditions, status.History)
	failure, failed := r.failure()
	s := r.standing(failed && failure.Reason == r.ready.Reason)
	if failed && s.Recovery == nil {
		s.Facts = slices.Insert(s.Facts, 0, failure)
	}
	if plan := status.Plan; plan != nil && r.is(v1alpha1.ReasonAwaitingApproval) {
		fact := r.approval(plan.Digest)
		fact.Versions = changesOf(plan.Versions)
		s.Facts = append(s.Facts, fact)
	}
	if c := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionDrifted); c != nil &&
		c.Status == metav1.ConditionTrue {
		fact := r.fact(v1alpha1.EventDrifted, r.revision(0), "plan")
		fact.Key, fact.Reason, fact.Message = c.LastTransitionTime.UTC().Format(time.RFC3339), c.Reason, c.Message
		s.Facts = append(s.Facts, fact)
	}
	if len(corrections) > 0 {
		fact := r.fact(v1alpha1.EventDrifted, r.revision(0), "status")
		fact.Key, fact.Reason = "", string(v1alpha1.ReasonDriftCorrected)
		fact.Message = fault.Few(corrections, 3, "; ")
		s.Facts = append(s.Facts, fact)
	}

	return s.withVersions(r.revision(0).Revision, versionsOf(status.Phases))
}

// withVersions gives what runs to the facts of the newest revision, if that has changed no version.
func (s Standing) withVersions(newest int64, running string) Standing {
	for i := range s.Facts {
		if s.Facts[i].Revision == newest {
			s.Facts[i].Versions = cmp.Or(s.Facts[i].Versions, running)
		}
	}
	if s.Recovery != nil {
		s.Recovery.Versions = cmp.Or(s.Recovery.Versions, running)
	}
	return s
}

func versionsOf(phases []v1alpha1.PhaseStatus) string {
	var versions []string
	for _, phase := range phases {
		for _, c := range phase.Components {
			if c.Version != "" {
				versions = append(versions, c.Name+" "+c.Version)
			}
		}
	}
	return fault.Few(versions, 8, ", ")
}
