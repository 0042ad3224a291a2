package build

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/certs/certmanager"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
)

// apis tells what charts see of the cluster's APIs, and whether a stored render has seen others.
type apis struct {
	cluster Cluster
	bundle  string
	// stored holds the current and the pending release, and refetch is as in Request.
	stored  []*release.Release
	refetch bool
	// discover reads the cluster's APIs, once and only if something is rendered.
	discover func() error
}

func newAPIs(ctx context.Context, c Cluster, request Request) *apis {
	began := time.Now()
	return &apis{
		cluster: c, bundle: request.Bundle,
		stored: []*release.Release{request.Current, request.Pending}, refetch: request.Refetch,
		discover: sync.OnceValue(func() error {
			manifest.PrepareTypes()
			return c.Discover(ctx, began)
		}),
	}
}

// capabilities returns what a component's chart sees of the cluster, given the APIs that earlier phases bring.
func (a *apis) capabilities(it *item, earlier []string) render.Capabilities {
	served := slices.Concat(a.cluster.APIVersions(), earlier, a.silentAPIs(it.past.current))
	if it.spec.IssueCertificates {
		served = append(served, certmanager.APIVersions...)
	}
	slices.Sort(served)
	return render.Capabilities{
		KubeVersion: a.cluster.Version(), APIVersions: slices.Compact(served), ForeignCRDs: a.foreignCRDs(it.spec),
	}
}

// foreignCRDs lists the live CRDs that a component's crds/ will not replace.
func (a *apis) foreignCRDs(spec *v1alpha1.Component) (names []string) {
	for _, crd := range a.cluster.CRDs() {
		if crd.Bundle != a.bundle && !spec.Adopt {
			names = append(names, crd.Key.Name)
		}
	}
	return names
}

// silentAPIs lists the APIs that a stored render, which may be nil, counts on and that do not answer now. Discovery
// does not know their kinds if they have been down since the program started.
func (a *apis) silentAPIs(stored *release.Component) (apis []string) {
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
	return slices.DeleteFunc(apis, func(api string) bool { return !a.silent(api) })
}

func (a *apis) silent(api string) bool { return a.cluster.Silent(manifest.GroupOfAPI(api)) }

// withoutOutdated drops the stored renders whose charts would now get other answers about the cluster's APIs. Only a
// request reads discovery for that, since the watch of CRDs shows nearly all that arrives.
func (a *apis) withoutOutdated(it *item, stored []*release.Component) ([]*release.Component, error) {
	if a.refetch && slices.ContainsFunc(stored, func(s *release.Component) bool { return len(s.APIs) > 0 }) {
		if err := a.discover(); err != nil {
			return nil, err
		}
	}
	kept := slices.DeleteFunc(slices.Clone(stored), func(s *release.Component) bool { return a.changed(it, s) })
	it.inputs.outdated = len(kept) < len(stored)
	return kept, nil
}

// changed counts an API that has gone only on request, as a new render would prune what was made for it.
func (a *apis) changed(it *item, stored *release.Component) bool {
	if len(stored.APIs) == 0 {
		return false
	}
	changed := stored.ArrivedAPIs(a.cluster.APIVersions())
	if a.refetch {
		changed = append(changed, stored.DepartedAPIs(a.capabilities(it, a.declaredAPIs()).APIVersions)...)
	}
	return slices.ContainsFunc(changed, func(api string) bool { return !a.silent(api) })
}

// declaredAPIs lists the APIs of the stored releases' CRDs, which may not be applied yet.
func (a *apis) declaredAPIs() (apis []string) {
	for _, stored := range a.stored {
		for _, object := range stored.Objects() {
			if object.Definition != nil {
				apis = append(apis, object.Definition.APIs()...)
			}
		}
	}
	return apis
}
