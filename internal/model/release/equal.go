package release

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// Equal reports whether two releases would be stored alike.
func (r *Release) Equal(other *Release) bool {
	if r == nil || other == nil {
		return r == other
	}
	return storedAlike(r.Certificates, other.Certificates) && storedAlike(r.Namespaces, other.Namespaces) &&
		slices.EqualFunc(r.Phases, other.Phases, func(a, b Phase) bool {
			return a.Name == b.Name && slices.EqualFunc(a.Components, b.Components, (*Component).equal)
		})
}

func (c *Component) equal(other *Component) bool {
	return storedAlike(c.Provenance, other.Provenance) &&
		slices.EqualFunc(c.Hooks, other.Hooks, func(a, b Hook) bool { return a.Hash == b.Hash }) &&
		slices.EqualFunc(c.Objects, other.Objects, func(a, b *manifest.Object) bool {
			return a.Hash == b.Hash && a.Origin == b.Origin && a.Unresolved == b.Unresolved
		})
}

// storedAlike compares as JSON, in which an empty list or map is the same as none.
func storedAlike[T Provenance | []Certificate | []v1alpha1.Namespace](a, b T) bool {
	x, _ := json.Marshal(a) // These types always encode.
	y, _ := json.Marshal(b)
	return bytes.Equal(x, y)
}
