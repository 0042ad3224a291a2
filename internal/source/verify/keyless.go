package verify

import (
	"bytes"
	"crypto/x509"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	rekor "github.com/sigstore/protobuf-specs/gen/pb-go/rekor/v1"
	"github.com/sigstore/sigstore-go/pkg/bundle"
	"github.com/sigstore/sigstore-go/pkg/fulcio/certificate"
	sigstore "github.com/sigstore/sigstore-go/pkg/verify"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
)

// Keyless trusts the certificates that a Sigstore has issued to some identities.
type Keyless struct {
	root       *TrustedRoot
	verifier   *sigstore.Verifier
	identities []sigstore.PolicyOption
}

// NewKeyless demands a proof of the time of signing, and an entry in each kind of log that the root lists.
func NewKeyless(root *TrustedRoot, identities []v1alpha1.SignerIdentity) (*Keyless, error) {
	k := &Keyless{root: root}
	for i, identity := range identities {
		issuer, issuerErr := wholeString("issuer", identity.Issuer)
		subject, subjectErr := wholeString("subject", identity.Subject)
		for _, err := range []error{issuerErr, subjectErr} {
			if err != nil {
				return nil, fault.Invalidf(v1alpha1.ReasonVerificationFailed, "verify.identities[%d].%v", i, err)
			}
		}
		k.identities = append(k.identities, sigstore.WithCertificateIdentity(sigstore.CertificateIdentity{
			Issuer:                 sigstore.IssuerMatcher{Regexp: *issuer},
			SubjectAlternativeName: sigstore.SubjectAlternativeNameMatcher{Regexp: *subject},
		}))
	}
	demands := []sigstore.VerifierOption{sigstore.WithObserverTimestamps(1)}
	if len(root.material.RekorLogs()) > 0 {
		demands = append(demands, sigstore.WithTransparencyLog(1))
	}
	if len(root.material.CTLogs()) > 0 {
		demands = append(demands, sigstore.WithSignedCertificateTimestamps(1))
	}
	var err error
	k.verifier, err = sigstore.NewVerifier(root.material, demands...)
	return k, err
}

// wholeString compiles a pattern alone first, as one like a)|(b would break out of the anchors.
func wholeString(field, pattern string) (*regexp.Regexp, error) {
	compiled, err := regexp.Compile(pattern)
	if err == nil {
		compiled, err = regexp.Compile(`\A(?:` + pattern + `)\z`)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w; correct it, and write .* for any text", field, err)
	}
	return compiled, nil
}

// Verify is as that of CosignKeys, for a signature by one of the identities.
func (k *Keyless) Verify(manifest []byte, signatures []Signature) error {
	return verifyCosign(k, manifest, signatures)
}

func (k *Keyless) command() string { return "cosign sign" }

func (k *Keyless) refusal(c claim) *finding {
	material := c.bundle.GetVerificationMaterial()
	if material.GetCertificate() == nil && material.GetX509CertificateChain() == nil {
		return &finding{byKey, "is signed with a key, and has no keyless signature; " +
			"give the signer's public key in verify.secretRef, in place of identities"}
	}
	entity, err := bundle.NewBundle(c.bundle)
	if err != nil {
		return &finding{verdict: malformed}
	}
	content, err := entity.VerificationContent()
	if err != nil {
		return &finding{verdict: malformed}
	}
	// The claim has compared the subject of a statement.
	artifact := sigstore.WithoutArtifactUnsafe()
	if c.message != nil {
		artifact = sigstore.WithArtifact(bytes.NewReader(c.message))
	}
	if _, err = k.verifier.Verify(entity, sigstore.NewPolicy(artifact, k.identities...)); err == nil {
		return nil
	}
	if _, ok := errors.AsType[*sigstore.ErrNoMatchingCertificateIdentity](err); ok {
		return wrongIdentity(content.Certificate(), c.says)
	}
	return &finding{untrusted, "has a keyless signature " + k.explain(err.Error(), material.GetTlogEntries())}
}

// wrongIdentity names the holder of a certificate that has been verified, if it signed this artifact.
func wrongIdentity(leaf *x509.Certificate, says verdict) *finding {
	if says != good {
		return &finding{untrusted, "is not signed by any of verify.identities; sign it with cosign sign"}
	}
	signer, _ := certificate.SummarizeCertificate(leaf) // The verifier has done the same.
	return &finding{stranger, fmt.Sprintf("is signed by the subject %q of the issuer %q, which matches none of "+
		"verify.identities as a whole; add that identity if you trust it",
		fault.Clip(signer.SubjectAlternativeName, 300), fault.Clip(signer.Issuer, 200))}
}

// explain names the step that failed. The library has no types for its errors, and their texts vary.
func (k *Keyless) explain(failure string, entries []*rekor.TransparencyLogEntry) string {
	known := slices.ContainsFunc(entries, func(entry *rekor.TransparencyLogEntry) bool {
		return k.root.material.RekorLogs()[hex.EncodeToString(entry.GetLogId().GetKeyId())] != nil
	})
	failed := func(step string) bool { return strings.HasPrefix(failure, "failed to verify "+step) }
	switch {
	case failed("log inclusion") && len(entries) == 0:
		return "that is in no transparency log, so nothing proves when it was made; " +
			"sign it again, and let cosign upload it"
	case failed("log inclusion") && !known:
		return "in a transparency log that the trusted root does not list; " + k.root.remedy
	case failed("log inclusion"):
		return "whose entry in the transparency log does not match it, or was made when its certificate or the log's " +
			"key was not valid; find out who pushed it"
	case failed("timestamps"):
		return "with no proof of when it was made, by a log or timestamp authority that the trusted root lists; " +
			"sign it with a timestamp, or " + k.root.remedy
	case failed("leaf certificate"):
		return "whose certificate was not valid when it was made, or is from a CA that the trusted root " +
			"does not list; " + k.root.remedy
	case failed("signed certificate timestamp"):
		return "whose certificate is in none of the trusted root's ctlogs; " +
			"leave ctlogs out of the root of a CA that uses none, or " + k.root.remedy
	}
	return "that does not match what it signs, so the artifact may have been changed; find out who pushed it"
}
