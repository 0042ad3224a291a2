package engine

import (
	"context"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/engine/teardown"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/store"
)

// departure is the progress of an uninstall.
type departure struct {
	begun bool
	left  teardown.Leftovers
	// result is set once only the state and the finalizer are left to remove. A later change of spec does not alter it.
	result *Report
	// purgeCA is false unless the objects were purged: a mesh that is installed again needs the same root.
	purgeCA bool
}

// uninstall removes a deleted bundle's objects, and then its state.
func (p *pass) uninstall(ctx context.Context) (Report, error) {
	d, policy := &p.session.departure, p.goal.Spec.DeletionPolicy
	if d.result != nil {
		return p.deleteState(ctx) // Going through the hooks again would store the state again.
	}
	p.builder.Cancel()
	p.revisions.NoteOrphans(p.goal)
	report := Report{Status: *p.goal.Status.DeepCopy()}
	if p.goal.Spec.Suspend {
		report.Verdict = Verdict{
			Reason:  v1alpha1.ReasonSuspended,
			Message: "the bundle is deleted, and is uninstalled once spec.suspend is false",
		}
		return report, nil
	}
	left, err := p.removeAll(ctx)
	if err == nil {
		err = p.executor.ReleaseJobs(ctx, !left.Any())
	}
	if err != nil {
		return Report{}, err
	}
	if left.Any() {
		report.Verdict = p.awaitRemoval(v1alpha1.ReasonUninstalling, "uninstalling: ", left)
		report.Next, report.Status.LastHandledReconcile = p.clock.Next, p.builder.Served
		return report, nil
	}
	if p.goal.Status.Authority != nil && policy != v1alpha1.DeletionPolicyPurge {
		caSecret := manifest.NewID(manifest.Secret, p.engine.Store.Namespace(), store.CASecretName(p.goal.Name))
		d.left.Objects = append(d.left.Objects, caSecret)
	}
	lost := !p.revisions.Found && p.revisions.Plan == nil && len(p.revisions.History) > 0
	d.result = &Report{Uninstalled: true, Left: d.left.Objects, Stranded: d.left.Stranded, StateLost: lost}
	d.purgeCA = policy == v1alpha1.DeletionPolicyPurge && !lost
	return p.deleteState(ctx)
}

func (p *pass) deleteState(ctx context.Context) (Report, error) {
	d := &p.session.departure
	if d.purgeCA {
		if err := p.engine.Store.DeleteCASecret(ctx, p.goal.Name); err != nil {
			return Report{}, err
		}
	}
	return *d.result, p.engine.Store.Delete(ctx, p.goal.Name)
}

func (p *pass) removeAll(ctx context.Context) (teardown.Remains, error) {
	d := &p.session.departure
	if p.goal.Spec.DeletionPolicy == v1alpha1.DeletionPolicyOrphan {
		return teardown.Remains{}, nil
	}
	if len(p.peers.Dependents) > 0 {
		waiting := "waits for the bundles that depend on it to go: " + fault.Few(p.peers.Dependents, 5, ", ")
		return teardown.Remains{Waiting: []string{waiting}}, nil
	}
	if !d.begun {
		d.begun, p.session.move.changed = true, p.clock.Now
	}
	if waiting := p.awaitTakers(false); waiting != nil {
		return teardown.Remains{Waiting: waiting}, nil
	}
	if err := p.handOver(ctx); err != nil {
		return teardown.Remains{}, err
	}
	if p.builder.Requested(p.goal) {
		p.executor.Retry(true)
		p.builder.Served = p.goal.Annotations[v1alpha1.ReconcileAnnotation]
	}
	p.executor.Follow(p.builder.References())
	left, err := teardown.New(ctx, p.executor, p.engine.Store.Namespace()).Uninstall(ctx, &d.left)
	if left.Any() || err != nil {
		return left, err
	}
	return left, p.session.keeper.Release(ctx, p.revisions.Record, nil)
}
