package engine

import (
	"slices"
	"strings"
	"sync"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// awaitedGroups returns the API groups whose CRDs the current release depends on, and does not apply.
func (p *pass) awaitedGroups() map[string]bool {
	groups := map[string]bool{}
	for _, c := range p.record.Current.Components() {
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

// apisChanged reports that the cluster's APIs are not those that the current release was built for. It says so once
// for each change, as a build may fail or be held back.
func (p *pass) apisChanged() bool {
	changes := p.apiChanges()
	changed := p.reader.hasNotSeen(changes)
	p.reader.apiChanges = changes
	return changed
}

// hasNotSeen reports whether any of the changes has yet to cause a reading.
func (r *reader) hasNotSeen(changes []string) bool {
	return slices.ContainsFunc(changes, func(change string) bool { return !slices.Contains(r.apiChanges, change) })
}

// apiChanges names the APIs that have arrived, and the CRDs of crds/ that others have deleted or created.
func (p *pass) apiChanges() (changes []string) {
	if p.plan == nil {
		return nil
	}
	served := sync.OnceValue(p.cluster.APIVersions)
	for _, phase := range p.plan.Phases {
		for _, c := range phase.Components {
			if len(c.APIs) > 0 {
				changes = append(changes, c.ArrivedAPIs(served())...)
			}
		}
		for _, step := range phase.Steps {
			if p.usesAsItIs(step) && (!step.Shared || p.cluster.Watches.NamedCRD(step.ID.Name) == nil) {
				changes = append(changes, step.ID.Name)
			}
		}
	}
	return slices.DeleteFunc(changes, func(api string) bool { return p.cluster.Silent(manifest.GroupOfAPI(api)) })
}
