package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"github.com/platformbundle/operator/internal/model/manifest"
)

// applyOthers applies the objects that are not bundles, Namespaces first, and reports whether any of them changed.
func (a *fileApplier) applyOthers(
	ctx context.Context, documents []manifest.Document, dryRun ...string,
) (changed bool, err error) {
	if len(documents) == 0 {
		return false, nil
	}
	client, err := dynamic.NewForConfig(a.client.config)
	if err != nil {
		return false, err
	}
	for _, namespaces := range []bool{true, false} {
		for _, document := range documents {
			if manifest.IDOf(document.Fields).Is(manifest.Namespace) != namespaces {
				continue
			}
			written, err := a.applyOther(ctx, client, document, dryRun)
			if dryRun != nil && awaitsNamespace(err, documents) {
				continue
			} else if err != nil {
				return false, explainRefusal(document, err)
			}
			changed = changed || written
		}
	}
	return changed, nil
}

// awaitsNamespace reports whether a dry run failed for want of a Namespace that is among documents.
func awaitsNamespace(err error, documents []manifest.Document) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || !apierrors.IsNotFound(err) || status.ErrStatus.Details == nil ||
		status.ErrStatus.Details.Kind != "namespaces" {
		return false
	}
	missing := manifest.NewID(manifest.Namespace, "", status.ErrStatus.Details.Name)
	return slices.ContainsFunc(documents, func(d manifest.Document) bool { return manifest.IDOf(d.Fields) == missing })
}

func (a *fileApplier) applyOther(
	ctx context.Context, client dynamic.Interface, document manifest.Document, dryRun []string,
) (changed bool, err error) {
	object := &unstructured.Unstructured{Object: declaredFields(document.Fields)}
	mapper, err := a.env.Flags.ToRESTMapper()
	if err != nil {
		return false, err
	}
	kind := object.GroupVersionKind()
	mapping, err := mapper.RESTMapping(kind.GroupKind(), kind.Version)
	if meta.IsNoMatchError(err) {
		return false, fmt.Errorf("the cluster does not serve %s in %s: correct it, or move the object into a component",
			kind.Kind, kind.GroupVersion())
	} else if err != nil {
		return false, err
	}
	namespace := ""
	if mapping.Scope.Name() == meta.RESTScopeNameNamespace {
		if namespace, _, err = a.env.Flags.ToRawKubeConfigLoader().Namespace(); err != nil {
			return false, err
		}
		namespace = cmp.Or(object.GetNamespace(), namespace)
	}
	object.SetNamespace(namespace)
	resource := client.Resource(mapping.Resource).Namespace(namespace)
	before, err := resource.Get(ctx, object.GetName(), metav1.GetOptions{})
	created := apierrors.IsNotFound(err)
	if err != nil && !created {
		return false, err
	}
	after, err := resource.Apply(ctx, object.GetName(), object,
		metav1.ApplyOptions{FieldManager: applyManager, Force: a.force, DryRun: dryRun})
	if err != nil {
		return false, err
	}
	changed = created || !reflect.DeepEqual(declaredFields(before.Object), declaredFields(after.Object))
	if dryRun == nil {
		a.report(manifest.IDOf(object.Object).String(), created, changed)
	}
	return changed, nil
}
