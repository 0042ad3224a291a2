// Package controllers connects PlatformBundles to the rollout engine.
package controllers

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/engine"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/metrics"
)

// PlatformBundleReconciler runs one pass for each change that concerns a bundle.
type PlatformBundleReconciler struct {
	bundles       *bundles
	dependencies  *dependencies
	events        client.Writer
	activity      metrics.Activity
	engine        *engine.Engine
	cluster       *kube.Cluster
	version       string
	notifications *notifications
	turns         *turns
}

// Reconcile implements reconcile.Reconciler.
func (r *PlatformBundleReconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	bundle, err := r.bundles.get(ctx, request.Name)
	if err == nil && !r.engine.RolledOut(bundle) { // A repair waits for no other bundle.
		end, given := r.turns.take(ctx)
		if !given {
			return reconcile.Result{RequeueAfter: crowdedPause}, nil
		}
		defer end()
		bundle, err = r.bundles.get(ctx, request.Name) // It may have been suspended meanwhile.
	}
	if apierrors.IsNotFound(err) {
		r.forget(request.Name)
		return reconcile.Result{}, nil
	} else if err != nil {
		return reconcile.Result{}, err
	}
	if !controllerutil.ContainsFinalizer(bundle, v1alpha1.Finalizer) {
		if !bundle.DeletionTimestamp.IsZero() {
			r.forget(request.Name)
			return reconcile.Result{}, nil
		}
		// The change comes back through the watch, and starts the first pass.
		return r.bundles.setFinalizer(ctx, bundle, controllerutil.AddFinalizer)
	}

	began := time.Now()
	report, err := r.engine.Pass(ctx, r.cluster, bundle, r.dependencies.peersOf(bundle))
	switch {
	case isClosed(ctx.Done()): // The operator is stopping, which is no error and says nothing about the bundle.
		return reconcile.Result{}, nil
	case engine.Outdated(err):
		return reconcile.Result{}, err
	case err != nil:
		return reconcile.Result{}, errors.Join(err, r.publishFault(ctx, bundle, fault.From(err)))
	case report.Uninstalled:
		r.announceUninstall(ctx, bundle, report)
		return r.bundles.setFinalizer(ctx, bundle, controllerutil.RemoveFinalizer)
	}
	r.measure(bundle, report, began)
	retry, err := r.publish(ctx, bundle, report)
	if !retry.IsZero() && (report.Next.IsZero() || retry.Before(report.Next)) {
		report.Next = retry
	}
	if err != nil || report.Next.IsZero() {
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: max(time.Until(report.Next), time.Millisecond)}, nil
}

func (r *PlatformBundleReconciler) forget(bundle string) {
	r.engine.Forget(bundle)
	r.activity.Forget(bundle)
	r.notifications.Forget(bundle)
}

// publishFault reports a pass that could not run.
// A hiccup of the API server says nothing against a bundle that is Ready.
func (r *PlatformBundleReconciler) publishFault(
	ctx context.Context, bundle *v1alpha1.PlatformBundle, f *fault.Fault,
) error {
	if isReady(bundle) && f.Class == fault.Transient {
		return nil
	}
	_, err := r.publish(ctx, bundle, engine.Report{Verdict: engine.VerdictOf(f), Status: *bundle.Status.DeepCopy()})
	return err
}
