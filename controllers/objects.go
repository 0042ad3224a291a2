package controllers

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/platformbundle/operator/internal/kube"
)

// pointerTo is a pointer to an API type.
type pointerTo[T any] interface {
	*T
	client.Object
	DeepCopy() *T
}

// objects reads and writes one kind, whose status is an S. It never returns an object that is older than its own last
// write, which the cache alone would, and a write would then be repeated.
type objects[T, S any, P pointerTo[T]] struct {
	client    client.Client
	cache     client.Reader
	finalizer string

	mu      sync.Mutex
	written map[string]P
	// reported holds when each object's status was last written.
	reported map[string]time.Time
}

func newObjects[T, S any, P pointerTo[T]](c client.Client, cache client.Reader, finalizer string) *objects[T, S, P] {
	return &objects[T, S, P]{
		client: c, cache: cache, finalizer: finalizer, written: map[string]P{}, reported: map[string]time.Time{},
	}
}

func (o *objects[T, S, P]) get(ctx context.Context, name string) (P, error) {
	object := P(new(T))
	err := o.cache.Get(ctx, types.NamespacedName{Name: name}, object)
	o.mu.Lock()
	defer o.mu.Unlock()
	if written := o.written[name]; written != nil && err == nil {
		// The write that removes the last finalizer deletes the object, and is answered with its old version.
		order, _ := resourceversion.CompareResourceVersion(written.GetResourceVersion(), object.GetResourceVersion())
		if order > 0 || order == 0 && len(written.GetFinalizers()) < len(object.GetFinalizers()) {
			return written.DeepCopy(), nil
		}
	}
	delete(o.written, name)
	if err != nil {
		delete(o.reported, name)
	}
	return object, err
}

func (o *objects[T, S, P]) remember(object P) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.written[object.GetName()] = object
}

func (o *objects[T, S, P]) lastWrite(name string) time.Time {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.reported[name]
}

// setFinalizer patches the finalizers alone.
// An update would also rewrite "5m" as "5m0s", and take the field from its manager.
func (o *objects[T, S, P]) setFinalizer(
	ctx context.Context, object P, change func(client.Object, string) bool,
) (reconcile.Result, error) {
	changed := P(object.DeepCopy())
	change(changed, o.finalizer)
	err := o.client.Patch(ctx, changed, client.MergeFromWithOptions(object, client.MergeFromWithOptimisticLock{}))
	switch {
	case apierrors.IsConflict(err):
		// The change that won starts another pass, but a webhook or a proxy can answer Conflict with no change at all.
		return reconcile.Result{RequeueAfter: time.Second}, nil
	case apierrors.IsNotFound(err):
	case err != nil:
		return reconcile.Result{}, fmt.Errorf("changing the finalizer: %w", err)
	default:
		o.remember(changed)
	}
	return reconcile.Result{}, nil
}

// setStatus replaces the status whatever else has changed, as long as it is still the same object.
func (o *objects[T, S, P]) setStatus(ctx context.Context, object P, status S) error {
	patch, err := json.Marshal([]kube.PatchOperation{
		{Op: "test", Path: "/metadata/uid", Value: object.GetUID()},
		{Op: "add", Path: "/status", Value: status},
	})
	if err != nil {
		return fmt.Errorf("encoding the status: %w", err)
	}
	changed := P(new(T))
	changed.SetName(object.GetName())
	err = o.client.Status().Patch(ctx, changed, client.RawPatch(types.JSONPatchType, patch))
	if apierrors.IsNotFound(err) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("writing the status: %w", err)
	}
	o.remember(changed)
	o.mu.Lock()
	defer o.mu.Unlock()
	o.reported[object.GetName()] = time.Now()
	return nil
}
