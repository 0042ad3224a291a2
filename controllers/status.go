package controllers

import (
	"cmp"
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/engine"
	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/fault"
)

// With the CRD's bounds on lists, these keep a status under 320 KiB.
const (
	maxMessage    = 7800
	maxDrift      = 700
	maxWaitingFor = 1024
)

// progressEvery paces the status writes that only count progress. Fifteen CRDs becoming established are one piece of
// news, not fifteen.
const progressEvery = 500 * time.Millisecond

// publish writes a report to the status, if it says anything new.
// If it is too soon for that, it says when to try again.
func (r *PlatformBundleReconciler) publish(
	ctx context.Context, bundle *v1alpha1.PlatformBundle, report engine.Report,
) (time.Time, error) {
	r.announceCorrections(ctx, bundle, report.Corrections)
	r.notifications.deliver(bundle, bundle.Status)
	status := *bundle.Status.DeepCopy()
	if report.Verdict.Reason != "" {
		status = statusOf(bundle, report)
		status.OperatorVersion = r.version
	} else if status.Notifications == nil {
		return time.Time{}, nil
	}
	r.notifications.enter(bundle, &status, report.Corrections)
	if equality.Semantic.DeepEqual(status, bundle.Status) {
		return time.Time{}, nil
	}
	transition := isTransition(bundle.Status, status)
	onlyProgress := !transition && report.Verdict.Reconciling &&
		bundle.Status.ObservedGeneration == bundle.Generation &&
		equality.Semantic.DeepEqual(status.Notifications, bundle.Status.Notifications)
	due := r.bundles.lastWrite(bundle.Name).Add(progressPause(status))
	if onlyProgress && time.Now().Before(due) {
		return due, nil
	}
	// Events go first, so that once a bundle shows Ready the operator has nothing left to write.
	r.announceDrift(ctx, bundle, status)
	r.announceStage(ctx, bundle, status.Authority)
	if transition {
		r.announceVerdict(ctx, bundle, report.Verdict)
	}
	if err := r.bundles.setStatus(ctx, bundle, status); err != nil {
		return time.Time{}, err
	}
	r.observe(ctx, bundle, status)
	r.notifications.deliver(bundle, status)
	return time.Time{}, nil
}

// progressPause grows with a bundle, since each write of its status stores and sends its whole spec again.
func progressPause(status v1alpha1.PlatformBundleStatus) time.Duration {
	objects := 0
	for _, phase := range status.Phases {
		for _, component := range phase.Components {
			objects += int(component.Total)
		}
	}
	return max(progressEvery, engine.CountLag(objects))
}

func statusOf(bundle *v1alpha1.PlatformBundle, report engine.Report) v1alpha1.PlatformBundleStatus {
	status := report.Status
	status.ObservedGeneration = bundle.Generation
	status.Conditions = conditionsOf(bundle.Status.Conditions, report.Verdict, bundle.Generation)
	meta.SetStatusCondition(&status.Conditions, driftedOf(bundle, report))
	for i := range status.Phases {
		status.Phases[i].WaitingFor = fault.Clip(status.Phases[i].WaitingFor, maxWaitingFor)
	}
	return status
}

func conditionsOf(before []metav1.Condition, verdict engine.Verdict, generation int64) []metav1.Condition {
	conditions := slices.Clone(before)
	set := func(conditionType string, holds, explained bool) {
		condition := metav1.Condition{
			Type: conditionType, Status: metav1.ConditionFalse,
			Reason: string(verdict.Reason), ObservedGeneration: generation,
		}
		if holds {
			condition.Status = metav1.ConditionTrue
		}
		if explained {
			condition.Message = fault.Clip(verdict.Message, maxMessage)
		}
		meta.SetStatusCondition(&conditions, condition)
	}
	set(v1alpha1.ConditionReady, verdict.Ready, true)
	set(v1alpha1.ConditionReconciling, verdict.Reconciling, verdict.Reconciling)
	set(v1alpha1.ConditionStalled, verdict.Stalled, verdict.Stalled)
	return conditions
}

func driftedOf(bundle *v1alpha1.PlatformBundle, report engine.Report) metav1.Condition {
	condition := metav1.Condition{
		Type: v1alpha1.ConditionDrifted, Status: metav1.ConditionFalse, Reason: string(v1alpha1.ReasonInSync),
	}
	if known := meta.FindStatusCondition(bundle.Status.Conditions, condition.Type); known != nil && !report.Observed {
		condition = *known
	}
	if len(report.Drifts) > 0 {
		messages := make([]string, len(report.Drifts))
		for i, drift := range report.Drifts {
			messages[i] = fault.Clip(drift.Message, maxDrift)
		}
		slices.Sort(messages) // They were found concurrently.
		reason := slices.MinFunc(report.Drifts, func(a, b decide.Drift) int {
			return cmp.Compare(a.Reason, b.Reason)
		}).Reason
		condition.Status, condition.Reason = metav1.ConditionTrue, string(reason)
		condition.Message = fault.Few(messages, 5, "; ")
	}
	condition.ObservedGeneration = bundle.Generation
	return condition
}
