package pki

import (
	"bytes"
	"cmp"
	"crypto/x509"
	"encoding/pem"
	"slices"
	"time"

	"k8s.io/client-go/util/cert"
)

// Certificates is a chain, leaf first, or a set of roots. It is stored as PEM.
type Certificates []*x509.Certificate

// ParseCertificates returns nothing for text that holds no certificate, or a broken one.
func ParseCertificates(text []byte) Certificates {
	parsed, err := cert.ParseCertsPEM(text)
	if err != nil {
		return nil
	}
	return parsed
}

// PEM encodes the certificates.
func (c Certificates) PEM() []byte {
	var text []byte
	for _, certificate := range c {
		text = append(text, pem.EncodeToMemory(&pem.Block{Type: cert.CertificateBlockType, Bytes: certificate.Raw})...)
	}
	return text
}

// MarshalText implements encoding.TextMarshaler.
func (c Certificates) MarshalText() ([]byte, error) { return c.PEM(), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (c *Certificates) UnmarshalText(text []byte) (err error) {
	if len(text) > 0 {
		*c, err = cert.ParseCertsPEM(text)
	}
	return err
}

// Has reports whether certificate is among c.
func (c Certificates) Has(certificate *x509.Certificate) bool {
	return slices.ContainsFunc(c, certificate.Equal)
}

// Union returns each certificate once, oldest first, so that a set has one encoding.
func Union(sets ...Certificates) Certificates {
	all := slices.Concat(sets...)
	slices.SortFunc(all, func(a, b *x509.Certificate) int {
		return cmp.Or(a.NotBefore.Compare(b.NotBefore), bytes.Compare(a.Raw, b.Raw))
	})
	return slices.CompactFunc(all, (*x509.Certificate).Equal)
}

func (c Certificates) without(others Certificates) Certificates {
	return slices.DeleteFunc(slices.Clone(c), others.Has)
}

// Under reports whether a chain leads to one of roots, or did before it expired.
func (c Certificates) Under(roots Certificates) bool {
	return len(c) > 0 && c.verify(roots, c[0].NotAfter) != nil
}

// verify returns the path from a chain's first certificate to one of roots, or nil.
func (c Certificates) verify(roots Certificates, at time.Time) Certificates {
	paths, err := c[0].Verify(x509.VerifyOptions{
		Roots: roots.pool(), Intermediates: c[1:].pool(), CurrentTime: at,
		KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageAny},
	})
	if err != nil {
		return nil
	}
	return paths[0]
}

func (c Certificates) pool() *x509.CertPool {
	pool := x509.NewCertPool()
	for _, certificate := range c {
		pool.AddCert(certificate)
	}
	return pool
}

// twoThirds returns the point at which a third of a certificate's life is left.
func twoThirds(certificate *x509.Certificate) time.Time {
	return certificate.NotAfter.Add(-life(certificate) / 3)
}

func life(certificate *x509.Certificate) time.Duration {
	return certificate.NotAfter.Sub(certificate.NotBefore)
}
