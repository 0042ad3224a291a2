package issuer

import (
	"slices"
	"time"

	"github.com/platformbundle/operator/internal/model/pki"
	"github.com/platformbundle/operator/internal/model/release"
)

// Certificate is one that a bundle asks for, with what was last seen of it.
type Certificate struct {
	*release.Certificate
	Live *Secret
	// Handout is nil unless the certificate is a mesh's CA, and istiod's ConfigMap is beside it.
	Handout *Handout
	// Applied means that the bundle's last write gave the Secret a certificate, and Untouched that it is still so.
	Applied, Untouched bool
	// WithCertManager means that cert-manager still keeps the Secret, for a Certificate that waits to be pruned.
	WithCertManager bool
	// Calls lists the caBundles that the certificate answers.
	Calls []Call
	// CallerLags means that one of them has yet to get the bundle's CA.
	CallerLags bool
}

// Secret is a certificate's only store. It serves for as long as it does not change in the cluster.
type Secret struct {
	// Data is nil if there is no such Secret.
	Data map[string][]byte
	// Ours means that the operator has written it.
	Ours bool
	// Pair is the certificate in Data, and pending one that has been issued to replace it.
	Pair, pending *pki.Pair
	// trustedSince is when all callers were first seen with the bundle's CA, while Pair was another's.
	trustedSince time.Time
}

// Roots returns those that the certificate's clients must trust now.
func (c *Certificate) Roots(a *pki.Authority) pki.Certificates { return a.RootsOf(keyOf(c.Secret)) }

// IsUnder reports whether the Secret holds a certificate that leads to a published root.
func (c *Certificate) IsUnder(a *pki.Authority) bool {
	return c.Live.Pair != nil && c.Live.Pair.Chain.Under(a.Published())
}

// profile fills in the kind of key where a certificate leaves it to the authority.
func (c *Certificate) profile(algorithm pki.Algorithm) pki.Profile {
	profile := c.Profile
	if profile.Key.Algorithm == "" {
		profile.Key = pki.KeyFor(algorithm, profile.CA)
	}
	return profile
}

// keepsPair reports whether cert-manager's certificate stays for now. It would put its own straight back, and the
// callers have yet to trust the bundle's CA.
func (c *Certificate) keepsPair(now time.Time) bool {
	pair := c.Live.Pair
	uncovered := func(host string) bool { return pair.Chain[0].VerifyHostname(host) != nil }
	return c.WithCertManager && pair != nil && now.Before(pair.Chain[0].NotAfter) &&
		!slices.ContainsFunc(c.Profile.Hosts, uncovered)
}
