package teardown

import (
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/watch"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// purgeInstances deletes every object of the CRDs that a purge will delete, while their controllers still run to
// finalise them. It returns what it waits for.
func (t *Teardown) purgeInstances(ctx context.Context) ([]string, error) {
	var waiting []string
	for _, id := range slices.SortedFunc(slices.Values(t.Revisions.IDs()), manifest.ID.Compare) {
		if !id.Is(manifest.CRD) || t.Revisions.Orphaned(t.Revisions.Inventory[id]) {
			continue
		}
		crd, err := t.Cluster.Read(ctx, kube.Ref{Resource: watch.CRDs.Resource, Name: id.Name})
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", id, err)
		}
		if crd == nil || crd.Keep || !crd.Ours() || crd.Bundle != t.Goal.Name {
			continue
		}
		lingering, err := t.purgeKind(ctx, crd)
		if err != nil {
			lingering = []string{fmt.Sprintf("the objects of %s cannot be deleted: %s", id, fault.Steady(err.Error()))}
		}
		waiting = append(waiting, lingering...)
	}
	if len(waiting) > 0 {
		t.Clock.WakeIn(time.Second) // They carry no label of ours, so no watch shows their end.
	}
	return waiting, nil
}

func (t *Teardown) purgeKind(ctx context.Context, crd *live.Object) ([]string, error) {
	instances, why, err := t.instances(ctx, crd)
	if why != "" || err != nil {
		return nil, err
	}
	kind := kube.Kind{Definition: *crd.Definition}
	waiting := make([]string, len(instances))
	kube.Concurrently(instances, func(i int, object *live.Object) {
		id := manifest.NewID(kind.Kind, object.Key.Namespace, object.Key.Name)
		if entry := t.Revisions.Inventory[id]; entry != nil && entry.UID == object.UID {
			return // The bundle's own go in the order of their phases.
		}
		detail := t.purgeInstance(ctx, kind.Ref(kind.Served[0], id), object)
		if detail != "" {
			waiting[i] = id.String() + " " + detail
		}
	})
	return slices.DeleteFunc(waiting, func(line string) bool { return line == "" }), nil
}

// purgeInstance says why an object is not gone yet, if it is not.
func (t *Teardown) purgeInstance(ctx context.Context, ref kube.Ref, object *live.Object) string {
	if object.Deleting {
		return object.Health.Detail
	}
	lingering, err := t.Cluster.Delete(ctx, ref, object.UID, object.ResourceVersion)
	switch {
	case apierrors.IsConflict(err):
		return "is being deleted"
	case err != nil:
		return "cannot be deleted: " + fault.Steady(err.Error())
	case lingering != nil:
		return live.Summarize(lingering).Health.Detail
	}
	return ""
}

// instances returns the objects of a CRD's kind or, if one of them must not be deleted, the reason to spare them all.
func (t *Teardown) instances(ctx context.Context, crd *live.Object) (objects []*live.Object, why string, err error) {
	kind := kube.Kind{Definition: *crd.Definition}
	if winner := t.Cluster.Watches.CRD(kind.Kind); winner != nil && winner.UID != crd.UID {
		return nil, "", nil
	} else if len(kind.Served) == 0 {
		return nil, "it serves no version, so its objects cannot be checked", nil
	}
	if other := t.Claims.User(t.Goal.Name, func(id manifest.ID) bool { return id.Is(kind.Kind) }); other != "" {
		return nil, "PlatformBundle " + other + " has objects of it", nil
	}
	sharers, err := t.sharers()
	if err != nil {
		return nil, "", err
	} else if sharer := sharers[crd.Key.Name]; sharer != "" {
		return nil, "PlatformBundle " + sharer + " has it in a chart's crds/", nil
	}
	if why := t.orphanAmong(func(id manifest.ID) bool { return id.Is(kind.Kind) }); why != "" {
		return nil, why, nil
	}
	items, err := t.Cluster.ListServed(ctx, kind.Ref(kind.Served[0], manifest.ID{}))
	for _, item := range items {
		object := live.Summarize(item)
		if object.Keep {
			return nil, manifest.IDOf(item).String() + " is marked keep", nil
		}
		objects = append(objects, object)
	}
	return objects, "", err
}

// sheltered says why a CRD or a Namespace cannot be purged without taking along an object that has to stay.
func (t *Teardown) sheltered(ctx context.Context, id manifest.ID, object *live.Object) (string, error) {
	if id.Is(manifest.CRD) {
		_, why, err := t.instances(ctx, object)
		return why, err
	}
	if !id.Is(manifest.Namespace) {
		return "", nil
	}
	if id.Name == t.stateNamespace {
		return "it holds the operator's state", nil
	}
	other := t.Claims.User(t.Goal.Name, func(held manifest.ID) bool { return held == id || held.Namespace == id.Name })
	if other != "" {
		return "PlatformBundle " + other + " uses it", nil
	}
	if why := t.orphanAmong(func(held manifest.ID) bool { return held.Namespace == id.Name }); why != "" {
		return why, nil
	}
	return t.keptIn(ctx, id.Name)
}

func (t *Teardown) orphanAmong(matches func(manifest.ID) bool) string {
	for _, c := range t.Revisions.Current.Components() {
		if slices.Contains(t.Revisions.Orphans, c.Name) &&
			slices.ContainsFunc(c.Objects, func(o *manifest.Object) bool { return matches(o.ID) }) {
			return "component " + c.Name + ", whose deletionPolicy is Orphan, needs it"
		}
	}
	return ""
}

// keptIn looks through a namespace for an object that is marked keep, which may have left the inventory long ago.
func (t *Teardown) keptIn(ctx context.Context, namespace string) (string, error) {
	if err := t.Cluster.Discover(ctx, t.Clock.Now); err != nil {
		return "", err
	}
	for _, resource := range t.Cluster.NamespacedResources() {
		if t.Cluster.Silent(resource.Group) {
			return "API group " + resource.Group + " does not answer, so its objects there cannot be checked", nil
		}
		items, err := t.Cluster.ListServed(ctx, kube.Ref{Resource: resource, Namespace: namespace})
		if apierrors.IsForbidden(err) {
			return "the bundle's ServiceAccount may not list " +
				resource.GroupResource().String() + " there, so they cannot be checked", nil
		} else if err != nil {
			return "", fmt.Errorf("looking for kept %s: %w", resource.GroupResource(), err)
		}
		for _, item := range items {
			if object := live.Summarize(item); object.Keep && !object.Deleting {
				return "it holds " + manifest.IDOf(item).String() + ", which is marked keep", nil
			}
		}
	}
	return "", nil
}
