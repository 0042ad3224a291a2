package controllers

import (
	"context"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/engine/revision"
)

// dependencies is the graph of spec.dependsOn, kept from the watch of bundles.
type dependencies struct {
	mu    sync.RWMutex
	nodes map[string]node
	// dependents holds, by name, the bundles that depend on it, whether it exists or not.
	dependents map[string]map[string]bool
}

type node struct {
	ready     bool
	dependsOn []string
}

func nodeOf(bundle *v1alpha1.PlatformBundle) node {
	n := node{ready: isReady(bundle) && bundle.DeletionTimestamp.IsZero()}
	for _, dependency := range bundle.Spec.DependsOn {
		n.dependsOn = append(n.dependsOn, dependency.Name)
	}
	return n
}

func isReady(bundle *v1alpha1.PlatformBundle) bool {
	return bundle.Status.ObservedGeneration == bundle.Generation &&
		meta.IsStatusConditionTrue(bundle.Status.Conditions, v1alpha1.ConditionReady)
}

// handler updates the graph before it queues the bundle,
// so that no pass sees a graph that is older than its bundle's event.
func (d *dependencies) handler() handler.EventHandler {
	type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]
	observe := func(object client.Object, exists bool, q queue) {
		if bundle, ok := object.(*v1alpha1.PlatformBundle); ok {
			for _, name := range append(d.update(bundle, exists), bundle.Name) {
				q.Add(reconcile.Request{NamespacedName: client.ObjectKey{Name: name}})
			}
		}
	}
	return handler.Funcs{
		CreateFunc: func(_ context.Context, e event.CreateEvent, q queue) { observe(e.Object, true, q) },
		UpdateFunc: func(_ context.Context, e event.UpdateEvent, q queue) { observe(e.ObjectNew, true, q) },
		DeleteFunc: func(_ context.Context, e event.DeleteEvent, q queue) { observe(e.Object, false, q) },
	}
}

// update returns the bundles that the change concerns.
func (d *dependencies) update(bundle *v1alpha1.PlatformBundle, exists bool) []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	name, after := bundle.Name, nodeOf(bundle)
	before, existed := d.nodes[name]
	rewired := existed != exists || !slices.Equal(before.dependsOn, after.dependsOn)
	if !rewired && before.ready == after.ready {
		return nil
	}
	for _, dependency := range before.dependsOn {
		delete(d.dependents[dependency], name)
		if len(d.dependents[dependency]) == 0 {
			delete(d.dependents, dependency)
		}
	}
	delete(d.nodes, name)
	if exists {
		d.nodes[name] = after
		for _, dependency := range after.dependsOn {
			if d.dependents[dependency] == nil {
				d.dependents[dependency] = map[string]bool{}
			}
			d.dependents[dependency][name] = true
		}
	}
	if !rewired {
		return slices.Collect(maps.Keys(d.dependents[name]))
	}
	// A cycle that opens or closes concerns every bundle on it.
	concerned := map[string]bool{}
	for next := []string{name}; len(next) > 0; next = next[1:] {
		for dependent := range d.dependents[next[0]] {
			if !concerned[dependent] {
				concerned[dependent], next = true, append(next, dependent)
			}
		}
	}
	return slices.Concat(slices.Collect(maps.Keys(concerned)), before.dependsOn, after.dependsOn)
}

func (d *dependencies) peersOf(bundle *v1alpha1.PlatformBundle) revision.Peers {
	d.mu.RLock()
	defer d.mu.RUnlock()
	var peers revision.Peers
	for _, name := range nodeOf(bundle).dependsOn {
		if dependency, exists := d.nodes[name]; !exists {
			peers.Unready = append(peers.Unready, "PlatformBundle "+name+", which does not exist")
		} else if !dependency.ready {
			peers.Unready = append(peers.Unready, "PlatformBundle "+name+" to be Ready")
		}
		if chain := d.chain(name, bundle.Name, map[string]bool{}); chain != nil && peers.Cycle == nil {
			peers.Cycle = append([]string{bundle.Name}, chain...)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(d.dependents[bundle.Name])) {
		if d.chain(bundle.Name, name, map[string]bool{}) == nil { // Two on a cycle would wait for each other.
			peers.Dependents = append(peers.Dependents, name)
		}
	}
	return peers
}

// chain returns a path of dependencies from one bundle to another, both included, or nil.
func (d *dependencies) chain(from, to string, visited map[string]bool) []string {
	if from == to {
		return []string{to}
	}
	if visited[from] {
		return nil
	}
	visited[from] = true
	for _, next := range d.nodes[from].dependsOn {
		if rest := d.chain(next, to, visited); rest != nil {
			return append([]string{from}, rest...)
		}
	}
	return nil
}
