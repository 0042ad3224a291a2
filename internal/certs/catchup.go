package certs

import (
	"context"
	"slices"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// catchUp gives the roots of a rotation to one of the bundle's objects that the rollout could not apply whole: it has
// a hot fix under suspend, or waits to be pruned. Without them the rotation would stand still until the old
// certificates expire.
func (r *Round) catchUp(ctx context.Context, c caller) caller {
	lacks := func(site matchedSite) bool {
		return site.issuer.Authority != nil && site.issuer.Stage == v1alpha1.StageTrusting &&
			c.live.Trust[site.Key].Value != manifest.CABundleValue(site.roots())
	}
	if r.record.Inventory[c.id].Overlay == "" || c.live.Paused || !slices.ContainsFunc(r.match(c), lacks) {
		return c
	}
	r.wakeAt(r.now.Add(outsiderPace))
	overlay, hold := r.caBundles(c)
	if hold != nil || !r.outsider(c.id).writes.Allow() {
		return c
	}
	// A refusal leaves the object behind, which the rotation's status says.
	object, err := apply.PatchCABundles(ctx, r.cluster, c.id, c.live, overlay)
	if err == nil {
		return liveCaller(c.id, object, true)
	}
	return c
}
