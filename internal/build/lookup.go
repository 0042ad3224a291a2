package build

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
)

// lookup serves a chart's lookup function. A failed read is an error: taken for "not found", it would make a chart
// generate a new password over the live one.
func (r *run) lookup(ctx context.Context, it *item, query render.Query) ([]byte, error) {
	gvk := schema.FromAPIVersionAndKind(query.APIVersion, query.Kind)
	id := manifest.NewID(gvk.GroupKind(), query.Namespace, query.Name)
	kind := r.cluster.Kind(gvk.GroupKind())
	switch {
	case r.Reserved(id):
		return nil, reservedFault(v1alpha1.ReasonRenderFailed, id)
	case !kind.Serves(gvk.Version) && r.cluster.Silent(gvk.Group):
		return nil, fault.Transientf(v1alpha1.ReasonClusterUnavailable,
			"looking up %s: API %s does not answer", id, query.APIVersion)
	case !kind.Serves(gvk.Version), kind.Namespaced && id.Name != "" && id.Namespace == "":
		return nil, nil
	}
	if id.Is(manifest.Secret) && !slices.Contains(it.component.LookedUp, id) {
		it.component.LookedUp = append(it.component.LookedUp, id)
	}
	ref := kind.Ref(gvk.Version, id)
	if id.Name != "" {
		object, err := r.cluster.Get(ctx, ref)
		if err != nil {
			return nil, fmt.Errorf("looking up %s: %w", id, err)
		} else if object == nil {
			return nil, nil
		}
		r.concealSecret(object)
		if err := r.addHelmMarks(ctx, it, object); err != nil {
			return nil, err
		}
		return json.Marshal(object)
	}
	items, err := r.cluster.List(ctx, ref)
	if err != nil {
		return nil, fmt.Errorf("looking up the objects of kind %s: %w", query.Kind, err)
	}
	items = slices.DeleteFunc(items, func(item manifest.Fields) bool { return r.Reserved(manifest.IDOf(item)) })
	for _, item := range items {
		r.concealSecret(item)
	}
	if err := r.addHelmMarks(ctx, it, items...); err != nil {
		return nil, err
	}
	return json.Marshal(manifest.Fields{
		"apiVersion": query.APIVersion, "kind": query.Kind + "List", "items": append([]manifest.Fields{}, items...),
	})
}

// concealLookedUp reads again the Secrets that a stored render looked up, as its objects may hold their values. It
// returns an error for each that it cannot read.
func (r *run) concealLookedUp(ctx context.Context, stored *release.Component) []error {
	var errs []error
	for _, id := range stored.LookedUp {
		query := render.Query{APIVersion: "v1", Kind: id.Kind, Namespace: id.Namespace, Name: id.Name}
		if _, err := r.lookup(ctx, &item{component: &release.Component{}}, query); err != nil {
			errs = append(errs, err)
		}
	}
	return errs
}

func (r *run) concealSecret(object manifest.Fields) {
	if manifest.IDOf(object).Is(manifest.Secret) {
		for _, value := range manifest.DataOf(object) {
			r.references.remember([]string{string(value)})
		}
	}
}
