package execute

import (
	"slices"
	"strings"
	"sync"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// awaitedGroups returns the API groups whose CRDs the current release depends on, and does not apply.
func (x *Executor) awaitedGroups() map[string]bool {
	groups := map[string]bool{}
	for _, c := range x.Revisions.Current.Components() {
		for api, found := range c.APIs {
			if !found {
				groups[manifest.GroupOfAPI(api)] = true
			}
		}
		for _, name := range c.SharedCRDs {
			_, group, _ := strings.Cut(name, ".")
			groups[group] = true
		}
	}
	return groups
}

// APIChanges names the APIs that have arrived, and the CRDs of crds/ that others have deleted or created.
func (x *Executor) APIChanges() (changes []string) {
	if x.plan() == nil {
		return nil
	}
	served := sync.OnceValue(x.Cluster.APIVersions)
	for _, phase := range x.plan().Phases {
		for _, c := range phase.Components {
			if len(c.APIs) > 0 {
				changes = append(changes, c.ArrivedAPIs(served())...)
			}
		}
		for _, step := range phase.Steps {
			if x.usesAsItIs(step) && (!step.Shared || x.Cluster.Watches.NamedCRD(step.ID.Name) == nil) {
				changes = append(changes, step.ID.Name)
			}
		}
	}
	return slices.DeleteFunc(changes, func(api string) bool { return x.Cluster.Silent(manifest.GroupOfAPI(api)) })
}
