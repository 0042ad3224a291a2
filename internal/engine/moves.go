package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/engine/ownership"
	"github.com/platformbundle/operator/internal/engine/prepare"
	"github.com/platformbundle/operator/internal/engine/revision"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
)

// move is a bundle's part in the moves of objects between bundles.
type move struct {
	// changed is when the session began, took a new release, or first saw its bundle deleted.
	changed time.Time
	// leaving means that objects have left the inventory for other bundles, which are told once that is saved.
	leaving bool

	// demand is what the last build, of spec, asks of other bundles. The first build of that spec ended at since.
	demand *ownership.Demand
	spec   string
	since  time.Time
	// holders names the bundles that had its objects.
	holders []string
	// blocked is that build's plan, if nothing but objects that are another's keeps it from being rolled out.
	blocked *order.Plan
}

// noteArrival finds what a build takes from other bundles.
func (p *pass) noteArrival(b *prepare.Build) {
	m, d := &p.session.move, p.demandOf(b.Output.Release)
	d.Permitted = b.Lacks != nil
	holders := map[string]bool{}
	if built := cmp.Or(b.Output.Plan, p.revisions.Plan); built != nil {
		for id := range built.Steps {
			if holder := p.rival(id); holder != "" {
				d.Objects[id], holders[holder] = true, true
			}
		}
	}
	if m.spec != b.Spec {
		m.spec, m.since = b.Spec, p.clock.Now
	}
	m.demand, m.holders, m.blocked = d, slices.Sorted(maps.Keys(holders)), nil
	otherFault := func(f *fault.Fault) bool { return f.Reason != v1alpha1.ReasonOwnershipConflict }
	onlyConflicts := len(b.Faults) > 0 && !slices.ContainsFunc(b.Faults, otherFault)
	if onlyConflicts && len(d.Objects) > 0 && !p.revisions.NeedsApproval(p.goal, b.Output) {
		m.blocked = b.Output.Plan
	}
}

// rival returns the other bundle that holds an object, if any.
func (p *pass) rival(id manifest.ID) string {
	if holder := p.engine.claims.Holder(id); holder != p.goal.Name {
		return holder
	}
	return ""
}

// demandOf lists the new components of the spec that a build, which may be nil, has no objects for.
func (p *pass) demandOf(built *release.Release) *ownership.Demand {
	d := &ownership.Demand{Bundle: p.goal.Name, Account: p.revisions.Account, Objects: map[manifest.ID]bool{}}
	rendered, current := built.ByName(), p.revisions.Current.ByName()
	hasObjects := func(c *release.Component) bool { return c != nil && len(c.Objects) > 0 }
	for _, phase := range p.goal.Spec.Phases {
		for _, spec := range phase.Components {
			if !hasObjects(rendered[spec.Name]) && !hasObjects(current[spec.Name]) {
				d.Unrendered = append(d.Unrendered, *spec.DeepCopy())
			}
		}
	}
	return d
}

// declareDemand tells the other bundles what the spec asks of them.
func (p *pass) declareDemand() {
	var d *ownership.Demand
	state := p.situation().State
	switch {
	case p.session.move.spec == p.goal.Digest:
		d = p.session.move.demand
	case p.revisions.Spec == p.goal.Digest && p.revisions.Current.Final():
	case state == revision.Suspended, state == revision.WaitingForDependency:
		d = p.demandOf(nil)
	default:
		d = p.demandOf(nil)
		d.Building = true
	}
	if !p.engine.moves.Declare(p.goal.PlatformBundle, d) {
		return
	}
	for id := range d.Objects {
		if holder := p.rival(id); holder != "" {
			p.engine.Wake(holder)
		}
	}
}

// awaitsHandover reports whether a conflict with other bundles may be only the first half of a move: it is new, or the
// holders have released them, or their own new spec is still being built.
func (p *pass) awaitsHandover() bool {
	m := &p.session.move
	if m.spec != p.goal.Digest || m.blocked == nil {
		return false
	}
	if p.clock.Before(m.since.Add(ownership.MoveGrace)) {
		return true
	}
	unbuilt := p.engine.moves.Unbuilt(p.goal.Name)
	for id := range m.demand.Objects {
		if holder := p.rival(id); holder != "" && !slices.Contains(unbuilt, holder) {
			return false
		}
	}
	p.clock.WakeIn(time.Second)
	return true
}

// handOver gives up what the spec has dropped and another bundle asks for. That need not wait for the rollout, and
// must not: two bundles that trade components would wait for each other.
func (p *pass) handOver(ctx context.Context) error {
	m, demands := &p.session.move, p.engine.moves.DemandsOn(p.goal.Name)
	demands = slices.DeleteFunc(demands, func(d *ownership.Demand) bool { return d.Building && !p.goal.Deleted() })
	if stays, known := p.whatStays(); known && len(demands) > 0 {
		for entry, taker := range p.revisions.HandOver(stays, demands, p.session.cluster.Surroundings()) {
			log.FromContext(ctx).V(1).Info("Handed over", "object", entry.String(), "to", taker)
			p.session.memory.Forget(entry.ID)
			m.leaving = true
		}
	}
	if !m.leaving {
		return nil
	}
	// No object may be in two stored inventories: after a crash, this bundle would prune the other's.
	if err := p.save(ctx); err != nil {
		return err
	}
	m.leaving = false
	p.engine.claims.Set(p.goal.Name, p.revisions.IDs())
	return nil
}

// whatStays returns the plan of the present spec, if it is known. That of a deleted bundle is nil.
func (p *pass) whatStays() (stays *order.Plan, known bool) {
	m, revisions := &p.session.move, p.revisions
	switch {
	case p.goal.Spec.Suspend:
		return nil, false
	case p.goal.Deleted():
		return nil, true
	case m.spec == p.goal.Digest && m.blocked != nil && !revisions.RolledBack(p.goal):
		return m.blocked, true
	}
	return revisions.Plan, revisions.Plan != nil && revisions.Spec == p.goal.Digest && !revisions.Complete
}

// awaitTakers says what a removal waits for, if another bundle may be about to ask for the objects. The removal of a
// component always waits a moment, and then for as long as other bundles take to build. Any other waits for them only
// for that moment, so that one slow source does not hold up every rollout.
func (p *pass) awaitTakers(component bool) []string {
	waited := p.clock.Now.Sub(p.session.move.changed)
	if waited >= ownership.MoveGrace && !component {
		return nil
	}
	if unbuilt := p.engine.moves.Unbuilt(p.goal.Name); len(unbuilt) > 0 {
		p.clock.WakeIn(min(max(waited/4, 50*time.Millisecond), 2*time.Second))
		return []string{"waits for PlatformBundle " + fault.Few(unbuilt, 3, ", ") +
			" to be built, in case it takes over what this bundle has dropped"}
	}
	if component && p.clock.Before(p.session.move.changed.Add(ownership.MoveGrace)) {
		return []string{"waits a few seconds, in case another bundle takes over the removed component"}
	}
	return nil
}

// awaitMoves comes before pruning. It hands over what is asked for, and says what is still waited for.
func (p *pass) awaitMoves(ctx context.Context) ([]string, error) {
	revisions := p.revisions
	stale, leaving := revisions.Obsolete()
	components := revisions.Current.ByName()
	deletes, component := false, len(leaving) > 0
	for id := range stale {
		entry := revisions.Inventory[id]
		if entry.UID != "" && !order.Protected(id) && !revisions.Orphaned(entry) {
			deletes, component = true, component || components[entry.Component] == nil
		}
	}
	if (deletes || component) && !revisions.RolledBack(p.goal) && !revisions.Unproven {
		if waiting := p.awaitTakers(component); waiting != nil {
			return waiting, nil
		}
	}
	return nil, p.handOver(ctx) // A demand may have come since the pass began.
}
