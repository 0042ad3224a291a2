package release

import (
	"cmp"
	"slices"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// Policy is how a component's objects are treated. It is stored with the render, since it also governs a rollback.
type Policy struct {
	Adopt     bool                     `json:"adopt,omitempty"`
	Recreate  bool                     `json:"recreate,omitempty"`
	Ignore    []v1alpha1.IgnoreRule    `json:"ignore,omitempty"`
	Readiness []v1alpha1.ReadinessRule `json:"readiness,omitempty"`
	// StorageNamespace holds the records of the Helm release to adopt, unless it is empty.
	StorageNamespace string `json:"storageNamespace,omitempty"`
}

// HelmRecords returns the namespace that holds the records of the Helm release to adopt, and the release's name.
func (p *Provenance) HelmRecords() (namespace, name string) {
	namespace, name = p.HelmRelease()
	return cmp.Or(p.StorageNamespace, namespace), name
}

// Takeover is how a render relates to a Helm release that it adopts.
type Takeover string

const (
	// TakeoverAsIs means that the render is the release's own manifest.
	TakeoverAsIs Takeover = "AsIs"
	// TakeoverUpgrade means that the chart or its values differ from the release's.
	TakeoverUpgrade Takeover = "Upgrade"
)

// Hook is an object that a chart creates at certain events, and that is no part of the inventory.
type Hook struct {
	*manifest.Object
	HookRules
}

// HookRules says when a hook runs and when it is deleted. It is part of the stored format.
type HookRules struct {
	Events   []string `json:"events"`
	Policies []string `json:"policies,omitempty"`
}

// HooksAt returns the component's hooks for an event such as pre-install, in the order in which they run.
func (c *Component) HooksAt(event string) []Hook {
	return slices.DeleteFunc(slices.Clone(c.Hooks), func(h Hook) bool { return !slices.Contains(h.Events, event) })
}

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
