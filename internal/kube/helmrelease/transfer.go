package helmrelease

import (
	"context"
	"encoding/json"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/live"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// The field managers of Helm 4, and of kubectl apply --server-side.
const (
	HelmManager    = "helm"
	KubectlManager = "kubectl"
)

// Transfer gives one of a bundle's objects to another installer. It changes nothing but metadata.
type Transfer struct {
	Bundle string
	// Manager gets the bundle's fields.
	Manager string
	// Namespace and Name are those of the Helm release whose label and annotations the object gets, if any.
	Namespace, Name string
	// Injected means that the caBundles are the bundle's own. They get no owner, so that Manager's next apply leaves
	// them in place.
	Injected bool
	// Shared means that the bundle goes on using the object, and keeps its label and its share of the fields.
	Shared bool
}

// Run writes nothing the second time. object is the live one.
func (t Transfer) Run(ctx context.Context, c *kube.Cluster, ref kube.Ref, object manifest.Fields) (err error) {
	if patch := t.marks(object); patch != nil {
		if object, err = c.Patch(ctx, ref, types.MergePatchType, patch); err != nil {
			return err
		}
	}
	// In one patch, the labels that it adds would be taken for the patch's own again.
	return retry.RetryOnConflict(retry.DefaultBackoff, func() (err error) {
		if object == nil {
			if object, err = c.Get(ctx, ref); object == nil {
				return err
			}
		}
		patch := t.ownership(object)
		if object = nil; patch != nil {
			_, err = c.Patch(ctx, ref, types.JSONPatchType, patch)
		}
		return err
	})
}

// marks returns a merge patch that puts Helm's label and annotations in the place of the bundle's, or nil. It leaves
// out what would restart Pods.
func (t Transfer) marks(object manifest.Fields) []byte {
	wanted := map[string]map[string]string{"labels": {}, "annotations": {}}
	if !t.Shared {
		wanted["labels"][v1alpha1.BundleLabel] = ""
		wanted["annotations"] = map[string]string{v1alpha1.FieldsAnnotation: "", v1alpha1.HookRunAnnotation: ""}
	}
	if t.Name != "" {
		wanted["labels"]["app.kubernetes.io/managed-by"] = "Helm"
		wanted["annotations"]["meta.helm.sh/release-name"] = t.Name
		wanted["annotations"]["meta.helm.sh/release-namespace"] = t.Namespace
	}
	metadata := manifest.Fields{}
	for section, entries := range wanted {
		for key, value := range entries {
			switch {
			case manifest.CopiedToPods(object, section), manifest.Text(object, "metadata", section, key) == value:
			case value == "":
				manifest.EnsureMap(metadata, section)[key] = nil
			default:
				manifest.EnsureMap(metadata, section)[key] = value
			}
		}
	}
	if len(metadata) == 0 {
		return nil
	}
	metadata["uid"] = manifest.Text(object, "metadata", "uid")      // It cannot change, so it is a precondition.
	patch, _ := json.Marshal(manifest.Fields{"metadata": metadata}) // Strings always encode.
	return patch
}

// ownership returns a JSON patch that moves the bundle's fields to the manager, or nil if there are none.
func (t Transfer) ownership(object manifest.Fields) []byte {
	var entries []manifest.Fields
	ours, theirs, dropsEntry := fieldpath.NewSet(), fieldpath.NewSet(), false
	apiVersion := manifest.Text(object, "apiVersion")
	for _, entry := range manifest.Maps(object, "metadata", "managedFields") {
		manager, fields, applied := manifest.Text(entry, "manager"), mainFields(entry), isApply(entry)
		switch {
		case fields != nil && manager == t.Manager && applied:
			theirs = fields
		case fields == nil, manager != v1alpha1.FieldManager && manager != live.GuestManager(t.Bundle):
			entries = append(entries, entry)
		case !applied: // Of what patches have set, only the marks are in a manifest.
			ours, dropsEntry = ours.Union(filter(fields, isMetadataEntry)), true
		case t.Shared:
			ours, entries = ours.Union(fields), append(entries, entry)
		default:
			ours, dropsEntry, apiVersion = ours.Union(fields), true, manifest.Text(entry, "apiVersion")
		}
	}
	given := theirs.Union(filter(ours, func(path fieldpath.Path) bool {
		text := shape(path)
		return text != ".metadata.labels."+v1alpha1.BundleLabel &&
			(!t.Injected || !strings.HasSuffix(text, "."+manifest.CABundle))
	}))
	if !dropsEntry && given.Equals(theirs) {
		return nil
	}
	return replaceEntries(object, append(entries, withFields(applyEntry(t.Manager, apiVersion), given)))
}

func isMetadataEntry(path fieldpath.Path) bool {
	text := shape(path)
	return strings.HasPrefix(text, ".metadata.labels.") || strings.HasPrefix(text, ".metadata.annotations.")
}
