package pki

import (
	"crypto/x509"
	"maps"
	"slices"
	"time"
)

// Inheritance is the trust in a certificate that another CA has issued, and that a server may still present. It is
// part of the stored format.
type Inheritance struct {
	Roots Certificates `json:"roots"`
	// Until is when that certificate expires.
	Until time.Time `json:"until"`
	// Since is when a caBundle was taken over. It is zero for a Secret.
	Since time.Time `json:"since,omitzero"`
}

// Inherit has the clients of one Secret go on trusting the pair in it, which came with roots.
func (a *Authority) Inherit(secret string, pair *Pair, roots Certificates) {
	if pair.Chain.Under(a.Published()) {
		return
	}
	if !pair.Chain.Under(roots) {
		roots = pair.Chain[len(pair.Chain)-1:]
	}
	a.KeepTrusting(secret, roots, pair.Chain[0].NotAfter)
}

// InheritCABundle has one caBundle keep those of its roots that a Secret's clients are not given anyway. Its server's
// certificate is unknown, and is taken to last as long as those that replace it.
func (a *Authority) InheritCABundle(field, secret string, roots Certificates, now time.Time, life time.Duration) {
	known, roots := a.Inherited[field], Union(roots).without(a.RootsOf(secret))
	if slices.EqualFunc(known.Roots, roots, (*x509.Certificate).Equal) {
		return
	}
	if len(roots) == 0 {
		delete(a.Inherited, field)
		return
	}
	if a.Inherited == nil {
		a.Inherited = map[string]Inheritance{}
	}
	a.Inherited[field] = Inheritance{Roots: roots, Until: now.Add(life), Since: now}
}

// LastTakeover returns the latest Since, or zero if no caBundle has kept a root.
func (a *Authority) LastTakeover() (last time.Time) {
	for _, inherited := range a.Inherited {
		if inherited.Since.After(last) {
			last = inherited.Since
		}
	}
	return last
}

// EndTakeovers drops the roots that caBundles have kept.
func (a *Authority) EndTakeovers() {
	maps.DeleteFunc(a.Inherited, func(_ string, inherited Inheritance) bool { return !inherited.Since.IsZero() })
}

// RootsOf returns the roots that the clients of one Secret must trust now.
func (a *Authority) RootsOf(secret string) Certificates {
	return Union(a.Published(), a.Inherited[secret].Roots)
}

// Outgoing returns the roots that the end of a rotation drops.
func (a *Authority) Outgoing() Certificates {
	roots := a.Retired
	for _, inherited := range a.Inherited {
		roots = Union(roots, inherited.Roots)
	}
	return roots
}

// ExpireInherited ends the trust in certificates that have expired.
func (a *Authority) ExpireInherited(now time.Time) {
	maps.DeleteFunc(a.Inherited, func(_ string, inherited Inheritance) bool { return now.After(inherited.Until) })
}
