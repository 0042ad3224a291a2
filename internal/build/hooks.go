package build

import (
	"cmp"
	"slices"

	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/model/manifest"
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

// formerObjects returns those of a render's skipped hooks that were ordinary objects in a stored render. The others are
// of no concern, and may have another name at every render.
func formerObjects(skipped []manifest.ID, namespace string, stored ...*release.Component) (found []manifest.ID) {
	var former []manifest.ID
	for _, c := range stored {
		if c == nil {
			continue
		}
		former = append(former, c.SkippedHooks...)
		for _, object := range c.Objects {
			former = append(former, object.ID)
		}
	}
	for _, id := range skipped {
		namespaced, clusterScoped := id, id
		namespaced.Namespace, clusterScoped.Namespace = cmp.Or(id.Namespace, namespace), ""
		at := slices.IndexFunc(former, func(old manifest.ID) bool { return old == namespaced || old == clusterScoped })
		if at >= 0 {
			found = append(found, former[at])
		}
	}
	return found
}
