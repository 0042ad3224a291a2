package report

import (
	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/report/terminal"
)

// remedy is the step that follows a stall. The condition's message has the particulars.
type remedy struct {
	advice string
	// command is the plugin's, and takes the bundle's name. It may be empty.
	command string
}

var (
	correctBundle = remedy{advice: "Correct the bundle or its source, and apply it again."}
	fixAndRetry   = remedy{"Fix the cause, and then try again at once:", "reconcile"}

	remedies = map[v1alpha1.Reason]remedy{
		v1alpha1.ReasonSourceInvalid:          correctBundle,
		v1alpha1.ReasonRenderFailed:           correctBundle,
		v1alpha1.ReasonRuleInvalid:            correctBundle,
		v1alpha1.ReasonManifestInvalid:        correctBundle,
		v1alpha1.ReasonSubstitutionFailed:     correctBundle,
		v1alpha1.ReasonCertificateInvalid:     correctBundle,
		v1alpha1.ReasonDependencyCycle:        correctBundle,
		v1alpha1.ReasonImmutableField:         correctBundle,
		v1alpha1.ReasonServiceAccountRequired: correctBundle,
		v1alpha1.ReasonSourceUnavailable: {
			"Correct the source and apply the bundle again. If it is right, try again:", "reconcile",
		},
		v1alpha1.ReasonChecksumMismatch: {
			advice: "Find out why the download has changed before you change its digest.",
		},
		v1alpha1.ReasonVerificationFailed: {
			advice: "Find out who signed the source before you change the trusted keys.",
		},
		v1alpha1.ReasonReferenceMissing: {advice: "Create what is missing. The rollout then goes on by itself."},
		v1alpha1.ReasonOwnershipConflict: {
			advice: "Adopt the object, delete it, or leave it to its owner, and apply the bundle again.",
		},
		v1alpha1.ReasonObjectRejected: {
			"Correct the object and apply the bundle again. If a policy was at fault, try again:", "reconcile",
		},
		v1alpha1.ReasonPhaseTimedOut: {
			advice: "Look at the objects that the phase waits for, with kubectl describe.",
		},
		v1alpha1.ReasonRolledBack: {"Apply a corrected bundle, or try the same one again:", "reconcile"},
	}
)

// NextSteps says what a person is to do about a bundle.
func NextSteps(b *v1alpha1.PlatformBundle, verdict Verdict) (steps []Step) {
	command := func(verb string) string { return "kubectl bundle " + verb + " " + Argument(b) }
	if verdict.State == Stalled {
		r, known := remedies[verdict.Reason]
		if !known {
			r = fixAndRetry
		}
		steps = []Step{{Advice: r.advice}}
		if r.command != "" {
			steps[0].Command = command(r.command)
		}
		if canRollBack(b.Status.History) && b.Status.History[0].Outcome == v1alpha1.OutcomeFailed {
			steps = append(steps, Step{"Or go back to the last revision that succeeded:", command("rollback")})
		}
	}
	if b.Spec.Suspend {
		steps = append(steps, Step{"Let rollouts and drift repair go on:", command("resume")})
	}
	if plan := PlanToApprove(b); plan != nil {
		steps = append(steps, Step{"See each change, and approve the plan:", command("plan")},
			Step{Command: command("approve") + " " + terminal.Quote(ShortDigest(plan.Digest))})
	}
	return steps
}

// PlanToApprove is nil once the plan is approved, which the status shows only later.
func PlanToApprove(bundle *v1alpha1.PlatformBundle) *v1alpha1.PlanStatus {
	if plan := bundle.Status.Plan; plan != nil && plan.Digest != bundle.Annotations[v1alpha1.ApproveAnnotation] {
		return plan
	}
	return nil
}
