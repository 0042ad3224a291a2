package issuer

import (
	"fmt"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/pki"
)

// istiodSecret is the name of the Secret that istiod mounts.
const istiodSecret = "cacerts"

// pollHandout paces the reads of a ConfigMap that cannot be watched, while istiod is waited for.
const pollHandout = 10 * time.Second

// Handout is the ConfigMap that shows which roots istiod has really taken.
type Handout struct {
	ID manifest.ID
	// Text holds Roots. Both are empty if the ConfigMap is Forbidden.
	Text      []byte
	Roots     pki.Certificates
	Forbidden bool
	// Polled means that no watch announces a change.
	Polled bool
}

// istiod returns what the istiod that signs with the certificate hands out, or nil if there is no sign of one. The
// authority may be nil, here and below.
func (c *Certificate) istiod(a *pki.Authority) *Handout {
	if c.Handout == nil || c.Secret.Name == istiodSecret {
		return c.Handout
	}
	// istiod writes the ConfigMap into every namespace, also beside a CA that has nothing to do with it.
	if a == nil || !c.Handout.Roots.Overlaps(pki.Union(a.Published(), a.Dropped)) {
		return nil
	}
	return c.Handout
}

// taken returns the roots that the certificate's istiod hands out, if they are known.
func (c *Certificate) taken(a *pki.Authority) pki.Certificates {
	if h := c.istiod(a); h != nil {
		return h.Roots
	}
	return nil
}

// hasOtherRoot reports whether the certificate came too late for its istiod, which would swap roots when it restarts.
func (c *Certificate) hasOtherRoot(a *pki.Authority) bool {
	return a != nil && a.LagOf(c.taken(a)) == pki.OtherRoot
}

// unused reports whether the Secret holds a CA of the bundle's making that is under none of the roots which istiod has.
func (c *Certificate) unused(a *pki.Authority) bool {
	taken := c.taken(a)
	return taken != nil && c.Live.Pair != nil && c.Untouched && !c.Live.Pair.Chain.Under(taken)
}

// rootsBeside returns the roots that the Secret is to hold beside a pair of an authority.
func (c *Certificate) rootsBeside(a *pki.Authority, pair *pki.Pair, now time.Time) []byte {
	switch h := c.istiod(a); {
	case h == nil:
		return c.Roots(a).PEM()
	case h.Forbidden && a.Stage == v1alpha1.StageTrusting:
		// If istiod has the new root after all, it takes the intermediate once the hold is over.
		return a.RootsForIstiod(pki.Union(a.Active.Roots, a.Retired).PEM(), pair, now)
	default:
		return a.RootsForIstiod(h.Text, pair, now)
	}
}

// deadline ends the warning of a wait during which istiod's intermediate cannot be renewed.
func (c *Certificate) deadline(a *pki.Authority, now time.Time) string {
	pair := c.Live.Pair
	if pair == nil || a.Stage != v1alpha1.StageTrusting || a.Active.Outlasts(pair, now) {
		return ""
	}
	return ". The old root cannot renew the intermediate, which expires at " + inUTC(pair.Chain[0].NotAfter)
}

// holdRoots keeps the roots as istiod has them when an intermediate is about to be replaced.
func (i *Issuer) holdRoots() {
	dropped := false
	for _, c := range i.Certificates {
		h := c.istiod(i.Authority)
		if h == nil {
			continue
		}
		dropped = dropped || h.Forbidden || h.Roots.Overlaps(i.Dropped)
		profile := c.profile(i.Policy.Algorithm)
		if c.Applied && i.Fault(c.Live.Pair, profile, i.in.Now) != "" {
			if i.signsForFleet() { // The hub's renewals must not follow one hold with the next.
				profile.Duration = min(profile.Duration, i.Active.Life())
			}
			i.HoldRoots(profile, i.in.Now)
		}
	}
	if !dropped {
		i.Dropped = nil
	}
	if i.in.Now.Before(i.HeldUntil) {
		i.found.WakeAt(i.HeldUntil)
	}
}

// awaitIstiod warns of each istiod that has not followed the authority, and lists those that hold its rotation up.
func (i *Issuer) awaitIstiod() (waiting []string) {
	const restart = "If that takes more than a few minutes, restart istiod: it takes a change of roots while it " +
		"runs only with ISTIO_MULTIROOT_MESH=true, and only from a cacerts that it started with"
	for _, c := range i.Certificates {
		h := c.istiod(i.Authority)
		if h == nil {
			continue
		}
		lag, wait := i.LagOf(h.Roots), ""
		switch {
		case lag == pki.InStep:
			continue
		case lag == pki.KeepsRoot:
			i.found.Warnf("certificate %s: the mesh waits for istiod to drop the old root from %s. %s",
				c.Name, h.ID, restart)
		case !i.Rotating() && lag != pki.OtherRoot:
			continue
		case h.Forbidden:
			wait = "the right to see whether istiod has the new root: grant get, list and watch on " + h.ID.String()
		case lag == pki.OtherRoot:
			waiting = append(waiting,
				fmt.Sprintf("istiod, which has another root in %s, to restart with %s", h.ID, c.Secret))
		default:
			wait = fmt.Sprintf("istiod to hand out the new root in %s. %s", h.ID, restart)
		}
		if wait != "" {
			waiting = append(waiting, wait)
			i.found.Warnf("certificate %s: the rotation waits for %s%s",
				c.Name, wait, c.deadline(i.Authority, i.in.Now))
		}
		if h.Polled {
			i.found.WakeAt(i.in.Now.Add(pollHandout))
		}
	}
	return waiting
}
