package engine

import (
	"fmt"
	"slices"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/certs"
	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/engine/execute"
	"github.com/platformbundle/operator/internal/engine/prepare"
	"github.com/platformbundle/operator/internal/engine/revision"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/store"
)

// Report is what a pass found.
type Report struct {
	// Verdict is zero if the pass cannot tell yet, and the status is to stay as it is.
	Verdict Verdict
	// Status lacks the conditions and the generation.
	Status v1alpha1.PlatformBundleStatus
	// Drifts are the objects that differ and are not put back. Corrections announces some of those that were.
	Drifts      []decide.Drift
	Corrections []string
	// Observed means that the pass has looked at the objects, so that Drifts is whole.
	Observed bool
	// Next is when to run a pass if nothing asks for one sooner. It may be zero.
	Next time.Time

	// Uninstalled means that a deleted bundle may go. Left then lists the objects that stay behind.
	Uninstalled bool
	Left        []manifest.ID
	// Stranded warns of the CRDs among them that have lost their conversion webhook.
	Stranded []string
	// StateLost means that the uninstall had no inventory, and so deleted nothing.
	StateLost bool
}

// The bounds of status.warnings in the CRD.
const (
	maxWarnings      = 32
	maxWarningLength = 512
)

// reporter puts into words how a pass has left a bundle. It makes no request.
type reporter struct {
	*execute.Scope
	situation revision.Situation
	found     progress
	findings  execute.Findings
	certs     *certs.Round
	builder   *prepare.Builder
	mover     mover
	// degradedSince is the session's.
	degradedSince *time.Time
}

func (r reporter) report() Report {
	verdict := r.steadied(r.verdict())
	status := v1alpha1.PlatformBundleStatus{
		History: r.Revisions.History.Clone(), Warnings: r.warnings(), LastHandledReconcile: r.builder.Served,
		LastHandledRollback: r.Revisions.RollbackToken, LastHandledRegenerate: r.handledRegeneration(),
		LastHandledProbe: r.Goal.Annotations[v1alpha1.FleetProbeAnnotation], Refused: r.Revisions.Refused,
		Migrations: r.found.migrations.Status, Certificates: r.certs.Certificates, Authority: r.certs.Authority,
	}
	if r.Revisions.Awaiting(r.Goal) && r.situation.Obstacle == nil {
		status.Plan = r.Revisions.Preview.Status.DeepCopy()
	}
	for _, phase := range r.found.phases {
		status.Phases = append(status.Phases, phase.Status)
	}
	switch {
	case r.Revisions.Plan != nil:
	case len(r.Revisions.History) > 0:
		known := r.Goal.Status.DeepCopy() // Until lost state is rebuilt, this is all that is known.
		status.Phases, status.Certificates, status.Authority = known.Phases, known.Certificates, known.Authority
	default:
		for _, phase := range r.Goal.Spec.Phases {
			status.Phases = append(status.Phases, v1alpha1.PhaseStatus{Name: phase.Name, State: v1alpha1.PhasePending})
		}
	}
	return Report{
		Verdict: verdict, Status: status, Next: r.Clock.Next,
		Drifts: r.findings.Drifts, Corrections: r.findings.Corrections, Observed: true,
	}
}

// handledRegeneration returns the annotation's last value once a build has come of it.
func (r reporter) handledRegeneration() string {
	builder := r.builder
	unbuilt := len(r.Revisions.Regenerating) > 0 && builder.Last != nil && builder.Last.SourceDown()
	if unbuilt || builder.Outdated || builder.Running != nil {
		return r.Goal.Status.LastHandledRegenerate
	}
	return r.Revisions.RegenerateToken
}

func (r reporter) warnings() (warnings []string) {
	revisions := r.Revisions
	if f := r.builder.LastOf(r.Goal).Fault; f != nil && r.situation.Obstacle == nil {
		warnings = append(warnings, "the stored render stays in use: "+f.Message)
	}
	if revisions.Lacks != "" {
		warnings = append(warnings, revisions.Lacks)
	}
	warnings = slices.Concat(warnings, r.certs.Warnings,
		r.findings.Notes, revisions.Cautions, refusalWarnings(revisions.Refused), revisions.Left)
	if revisions.Complete && revisions.Spec == r.Goal.Digest {
		for _, name := range r.Goal.Spec.AcceptDataLoss {
			effect := "lets its next change lose data"
			if revisions.Consent(r.Goal).Used(name) {
				effect = "is used up"
			}
			warnings = append(warnings, "spec.acceptDataLoss lists "+name+", which "+effect+": remove it")
		}
	}
	if n := revisions.LeftUnnamed; n > 0 {
		warnings = append(warnings, fmt.Sprintf("%d more objects were left in place", n))
	}
	for phase, component := range revisions.Current.Components() {
		for _, warning := range slices.Concat(component.Warnings, component.Conversions) {
			warnings = append(warnings,
				release.Place(revisions.Current.Phases[phase].Name, component.Name)+": "+warning)
		}
	}
	if revisions.Plan != nil {
		warnings = append(warnings, revisions.Plan.Warnings...)
	}
	warnings = append(warnings, serverWarnings(revisions.Inventory)...)
	if n := len(warnings); n > maxWarnings {
		warnings = append(warnings[:maxWarnings-1], fmt.Sprintf("and %d more warnings", n-maxWarnings+1))
	}
	for i := range warnings {
		warnings[i] = fault.Clip(warnings[i], maxWarningLength)
	}
	return warnings
}

func refusalWarnings(refused v1alpha1.Refusals) (warnings []string) {
	if refused.Regenerate != "" {
		warnings = append(warnings, v1alpha1.RegenerateAnnotation+" did nothing: "+refused.Regenerate)
	}
	if refused.Rollback != "" {
		warnings = append(warnings, v1alpha1.RollbackAnnotation+" did nothing: "+refused.Rollback)
	}
	return warnings
}

// serverWarnings gives each of the API server's warnings once, with the first objects that drew it.
func serverWarnings(inventory map[manifest.ID]*store.Entry) (warnings []string) {
	objects := map[string][]string{}
	for id, entry := range inventory {
		for _, warning := range entry.Warnings {
			objects[warning] = append(objects[warning], id.String())
		}
	}
	for warning, names := range objects {
		slices.Sort(names)
		warnings = append(warnings, fault.Few(names, 2, ", ")+": "+warning)
	}
	slices.Sort(warnings)
	return warnings
}
