package engine

import (
	"fmt"
	"slices"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/history"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/store"
)

// IdleRollback begins the warning that answers a request which could not be served.
const IdleRollback = v1alpha1.RollbackAnnotation + " did nothing: "

// serveRollback acts on a new value of the rollback annotation. The answer to an earlier value goes with that value.
func (p *pass) serveRollback() {
	token := p.bundle.Annotations[v1alpha1.RollbackAnnotation]
	if token == p.record.RollbackToken {
		return
	}
	p.dropCautions(IdleRollback)
	if token == "" || p.bundle.Spec.Suspend {
		return
	}
	first := p.record.Current == nil // The annotation came with the bundle, or outlived its state.
	p.record.RollbackToken, p.unsaved = token, true
	if why := p.rollBack("was rolled back on request"); why != "" && !first {
		p.record.Cautions = union(p.record.Cautions, []string{IdleRollback + why})
	}
}

// rollBack starts a revision that restores the last success from the store, or says why it cannot.
func (p *pass) rollBack(what string) string {
	record := p.record
	switch {
	case record.Previous == nil || record.Current == nil:
		return "there is no earlier revision that succeeded"
	case record.Complete && record.Spec != p.spec:
		return "the last revision that succeeded is the one that runs"
	case record.Rollback != nil:
		return "the bundle is rolled back already"
	}
	if why := rollbackLosesValues(record); why != "" {
		return why
	}
	p.doubtReceipts(p.previous) // The forms of CRDs are about to be trusted.
	target := &reading{spec: p.spec, cause: v1alpha1.CauseRollback}
	target.Result = build.Result{Release: p.withAppliedCRDs(record.Previous)}
	target.Plan, _ = order.Build(target.Release, p.cluster.Surroundings()) // It was checked before it was stored.
	rollback := &store.Rollback{
		Spec: p.spec, Rejected: inputsOf(record.Current),
		Message: fault.Clip(fmt.Sprintf("revision %d %s", record.History[0].Revision, what), 2048),
	}
	previous, previousObjects := record.Previous, p.previous
	if !p.adopt(target) {
		return "another bundle now holds some of the earlier revision's objects"
	}
	p.reader.cancel()
	p.dropPending()
	record.Regenerating = nil
	for id, entry := range record.Inventory {
		if entry.Existed && p.plan.Steps[id] == nil {
			entry.Orphan = true // Undoing an adoption must not delete what was adopted.
		}
	}
	record.Rollback, record.Previous, p.previous = rollback, previous, previousObjects
	return ""
}

// withAppliedCRDs returns a release that leaves CRDs as they are. Going back to an older one could erase fields.
func (p *pass) withAppliedCRDs(old *release.Release) *release.Release {
	restored := &release.Release{Certificates: old.Certificates, Namespaces: old.Namespaces}
	for _, phase := range old.Phases {
		restored.Phases = append(restored.Phases, release.Phase{Name: phase.Name})
	}
	for phase, component := range old.Components() {
		c := *component
		c.Objects = slices.Clone(c.Objects)
		for i, object := range c.Objects {
			entry, step := p.record.Inventory[object.ID], p.plan.Steps[object.ID]
			switch {
			case !object.ID.Is(manifest.CRD) || entry == nil || entry.Hash == object.Hash:
			case step != nil && step.Hash == entry.Hash:
				c.Objects[i] = step.Object
			default: // Its applied form is in no stored release, so it is let go and stays.
				c.Objects[i] = nil
			}
		}
		c.Objects = slices.DeleteFunc(c.Objects, func(o *manifest.Object) bool { return o == nil })
		restored.Phases[phase].Components = append(restored.Phases[phase].Components, &c)
	}
	return restored
}

// rolledBack reports whether an earlier revision stands in for the present spec.
func (p *pass) rolledBack() bool { return p.record.Rollback != nil && p.record.Rollback.Spec == p.spec }

// rejected reports whether a reading has brought again what was rolled back.
func (p *pass) rejected(r *reading) bool {
	if !p.rolledBack() || r.requested || p.awaiting() && r.Plan != nil && r.Plan.Digest == p.pending.Digest {
		return false
	}
	for _, component := range r.Release.Components() {
		// The inputs of a provisional component were read from the objects that the rollback has restored.
		if !component.Provisional && component.Given != p.record.Rollback.Rejected[component.Name] {
			return false
		}
	}
	return true
}

// inputsOf identifies the sources and values of a release, whatever random values came of them.
func inputsOf(r *release.Release) map[string]string {
	inputs := map[string]string{}
	for _, component := range r.Components() {
		inputs[component.Name] = component.Given
	}
	return inputs
}

// beginRollback closes the revision that is given up, and opens the one that undoes it.
func (p *pass) beginRollback(r *reading) {
	record := p.record
	if open := record.History.Open(); open != nil {
		record.History.Conclude(v1alpha1.OutcomeRolledBack, open.Reason, p.now)
	}
	p.beginRevision(v1alpha1.Revision{Digest: r.Plan.Digest, Cause: v1alpha1.CauseRollback, Versions: history.Versions(record.Current, r.Release)})
}
