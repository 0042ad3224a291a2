// Package view shows the status of bundles to people: as a tree on a terminal, and as plain lines anywhere else.
package view

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// State sums a bundle's conditions up in one word.
type State string

// The states of a bundle.
const (
	// Pending means that the operator has not reported on the present spec or approval, whatever the conditions say.
	Pending          State = "Pending"
	Progressing      State = "Progressing"
	Ready            State = "Ready"
	Stalled          State = "Stalled"
	AwaitingApproval State = "AwaitingApproval"
	// Suspended means that spec.suspend keeps the bundle from getting Ready.
	Suspended State = "Suspended"
)

// Verdict is what a bundle's conditions say of its present spec.
type Verdict struct {
	State   State           `json:"state"`
	Reason  v1alpha1.Reason `json:"reason,omitempty"`
	Message string          `json:"message"`
}

var unanswered = Verdict{State: Pending, Message: "waiting for the operator"}

// VerdictOf reads a bundle's conditions.
func VerdictOf(bundle *v1alpha1.PlatformBundle) Verdict {
	ready := meta.FindStatusCondition(bundle.Status.Conditions, v1alpha1.ConditionReady)
	if ready == nil || ready.ObservedGeneration != bundle.Generation {
		return unanswered
	}
	verdict := Verdict{State: Progressing, Reason: v1alpha1.Reason(ready.Reason), Message: ready.Message}
	switch {
	case verdict.Reason == v1alpha1.ReasonAwaitingApproval && planToApprove(bundle) == nil:
		return unanswered
	case verdict.Reason == v1alpha1.ReasonAwaitingApproval:
		verdict.State = AwaitingApproval
	case ready.Status == metav1.ConditionTrue:
		verdict.State = Ready
	case verdict.Reason == v1alpha1.ReasonSuspended:
		verdict.State = Suspended
	case meta.IsStatusConditionTrue(bundle.Status.Conditions, v1alpha1.ConditionStalled):
		verdict.State = Stalled
	}
	return verdict
}

// planToApprove is nil once the plan is approved, which the status shows only later.
func planToApprove(bundle *v1alpha1.PlatformBundle) *v1alpha1.PlanStatus {
	if plan := bundle.Status.Plan; plan != nil && plan.Digest != bundle.Annotations[v1alpha1.ApproveAnnotation] {
		return plan
	}
	return nil
}

// Bundle is a bundle to be shown.
type Bundle struct {
	*v1alpha1.PlatformBundle
	// Unanswered means that the status is older than a request, such as for a reconcile.
	Unanswered bool
}

// Verdict is Pending while the bundle is Unanswered.
func (b Bundle) Verdict() Verdict {
	if b.Unanswered {
		return unanswered
	}
	return VerdictOf(b.PlatformBundle)
}

// Scene is everything that is shown at one moment.
type Scene struct {
	Bundles []Bundle
	// Notice is about the connection or the operator. It may be empty.
	Notice string
}

// headline is the state, with the reason if that adds anything.
func (v Verdict) headline() string {
	if v.Reason == "" || v.Reason == v1alpha1.ReasonSucceeded || string(v.Reason) == string(v.State) {
		return string(v.State)
	}
	return string(v.State) + " (" + string(v.Reason) + ")"
}
