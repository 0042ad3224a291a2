package pki

import (
	"crypto/rsa"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
)

// Membership is an authority's part in a fleet. It is part of the stored format.
//
// A member has no rotation of its own. Its intermediate is Active, and is stored with its key, so that it outlasts the
// hub and the hub's Secret. While a root of the member's own still signs, the intermediate is Next. Retired holds the
// roots that the member publishes and the fleet does not.
type Membership struct {
	// Terms and Roots are those of the last grant.
	Terms
	Roots Certificates `json:"roots"`
	// Own means that Active is not the fleet's, and Prepared that the hub was told that its clients trust the fleet.
	Own      bool `json:"own,omitempty"`
	Prepared bool `json:"prepared,omitempty"`
	// New means that it got its first CA during the move that is under way.
	New bool `json:"new,omitempty"`
}

func (a *Authority) granted() Certificates {
	if a.Fleet == nil {
		return nil
	}
	return a.Fleet.Roots
}

// NewMember returns the authority of a member that had none, or nil if the grant has no usable intermediate.
func NewMember(g *Grant, now time.Time) *Authority {
	signer := g.Signer(now)
	if signer == nil {
		return nil
	}
	return &Authority{Stage: stable, Active: signer, Fleet: &Membership{Terms: g.Terms, Roots: g.Roots, New: true}}
}

// Heeds returns a grant, or nil for one from a backup, which would take the member back to roots that others have left.
func (a *Authority) Heeds(g *Grant) *Grant {
	if g != nil && a.Fleet != nil && g.Before(a.Fleet.Terms) {
		return nil
	}
	return g
}

// Obey takes up a grant, which is nil while there is none. own is the user's CA that the bundle names, or nil.
func (a *Authority) Obey(g *Grant, own *Signer, now time.Time) {
	if a.Active.External {
		a.Active = Policy{CA: own}.refresh(a.Active)
	}
	a.Active.unlock()
	a.Next.unlock()
	if g == nil {
		return
	}
	before, signer := a.Published(), g.Signer(now)
	// A member that was out of the fleet during a rotation comes back as a stranger does.
	if a.Fleet == nil || a.Fleet.ID != g.ID || !a.Fleet.Own && signer != nil && !signer.Chain.Under(before) {
		a.Fleet, a.Retired = &Membership{Own: true}, before.without(g.Roots)
	}
	m := a.Fleet
	m.Terms, m.Roots = g.Terms, g.Roots
	a.Stage, a.Next, a.Since = stable, nil, time.Time{}
	switch {
	case signer == nil:
	case !m.Own, a.Active.under(signer.Roots), m.Prepared && m.Move == switching, !now.Before(a.Active.NotAfter()):
		if m.Own {
			a.Retired = Union(a.Retired, a.Active.Roots).without(g.Roots)
		}
		a.Active, m.Own, m.Prepared = signer, false, false
	default:
		a.Stage, a.Next = trusting, signer
	}
	if !m.Own && m.Move == stable {
		a.Retired, m.New = nil, false
	} else if m.New {
		a.Retired = Union(a.Retired, g.Outgoing).without(g.Roots)
	}
	a.Dropped = Union(a.Dropped, before.without(a.Published()))
}

func (s *Signer) under(roots Certificates) bool {
	if len(s.Chain) == 0 {
		return len(s.Roots.without(roots)) == 0
	}
	return s.Chain.Under(roots)
}

// Report returns what a member tells its hub. done says that all its certificates and clients are up to date.
func (a *Authority) Report(done bool) *v1alpha1.FleetTrust {
	m := a.Fleet
	if m == nil {
		return nil
	}
	trust := &v1alpha1.FleetTrust{ID: m.ID, Step: m.Step, Done: done}
	if m.Own {
		trust.OwnRoot, trust.OwnRootPEM = v1alpha1.OwnRootSigning, string(a.Active.Roots.PEM())
	} else if len(a.Retired) > 0 {
		trust.OwnRoot = v1alpha1.OwnRootPublished
	}
	return trust
}

// Prepare notes that all of a member's clients have the roots of its grant.
func (m *Membership) Prepare() { m.Prepared = m.Own && (m.Prepared || m.Move == trusting) }

// Leave makes what a member signs with its own CA, and goes on publishing every root.
func (a *Authority) Leave() {
	if a.Fleet != nil {
		a.Retired = a.Published().without(a.Active.Roots)
		a.Stage, a.Next, a.Fleet = stable, nil, nil
	}
}

// KeepTrusting has the clients of one Secret trust roots until a time, whatever the fleet publishes.
func (a *Authority) KeepTrusting(secret string, roots Certificates, until time.Time) {
	kept := a.Inherited[secret]
	kept.Roots = Union(kept.Roots, roots)
	if until.After(kept.Until) {
		kept.Until = until
	}
	if a.Inherited == nil {
		a.Inherited = map[string]Inheritance{}
	}
	a.Inherited[secret] = kept
}

// KeepsDroppedRoot reports whether the clients of some Secret trust a root that is published no more.
func (a *Authority) KeepsDroppedRoot() bool { return len(a.Outgoing().without(a.Published())) > 0 }

// Algorithm returns that of the key that signs, as far as the operator makes such keys.
func (s *Signer) Algorithm() Algorithm {
	if len(s.Chain) > 0 {
		if _, is := s.Chain[0].PublicKey.(*rsa.PublicKey); is {
			return RSA
		}
	}
	return ECDSA
}
