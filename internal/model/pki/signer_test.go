package pki

import (
	"crypto/x509"
	"testing"

	. "github.com/onsi/gomega"
)

func TestParseSignerFindsTheChain(t *testing.T) {
	root, other := userCA("root", nil), userCA("other", nil)
	middle := userCA("middle", root)
	ca := userCA("ca", middle)
	whole := []string{"ca", "middle", "root"}
	for name, c := range map[string]struct {
		data         map[string][]byte
		chain, roots []string
	}{
		"a root":                {tlsSecret(nil, root), []string{"root"}, []string{"root"}},
		"a whole chain":         {tlsSecret(nil, ca, middle, root), whole, []string{"root"}},
		"an offline root":       {tlsSecret(pemOf(root), ca, middle), whole, []string{"root"}},
		"a chain out of order":  {tlsSecret(pemOf(root), ca, root, middle), whole, []string{"root"}},
		"further roots":         {tlsSecret(pemOf(other, root, root), ca, middle), whole, []string{"root", "other"}},
		"an intermediate alone": {tlsSecret(nil, ca), []string{"ca"}, []string{"ca"}},
		"Istio's layout": {
			map[string][]byte{"ca-cert.pem": pemOf(ca), "ca-key.pem": ca.KeyPEM, "cert-chain.pem": pemOf(ca, middle, root), "root-cert.pem": pemOf(root)},
			whole, []string{"root"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			signer, err := ParseSigner(c.data, epoch)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(names(signer.Chain)).To(Equal(c.chain))
			g.Expect(names(signer.Roots)).To(ConsistOf(c.roots))
			g.Expect(signer).To(And(HaveField("External", true), HaveField("Key", "")))
			g.Expect(names(must(issue(server, signer, epoch)).Chain)).To(
				Equal(append([]string{"web"}, c.chain[:len(c.chain)-1]...)))
		})
	}
}

func TestParseSignerRefuses(t *testing.T) {
	root := userCA("root", nil)
	rootWith := func(change func(*x509.Certificate)) map[string][]byte {
		return tlsSecret(nil, userCA("root", nil, change))
	}
	expired := userCA("old", nil, func(c *x509.Certificate) { c.NotAfter = onDay(1) })
	const (
		badKey = "has a key that is missing, unreadable or does not match its certificate"
		noCA   = "is not a CA: tls.crt may not sign certificates"
	)
	for name, c := range map[string]struct {
		data map[string][]byte
		want string
	}{
		"nothing": {nil, "holds no valid certificate (tls.crt and tls.key)"},
		"another's key": {map[string][]byte{"tls.crt": pemOf(root), "tls.key": expired.KeyPEM},
			badKey + " (tls.crt and tls.key)"},
		"no key, for Istio": {map[string][]byte{"ca-cert.pem": pemOf(root)}, badKey + " (ca-cert.pem and ca-key.pem)"},
		"a leaf":            {rootWith(func(c *x509.Certificate) { c.IsCA = false }), noCA},
		"no right to sign":  {rootWith(func(c *x509.Certificate) { c.KeyUsage = x509.KeyUsageCRLSign }), noCA},
		"a future CA":       {rootWith(func(c *x509.Certificate) { c.NotBefore = onDay(3) }), "is not valid before 2030-01-04T00:00:00Z"},
		"an expired root": {tlsSecret(pemOf(expired), userCA("ca", expired)),
			"expired at 2030-01-02T00:00:00Z (CN=old)"},
		"broken roots": {tlsSecret([]byte("text"), root), "has no valid certificate in ca.crt"},
		"a gap": {
			tlsSecret(pemOf(root), userCA("ca", userCA("middle", root))),
			"does not lead to its root: put the whole chain in tls.crt, and the root in ca.crt",
		},
	} {
		NewWithT(t).Expect(ParseSigner(c.data, onDay(2))).Error().To(MatchError(c.want), name)
	}
}

func TestIstiosLayout(t *testing.T) {
	root := userCA("root", nil)
	r := newRig(t, signedBy(userCA("middle", root), root))
	profile := Profile{CommonName: "istiod", CA: true, Duration: 365 * day, Key: server.Key}
	data := IstioLayout.Write(must(r.Issue(profile, epoch)), r.Published())
	held := map[string][]string{}
	for key, value := range data {
		held[key] = names(ParseCertificates(value))
	}
	r.Expect(held).To(Equal(map[string][]string{
		"ca-cert.pem": {"istiod"}, "cert-chain.pem": {"istiod", "middle", "root"}, "root-cert.pem": {"root"}, "ca-key.pem": nil,
	}))
	r.Expect(r.Fault(LayoutOf(data).Read(data), profile, epoch)).To(BeEmpty())
}
