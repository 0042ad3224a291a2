package engine

import (
	"context"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/platformbundle/operator/internal/certs"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/hooks"
	"github.com/platformbundle/operator/internal/kube/watch"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/store"
)

// kindCache holds the cluster's kinds still for the length of a pass, so that it writes only kinds that it watches.
type kindCache struct {
	cluster *kube.Cluster
	kinds   map[schema.GroupKind]*kube.Kind
}

func newKindCache(c *kube.Cluster) *kindCache {
	return &kindCache{cluster: c, kinds: map[schema.GroupKind]*kube.Kind{}}
}

func (k *kindCache) get(groupKind schema.GroupKind) *kube.Kind {
	kind, known := k.kinds[groupKind]
	if !known {
		kind = k.cluster.Kind(groupKind)
		k.kinds[groupKind] = kind
	}
	return kind
}

// servedVersion returns the wanted version or, failing that, another. The kind must serve one.
func servedVersion(kind *kube.Kind, wanted string) string {
	if kind.Serves(wanted) {
		return wanted
	}
	return kind.Served[0]
}

// follow tells the watches what concerns the bundle.
func (p *pass) follow() {
	interest := watch.Interest{Namespaces: map[string]bool{}, Kinds: map[schema.GroupKind]bool{}}
	interest.Groups = p.awaitedGroups()
	interest.Details = map[types.NamespacedName]bool{}
	type use struct {
		schema.GroupVersionKind
		namespace string
	}
	used := map[use]bool{}
	note := func(id manifest.ID, version string) {
		used[use{id.GroupKind().WithVersion(version), id.Namespace}], interest.Kinds[id.GroupKind()] = true, true
		interest.Namespaces[id.Namespace] = true
		if id.Is(manifest.Namespace) {
			interest.Namespaces[id.Name] = true
		}
	}
	for id, entry := range p.record.Inventory {
		note(id, entry.Version)
	}
	if p.plan != nil {
		for id, step := range p.plan.Steps {
			note(id, step.Version)
			if step.Readiness != nil {
				interest.Details[types.NamespacedName{Namespace: id.Namespace, Name: id.Name}] = true
			}
			if step.Definition != nil {
				interest.Kinds[step.Definition.Kind] = true
			}
		}
	}
	for _, stored := range []*release.Release{p.record.Current, p.record.Previous} {
		for _, component := range stored.Components() {
			for _, hook := range component.Hooks {
				if hooks.Runs(hook.ID) {
					note(hook.ID, hook.Version)
				}
			}
		}
	}
	p.noteJobs()
	for id := range p.jobs {
		note(id, "v1")
	}
	// Interest comes first: a CRD that changes after its kind was looked up must wake the bundle.
	p.cluster.Watches.Attend(p.bundle.Name, interest)
	targets := map[watch.Target]bool{}
	p.kinds = newKindCache(p.cluster)
	for gvk := range used {
		if kind := p.kinds.get(gvk.GroupKind()); kind.Serves(gvk.Version) && (kind.CRD == nil || kind.CRD.Ready() || kind.CRD.Deleting) {
			targets[kind.Ref(gvk.Version, manifest.ID{Namespace: gvk.namespace}).Target()] = true
		}
	}
	if interest.Kinds[manifest.VolumeClaim] {
		targets[watch.StorageClasses] = true
	}
	if last := p.reader.last; last != nil {
		for id := range last.References {
			targets[kube.DataRef(id).Alone()] = true
		}
	}
	for _, target := range certs.Targets(p.bundle, p.plan) {
		targets[target] = true
	}
	p.cluster.Watches.Follow(p.bundle.Name, targets)
}

// rediscoverEvery paces the search for an aggregated API's kinds, which no watch announces.
const rediscoverEvery = 5 * time.Second

// unserved says why objects of a kind cannot be written now, or returns "" if they can.
func (p *pass) unserved(ctx context.Context, gvk schema.GroupVersionKind) (string, error) {
	kind := p.kinds.get(gvk.GroupKind())
	switch {
	case kind != nil && kind.CRD != nil && !kind.CRD.Ready():
		return "waits for CustomResourceDefinition " + kind.CRD.Key.Name + ", which " + kind.CRD.Health.Detail, nil
	case kind.Serves(gvk.Version):
		return "", nil
	case kind != nil && kind.CRD != nil:
		return "waits for CustomResourceDefinition " + kind.CRD.Key.Name + " to serve version " + gvk.Version, nil
	}
	every := rediscoverEvery
	if api := p.plan.Steps[manifest.NewID(manifest.APIService, "", gvk.Version+"."+gvk.Group)]; api != nil && p.outcomes[api].ready {
		every /= 10 // Discovery is about to catch up.
	}
	p.wakeIn(every)
	if err := p.cluster.Discover(ctx, p.now.Add(-every)); err != nil {
		return "", err
	}
	if p.cluster.Kind(gvk.GroupKind()).Serves(gvk.Version) {
		p.wakeIn(0)
	}
	if p.cluster.Silent(gvk.Group) {
		return "waits for API " + gvk.GroupVersion().String() + ", which does not answer: check its APIService", nil
	}
	return "waits for a CRD or an API that serves " + gvk.Kind + " in " + gvk.GroupVersion().String(), nil
}

// watched returns an entry's object as a watch shows it, or nil.
func (p *pass) watched(entry *store.Entry) *live.Object {
	kind := p.cluster.Kind(entry.GroupKind())
	if !kind.Serves(entry.Version) {
		return nil
	}
	ref := kind.Ref(entry.Version, entry.ID)
	actual, _ := p.cluster.Watches.Get(ref.Target(), ref.Key())
	return actual
}
