package crd

import (
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// StorageVersion names the version in which a CRD's objects are written.
func StorageVersion(definition manifest.Fields) string {
	for _, version := range manifest.Maps(definition, "spec", "versions") {
		if manifest.Get[bool](version, "storage") {
			return manifest.Text(version, "name")
		}
	}
	return ""
}

// Interim returns desired plus the versions that only live has, none of them the storage version, or nil if desired
// drops none. When live is already the interim, the result is the same again.
func Interim(live, desired manifest.Fields) manifest.Fields {
	dropped := manifest.DefinitionOf(live).DroppedBy(manifest.DefinitionOf(desired))
	if len(dropped) == 0 || len(manifest.DefinitionOf(desired).Versions) == 0 {
		// A CRD with no versions is for the server to refuse.
		return nil
	}
	interim := runtime.DeepCopyJSON(desired)
	spec := manifest.Map(interim, "spec")
	for _, name := range dropped {
		version := runtime.DeepCopyJSON(versionNamed(live, name))
		version["storage"] = false
		if manifest.Map(version, "schema", "openAPIV3Schema") == nil { // v1beta1 allowed that, and v1 does not.
			version["schema"] = manifest.Fields{
				"openAPIV3Schema": manifest.Fields{"type": "object", "x-kubernetes-preserve-unknown-fields": true},
			}
		}
		spec["versions"] = append(manifest.Get[[]any](spec, "versions"), version)
	}
	return interim
}

func versionNamed(definition manifest.Fields, name string) manifest.Fields {
	for _, version := range manifest.Maps(definition, "spec", "versions") {
		if manifest.Text(version, "name") == name {
			return version
		}
	}
	return nil
}
