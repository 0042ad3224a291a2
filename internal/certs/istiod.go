package certs

import (
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/watch"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/pki"
	"github.com/platformbundle/operator/internal/model/release"
)

// istiodSecret is the name of the Secret that istiod mounts.
const istiodSecret = "cacerts"

// pollHandout paces the reads of a ConfigMap that cannot be watched, while istiod is waited for.
const pollHandout = 10 * time.Second

// handout is the ConfigMap that shows which roots istiod has really taken.
type handout struct {
	id manifest.ID
	// text holds roots. Both are empty if the ConfigMap is forbidden.
	text      []byte
	roots     pki.Certificates
	forbidden bool
	// polled means that no watch announces a change.
	polled bool
}

// readHandout returns nil if there is no such ConfigMap.
func (r *Round) readHandout(ctx context.Context, id manifest.ID) (*handout, error) {
	ref := kube.DataRef(id)
	_, seen := r.cluster.Watches.Get(ref.Alone(), ref.Key())
	configMap, _, err := r.read(ctx, id, ref.Alone())
	switch {
	case apierrors.IsForbidden(err):
		return &handout{id: id, forbidden: true, polled: true}, nil
	case err != nil || configMap.data == nil:
		return nil, err
	}
	text := configMap.data[pki.IstioLayout.Roots]
	return &handout{id: id, text: text, roots: pki.ParseCertificates(text), polled: seen == watch.Broken}, nil
}

// handoutOf returns what the istiod that signs with a certificate hands out, or nil if there is no sign of one.
func (r *Round) handoutOf(i *issuer, certificate *release.Certificate) *handout {
	h := r.handouts[certificate.Secret]
	if h == nil || certificate.Secret.Name == istiodSecret {
		return h
	}
	// istiod writes the ConfigMap into every namespace, also beside a CA that has nothing to do with it.
	if i.Authority == nil || !h.roots.Overlaps(pki.Union(i.Published(), i.Dropped)) {
		return nil
	}
	return h
}

// holdRoots keeps the roots as istiod has them when an intermediate is about to be replaced.
func (r *Round) holdRoots(i *issuer) {
	dropped := false
	for _, certificate := range i.certificates {
		h := r.handoutOf(i, certificate)
		if h == nil {
			continue
		}
		dropped = dropped || h.forbidden || h.roots.Overlaps(i.Dropped)
		pair, profile := r.secrets[certificate.Secret].pair, i.profile(certificate)
		if r.overlaid(certificate.Secret) && i.Fault(pair, profile, r.now) != "" {
			if i.Fleet != nil && !i.Fleet.Own { // The hub's renewals must not follow one hold with the next.
				profile.Duration = min(profile.Duration, i.Active.Life())
			}
			i.HoldRoots(profile, r.now)
		}
	}
	if !dropped {
		i.Dropped = nil
	}
	if r.now.Before(i.HeldUntil) {
		r.wakeAt(i.HeldUntil)
	}
}

// rootsBeside returns the roots that a certificate's Secret is to hold beside a pair.
func (r *Round) rootsBeside(i *issuer, certificate *release.Certificate, pair *pki.Pair) []byte {
	switch h := r.handoutOf(i, certificate); {
	case h == nil:
		return i.rootsOf(certificate).PEM()
	case h.forbidden && i.Stage == v1alpha1.StageTrusting:
		// If istiod has the new root after all, it takes the intermediate once the hold is over.
		return i.RootsForIstiod(pki.Union(i.Active.Roots, i.Retired).PEM(), pair, r.now)
	default:
		return i.RootsForIstiod(h.text, pair, r.now)
	}
}

// awaitIstiod warns of each istiod that has not followed an authority, and lists those that hold its rotation up.
func (r *Round) awaitIstiod(i *issuer) []string {
	const restart = "If that takes more than a few minutes, restart istiod: it takes a change of roots while it " +
		"runs only with ISTIO_MULTIROOT_MESH=true, and only from a cacerts that it started with"
	var waiting []string
	for _, certificate := range i.certificates {
		h := r.handoutOf(i, certificate)
		if h == nil {
			continue
		}
		lag, wait := i.LagOf(h.roots), ""
		switch {
		case lag == pki.InStep:
			continue
		case lag == pki.KeepsRoot:
			r.warn(fmt.Sprintf("certificate %s: the mesh waits for istiod to drop the old root from %s. %s",
				certificate.Name, h.id, restart))
		case i.stage() == v1alpha1.StageStable && lag != pki.OtherRoot:
			continue
		case h.forbidden:
			wait = "the right to see whether istiod has the new root: grant get, list and watch on " + h.id.String()
		case lag == pki.OtherRoot:
			waiting = append(waiting,
				fmt.Sprintf("istiod, which has another root in %s, to restart with %s", h.id, certificate.Secret))
		default:
			wait = fmt.Sprintf("istiod to hand out the new root in %s. %s", h.id, restart)
		}
		if wait != "" {
			waiting = append(waiting, wait)
			r.warn(fmt.Sprintf("certificate %s: the rotation waits for %s%s",
				certificate.Name, wait, r.deadline(i, certificate)))
		}
		if h.polled {
			r.wakeAt(r.now.Add(pollHandout))
		}
	}
	return waiting
}

// deadline ends the warning of a wait during which istiod's intermediate cannot be renewed.
func (r *Round) deadline(i *issuer, certificate *release.Certificate) string {
	pair := r.secrets[certificate.Secret].pair
	if pair == nil || i.Stage != v1alpha1.StageTrusting || i.Active.Outlasts(pair, r.now) {
		return ""
	}
	return ". The old root cannot renew the intermediate, which expires at " +
		pair.Chain[0].NotAfter.UTC().Format(time.RFC3339)
}

// retire ends a rotation, and remembers the old roots for as long as an istiod hands them out.
func (r *Round) retire(i *issuer) {
	if slices.ContainsFunc(i.certificates, func(c *release.Certificate) bool { return r.handoutOf(i, c) != nil }) {
		i.Dropped = pki.Union(i.Dropped, i.Retired)
	}
	i.Settle()
}
