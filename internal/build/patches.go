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

// preparePatches refuses the patches that would be dangerous to parse without bounds, and gives the item a spec in
// which they are filled. What else is wrong with a patch is reported when it is applied.
func (it *item) preparePatches() error {
	patches := slices.Clone(it.spec.Patches)
	for i, patch := range patches {
		place := fmt.Sprintf("patches[%d]", i)
		if manifest.AliasWeight([]byte(patch.Patch), manifest.MaxAliasWeight) > manifest.MaxAliasWeight {
			return fault.Invalidf(v1alpha1.ReasonRuleInvalid,
				"%s: its aliases add more than %d MiB; write the values out", place, manifest.MaxAliasWeight>>20)
		}
		if it.substitution == nil {
			continue
		}
		// Filling would hide a second document, or a key that is given twice.
		documents, _ := manifest.DecodeBounded([]byte(patch.Patch))
		if _, err := yaml.YAMLToJSONStrict([]byte(patch.Patch)); err != nil || len(documents) > 1 {
			continue
		}
		if len(documents) == 0 {
			return fault.Invalidf(v1alpha1.ReasonRuleInvalid,
				"%s: the patch is empty, or has a key or number that JSON cannot hold; correct it", place)
		}
		patches[i] = it.substitution.filler.Patch(place, patch, documents[0].Value)
	}
	spec := *it.spec
	spec.Patches = patches
	it.spec = &spec
	return nil
}

func (r *run) patch(it *item) {
	documents, warnings, faults := customize.Patch(it.documents, it.spec.Patches, it.spec.GetNamespace())
	it.documents = documents
	it.warn(warnings...)
	for _, f := range faults {
		it.fail(f)
	}
}
