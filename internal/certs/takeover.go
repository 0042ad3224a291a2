package certs

import (
	"slices"
	"time"

	"github.com/platformbundle/operator/internal/model/pki"
	"github.com/platformbundle/operator/internal/model/release"
)

// certManagerHolds reports whether cert-manager still keeps a certificate's Secret, for a Certificate that waits to be
// pruned.
func (r *Round) certManagerHolds(certificate *release.Certificate) bool {
	s := r.secrets[certificate.Secret]
	return s != nil && s.summary != nil &&
		r.plan.TakesFromCertManager(certificate.Secret, s.summary.IssuedFor, r.record.Holds)
}

// keepsPair reports whether cert-manager's certificate stays for now. It would put its own straight back, and the
// callers have yet to trust the bundle's CA.
func (r *Round) keepsPair(certificate *release.Certificate) bool {
	pair := r.secrets[certificate.Secret].pair
	uncovered := func(host string) bool { return pair.Chain[0].VerifyHostname(host) != nil }
	return r.certManagerHolds(certificate) && pair != nil && r.now.Before(pair.Chain[0].NotAfter) &&
		!slices.ContainsFunc(certificate.Profile.Hosts, uncovered)
}

// inherit has callers go on trusting the certificates that an issuer takes over from cert-manager, until those expire:
// nothing tells when a server has reloaded.
func (r *Round) inherit(i *issuer) {
	for _, certificate := range i.certificates {
		s, key := r.secrets[certificate.Secret], keyOf(certificate.Secret)
		first := r.certManagerHolds(certificate) && s.pair != nil && i.Inherited[key].Roots == nil
		if first || r.keepsPair(certificate) {
			i.Inherit(key, s.pair, pki.ParseCertificates(s.data[pki.TLSLayout.Roots]))
		}
	}
	i.ExpireInherited(r.now)
	for _, inherited := range i.Inherited {
		r.wakeAt(inherited.Until.Add(time.Millisecond))
	}
}
