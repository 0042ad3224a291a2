package engine

import (
	"context"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/engine/prepare"
	"github.com/platformbundle/operator/internal/engine/revision"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/order"
)

// takeBuild takes in a build that has finished, with or without faults.
func (p *pass) takeBuild(b *prepare.Build) {
	p.noteArrival(b)
	defer p.revisions.RefuseRegenerations(b.NotGenerated)
	if b.Fault != nil {
		return
	}
	if b.Lacks != nil {
		p.revisions.Lacks = *b.Lacks
	}
	if p.revisions.Rejects(p.goal, b.Output) {
		p.revisions.DropPending()
		return
	}
	p.revisions.RememberSecrets(b.Rendered)
	if p.revisions.NeedsApproval(p.goal, b.Output) {
		p.revisions.Hold(p.goal, b.Output)
		return
	}
	if !p.claim(b.Output.Plan) {
		b.Fault = fault.Transientf(v1alpha1.ReasonOwnershipConflict,
			"another bundle has just taken one of this bundle's objects")
		return
	}
	p.revisions.Accept(p.goal, b.Output, p.clock.Now)
}

// claim comes before a plan, which may be nil, becomes the current one. It reports false if another bundle has taken
// one of its objects since the ownership check.
func (p *pass) claim(plan *order.Plan) bool {
	if plan == nil {
		return true
	}
	if !p.engine.claims.Take(p.goal.Name, append(p.revisions.IDs(), p.revisions.Added(plan)...)) {
		return false
	}
	p.revisions.Doubt(plan.Objects(), p.executor.Unsure)
	p.session.memory.ForgetRules()
	p.session.move.changed = p.clock.Now
	return true
}

func (p *pass) serveRollback() {
	// Whether a new spec makes a revision, and so what there is to go back from, is known once it is built.
	undecided := p.revisions.Complete && p.situation().State == revision.Building && !p.builder.HasBuilt(p.goal)
	if undecided || !p.revisions.TakeRollbackRequest(p.goal) {
		return
	}
	refusal := p.rollBack("was rolled back on request")
	if refusal != "" {
		p.revisions.Caution(revision.IdleRollback + refusal)
	}
}

// rollBack starts a revision that restores the last success from the store, or says why it cannot.
func (p *pass) rollBack(what string) (refusal string) {
	revisions, around := p.revisions, p.session.cluster.Surroundings()
	if refusal := revisions.RollbackRefusal(p.goal, around); refusal != "" {
		return refusal
	}
	revisions.Doubt(revisions.PreviousObjects, p.executor.Unsure) // The forms of CRDs are about to be trusted.
	target := revisions.RollbackTarget(around)
	if !p.claim(target.Plan) {
		return "another bundle now holds some of the earlier revision's objects"
	}
	revisions.RollBack(p.goal, target, what, p.clock.Now)
	p.builder.Cancel()
	return ""
}

// scheduleBuild starts a build if one is due, and otherwise asks for a pass when one will be.
func (p *pass) scheduleBuild(ctx context.Context) {
	builder, state := p.builder, p.situation().State
	// A chart is rendered for the cluster as its dependencies leave it.
	if builder.Running != nil || state == revision.Suspended || state == revision.WaitingForDependency {
		return
	}
	requested := builder.Requested(p.goal)
	if requested || builder.Last != nil && !builder.HasBuilt(p.goal) {
		p.executor.Retry(requested)
	}
	due := builder.Due(p.goal, prepare.Triggers{
		APIChanges: p.executor.APIChanges(), Reached: p.executor.Found.NeedsBuild && !p.revisions.Awaiting(p.goal),
	}, p.clock.Now)
	switch {
	case !requested && p.revisions.Approved(p.goal) && builder.MayCheckApproved(p.goal):
		builder.StartApproved(ctx, p.goal, p.revisions)
	case requested || !due.After(p.clock.Now):
		builder.Start(ctx, p.goal, p.revisions, requested)
	default:
		p.clock.WakeAt(due)
	}
}
