package verify

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sigstore/sigstore-go/pkg/bundle"
	"github.com/sigstore/sigstore-go/pkg/root"
	sigstore "github.com/sigstore/sigstore-go/pkg/verify"
	"github.com/sigstore/sigstore/pkg/signature"
)

const (
	minRSABits = 2048
	maxRSABits = 16384
)

// CosignKeys are the public keys that are trusted to sign artifacts.
type CosignKeys struct {
	// verifiers holds each key with each scheme that it may have signed by.
	verifiers []signature.Verifier
}

// ParseCosignKeys reads every PEM public key in a Secret's data, under any name. Other entries are passed over, so
// the Secret that cosign generate-key-pair makes will do. A public key that cannot be used is an error.
func ParseCosignKeys(data map[string][]byte) (*CosignKeys, error) {
	trusted := &CosignKeys{}
	for _, name := range slices.Sorted(maps.Keys(data)) {
		usable := 0
		for block, rest := pem.Decode(data[name]); block != nil; block, rest = pem.Decode(rest) {
			if !strings.HasSuffix(block.Type, "PUBLIC KEY") {
				continue
			}
			if verifiers := verifiersOf(block); len(verifiers) > 0 {
				trusted.verifiers, usable = append(trusted.verifiers, verifiers...), usable+1
			}
		}
		// Counting finds the blocks that the decoder skips without a word, too.
		blocks := (bytes.Count(data[name], []byte("PUBLIC KEY-----")) + 1) / 2
		if usable < blocks {
			return nil, failf("key %s holds a public key that is damaged, or is not ECDSA, Ed25519 or RSA of "+
				"%d to %d bits; replace it with what cosign public-key prints", name, minRSABits, maxRSABits)
		}
	}
	if len(trusted.verifiers) == 0 {
		return nil, failf("the Secret holds no PEM public key; add the signer's cosign.pub to it")
	}
	return trusted, nil
}

// verifiersOf returns none for a key that cannot be used. A signature does not name its scheme: cosign takes SHA-256
// or the digest that suits the curve, by version and layout, and a key vault the one that suits the size of an RSA key.
func verifiersOf(block *pem.Block) (verifiers []signature.Verifier) {
	key, err := x509.ParsePKIXPublicKey(block.Bytes)
	if err != nil {
		if key, err = x509.ParsePKCS1PublicKey(block.Bytes); err != nil {
			return nil
		}
	}
	add := func(verifier signature.Verifier, err error) {
		if err == nil {
			verifiers = append(verifiers, verifier)
		}
	}
	switch key := key.(type) {
	case *ecdsa.PublicKey:
		add(signature.LoadECDSAVerifier(key, crypto.SHA256))
		if hash, differs := map[int]crypto.Hash{384: crypto.SHA384, 521: crypto.SHA512}[key.Params().BitSize]; differs {
			add(signature.LoadECDSAVerifier(key, hash))
		}
	case ed25519.PublicKey:
		add(signature.LoadED25519Verifier(key))
		add(signature.LoadED25519phVerifier(key))
	case *rsa.PublicKey:
		if bits := key.N.BitLen(); bits < minRSABits || bits > maxRSABits {
			return nil
		}
		for _, hash := range []crypto.Hash{crypto.SHA256, crypto.SHA384, crypto.SHA512} {
			add(signature.LoadRSAPKCS1v15Verifier(key, hash))
			add(signature.LoadRSAPSSVerifier(key, hash, nil))
		}
	}
	return verifiers
}

// Verify returns nil if one of the signatures is by one of the keys, and of this manifest. The manifest is the
// artifact's own, byte for byte as the registry serves it.
func (k *CosignKeys) Verify(manifest []byte, signatures []Signature) error {
	return verifyCosign(k, manifest, signatures)
}

func (k *CosignKeys) command() string { return "cosign sign --key" }

// refusal does not read the bundle's verification material: only the given keys are trusted.
func (k *CosignKeys) refusal(c claim) *finding {
	content, err := (&bundle.Bundle{Bundle: c.bundle}).SignatureContent()
	if err != nil {
		return &finding{verdict: malformed}
	}
	for _, verifier := range k.verifiers {
		key := root.NewTrustedPublicKeyMaterial(func(string) (root.TimeConstrainedVerifier, error) {
			return root.NewExpiringKey(verifier, time.Time{}, time.Time{}), nil
		})
		if c.message == nil {
			err = sigstore.VerifySignature(content, &bundle.PublicKey{}, key)
		} else {
			message := []io.Reader{bytes.NewReader(c.message)}
			err = sigstore.VerifySignatureWithArtifacts(content, &bundle.PublicKey{}, key, message)
		}
		if err == nil {
			return nil
		}
	}
	return &finding{untrusted, "has cosign signatures, but none is by a trusted key; sign it with one, " +
		"or add the signer's public key to the Secret that verify names"}
}
