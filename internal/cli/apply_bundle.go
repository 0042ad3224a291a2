package cli

import (
	"context"
	"encoding/json"
	"maps"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// emptyingManager writes a spec that an apply cannot reach. Its fields pass to applyManager at once.
const emptyingManager = "kubectl-bundle-update"

// applyBundle applies a document over live, which is nil for a new bundle.
func (a *fileApplier) applyBundle(
	ctx context.Context, document candidate, live *v1alpha1.PlatformBundle, dryRun ...string,
) (*v1alpha1.PlatformBundle, error) {
	bundle, err := a.applyDeclared(ctx, document, live, dryRun)
	if apierrors.IsNotFound(err) {
		return nil, errNoBundleAPI
	} else if err != nil {
		return nil, explainRefusal(document.Document, err)
	}
	return bundle, nil
}

func (a *fileApplier) applyDeclared(
	ctx context.Context, document candidate, live *v1alpha1.PlatformBundle, dryRun []string,
) (*v1alpha1.PlatformBundle, error) {
	fields := declaredFields(document.Fields)
	dropBlankFields(manifest.Map(fields, "spec"))
	options := metav1.PatchOptions{FieldManager: applyManager, Force: &a.force, DryRun: dryRun}
	if rest, emptied := withoutEmptied(manifest.Map(fields, "spec"), specFields(live), false); emptied {
		bundle, err := a.replaceSpec(ctx, document.name, fields, rest, dryRun)
		if err != nil || dryRun != nil {
			return bundle, err
		}
		if _, err := a.inheritFields(ctx, document.name); err != nil {
			return nil, err
		}
	}
	return a.client.Patch(ctx, document.name, types.ApplyPatchType, encodeJSON(fields), options)
}

// replaceSpec writes, in one step, the spec that applying fields should give. The server works that out from rest,
// which is their spec without what they empty.
func (a *fileApplier) replaceSpec(
	ctx context.Context, name string, fields, rest manifest.Fields, dryRun []string,
) (*v1alpha1.PlatformBundle, error) {
	trying := metav1.PatchOptions{FieldManager: applyManager, Force: &a.force, DryRun: []string{metav1.DryRunAll}}
	live, err := a.client.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	// Leaving a field out would hide that another manager has it.
	_, err = a.client.Patch(ctx, name, types.ApplyPatchType, encodeJSON(fields), trying)
	if apierrors.IsConflict(err) {
		return nil, err
	}
	partial := maps.Clone(fields)
	partial["spec"] = rest
	// The typed client would respell durations.
	answer := a.client.GetClient().Patch(types.ApplyPatchType).Resource("platformbundles").Name(name).
		VersionedParams(&trying, metav1.ParameterCodec).Body(encodeJSON(partial)).Do(ctx)
	if err := answer.Error(); err != nil {
		return nil, err
	}
	data, _ := answer.Raw() // Its error has been looked at.
	merged, err := manifest.Parse(data)
	if err != nil {
		return nil, err
	}
	restoreEmptied(manifest.Map(merged, "spec"), manifest.Map(fields, "spec"), false)
	patch := encodeJSON([]manifest.Fields{
		{"op": "test", "path": "/metadata/generation", "value": live.Generation}, // Nobody's change is undone.
		{"op": "replace", "path": "/spec", "value": merged["spec"]},
	})
	options := metav1.PatchOptions{FieldManager: emptyingManager, DryRun: dryRun}
	return a.client.Patch(ctx, name, types.JSONPatchType, patch, options)
}

// specFields returns nil for no bundle.
func specFields(bundle *v1alpha1.PlatformBundle) manifest.Fields {
	if bundle == nil {
		return nil
	}
	fields, _ := manifest.Parse(encodeJSON(bundle.Spec)) // It was encoded a moment ago.
	return fields
}

func encodeJSON[T manifest.Fields | []manifest.Fields | v1alpha1.PlatformBundleSpec](value T) []byte {
	data, _ := json.Marshal(value) // It was decoded from JSON.
	return data
}
