package engine

import (
	"context"
	"reflect"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/engine/execute"
	"github.com/platformbundle/operator/internal/engine/revision"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/store"
)

// statelessSession is for a user who may not read the operator's state.
func (e *Engine) statelessSession(
	ctx context.Context, c *kube.Cluster, bundle *v1alpha1.PlatformBundle,
) (*session, error) {
	if err := c.Sync(ctx); err != nil {
		return nil, err
	}
	c, err := c.As(kube.AccountOf(&bundle.Spec))
	if err != nil {
		return nil, err
	}
	s := e.newSession(c, store.NewRecord(bundle.Name), bundle)
	s.builder.StateOf = func(_ context.Context, other string) (*store.Record, error) {
		return store.NewRecord(other), nil
	}
	return s, nil
}

// guessRecord fills a record from the live bundle and the objects that carry its label.
func guessRecord(
	ctx context.Context, cluster *kube.Cluster, record *store.Record, running, next *v1alpha1.PlatformBundle,
) {
	before := componentsOf(running)
	for name, component := range componentsOf(next) {
		installed, found := record.Installed[name]
		if found && installed.Input == "" && !reflect.DeepEqual(component, before[name]) {
			installed.Revision++
			record.Installed[name] = installed
		}
	}
	var refs []kube.Ref
	asked := map[schema.GroupKind]bool{}
	for _, api := range cluster.APIVersions() {
		cut := strings.LastIndex(api, "/")
		gvk := schema.FromAPIVersionAndKind(api[:max(cut, 0)], api[cut+1:])
		if kind := cluster.Kind(gvk.GroupKind()); kind.Serves(gvk.Version) && !asked[gvk.GroupKind()] {
			asked[gvk.GroupKind()] = true
			refs = append(refs, kind.Ref(gvk.Version, manifest.ID{}))
		}
	}
	var mu sync.Mutex
	kube.Concurrently(refs, func(_ int, ref kube.Ref) {
		ref.Selector = v1alpha1.BundleLabel + "=" + next.Name
		items, _ := cluster.List(ctx, ref) // What may not be listed is not known to be pruned.
		mu.Lock()
		defer mu.Unlock()
		for _, item := range items {
			id, object := manifest.IDOf(item), live.Summarize(item)
			if object.Ours() && !object.Hook {
				record.Inventory[id] = &store.Entry{
					ID: id, Version: ref.Resource.Version, LastApplied: apply.LastApplied{UID: object.UID},
				}
			}
		}
	})
}

func componentsOf(bundle *v1alpha1.PlatformBundle) map[string]v1alpha1.Component {
	components := map[string]v1alpha1.Component{}
	for _, phase := range bundle.Spec.Phases {
		for _, component := range phase.Components {
			components[component.Name] = component
		}
	}
	return components
}

// rerender returns the objects that the running bundle has applied, as far as its spec still renders them. It
// follows the build of the new spec, whose renders it reuses.
func rerender(
	ctx context.Context, p *pass, running *v1alpha1.PlatformBundle,
) (map[manifest.ID]*manifest.Object, error) {
	p.builder.Start(ctx, revision.GoalOf(running), p.revisions, false)
	b, err := p.builder.Await(ctx)
	if err != nil {
		return nil, err
	}
	objects, plan := map[manifest.ID]*manifest.Object{}, b.Output.Plan
	if b.Output.Release == p.revisions.Current {
		plan = p.revisions.Plan
	}
	if plan == nil { // The new spec may be what mends it.
		return objects, nil
	}
	applied := map[string]bool{}
	for _, c := range b.Output.Release.Components() {
		applied[c.Name] = isRolledOut(running, c)
	}
	for id, step := range plan.Steps {
		if applied[step.Component] {
			objects[id] = step.Object
		}
	}
	return objects, nil
}

// isRolledOut reports whether a bundle's status shows that it runs what a render of its spec was made from.
func isRolledOut(bundle *v1alpha1.PlatformBundle, c *release.Component) bool {
	status := bundle.Status
	settled := status.ObservedGeneration == bundle.Generation && status.Plan == nil && !bundle.Spec.Suspend &&
		meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionReady)
	for _, phase := range status.Phases {
		for _, shown := range phase.Components {
			switch {
			case shown.Name != c.Name:
			case shown.InstalledDigest != "":
				return c.HasInput(shown.InstalledDigest)
			default:
				return settled && shown.Digest == c.Content
			}
		}
	}
	return false
}

// withoutGuesses takes out of a change what only the lack of state has put there.
func withoutGuesses(p *execute.Previewed, certified bool) {
	if certified {
		withoutCertificates(p)
	}
	if p.Owned() && reflect.DeepEqual(p.Before, p.After) {
		p.Action = ""
	}
}

// withoutCertificates takes out of a comparison what the operator may have laid over the object.
func withoutCertificates(p *execute.Previewed) {
	if p.Step.Certificate != nil {
		delete(p.Before, "data")
	}
	for _, side := range []manifest.Fields{p.Before, p.After} {
		for _, field := range manifest.TrustFields(side) {
			if strings.HasSuffix(field.Key, manifest.CABundle) {
				field.Remove()
			}
		}
		if p.ID.Is(manifest.APIService) {
			delete(manifest.Map(side, "spec"), "insecureSkipTLSVerify")
		}
	}
}
