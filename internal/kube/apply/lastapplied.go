package apply

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// LastApplied is what an apply left behind. It is part of the stored format.
type LastApplied struct {
	// UID is empty until an apply is known to have succeeded.
	UID types.UID `json:"uid,omitempty"`
	// Hash is that of the manifest.Object that was applied.
	Hash string `json:"hash,omitempty"`
	// Overlay is the digest of what was laid over it.
	Overlay string `json:"overlay,omitempty"`
	// Interim means that a CRD was applied with versions that it no longer declares.
	Interim bool `json:"interim,omitempty"`
	// Fingerprint is that of our fields in the server's answer, so after its defaults and mutating webhooks.
	Fingerprint string `json:"fingerprint,omitempty"`
	// Warnings are the server's, such as for a deprecated version.
	Warnings []string `json:"warnings,omitempty"`
}

// Intact reports whether our fields are as the apply left them, trust fields aside.
func (l LastApplied) Intact(request Request) bool {
	actual := request.Live
	return actual != nil && l.UID == actual.UID && l.Fingerprint == actual.Fingerprints[request.Manager()]
}

// Holds reports whether the live object is as the request would leave it, so that nothing needs to be sent.
func (l LastApplied) Holds(request Request) bool {
	if !l.Intact(request) || l.Hash != request.Object.Hash ||
		l.Overlay != request.Overlay.Digest() || l.Interim != request.Interim {
		return false
	}
	actual, injected := request.Live, request.Overlay.CABundles
	for key, roots := range injected {
		if actual.Trust[key].Value != manifest.CABundleValue(roots) {
			return false
		}
	}
	for key, value := range request.Object.Trust {
		if injected[key] == nil && actual.Trust[key].Value != value && !ceded(key, value, actual) {
			return false
		}
	}
	return true
}

// cessions are the changes to a trust field that are rightly another's.
var cessions = map[string]func(desired, actual string) bool{
	// istiod and cainjector write the CA of the certificate that is really served. Writing ours back would loop.
	manifest.CABundle: func(_, actual string) bool { return actual != "" },
	// A webhook is shipped open so that it can be installed, and its server closes it once it answers.
	manifest.FailurePolicy: func(desired, actual string) bool { return desired == "Ignore" && actual == "Fail" },
}

func ceded(key, desired string, actual *live.Object) bool {
	if actual == nil {
		return false
	}
	field := actual.Trust[key]
	return field.Foreign() && cessions[key[strings.LastIndex(key, "/")+1:]](desired, field.Value)
}

// Equal reports whether the two would be stored alike.
func (l LastApplied) Equal(other LastApplied) bool {
	return l.UID == other.UID && l.Hash == other.Hash && l.Overlay == other.Overlay && l.Interim == other.Interim &&
		l.Fingerprint == other.Fingerprint && slices.Equal(l.Warnings, other.Warnings)
}
