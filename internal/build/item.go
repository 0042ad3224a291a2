package build

import (
	"cmp"
	"slices"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/source"
)

// item is one component on its way through a build.
type item struct {
	spec  *v1alpha1.Component
	place string
	// current is the component in the current release, succeeded in the last that succeeded, and pending in the
	// one that waits for approval. Each may be nil.
	current, succeeded, pending *release.Component

	// installed means that the bundle has succeeded with the component.
	installed bool

	// substitution is nil unless the component sets substitute.
	substitution *substitution

	// component is filled as the stages go.
	component *release.Component
	// reused means that component has its objects from a stored render.
	reused bool
	// outdated means that a stored render was passed over, as the APIs that its chart asks about have changed.
	outdated bool
	// missing is a reference that does not exist. It is no fault yet, as an earlier phase may make it.
	missing error
	values  []byte
	// secretFiles holds those of the values files that came from Secrets.
	secretFiles []manifest.Fields
	artifact    *source.Artifact
	seen        sighting
	documents   []manifest.Document
	hooks       []weighedHook
	faults      []*fault.Fault
}

func (r *run) newItems() []*item {
	var items []*item
	current, previous, pending := r.Current.ByName(), r.Previous.ByName(), r.Pending.ByName()
	seen := map[string]string{}
	for _, phase := range r.Spec.Phases {
		first := len(items)
		for i := range phase.Components {
			spec := &phase.Components[i]
			it := &item{spec: spec, place: release.Place(phase.Name, spec.Name)}
			it.current, it.pending = current[spec.Name], pending[spec.Name]
			if old := previous[spec.Name]; old != nil && old.Install == r.Installed[spec.Name] {
				it.succeeded = old
			}
			it.component = &release.Component{Provenance: release.Provenance{
				Name: spec.Name, Namespace: spec.Namespace, Spec: digestOf(*spec), Source: digestOf(spec.Source),
				Install: release.Install{Release: spec.GetNamespace() + "/" + spec.GetReleaseName()},
				Policy:  policyOf(spec), ReadsSecrets: readsSecrets(r.Spec, spec),
			}}
			if other, taken := seen[spec.Name]; taken {
				it.fail(invalidf("phase %s has a component of the same name: rename one", other))
			}
			seen[spec.Name] = phase.Name
			items = append(items, it)
		}
		r.phases = append(r.phases, items[first:len(items):len(items)])
	}
	return items
}

func (it *item) fail(err error) { it.faults = append(it.faults, fault.From(err).At(it.place)) }

func (it *item) failAt(document manifest.Document, err error) {
	it.faults = append(it.faults, fault.From(err).At(it.place+", "+document.Origin.String()))
}

// warn never writes to the warnings of a stored render, which the component may share.
func (it *item) warn(warnings ...string) {
	it.component.Warnings = append(slices.Clip(it.component.Warnings), warnings...)
}

// take gives the item a stored render.
func (it *item) take(stored *release.Component) {
	c := it.component
	c.Content, c.Version, c.Given, c.APIs = stored.Content, stored.Version, stored.Given, stored.APIs
	c.Install, c.Takeover = stored.Install, stored.Takeover
	c.Warnings, c.Conversions, c.Unchecked = stored.Warnings, stored.Conversions, stored.Unchecked
	c.Objects, c.Hooks, c.SkippedHooks = stored.Objects, stored.Hooks, stored.SkippedHooks
	c.Certificates, c.LookedUp = stored.Certificates, stored.LookedUp
	c.Dropped, c.Regenerated = stored.Dropped, stored.Regenerated
	it.reused = true
	if stored != it.current && stored != it.succeeded && stored != it.pending {
		c.Takeover = "" // It did that under its former name.
	}
}

// references lists the ConfigMaps and Secrets that the component reads.
func (it *item) references() []manifest.ID {
	return slices.Concat(source.References(it.spec.Source), it.valueReferences())
}

// outline returns the IDs of the item's objects, as far as they are known before normalising, and its CRDs.
func (it *item) outline() (ids []manifest.ID, definitions []*manifest.Definition) {
	for _, object := range it.component.Objects {
		ids = append(ids, object.ID)
		if object.Definition != nil {
			definitions = append(definitions, object.Definition)
		}
	}
	for _, document := range it.documents {
		id := it.idOf(document)
		ids = append(ids, id)
		if id.Is(manifest.CRD) {
			definitions = append(definitions, manifest.DefinitionOf(document.Fields))
		}
	}
	return ids, definitions
}

// idOf returns a document's ID as if its kind were namespaced.
func (it *item) idOf(document manifest.Document) manifest.ID {
	id := manifest.IDOf(document.Fields)
	id.Namespace = cmp.Or(id.Namespace, it.spec.GetNamespace())
	return id
}
