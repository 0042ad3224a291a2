package certs

import (
	"bytes"
	"context"
	"slices"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// rotate moves an authority to its next stage, once the work of this one is done everywhere and has had its overlap.
func (r *Round) rotate(ctx context.Context, i *issuer, callers []caller) {
	istiod := r.awaitIstiod(i)
	if i.Stage == v1alpha1.StageStable {
		delete(r.sightings, i.key)
		return
	}
	trusting := i.Stage == v1alpha1.StageTrusting
	// Under a root that has expired every call fails already, and waiting protects nothing.
	expired := trusting && !r.now.Before(i.Active.NotAfter())
	behind := istiod
	if !expired {
		behind = append(behind, r.behind(i, callers)...)
	} else if i.Since.IsZero() {
		i.Since = r.now // The new root renews the other certificates while istiod is waited for.
		r.wakeAt(r.now)
	}
	if len(behind) > 0 {
		// The clock is not set back, or each repaired drift would start the overlap again.
		i.waitingFor = fault.Few(behind, 3, ", ")
		if trusting && !expired {
			r.wakeAt(i.Active.NotAfter())
		}
		return
	}
	if i.Since.IsZero() {
		i.Since = time.Now()
		r.wakeAt(r.now) // A certificate may have been waiting for its signer to be trusted.
	}
	if ends := i.StageEnds(i.policy.Overlap); r.now.Before(ends) && !expired {
		i.waitingFor = "the overlap to end at " + ends.UTC().Format(time.RFC3339)
		r.wakeAt(ends)
		return
	}
	if trusting {
		i.Switch(r.lastExpiry(i))
		delete(r.sightings, i.key)
	} else {
		i.waitingFor = r.stillNeeded(ctx, i, callers)
		if i.waitingFor == "" {
			r.retire(i)
		}
	}
	if i.waitingFor == "" {
		r.wakeAt(r.now)
	}
}

// behind lists what has yet to be written in this stage.
func (r *Round) behind(i *issuer, callers []caller) []string {
	var behind []string
	if r.unsure {
		behind = append(behind, "the watches of the CA's targets")
	}
	for _, certificate := range i.certificates {
		switch s := r.secrets[certificate.Secret]; {
		case s.pair == nil || !s.ours: // No server can be using it.
		case !bytes.Equal(s.data[certificate.Layout().Roots], r.rootsBeside(i, certificate, s.pair)):
			behind = append(behind, certificate.Secret.String()+" to get the roots")
		case i.mustHaveSwitched() && !i.Signed(s.pair):
			behind = append(behind, certificate.Secret.String()+" to be reissued")
		}
	}
	for _, c := range callers {
		for _, site := range r.match(c) {
			if site.issuer == i && c.live.Trust[site.Key].Value != manifest.CABundleValue(site.roots()) {
				behind = append(behind, c.id.String()+" to get the roots")
				break
			}
		}
	}
	return behind
}

// lastExpiry returns when the last certificate that a server may hold expires.
func (r *Round) lastExpiry(i *issuer) time.Time {
	var last time.Time
	for _, certificate := range i.certificates {
		expiry := r.now.Add(certificate.Profile.Duration) // A Secret that is gone may live on in a server.
		if pair := r.secrets[certificate.Secret].pair; pair != nil {
			expiry = pair.Chain[0].NotAfter
		}
		if !certificate.Idle && expiry.After(last) {
			last = expiry
		}
	}
	return last
}

// stillNeeded says why the retired roots cannot be dropped, or returns "".
func (r *Round) stillNeeded(ctx context.Context, i *issuer, callers []caller) string {
	if r.now.Before(i.HeldUntil) {
		return "istiod to take up its new intermediate"
	}
	if len(i.Retired) == 0 || r.now.After(i.RetiredUntil) {
		return ""
	}
	r.wakeAt(i.RetiredUntil.Add(time.Millisecond))
	s := r.sight(ctx, i, callers)
	switch {
	case s.ended.IsZero():
		return "a look at the servers' certificates"
	case s.doubt == "":
		return ""
	}
	return "the old root's last certificate to expire at " +
		i.RetiredUntil.UTC().Format(time.RFC3339) + ", since " + s.doubt
}

// lingers reports whether Switching has had its overlap, and the old root still cannot be dropped.
func (r *Round) lingers(i *issuer) bool {
	s := r.sightings[i.key]
	return s != nil && s.doubt != ""
}

// catchUp gives the roots of a rotation to one of the bundle's objects that the rollout could not apply whole: it has
// a hot fix under suspend, or waits to be pruned. Without them the rotation would stand still until the old
// certificates expire.
func (r *Round) catchUp(ctx context.Context, c caller) caller {
	lacks := func(site matchedSite) bool {
		return site.issuer.Authority != nil && site.issuer.spreadsRoots() &&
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
