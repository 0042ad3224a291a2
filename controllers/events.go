package controllers

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/engine"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/digest"
)

const maxEventMessage = 1024

// isTransition reports whether the reason or the revision changes, as against progress within them.
func isTransition(before, after v1alpha1.PlatformBundleStatus) bool {
	was := meta.FindStatusCondition(before.Conditions, v1alpha1.ConditionReady)
	is := meta.FindStatusCondition(after.Conditions, v1alpha1.ConditionReady)
	return was == nil || was.Reason != is.Reason || revisionOf(before) != revisionOf(after)
}

func (r *PlatformBundleReconciler) announceStage(
	ctx context.Context, bundle *v1alpha1.PlatformBundle, now *v1alpha1.AuthorityStatus,
) {
	if change := stageChange(bundle.Status.Authority, now); change != "" {
		r.announce(ctx, bundle, corev1.EventTypeNormal, v1alpha1.ReasonRootRotation, change)
	}
}

// stageChange words a CA's step from one stage to another, or returns "".
func stageChange(before, now *v1alpha1.AuthorityStatus) string {
	if before == nil || now == nil || before.Stage == now.Stage {
		return ""
	}
	return fmt.Sprintf("the CA has gone from %s to %s", before.Stage, now.Stage)
}

// announceCorrections names a few of a pass's repairs. A deleted namespace can make thousands.
func (r *PlatformBundleReconciler) announceCorrections(
	ctx context.Context, bundle *v1alpha1.PlatformBundle, corrections []string,
) {
	if len(corrections) > 0 {
		slices.Sort(corrections)
		r.announceOnce(ctx, bundle, time.Now().String(), corev1.EventTypeWarning,
			v1alpha1.ReasonDriftCorrected, fault.Few(corrections, 3, "; "))
	}
}

func (r *PlatformBundleReconciler) announceDrift(
	ctx context.Context, bundle *v1alpha1.PlatformBundle, status v1alpha1.PlatformBundleStatus,
) {
	was := meta.FindStatusCondition(bundle.Status.Conditions, v1alpha1.ConditionDrifted)
	is := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionDrifted)
	if is.Status == metav1.ConditionTrue && (was == nil || was.Message != is.Message) {
		r.announce(ctx, bundle, corev1.EventTypeWarning, v1alpha1.Reason(is.Reason), is.Message)
	}
}

func (r *PlatformBundleReconciler) announceVerdict(
	ctx context.Context, bundle *v1alpha1.PlatformBundle, verdict engine.Verdict,
) {
	r.announce(ctx, bundle, eventTypeOf(verdict.Reason), verdict.Reason, verdict.Message)
}

func eventTypeOf(reason v1alpha1.Reason) string {
	switch reason {
	case v1alpha1.ReasonSucceeded, v1alpha1.ReasonProgressing, v1alpha1.ReasonSuspended, v1alpha1.ReasonUninstalling,
		v1alpha1.ReasonDependencyNotReady, v1alpha1.ReasonAwaitingApproval, v1alpha1.ReasonEjecting,
		v1alpha1.ReasonSoaking:
		return corev1.EventTypeNormal
	}
	return corev1.EventTypeWarning
}

// announceUninstall names what stays behind, as no status is left to do so.
func (r *PlatformBundleReconciler) announceUninstall(
	ctx context.Context, bundle *v1alpha1.PlatformBundle, report engine.Report,
) {
	if report.StateLost && bundle.Spec.DeletionPolicy != v1alpha1.DeletionPolicyOrphan {
		r.announce(ctx, bundle, corev1.EventTypeWarning, v1alpha1.ReasonUninstalled, fmt.Sprintf(
			"the bundle's state was lost, so nothing was deleted: its objects have the label %s=%s, "+
				"and a new bundle takes them back",
			v1alpha1.BundleLabel, bundle.Name))
		return
	}
	left := report.Left
	message := fmt.Sprintf("uninstalled under deletionPolicy %s", bundle.Spec.DeletionPolicy)
	if len(report.Stranded) > 0 {
		message += "; " + fault.Few(report.Stranded, 2, "; ")
	}
	if len(left) > 0 {
		names := make([]string, len(left))
		for i, id := range left {
			names[i] = id.String()
		}
		message += "; left in place: " + fault.Few(names, 10, ", ")
	}
	r.announce(ctx, bundle, corev1.EventTypeNormal, v1alpha1.ReasonUninstalled, message)
}

// announce writes an Event itself, since a recorder would write it at some later time. The name follows from the
// bundle's version, so a pass that is repeated does not repeat its Event.
func (r *PlatformBundleReconciler) announce(
	ctx context.Context, bundle *v1alpha1.PlatformBundle, eventType string, reason v1alpha1.Reason, message string,
) {
	r.announceOnce(ctx, bundle, bundle.ResourceVersion, eventType, reason, message)
}

func (r *PlatformBundleReconciler) announceOnce(
	ctx context.Context, bundle *v1alpha1.PlatformBundle,
	occasion, eventType string, reason v1alpha1.Reason, message string,
) {
	subject := corev1.ObjectReference{Kind: "PlatformBundle", Name: bundle.Name, UID: bundle.UID}
	recordEvent(ctx, r.events, subject, occasion, eventType, reason, message)
}

func recordEvent(
	ctx context.Context, events client.Writer, subject corev1.ObjectReference,
	occasion, eventType string, reason v1alpha1.Reason, message string,
) {
	subject.APIVersion, message = v1alpha1.GroupVersion.String(), fault.Clip(message, maxEventMessage)
	log.FromContext(ctx).Info("Event", "type", eventType, "reason", reason, "message", message)
	now := metav1.Now()
	event := &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: metav1.NamespaceDefault, // Where the Events of cluster-scoped objects go.
			Name:      subject.Name + "." + digest.Short(fmt.Append(nil, subject.UID, occasion, reason))[:16],
		},
		InvolvedObject: subject, Type: eventType, Reason: string(reason), Message: message,
		Source: corev1.EventSource{Component: v1alpha1.FieldManager}, FirstTimestamp: now, LastTimestamp: now, Count: 1,
	}
	err := events.Create(ctx, event)
	if client.IgnoreAlreadyExists(err) != nil {
		log.FromContext(ctx).Error(err, "Could not record an Event")
	}
}

func revisionOf(status v1alpha1.PlatformBundleStatus) int64 {
	if len(status.History) == 0 {
		return 0
	}
	return status.History[0].Revision
}
