package pki

import "slices"

// Layout is the keys under which a Secret holds a certificate.
type Layout struct {
	Certificate, Key, Roots string
}

// The layouts of a TLS Secret, and of the Secrets in which istiod keeps its CA.
var (
	TLSLayout   = Layout{Certificate: "tls.crt", Key: "tls.key", Roots: "ca.crt"}
	IstioLayout = Layout{Certificate: "ca-cert.pem", Key: "ca-key.pem", Roots: "root-cert.pem"}
)

const istioChainKey = "cert-chain.pem"

// LayoutOf tells a Secret's layout from its keys.
func LayoutOf(data map[string][]byte) Layout {
	if len(data[IstioLayout.Certificate]) > 0 && len(data[TLSLayout.Certificate]) == 0 {
		return IstioLayout
	}
	return TLSLayout
}

// Read returns the certificate in a Secret, or nil if it is missing or damaged.
func (l Layout) Read(data map[string][]byte) *Pair {
	pair, err := parsePair(data[l.Certificate], data[l.Key])
	if err != nil {
		return nil
	}
	if l == IstioLayout {
		chain, roots := ParseCertificates(data[istioChainKey]), ParseCertificates(data[l.Roots])
		pair.Chain = slices.Concat(pair.Chain[:1], chain.without(pair.Chain[:1]).without(roots))
	}
	return pair
}

// Write returns the keys of a Secret.
func (l Layout) Write(pair *Pair, roots Certificates) map[string][]byte {
	data := map[string][]byte{l.Certificate: pair.Chain.PEM(), l.Key: pair.KeyPEM, l.Roots: roots.PEM()}
	if l == IstioLayout {
		// istiod wants the CA alone in one file, and its whole path to the root in another.
		data[l.Certificate], data[istioChainKey] = pair.Chain[:1].PEM(), pair.Chain.PEM()
		if path := pair.Chain.verify(roots, pair.Chain[0].NotAfter); path != nil {
			data[istioChainKey] = path.PEM()
		}
	}
	return data
}

// IsIstioKey reports whether istiod reads a key of that name.
func IsIstioKey(key string) bool {
	return slices.Contains([]string{IstioLayout.Certificate, IstioLayout.Key, IstioLayout.Roots, istioChainKey}, key)
}
