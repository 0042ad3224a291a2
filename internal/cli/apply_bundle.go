package cli

import (
	"context"
	"encoding/json"
	"maps"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// emptyingManager writes a spec that an apply cannot reach. Its fields pass to applyManager at once.
const emptyingManager = "kubectl-bundle-update"

// apply applies a document over live, which is nil for a new object.
func (c objectClient[T, L]) apply(
	ctx context.Context, document manifest.Document, live T, force bool, dryRun ...string,
) (T, error) {
	options := metav1.PatchOptions{FieldManager: applyManager, Force: &force, DryRun: dryRun}
	applied, err := c.applyDeclared(ctx, declaredFields(document.Fields), live, options)
	if apierrors.IsNotFound(err) {
		err = c.unserved
	} else if err != nil {
		err = explainRefusal(document, err)
	}
	return applied, err
}

func (c objectClient[T, L]) applyDeclared(
	ctx context.Context, fields manifest.Fields, live T, options metav1.PatchOptions,
) (none T, _ error) {
	name := manifest.IDOf(fields).Name
	dropBlankFields(manifest.Map(fields, "spec"))
	if rest, emptied := withoutEmptied(manifest.Map(fields, "spec"), specFields(live), false); emptied {
		replaced, err := c.replaceSpec(ctx, name, fields, rest, options)
		if err != nil || options.DryRun != nil {
			return replaced, err
		}
		if _, err := c.inheritFields(ctx, name); err != nil {
			return none, err
		}
	}
	return c.Patch(ctx, name, types.ApplyPatchType, encodeJSON(fields), options)
}

// replaceSpec writes, in one step, the spec that applying fields should give. The server works that out from rest,
// which is their spec without what they empty.
func (c objectClient[T, L]) replaceSpec(
	ctx context.Context, name string, fields, rest manifest.Fields, applying metav1.PatchOptions,
) (none T, _ error) {
	trying := applying
	trying.DryRun = []string{metav1.DryRunAll}
	live, err := c.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return none, err
	}
	// Leaving a field out would hide that another manager has it.
	_, err = c.Patch(ctx, name, types.ApplyPatchType, encodeJSON(fields), trying)
	if apierrors.IsConflict(err) {
		return none, err
	}
	partial := maps.Clone(fields)
	partial["spec"] = rest
	// The typed client would respell durations.
	answer := c.GetClient().Patch(types.ApplyPatchType).Resource(c.resource).Name(name).
		VersionedParams(&trying, metav1.ParameterCodec).Body(encodeJSON(partial)).Do(ctx)
	if err := answer.Error(); err != nil {
		return none, err
	}
	data, _ := answer.Raw() // Its error has been looked at.
	merged, err := manifest.Parse(data)
	if err != nil {
		return none, err
	}
	restoreEmptied(manifest.Map(merged, "spec"), manifest.Map(fields, "spec"), false)
	patch := encodeJSON([]manifest.Fields{
		{"op": "test", "path": "/metadata/generation", "value": live.GetGeneration()}, // Nobody's change is undone.
		{"op": "replace", "path": "/spec", "value": merged["spec"]},
	})
	options := metav1.PatchOptions{FieldManager: emptyingManager, DryRun: applying.DryRun}
	return c.Patch(ctx, name, types.JSONPatchType, patch, options)
}

// fieldsOf returns nil for no object.
func fieldsOf[T object](o T) manifest.Fields {
	data, _ := json.Marshal(o)        // It was decoded from JSON.
	fields, _ := manifest.Parse(data) // A nil pointer gives no fields.
	return fields
}

func specFields[T object](o T) manifest.Fields { return manifest.Map(fieldsOf(o), "spec") }

func encodeJSON[T manifest.Fields | []manifest.Fields](value T) []byte {
	data, _ := json.Marshal(value) // It was decoded from JSON.
	return data
}
