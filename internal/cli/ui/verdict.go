package ui

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/cli/print/view"
	"github.com/platformbundle/operator/internal/report"
)

// What is Ready and still needs a person has a state of its own here, so that it sorts with the problems.
const (
	drifted  report.State = "Drifted"
	degraded report.State = "Degraded"
)

// bundleVerdict is the terminal's, less the commands that the page offers to copy.
func bundleVerdict(b *v1alpha1.PlatformBundle) report.Verdict {
	verdict := view.VerdictOf(b)
	switch drift := driftOf(b); {
	case verdict.State == report.AwaitingApproval && b.Status.Plan != nil:
		verdict.Message = "approval of plan " + report.DescribePlan(b.Status.Plan)[0]
	case verdict.State != report.Ready:
	case drift != nil:
		verdict = report.Verdict{State: drifted, Reason: v1alpha1.Reason(drift.Reason), Message: drift.Message}
	case b.Spec.Suspend:
		verdict.Reason = v1alpha1.ReasonSuspended
	}
	verdict.Message = withoutLogs(verdict.Message)
	return verdict
}

func fleetVerdict(f report.Fleet) report.Verdict {
	verdict := f.Verdict
	switch {
	case f.State == report.Ready && len(f.Status.Problems) > 0:
		verdict.State, verdict.Reason = degraded, f.Status.Problems[0].Reason
	case f.State == report.AwaitingApproval && len(f.Approvals) > 0:
		var subjects []string
		for _, a := range f.Approvals {
			subjects = append(subjects, a.Subject)
		}
		verdict.Message = "approval of " + strings.Join(subjects, ", and of ")
	}
	return verdict
}

// reasonOf is empty if the reason adds nothing to the state.
func reasonOf(verdict report.Verdict) string {
	if verdict.Headline() == string(verdict.State) {
		return ""
	}
	return string(verdict.Reason)
}

// driftOf is nil unless objects differ from the bundle now.
func driftOf(b *v1alpha1.PlatformBundle) *metav1.Condition {
	if !meta.IsStatusConditionTrue(b.Status.Conditions, v1alpha1.ConditionDrifted) {
		return nil
	}
	return meta.FindStatusCondition(b.Status.Conditions, v1alpha1.ConditionDrifted)
}
