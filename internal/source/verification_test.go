package source

import (
	"testing"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/source/verify"
	testregistry "github.com/platformbundle/operator/test/registry"
	"github.com/platformbundle/operator/test/signing"
)

func expectVerified(
	t *testing.T, f *Fetcher, source v1alpha1.Source, provider v1alpha1.VerificationProvider,
	key []byte, refusal string,
) {
	t.Helper()
	source.SecretRef = &v1alpha1.ObjectReference{Name: "login"}
	source.Verify = &v1alpha1.Verification{Provider: provider, SecretRef: v1alpha1.ObjectReference{Name: "keys"}}
	_, err := f.Session().fetch(t.Context(),
		secrets{"login": registryLogin, "keys": {"key": string(key)}}.request(source))
	if refusal == "" {
		must(t, err)
	} else {
		expectFault(t, err, fault.Blocked, v1alpha1.ReasonVerificationFailed, refusal)
	}
}

func TestCosign(t *testing.T) {
	r, f := testregistry.Start(t), loopbackFetcher()
	ours, theirs := signing.NewCosignKey(signing.ECDSA), signing.NewCosignKey(signing.ECDSA)
	push := func(tag string) string { return r.Push("app", tag, testregistry.File("a.yaml", tag)) }
	tagged, referred, replaced := push("tagged"), push("referred"), push("replaced")
	push("unsigned")
	r.Sign("app", tagged, testregistry.Layer(ours.Simple(tagged)))
	r.Sign("app", referred, testregistry.Layer(theirs.Simple(referred)))
	r.Attach("app", referred, testregistry.Layer(ours.Bundle(referred)))
	r.Sign("app", replaced, testregistry.Layer(ours.Simple(tagged)))
	at := func(tag string) v1alpha1.Source {
		return artifactSource(v1alpha1.OCISource{URL: r.URL("app"), Tag: tag})
	}
	for tag, refusal := range map[string]string{
		"tagged": "", "referred": "", "replaced": "another artifact", "unsigned": "no cosign signature",
	} {
		expectVerified(t, f, at(tag), v1alpha1.VerificationCosign, ours.Public, refusal)
	}
	// The content is in the cache by now.
	expectVerified(t, f, at("tagged"), v1alpha1.VerificationCosign, theirs.Public, "trusted key")
	expectVerified(t, f, at("tagged"), v1alpha1.VerificationCosign, []byte("no key"), "Secret /keys")
}

func TestProvenance(t *testing.T) {
	r, server := testregistry.Start(t), chartRepository(t, "app", "1.0.0", "2.0.0", "3.0.0")
	f, key := loopbackFetcher(), signing.NewHelmKey()
	provenance := key.Provenance("app", "1.0.0", packaged("app", "1.0.0"))
	layer := testregistry.Layer{MediaType: verify.ProvenanceMediaType, Data: provenance}
	server.Put("app-1.0.0.tgz.prov", provenance)
	server.Put("app-2.0.0.tgz.prov", provenance)
	r.Push("app", "1.0.0", testregistry.Chart(packaged("app", "1.0.0")), layer)
	r.Push("app", "2.0.0", testregistry.Chart(packaged("app", "1.0.0")), layer)
	r.Push("app", "3.0.0", testregistry.Chart(packaged("app", "3.0.0")))
	for version, refusal := range map[string]string{
		"1.0.0": "", "2.0.0": "may have been replaced", "3.x": "no provenance file",
	} {
		for _, source := range []v1alpha1.Source{
			chartSource(server.URL, "app", version), chartSource(r.URL(""), "app", version),
			artifactSource(v1alpha1.OCISource{URL: r.URL("app"), Semver: version}),
		} {
			expectVerified(t, f, source, v1alpha1.VerificationHelm, key.Public, refusal)
		}
	}

	source := chartSource(server.URL, "app", "1.0.0")
	source.Verify = &v1alpha1.Verification{Provider: v1alpha1.VerificationCosign}
	_, err := fetchWith(t, f, source, nil)
	expectFault(t, err, fault.Invalid, v1alpha1.ReasonVerificationFailed, "provider helm")
}

func TestASourceThatCannotBeVerifiedIsRefused(t *testing.T) {
	source := v1alpha1.Source{Inline: "a: 1", Verify: &v1alpha1.Verification{Provider: v1alpha1.VerificationCosign}}
	_, err := fetchWith(t, loopbackFetcher(), source, nil)
	expectFault(t, err, fault.Invalid, v1alpha1.ReasonVerificationFailed, "only helm and oci")
}
