package verify

import (
	"crypto/sha256"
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
	byKey
	untrusted
	attestation
	stranger
	otherArtifact
	good
)

// finding is a verdict, with the words that follow the digest in its message if the signers have their own.
type finding struct {
	verdict verdict
	words   string
}

// signers are those who are trusted to sign.
type signers interface {
	// refusal returns nil if one of them has made the signature.
	refusal(claim) *finding
	// command is how they sign.
	command() string
}

func verifyCosign(trusted signers, manifest []byte, signatures []Signature) error {
	var best finding
	for _, signature := range signatures {
		if found := judge(trusted, manifest, signature); found.verdict > best.verdict {
			best = found
		}
		if best.verdict == good {
			return nil
		}
	}
	digest := digestOf(manifest)
	switch best.verdict {
	case absent:
		return failf("%s has no cosign signature; sign it with %s, and copy signatures along to a mirror",
			digest, trusted.command())
	case malformed:
		return failf("no cosign signature of %s can be read; sign it again", digest)
	case attestation:
		return failf("%s has an attestation by a trusted signer, but no signature; sign it with %s",
			digest, trusted.command())
	case otherArtifact:
		return failf("the trusted signature beside %s is that of another artifact, "+
			"so this one may have been replaced; find out who pushed it", digest)
	default:
		return failf("%s %s", digest, best.words)
	}
}

func judge(trusted signers, manifest []byte, signature Signature) finding {
	var c claim
	readable := false
	switch {
	case !IsSignature(signature.MediaType):
		return finding{verdict: absent}
	case len(signature.Data) > MaxSignatureBytes:
	case signature.MediaType == SimpleSigningMediaType:
		c, readable = readSimple(signature, manifest)
	default:
		c, readable = readBundle(signature.Data, manifest)
	}
	if !readable {
		return finding{verdict: malformed}
	}
	if refusal := trusted.refusal(c); refusal != nil {
		return *refusal
	}
	return finding{verdict: c.says}
}

func digestOf(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }
