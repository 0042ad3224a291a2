package engine

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/certs"
	"github.com/platformbundle/operator/internal/engine/execute"
	"github.com/platformbundle/operator/internal/engine/prepare"
	"github.com/platformbundle/operator/internal/engine/revision"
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

// uninstaller carries out a bundle's departure during one pass.
type uninstaller struct {
	*execute.Scope
	departure *departure
	// dependents names the bundles that have to go first.
	dependents []string
	builder    *prepare.Builder
	mover      mover
	jobs       execute.Jobs
	keeper     *certs.Keeper
	store      *store.Store
}

// uninstall removes a deleted bundle's objects, and then its state.
func (u uninstaller) uninstall(ctx context.Context) (Report, error) {
	d, policy := u.departure, u.Goal.Spec.DeletionPolicy
	if d.result != nil {
		return u.deleteState(ctx) // Going through the hooks again would store the state again.
	}
	u.builder.Cancel()
	u.Revisions.NoteOrphans(u.Goal)
	report := Report{Status: *u.Goal.Status.DeepCopy()}
	if u.Goal.Spec.Suspend {
		report.Verdict = Verdict{
			Reason:  v1alpha1.ReasonSuspended,
			Message: "the bundle is deleted, and is uninstalled once spec.suspend is false",
		}
		return report, nil
	}
	left, err := u.removeAll(ctx)
	if err == nil {
		err = u.jobs.Release(ctx, !left.Any())
	}
	if err != nil {
		return Report{}, err
	}
	if left.Any() {
		report.Verdict = awaitRemoval(v1alpha1.ReasonUninstalling, "uninstalling: ", left, u.Secrets())
		report.Next, report.Status.LastHandledReconcile = u.Clock.Next, u.builder.Served
		return report, nil
	}
	if u.Goal.Status.Authority != nil && policy != v1alpha1.DeletionPolicyPurge {
		caSecret := manifest.NewID(manifest.Secret, u.store.Namespace(), store.CASecretName(u.Goal.Name))
		d.left.Objects = append(d.left.Objects, caSecret)
	}
	lost := !u.Revisions.Found && u.Revisions.Plan == nil && len(u.Revisions.History) > 0
	d.result = &Report{Uninstalled: true, Left: d.left.Objects, Stranded: d.left.Stranded, StateLost: lost}
	d.purgeCA = policy == v1alpha1.DeletionPolicyPurge && !lost
	return u.deleteState(ctx)
}

func (u uninstaller) deleteState(ctx context.Context) (Report, error) {
	d := u.departure
	if d.purgeCA {
		if err := u.store.DeleteCASecret(ctx, u.Goal.Name); err != nil {
			return Report{}, err
		}
	}
	return *d.result, u.store.Delete(ctx, u.Goal.Name)
}

// orphanAll goes on if the handovers are refused: this is also the way out for a bundle that cannot write its state.
func (u uninstaller) orphanAll(ctx context.Context) error {
	err := u.Claims.Leave(ctx, u.Revisions.Handovers(revision.AllCharts))
	if err != nil && fault.From(err).Class == fault.Blocked {
		log.FromContext(ctx).Error(err, "The bundle goes without a handover")
		return nil
	}
	return err
}

func (u uninstaller) removeAll(ctx context.Context) (teardown.Remains, error) {
	d := u.departure
	if u.Goal.Spec.DeletionPolicy == v1alpha1.DeletionPolicyOrphan {
		return teardown.Remains{}, u.orphanAll(ctx)
	}
	if len(u.dependents) > 0 {
		waiting := "waits for the bundles that depend on it to go: " + fault.Few(u.dependents, 5, ", ")
		return teardown.Remains{Waiting: []string{waiting}}, nil
	}
	if !d.begun {
		d.begun, u.mover.changed = true, u.Clock.Now
	}
	if waiting := u.mover.awaitTakers(false); waiting != nil {
		return teardown.Remains{Waiting: waiting}, nil
	}
	if err := u.mover.handOver(ctx); err != nil {
		return teardown.Remains{}, err
	}
	if u.builder.Requested(u.Goal) {
		u.Retry(true)
		u.builder.Served = u.Goal.Annotations[v1alpha1.ReconcileAnnotation]
	}
	execute.Follow(u.Scope, u.builder.References())
	left, err := teardown.New(ctx, u.Scope, u.store.Namespace()).Uninstall(ctx, &d.left)
	if left.Any() || err != nil {
		return left, err
	}
	return left, u.keeper.Release(ctx, u.Revisions.Record)
}
