package release

import (
	"slices"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// HasHook reports whether some component has an object as a hook, whatever its events. A nil Release has none.
func (r *Release) HasHook(id manifest.ID) bool {
	for _, c := range r.Components() {
		if slices.Contains(c.SkippedHooks, id) ||
			slices.ContainsFunc(c.Hooks, func(h Hook) bool { return h.ID == id }) {
			return true
		}
	}
	return false
}
