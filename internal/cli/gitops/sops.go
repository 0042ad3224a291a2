package gitops

import (
	"maps"
	"regexp"
	"slices"

	"github.com/platformbundle/operator/internal/model/manifest"
)

var sopsValue = regexp.MustCompile(`ENC\[AES256_GCM,data:[^,]*,iv:`)

// isEncrypted reports whether SOPS has encrypted an object, a part of it, or a file in a Secret. Flux decrypts all of
// these, and a bundle would apply them as they are.
func isEncrypted(object manifest.Fields) bool {
	texts := [][]byte{encode(object)}
	if manifest.IDOf(object).Is(manifest.Secret) {
		texts = slices.AppendSeq(texts, maps.Values(manifest.DataOf(object)))
	}
	return object["sops"] != nil || slices.ContainsFunc(texts, sopsValue.Match)
}
