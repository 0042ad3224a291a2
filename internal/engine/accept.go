package engine

import (
	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/engine/execute"
	"github.com/platformbundle/operator/internal/engine/prepare"
	"github.com/platformbundle/operator/internal/engine/revision"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/order"
)

// intake changes which revision a bundle has, for a build that has finished or on request.
type intake struct {
	*execute.Scope
	builder *prepare.Builder
	mover   mover
}

// takeBuild takes in a build that has finished, with or without faults.
func (in intake) takeBuild(b *prepare.Build) {
	in.mover.noteArrival(b)
	defer in.Revisions.RefuseRegenerations(b.NotGenerated)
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

func (in intake) serveRollback(state revision.State) {
	// Whether a new spec makes a revision, and so what there is to go back from, is known once it is built.
	undecided := in.Revisions.Complete && state == revision.Building && !in.builder.HasBuilt(in.Goal)
	if undecided || !in.Revisions.TakeRollbackRequest(in.Goal) {
		return
	}
	refusal := in.rollBack("was rolled back on request")
	if refusal != "" {
		in.Revisions.Caution(revision.IdleRollback + refusal)
	}
}

// rollBack starts a revision that restores the last success from the store, or says why it cannot.
func (in intake) rollBack(what string) (refusal string) {
	revisions, around := in.Revisions, in.Cluster.Surroundings()
	if refusal := revisions.RollbackRefusal(in.Goal, around); refusal != "" {
		return refusal
	}
	revisions.Doubt(revisions.PreviousObjects, in.Unsure) // The forms of CRDs are about to be trusted.
	target := revisions.RollbackTarget(around)
	if !in.claim(target.Plan) {
		return "another bundle now holds some of the earlier revision's objects"
	}
	revisions.RollBack(in.Goal, target, what, in.Clock.Now)
	in.builder.Cancel()
	return ""
}
