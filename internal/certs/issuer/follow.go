package issuer

import (
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/pki"
)

// recheckCA paces the look at a CA that may only be not valid yet.
const recheckCA = 30 * time.Second

// ReadSecret returns the data of a Secret that nothing watches, or nil if there is none.
type ReadSecret func(manifest.ID) (map[string][]byte, error)

// Follow finds or makes the issuer's authority, starts a rotation if one is called for, and enters the result in
// stored, which holds the authorities by key. read is asked only for the CA that a mesh may have of its own.
func (i *Issuer) Follow(stored map[string]*pki.Authority, seen Sighting, read ReadSecret) (look Look, err error) {
	if i.fleet != nil {
		look, err = i.followFleet(stored, read)
	} else {
		err = i.followPolicy(stored, seen, read)
	}
	if err == nil && i.Authority != nil {
		i.inherit()
		i.holdRoots()
	}
	return look, err
}

func (i *Issuer) followPolicy(stored map[string]*pki.Authority, seen Sighting, read ReadSecret) error {
	if i.Policy.External {
		i.readCA()
	}
	i.Authority = stored[i.Key]
	if i.Authority == nil {
		i.Authority = i.recoverRoots()
	} else {
		i.Leave()
		i.passOldCASecret()
	}
	if i.yieldsToMesh() {
		i.Authority = nil
	}
	conflict, err := i.guardMesh(read)
	if conflict || err != nil {
		i.Authority = nil
		return err
	}
	if i.Authority == nil {
		i.Authority, err = pki.New(i.Policy, i.in.Now)
	} else {
		// A doubt means that Switching has had its overlap, and the old root still cannot be dropped.
		err = i.Authority.Follow(i.Policy, seen.Doubt != "", i.in.Now)
	}
	switch {
	case errors.Is(err, pki.ErrNotRequested):
		i.found.block(i.rootWouldChange())
	case err != nil:
		return fmt.Errorf("making a root: %w", err)
	case i.Authority != nil:
		stored[i.Key] = i.Authority
	}
	return nil
}

// readCA reads the user's CA. While it is unusable, the certificates and caBundles that exist stay as they are.
func (i *Issuer) readCA() {
	i.Lacks = "waits for its CA in " + i.source.String()
	invalid := func(problem string) *fault.Fault {
		return fault.Blockedf(v1alpha1.ReasonAuthorityInvalid, "the CA in %s %s", i.source, problem)
	}
	data, readable := i.CAs[i.source]
	brought := i.in.Plan.Steps[i.source] != nil
	switch {
	case !readable:
		i.found.block(invalid("is part of the operator's state, which no bundle may read: name another Secret"))
		return
	case data == nil && brought:
		return
	case data == nil: // The rollout goes on, as it may be what makes the Secret.
		i.found.stall(invalid("does not exist: create it, or correct its name"))
		return
	}
	var err error
	if i.Policy.CA, err = pki.ParseSigner(data, i.in.Now); err == nil {
		i.found.WakeAt(i.Policy.CA.NotAfter().Add(time.Second))
		return
	}
	unusable := invalid(err.Error() + "; put a valid CA there. Existing certificates stay until then")
	if brought { // Only a rollout can fix it.
		i.found.stall(unusable)
	} else {
		i.found.block(unusable)
	}
	i.found.WakeAt(i.in.Now.Add(recheckCA))
}

// recoverRoots returns what the bundle's Secrets still publish of an authority that is not stored, or nil.
func (i *Issuer) recoverRoots() *pki.Authority {
	var roots pki.Certificates
	for _, c := range i.Certificates {
		if s := c.Live; s.Ours && s.Pair != nil {
			if published := pki.ParseCertificates(s.Data[c.Layout().Roots]); s.Pair.Chain.Under(published) {
				roots = append(roots, published...)
			}
		}
	}
	if roots == nil {
		return nil
	}
	return pki.Recovered(roots, lastRotation(i.in.Bundle))
}

// lastRotation takes an annotation for served if nothing is known: it may be years old, and come from a backup.
func lastRotation(bundle *v1alpha1.PlatformBundle) string {
	if status := bundle.Status.Authority; status != nil {
		return status.LastHandledRotation
	}
	return bundle.Annotations[v1alpha1.RotateCAAnnotation]
}

// passOldCASecret brings forward an authority that was restored from a backup which is older than a rotation. It would
// sign again with a root that no client trusts any more. The status tells which root signs, by its expiry: an issued
// Secret alone could have been forged.
func (i *Issuer) passOldCASecret() {
	status := i.in.Bundle.Status.Authority
	if i.Key != "" || i.Policy.External || status == nil || status.ExpiresAt.Time.Equal(i.Active.NotAfter()) {
		return
	}
	signs := func(root *x509.Certificate) bool { return status.ExpiresAt.Time.Equal(root.NotAfter) }
	live := i.recoverRoots()
	switch {
	case live == nil:
	case i.Next != nil && slices.ContainsFunc(i.Next.Roots, signs):
		i.Switch(i.in.Now)
	case slices.ContainsFunc(live.Active.Roots, signs) && !slices.ContainsFunc(i.Published(), signs):
		i.Authority = live // Its key is lost.
	}
}

// inherit has callers go on trusting the certificates that an issuer takes over from cert-manager, until those expire:
// nothing tells when a server has reloaded.
func (i *Issuer) inherit() {
	for _, c := range i.Certificates {
		s, key := c.Live, keyOf(c.Secret)
		first := c.WithCertManager && s.Pair != nil && i.Inherited[key].Roots == nil
		if first || c.keepsPair(i.in.Now) {
			i.Inherit(key, s.Pair, pki.ParseCertificates(s.Data[pki.TLSLayout.Roots]))
		}
	}
	i.ExpireInherited(i.in.Now)
	for _, inherited := range i.Inherited {
		i.found.WakeAt(inherited.Until.Add(time.Millisecond))
	}
}
