package pki

import (
	"bytes"
	"cmp"
	"crypto/x509"
	"slices"
	"time"
)

// A running istiod compares the roots in its Secret with those that it has, byte for byte. If they differ, it ignores
// the whole Secret, a renewed intermediate included, unless ISTIO_MULTIROOT_MESH is set and one text contains the
// other.

// Lag is how the roots that istiod hands out differ from an authority's.
type Lag int

// The kinds of lag.
const (
	// InStep means that they do not differ.
	InStep Lag = iota
	// OtherRoot means that istiod has never taken a CA of this authority.
	OtherRoot
	// LacksRoot means that istiod lacks the root that signs, or that is to sign next.
	LacksRoot
	// KeepsRoot means that istiod has a root that the authority has dropped.
	KeepsRoot
)

// LagOf judges the roots that istiod hands out.
func (a *Authority) LagOf(taken Certificates) Lag {
	heading := cmp.Or(a.Next, a.Active)
	switch {
	case len(taken) > 0 && !taken.Overlaps(Union(a.Active.Roots, a.Retired, a.Dropped)):
		return OtherRoot
	case len(Union(heading.Roots, a.granted()).without(taken)) > 0:
		return LacksRoot
	case slices.ContainsFunc(a.Dropped.without(a.Published()), taken.Has):
		return KeepsRoot
	}
	return InStep
}

// Overlaps reports whether two sets have a root in common. A root that was signed again with its key is the same root.
func (c Certificates) Overlaps(others Certificates) bool {
	return slices.ContainsFunc(c, func(a *x509.Certificate) bool {
		return slices.ContainsFunc(others, func(b *x509.Certificate) bool {
			return bytes.Equal(a.RawSubjectPublicKeyInfo, b.RawSubjectPublicKeyInfo)
		})
	})
}

// mountLag is twice as long as a kubelet takes to update a mounted Secret.
const mountLag = 3 * time.Minute

// HoldRoots gives istiod time to take up an intermediate that is about to be written. A write that is tried again
// moves the end only now and then, as the authority is stored each time that it does.
func (a *Authority) HoldRoots(profile Profile, now time.Time) {
	hold := min(mountLag, profile.Duration/6)
	if (a.HeldUntil.Sub(now) - hold).Abs() > hold/2 {
		a.HeldUntil = now.Add(hold)
	}
}

// RootsForIstiod returns the text to put beside an intermediate. That is the published roots, for istiod to take when
// it can or restarts. During a hold it is the text that istiod has, provided that those roots are the authority's.
func (a *Authority) RootsForIstiod(taken []byte, intermediate *Pair, now time.Time) []byte {
	roots := ParseCertificates(taken)
	foreign := roots.without(Union(a.Published(), a.Dropped))
	if now.Before(a.HeldUntil) && intermediate.Chain.Under(roots) && len(foreign) == 0 {
		return taken
	}
	return a.Published().PEM()
}
