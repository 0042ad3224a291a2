package verify

import (
	"bytes"
	"crypto"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/clearsign"
	pgperrors "github.com/ProtonMail/go-crypto/openpgp/errors"
	"go.yaml.in/yaml/v2"
)

const (
	// ProvenanceSuffix follows the path of a chart's archive in that of its provenance file.
	ProvenanceSuffix = ".prov"
	// ProvenanceMediaType is that of the layer in which helm push stores a provenance file.
	ProvenanceMediaType = "application/vnd.cncf.helm.chart.provenance.v1.prov"
)

var (
	errNoProvenance = failf("the chart has no provenance file; publish the .prov file that helm package --sign makes")
	errProvenance   = failf("the provenance file is not one that helm package --sign makes; sign the chart again")

	// strongHashes leaves out SHA-1, for which a second text with the same signature can be made.
	strongHashes = []crypto.Hash{
		crypto.SHA224, crypto.SHA256, crypto.SHA384, crypto.SHA512, crypto.SHA3_256, crypto.SHA3_512,
	}
)

// Chart is a chart's archive, with the name and version under which it was asked for.
type Chart struct {
	Name, Version string
	Archive       []byte
}

// Verify returns nil if provenance is signed by a key of the keyring, and is of this archive, name and version. The
// last two keep a repository from serving an old signed chart as a new one. Pass nil for a file that does not exist.
func (k *Keyring) Verify(chart Chart, provenance []byte) error {
	text, err := k.signedText(provenance)
	if err != nil {
		return err
	}
	// The text is the chart's Chart.yaml and a list of digests, with YAML's end marker between them.
	var metadata struct{ Name, Version string }
	var sums struct{ Files map[string]string }
	first, second, _ := bytes.Cut(text, []byte("\n...\n"))
	err = errors.Join(yaml.Unmarshal(first, &metadata), yaml.Unmarshal(second, &sums))
	if err != nil || len(sums.Files) == 0 {
		return errProvenance
	}
	if metadata.Name != chart.Name || plainVersion(metadata.Version) != plainVersion(chart.Version) {
		return failf("the provenance file is for %s and not for %s, so the chart may have been replaced; "+
			"find out who published it", quote(metadata.Name+" "+metadata.Version), quote(chart.Name+" "+chart.Version))
	}
	// The file's name is not compared: a registry has none, and a mirror may change it.
	digest := digestOf(chart.Archive)
	if !slices.Contains(slices.Collect(maps.Values(sums.Files)), digest) {
		return failf("the archive has the digest %s, which is not the one that was signed, "+
			"so it may have been changed; find out who published it", digest)
	}
	return nil
}

// plainVersion drops a leading v, and restores the + that a registry's tag cannot hold.
func plainVersion(version string) string {
	return strings.ReplaceAll(strings.TrimPrefix(version, "v"), "_", "+")
}

// signedText returns only what the signature covers, and nothing from around it.
func (k *Keyring) signedText(provenance []byte) ([]byte, error) {
	if len(provenance) == 0 {
		return nil, errNoProvenance
	}
	if len(provenance) > MaxSignatureBytes {
		return nil, failf("the provenance file is larger than the limit of %d MiB; shorten Chart.yaml",
			MaxSignatureBytes>>20)
	}
	block, _ := clearsign.Decode(provenance)
	if block == nil {
		return nil, errProvenance
	}
	_, _, err := openpgp.VerifyDetachedSignatureAndHash(k.entities, bytes.NewReader(block.Bytes),
		block.ArmoredSignature.Body, strongHashes, nil)
	switch {
	case err == nil:
		return bytes.ReplaceAll(block.Bytes, []byte("\r\n"), []byte("\n")), nil
	case errors.Is(err, pgperrors.ErrUnknownIssuer):
		return nil, failf("the provenance file is not signed by a trusted key; sign the chart with one, " +
			"or add the signer's public key to the Secret that verify names")
	case errors.Is(err, pgperrors.ErrKeyRevoked):
		return nil, failf("the key that signed the chart is revoked; sign the chart with another")
	case errors.Is(err, pgperrors.ErrKeyExpired), errors.Is(err, pgperrors.ErrSignatureExpired):
		return nil, failf("the chart's signature or its key has expired, or is dated in the future; " +
			"put the renewed key in the Secret that verify names, or sign the chart again")
	default:
		return nil, failf("the provenance file's signature does not match its text, or uses SHA-1, " +
			"so it may have been changed; find out who published it")
	}
}
