package execute

import (
	"slices"
	"strings"
	"sync"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// awaitedGroups returns the API groups whose CRDs the current release depends on, and does not apply.
func (s *Scope) awaitedGroups() map[string]bool {
	groups := map[string]bool{}
	for _, c := range s.Revisions.Current.Components() {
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
func APIChanges(s *Scope) (changes []string) {
	if s.plan() == nil {
		return nil
	}
	served := sync.OnceValue(s.Cluster.APIVersions)
	for _, phase := range s.plan().Phases {
		for _, c := range phase.Components {
			if len(c.APIs) > 0 {
				changes = append(changes, c.ArrivedAPIs(served())...)
			}
		}
		for _, step := range phase.Steps {
			if s.usesAsItIs(step) && (!step.Shared || s.Cluster.Watches.NamedCRD(step.ID.Name) == nil) {
				changes = append(changes, step.ID.Name)
			}
		}
	}
	return slices.DeleteFunc(changes, func(api string) bool { return s.Cluster.Silent(manifest.GroupOfAPI(api)) })
}
