package crdmigrate

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/manifest"
)

const (
	// fieldManager is not the bundles' own, so that whatever a rewrite comes to own can be recognised and given up.
	fieldManager = v1alpha1.FieldManager + "-migration"
	// mostConflicts bounds the race with another writer for one object.
	mostConflicts = 10
)

// rewriter brings single objects up to date without changing what they say.
type rewriter struct {
	cluster *kube.Cluster
	// versions may stay in managedFields. The entries of any other go to heir.
	versions []string
	heir     schema.GroupVersion
	// store has even a sound object written, which stores it in the storage version.
	store bool
}

// rewrite starts from a view of the object that may be out of date. Its patches hold no content, so the server applies
// them to the latest. It can take two: the first is given the fields that the new version defaults, and may show an
// entry that the view lacked.
func (r rewriter) rewrite(ctx context.Context, ref kube.Ref, object manifest.Fields) error {
	for written, conflicts := 0, 0; written < 2; {
		patch := r.patchFor(object)
		if patch == nil {
			break
		}
		var err error
		object, err = r.cluster.Amend(ctx, ref, kube.Amendment{Fields: patch, Manager: fieldManager})
		if err == nil {
			r.store = false
			written++
		} else if apierrors.IsConflict(err) && conflicts+1 < mostConflicts {
			conflicts++
			object, err = r.cluster.Fetch(ctx, ref)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// patchFor returns nil if there is nothing to do.
func (r rewriter) patchFor(object manifest.Fields) manifest.Fields {
	if entries := repaired(managedFields(object), r.versions, r.heir); entries != nil {
		return manifest.Fields{"metadata": manifest.Fields{
			"resourceVersion": manifest.Text(object, "metadata", "resourceVersion"), "managedFields": entries,
		}}
	}
	if r.store {
		return manifest.Fields{}
	}
	return nil
}
