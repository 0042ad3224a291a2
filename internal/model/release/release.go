// Package release holds a bundle's rendered output: all that is needed to roll it out, or repair it, with no source.
package release

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// Release is the rendered output of a bundle. It is never changed once made.
type Release struct {
	Phases []Phase
	// Certificates are those of the spec.
	Certificates []Certificate
	Namespaces   []v1alpha1.Namespace
}

// Phase is the output of one phase.
type Phase struct {
	Name       string
	Components []*Component
}

// Component is the output of one component.
type Component struct {
	Provenance
	Objects []*manifest.Object
	// Hooks are in the order in which they run.
	Hooks []Hook
	// Unchecked holds those of the render's warnings that tell of a check which was left out. It is not stored.
	Unchecked []string
	// Values is zero in a render that was stored in format 1.
	Values Values
}

// Values holds, as JSON, the values that a component was given. It is part of the stored format.
type Values struct {
	Plain string `json:"plain"`
	// Masked is Plain with a marker for all that came from a Secret. It is empty if nothing did.
	Masked string `json:"masked,omitempty"`
}

// Provenance is what a component was rendered from. It is part of the stored format.
type Provenance struct {
	Name string `json:"name"`
	// Namespace is the namespace that the spec gives, to be created if it is missing.
	Namespace string `json:"namespace,omitempty"`
	// Spec is the digest of the component's spec.
	Spec string `json:"spec"`
	// Source is the digest of the source's address, its verifying keys and what it resolved to. Content is that of what
	// it delivered.
	Source  string `json:"source"`
	Content string `json:"content"`
	// OpenEnded means that the content came with nothing to show that it is whole, such as a length or a checksum.
	OpenEnded bool `json:"openEnded,omitempty"`
	// Version is the chart's version, and empty for manifests.
	Version string `json:"version,omitempty"`
	// Resolved is the tag, branch or commit that the source resolved to, if any.
	Resolved string `json:"resolved,omitempty"`
	// Given is the digest of the source's content and the values, even where the render is not to be reused.
	Given string `json:"given,omitempty"`
	Install
	Policy
	Takeover Takeover `json:"takeover,omitempty"`
	// HelmObjects are those of the Helm release that the render adopts. What the bundle lacks of them is pruned.
	HelmObjects []HelmObject `json:"helmObjects,omitempty"`
	// HandedOver is how another bundle had installed the chart, if this is its first render here.
	HandedOver Install `json:"handedOver,omitzero"`
	// Provisional means that the component depends on what earlier phases make, and must be looked at again when its
	// own phase starts.
	Provisional bool `json:"provisional,omitempty"`
	// Sight is set for a preview.
	Sight    Sight    `json:"sight,omitzero"`
	Warnings []string `json:"warnings,omitempty"`
	// Conversions tell of the objects that are written for an API that the cluster no longer serves.
	Conversions []string `json:"conversions,omitempty"`
	// Certificates stand in for the component's cert-manager objects.
	Certificates []Certificate `json:"certificates,omitempty"`
	// SkippedHooks lists the component's former objects that are now hooks which never run, such as tests.
	SkippedHooks []manifest.ID `json:"skippedHooks,omitempty"`
	// Dropped are the unknown fields of the Helm release that was adopted, which later renders may have too.
	Dropped []DroppedField `json:"dropped,omitempty"`
	// Regenerated lists the requests for which the render has new random values.
	Regenerated []Regeneration `json:"regenerated,omitempty"`
	// LookedUp lists the Secrets that the chart read, whose values must stay out of messages.
	LookedUp []manifest.ID `json:"lookedUp,omitempty"`
	// APIs is nil if it is not known what the chart asked of .Capabilities.APIVersions.
	APIs Answers `json:"apis,omitzero"`
	// SharedCRDs names the CRDs of crds/ that exist and are left to others.
	SharedCRDs []string `json:"sharedCRDs,omitempty"`
	// CRDsDir is set if the objects of crds/ depend on nothing but its files.
	CRDsDir CRDsDir `json:"crdsDir,omitzero"`
	// ReadsSecrets means that values or variables came from a Secret, which a later spec may no longer name.
	ReadsSecrets bool `json:"readsSecrets,omitempty"`
	// ReadAt is set with it, to a digest that changes whenever a value may have: that of the bundle's vars and of the
	// resource versions of the objects that were read.
	ReadAt string `json:"readAt,omitempty"`
}

// HelmObject is an object in the manifest of a Helm release.
type HelmObject struct {
	manifest.ID
	Version string `json:"version"`
}

// Sight is what a preview was rendered from: the lookups that it made, and a digest of their answers and its inputs.
type Sight struct {
	Lookups []Lookup `json:"lookups,omitempty"`
	Digest  string   `json:"digest"`
}

// Lookup holds the arguments of a chart's lookup.
type Lookup struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name,omitempty"`
}

// ShownVersion is the version that status and history give.
func (p *Provenance) ShownVersion() string { return cmp.Or(p.Version, p.Resolved) }

// Install identifies one render of a component.
type Install struct {
	// Input is the digest of all that the render depends on, capabilities and lookups aside. A render with no Input
	// is never reused.
	Input string `json:"input,omitempty"`
	// Release is the Helm release, as namespace/name.
	Release string `json:"release,omitempty"`
	// Revision is .Release.Revision. Above 1, .Release.IsUpgrade was true.
	Revision int32 `json:"revision"`
	// Inherited means that the render was another bundle's.
	Inherited bool `json:"inherited,omitempty"`
}

// HelmRelease returns the two parts of Release.
func (i Install) HelmRelease() (namespace, name string) {
	namespace, name, _ = strings.Cut(i.Release, "/")
	return namespace, name
}

// Components yields every component with the index of its phase. A nil Release has none.
func (r *Release) Components() iter.Seq2[int, *Component] {
	return func(yield func(int, *Component) bool) {
		if r == nil {
			return
		}
		for i, phase := range r.Phases {
			for _, component := range phase.Components {
				if !yield(i, component) {
					return
				}
			}
		}
	}
}

// ByName returns the components by name.
func (r *Release) ByName() map[string]*Component {
	components := map[string]*Component{}
	for _, component := range r.Components() {
		components[component.Name] = component
	}
	return components
}

// Objects returns every object by ID.
func (r *Release) Objects() map[manifest.ID]*manifest.Object {
	objects := map[manifest.ID]*manifest.Object{}
	for _, component := range r.Components() {
		for _, object := range component.Objects {
			objects[object.ID] = object
		}
	}
	return objects
}

// Final reports whether nothing in the release is left to be worked out during its rollout.
func (r *Release) Final() bool {
	for _, component := range r.Components() {
		if component.Provisional || component.Unresolved() {
			return false
		}
	}
	return true
}

// Unresolved reports whether the component has an object of an unknown kind.
func (c *Component) Unresolved() bool {
	return slices.ContainsFunc(c.Objects, func(o *manifest.Object) bool { return o.Unresolved })
}

// Place names a component as messages do.
func Place(phase, component string) string { return "phase " + phase + ", component " + component }
