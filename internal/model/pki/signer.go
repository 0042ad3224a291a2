package pki

import (
	"crypto"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"time"
)

// Signer is a CA. It is part of the stored format.
type Signer struct {
	// Chain leads from the certificate that signs to its root. It is empty if only the roots are known.
	Chain Certificates `json:"chain,omitempty"`
	// Roots is what clients must trust.
	Roots Certificates `json:"roots"`
	// Key is PEM. It is empty if the key is lost, or is the user's, which is never stored.
	Key string `json:"key,omitempty"`
	// External marks the user's own CA.
	External bool `json:"external,omitempty"`

	private crypto.Signer
}

// NewRoot makes a self-signed CA.
func NewRoot(name string, duration time.Duration, algorithm Algorithm, now time.Time) (*Signer, error) {
	root, err := issue(Profile{CommonName: name, CA: true, Duration: duration, Key: KeyFor(algorithm, true)}, nil, now)
	if err != nil {
		return nil, err
	}
	return &Signer{Chain: root.Chain, Roots: root.Chain, Key: string(root.KeyPEM), private: root.private}, nil
}

// ParseSigner reads a user's CA from the keys of a Secret. An error completes a sentence about that Secret.
func ParseSigner(data map[string][]byte, now time.Time) (*Signer, error) {
	layout := LayoutOf(data)
	pair, err := parsePair(data[layout.Certificate], data[layout.Key])
	if err != nil {
		return nil, fmt.Errorf("%w (%s and %s)", err, layout.Certificate, layout.Key)
	}
	chain := slices.Concat(pair.Chain, ParseCertificates(data[istioChainKey]))
	roots := ParseCertificates(data[layout.Roots])
	switch ca := chain[0]; {
	case !ca.IsCA || ca.KeyUsage != 0 && ca.KeyUsage&x509.KeyUsageCertSign == 0:
		return nil, fmt.Errorf("is not a CA: %s may not sign certificates", layout.Certificate)
	case now.Before(ca.NotBefore):
		return nil, fmt.Errorf("is not valid before %s", ca.NotBefore.Format(time.RFC3339))
	case roots == nil && len(data[layout.Roots]) > 0:
		return nil, fmt.Errorf("has no valid certificate in %s", layout.Roots)
	case roots == nil:
		roots = chain[len(chain)-1:]
	}
	if path := chain.verify(roots, now); path != nil {
		return &Signer{Chain: path, Roots: Union(roots), External: true, private: pair.private}, nil
	}
	for _, certificate := range slices.Concat(chain, roots) {
		if now.After(certificate.NotAfter) {
			return nil, fmt.Errorf("expired at %s (%s)", certificate.NotAfter.Format(time.RFC3339), certificate.Subject)
		}
	}
	return nil, fmt.Errorf("does not lead to its root: put the whole chain in %s, and the root in %s",
		layout.Certificate, layout.Roots)
}

// NotAfter returns when the first certificate of the chain expires or, if only roots are known, the last of those.
func (s *Signer) NotAfter() time.Time {
	byExpiry := func(a, b *x509.Certificate) int { return a.NotAfter.Compare(b.NotAfter) }
	if len(s.Chain) == 0 {
		return slices.MaxFunc(s.Roots, byExpiry).NotAfter
	}
	return slices.MinFunc(s.Chain, byExpiry).NotAfter
}

func (s *Signer) canSign(now time.Time) bool {
	return s != nil && s.private != nil && now.Before(s.NotAfter())
}

// Outlasts reports whether the CA could sign a certificate that ends later than a pair's.
func (s *Signer) Outlasts(pair *Pair, now time.Time) bool {
	return s.canSign(now) && s.NotAfter().After(pair.Chain[0].NotAfter)
}

func (s *Signer) sameRoots(other *Signer) bool {
	return slices.EqualFunc(Union(s.Roots), Union(other.Roots), (*x509.Certificate).Equal)
}

// unlock parses a stored key. One that is damaged counts as lost.
func (s *Signer) unlock() {
	if s != nil && s.private == nil && s.Key != "" {
		if pair, err := parsePair(s.Chain.PEM(), []byte(s.Key)); err == nil {
			s.private = pair.private
		}
	}
}

// Pair is a certificate with its chain and key.
type Pair struct {
	Chain  Certificates
	KeyPEM []byte

	private crypto.Signer
}

// parsePair passes on no error of the parser, which may quote the key.
func parsePair(certificates, key []byte) (*Pair, error) {
	chain := ParseCertificates(certificates)
	if chain == nil {
		return nil, errors.New("holds no valid certificate")
	}
	parsed, err := tls.X509KeyPair(certificates, key)
	private, ok := parsed.PrivateKey.(crypto.Signer)
	if err != nil || !ok {
		return nil, errors.New("has a key that is missing, unreadable or does not match its certificate")
	}
	return &Pair{Chain: chain, KeyPEM: key, private: private}, nil
}
