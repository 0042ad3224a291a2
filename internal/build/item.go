package build

import (
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/fault/redact"
	"github.com/platformbundle/operator/internal/model/release"
)

// concurrency bounds the components of one bundle that are fetched or rendered at once.
const concurrency = 16

// item is one component on its way through a build. Its spec never changes, gathering settles its inputs, and the
// draft is filled as the stages go.
type item struct {
	spec   *v1alpha1.Component
	past   past
	inputs inputs
	draft
}

// newItems returns the items of each phase.
func newItems(request Request) [][]*item {
	phases, pastOf := make([][]*item, len(request.Spec.Phases)), pasts(request)
	seen := map[string]string{}
	for i, phase := range request.Spec.Phases {
		for j := range phase.Components {
			spec := &phase.Components[j]
			it := &item{spec: spec, past: pastOf(spec.Name), inputs: inputs{spec: spec}}
			it.draft = draft{
				place: release.Place(phase.Name, spec.Name), namespace: spec.GetNamespace(),
				component: &release.Component{Provenance: provenanceOf(request.Spec, spec)},
			}
			if other, taken := seen[spec.Name]; taken {
				it.fail(invalidf("phase %s has a component of the same name: rename one", other))
			}
			seen[spec.Name] = phase.Name
			phases[i] = append(phases[i], it)
		}
	}
	return phases
}

func provenanceOf(bundle *v1alpha1.PlatformBundleSpec, spec *v1alpha1.Component) release.Provenance {
	return release.Provenance{
		Name: spec.Name, Namespace: spec.Namespace, Spec: digestOf(*spec), Source: digestOf(spec.Source),
		Install: release.Install{Release: releaseName(spec)}, ReadsSecrets: readsSecrets(bundle, spec),
		Policy: release.Policy{
			Adopt: spec.Adopt, Recreate: spec.Recreate,
			Ignore: spec.Ignore, Readiness: spec.Readiness, StorageNamespace: spec.StorageNamespace,
		},
	}
}

func each(items []*item, do func(*item)) {
	var group errgroup.Group
	group.SetLimit(concurrency)
	for _, it := range items {
		group.Go(func() error {
			defer fault.Recover(it.fail)
			do(it)
			return nil
		})
	}
	_ = group.Wait() // Faults are kept with their items.
}

// take gives the item a stored render.
func (it *item) take(stored *release.Component) {
	c := it.component
	c.Content, c.Version, c.Given, c.APIs = stored.Content, stored.Version, stored.Given, stored.APIs
	c.Install, c.Takeover, c.HandedOver, c.ReadAt = stored.Install, stored.Takeover, stored.HandedOver, stored.ReadAt
	c.Warnings, c.Conversions, c.Unchecked = stored.Warnings, stored.Conversions, stored.Unchecked
	c.Objects, c.Hooks, c.SkippedHooks = stored.Objects, stored.Hooks, stored.SkippedHooks
	c.Certificates, c.LookedUp, c.HelmObjects = stored.Certificates, stored.LookedUp, stored.HelmObjects
	c.Dropped, c.Regenerated, c.CRDsDir = stored.Dropped, stored.Regenerated, stored.CRDsDir
	it.reused = true
	if !slices.Contains(it.past.own(), stored) {
		c.Takeover = "" // It did that under its former name.
	}
}

// finish gives the component its values, and a result what is wrong with it. secrets returns all that the build has
// read.
func (it *item) finish(result *Result, secrets func() *redact.Set) {
	if it.inputs.missing != nil && it.past.current != nil {
		it.component.Values = it.past.current.Values // It keeps that render for now.
	} else {
		it.component.Values = it.inputs.storedValues(it.component.ReadsSecrets, secrets)
	}
	if s := it.inputs.substitution; s != nil {
		addSubstitutionHints(it.faults)
		s.concealWarnings(&it.draft)
		result.Undefined = append(result.Undefined, s.filler.Undefined()...)
	}
	result.Faults = append(result.Faults, it.faults...)
}
