package controllers

import (
	"context"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/engine"
	"github.com/platformbundle/operator/internal/metrics"
)

func (r *PlatformBundleReconciler) measure(bundle *v1alpha1.PlatformBundle, report engine.Report, began time.Time) {
	r.activity.Passed(bundle.Name, metrics.Pass{
		Began: began, Ended: time.Now(), Before: revisionOf(bundle.Status), After: revisionOf(report.Status),
		Phases: report.Status.Phases, Corrections: len(report.Corrections),
	})
}

// observe logs and counts what is new in a status that has been written.
func (r *PlatformBundleReconciler) observe(
	ctx context.Context, bundle *v1alpha1.PlatformBundle, status v1alpha1.PlatformBundleStatus,
) {
	logger, before := log.FromContext(ctx), bundle.Status
	for _, revision := range status.History {
		if revision.Revision > revisionOf(before) {
			logger.Info("Revision started", "revision", revision.Revision,
				"cause", revision.Cause, "digest", revision.Digest,
				"versions", revision.Versions)
		}
	}
	for _, phase := range status.Phases {
		known := slices.ContainsFunc(before.Phases, func(p v1alpha1.PhaseStatus) bool {
			return p.Name == phase.Name && p.State == phase.State
		})
		if !known && phase.State != v1alpha1.PhasePending {
			logger.Info("Phase changed", "revision", revisionOf(status), "phase", phase.Name,
				"state", phase.State, "waitingFor", phase.WaitingFor)
		}
	}
	for _, revision := range slices.Backward(status.History) {
		known := slices.ContainsFunc(before.History, func(r v1alpha1.Revision) bool {
			return r.Revision == revision.Revision && r.Outcome == revision.Outcome
		})
		if known || revision.Outcome == v1alpha1.OutcomeProgressing || revision.FinishedAt == nil {
			continue
		}
		r.activity.Concluded(bundle.Name, revision.Outcome)
		logger.Info("Revision finished", "revision", revision.Revision,
			"outcome", revision.Outcome, "reason", revision.Reason,
			"seconds", revision.FinishedAt.Sub(revision.StartedAt.Time).Seconds(),
			"created", revision.Created, "updated", revision.Updated, "deleted", revision.Deleted)
	}
}
