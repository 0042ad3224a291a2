package controllers

import (
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/engine"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/fleet"
)

// PlatformFleetReconciler runs one pass for each change that concerns a fleet.
type PlatformFleetReconciler struct {
	fleets *objects[v1alpha1.PlatformFleet, v1alpha1.PlatformFleetStatus, *v1alpha1.PlatformFleet]
	hub    *fleet.Hub

	notifications *notifications
}

// Reconcile implements reconcile.Reconciler.
func (r *PlatformFleetReconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	object, err := r.fleets.get(ctx, request.Name)
	if apierrors.IsNotFound(err) {
		r.forget(request.Name)
		return reconcile.Result{}, nil
	} else if err != nil {
		return reconcile.Result{}, err
	}
	if !controllerutil.ContainsFinalizer(object, v1alpha1.FleetFinalizer) {
		if !object.DeletionTimestamp.IsZero() {
			r.forget(request.Name)
			return reconcile.Result{}, nil
		}
		return r.fleets.setFinalizer(ctx, object, controllerutil.AddFinalizer)
	}

	report, err := r.hub.Pass(ctx, object)
	switch {
	case isClosed(ctx.Done()):
		return reconcile.Result{}, nil
	case engine.Outdated(err):
		return reconcile.Result{}, err
	case err != nil:
		return reconcile.Result{}, errors.Join(err, r.publishFault(ctx, object, fault.From(err)))
	case report.Gone:
		return r.fleets.setFinalizer(ctx, object, controllerutil.RemoveFinalizer)
	}
	retry, err := r.publish(ctx, object, report)
	if !retry.IsZero() && (report.Next.IsZero() || retry.Before(report.Next)) {
		report.Next = retry
	}
	if err != nil || report.Next.IsZero() {
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: max(time.Until(report.Next), time.Millisecond)}, nil
}

func (r *PlatformFleetReconciler) forget(name string) {
	r.hub.Forget(name)
	r.notifications.Forget(name)
}

// publishFault reports a pass that could not run. A hiccup of the hub's API server says nothing about the members.
func (r *PlatformFleetReconciler) publishFault(
	ctx context.Context, object *v1alpha1.PlatformFleet, f *fault.Fault,
) error {
	if f.Class == fault.Transient && object.Status.ObservedGeneration == object.Generation {
		return nil
	}
	_, err := r.publish(ctx, object, fleet.Report{Verdict: fleet.VerdictOf(f), Status: *object.Status.DeepCopy()})
	return err
}

// publish writes a report to the status, if it says anything new.
// If it is too soon for that, it says when to try again.
func (r *PlatformFleetReconciler) publish(
	ctx context.Context, object *v1alpha1.PlatformFleet, report fleet.Report,
) (time.Time, error) {
	verdict, status := report.Verdict, report.Status
	r.notifications.Deliver(r.notifications.ofFleet(object), object.Status.Notifications)
	switch {
	case verdict.Reason != "":
		status.ObservedGeneration = object.Generation
		status.Conditions = conditionsOf(object.Status.Conditions, engine.Verdict(verdict), object.Generation)
	case object.Status.Notifications != nil:
		status = *object.Status.DeepCopy()
	default:
		return time.Time{}, nil
	}
	r.notifications.enterFleet(object, &status)
	if equality.Semantic.DeepEqual(status, object.Status) {
		return time.Time{}, nil
	}
	transition := isFleetTransition(&object.Status, &status)
	rotation := stageChange(object.Status.Authority, status.Authority)
	onlyProgress := !transition && rotation == "" && verdict.Reconciling &&
		object.Status.ObservedGeneration == object.Generation &&
		equality.Semantic.DeepEqual(status.Notifications, object.Status.Notifications)
	if due := r.fleets.lastWrite(object.Name).Add(progressEvery); onlyProgress && time.Now().Before(due) {
		return due, nil
	}
	subject := corev1.ObjectReference{Kind: "PlatformFleet", Name: object.Name, UID: object.UID}
	if rotation != "" {
		recordEvent(ctx, r.fleets.client, subject, object.ResourceVersion,
			corev1.EventTypeNormal, v1alpha1.ReasonRootRotation, rotation)
	}
	if transition {
		recordEvent(ctx, r.fleets.client, subject, object.ResourceVersion,
			eventTypeOf(verdict.Reason), verdict.Reason, verdict.Message)
	}
	if err := r.fleets.setStatus(ctx, object, status); err != nil {
		return time.Time{}, err
	}
	r.notifications.Deliver(r.notifications.ofFleet(object), status.Notifications)
	return time.Time{}, nil
}

// isFleetTransition reports whether the reason or a stage's state changes, as against progress within them.
func isFleetTransition(before, after *v1alpha1.PlatformFleetStatus) bool {
	was := meta.FindStatusCondition(before.Conditions, v1alpha1.ConditionReady)
	is := meta.FindStatusCondition(after.Conditions, v1alpha1.ConditionReady)
	sameStages := slices.EqualFunc(before.Stages, after.Stages, func(a, b v1alpha1.StageStatus) bool {
		return a.State == b.State && a.Revision == b.Revision && a.ApprovalToken == b.ApprovalToken
	})
	return was == nil || was.Reason != is.Reason || !sameStages
}
