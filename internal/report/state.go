package report

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// State sums the conditions of a bundle or a fleet up in one word.
type State string

// The states of a bundle or a fleet.
const (
	// Pending means that the operator has not reported on the present spec or approval, whatever the conditions say.
	Pending          State = "Pending"
	Progressing      State = "Progressing"
	Ready            State = "Ready"
	Stalled          State = "Stalled"
	AwaitingApproval State = "AwaitingApproval"
	// Suspended means that spec.suspend keeps it from getting Ready.
	Suspended State = "Suspended"
)

// Verdict is what the conditions say of the present spec.
type Verdict struct {
	State   State           `json:"state"`
	Reason  v1alpha1.Reason `json:"reason,omitempty"`
	Message string          `json:"message"`
}

// Unanswered is the verdict until the operator has reported.
var Unanswered = Verdict{State: Pending, Message: "waiting for the operator"}

// VerdictOf reads conditions. approved means that what they say awaits approval has been given it since.
func VerdictOf(conditions []metav1.Condition, generation int64, approved bool) Verdict {
	ready := meta.FindStatusCondition(conditions, v1alpha1.ConditionReady)
	if ready == nil || ready.ObservedGeneration != generation {
		return Unanswered
	}
	verdict := Verdict{State: Progressing, Reason: v1alpha1.Reason(ready.Reason), Message: ready.Message}
	switch {
	case verdict.Reason == v1alpha1.ReasonAwaitingApproval && approved:
		return Unanswered
	case verdict.Reason == v1alpha1.ReasonAwaitingApproval:
		verdict.State = AwaitingApproval
	case ready.Status == metav1.ConditionTrue:
		verdict.State = Ready
	case verdict.Reason == v1alpha1.ReasonSuspended:
		verdict.State = Suspended
	case meta.IsStatusConditionTrue(conditions, v1alpha1.ConditionStalled):
		verdict.State = Stalled
	}
	return verdict
}

// Headline is the state, with the reason if that adds anything.
func (v Verdict) Headline() string {
	if v.Reason == "" || v.Reason == v1alpha1.ReasonSucceeded || string(v.Reason) == string(v.State) {
		return string(v.State)
	}
	return string(v.State) + " (" + string(v.Reason) + ")"
}
