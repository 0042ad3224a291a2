package release

import (
	"slices"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// DroppedField is an unknown field in an object of an adopted Helm release. Helm 3 sends such a field and the API
// server drops it, whereas server-side apply refuses the object.
type DroppedField struct {
	Object manifest.ID `json:"object"`
	// Path has [*] for the index of any list.
	Path string `json:"path"`
}

// WasDropped reports whether a field is among known: in the same object or, as after a rename, in one of its kind that
// is no longer rendered. Anywhere else it is a new mistake.
func WasDropped(known []DroppedField, field DroppedField, rendered map[manifest.ID]bool) bool {
	return slices.ContainsFunc(known, func(old DroppedField) bool {
		renamed := old.Object.Is(field.Object.GroupKind()) && !rendered[old.Object]
		return old.Path == field.Path && (old.Object == field.Object || renamed)
	})
}
