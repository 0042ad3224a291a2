package verify

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
)

const (
	// SimpleSigningMediaType is that of the layers of the manifest at SignatureTag.
	SimpleSigningMediaType = "application/vnd.dev.cosign.simplesigning.v1+json"
	// SignatureAnnotation holds the signature of such a layer.
	SignatureAnnotation = "dev.cosignproject.cosign/signature"
	// SimpleSigningArtifactType is the type of the same manifest when it is attached as a referrer.
	SimpleSigningArtifactType = "application/vnd.dev.cosign.artifact.sig.v1+json"
	// BundleMediaType is the artifact type of a referrer that holds a Sigstore bundle, and the media type of its layer.
	BundleMediaType = bundlePrefix + ".v0.3+json"

	// bundlePrefix starts the media type of every version of a bundle.
	bundlePrefix   = "application/vnd.dev.sigstore.bundle"
	emptyMediaType = "application/vnd.oci.empty.v1+json"
)

// SignatureTag returns the tag under which cosign keeps the simple signatures of a manifest with this digest.
func SignatureTag(digest string) string { return strings.Replace(digest, ":", "-", 1) + ".sig" }

// MayHoldSignature reports whether a referrer that is listed with this artifact type is worth fetching. Do not have the
// list filtered by BundleMediaType: in a registry with no referrers API, cosign lists a bundle under the media type of
// its empty config.
func MayHoldSignature(artifactType string) bool {
	return strings.HasPrefix(artifactType, bundlePrefix) || artifactType == SimpleSigningArtifactType ||
		artifactType == emptyMediaType || artifactType == ""
}

// IsSignature reports whether a layer of this media type is a signature, in either layout.
func IsSignature(mediaType string) bool {
	return mediaType == SimpleSigningMediaType || strings.HasPrefix(mediaType, bundlePrefix)
}

// Signature is a layer of the manifest at SignatureTag, or of a referrer.
type Signature struct {
	MediaType   string
	Annotations map[string]string
	Data        []byte
}

// verdict is how near a signature came to passing. The nearest is the one to report.
type verdict int

const (
	absent verdict = iota
	malformed
	untrusted
	attestation
	otherArtifact
	good
)

// Verify returns nil if one of the signatures is by one of the keys, and of this manifest. The manifest is the
// artifact's own, byte for byte as the registry serves it.
func (k *CosignKeys) Verify(manifest []byte, signatures []Signature) error {
	subject := newMessage(manifest)
	best := absent
	for _, signature := range signatures {
		switch {
		case !IsSignature(signature.MediaType):
		case len(signature.Data) > MaxSignatureBytes:
			best = max(best, malformed)
		case signature.MediaType == SimpleSigningMediaType:
			best = max(best, k.judgeSimple(subject, signature))
		default:
			best = max(best, k.judgeBundle(subject, signature.Data))
		}
		if best == good {
			return nil
		}
	}
	digest := subject.digest()
	switch best {
	case absent:
		return failf("%s has no cosign signature; "+
			"sign it with cosign sign --key, and copy signatures along to a mirror",
			digest)
	case malformed:
		return failf("no cosign signature of %s can be read; sign it again", digest)
	case attestation:
		return failf("%s has an attestation by a trusted key, but no signature; sign it with cosign sign --key", digest)
	case otherArtifact:
		return failf("the trusted signature beside %s is that of another artifact, "+
			"so this one may have been replaced; find out who pushed it", digest)
	default:
		return failf("no cosign signature of %s is by a trusted key; sign it with one, "+
			"or add the signer's public key to the Secret that verify names", digest)
	}
}

func (m message) digest() string { return fmt.Sprintf("sha256:%x", m.sha256) }

func (k *CosignKeys) judgeSimple(subject message, signature Signature) verdict {
	raw, err := base64.StdEncoding.DecodeString(signature.Annotations[SignatureAnnotation])
	if err != nil || len(raw) == 0 {
		return malformed
	}
	if !k.signed(newMessage(signature.Data), raw) {
		return untrusted
	}
	// The repository's name in the payload is not compared, so that a mirror's copy passes. Nor does cosign compare it.
	var payload struct {
		Critical struct {
			Type  string `json:"type"`
			Image struct {
				Digest string `json:"docker-manifest-digest"`
			} `json:"image"`
		} `json:"critical"`
	}
	err = json.Unmarshal(signature.Data, &payload)
	switch {
	case err != nil, payload.Critical.Type != "cosign container image signature":
		return malformed
	case payload.Critical.Image.Digest != subject.digest():
		return otherArtifact
	}
	return good
}
