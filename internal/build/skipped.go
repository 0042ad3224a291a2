package build

import (
	"cmp"
	"slices"

	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
)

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
