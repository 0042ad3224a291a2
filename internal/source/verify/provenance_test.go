package verify

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/clearsign"
	"github.com/ProtonMail/go-crypto/openpgp/packet"

	"github.com/platformbundle/operator/test/corpus"
	"github.com/platformbundle/operator/test/signing"
)

var signer, outsider = sync.OnceValue(signing.NewHelmKey), sync.OnceValue(signing.NewHelmKey)

func keyringOf(value []byte) *Keyring {
	return must(ParseKeyring(map[string][]byte{"pubring.gpg": value}))
}

func TestProvenanceOfTheRealHelm(t *testing.T) {
	for _, helm := range []string{"helm3", "helm4"} {
		t.Run(helm, func(t *testing.T) {
			program := filepath.Join(corpus.RepoRoot(), "bin", helm)
			if _, err := os.Stat(program); err != nil {
				corpus.Lacking(t, "%s is missing: run make helm", program)
			}
			dir := t.TempDir()
			// The description has what could pass for the end of the metadata, and for the start of the signature.
			metadata := "apiVersion: v2\nname: demo\nversion: 1.2.3+build\nkeywords: [a]\n" +
				"description: \"a\\n...\\n-----b\"\n"
			for name, data := range map[string][]byte{"Chart.yaml": []byte(metadata), "secring.gpg": signer().Private} {
				if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
					t.Fatal(err)
				}
			}
			command := exec.Command(program, "package", ".", "--sign", "--key", signing.HelmKeyName, "--keyring",
				"secring.gpg")
			command.Dir, command.Env = dir, []string{"HOME=" + t.TempDir()}
			if output, err := command.CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, output)
			}
			path := filepath.Join(dir, "demo-1.2.3+build.tgz")
			archive, provenance := must(os.ReadFile(path)), must(os.ReadFile(path+ProvenanceSuffix))

			keyring := keyringOf(signer().Public)
			wantOutcome(t, keyring.Verify(Chart{"demo", "1.2.3+build", archive}, provenance), "")
			wantOutcome(t, keyring.Verify(Chart{"demo", "v1.2.3_build", archive}, provenance), "")
			wantOutcome(t, keyring.Verify(Chart{"demo", "1.2.3+build", archive[1:]}, provenance),
				"not the one that was signed")
		})
	}
}

func TestProvenanceFailsClosed(t *testing.T) {
	chart, keyring := Chart{"demo", "1.0.0", []byte("archive")}, keyringOf(signer().Public)
	sound, other := signer().Provenance("demo", "1.0.0", chart.Archive), signer().Provenance("demo", "1.0.0", nil)
	sums := fmt.Appendf(nil, "\n...\nfiles:\n  demo-1.0.0.tgz: sha256:%x\n", sha256.Sum256(chart.Archive))
	for name, test := range map[string]struct {
		provenance []byte
		want       string
	}{
		"sound":        {sound, ""},
		"CRLF":         {bytes.ReplaceAll(sound, []byte("\n"), []byte("\r\n")), ""},
		"missing":      {nil, "has no provenance file"},
		"web page":     {[]byte("<html>"), "is not one that helm package"},
		"other signer": {outsider().Provenance("demo", "1.0.0", chart.Archive), "not signed by a trusted key"},
		"older version": {signer().Provenance("demo", "0.9.0", chart.Archive),
			`is for "demo 0.9.0" and not for "demo 1.0.0"`},
		"other chart":     {signer().Provenance("other", "1.0.0", chart.Archive), `is for "other 1.0.0"`},
		"other archive":   {other, "not the one that was signed"},
		"edited":          {bytes.Replace(sound, []byte("v2"), []byte("v1"), 1), "does not match its text"},
		"unsigned around": {slices.Concat(sums, other, sums), "not the one that was signed"},
		"other text":      {signer().ClearSign("name: demo\nversion: 1.0.0\n"), "is not one that helm package"},
		"too large":       {slices.Concat(sound, make([]byte, MaxSignatureBytes)), "larger than the limit"},
	} {
		t.Run(name, func(t *testing.T) { wantOutcome(t, keyring.Verify(chart, test.provenance), test.want) })
	}
}

func TestRetiredKeysAreRefused(t *testing.T) {
	for _, want := range []string{"has expired", "is revoked"} {
		config := &packet.Config{Algorithm: packet.PubKeyAlgoEdDSA, Time: func() time.Time { return time.Unix(1e9, 0) }}
		if want == "has expired" {
			config.KeyLifetimeSecs = 60
		}
		entity := must(openpgp.NewEntity("old", "", "", config))
		var signed, public bytes.Buffer
		writer := must(clearsign.Encode(&signed, entity.PrivateKey, config))
		must(writer.Write([]byte("name: demo\n")))
		err := writer.Close()
		if want == "is revoked" {
			err = errors.Join(err, entity.RevokeKey(packet.KeyCompromised, "", config))
		}
		if err := errors.Join(err, entity.Serialize(&public)); err != nil {
			t.Fatal(err)
		}
		wantOutcome(t, keyringOf(public.Bytes()).Verify(Chart{}, signed.Bytes()), want)
	}
}

func TestKeyringForms(t *testing.T) {
	chart := Chart{"demo", "1.0.0", []byte("archive")}
	provenance, ours, theirs := signer().Provenance("demo", "1.0.0", chart.Archive), signer(), outsider()
	for _, data := range []map[string][]byte{
		{"key.asc": ours.Armored},
		{"pubring.gpg": slices.Concat(theirs.Public, ours.Public)},
		{"KEYS": slices.Concat([]byte("pub rsa2048\n"), theirs.Armored, []byte("pub rsa2048\n"), ours.Armored)},
		{"a": theirs.Armored, "b": ours.Public, "note": []byte("text"), "empty": nil},
	} {
		wantOutcome(t, must(ParseKeyring(data)).Verify(chart, provenance), "")
	}
	for value, want := range map[string]string{
		"text":                                 "holds no OpenPGP public key",
		string(ours.Private):                   "holds no OpenPGP public key",
		string(ours.Public[:100]):              "key a holds an OpenPGP keyring that cannot be read",
		string(ours.Armored[:200]):             "key a holds an OpenPGP keyring that cannot be read",
		"\x00\x00\x00\x20\x01\x01\x00\x02KBXf": "key a is a GnuPG keybox",
	} {
		_, err := ParseKeyring(map[string][]byte{"a": []byte(value)})
		wantOutcome(t, err, want)
	}
}

func FuzzProvenance(f *testing.F) {
	f.Add(signer().Provenance("demo", "1.0.0", []byte("archive")))
	f.Add(signer().Public)
	f.Add(signer().Armored)
	keyring := keyringOf(signer().Public)
	f.Fuzz(func(t *testing.T, data []byte) {
		if parsed, err := ParseKeyring(map[string][]byte{"a": data}); err == nil && len(parsed.entities) == 0 {
			t.Error("no key was found, and that was no error")
		}
		if keyring.Verify(Chart{"demo", "1.0.0", []byte("never signed")}, data) == nil {
			t.Error("an archive passed that nobody signed")
		}
	})
}
