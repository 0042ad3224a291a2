package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/kube/hooks"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/store"
)

// maxLeft bounds the objects that are reported as left in place. One more line counts the rest.
const maxLeft = 20

// finish prunes what the whole bundle no longer has, and then closes the revision. It returns what it waits for.
func (p *pass) finish(ctx context.Context) (remains, error) {
	if waiting, err := p.awaitMoves(ctx); waiting != nil || err != nil {
		return remains{waiting: waiting}, err
	}
	record := p.record
	stale, leaving := p.obsolete()
	if record.Unproven {
		p.abandon(stale)
	}
	if left, err := p.retire(ctx, retirement{entries: stale, components: leaving, done: p.pruned}); left.any() || err != nil {
		return left, err
	}
	components := record.Current.ByName()
	maps.DeleteFunc(record.Runs, func(name string, _ *hooks.Run) bool { return components[name] == nil })
	record.Retired = slices.DeleteFunc(record.Retired, func(name string) bool {
		return !slices.ContainsFunc(slices.Collect(maps.Values(components)), func(c *release.Component) bool { return c.Release == name })
	})
	record.History.Conclude(v1alpha1.OutcomeSucceeded, "", p.now)
	record.Complete, record.Installed, record.Clock = true, installsOf(record.Current), store.Clock{}
	record.Secrets, record.Unproven, p.unsaved = stillRendered(record, record.Secrets), false, true
	p.wakeIn(0) // Certificates may now drop the names that only the old objects used.
	return remains{}, nil
}

// obsolete returns the entries that the plan lacks, and the components whose delete hooks are due.
func (p *pass) obsolete() (stale map[manifest.ID]order.Position, leaving map[int][]*release.Component) {
	stale = map[manifest.ID]order.Position{}
	for id, entry := range p.record.Inventory {
		if p.plan.Steps[id] == nil {
			stale[id] = entry.Position
		}
	}
	if p.record.Unproven {
		return stale, nil
	}
	return stale, p.leaving(p.plan)
}

// abandoned is the end of an entry that rebuilt state cannot vouch for.
func abandoned(entry *store.Entry) *removal {
	return &removal{entry: entry, left: "the stored render was lost, and rebuilt state prunes nothing"}
}

func (p *pass) pruned(r *removal) {
	record := p.record
	record.Cautions = union(record.Cautions, p.stranded(r))
	switch open := record.History.Open(); {
	case r.left != "" && len(record.Left) < maxLeft:
		record.Left = append(record.Left, fmt.Sprintf("%s is no longer in the bundle and was left in place: %s", r.entry.ID, r.left))
	case r.left != "":
		record.LeftUnnamed++
	case open != nil && r.entry.UID != "" && !r.entry.Guest:
		open.Deleted++
	}
}

// abandon forgets entries, and empties the set, without deleting their objects.
func (p *pass) abandon(entries map[manifest.ID]order.Position) {
	for _, id := range slices.SortedFunc(maps.Keys(entries), manifest.ID.Compare) {
		p.pruned(abandoned(p.record.Inventory[id]))
		delete(p.record.Inventory, id)
	}
	clear(entries)
	p.claims.set(p.bundle.Name, p.inventory())
}
