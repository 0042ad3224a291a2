package certs

import (
	"slices"

	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// Injections returns the objects outside the bundle that Finish would give the CA, and those that it would release.
func (r *Round) Injections() (given, released []manifest.ID) {
	callers, whole := r.outsideCallers()
	var wanted []manifest.ID
	for _, c := range callers {
		overlay, hold := r.caBundles(c)
		if hold == nil && len(overlay.CABundles) == 0 {
			continue
		}
		wanted = append(wanted, c.id)
		outdated := hold == nil && !holds(c.live, overlay, live.GuestManager(r.bundle.Name))
		if outdated || !slices.Contains(r.record.Injected, c.id) {
			given = append(given, c.id)
		}
	}
	for _, id := range r.record.Injected {
		if whole && !slices.Contains(wanted, id) {
			released = append(released, id)
		}
	}
	return given, released
}
