// Package helmexport gives what a bundle has rolled out to Helm: a release for each chart, and its objects' fields.
package helmexport

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/kube/apply"
	"github.com/platformbundle/operator/internal/kube/helmrelease"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/store"
)

// Request is what to give away.
type Request struct {
	Bundle *v1alpha1.PlatformBundle
	// Record is complete, and its Current has the values of each chart.
	Record *store.Record
	// Component is empty for the whole bundle.
	Component string
	// Resumed means that an earlier run was interrupted.
	Resumed  bool
	Cluster  *kube.Cluster
	Pipeline *build.Pipeline
}

// Export is a checked request.
type Export struct {
	Request
	Releases []helmrelease.Successor
	// Notes say what ends with the bundle, and what Helm does differently.
	Notes []string

	transfers map[manifest.ID]helmrelease.Transfer
	// stays is the plan of what the bundle keeps.
	stays *order.Plan
}

// Prepare writes nothing.
func Prepare(ctx context.Context, request Request) (*Export, error) {
	e := &Export{Request: request, transfers: map[manifest.ID]helmrelease.Transfer{}, stays: &order.Plan{}}
	if e.Component != "" {
		e.stays, _ = order.Build(e.Record.Current.WithoutComponent(e.Component), e.Cluster.Surroundings())
	}
	for id := range e.Record.Inventory {
		e.give(id, helmrelease.Transfer{Manager: helmrelease.KubectlManager})
	}
	for _, c := range e.Record.Current.Components() {
		switch {
		case e.Component != "" && c.Name != e.Component:
		case c.Version == "":
			e.note("Component %s is no chart. Its objects stay, with no Helm release, as if kubectl had applied them.",
				c.Name)
		default:
			if err := e.addChart(ctx, c); err != nil {
				return nil, fmt.Errorf("component %s cannot be ejected: %w", c.Name, err)
			}
		}
	}
	e.noteCertificates()
	return e, nil
}

func (e *Export) addChart(ctx context.Context, c *release.Component) error {
	successor, err := e.successorOf(ctx, c)
	if err != nil {
		return err
	}
	namespace, name := c.HelmRelease()
	for _, other := range e.Releases {
		if other.Release.Namespace == namespace && other.Release.Name == name {
			return fmt.Errorf("component %s is Helm release %s too: give one of them another releaseName",
				other.Component, c.Release)
		}
	}
	e.Releases = append(e.Releases, successor)
	unmarked := helmrelease.Transfer{Manager: helmrelease.HelmManager}
	for _, hook := range c.Hooks {
		if !e.Record.Holds(hook.ID) {
			e.give(hook.ID, unmarked)
		}
	}
	for _, object := range c.Objects {
		if !c.FromCRDsDir(object) {
			e.give(object.ID, helmrelease.Transfer{Manager: helmrelease.HelmManager, Namespace: namespace, Name: name})
		} else if e.transfers[object.ID].Manager == helmrelease.KubectlManager {
			e.give(object.ID, unmarked)
		}
	}
	e.noteDifferences(c)
	return successor.Check(ctx, e.Cluster, e.Resumed)
}

// give leaves out what the bundle keeps, but for a Namespace that is also in a release.
func (e *Export) give(id manifest.ID, t helmrelease.Transfer) {
	entry := e.Record.Inventory[id]
	t.Bundle, t.Shared, t.Injected = e.Bundle.Name, e.stays.Steps[id] != nil, entry != nil && entry.Overlay != ""
	if !t.Shared || t.Name != "" && id.Is(manifest.Namespace) {
		e.transfers[id] = t
	}
}

// Run must be called only while the operator sends nothing for the bundle. It can be repeated. Helm sees a release only
// once it owns the objects.
func (e *Export) Run(ctx context.Context) error {
	ids := slices.SortedFunc(maps.Keys(e.transfers), manifest.ID.Compare)
	errs := make([]error, len(ids))
	kube.Concurrently(ids, func(i int, id manifest.ID) {
		if err := e.transfer(ctx, id); err != nil {
			errs[i] = fmt.Errorf("handing over %s: %w", id, err)
		}
	})
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	for _, successor := range e.Releases {
		if err := successor.Write(ctx, e.Cluster); err != nil {
			return err
		}
	}
	return nil
}

func (e *Export) transfer(ctx context.Context, id manifest.ID) error {
	kind, entry := e.Cluster.Kind(id.GroupKind()), e.Record.Inventory[id]
	if kind == nil || len(kind.Served) == 0 {
		if e.Cluster.Silent(id.Group) {
			return fmt.Errorf("API group %s does not answer", id.Group)
		}
		return nil // The object went with its kind.
	}
	ref := kind.Ref(kind.Served[0], id)
	if entry != nil {
		ref = kind.Ref(kind.Nearest(entry.Version), id)
	}
	object, err := e.Cluster.Get(ctx, ref)
	if object == nil {
		return err
	}
	actual := live.Summarize(object)
	// Outside the inventory there is only a hook's leftover, which may be anyone's.
	if entry == nil && actual.Bundle != e.Bundle.Name && actual.Bundle != "" {
		return nil
	}
	if actual.Held {
		if err := apply.ReleaseJob(ctx, e.Cluster, ref, actual.UID); err != nil {
			return err
		}
	}
	return client.IgnoreNotFound(e.transfers[id].Run(ctx, e.Cluster, ref, object))
}
