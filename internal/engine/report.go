package engine

import (
	"fmt"
	"slices"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/engine/decide"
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

func (p *pass) report(found progress) Report {
	x, situation := p.executor, p.situation()
	verdict := p.steadied(p.verdict(situation, found))
	status := v1alpha1.PlatformBundleStatus{
		History: p.revisions.History.Clone(), Warnings: p.warnings(situation), LastHandledReconcile: p.builder.Served,
		LastHandledRollback: p.revisions.RollbackToken, LastHandledRegenerate: p.handledRegeneration(),
		Migrations: found.migrations.Status, Certificates: x.Certs.Certificates, Authority: x.Certs.Authority,
	}
	if p.revisions.Awaiting(p.goal) && situation.Obstacle == nil {
		status.Plan = p.revisions.Preview.Status.DeepCopy()
	}
	for _, phase := range found.phases {
		status.Phases = append(status.Phases, phase.Status)
	}
	switch {
	case p.revisions.Plan != nil:
	case len(p.revisions.History) > 0:
		known := p.goal.Status.DeepCopy() // Until lost state is rebuilt, this is all that is known.
		status.Phases, status.Certificates, status.Authority = known.Phases, known.Certificates, known.Authority
	default:
		for _, phase := range p.goal.Spec.Phases {
			status.Phases = append(status.Phases, v1alpha1.PhaseStatus{Name: phase.Name, State: v1alpha1.PhasePending})
		}
	}
	return Report{
		Verdict: verdict, Status: status, Next: p.clock.Next,
		Drifts: x.Found.Drifts, Corrections: x.Found.Corrections, Observed: true,
	}
}

// handledRegeneration returns the annotation's last value once a build has come of it.
func (p *pass) handledRegeneration() string {
	builder := p.builder
	unbuilt := len(p.revisions.Regenerating) > 0 && builder.Last != nil && builder.Last.SourceDown()
	if unbuilt || builder.Outdated || builder.Running != nil {
		return p.goal.Status.LastHandledRegenerate
	}
	return p.revisions.RegenerateToken
}

func (p *pass) warnings(situation revision.Situation) (warnings []string) {
	revisions := p.revisions
	if f := p.builder.LastOf(p.goal).Fault; f != nil && situation.Obstacle == nil {
		warnings = append(warnings, "the stored render stays in use: "+f.Message)
	}
	if revisions.Lacks != "" {
		warnings = append(warnings, revisions.Lacks)
	}
	warnings = slices.Concat(warnings, p.executor.Certs.Warnings,
		p.executor.Found.Notes, revisions.Cautions, revisions.Left)
	if revisions.Complete && revisions.Spec == p.goal.Digest {
		for _, name := range p.goal.Spec.AcceptDataLoss {
			warnings = append(warnings,
				"spec.acceptDataLoss lists "+name+", which lets every later change of it lose data too: remove it")
		}
	}
	if n := revisions.LeftUnnamed; n > 0 {
		warnings = append(warnings, fmt.Sprintf("%d more objects were left in place", n))
	}
	for phase, component := range revisions.Current.Components() {
		for _, warning := range component.Warnings {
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
