package build

import (
	"cmp"
	"slices"

	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/model/release"
)

// weighedHook is a hook with its place in the order.
type weighedHook struct {
	release.Hook
	weight int
}

// sortHooks orders hooks as Helm does: by weight, then by name, then by kind.
func sortHooks(weighed []weighedHook) []release.Hook {
	slices.SortStableFunc(weighed, func(a, b weighedHook) int {
		return cmp.Or(cmp.Compare(a.weight, b.weight), cmp.Compare(a.ID.Name, b.ID.Name),
			cmp.Compare(render.InstallOrder(a.ID.Kind), render.InstallOrder(b.ID.Kind)))
	})
	hooks := make([]release.Hook, len(weighed))
	for i, hook := range weighed {
		hooks[i] = hook.Hook
	}
	return hooks
}
