package apply

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
)

const fallbackWarning = "its API has no working server-side apply, so it is written by create and merge patch"

// cannotApply recognises an aggregated API that does not take server-side apply, or whose OpenAPI has lost its types.
func cannotApply(err error) bool {
	return err != nil &&
		(apierrors.IsUnsupportedMediaType(err) || strings.Contains(err.Error(), "no corresponding type"))
}

// sendPlainly does an apply's work with a create or a merge patch. Such a server keeps no managedFields, so the names
// of our fields go into an annotation, from which the next patch learns what to remove and the watch what is ours.
func sendPlainly(ctx context.Context, c *kube.Cluster, r Request) (Result, error) {
	desired, err := r.Body()
	if err != nil {
		return Result{}, err
	}
	noteFields(desired)
	actual, err := c.Get(ctx, r.Ref)
	switch {
	case err != nil:
		return Result{}, err
	case actual != nil && r.CreateOnly:
		return Result{Live: c.Seen(r.Ref, actual), Found: true}, nil
	case actual != nil:
		removeDropped(desired, live.AppliedFields(actual))
		// The UID cannot change, so it is a precondition.
		manifest.Map(desired, "metadata")["uid"] = manifest.Map(actual, "metadata")["uid"]
	}
	body, err := json.Marshal(desired)
	if err != nil {
		return Result{}, fmt.Errorf("encoding the object: %w", err)
	}
	if actual == nil {
		actual, err = c.Create(ctx, r.Ref, body)
	} else {
		actual, err = c.Patch(ctx, r.Ref, types.MergePatchType, body)
	}
	if err != nil {
		return Result{}, err
	}
	return r.result(c.Seen(r.Ref, actual), []string{fallbackWarning}), nil
}

// noteFields annotates an object with its own field set.
func noteFields(object manifest.Fields) {
	set := fieldSet(object)
	delete(set, "f:apiVersion")
	delete(set, "f:kind")
	delete(manifest.Map(set, "f:metadata"), "f:name")
	delete(manifest.Map(set, "f:metadata"), "f:namespace")
	encoded, _ := json.Marshal(set) // Maps of maps always encode.
	manifest.EnsureMap(object, "metadata", "annotations")[v1alpha1.FieldsAnnotation] = string(encoded)
}

// fieldSet lists fields as managedFields does. A list is one field, since a merge patch replaces it whole.
func fieldSet(object manifest.Fields) manifest.Fields {
	set := manifest.Fields{}
	for key := range object {
		set["f:"+key] = fieldSet(manifest.Map(object, key))
	}
	return set
}

// removeDropped sets to null each field of before that the patch no longer has. It goes down to the fields that we set,
// so that what others have put beside them stays.
func removeDropped(patch, before manifest.Fields) {
	for element := range before {
		key, isField := strings.CutPrefix(element, "f:")
		if !isField {
			continue
		}
		_, wanted := patch[key]
		below := manifest.Map(patch, key)
		if !wanted {
			below = manifest.Fields{}
		}
		if below != nil {
			removeDropped(below, manifest.Map(before, element))
		}
		if !wanted && len(below) > 0 {
			patch[key] = below
		} else if !wanted {
			patch[key] = nil
		}
	}
}
