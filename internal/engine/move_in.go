package engine

import (
	"cmp"
	"slices"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
)

// arrival is what the last build of a spec found to be coming from other bundles.
type arrival struct {
	spec   string
	since  time.Time
	demand *demand
	// blocked is the build's plan, if nothing but objects that are another's keeps it from being rolled out.
	blocked *order.Plan
}

// noteArrival takes in a build, with or without faults.
func (p *pass) noteArrival(r *reading) {
	d := p.demandOf(r.Release)
	d.cleared = r.permissions != nil
	if built := cmp.Or(r.Plan, p.plan); built != nil {
		for id := range built.Steps {
			if holder := p.claims.holder(id); holder != "" && holder != p.bundle.Name {
				d.objects[id] = true
			}
		}
	}
	found := &arrival{spec: r.spec, since: p.now, demand: d}
	if p.arrival != nil && p.arrival.spec == r.spec {
		found.since = p.arrival.since
	}
	otherFault := func(f *fault.Fault) bool { return f.Reason != v1alpha1.ReasonOwnershipConflict }
	if len(r.Faults) > 0 && len(d.objects) > 0 && !slices.ContainsFunc(r.Faults, otherFault) && !p.needsApproval(r) {
		found.blocked = r.Plan
	}
	p.arrival = found
}

// demandOf lists the new components of the spec that a build, which may be nil, has no objects for.
func (p *pass) demandOf(built *release.Release) *demand {
	d := &demand{bundle: p.bundle.Name, account: p.cluster.Account, objects: map[manifest.ID]bool{}}
	rendered, current := built.ByName(), p.record.Current.ByName()
	hasObjects := func(c *release.Component) bool { return c != nil && len(c.Objects) > 0 }
	for _, phase := range p.bundle.Spec.Phases {
		for _, spec := range phase.Components {
			if !hasObjects(rendered[spec.Name]) && !hasObjects(current[spec.Name]) {
				d.unrendered = append(d.unrendered, *spec.DeepCopy())
			}
		}
	}
	return d
}

// declareDemand tells the other bundles what the spec asks of them, unless a build is about to say so better.
func (p *pass) declareDemand() {
	var d *demand
	switch {
	case p.arrival != nil && p.arrival.spec == p.spec:
		d = p.arrival.demand
	case p.record.Spec == p.spec && p.record.Current.Final():
	case p.bundle.Spec.Suspend, p.unmet() != nil:
		d = p.demandOf(nil)
	default:
		return
	}
	if !p.moves.declare(p.bundle.Name, p.bundle.Generation, d) {
		return
	}
	for id := range d.objects {
		if holder := p.claims.holder(id); holder != "" && holder != p.bundle.Name {
			p.Wake(holder)
		}
	}
}

// awaitsHandover reports whether a conflict with other bundles may be only the first half of a move: it is new, or the
// holders have let go, or their own new spec is still being built.
func (p *pass) awaitsHandover() bool {
	a := p.arrival
	if a == nil || a.spec != p.spec || a.blocked == nil {
		return false
	}
	if end := a.since.Add(moveGrace); p.now.Before(end) {
		p.wakeAt(end)
		return true
	}
	unbuilt := p.moves.unbuilt(p.bundle.Name, p.Generations())
	for id := range a.demand.objects {
		if holder := p.claims.holder(id); holder != "" && !slices.Contains(unbuilt, holder) {
			return false
		}
	}
	p.wakeIn(time.Second)
	return true
}
