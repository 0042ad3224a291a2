package prepare

import (
	"context"
	"fmt"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/engine/revision"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/crdmigrate"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
)

// maxCautions is the bound of status.warnings in the CRD.
const maxCautions = 32

// CRDCheck judges changes to CRDs by the objects that they have.
type CRDCheck struct {
	cluster *kube.Cluster
	plan    *order.Plan
	// applied holds, for each object of the inventory, the hash with which it was last applied.
	applied map[manifest.ID]string
	orphans map[manifest.ID]bool
	consent revision.Consent
}

// NewCRDCheck copies what it needs of a record.
func NewCRDCheck(cluster *kube.Cluster, goal revision.Goal, revisions *revision.Revisions) CRDCheck {
	c := CRDCheck{
		cluster: cluster, plan: revisions.Plan, consent: revisions.Consent(goal),
		applied: map[manifest.ID]string{}, orphans: map[manifest.ID]bool{},
	}
	for id, entry := range revisions.Inventory {
		if entry.Held() {
			c.applied[id] = entry.Hash
		}
		if revisions.Orphaned(entry) {
			c.orphans[id] = true
		}
	}
	return c
}

func (c CRDCheck) holds(id manifest.ID) bool {
	_, held := c.applied[id]
	return held
}

// Assess returns a Blocked fault for a change that would lose data, unless that is accepted.
func (c CRDCheck) Assess(ctx context.Context, crd *manifest.Object) (crdmigrate.Assessment, error) {
	found, err := crdmigrate.Assess(ctx, c.cluster, crd.Fields(), c.rewrites)
	if err != nil {
		return found, fmt.Errorf("cannot be checked against its objects: %w", err)
	}
	if len(found.Losses) > 0 && !c.consent.Covers(crd) {
		return found, UnsafeChange(crd.ID, found.Losses, c.consent)
	}
	return found, nil
}

// rewrites reports whether the rollout changes or prunes an object anyway.
func (c CRDCheck) rewrites(id manifest.ID) bool {
	step, kind := c.plan.Steps[id], c.cluster.Kind(id.GroupKind())
	if !c.holds(id) || step == nil && kind == nil {
		return false
	} else if step != nil {
		return step.Hash != c.applied[id]
	}
	for _, version := range kind.Served {
		if object := c.cluster.Watched(id, version); object != nil {
			return !object.Keep && !object.Paused && !c.orphans[id]
		}
	}
	return false
}

// UnsafeChange completes a sentence that begins with the CRD's name.
func UnsafeChange(crd manifest.ID, losses []string, consent revision.Consent) *fault.Fault {
	how := "adding " + crd.Name + " to spec.acceptDataLoss"
	if consent.Used(crd.Name) {
		how = "removing " + crd.Name + " from spec.acceptDataLoss, where it is used up, and then adding it again"
	}
	return fault.Blockedf(v1alpha1.ReasonUnsafeCRDChange,
		"would lose data: %s. Change those objects or the CRD, or accept the loss by %s",
		fault.Few(losses, 3, "; "), how)
}

// assessAll assesses every CRD that a plan changes, and returns what is worth a warning and what is a fault.
func (c CRDCheck) assessAll(ctx context.Context, steps []*order.Step) (warnings []string, faults []*fault.Fault) {
	found, errs := make([]crdmigrate.Assessment, len(steps)), make([]error, len(steps))
	kube.Concurrently(steps, func(i int, step *order.Step) { found[i], errs[i] = c.Assess(ctx, step.Object) })
	for i, step := range steps {
		if errs[i] != nil {
			f := fault.From(errs[i])
			f.Message = step.ID.String() + " " + f.Message
			faults = append(faults, f.At(c.plan.Place(step)))
		}
		for _, loss := range found[i].Losses {
			warnings = append(warnings, step.ID.String()+": accepted loss: "+loss)
		}
		for _, warning := range found[i].Warnings {
			warnings = append(warnings, step.ID.String()+": "+warning)
		}
	}
	return warnings[:min(len(warnings), maxCautions)], faults
}
