package keep

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"slices"
	"time"

	"github.com/platformbundle/operator/internal/build/render/random"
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
