package engine

import (
	"context"
	"maps"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/store"
)

// departure is what leaves a bundle for others.
type departure struct {
	// objects holds the bundle that each goes to, and guessed those of them that it has yet to render.
	objects map[manifest.ID]string
	guessed map[manifest.ID]bool
	// components holds those that go whole, so that their delete hooks do not run.
	components map[string]bool
}

// departing finds what of a record is not in stays, which is nil if the whole bundle goes, and is in demand.
func departing(record *store.Record, stays *order.Plan, demands []*demand) departure {
	found := departure{objects: map[manifest.ID]string{}, guessed: map[manifest.ID]bool{}, components: map[string]bool{}}
	dropped := func(id manifest.ID) bool {
		return record.Inventory[id] != nil && !id.Is(manifest.Namespace) && (stays == nil || stays.Steps[id] == nil)
	}
	for _, d := range demands {
		for id := range d.objects {
			if dropped(id) && d.wants(id, record.Account) {
				found.objects[id] = d.bundle
			}
		}
	}
	remains := func(o *manifest.Object) bool { return found.objects[o.ID] == "" }
	proves := func(o *manifest.Object) bool { return !remains(o) && !order.Protected(o.ID) }
	for _, stored := range []*release.Release{record.Current, record.Previous} {
		for _, c := range stored.Components() {
			if continues(c, stays) || !slices.ContainsFunc(c.Objects, func(o *manifest.Object) bool { return dropped(o.ID) }) {
				continue
			}
			taker := slices.IndexFunc(demands, func(d *demand) bool { return d.expects(c, record.Account) })
			if taker >= 0 || slices.ContainsFunc(witnesses(c), proves) || !slices.ContainsFunc(c.Objects, remains) {
				found.components[c.Name] = true
			}
			for _, o := range c.Objects {
				if taker >= 0 && dropped(o.ID) && remains(o) {
					found.objects[o.ID], found.guessed[o.ID] = demands[taker].bundle, true
				}
			}
		}
	}
	return found
}

// handOver lets go of what the spec has dropped and another bundle asks for. That need not wait for the rollout, and
// must not: two bundles that trade components would wait for each other.
func (p *pass) handOver(ctx context.Context) error {
	stays, known := p.whatStays()
	demands := p.moves.demandsOn(p.bundle.Name)
	if known && len(demands) > 0 {
		leaves := departing(p.record, stays, demands)
		if len(leaves.objects) > 0 {
			log.FromContext(ctx).Info("Handing objects over", "count", len(leaves.objects),
				"to", slices.Compact(slices.Sorted(maps.Values(leaves.objects))))
			p.letGo(leaves)
		}
	}
	if !p.handingOver {
		return nil
	}
	// No object may be in two stored inventories: after a crash, this bundle would prune the other's.
	if err := p.save(ctx); err != nil {
		return err
	}
	p.handingOver = false
	p.claims.set(p.bundle.Name, p.inventory())
	return nil
}

// whatStays returns the plan of the present spec, if it is known. That of a deleted bundle is nil.
func (p *pass) whatStays() (stays *order.Plan, known bool) {
	switch {
	case p.bundle.Spec.Suspend:
		return nil, false
	case !p.bundle.DeletionTimestamp.IsZero():
		return nil, true
	case p.arrival != nil && p.arrival.spec == p.spec && p.arrival.blocked != nil && !p.rolledBack():
		return p.arrival.blocked, true
	}
	return p.plan, p.plan != nil && p.record.Spec == p.spec && !p.record.Complete
}

// letGo also takes the objects out of the stored releases, so that a rollback does not ask for them back.
func (p *pass) letGo(leaves departure) {
	record, gone := p.record, map[manifest.ID]bool{}
	for _, id := range slices.SortedFunc(maps.Keys(leaves.objects), manifest.ID.Compare) {
		if leaves.guessed[id] {
			p.pruned(&removal{entry: record.Inventory[id], left: "its component is now in PlatformBundle " + leaves.objects[id]})
		}
		gone[id] = true
		delete(record.Inventory, id)
		delete(p.memos, id)
		delete(p.previous, id)
	}
	for name := range leaves.components {
		delete(record.Runs, name)
	}
	record.Previous = record.Previous.Without(gone, leaves.components)
	if current := record.Current.Without(gone, leaves.components); current != record.Current {
		record.Current = current
		p.plan, _ = order.Build(current, p.cluster.Surroundings()) // It is part of one that was checked.
	}
	p.unsaved, p.handingOver = true, true
}

// awaitTakers says what a removal waits for, if another bundle may be about to ask for the objects. The removal of a
// component always waits a moment, and then for as long as other bundles take to build. Any other waits for them only
// for that moment, so that one slow source does not hold up every rollout.
func (p *pass) awaitTakers(component bool) []string {
	end := p.changed.Add(moveGrace)
	early := p.now.Before(end)
	if early || component {
		if unbuilt := p.moves.unbuilt(p.bundle.Name, p.Generations()); len(unbuilt) > 0 {
			p.wakeIn(min(max(p.now.Sub(p.changed)/4, 50*time.Millisecond), 2*time.Second))
			return []string{"waits for PlatformBundle " + fault.Few(unbuilt, 3, ", ") +
				" to be built, in case it takes over what this bundle has dropped"}
		}
	}
	if early && component {
		p.wakeAt(end)
		return []string{"waits a few seconds, in case another bundle takes over the removed component"}
	}
	return nil
}

// awaitMoves comes before pruning. It hands over what is asked for, and says what is still waited for.
func (p *pass) awaitMoves(ctx context.Context) ([]string, error) {
	stale, leaving := p.obsolete()
	components := p.record.Current.ByName()
	deletes, component := false, len(leaving) > 0
	for id := range stale {
		entry := p.record.Inventory[id]
		if entry.UID != "" && !order.Protected(id) && !p.record.Orphaned(entry) {
			deletes, component = true, component || components[entry.Component] == nil
		}
	}
	if (deletes || component) && !p.rolledBack() && !p.record.Unproven {
		if waiting := p.awaitTakers(component); waiting != nil {
			return waiting, nil
		}
	}
	return nil, p.handOver(ctx) // A demand may have come since the pass began.
}
