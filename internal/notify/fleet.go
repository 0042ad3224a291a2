package notify

import (
	"fmt"
	"slices"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// OfFleet reads a fleet's status. Its facts are about stages, and never about one member.
func OfFleet(name string, status *v1alpha1.PlatformFleetStatus) Standing {
	r := read("fleet/"+name, status.Conditions, status.History)
	stageFailed := slices.ContainsFunc(status.Stages, func(stage v1alpha1.StageStatus) bool {
		return stage.State == v1alpha1.StageFailed
	})
	// A stage that fails stalls the fleet with that reason, or with a member's.
	byStage := r.is(v1alpha1.ReasonStageFailed) ||
		slices.ContainsFunc(status.Problems, func(p v1alpha1.FleetProblem) bool { return r.is(p.Reason) })
	s := r.standing(stageFailed && byStage)
	s.Facts = slices.DeleteFunc(s.Facts, func(f Fact) bool { return f.Event == v1alpha1.EventSucceeded })
	if failure, failed := r.failure(); failed && failure.Revision < r.revision(0).Revision && s.Recovery == nil {
		s.Facts = slices.Insert(s.Facts, 0, failure)
	}
	for _, stage := range status.Stages {
		if fact, ok := r.ofStage(stage); ok {
			fact.Stage = stage.Name
			s.Facts = append(s.Facts, fact)
		}
	}
	if removal := status.Removal; removal != nil && removal.ApprovalToken != "" {
		s.Facts = append(s.Facts, r.approval(removal.ApprovalToken))
	}
	return s.withVersions(r.revision(0).Revision, lastVersions(status.History))
}

// lastVersions returns each component's version, as far as the history still has its last change.
func lastVersions(history []v1alpha1.Revision) string {
	var last []v1alpha1.VersionChange
	seen := map[string]bool{}
	for _, revision := range history {
		for _, change := range revision.Versions {
			if !seen[change.Component] && change.To != "" {
				last = append(last, v1alpha1.VersionChange{Component: change.Component, To: change.To})
			}
			seen[change.Component] = true
		}
	}
	return changesOf(last)
}

func (r reading) ofStage(stage v1alpha1.StageStatus) (Fact, bool) {
	newest := r.revision(0)
	switch {
	case stage.State == v1alpha1.StageFailed:
		return r.fact(v1alpha1.EventFailed, newest, "status", stage.Name), true
	case stage.State == v1alpha1.StageAwaitingApproval:
		return r.approval(stage.ApprovalToken), true
	case stage.State == v1alpha1.StageReady && stage.Revision == newest.Revision && stage.Total > 0:
		fact := r.fact(v1alpha1.EventSucceeded, newest, "status", stage.Name)
		fact.Reason = string(v1alpha1.ReasonSucceeded)
		fact.Message = fmt.Sprintf("%d of %d clusters are ready", stage.Ready, stage.Total)
		return fact, newest.Cause != v1alpha1.CauseRollback
	}
	return Fact{}, false
}
