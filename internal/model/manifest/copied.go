package manifest

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// copiedKind is a kind whose controller copies its labels and annotations into a pod template, so that a change of
// either restarts Pods.
type copiedKind struct {
	kind     schema.GroupKind
	resource string
	// override is the path of a map whose own labels or annotations, if it has any, are copied instead.
	override []string
}

var copiedKinds = []copiedKind{
	// istiod generates a Deployment for each Gateway.
	{
		kind: schema.GroupKind{Group: "gateway.networking.k8s.io", Kind: "Gateway"}, resource: "gateways",
		override: []string{"spec", "infrastructure"},
	},
}

// CopiedToPods reports whether an object's "labels" or "annotations" end up in a pod template.
func CopiedToPods(object Fields, field string) bool {
	return slices.ContainsFunc(copiedKinds, func(c copiedKind) bool {
		return c.kind == KindOf(object).GroupKind() && len(Map(Map(object, c.override...), field)) == 0
	})
}

// KindCopiedToPods reports whether CopiedToPods can hold for an object of a kind.
func KindCopiedToPods(kind schema.GroupKind) bool {
	return slices.ContainsFunc(copiedKinds, func(c copiedKind) bool { return c.kind == kind })
}

// ResourceCopiedToPods is KindCopiedToPods for the kind's resource.
func ResourceCopiedToPods(resource schema.GroupResource) bool {
	return slices.ContainsFunc(copiedKinds, func(c copiedKind) bool {
		return c.kind.Group == resource.Group && c.resource == resource.Resource
	})
}
