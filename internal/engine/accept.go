package engine

import (
	"slices"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/engine/execute"
	"github.com/platformbundle/operator/internal/engine/prepare"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube/helmrelease"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/store"
)

// intake changes which revision a bundle has, for a build that has finished or on request.
type intake struct {
	*execute.Scope
	builder *prepare.Builder
	mover   mover
	store   *store.Store
}

// takeBuild takes in a build that has finished, with or without faults.
func (in intake) takeBuild(b *prepare.Build) {
	in.mover.noteArrival(b)
	defer in.Revisions.RefuseRegenerations(b.NotGenerated)
	if b.Output.Requested {
		in.endRetiredNotices(0)
	}
	if b.Fault != nil {
		return
	}
	if b.Lacks != nil {
		in.Revisions.Lacks = *b.Lacks
	}
	if in.Revisions.Rejects(in.Goal, b.Output) {
		in.Revisions.DropPending()
		return
	}
	in.Revisions.RememberSecrets(b.Rendered)
	if in.Revisions.NeedsApproval(in.Goal, b.Output) {
		in.Revisions.Hold(in.Goal, b.Output)
		return
	}
	if !in.claim(b.Output.Plan) {
		b.Fault = fault.Transientf(v1alpha1.ReasonOwnershipConflict,
			"another bundle has just taken one of this bundle's objects")
		return
	}
	in.Revisions.Accept(in.Goal, b.Output, in.Clock.Now)
}

// claim comes before a plan, which may be nil, becomes the current one. It reports false if another bundle has taken
// one of its objects since the ownership check.
func (in intake) claim(plan *order.Plan) bool {
	if plan == nil {
		return true
	}
	if !in.Claims.Take(in.Goal.Name, append(in.Revisions.IDs(), in.Revisions.Added(plan)...)) {
		return false
	}
	in.Revisions.Doubt(plan.Objects(), in.Unsure)
	in.Memory.ForgetRules()
	in.mover.changed = in.Clock.Now
	return true
}

// retiredNoticeLife is how long after its rollout a bundle tells that it has retired a Helm release.
const retiredNoticeLife = time.Hour

// endRetiredNotices drops those warnings once the rollout has been over for a while. They ask for no action.
func (in intake) endRetiredNotices(life time.Duration) {
	revisions := in.Revisions
	if !revisions.Complete || len(revisions.History) == 0 || revisions.History[0].FinishedAt == nil {
		return
	}
	for _, retired := range revisions.Retired {
		notice := helmrelease.RetiredNotice(release.Install{Release: retired}.HelmRelease())
		at := slices.Index(revisions.Cautions, notice)
		if at >= 0 && !in.Clock.Before(revisions.History[0].FinishedAt.Add(life)) {
			revisions.Cautions = slices.Delete(revisions.Cautions, at, at+1)
		}
	}
}
