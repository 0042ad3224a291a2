package build

import (
	"fmt"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/customize"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// preparePatches refuses the patches that would be dangerous to parse without bounds, and fills them unless s is nil.
// What else is wrong with a patch is reported when it is applied.
func preparePatches(written []v1alpha1.Patch, s *substitution) ([]v1alpha1.Patch, error) {
	patches := slices.Clone(written)
	for i, patch := range patches {
		place := fmt.Sprintf("patches[%d]", i)
		if manifest.AliasWeight([]byte(patch.Patch), manifest.MaxAliasWeight) > manifest.MaxAliasWeight {
			return nil, fault.Invalidf(v1alpha1.ReasonRuleInvalid,
				"%s: its aliases add more than %d MiB; write the values out", place, manifest.MaxAliasWeight>>20)
		}
		if s == nil {
			continue
		}
		// Filling would hide a second document, or a key that is given twice.
		documents, _ := manifest.DecodeBounded([]byte(patch.Patch))
		if _, err := yaml.YAMLToJSONStrict([]byte(patch.Patch)); err != nil || len(documents) > 1 {
			continue
		}
		if len(documents) == 0 {
			return nil, fault.Invalidf(v1alpha1.ReasonRuleInvalid,
				"%s: the patch is empty, or has a key or number that JSON cannot hold; correct it", place)
		}
		patches[i] = s.filler.Patch(place, patch, documents[0].Value)
	}
	return patches, nil
}

// tryPatches leaves the faults of patches to be reported when they are applied to all documents.
func (in *inputs) tryPatches(documents ...manifest.Document) []manifest.Document {
	patched, _, _ := customize.Patch(documents, in.patches, in.spec.GetNamespace())
	return patched
}

// patchedID returns the ID of a document. That of a Secret is as after the patches, which may rename it.
func (in *inputs) patchedID(document manifest.Document) manifest.ID {
	if manifest.IDOf(document.Fields).Is(manifest.Secret) {
		document = append(in.tryPatches(document), document)[0]
	}
	return idIn(in.spec.GetNamespace(), document)
}
