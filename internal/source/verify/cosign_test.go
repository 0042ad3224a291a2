package verify

import (
	"bytes"
	"crypto"
	"crypto/ecdh"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/test/signing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// wantOutcome expects a failure with the phrase, or a success if the phrase is empty.
func wantOutcome(t *testing.T, err error, phrase string) {
	t.Helper()
	if phrase == "" {
		if err != nil {
			t.Errorf("got %v, want success", err)
		}
		return
	}
	got, ok := errors.AsType[*fault.Fault](err)
	if !ok || got.Class != fault.Blocked || got.Reason != v1alpha1.ReasonVerificationFailed ||
		!strings.Contains(got.Message, phrase) {
		t.Errorf("got %v, want a failed verification with %q", err, phrase)
	}
}

func fixture(name string) []byte { return must(os.ReadFile(filepath.Join("testdata", "cosign", name))) }

func trusting(public []byte) *CosignKeys {
	return must(ParseCosignKeys(map[string][]byte{"cosign.pub": public}))
}

func recorded(key, layout string) Signature {
	data := fixture(key + "." + layout + ".json")
	if layout != "simple" {
		return Signature{MediaType: BundleMediaType, Data: data}
	}
	return Signature{MediaType: SimpleSigningMediaType, Data: data,
		Annotations: map[string]string{SignatureAnnotation: string(fixture(key + ".simple.sig"))}}
}

func TestSignaturesOfTheRealCosign(t *testing.T) {
	manifest, stranger := fixture("manifest.json"), trusting(signing.NewCosignKey(signing.ECDSA).Public)
	for _, key := range []string{"ecdsa-p256", "ecdsa-p384", "ecdsa-p521", "rsa", "ed25519"} {
		for layout, replaced := range map[string]string{
			"simple": "another artifact", "bundle": "another artifact", "message": "is by a trusted key",
		} {
			if key == "ed25519" && layout == "message" {
				continue // cosign cannot make it
			}
			t.Run(key+" "+layout, func(t *testing.T) {
				keys, signatures := trusting(fixture(key+".pub")), []Signature{recorded(key, layout)}
				wantOutcome(t, keys.Verify(manifest, signatures), "")
				wantOutcome(t, keys.Verify(slices.Concat(manifest, []byte("\n")), signatures), replaced)
				wantOutcome(t, stranger.Verify(manifest, signatures), "is by a trusted key")
			})
		}
	}
	wantOutcome(t,
		trusting(fixture("ecdsa-p256.pub")).Verify(manifest, []Signature{recorded("ecdsa-p256", "attestation")}),
		"has an attestation")
}

func TestAnyOneKeyAndAnyOneSignatureWillDo(t *testing.T) {
	manifest := []byte("{}")
	digest, stranger := digestOf(manifest), signing.NewCosignKey(signing.ECDSA)
	ec, rsa := signing.NewCosignKey(signing.ECDSA), signing.NewCosignKey(signing.RSA)
	ed := signing.NewCosignKey(signing.Ed25519)
	keys := must(ParseCosignKeys(map[string][]byte{"two.pub": slices.Concat(ec.Public, rsa.Public), "third": ed.Public,
		"cosign.password": []byte("x"),
		"cosign.key":      pem.EncodeToMemory(&pem.Block{Type: "ENCRYPTED SIGSTORE PRIVATE KEY"})}))
	for _, key := range []*signing.CosignKey{ec, rsa, ed} {
		for _, layer := range []signing.Layer{key.Simple(digest), key.Bundle(digest), key.MessageBundle(manifest)} {
			signatures := []Signature{{MediaType: BundleMediaType}, Signature(stranger.Simple(digest)),
				Signature(layer)}
			wantOutcome(t, keys.Verify(manifest, signatures), "")
			wantOutcome(t, keys.Verify(manifest, signatures[:2]), "is by a trusted key")
		}
	}
}

func TestRSASignsWithAnyOfThreeDigests(t *testing.T) {
	manifest, key := []byte("{}"), signing.NewCosignKey(signing.RSA)
	for hash, want := range map[crypto.Hash]string{
		crypto.SHA256: "", crypto.SHA384: "", crypto.SHA512: "", crypto.SHA1: "is by a trusted key",
	} {
		key.Hash = hash
		digest := digestOf(manifest)
		for _, layer := range []signing.Layer{key.Simple(digest), key.Bundle(digest), key.MessageBundle(manifest)} {
			wantOutcome(t, trusting(key.Public).Verify(manifest, []Signature{Signature(layer)}), want)
		}
	}
}

func TestCosignFailsClosed(t *testing.T) {
	manifest, key := []byte("{}"), signing.NewCosignKey(signing.ECDSA)
	digest, other := digestOf(manifest), digestOf(nil)
	edited := func(layer signing.Layer, from, to string) signing.Layer {
		layer.Data = bytes.Replace(layer.Data, []byte(from), []byte(to), 1)
		return layer
	}
	const unreadable = "can be read"
	for name, test := range map[string]struct {
		layer signing.Layer
		want  string
	}{
		"no signature": {signing.Layer{MediaType: "text/plain"}, "has no cosign signature"},
		"no annotation": {signing.Layer{MediaType: SimpleSigningMediaType, Data: key.Simple(digest).Data},
			unreadable},
		"edited payload": {edited(key.Simple(other), other, digest), "is by a trusted key"},
		"another payload": {key.SimplePayload(edited(key.Simple(digest), "cosign container", "atomic").Data),
			unreadable},
		"no digest":           {key.Simple(""), "another artifact"},
		"empty bundle":        {signing.Layer{MediaType: BundleMediaType, Data: []byte("{}")}, unreadable},
		"unsigned envelope":   {edited(key.Bundle(digest), `"signatures"`, `"x"`), unreadable},
		"other payload type":  {edited(key.Bundle(digest), "in-toto", "other"), unreadable},
		"two kinds of bundle": {edited(key.Bundle(digest), "{", `{"messageSignature":{},`), unreadable},
		"attestation":         {key.Attestation(digest, "https://slsa.dev/provenance/v1"), "has an attestation"},
		"too large": {edited(key.Bundle(digest), "{", "{"+strings.Repeat(" ", MaxSignatureBytes)),
			unreadable},
	} {
		t.Run(name, func(t *testing.T) {
			wantOutcome(t, trusting(key.Public).Verify(manifest, []Signature{Signature(test.layer)}), test.want)
		})
	}
	wantOutcome(t, trusting(key.Public).Verify(manifest, nil), digest+" has no cosign signature")
	wantOutcome(t, new(CosignKeys).Verify(manifest, []Signature{Signature(key.Bundle(digest))}), "is by a trusted key")
}

func TestUnusableCosignKeysAreNamed(t *testing.T) {
	sound := fixture("ecdsa-p256.pub")
	exchange := must(x509.MarshalPKIXPublicKey(must(ecdh.X25519().GenerateKey(rand.Reader)).PublicKey()))
	for _, value := range [][]byte{
		sound[:len(sound)/2],
		bytes.ReplaceAll(sound, []byte("\n"), []byte(" ")),
		pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: []byte("x")}),
		pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: exchange}),
	} {
		_, err := ParseCosignKeys(map[string][]byte{"a.pub": sound, "b.pub": value})
		wantOutcome(t, err, "key b.pub holds a public key that is damaged")
	}
	_, err := ParseCosignKeys(map[string][]byte{"a": []byte("text")})
	wantOutcome(t, err, "holds no PEM public key")
}

func TestWhereSignaturesAreFound(t *testing.T) {
	if got := SignatureTag("sha256:abc"); got != "sha256-abc.sig" {
		t.Errorf("got the tag %s", got)
	}
	for artifactType, want := range map[string]bool{
		BundleMediaType: true, "application/vnd.dev.sigstore.bundle+json;version=0.2": true,
		"application/vnd.oci.empty.v1+json": true, "application/spdx+json": false,
	} {
		if MayHoldSignature(artifactType) != want {
			t.Errorf("%s: want %v", artifactType, want)
		}
	}
}

func FuzzCosign(f *testing.F) {
	for _, layout := range []string{"simple", "bundle", "message", "attestation"} {
		signature := recorded("ecdsa-p256", layout)
		f.Add(signature.Data, signature.Annotations[SignatureAnnotation])
	}
	f.Add(fixture("rsa.pub"), "")
	keys := trusting(fixture("ecdsa-p256.pub"))
	f.Fuzz(func(t *testing.T, data []byte, annotation string) {
		if parsed, err := ParseCosignKeys(map[string][]byte{"a": data}); err == nil && len(parsed.verifiers) == 0 {
			t.Error("no key was found, and that was no error")
		}
		signatures := []Signature{{MediaType: BundleMediaType, Data: data},
			{MediaType: SimpleSigningMediaType, Data: data,
				Annotations: map[string]string{SignatureAnnotation: annotation}}}
		if keys.Verify([]byte("never signed"), signatures) == nil {
			t.Error("a manifest passed that nobody signed")
		}
	})
}
