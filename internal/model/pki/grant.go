package pki

import (
	"encoding/json"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
)

const (
	termsKey    = "fleet.json"
	outgoingKey = "outgoing.crt"
)

// Terms is where a fleet's CA stands. Hubs and members of different versions exchange it.
type Terms struct {
	// ID identifies the CA through its rotations, and Step counts its changes.
	ID   string `json:"id"`
	Step int64  `json:"step"`
	// Rotation is the stage of the fleet's root, and Move that of the members which come with a root of their own.
	Rotation v1alpha1.Stage `json:"rotation"`
	Move     v1alpha1.Stage `json:"move"`
}

// Stage returns the stage that users are shown.
func (t Terms) Stage() v1alpha1.Stage {
	if t.Rotation != stable {
		return t.Rotation
	}
	return t.Move
}

// Before reports whether these terms are an earlier step of the same CA.
func (t Terms) Before(other Terms) bool { return t.ID == other.ID && t.Step < other.Step }

// Grant is what a hub gives one member.
type Grant struct {
	Terms
	// Roots are those that the member must publish.
	Roots Certificates
	// Outgoing are the roots that members are leaving in a move. Only a member that is new to it publishes them.
	Outgoing Certificates
	// Pair is the member's intermediate. It is nil while the hub has no key that all members trust.
	Pair *Pair
}

// ParseGrant returns nil for a Secret that is missing or damaged. An intermediate that is damaged is left out.
func ParseGrant(data map[string][]byte) *Grant {
	g := &Grant{Roots: Union(ParseCertificates(data[TLSLayout.Roots])), Pair: TLSLayout.Read(data)}
	if json.Unmarshal(data[termsKey], &g.Terms) != nil || g.ID == "" || len(g.Roots) == 0 {
		return nil
	}
	g.Outgoing = ParseCertificates(data[outgoingKey])
	return g
}

// Data returns the keys of the grant's Secret.
func (g *Grant) Data() map[string][]byte {
	data := map[string][]byte{TLSLayout.Roots: g.Roots.PEM()}
	if g.Pair != nil {
		data = TLSLayout.Write(g.Pair, g.Roots)
	}
	if len(g.Outgoing) > 0 {
		data[outgoingKey] = g.Outgoing.PEM()
	}
	data[termsKey], _ = json.Marshal(g.Terms) // Strings and numbers always encode.
	return data
}

// Signer returns the intermediate as a CA, or nil unless it is valid now.
func (g *Grant) Signer(now time.Time) *Signer {
	if g.Pair == nil || !g.Pair.Chain[0].IsCA {
		return nil
	}
	path := g.Pair.Chain.verify(g.Roots, now)
	if path == nil {
		return nil
	}
	return &Signer{Chain: path, Roots: path[len(path)-1:], Key: string(g.Pair.KeyPEM), private: g.Pair.private}
}

// HasKey reports whether the signers that are not the user's have their keys.
func (a *Authority) HasKey() bool {
	for _, s := range []*Signer{a.Active, a.Next} {
		if s.unlock(); s != nil && !s.External && s.private == nil {
			return false
		}
	}
	return true
}

// TrustedSigner returns who can sign now and is trusted by every client, or nil.
func (a *Authority) TrustedSigner(now time.Time) *Signer {
	if signer, trusted := a.signer(now); trusted {
		return signer
	}
	return nil
}

// Life returns that of the certificate that signs.
func (s *Signer) Life() time.Duration { return life(s.Chain[0]) }

// Allows reports whether the path lengths of a chain leave room for so many levels of CAs below it.
func (s *Signer) Allows(levels int) bool {
	for depth, ca := range s.Chain {
		if limited := ca.MaxPathLen > 0 || ca.MaxPathLenZero; limited && ca.MaxPathLen < depth+levels {
			return false
		}
	}
	return true
}
