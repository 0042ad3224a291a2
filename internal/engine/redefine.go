package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/crdmigrate"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
)

// redefinition judges changes to CRDs by the objects that they have.
type redefinition struct {
	cluster *kube.Cluster
	plan    *order.Plan
	// applied holds, for each object of the inventory, the hash with which it was last applied.
	applied map[manifest.ID]string
	orphans map[manifest.ID]bool
	// accepted is spec.acceptDataLoss.
	accepted []string
}

// assess returns a Blocked fault for a change that would lose data, unless that is accepted.
func (d redefinition) assess(ctx context.Context, crd *manifest.Object) (crdmigrate.Assessment, error) {
	found, err := crdmigrate.Assess(ctx, d.cluster, crd.Fields(), d.rewrites)
	if err != nil {
		return found, fmt.Errorf("cannot be checked against its objects: %w", err)
	}
	if len(found.Losses) > 0 && !slices.Contains(d.accepted, crd.ID.Name) {
		return found, unsafeChange(crd.ID, found.Losses)
	}
	return found, nil
}

// rewrites reports whether the rollout changes or prunes an object anyway.
func (d redefinition) rewrites(id manifest.ID) bool {
	hash, held := d.applied[id]
	if step := d.plan.Steps[id]; step != nil || !held {
		return held && step.Hash != hash
	}
	kind := d.cluster.Kind(id.GroupKind())
	if kind == nil {
		return false
	}
	for _, version := range kind.Served {
		ref := kind.Ref(version, id)
		if object, _ := d.cluster.Watches.Get(ref.Target(), ref.Key()); object != nil {
			return !object.Keep && !object.Paused && !d.orphans[id]
		}
	}
	return false
}

// unsafeChange completes a sentence that begins with the CRD's name.
func unsafeChange(crd manifest.ID, losses []string) *fault.Fault {
	return fault.Blockedf(v1alpha1.ReasonUnsafeCRDChange,
		"would lose data: %s. Change those objects or the CRD, or accept the loss by adding %s to spec.acceptDataLoss",
		fault.Few(losses, 3, "; "), crd.Name)
}

// assessAll assesses every CRD that a plan changes, and returns what is worth a warning and what is a fault.
func (d redefinition) assessAll(ctx context.Context, steps []*order.Step) (warnings []string, faults []*fault.Fault) {
	found, errs := make([]crdmigrate.Assessment, len(steps)), make([]error, len(steps))
	jobs := make([]func(), len(steps))
	for i, step := range steps {
		jobs[i] = func() { found[i], errs[i] = d.assess(ctx, step.Object) }
	}
	sideBySide(jobs)
	for i, step := range steps {
		if errs[i] != nil {
			f := fault.From(errs[i])
			f.Message = step.ID.String() + " " + f.Message
			faults = append(faults, f.At(d.plan.Place(step)))
		}
		for _, loss := range found[i].Losses {
			warnings = append(warnings, step.ID.String()+": accepted loss: "+loss)
		}
		for _, warning := range found[i].Warnings {
			warnings = append(warnings, step.ID.String()+": "+warning)
		}
	}
	return warnings[:min(len(warnings), maxWarnings)], faults
}

// redefine comes just before a live CRD is written. Objects may have changed since the preflight, and putting back a
// CRD that someone has upgraded by hand is a downgrade like any other. It reports whether to go on with the write.
func (p *pass) redefine(ctx context.Context, w *write) (bool, error) {
	if !w.step.ID.Is(manifest.CRD) || w.CreateOnly || w.entry.Hash == w.Object.Hash && w.entry.Intact(w.Request) {
		return true, nil
	}
	found, err := p.redefinition().assess(ctx, w.Object)
	if err != nil || !found.Rescoped {
		return err == nil, err
	}
	if w.Live.Keep {
		return false, fault.Blockedf(v1alpha1.ReasonUnsafeCRDChange,
			"changes its scope, which takes deleting it, and is marked keep: remove that annotation from the live CRD")
	}
	fields, err := p.cluster.Delete(ctx, w.Ref, w.Live.UID, w.Live.ResourceVersion)
	p.cluster.Seen(w.Ref, fields)
	return false, err
}

func (p *pass) redefinition() redefinition {
	d := redefinition{cluster: p.cluster, plan: p.plan, accepted: p.bundle.Spec.AcceptDataLoss, applied: map[manifest.ID]string{},
		orphans: map[manifest.ID]bool{}}
	for id, entry := range p.record.Inventory {
		if d.applied[id] = entry.Hash; p.record.Orphaned(entry) {
			d.orphans[id] = true
		}
	}
	return d
}
