// Package view shows the status of bundles and fleets to people: drawn on a terminal, and as plain lines anywhere else.
package view

import (
	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/report"
)

// VerdictOf reads a bundle's conditions.
func VerdictOf(bundle *v1alpha1.PlatformBundle) report.Verdict {
	return report.VerdictOf(bundle.Status.Conditions, bundle.Generation, report.PlanToApprove(bundle) == nil)
}

// Bundle is a bundle to be shown.
type Bundle struct {
	*v1alpha1.PlatformBundle
	// Unanswered means that the status is older than a request, such as for a reconcile.
	Unanswered bool
}

// Verdict is Pending while the bundle is Unanswered.
func (b Bundle) Verdict() report.Verdict {
	if b.Unanswered {
		return report.Unanswered
	}
	return VerdictOf(b.PlatformBundle)
}

// Scene is everything that is shown at one moment.
type Scene struct {
	Bundles []Bundle
	Fleets  []report.Fleet
	// Notice is about the connection or the operator. It may be empty.
	Notice string
}
