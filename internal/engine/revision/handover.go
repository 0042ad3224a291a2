package revision

import (
	"slices"

	"github.com/platformbundle/operator/internal/engine/ownership"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/store"
)

// HandOver takes out of the record what is not in stays, which is nil if the whole bundle goes, and is in demand. It
// returns the entries, each with the bundle that it goes to.
//
// They leave the stored releases too, so that no delete hook runs and a rollback does not ask for them back.
func (r *Revisions) HandOver(
	stays *order.Plan, demands []*ownership.Demand, around order.Surroundings,
) map[*store.Entry]string {
	handed, gone := map[*store.Entry]string{}, map[manifest.ID]bool{}
	hand := func(id manifest.ID, to string) *store.Entry {
		entry := r.Inventory[id]
		if entry == nil || id.Is(manifest.Namespace) || stays != nil && stays.Steps[id] != nil {
			return nil
		}
		handed[entry], gone[id] = to, true
		delete(r.Inventory, id)
		delete(r.PreviousObjects, id)
		return entry
	}
	for _, d := range demands {
		for id := range d.Wanted(r.Account) {
			hand(id, d.Bundle)
		}
	}
	components := map[string]bool{}
	for _, stored := range []*release.Release{r.Current, r.Previous} {
		for _, c := range stored.Components() {
			if continues(c, stays) {
				continue
			}
			taker := ownership.Expecting(demands, c, r.Account)
			for _, o := range c.Objects {
				if taker != "" && r.Inventory[o.ID] != nil {
					r.warnOfGuess(hand(o.ID, taker), taker)
				}
			}
			hasGone := func(o *manifest.Object) bool { return gone[o.ID] }
			expected := taker != "" && slices.ContainsFunc(c.Objects, hasGone)
			if expected || goesWith(c, func(id manifest.ID) bool { return gone[id] }) {
				components[c.Name] = true
				delete(r.Runs, c.Name)
			}
		}
	}
	r.Previous = r.Previous.Without(gone, components)
	if current := r.Current.Without(gone, components); current != r.Current {
		r.Current, r.Plan = current, planOf(current, around)
	}
	return handed
}

// warnOfGuess is for an entry, which may be nil, that the other bundle has yet to render.
func (r *Revisions) warnOfGuess(entry *store.Entry, taker string) {
	if entry != nil {
		r.NotePruned(entry, "its component is now in PlatformBundle "+taker)
	}
}
