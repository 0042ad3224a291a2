package engine

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/engine/execute"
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

// mover carries out a bundle's move during one pass.
type mover struct {
	*move
	*execute.Scope
	moves *ownership.Moves
	// wake asks for a pass of another bundle.
	wake func(bundle string)
}

// noteArrival finds what a build takes from other bundles.
func (m mover) noteArrival(b *prepare.Build) {
	d := m.demandOf(b.Output.Release)
	d.Permitted = b.Lacks != nil
	holders := map[string]bool{}
	if built := cmp.Or(b.Output.Plan, m.Revisions.Plan); built != nil {
		for id := range built.Steps {
			if holder := m.rival(id); holder != "" {
				d.Objects[id], holders[holder] = true, true
			}
		}
	}
	if m.spec != b.Spec {
		m.spec, m.since = b.Spec, m.Clock.Now
	}
	m.demand, m.holders, m.blocked = d, slices.Sorted(maps.Keys(holders)), nil
	otherFault := func(f *fault.Fault) bool { return f.Reason != v1alpha1.ReasonOwnershipConflict }
	onlyConflicts := len(b.Faults) > 0 && !slices.ContainsFunc(b.Faults, otherFault)
	if onlyConflicts && len(d.Objects) > 0 && !m.Revisions.NeedsApproval(m.Goal, b.Output) {
		m.blocked = b.Output.Plan
	}
}

// rival returns the other bundle that holds an object, if any.
func (m mover) rival(id manifest.ID) string {
	if holder := m.Claims.Holder(id); holder != m.Goal.Name {
		return holder
	}
	return ""
}

// demandOf lists the new components of the spec that a build, which may be nil, has no objects for.
func (m mover) demandOf(built *release.Release) *ownership.Demand {
	d := &ownership.Demand{Bundle: m.Goal.Name, Account: m.Revisions.Account, Objects: map[manifest.ID]bool{}}
	rendered, current := built.ByName(), m.Revisions.Current.ByName()
	hasObjects := func(c *release.Component) bool { return c != nil && len(c.Objects) > 0 }
	for _, phase := range m.Goal.Spec.Phases {
		for _, spec := range phase.Components {
			if !hasObjects(rendered[spec.Name]) && !hasObjects(current[spec.Name]) {
				d.Unrendered = append(d.Unrendered, *spec.DeepCopy())
			}
		}
	}
	return d
}

// declareDemand tells the other bundles what the spec asks of them.
func (m mover) declareDemand(state revision.State) {
	var d *ownership.Demand
	switch {
	case m.spec == m.Goal.Digest:
		d = m.demand
	case m.Revisions.Spec == m.Goal.Digest && m.Revisions.Current.Final():
	case state == revision.Suspended, state == revision.WaitingForDependency:
		d = m.demandOf(nil)
	default:
		d = m.demandOf(nil)
		d.Building = true
	}
	if !m.moves.Declare(m.Goal.PlatformBundle, d) {
		return
	}
	for id := range d.Objects {
		if holder := m.rival(id); holder != "" {
			m.wake(holder)
		}
	}
}

// awaitsHandover reports whether a conflict with other bundles may be only the first half of a move: it is new, or the
// holders have released them, or their own new spec is still being built.
func (m mover) awaitsHandover() bool {
	if m.spec != m.Goal.Digest || m.blocked == nil {
		return false
	}
	if m.Clock.Before(m.since.Add(ownership.MoveGrace)) {
		return true
	}
	unbuilt := m.moves.Unbuilt(m.Goal.Name)
	for id := range m.demand.Objects {
		if holder := m.rival(id); holder != "" && !slices.Contains(unbuilt, holder) {
			return false
		}
	}
	m.Clock.WakeIn(time.Second)
	return true
}

// handOver gives up what the spec has dropped and another bundle asks for. That need not wait for the rollout, and
// must not: two bundles that trade components would wait for each other.
func (m mover) handOver(ctx context.Context) error {
	demands := m.moves.DemandsOn(m.Goal.Name)
	demands = slices.DeleteFunc(demands, func(d *ownership.Demand) bool { return d.Building && !m.Goal.Deleted() })
	stays, known := m.whatStays()
	if known {
		if err := m.Claims.Leave(ctx, m.Revisions.Departures(stays, demands)); err != nil {
			return err
		}
	}
	if known && len(demands) > 0 {
		for entry, taker := range m.Revisions.HandOver(stays, demands, m.Cluster.Surroundings()) {
			log.FromContext(ctx).V(1).Info("Handed over", "object", entry.String(), "to", taker)
			m.Memory.Forget(entry.ID)
			m.leaving = true
		}
	}
	if !m.leaving {
		return nil
	}
	// No object may be in two stored inventories: after a crash, this bundle would prune the other's.
	if err := m.Save(ctx); err != nil {
		return err
	}
	m.leaving = false
	m.Claims.Set(m.Goal.Name, m.Revisions.IDs())
	return nil
}

// whatStays returns the plan of the present spec, if it is known. That of a deleted bundle is nil.
func (m mover) whatStays() (stays *order.Plan, known bool) {
	revisions := m.Revisions
	switch {
	case m.Goal.Spec.Suspend:
		return nil, false
	case m.Goal.Deleted():
		return nil, true
	case m.spec == m.Goal.Digest && m.blocked != nil && !revisions.RolledBack(m.Goal):
		return m.blocked, true
	}
	return revisions.Plan, revisions.Plan != nil && revisions.Spec == m.Goal.Digest && !revisions.Complete
}

// awaitTakers says what a removal waits for, if another bundle may be about to ask for the objects. The removal of a
// component always waits a moment, and then for as long as other bundles take to build. Any other waits for them only
// for that moment, so that one slow source does not hold up every rollout.
func (m mover) awaitTakers(component bool) []string {
	waited := m.Clock.Now.Sub(m.changed)
	if waited >= ownership.MoveGrace && !component {
		return nil
	}
	if unbuilt := m.moves.Unbuilt(m.Goal.Name); len(unbuilt) > 0 {
		m.Clock.WakeIn(min(max(waited/4, 50*time.Millisecond), 2*time.Second))
		return []string{"waits for PlatformBundle " + fault.Few(unbuilt, 3, ", ") +
			" to be built, in case it takes over what this bundle has dropped"}
	}
	if component && m.Clock.Before(m.changed.Add(ownership.MoveGrace)) {
		return []string{"waits a few seconds, in case another bundle takes over the removed component"}
	}
	return nil
}

// awaitMoves comes before pruning. It hands over what is asked for, and says what is still waited for.
func (m mover) awaitMoves(ctx context.Context) ([]string, error) {
	revisions := m.Revisions
	stale, leaving := revisions.Obsolete()
	components := revisions.Current.ByName()
	deletes, component := false, len(leaving) > 0
	for id := range stale {
		entry := revisions.Inventory[id]
		if entry.WasApplied() && !order.Protected(id) && !revisions.Orphaned(entry) {
			deletes, component = true, component || components[entry.Component] == nil
		}
	}
	if (deletes || component) && !revisions.RolledBack(m.Goal) && !revisions.Unproven {
		if waiting := m.awaitTakers(component); waiting != nil {
			return waiting, nil
		}
	}
	return nil, m.handOver(ctx) // A demand may have come since the pass began.
}
