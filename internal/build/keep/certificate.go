package keep

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"slices"
	"time"

	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/build/render/random"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// certificatesHold reports whether old certificates and keys can stand in for all those in a render's output. old has
// an entry, which may be empty, for each value that is in the output.
func certificatesHold(values []random.Value, old map[int]string, now time.Time) bool {
	type renewal struct{ was, is *x509.Certificate }
	var renewals []renewal
	for index, text := range old {
		value := values[index]
		switch {
		case !isCertificate(value):
		case text == "":
			return false
		case value.Kind == random.Certificate:
			r := renewal{was: parseCertificate(text), is: parseCertificate(value.Text)}
			if r.was == nil || r.is == nil || !sameProfile(r.was, r.is) || !isYoung(r.was, now) {
				return false
			}
			renewals = append(renewals, r)
		case old[index-1] != "" && !isPair(old[index-1], text): // A key comes right after its certificate.
			return false
		}
	}
	for _, leaf := range renewals {
		for _, ca := range renewals {
			if leaf.is.CheckSignatureFrom(ca.is) == nil && leaf.was.CheckSignatureFrom(ca.was) != nil {
				return false
			}
		}
	}
	return true
}

func parseCertificate(text string) *x509.Certificate {
	block, _ := pem.Decode([]byte(text))
	if block == nil {
		return nil
	}
	certificate, _ := x509.ParseCertificate(block.Bytes) // It is nil after an error.
	return certificate
}

func isPair(certificate, key string) bool {
	_, err := tls.X509KeyPair([]byte(certificate), []byte(key))
	return err == nil
}

func sameProfile(a, b *x509.Certificate) bool {
	return a.Subject.String() == b.Subject.String() && a.Issuer.String() == b.Issuer.String() && a.IsCA == b.IsCA &&
		slices.Equal(a.DNSNames, b.DNSNames) && slices.EqualFunc(a.IPAddresses, b.IPAddresses, net.IP.Equal) &&
		(lifetime(a)-lifetime(b)).Abs() < time.Minute
}

func lifetime(c *x509.Certificate) time.Duration { return c.NotAfter.Sub(c.NotBefore) }

// isYoung reports whether a third of a certificate's life is left.
func isYoung(c *x509.Certificate, now time.Time) bool { return c.NotAfter.Sub(now) > lifetime(c)/3 }

// frozenObjects returns the hooks that the install has made, and that this render will not replace.
func (j *job) frozenObjects() map[manifest.ID]bool {
	frozen := map[manifest.ID]bool{}
	for _, document := range j.Documents {
		hook := render.HookOf(document.Fields)
		if hook == nil || !j.upgrades {
			continue
		}
		runsAt := func(action string) bool {
			return slices.Contains(hook.Events, "pre-"+action) || slices.Contains(hook.Events, "post-"+action)
		}
		if runsAt("install") && !runsAt("upgrade") {
			frozen[j.Identify(document)] = true
		}
	}
	return frozen
}

// frozenCertificates returns the certificates and keys that must stay, however old they are: those in frozen objects,
// their issuers, and what else these have signed and cannot sign again as their key is in no object.
func frozenCertificates(c choice, old map[int]string) map[int]bool {
	var pairs []int // A key comes right after its certificate.
	staying := map[int]bool{}
	for index, value := range c.values {
		if value.Kind == random.Certificate && old[index]+old[index+1] != "" {
			pairs = append(pairs, index)
			staying[index] = c.frozen[index] || c.frozen[index+1]
		}
	}
	signs := func(issuer, subject int) bool {
		ca, leaf := parseCertificate(c.values[issuer].Text), parseCertificate(c.values[subject].Text)
		return ca != nil && leaf != nil && leaf.CheckSignatureFrom(ca) == nil
	}
	for _, index := range slices.Backward(pairs) {
		isSigned := func(subject int) bool { return staying[subject] && signs(index, subject) }
		staying[index] = staying[index] || slices.ContainsFunc(pairs, isSigned)
	}
	for index, value := range c.values {
		isKeyless := func(issuer int) bool { return staying[issuer] && old[issuer+1] == "" && signs(issuer, index) }
		if value.Kind == random.Certificate && (staying[index] || slices.ContainsFunc(pairs, isKeyless)) {
			staying[index], staying[index+1] = true, true
		}
	}
	return staying
}
