package build

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/platformbundle/operator/internal/build/keep"
	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/model/customize"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/release"
)

// renderKeeping renders a component with the values that its chart has generated before.
func (r *run) renderKeeping(ctx context.Context, it *item, input render.Input) (*render.Output, error) {
	requests := r.regenerationsOf(it.current)
	live := func(apiVersion string, id manifest.ID) (manifest.Fields, error) {
		return r.readLive(ctx, apiVersion, id)
	}
	result, err := keep.Render(keep.Request{
		Input:      input,
		Render:     func(in render.Input) (*render.Output, error) { return r.Renderer.Render(ctx, in) },
		Identify:   it.patchedID,
		Live:       live,
		Stored:     secretsOf(slices.Collect(maps.Values(cmp.Or(r.Current, r.Previous).ByName()))...),
		Former:     r.formerSecrets(it),
		Continues:  len(requests) == 0 && it.continues(r.Installed[it.spec.Name]),
		Regenerate: it.targets(requests),
		Now:        time.Now(),
	})
	r.references.remember(result.Secrets)
	it.component.Regenerated = nil
	for i, request := range requests {
		if result.Regenerated[i] {
			it.component.Regenerated = append(it.component.Regenerated, request)
		}
	}
	return result.Output, err
}

// continues reports whether nothing says that a render is an upgrade: the component is new to the bundle, or its
// stored render is lost.
func (it *item) continues(installed release.Install) bool {
	c := it.component
	return c.Takeover != release.TakeoverUpgrade && (installed.Input == "" || installed.Input == c.Input) &&
		(it.current == nil || it.current.Given == "" || it.current.Given == c.Given)
}

// patchedID returns the ID of a document as it is after the component's patches, which may rename it.
func (it *item) patchedID(document manifest.Document) manifest.ID {
	if !manifest.IDOf(document.Fields).Is(manifest.Secret) {
		return it.idOf(document)
	}
	// Their faults are reported when they are applied to all documents.
	patched, _, _ := customize.Patch([]manifest.Document{document}, it.spec.Patches, it.spec.GetNamespace())
	if len(patched) == 0 {
		return it.idOf(document)
	}
	return it.idOf(patched[0])
}

// readLive returns an object or nil. For a Secret, nil means that it does not exist.
func (r *run) readLive(ctx context.Context, apiVersion string, id manifest.ID) (manifest.Fields, error) {
	version, kind := schema.FromAPIVersionAndKind(apiVersion, id.Kind).Version, r.cluster.Kind(id.GroupKind())
	if !kind.Serves(version) || r.Reserved(id) || !isAddressable(id) {
		return nil, nil
	}
	if !kind.Namespaced {
		id.Namespace = ""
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

// isAddressable is false for an ID that no object can have. The checks of the render report it.
func isAddressable(id manifest.ID) bool {
	return id.Name != "" && len(rest.IsValidPathSegmentName(id.Name))+
		len(rest.IsValidPathSegmentName(id.Namespace)) == 0
}

// secretsOf reads the Secrets of stored renders.
func secretsOf(stored ...*release.Component) keep.Source {
	return func(_ string, id manifest.ID) (manifest.Fields, error) {
		for _, c := range stored {
			if secret := c.Secrets()[id]; secret != nil {
				return secret.Fields(), nil
			}
		}
		return nil, nil
	}
}

// formerNames returns the stored renders of the components that have left the spec. One may be back under another
// name, which changes nothing.
func (r *run) formerNames() []*release.Component {
	left := r.Current.ByName()
	for _, phase := range r.Spec.Phases {
		for _, component := range phase.Components {
			delete(left, component.Name)
		}
	}
	var renders []*release.Component
	for _, name := range slices.Sorted(maps.Keys(left)) {
		if left[name].Version != "" {
			renders = append(renders, left[name])
		}
	}
	return renders
}

// withoutRestored drops a chart's render that has outlived the current one, as in a backup, if the cluster has other
// values by now.
func (r *run) withoutRestored(
	ctx context.Context, it *item, stored []*release.Component,
) ([]*release.Component, error) {
	if it.current != nil || it.succeeded == nil || it.succeeded.Version == "" {
		return stored, nil
	}
	differ, err := r.secretsDiffer(ctx, it.succeeded)
	return slices.DeleteFunc(stored, func(s *release.Component) bool { return differ && s == it.succeeded }), err
}

func (r *run) secretsDiffer(ctx context.Context, stored *release.Component) (bool, error) {
	for id, secret := range stored.Secrets() {
		object, err := r.readLive(ctx, secret.Version, id)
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
func (r *run) outdatesManifest(ctx context.Context, it *item, rendered, stored []manifest.Document) (bool, error) {
	fresh := map[manifest.ID]map[string]string{}
	for _, document := range rendered {
		if id := it.idOf(document); id.Is(manifest.Secret) {
			fresh[id] = keep.KeysOf(document.Fields)
		}
	}
	for _, document := range stored {
		id := it.idOf(document)
		if fresh[id] == nil || maps.Equal(fresh[id], keep.KeysOf(document.Fields)) {
			continue
		}
		object, err := r.readLive(ctx, "v1", id)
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
