package certs

import (
	"context"
	"slices"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/store"
)

// Foresee is Begin for a keeper whose store is read-only. A CA that it has to make lasts as long as the process.
func (k *Keeper) Foresee(ctx context.Context, bundle *v1alpha1.PlatformBundle, record *store.Record, p *order.Plan, now time.Time) (*Round, error) {
	r, err := k.Begin(ctx, bundle, record, p, now)
	if r == nil {
		return nil, err
	}
	return r, nil // An error beside a round is that of storing it.
}

// Injections returns the objects outside the bundle that Finish would give the CA, and those that it would let go of.
func (r *Round) Injections() (given, released []manifest.ID) {
	callers, whole := r.outsideCallers()
	var wanted []manifest.ID
	for _, c := range callers {
		overlay, hold := r.caBundles(c)
		if hold == nil && len(overlay.CABundles) == 0 {
			continue
		}
		wanted = append(wanted, c.id)
		if hold == nil && !holds(c.live, overlay, live.GuestManager(r.bundle.Name)) || !slices.Contains(r.record.Injected, c.id) {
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
