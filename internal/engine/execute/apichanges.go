package execute

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/platformbundle/operator/internal/engine/decide"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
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

// usesAsItIs reports whether a step is a file of crds/ whose CRD is another's, if only since the last build.
func (s *Scope) usesAsItIs(step *order.Step) bool {
	if !step.Shareable || step.Shared {
		return step.Shared
	}
	actual, entry := s.Cluster.Watches.NamedCRD(step.ID.Name), s.entry(step.ID)
	return actual != nil && entry != nil && !actual.Ours() && actual.UID != entry.UID &&
		(entry.UID != "" || !decide.Adoptable(step))
}

// awaitCRD is the outcome of a CRD that is used as it is: it only has to be served.
func (x *Executor) awaitCRD(step *order.Step) decide.Outcome {
	actual, holder := x.Cluster.Watches.NamedCRD(step.ID.Name), x.Claims.Holder(step.ID)
	switch {
	case actual == nil && holder != "":
		return decide.Waits("waits for PlatformBundle " + holder + " to create it")
	case actual == nil || !step.Shared:
		return decide.Follows("has changed, and is looked at again")
	case !actual.Ready():
		return decide.Waits(actual.Health.Detail)
	}
	if actual.Definition.OlderThan(step.Definition) {
		owner := cmp.Or(actual.Installer, "another bundle")
		if holder != "" {
			owner = "PlatformBundle " + holder
		}
		x.Found.note(step.ID.String() + " lacks fields or versions that component " + step.Component +
			" has in crds/, and is left to " + owner + ": upgrade it there")
	}
	return decide.InPlace(actual.Health)
}
