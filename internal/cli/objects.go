package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/gentype"

	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// object is a bundle or a fleet.
type object interface {
	runtime.Object
	metav1.Object
}

// objectClient reads and writes the objects of one kind.
type objectClient[T object, L runtime.Object] struct {
	*gentype.ClientWithList[T, L]
	// noun is the kind in a message, and resource in a URL.
	noun, resource string
	// unserved is the error of a cluster that lacks the kind's CRD.
	unserved error
}

// explain words the failure of a request for which a 404 can only mean that the CRD is missing.
func (c objectClient[T, L]) explain(err error) error {
	if apierrors.IsNotFound(err) {
		return c.unserved
	}
	return explainRequest(err)
}

// list also returns the list's resource version.
func (c objectClient[T, L]) list(ctx context.Context, options metav1.ListOptions) (all []T, version string, err error) {
	list, err := c.List(ctx, options)
	if err != nil {
		return nil, "", c.explain(err)
	}
	if version, err = meta.NewAccessor().ResourceVersion(list); err != nil {
		return nil, "", err
	}
	all = make([]T, 0, meta.LenList(list))
	err = meta.EachListItem(list, func(item runtime.Object) error {
		all = append(all, item.(T))
		return nil
	})
	return all, version, err
}

// all returns the objects in the order of their names. Only an error gives nil.
func (c objectClient[T, L]) all(ctx context.Context) ([]T, error) {
	all, _, err := c.list(ctx, metav1.ListOptions{})
	return all, err
}

var errMissing = errors.New("there is no")

// named returns an object, or an error that names those that there are.
func (c objectClient[T, L]) named(ctx context.Context, name string) (T, error) {
	found, err := c.Get(ctx, name, metav1.GetOptions{})
	if !apierrors.IsNotFound(err) {
		return found, c.explain(err)
	}
	others, err := c.all(ctx)
	switch {
	case errors.Is(err, c.unserved):
		return found, err
	case len(others) == 0:
		return found, fmt.Errorf("%w %s %s", errMissing, c.noun, name)
	}
	return found, fmt.Errorf("%w %s %s; the cluster has %s", errMissing, c.noun, name, fewNames("", others))
}

func fewNames[T object](prefix string, objects []T) string {
	names := make([]string, len(objects))
	for i, o := range objects {
		names[i] = prefix + o.GetName()
	}
	return fault.Few(names, 8, ", ")
}

func (c objectClient[T, L]) merge(ctx context.Context, name string, patch manifest.Fields) (T, error) {
	options := metav1.PatchOptions{FieldManager: requestManager}
	written, err := c.Patch(ctx, name, types.MergePatchType, encodeJSON(patch), options)
	if err != nil {
		err = fmt.Errorf("changing %s %s: %w", c.noun, name, err)
	}
	return written, err
}

func (c objectClient[T, L]) annotate(ctx context.Context, name, key, value string) (T, error) {
	return c.merge(ctx, name, manifest.Fields{"metadata": manifest.Fields{"annotations": manifest.Fields{key: value}}})
}

// suspend and resume return the object as it then is, and what to say of it. suspended is its spec.suspend.
func (c objectClient[T, L]) suspend(ctx context.Context, o T, suspended bool) (_ T, state string, err error) {
	if suspended {
		return o, "was suspended already", nil
	}
	o, err = c.merge(ctx, o.GetName(), manifest.Fields{"spec": manifest.Fields{"suspend": true}})
	return o, "is suspended", err
}

func (c objectClient[T, L]) resume(ctx context.Context, o T, suspended bool) (_ T, state string, err error) {
	if !suspended {
		return o, "was not suspended", nil
	}
	o, err = c.merge(ctx, o.GetName(), manifest.Fields{"spec": manifest.Fields{"suspend": nil}})
	return o, "is resumed", err
}

// newToken returns a value for a request's annotation that no earlier request has had.
func newToken() string { return time.Now().UTC().Format(time.RFC3339Nano) }
