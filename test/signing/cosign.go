// Package signing makes keys, and signatures as cosign and Helm make them. It shares no code with the verifier.
package signing

import (
	"cmp"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"strings"
)

const (
	simpleMediaType = "application/vnd.dev.cosign.simplesigning.v1+json"
	bundleMediaType = "application/vnd.dev.sigstore.bundle.v0.3+json"

	payloadType       = "application/vnd.in-toto+json"
	signPredicateType = "https://sigstore.dev/cosign/sign/v1"
)

// Algorithm is a kind of key.
type Algorithm string

// The kinds of key that cosign signs with.
const (
	ECDSA   Algorithm = "ECDSA"
	RSA     Algorithm = "RSA"
	Ed25519 Algorithm = "Ed25519"
)

// CosignKey is a key pair.
type CosignKey struct {
	// Public is the content of cosign.pub.
	Public []byte
	// Hash is the digest that it signs. The default is SHA-256.
	Hash crypto.Hash

	signer crypto.Signer
}

// Layer is a signature as it is stored in a registry.
type Layer struct {
	MediaType   string
	Annotations map[string]string
	Data        []byte
}

// NewCosignKey makes a key pair.
func NewCosignKey(algorithm Algorithm) *CosignKey {
	var signer crypto.Signer
	switch algorithm {
	case ECDSA:
		signer = must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	case RSA:
		signer = must(rsa.GenerateKey(rand.Reader, 2048))
	case Ed25519:
		seed := sha256.Sum256([]byte(rand.Text()))
		signer = ed25519.NewKeyFromSeed(seed[:])
	}
	public := &pem.Block{Type: "PUBLIC KEY", Bytes: must(x509.MarshalPKIXPublicKey(signer.Public()))}
	return &CosignKey{Public: pem.EncodeToMemory(public), signer: signer}
}

// Simple signs a manifest's digest, "sha256:<hex>", as cosign 2 does. The layer belongs in a manifest with the tag
// sha256-<hex>.sig.
func (k *CosignKey) Simple(digest string) Layer {
	return k.SimplePayload(fmt.Appendf(nil, `{"critical":{"identity":{"docker-reference":"example.com/artifact"},`+
		`"image":{"docker-manifest-digest":%q},"type":"cosign container image signature"},"optional":null}`, digest))
}

// SimplePayload is Simple for a payload of the caller's own.
func (k *CosignKey) SimplePayload(payload []byte) Layer {
	annotations := map[string]string{"dev.cosignproject.cosign/signature": k.sign(payload)}
	return Layer{MediaType: simpleMediaType, Annotations: annotations, Data: payload}
}

// Bundle signs a manifest's digest as cosign 3 does. The layer belongs in a manifest whose subject is the signed one,
// and whose artifact type is the layer's media type.
func (k *CosignKey) Bundle(digest string) Layer {
	return k.Attestation(digest, signPredicateType)
}

// Attestation is Bundle for a statement of any type, as cosign attest makes it.
func (k *CosignKey) Attestation(digest, predicateType string) Layer {
	envelope, _, _ := k.envelope(digest, predicateType)
	return k.bundle(`"dsseEnvelope":` + envelope)
}

func (k *CosignKey) envelope(digest, predicateType string) (envelope, signature string, statement []byte) {
	statement = fmt.Appendf(nil, `{"_type":"https://in-toto.io/Statement/v1","subject":[{"digest":{"sha256":%q}}],`+
		`"predicateType":%q}`, strings.TrimPrefix(digest, "sha256:"), predicateType)
	signature = k.sign(fmt.Appendf(nil, "DSSEv1 %d %s %d %s", len(payloadType), payloadType, len(statement), statement))
	return fmt.Sprintf(`{"payload":%q,"payloadType":%q,"signatures":[{"sig":%q}]}`,
		encode(statement), payloadType, signature), signature, statement
}

// MessageBundle is Bundle with a signature of the manifest's own bytes, as cosign sign-blob makes it.
func (k *CosignKey) MessageBundle(manifest []byte) Layer {
	return k.bundle(fmt.Sprintf(`"messageSignature":{"messageDigest":{"algorithm":"SHA2_256","digest":%q},"signature":%q}`,
		encodedSum(manifest), k.sign(manifest)))
}

func (k *CosignKey) bundle(content string) Layer {
	hint := encodedSum(must(x509.MarshalPKIXPublicKey(k.signer.Public())))
	return Layer{MediaType: bundleMediaType, Data: fmt.Appendf(nil,
		`{"mediaType":%q,"verificationMaterial":{"publicKey":{"hint":%q}},%s}`, bundleMediaType, hint, content)}
}

func (k *CosignKey) sign(message []byte) string {
	hash := cmp.Or(k.Hash, crypto.SHA256)
	if _, whole := k.signer.(ed25519.PrivateKey); whole {
		hash = 0
	}
	return base64.StdEncoding.EncodeToString(must(crypto.SignMessage(k.signer, rand.Reader, message, hash)))
}

func encodedSum(data []byte) string {
	sum := sha256.Sum256(data)
	return base64.StdEncoding.EncodeToString(sum[:])
}

// must is for steps that work in memory on sound input, and fail only by a mistake in this package.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
