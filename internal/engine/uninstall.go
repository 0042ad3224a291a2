package engine

import (
	"cmp"
	"context"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/store"
)

// uninstall removes a deleted bundle's objects, and then its state. It saves only the progress of hooks: after a crash
// the inventory is gone through again, and what is gone costs one read.
func (p *pass) uninstall(ctx context.Context) (Report, error) {
	if p.farewell != nil {
		return p.depart(ctx) // Going through the hooks again would store the state again.
	}
	p.reader.cancel()
	p.noteOrphans()
	report := Report{Status: *p.bundle.Status.DeepCopy()}
	if p.bundle.Spec.Suspend {
		report.Verdict = Verdict{Reason: v1alpha1.ReasonSuspended, Message: "the bundle is deleted, and is uninstalled once spec.suspend is false"}
		return report, nil
	}
	if p.bundle.Spec.DeletionPolicy != v1alpha1.DeletionPolicyOrphan {
		left, err := p.removeAll(ctx)
		if err != nil {
			return Report{}, err
		}
		if left.any() {
			if err := p.releaseJobs(ctx, false); err != nil {
				return Report{}, err
			}
			report.Verdict = progressing(v1alpha1.ReasonUninstalling, "uninstalling: "+p.secrets().Text(fault.Few(left.waiting, 3, "; ")))
			if left.failure != nil {
				report.Verdict = VerdictOf(left.failure)
			}
			report.Next, report.Status.LastHandledReconcile = p.next, p.reader.served
			return report, nil
		}
	}
	if err := p.releaseJobs(ctx, true); err != nil {
		return Report{}, err
	}
	if p.bundle.Status.Authority != nil && p.bundle.Spec.DeletionPolicy != v1alpha1.DeletionPolicyPurge {
		p.kept = append(p.kept, manifest.NewID(manifest.Secret, p.Store.Namespace(), store.VaultName(p.bundle.Name)))
	}
	lost := !p.record.Found && p.plan == nil && len(p.record.History) > 0
	p.farewell = &farewell{
		report:  Report{Uninstalled: true, Left: p.kept, Stranded: p.strandedCRDs, StateLost: lost},
		purgeCA: p.bundle.Spec.DeletionPolicy == v1alpha1.DeletionPolicyPurge && !lost,
	}
	return p.depart(ctx)
}

// farewell is what is left of an uninstall once the objects are dealt with. A later change of the spec does not alter it.
type farewell struct {
	report Report
	// purgeCA is false unless the objects were purged: a mesh that is installed again needs the same root.
	purgeCA bool
}

// depart deletes the state.
func (p *pass) depart(ctx context.Context) (Report, error) {
	if p.farewell.purgeCA {
		if err := p.Store.DeleteVault(ctx, p.bundle.Name); err != nil {
			return Report{}, err
		}
	}
	return p.farewell.report, p.Store.Delete(ctx, p.bundle.Name)
}

func (p *pass) removeAll(ctx context.Context) (remains, error) {
	if len(p.peers.Dependents) > 0 {
		return remains{waiting: []string{"waits for the bundles that depend on it to go: " + fault.Few(p.peers.Dependents, 5, ", ")}}, nil
	}
	if !p.deleted {
		p.deleted, p.changed = true, p.now
	}
	if waiting := p.awaitTakers(false); waiting != nil {
		return remains{waiting: waiting}, nil
	}
	if err := p.handOver(ctx); err != nil {
		return remains{}, err
	}
	if token := p.bundle.Annotations[v1alpha1.ReconcileAnnotation]; token != "" && token != p.reader.served {
		p.retryAll(true)
		p.reader.served = token
	}
	p.follow()
	r := retirement{entries: map[manifest.ID]order.Position{}, components: p.leaving(nil), purge: p.bundle.Spec.DeletionPolicy == v1alpha1.DeletionPolicyPurge}
	for id, entry := range p.record.Inventory {
		r.entries[id] = entry.Position
	}
	r.done = func(removed *removal) {
		if !r.purge {
			p.strandedCRDs = append(p.strandedCRDs, p.stranded(removed)...)
		}
		if removed.left != "" {
			p.kept = append(p.kept, removed.entry.ID)
		}
	}
	if r.purge {
		if waiting, err := p.purgeInstances(ctx); err != nil {
			return remains{}, err
		} else if len(waiting) > 0 {
			return p.passDeadWebhooks(ctx, r, remains{waiting: waiting})
		}
	}
	left, err := p.retire(ctx, r)
	if len(r.components) > 0 {
		err = cmp.Or(err, p.save(ctx))
	}
	if left.any() || err != nil {
		return left, err
	}
	return left, p.keeper.Release(ctx, p.record, nil)
}
