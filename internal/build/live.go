package build

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/build/keep"
	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
)

// liveReader reads the objects of the cluster that a render depends on.
type liveReader struct {
	cluster    Cluster
	references *references
	marks      helmMarks
}

// lookup serves a chart's lookup function. A failed read is an error: taken for "not found", it would make a chart
// generate a new password over the live one.
func (r *liveReader) lookup(ctx context.Context, asker *release.Component, query render.Query) ([]byte, error) {
	gvk := schema.FromAPIVersionAndKind(query.APIVersion, query.Kind)
	id := manifest.NewID(gvk.GroupKind(), query.Namespace, query.Name)
	kind := r.cluster.Kind(gvk.GroupKind())
	switch {
	case r.references.reserved(id):
		return nil, reservedFault(v1alpha1.ReasonRenderFailed, id)
	case !kind.Serves(gvk.Version) && r.cluster.Silent(gvk.Group):
		return nil, fault.Transientf(v1alpha1.ReasonClusterUnavailable,
			"looking up %s: API %s does not answer", id, query.APIVersion)
	case !kind.Serves(gvk.Version), kind.Namespaced && id.Name != "" && id.Namespace == "":
		return nil, nil
	}
	if id.Is(manifest.Secret) && !slices.Contains(asker.LookedUp, id) {
		asker.LookedUp = append(asker.LookedUp, id)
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
		if err := r.marks.add(ctx, asker.Release, object); err != nil {
			return nil, err
		}
		return json.Marshal(object)
	}
	items, err := r.cluster.List(ctx, ref)
	if err != nil {
		return nil, fmt.Errorf("looking up the objects of kind %s: %w", query.Kind, err)
	}
	reserved := func(item manifest.Fields) bool { return r.references.reserved(manifest.IDOf(item)) }
	items = slices.DeleteFunc(items, reserved)
	for _, item := range items {
		r.concealSecret(item)
	}
	if err := r.marks.add(ctx, asker.Release, items...); err != nil {
		return nil, err
	}
	return json.Marshal(manifest.Fields{
		"apiVersion": query.APIVersion, "kind": query.Kind + "List", "items": append([]manifest.Fields{}, items...),
	})
}

// concealLookedUp reads again the Secrets that a stored render looked up, as its objects may hold their values. It
// returns an error for each that it cannot read.
func (r *liveReader) concealLookedUp(ctx context.Context, stored *release.Component) []error {
	var errs []error
	for _, id := range stored.LookedUp {
		query := render.Query{APIVersion: "v1", Kind: id.Kind, Namespace: id.Namespace, Name: id.Name}
		if _, err := r.lookup(ctx, &release.Component{}, query); err != nil {
			errs = append(errs, err)
		}
	}
	return errs
}

func (r *liveReader) concealSecret(object manifest.Fields) {
	if manifest.IDOf(object).Is(manifest.Secret) {
		for _, value := range manifest.DataOf(object) {
			r.references.remember([]string{string(value)})
		}
	}
}

// get returns an object or nil. For a Secret, nil means that it does not exist.
func (r *liveReader) get(ctx context.Context, apiVersion string, id manifest.ID) (manifest.Fields, error) {
	if r.references.reserved(id) || !isAddressable(id) {
		return nil, nil
	}
	id, kind := scoped(r.cluster, id)
	version := schema.FromAPIVersionAndKind(apiVersion, id.Kind).Version
	if !kind.Serves(version) {
		return nil, nil
	}
	object, err := r.cluster.Get(ctx, kind.Ref(version, id))
	switch {
	case apierrors.IsForbidden(err) && (!id.Is(manifest.Secret) || r.cluster.Namespace(id.Namespace) == nil):
		return nil, nil // No password is at stake, and the check of permissions names all that is lacking.
	case err != nil:
		return nil, fmt.Errorf("reading %s, to keep the values that the chart has generated: %w", id, err)
	}
	return object, nil
}

// scoped returns an ID with no namespace if its kind has none, and that kind, which is nil if the cluster lacks it.
func scoped(c Cluster, id manifest.ID) (manifest.ID, *kube.Kind) {
	kind := c.Kind(id.GroupKind())
	if kind != nil && !kind.Namespaced {
		id.Namespace = ""
	}
	return id, kind
}

// isAddressable is false for an ID that no object can have. The checks of the render report it.
func isAddressable(id manifest.ID) bool {
	return id.Name != "" && len(rest.IsValidPathSegmentName(id.Name))+
		len(rest.IsValidPathSegmentName(id.Namespace)) == 0
}

func (r *liveReader) secretsDiffer(ctx context.Context, stored *release.Component) (bool, error) {
	for id, secret := range stored.Secrets() {
		object, err := r.get(ctx, secret.Version, id)
		if err != nil {
			return false, err
		}
		live := keep.KeysOf(object)
		for key, text := range keep.KeysOf(secret.Fields()) {
			if live[key] != "" && live[key] != text {
				return true, nil
			}
		}
	}
	return false, nil
}

// outdatesManifest reports whether a render has kept a live value that a Helm release's manifest would overwrite.
func (r *liveReader) outdatesManifest(
	ctx context.Context, namespace string, rendered, stored []manifest.Document,
) (bool, error) {
	fresh := map[manifest.ID]map[string]string{}
	for _, document := range rendered {
		if id := idIn(namespace, document); id.Is(manifest.Secret) {
			fresh[id] = keep.KeysOf(document.Fields)
		}
	}
	for _, document := range stored {
		id := idIn(namespace, document)
		if fresh[id] == nil || maps.Equal(fresh[id], keep.KeysOf(document.Fields)) {
			continue
		}
		object, err := r.get(ctx, "v1", id)
		if err != nil {
			return false, err
		}
		live := keep.KeysOf(object)
		for key, text := range keep.KeysOf(document.Fields) {
			if live[key] != "" && live[key] != text && live[key] == fresh[id][key] {
				return true, nil
			}
		}
	}
	return false, nil
}
