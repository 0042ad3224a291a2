package build

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/platformbundle/operator/internal/build/apiconvert"
	"github.com/platformbundle/operator/internal/build/render"
	"github.com/platformbundle/operator/internal/kube/helmrelease"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
	"github.com/platformbundle/operator/internal/model/order"
	"github.com/platformbundle/operator/internal/model/release"
	"github.com/platformbundle/operator/internal/source"
)

// helmRelease returns the Helm release that a component is about to take over, or nil. It notes that release's objects
// in the component.
func (r *renderer) helmRelease(ctx context.Context, it *item) (*helmrelease.Release, error) {
	past := &it.past
	recorded := past.install.Input != "" && past.install.Release != "" // One read from the status has no Release.
	if !it.spec.Adopt || recorded || !source.IsChart(it.inputs.artifact.Files) {
		return nil, nil
	}
	namespace, name := it.component.HelmRecords()
	found, err := helmrelease.FindRelease(ctx, r.cluster, namespace, name)
	reached := past.install.Revision
	if past.install.Input != "" {
		reached-- // The status names the very revision of a release that was taken as it was.
	}
	if found == nil || found.Revision <= reached {
		return nil, err // The bundle has gone past it, and has only lost its state.
	}
	takenBefore := found.Retired && !past.installed && (past.current == nil || past.current.Takeover == "")
	if takenBefore && (r.owners.Bundle == "" || found.RetiredBy != r.owners.Bundle || !past.isNew(it.component)) {
		return nil, nil // Another bundle took it over, or this one under another name.
	}
	objects := r.objectsOf(it.namespace, found)
	if takenBefore {
		retried, err := r.wasRolledBack(ctx, it.component.Release, objects)
		if !retried {
			return nil, err
		}
	}
	it.component.HelmObjects = objects
	return found, nil
}

// wasRolledBack reports whether a release that this bundle has retired still runs, and the bundle has not gone past it.
func (r *renderer) wasRolledBack(ctx context.Context, name string, objects []release.HelmObject) (bool, error) {
	handovers, err := r.owners.Handovers(ctx, name, slices.Values([]manifest.ID{}))
	if err != nil || len(handovers) > 0 {
		return false, err
	}
	needed := order.WeakProof
	for _, o := range objects {
		needed = max(needed, order.ProofOf(o.ID))
	}
	for _, o := range objects {
		if order.ProofOf(o.ID) < needed {
			continue
		}
		object, err := r.live.get(ctx, o.GroupKind().WithVersion(o.Version).GroupVersion().String(), o.ID)
		if err != nil {
			return false, err
		}
		if actual := live.Summarize(object); object != nil && !actual.Keep && !actual.Deleting {
			return true, nil
		}
	}
	return false, nil
}

// objectsOf lists the objects of a release's manifest, but for those that have gone with their kind.
func (r *renderer) objectsOf(namespace string, old *helmrelease.Release) (objects []release.HelmObject) {
	documents, _ := manifest.Decode("", old.Manifest) // takeOver reports what is wrong with it.
	for _, document := range documents {
		_, _ = apiconvert.Convert(document.Fields, servedBy(r.cluster)) // If it fails, the kind may still be served.
		written := idIn(namespace, document)
		id, kind := scoped(r.cluster, written)
		if kind != nil && isAddressable(written) {
			objects = append(objects, release.HelmObject{ID: id, Version: manifest.KindOf(document.Fields).Version})
		}
	}
	return objects
}

// takeOver renders a component as the continuation of a Helm release. With the same chart and values, it takes the
// release's own manifest, unless a generated value has since been changed in the cluster.
func (r *renderer) takeOver(
	ctx context.Context, it *item, old *helmrelease.Release, renderAs renderFunc,
) (*render.Output, error) {
	c := it.component
	documents, err := manifest.Decode("the manifest of Helm release "+c.Release, old.Manifest)
	if err != nil {
		return nil, err
	}
	if cmp.Or(string(bytes.TrimSpace(it.inputs.values)), "{}") == string(old.Values) {
		c.Takeover = release.TakeoverAsIs
		output, err := renderAs(old.Revision, render.KnownCRDs{})
		if err != nil {
			return output, err
		}
		if output.ChartName == old.Chart && sameVersion(output.ChartVersion, old.Version, isByFlux(documents)) {
			outdated, err := r.live.outdatesManifest(ctx, it.namespace, output.Documents, documents)
			if err != nil || outdated {
				return output, err
			}
			documents = it.inputs.beforePatches(documents, output.Documents)
			// Helm keeps neither crds/ nor hooks in its manifest.
			output.Documents = append(slices.DeleteFunc(output.Documents, func(d manifest.Document) bool {
				return !d.Origin.InCRDsDir() && render.HookOf(d.Fields) == nil
			}), documents...)
			return output, nil
		}
	}
	c.Takeover = release.TakeoverUpgrade
	return renderAs(old.Revision+1, render.KnownCRDs{})
}

// beforePatches returns a manifest with the fields that the component's patches change as the chart renders them. A
// patch that a post-renderer has applied may fail the second time, or add its item again.
func (in *inputs) beforePatches(stored, rendered []manifest.Document) []manifest.Document {
	if len(in.patches) == 0 {
		return stored
	}
	namespace := in.spec.GetNamespace()
	for _, fresh := range rendered {
		if fresh.Origin.InCRDsDir() || render.HookOf(fresh.Fields) != nil {
			continue
		}
		patched := in.tryPatches(fresh)
		wanted := idIn(namespace, append(patched, fresh)[0])
		switch i := slices.IndexFunc(stored, func(d manifest.Document) bool { return idIn(namespace, d) == wanted }); {
		case i < 0 && len(patched) == 0:
			stored = append(stored, fresh)
		case i >= 0 && len(patched) > 0:
			stored[i].Fields = undo(stored[i].Fields, patched[0].Fields, fresh.Fields)
		}
	}
	return stored
}

// undo changes in object what differs between after and before.
func undo(object, after, before manifest.Fields) manifest.Fields {
	encode := func(fields manifest.Fields) []byte {
		data, _ := json.Marshal(fields) // All of these are JSON objects, which nothing below refuses.
		return data
	}
	change, _ := jsonpatch.CreateMergePatch(encode(after), encode(before))
	if string(change) == "{}" {
		return object
	}
	data, _ := jsonpatch.MergePatch(encode(object), change)
	undone, _ := manifest.Parse(data)
	return undone
}
