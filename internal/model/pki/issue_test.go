package pki

import (
	"crypto/x509"
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestIssueFollowsTheProfile(t *testing.T) {
	r := newRig(t, ownRoot)
	pair := must(r.Issue(changed(server, func(p *Profile) {
		p.Organizations, p.Units, p.Client = []string{"org"}, []string{"unit"}, true
		p.Hosts, p.URIs, p.Emails = []string{"web.ns.svc", "192.0.2.1"}, []string{"spiffe://mesh/web"}, []string{"web@example.com"}
	}), onDay(1).Add(time.Millisecond)))
	r.Expect(pair.Chain).To(HaveLen(1), "the root is no part of the chain")
	leaf := pair.Chain[0]
	r.Expect(fmt.Sprint(leaf.Subject, leaf.DNSNames, leaf.IPAddresses, leaf.URIs, leaf.EmailAddresses)).
		To(Equal("CN=web,OU=unit,O=org [web.ns.svc] [192.0.2.1] [spiffe://mesh/web] [web@example.com]"))
	r.Expect(leaf).To(And(
		HaveField("NotBefore", time.Date(2030, 1, 1, 23, 55, 0, 0, time.UTC)), HaveField("NotAfter", time.Date(2030, 4, 2, 0, 0, 0, 0, time.UTC)),
		HaveField("IsCA", false), HaveField("KeyUsage", x509.KeyUsageDigitalSignature),
		HaveField("ExtKeyUsage", []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth})))
	r.Expect(leaf.Verify(x509.VerifyOptions{Roots: r.Published().pool(), DNSName: "web.ns.svc", CurrentTime: onDay(1)})).To(HaveLen(1))
}

func TestIssueBoundsALife(t *testing.T) {
	r := newRig(t, ownRoot)
	r.Expect(must(r.Issue(server, onDay(890))).Chain[0].NotAfter).To(Equal(onDay(900)), "it ends with its signer")
	short := must(r.Issue(changed(server, func(p *Profile) { p.Duration = 200 * time.Second }), onDay(1)))
	r.Expect(short.Chain[0].NotBefore).To(Equal(onDay(1).Add(-2 * time.Second)))
}

func TestKeys(t *testing.T) {
	for spec, header := range map[KeySpec]string{
		{Algorithm: ECDSA}: "EC PRIVATE KEY", {Algorithm: ECDSA, Size: 384, PKCS8: true}: "PRIVATE KEY",
		{Algorithm: RSA}: "RSA PRIVATE KEY", {Algorithm: Ed25519}: "PRIVATE KEY",
	} {
		t.Run(fmt.Sprint(spec), func(t *testing.T) {
			r, profile := newRig(t, ownRoot), changed(server, func(p *Profile) { p.Key = spec })
			pair := must(r.Issue(profile, epoch))
			r.Expect(string(pair.KeyPEM)).To(HavePrefix("-----BEGIN " + header + "-----"))
			r.Expect(pair.Chain[0].PublicKeyAlgorithm.String()).To(BeEquivalentTo(spec.Algorithm))
			r.Expect(r.Fault(TLSLayout.Read(TLSLayout.Write(pair, r.Published())), profile, epoch)).To(BeEmpty())
		})
	}
	for _, spec := range []KeySpec{{Algorithm: RSA, Size: 1024}, {Algorithm: RSA, Size: 16384}, {Algorithm: ECDSA, Size: 224}, {Algorithm: "DSA"}} {
		NewWithT(t).Expect(spec.Validate()).To(MatchError(HavePrefix("there is no")), "%v", spec)
	}
	NewWithT(t).Expect(KeyFor(RSA, true)).To(Equal(KeySpec{Algorithm: RSA, Size: 3072}))
}

func TestIssueRespectsTheCAsConstraints(t *testing.T) {
	r := newRig(t, signedBy(userCA("root", nil, func(c *x509.Certificate) { c.PermittedDNSDomains, c.MaxPathLenZero = []string{"svc"}, true })))
	_, err := r.Issue(changed(server, func(p *Profile) { p.Hosts = []string{"example.com"} }), epoch)
	r.Expect(err).To(MatchError("the CA's constraints do not allow this certificate's names"))
	_, err = r.Issue(changed(server, func(p *Profile) { p.CA = true }), epoch)
	r.Expect(err).To(MatchError("the CA's path length allows no further CA below it"))
}

func TestCovers(t *testing.T) {
	profile := Profile{CommonName: "common", Hosts: []string{"*.example.com", "2001:db8::1"}}
	for host, want := range map[string]bool{"a.example.com": true, "2001:db8::1": true, "a.b.example.com": false, "common": false} {
		NewWithT(t).Expect(profile.Covers(host)).To(Equal(want), host)
	}
}

func TestFaultOfAChangedProfile(t *testing.T) {
	r := newRig(t, ownRoot)
	for name, c := range map[string]struct {
		change func(*Profile)
		want   string
	}{
		"a further name":    {func(p *Profile) { p.Hosts = []string{"web.ns.svc", "web"} }, "has other names or uses"},
		"an address":        {func(p *Profile) { p.Hosts = []string{"web.ns.svc", "192.0.2.1"} }, "has other names or uses"},
		"a further use":     {func(p *Profile) { p.Client = true }, "has other names or uses"},
		"another algorithm": {func(p *Profile) { p.Key.Algorithm = RSA }, "has another kind of key"},
		"another size":      {func(p *Profile) { p.Key.Size = 384 }, "has another kind of key"},
		"another encoding":  {func(p *Profile) { p.Key.PKCS8 = true }, "has another kind of key"},
		"the default size":  {func(p *Profile) { p.Key.Size = 256 }, ""},
		"a shorter life":    {func(p *Profile) { p.Duration = 30 * day }, "has another duration"},
		"a longer life":     {func(p *Profile) { p.Duration = 120 * day }, "has another duration"},
		"an early renewal":  {func(p *Profile) { p.RenewBefore = 89 * day }, "is due for renewal"},
		"a renewal at once": {func(p *Profile) { p.RenewBefore = 90 * day }, ""},
	} {
		r.Expect(r.Fault(r.pair, changed(server, c.change), onDay(1))).To(Equal(c.want), name)
	}
}

func TestFaultOverTime(t *testing.T) {
	r := newRig(t, ownRoot)
	due := onDay(60).Add(-100 * time.Second)
	r.Expect(r.RenewalOf(r.pair, server, epoch)).To(Equal(due))
	for now, want := range map[time.Time]string{
		due.Add(-time.Second): "", due: "is due for renewal", onDay(90): "has expired",
		onDay(900): "", // Nobody can sign.
	} {
		r.Expect(r.Fault(r.pair, server, now)).To(Equal(want), "%s", now)
	}
	last := must(r.Issue(server, onDay(870)))
	r.Expect(r.Fault(last, server, onDay(899))).To(BeEmpty(), "a new one would last no longer")
}

func TestFaultOfAStrangeCertificate(t *testing.T) {
	r := newRig(t, ownRoot)
	r.Expect(r.Fault(nil, server, epoch)).To(Equal("is missing or damaged"))
	r.Expect(r.Fault(newRig(t, ownRoot).pair, server, epoch)).To(Equal("is not from this CA"))
}
