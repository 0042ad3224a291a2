package pki

import (
	"bytes"
	"crypto/x509"
	"fmt"
	"net"
	"slices"
	"time"
)

// examined is a certificate in use, beside what it should be.
type examined struct {
	*Pair
	leaf      *x509.Certificate
	profile   Profile
	want      *x509.Certificate
	authority *Authority
	now       time.Time
}

// reissueChecks are tried in order. An urgent one finds a certificate that does not work, so that any signer is better.
var reissueChecks = []struct {
	fault  string
	urgent bool
	found  func(examined) bool
}{
	{"is not from this CA", true, func(e examined) bool { return !e.Chain.Under(e.authority.Published()) }},
	{"has expired", true, func(e examined) bool { return !e.now.Before(e.leaf.NotAfter) }},
	{"has other names or uses", true, func(e examined) bool { return identity(e.leaf) != identity(e.want) }},
	{"has another kind of key", false, func(e examined) bool {
		isPKCS8 := bytes.Contains(e.KeyPEM, []byte("BEGIN "+pkcs8Type))
		return !e.profile.Key.describes(e.leaf.PublicKey) ||
			isPKCS8 != (e.profile.Key.PKCS8 || e.profile.Key.Algorithm == Ed25519)
	}},
	{"is from the old signer", false, func(e examined) bool {
		return e.authority.Stage != trusting && !e.authority.Signed(e.Pair)
	}},
	{"has another duration", false, func(e examined) bool {
		shorter := life(e.leaf) < life(e.want)
		return life(e.leaf) > life(e.want) ||
			shorter && e.authority.outlasts(e.Pair, e.now) && e.authority.Stage != trusting
	}},
	{"is due for renewal", false, func(e examined) bool {
		at := e.authority.RenewalOf(e.Pair, e.profile, e.now)
		return !at.IsZero() && !e.now.Before(at)
	}},
}

func identity(c *x509.Certificate) string {
	return fmt.Sprint(c.Subject.CommonName, slices.Sorted(slices.Values(c.Subject.Organization)),
		slices.Sorted(slices.Values(c.Subject.OrganizationalUnit)),
		slices.Sorted(slices.Values(c.DNSNames)), slices.SortedFunc(slices.Values(c.IPAddresses), compareIPs),
		c.URIs, c.EmailAddresses, c.IsCA, c.ExtKeyUsage)
}

func compareIPs(a, b net.IP) int { return bytes.Compare(a.To16(), b.To16()) }

// Fault says why a certificate should be issued again now, or returns "" if it should not, or if nobody can sign.
func (a *Authority) Fault(pair *Pair, profile Profile, now time.Time) string {
	signer, trusted := a.signer(now)
	if signer == nil {
		return ""
	}
	want, err := profile.template(now)
	if pair == nil || err != nil {
		return "is missing or damaged"
	}
	e := examined{Pair: pair, leaf: pair.Chain[0], profile: profile, want: want, authority: a, now: now}
	for _, check := range reissueChecks {
		if (check.urgent || trusted) && check.found(e) {
			return check.fault
		}
	}
	return ""
}

// Issue signs a new certificate. Fault must have asked for it.
func (a *Authority) Issue(profile Profile, now time.Time) (*Pair, error) {
	signer, _ := a.signer(now)
	return issue(profile, signer, now)
}

// Signed reports whether a certificate comes from the active signer.
func (a *Authority) Signed(pair *Pair) bool {
	chain := a.Active.Chain
	return len(chain) > 0 && pair.Chain[0].CheckSignatureFrom(chain[0]) == nil &&
		slices.EqualFunc(pair.Chain[1:], chain.without(a.Active.Roots), (*x509.Certificate).Equal)
}

// RenewalOf returns when a certificate is due. That is zero if a new one would not last longer.
func (a *Authority) RenewalOf(pair *Pair, profile Profile, now time.Time) time.Time {
	leaf := pair.Chain[0]
	switch {
	case !a.outlasts(pair, now):
		return time.Time{}
	case profile.RenewBefore > 0 && profile.RenewBefore < life(leaf)-profile.backdate()-time.Second:
		return leaf.NotAfter.Add(-profile.RenewBefore)
	}
	return twoThirds(leaf)
}

func (a *Authority) outlasts(pair *Pair, now time.Time) bool {
	signer, _ := a.signer(now)
	return signer.Outlasts(pair, now)
}
