package revision

import (
	"cmp"
	"maps"
	"slices"

	"github.com/platformbundle/operator/internal/engine/ownership"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/store"
)

// maxWitnesses bounds the objects that a handover names.
const maxWitnesses = 100

// followInstalls keeps Installed true of the charts that leave the bundle, change their name, or come from another.
func (r *Revisions) followInstalls(out Output) {
	if r.Installed == nil {
		r.Installed = map[string]release.Install{}
	}
	staying, left := out.Release.ByName(), map[string]release.Install{}
	for name, install := range r.chartInstalls() {
		if staying[name] == nil {
			r.Installed[name], left[install.Release] = install, install
		}
	}
	for name, c := range staying {
		_, installed := r.Installed[name]
		install, renamed := left[c.Release]
		// A render keeps HandedOver, and may come back in a rollback long after its objects were deleted.
		exists := func(o *manifest.Object) bool { return out.Existing[o.ID] }
		switch {
		case installed:
		case renamed:
			r.Installed[name] = install
		case c.HandedOver.Inherited && (c.Provisional || slices.ContainsFunc(c.Objects, exists)):
			r.Installed[name] = c.HandedOver
		}
	}
}

// chartInstalls returns, by component, the render of each chart that was last rolled out. That may be in a revision
// which is stuck on another component.
func (r *Revisions) chartInstalls() map[string]release.Install {
	installs := map[string]release.Install{}
	maps.Copy(installs, r.Installed)
	for _, c := range r.Previous.Components() {
		if c.Version == "" {
			delete(installs, c.Name)
		}
	}
	for phase, c := range r.Current.Components() {
		install, installed := r.Installed[c.Name]
		switch {
		case c.Version == "":
			delete(installs, c.Name)
		case r.HasSettled(r.Plan.Phases[phase]), r.hooksRan(c) && !c.Provisional:
			installs[c.Name] = c.Install
		case installed:
			install.Release = cmp.Or(install.Release, c.Release) // A status does not name it.
			installs[c.Name] = install
		}
	}
	return installs
}

// HandoversOf returns what another bundle's record would tell of each of its charts.
func HandoversOf(record *store.Record, around order.Surroundings) []store.Handover {
	r := &Revisions{Record: record, Plan: planOf(record.Current, around)}
	return r.Handovers(AllCharts)
}

// AllCharts is a filter for Handovers.
func AllCharts(string, []*store.Entry) bool { return true }

// Departures returns the handovers of the charts that are not in stays, which is nil if the whole bundle goes, and
// that are orphaned, in demand, or not to be pruned as their render was lost.
func (r *Revisions) Departures(stays *order.Plan, demands []*ownership.Demand) []store.Handover {
	if len(demands)+len(r.Orphans) == 0 && !r.Unproven {
		return nil
	}
	current, previous := r.Current.ByName(), r.Previous.ByName()
	wanted := func(entry *store.Entry) bool {
		return slices.ContainsFunc(demands, func(d *ownership.Demand) bool { return d.Wanted(r.Account)[entry.ID] })
	}
	return r.Handovers(func(name string, entries []*store.Entry) bool {
		if stays != nil && stays.Outputs[name] != "" {
			return false
		}
		c := cmp.Or(current[name], previous[name])
		return r.Unproven && stays != nil || slices.Contains(r.Orphans, name) || slices.ContainsFunc(entries, wanted) ||
			c != nil && ownership.Expecting(demands, c, r.Account) != ""
	})
}

// Handovers returns one for each installed chart that matches, given its component's name and objects.
func (r *Revisions) Handovers(matches func(string, []*store.Entry) bool) (handovers []store.Handover) {
	applied := map[string][]*store.Entry{}
	for _, entry := range r.Inventory {
		if entry.UID != "" && !entry.Is(manifest.Namespace) {
			applied[entry.Component] = append(applied[entry.Component], entry)
		}
	}
	for name, install := range r.chartInstalls() {
		entries := applied[name]
		if install.Release == "" || len(entries) == 0 || !matches(name, entries) {
			continue
		}
		slices.SortFunc(entries, func(a, b *store.Entry) int {
			return cmp.Or(cmp.Compare(order.ProofOf(b.ID), order.ProofOf(a.ID)), cmp.Compare(a.String(), b.String()))
		})
		h := store.Handover{From: r.Bundle, Install: install}
		for _, entry := range entries[:min(len(entries), maxWitnesses)] {
			h.Objects = append(h.Objects, store.Witness{ID: entry.ID, UID: entry.UID})
		}
		handovers = append(handovers, h)
	}
	return handovers
}
