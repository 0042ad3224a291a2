package execute

import (
	"context"
	"iter"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/platformbundle/operator/internal/certs"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/hooks"
	"github.com/platformbundle/operator/internal/kube/watch"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
)

// Follow tells the watches what concerns the bundle: its objects, and the ConfigMaps and Secrets that it references.
// It returns the kinds as they are from then on.
func Follow(s *Scope, references map[manifest.ID]string) *kube.Kinds {
	interest := watch.Interest{
		Namespaces: map[string]bool{}, Kinds: map[schema.GroupKind]bool{}, Groups: s.awaitedGroups(),
		Details: map[types.NamespacedName]bool{},
	}
	type use struct {
		schema.GroupVersionKind
		namespace string
	}
	used := map[use]bool{}
	for id, version := range s.followed() {
		used[use{id.GroupKind().WithVersion(version), id.Namespace}] = true
		interest.Kinds[id.GroupKind()], interest.Namespaces[id.Namespace] = true, true
		if id.Is(manifest.Namespace) {
			interest.Namespaces[id.Name] = true
		}
	}
	for id, step := range s.steps() {
		if step.Readiness != nil {
			interest.Details[types.NamespacedName{Namespace: id.Namespace, Name: id.Name}] = true
		}
		if step.Definition != nil {
			interest.Kinds[step.Definition.Kind] = true
		}
	}
	// Interest comes first: a CRD that changes after its kind was looked up must wake the bundle.
	s.Cluster.Watches.Attend(s.Goal.Name, interest)
	kinds := kube.NewKinds(s.Cluster)
	targets := map[watch.Target]bool{}
	for gvk := range used {
		kind := kinds.Get(gvk.GroupKind())
		if kind.Serves(gvk.Version) && (kind.CRD == nil || kind.CRD.Ready() || kind.CRD.Deleting) {
			targets[kind.Ref(gvk.Version, manifest.ID{Namespace: gvk.namespace}).Target()] = true
		}
	}
	if interest.Kinds[manifest.VolumeClaim] {
		targets[watch.StorageClasses] = true
	}
	for id := range references {
		targets[kube.DataRef(id).Alone()] = true
	}
	for _, target := range certs.Targets(s.Goal.PlatformBundle, s.plan()) {
		targets[target] = true
	}
	s.Cluster.Watches.Follow(s.Goal.Name, targets)
	return kinds
}

func (s *Scope) steps() map[manifest.ID]*order.Step {
	if s.plan() == nil {
		return nil
	}
	return s.plan().Steps
}

// followed yields, with a version, every object that is watched. One may come more than once.
func (s *Scope) followed() iter.Seq2[manifest.ID, string] {
	s.noteJobs()
	return func(yield func(manifest.ID, string) bool) {
		more := true
		for id, entry := range s.Revisions.Inventory {
			more = more && yield(id, entry.Version)
		}
		for id, step := range s.steps() {
			more = more && yield(id, step.Version)
		}
		for _, hook := range s.storedHooks() {
			more = more && (!hooks.Runs(hook.ID) || yield(hook.ID, hook.Version))
		}
		for id := range s.Memory.jobs {
			more = more && yield(id, "v1")
		}
	}
}

func (s *Scope) storedHooks() (all []release.Hook) {
	for _, stored := range []*release.Release{s.Revisions.Current, s.Revisions.Previous} {
		for _, component := range stored.Components() {
			all = append(all, component.Hooks...)
		}
	}
	return all
}

// rediscoverEvery paces the search for an aggregated API's kinds, which no watch announces.
const rediscoverEvery = 5 * time.Second

// unserved says why objects of a kind cannot be written now, or returns "" if they can.
func (x *Executor) unserved(ctx context.Context, gvk schema.GroupVersionKind) (string, error) {
	kind := x.Kinds.Get(gvk.GroupKind())
	switch {
	case kind != nil && kind.CRD != nil && !kind.CRD.Ready():
		return "waits for CustomResourceDefinition " + kind.CRD.Key.Name + ", which " + kind.CRD.Health.Detail, nil
	case kind.Serves(gvk.Version):
		return "", nil
	case kind != nil && kind.CRD != nil:
		return "waits for CustomResourceDefinition " + kind.CRD.Key.Name + " to serve version " + gvk.Version, nil
	}
	every := rediscoverEvery
	if x.outcomes[x.plan().Steps[manifest.NewID(manifest.APIService, "", gvk.Version+"."+gvk.Group)]].Ready {
		every /= 10 // Discovery is about to catch up.
	}
	x.Clock.WakeIn(every)
	if err := x.Cluster.Discover(ctx, x.Clock.Now.Add(-every)); err != nil {
		return "", err
	}
	if x.Cluster.Kind(gvk.GroupKind()).Serves(gvk.Version) {
		x.Clock.WakeIn(0)
	}
	if x.Cluster.Silent(gvk.Group) {
		return "waits for API " + gvk.GroupVersion().String() + ", which does not answer: check its APIService", nil
	}
	return "waits for a CRD or an API that serves " + gvk.Kind + " in " + gvk.GroupVersion().String(), nil
}
