package crd

import (
	"slices"
	"strings"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// UnknownFields returns the paths of the fields of a custom resource that server-side apply refuses, given the
// openAPIV3Schema of its version. It returns none if that cannot be built.
func UnknownFields(schema, object manifest.Fields) (paths []string) {
	const version = "v1"
	s := SchemaOf(manifest.Fields{"spec": manifest.Fields{"versions": []any{
		manifest.Fields{"name": version, "schema": manifest.Fields{"openAPIV3Schema": schema}},
	}}}, version)
	if s == nil {
		return nil
	}
	for _, finding := range slices.Concat(s.unknownFields(object), s.metadataFindings(s.coerced(object))) {
		if path, unknown := strings.CutSuffix(finding, ": "+unknownField); unknown {
			paths = append(paths, path)
		}
	}
	return paths
}
