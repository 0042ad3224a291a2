package verify

import (
	_ "embed" // For the public root.
	"maps"
	"slices"
	"sync"

	"github.com/sigstore/sigstore-go/pkg/root"

	"github.com/platformbundle/operator/internal/model/manifest"
)

const trustedRootKey = "trusted_root.json"

//go:embed sigstore/trusted_root.json
var publicRoot []byte

// TrustedRoot lists the CAs, logs and timestamp authorities of one Sigstore.
type TrustedRoot struct {
	material *root.TrustedRoot
	// remedy is for a signature that names what the root does not list.
	remedy string
}

// PublicRoot returns that of the public Sigstore, as it was when the program was built.
var PublicRoot = sync.OnceValues(func() (*TrustedRoot, error) {
	material, err := root.NewTrustedRootFromJSON(publicRoot)
	return &TrustedRoot{material: material, remedy: "if the built-in root has grown old, upgrade, or give the " +
		"current " + trustedRootKey + " in verify.trustedRootRef, as you would that of a private Sigstore"}, err
})

// ParseTrustedRoot reads the key trusted_root.json of a Secret or a ConfigMap, or its only key.
func ParseTrustedRoot(data map[string][]byte) (*TrustedRoot, error) {
	key := trustedRootKey
	if len(data) == 1 {
		key = slices.Collect(maps.Keys(data))[0]
	}
	if data[key] == nil {
		return nil, failf("it has no key %s; add the Sigstore's trusted root under that name", trustedRootKey)
	}
	material, err := root.NewTrustedRootFromJSON(manifest.CleanText(data[key]))
	switch {
	case err != nil:
		return nil, failf("key %s is not a Sigstore trusted root; "+
			"replace it with what cosign trusted-root create prints", key)
	case len(material.FulcioCertificateAuthorities()) == 0:
		return nil, failf("key %s lists no certificateAuthorities; add the Sigstore's CA", key)
	case len(material.RekorLogs())+len(material.TimestampingAuthorities()) == 0:
		return nil, failf("key %s lists no tlogs and no timestampAuthorities, so nothing can prove when a signature "+
			"was made; add one", key)
	}
	const remedy = "if the root in verify.trustedRootRef has grown old, replace it"
	return &TrustedRoot{material: material, remedy: remedy}, nil
}
