package crd

import (
	"maps"
	"slices"
	"strings"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// unknownFields finds the fields that server-side apply refuses. They are fewer than those that are pruned: apply lets
// anything through below x-kubernetes-preserve-unknown-fields, and in an object that declares no properties.
func (s *Schema) unknownFields(object manifest.Fields) []string {
	if s.unpruned {
		return nil
	}
	if s.statusSubresource {
		object = maps.Clone(object)
		delete(object, "status")
	}
	return unknownIn(object, s.top())
}

func unknownIn(value any, at node) []string {
	if at.schema == nil || at.schema.XPreserveUnknownFields {
		return nil
	}
	var found []string
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			found = append(found, unknownIn(item, at.item(i))...)
		}
	case manifest.Fields:
		closed := at.schema.AdditionalProperties == nil && (at.resource || len(at.schema.Properties) > 0)
		for key, child := range value {
			switch next := at.field(key); {
			case at.implicit(key):
			case next.schema == nil && closed:
				found = append(found, next.path+": "+unknownField)
			default:
				found = append(found, unknownIn(child, next)...)
			}
		}
	}
	return found
}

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
