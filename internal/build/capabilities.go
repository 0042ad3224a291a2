package build

import (
	"context"
	"slices"

	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/certs/certmanager"
	"github.com/platformbundle/operator/internal/model/customize"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
)

// capabilities returns what a component's chart sees of the cluster, given the APIs that earlier phases bring.
func (r *run) capabilities(it *item, earlier []string) render.Capabilities {
	apis := slices.Concat(r.cluster.APIVersions(), earlier, r.silentAPIs(it.current))
	if it.spec.IssueCertificates {
		apis = append(apis, certmanager.APIVersions...)
	}
	slices.Sort(apis)
	return render.Capabilities{
		KubeVersion: r.cluster.Version(), APIVersions: slices.Compact(apis), ForeignCRDs: r.foreignCRDs(it),
	}
}

// silentAPIs lists the APIs that a stored render, which may be nil, counts on and that do not answer now. Discovery
// does not know their kinds if they have been down since the program started.
func (r *run) silentAPIs(stored *release.Component) (apis []string) {
	if stored == nil {
		return nil
	}
	for api, found := range stored.APIs {
		if found {
			apis = append(apis, api)
		}
	}
	for _, object := range stored.Objects {
		apis = append(apis, object.ID.Group+"/"+object.Version+"/"+object.ID.Kind)
	}
	return slices.DeleteFunc(apis, func(api string) bool { return !r.silent(api) })
}

func (r *run) silent(api string) bool { return r.cluster.Silent(manifest.GroupOfAPI(api)) }

// withoutOutdated drops the stored renders whose charts would now get other answers about the cluster's APIs. Only a
// request reads discovery for that, since the watch of CRDs shows nearly all that arrives.
func (r *run) withoutOutdated(it *item, stored []*release.Component) ([]*release.Component, error) {
	if r.Refetch && slices.ContainsFunc(stored, func(s *release.Component) bool { return len(s.APIs) > 0 }) {
		if err := r.discover(); err != nil {
			return nil, err
		}
	}
	kept := slices.DeleteFunc(slices.Clone(stored), func(s *release.Component) bool { return r.apisChanged(it, s) })
	it.outdated = len(kept) < len(stored)
	return kept, nil
}

// apisChanged counts an API that has gone only on request, as a new render would prune what was made for it.
func (r *run) apisChanged(it *item, stored *release.Component) bool {
	if len(stored.APIs) == 0 {
		return false
	}
	changed := stored.ArrivedAPIs(r.cluster.APIVersions())
	if r.Refetch {
		changed = append(changed, stored.DepartedAPIs(r.capabilities(it, r.declaredAPIs()).APIVersions)...)
	}
	return slices.ContainsFunc(changed, func(api string) bool { return !r.silent(api) })
}

// declaredAPIs lists the APIs of the stored releases' CRDs, which may not be applied yet.
func (r *run) declaredAPIs() (apis []string) {
	for _, stored := range []*release.Release{r.Current, r.Pending} {
		for _, object := range stored.Objects() {
			if object.Definition != nil {
				apis = append(apis, object.Definition.APIs()...)
			}
		}
	}
	return apis
}

// missesGuardedObjects checks, on request, a stored render of which it is not known what APIs it saw, such as the
// manifest of an adopted release. It reports whether the chart now has objects for an API that it asks about.
func (r *run) missesGuardedObjects(ctx context.Context, it *item, stored *release.Component) bool {
	known := stored.APIs != nil && stored.Takeover != release.TakeoverAsIs
	if !r.Refetch || known || stored.Version == "" || r.discover() != nil {
		return false
	}
	trial := &item{spec: it.spec, component: &release.Component{Provenance: it.component.Provenance}}
	input := r.renderInput(it, stored.Revision, nil)
	input.Lookup = func(ctx context.Context, query render.Query) ([]byte, error) { return r.lookup(ctx, trial, query) }
	output, err := r.Renderer.Render(ctx, input)
	if err != nil {
		return false // The stored render is all there is.
	}
	documents, _, _ := customize.Patch(output.Documents, it.spec.Patches, it.spec.GetNamespace())
	misses := slices.ContainsFunc(documents, func(document manifest.Document) bool {
		kind := manifest.KindOf(document.Fields)
		api := kind.GroupVersion().String()
		replaced := it.spec.IssueCertificates && slices.Contains(certmanager.APIVersions, api)
		return !manifest.BuiltIn(kind.Group) && output.APIs.Found(kind.Group) && !stored.Templates(api) && !replaced &&
			render.HookOf(document.Fields) == nil &&
			!slices.ContainsFunc(stored.Objects, func(o *manifest.Object) bool { return o.ID.Is(kind.GroupKind()) })
	})
	it.outdated = it.outdated || misses
	return misses
}
