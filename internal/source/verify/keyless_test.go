package verify

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/sigstore/sigstore-go/pkg/testing/data"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/test/signing"
)

const issuer, subject = "https://login.example.com", "release@example.com"

func keyless(root []byte, issuer, subject string) *Keyless {
	return must(NewKeyless(must(ParseTrustedRoot(map[string][]byte{"root": root})),
		[]v1alpha1.SignerIdentity{{Issuer: "other", Subject: ".*"}, {Issuer: issuer, Subject: subject}}))
}

func wantInBothLayouts(t *testing.T, k *Keyless, signer *signing.Keyless, signed []byte, want string) {
	t.Helper()
	for _, layer := range []signing.Layer{signer.Simple(digestOf(signed)), signer.Bundle(digestOf(signed))} {
		wantOutcome(t, k.Verify([]byte("{}"), []Signature{Signature(layer)}), want)
	}
}

func TestAnIdentityMatchesAsAWhole(t *testing.T) {
	sigstore := signing.NewSigstore()
	root, signer := sigstore.Root(signing.Services{Log: true}), sigstore.Signer(issuer, subject, time.Second)
	const named = `is signed by the subject "` + subject + `" of the issuer "` + issuer + `"`
	for _, test := range []struct{ issuer, subject, want string }{
		{issuer, subject, ""},
		{`^https://login\.example\.com$`, `(build|release)@example\.com`, ""},
		{issuer, "release|" + subject, ""},
		{"https://other.example.com", subject, named},
		{issuer, "other@example.com", named},
		{"https://login.example", subject, named},
		{issuer, "lease@example.com", named},
		{issuer, "release|example.com", named},
	} {
		wantInBothLayouts(t, keyless(root, test.issuer, test.subject), signer, []byte("{}"), test.want)
	}
	for _, pattern := range []string{"*@example.com", "a)|(.*", `\Qa`} {
		_, err := NewKeyless(must(PublicRoot()), []v1alpha1.SignerIdentity{{Issuer: issuer, Subject: pattern}})
		if err == nil || fault.From(err).Class != fault.Invalid ||
			!strings.Contains(err.Error(), "identities[0].subject") {
			t.Errorf("%s: got %v", pattern, err)
		}
	}
}

func TestAKeylessSignatureNeedsItsProofs(t *testing.T) {
	type services = signing.Services
	sigstore := signing.NewSigstore()
	log, timestamps, both := services{Log: true}, services{Timestamps: true}, services{Log: true, Timestamps: true}
	const fresh, expired = time.Second, 10*time.Minute + 30*time.Second
	for name, test := range map[string]struct {
		root, used services
		age        time.Duration
		want       string
	}{
		"a log and a timestamp":        {both, both, fresh, ""},
		"a Sigstore with no log":       {timestamps, timestamps, fresh, ""},
		"not in the log":               {both, timestamps, fresh, "in no transparency log"},
		"no proof of time":             {timestamps, log, fresh, "no proof of when it was made"},
		"expired, and logged in time":  {log, log, expired, ""},
		"expired, with no log entry":   {log, services{}, expired, "in no transparency log"},
		"expired, with no timestamp":   {timestamps, services{}, expired, "no proof of when it was made"},
		"expired before its timestamp": {timestamps, timestamps, expired, "was not valid when it was made"},
		"not in the certificate log":   {services{Log: true, CertificateLog: true}, log, fresh, "ctlogs"},
	} {
		t.Run(name, func(t *testing.T) {
			signer := sigstore.Signer(issuer, subject, test.age)
			signer.Services = test.used
			wantInBothLayouts(t, keyless(sigstore.Root(test.root), issuer, subject), signer, []byte("{}"), test.want)
		})
	}
	late := sigstore.Signer(issuer, subject, expired)
	late.At = time.Now()
	wantInBothLayouts(t, keyless(sigstore.Root(log), issuer, subject), late, []byte("{}"),
		"was made when its certificate")
}

func TestKeylessFailsClosed(t *testing.T) {
	sigstore, manifest := signing.NewSigstore(), []byte("{}")
	k := keyless(sigstore.Root(signing.Services{Log: true}), issuer, subject)
	by := func(s *signing.Sigstore) *signing.Keyless { return s.Signer(issuer, subject, time.Second) }
	wantInBothLayouts(t, k, by(sigstore), []byte("other"), "another artifact")
	wantInBothLayouts(t, k, by(sigstore.WithAnotherCA()), manifest, "a CA that the trusted root does not list")
	wantInBothLayouts(t, k, by(signing.NewSigstore()), manifest, "verify.trustedRootRef has grown old")
	public := must(NewKeyless(must(PublicRoot()), []v1alpha1.SignerIdentity{{Issuer: ".*", Subject: ".*"}}))
	wantInBothLayouts(t, public, by(sigstore), manifest, "the built-in root has grown old")

	wantOutcome(t, k.Verify(manifest, nil), "has no cosign signature")
	byKey := Signature(signing.NewCosignKey(signing.ECDSA).Bundle(digestOf(manifest)))
	wantOutcome(t, k.Verify(manifest, []Signature{byKey}), "is signed with a key")
	edited := Signature(by(sigstore).Simple(digestOf(nil)))
	edited.Data = bytes.Replace(edited.Data, []byte(digestOf(nil)), []byte(digestOf(manifest)), 1)
	wantOutcome(t, k.Verify(manifest, []Signature{edited}), "does not match it")
	sound := Signature(by(sigstore).Bundle(digestOf(manifest)))
	wantOutcome(t, k.Verify(manifest, []Signature{byKey, edited, sound}), "")
}

// The bundle is one that GitHub Actions made in 2023. It passes every check, but is no signature by cosign sign.
func TestTheBuiltInRootVerifiesThePublicSigstore(t *testing.T) {
	signatures := []Signature{{MediaType: BundleMediaType,
		Data: must(data.Bundle(t, "sigstore.js@2.0.0-provenance.sigstore.json").MarshalJSON())}}
	for repository, want := range map[string]string{"sigstore-js": "trusted signer", "other": "not signed by any"} {
		k := must(NewKeyless(must(PublicRoot()), []v1alpha1.SignerIdentity{{
			Issuer:  "https://token.actions.githubusercontent.com",
			Subject: "https://github.com/sigstore/" + repository + "/.*",
		}}))
		wantOutcome(t, k.Verify([]byte("{}"), signatures), want)
	}
	sum := fmt.Sprintf("%x", sha256.Sum256(publicRoot))
	if !strings.Contains(string(must(os.ReadFile("sigstore/README.md"))), sum) {
		t.Errorf("sigstore/README.md does not say where the root with the digest %s came from", sum)
	}
}

func TestAnUnusableRootIsNamed(t *testing.T) {
	const empty = `{"mediaType":"application/vnd.dev.sigstore.trustedroot+json;version=0.1"}`
	sigstore := signing.NewSigstore()
	for want, keys := range map[string]map[string][]byte{
		"":                             {trustedRootKey: append([]byte("\ufeff"), publicRoot...), "README": nil},
		"has no key trusted_root.json": {"a": publicRoot, "b": publicRoot},
		"key a is not a Sigstore":      {"a": publicRoot[:100]},
		"no certificateAuthorities":    {"a": []byte(empty)},
		"nothing can prove when":       {"a": sigstore.Root(signing.Services{})},
	} {
		_, err := ParseTrustedRoot(keys)
		wantOutcome(t, err, want)
	}
}
