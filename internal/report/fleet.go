package report

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/report/terminal"
)

// Fleet is how a fleet is doing. It leaves out the spec, whose values may be secret. Its JSON is a published format.
type Fleet struct {
	// Kind tells it from a bundle in a list of both.
	Kind       string `json:"kind"`
	Name       string `json:"name"`
	Generation int64  `json:"generation"`
	Verdict
	Status    v1alpha1.PlatformFleetStatus `json:"status"`
	Approvals []Approval                   `json:"approvals,omitempty"`
	// Next is what a person has to do, or may want to.
	Next []Step `json:"next,omitempty"`
}

// Approval is something that a fleet waits to be allowed.
type Approval struct {
	// Stage is empty for the removal of bundles.
	Stage string `json:"stage,omitempty"`
	// Subject says what is approved.
	Subject string `json:"subject"`
	Token   string `json:"token"`
}

// Step is a piece of advice, with the command that follows it if there is one.
type Step struct {
	Advice  string `json:"advice"`
	Command string `json:"command,omitempty"`
}

// NewFleet reads a fleet's status.
func NewFleet(fleet *v1alpha1.PlatformFleet) Fleet {
	offered := approvalsOf(&fleet.Status)
	given := func(a Approval) bool { return a.Token == fleet.Annotations[v1alpha1.ApproveAnnotation] }
	f := Fleet{
		Kind: "PlatformFleet", Name: fleet.Name, Generation: fleet.Generation, Status: fleet.Status,
		Verdict: VerdictOf(fleet.Status.Conditions, fleet.Generation, slices.ContainsFunc(offered, given)),
	}
	if f.State != Pending {
		f.Approvals = slices.DeleteFunc(offered, given)
		f.Next = f.nextSteps(fleet.Spec.Suspend)
	}
	return f
}

func approvalsOf(status *v1alpha1.PlatformFleetStatus) (approvals []Approval) {
	for _, stage := range status.Stages {
		if stage.ApprovalToken == "" {
			continue
		}
		subject := fmt.Sprintf("for the %s of stage %s", Count(int(stage.Total), "cluster"), stage.Name)
		if len(status.History) > 0 {
			subject = fmt.Sprintf("revision %d %s", status.History[0].Revision, subject)
		}
		approvals = append(approvals, Approval{Stage: stage.Name, Subject: subject, Token: stage.ApprovalToken})
	}
	if removal := status.Removal; removal != nil && removal.ApprovalToken != "" {
		approvals = append(approvals, Approval{
			Subject: "deleting the bundle in " + Clusters(removal.Members, removal.Count), Token: removal.ApprovalToken,
		})
	}
	return approvals
}

// Clusters names the first few of so many clusters.
func Clusters(first []string, count int32) string {
	names := strings.Join(first, ", ")
	if more := int(count) - len(first); more > 0 {
		return fmt.Sprintf("%s and %d more", names, more)
	}
	return names
}

// Command returns a command of the plugin for the fleet. It names the kind, as a bundle may have the same name.
func (f Fleet) Command(verb string, arguments ...string) string {
	return strings.Join(append([]string{"kubectl bundle", verb, "fleet/" + f.Name}, arguments...), " ")
}

func (f Fleet) nextSteps(suspended bool) (steps []Step) {
	if len(f.Status.Problems) > 0 {
		steps = append(steps, Step{
			"List each cluster with its cause:",
			"kubectl get platformfleetmembers -l " + v1alpha1.FleetLabel + "=" + f.Name,
		})
	}
	if suspended {
		return append(steps, Step{"Let the rollout go on:", f.Command("resume")})
	}
	if f.State == Stalled {
		steps = append(steps, f.remedies()...)
	}
	for _, a := range f.Approvals {
		if a.Stage != "" {
			steps = append(steps, Step{"See what would change:", f.Command("plan")})
		}
		steps = append(steps, Step{"Approve " + a.Subject + ":", f.Command("approve", terminal.Quote(a.Token))})
	}
	return steps
}

// remedies follow a stall. The condition's message has the particulars.
func (f Fleet) remedies() (steps []Step) {
	switch f.Reason {
	case v1alpha1.ReasonStageFailed:
		steps = []Step{
			{"See a cluster's own account, with your context for it:", "kubectl bundle status bundle/" + f.Name +
				" --context CONTEXT"},
			{Advice: "Apply a corrected fleet. Its revision takes the place of the one that has halted."},
		}
		if canRollBack(f.Status.History) {
			steps = append(steps, Step{"Or go back to the last revision that succeeded:", f.Command("rollback")})
		}
		return steps
	case v1alpha1.ReasonRolledBack:
		return []Step{{"Apply a corrected fleet, or try the same one again:", f.Command("reconcile")}}
	case v1alpha1.ReasonFleetInvalid, v1alpha1.ReasonSourceInvalid:
		return []Step{{Advice: "Correct the fleet or its source, and apply it again."}}
	case v1alpha1.ReasonSourceUnavailable, v1alpha1.ReasonPermissionDenied, v1alpha1.ReasonReferenceMissing:
		return []Step{{"Fix the cause, and then try again at once:", f.Command("reconcile")}}
	}
	return nil
}

// canRollBack reports whether the newest revision has not succeeded, is no rollback itself, and follows one that has.
func canRollBack(history []v1alpha1.Revision) bool {
	return len(history) > 1 && history[0].Outcome != v1alpha1.OutcomeSucceeded &&
		history[0].Cause != v1alpha1.CauseRollback &&
		slices.ContainsFunc(history, func(r v1alpha1.Revision) bool { return r.Outcome == v1alpha1.OutcomeSucceeded })
}

// fleetName keeps out of commands whatever else may have been written in an annotation.
var fleetName = regexp.MustCompile(`^[a-z0-9][-.a-z0-9]{0,62}$`)

// FleetOf returns the name of the fleet that writes a bundle, or "".
func FleetOf(bundle *v1alpha1.PlatformBundle) string {
	stamp := bundle.Annotations[v1alpha1.FleetAnnotation]
	return fleetName.FindString(stamp[strings.LastIndex(stamp, "/")+1:])
}

// Argument names a bundle in a command. On a hub, the bare name of one that a fleet writes means the fleet.
func Argument(bundle *v1alpha1.PlatformBundle) string {
	if FleetOf(bundle) != "" {
		return "bundle/" + bundle.Name
	}
	return bundle.Name
}
