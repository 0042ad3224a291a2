package pki

import (
	"maps"
	"time"
)

// Inheritance is the trust in a certificate that another CA has issued, and that a server may still present. It is
// part of the stored format.
type Inheritance struct {
	Roots Certificates `json:"roots"`
	// Until is when that certificate expires.
	Until time.Time `json:"until"`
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
