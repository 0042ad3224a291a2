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

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/store"
)

// bundles reads and writes PlatformBundles. It never returns one that is older than its own last write, which the
// cache alone would, and a write would then be repeated.
type bundles struct {
	client client.Client
	// live has no cache.
	live client.Reader

	mu      sync.Mutex
	written map[string]*v1alpha1.PlatformBundle
	// reported holds when each bundle's status was last written.
	reported map[string]time.Time
}

func (b *bundles) get(ctx context.Context, name string) (*v1alpha1.PlatformBundle, error) {
	bundle := &v1alpha1.PlatformBundle{}
	err := b.client.Get(ctx, types.NamespacedName{Name: name}, bundle)
	b.mu.Lock()
	defer b.mu.Unlock()
	if written := b.written[name]; written != nil && err == nil {
		// The write that removes the last finalizer deletes the bundle, and is answered with its old version.
		order, _ := resourceversion.CompareResourceVersion(written.ResourceVersion, bundle.ResourceVersion)
		if order > 0 || order == 0 && len(written.Finalizers) < len(bundle.Finalizers) {
			return written.DeepCopy(), nil
		}
	}
	delete(b.written, name)
	if err != nil {
		delete(b.reported, name)
	}
	return bundle, err
}

func (b *bundles) remember(bundle *v1alpha1.PlatformBundle) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.written[bundle.Name] = bundle
}

func (b *bundles) lastWrite(name string) time.Time {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.reported[name]
}

// exists errs on the side of yes: a bundle's objects are free to take only once it is known to be gone.
func (b *bundles) exists(ctx context.Context, holder store.Holder) bool {
	bundle := &v1alpha1.PlatformBundle{}
	if err := b.client.Get(ctx, types.NamespacedName{Name: holder.Name}, bundle); err != nil {
		return !apierrors.IsNotFound(err)
	}
	return bundle.UID == holder.UID
}

func (b *bundles) stillExists(ctx context.Context, holder store.Holder) (bool, error) {
	bundle := &v1alpha1.PlatformBundle{}
	err := b.live.Get(ctx, types.NamespacedName{Name: holder.Name}, bundle)
	return bundle.UID == holder.UID, client.IgnoreNotFound(err)
}

// generations leaves out the bundles that are being deleted.
func (b *bundles) generations(ctx context.Context) map[string]int64 {
	var list v1alpha1.PlatformBundleList
	_ = b.client.List(ctx, &list, client.UnsafeDisableDeepCopy) // The cache has synced before any pass.
	generations := make(map[string]int64, len(list.Items))
	for i := range list.Items {
		if bundle := &list.Items[i]; bundle.DeletionTimestamp.IsZero() {
			generations[bundle.Name] = bundle.Generation
		}
	}
	return generations
}

// setFinalizer patches the finalizers alone.
// An update would also rewrite "5m" as "5m0s", and take the field from its manager.
func (b *bundles) setFinalizer(
	ctx context.Context, bundle *v1alpha1.PlatformBundle, change func(client.Object, string) bool,
) (reconcile.Result, error) {
	changed := bundle.DeepCopy()
	change(changed, v1alpha1.Finalizer)
	err := b.client.Patch(ctx, changed, client.MergeFromWithOptions(bundle, client.MergeFromWithOptimisticLock{}))
	switch {
	case apierrors.IsConflict(err):
		// The change that won starts another pass, but a webhook or a proxy can answer Conflict with no change at all.
		return reconcile.Result{RequeueAfter: time.Second}, nil
	case apierrors.IsNotFound(err):
	case err != nil:
		return reconcile.Result{}, fmt.Errorf("changing the bundle's finalizer: %w", err)
	default:
		b.remember(changed)
	}
	return reconcile.Result{}, nil
}

type statusOperation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value"`
}

// setStatus replaces the status whatever else has changed, as long as it is still the same bundle.
func (b *bundles) setStatus(
	ctx context.Context, bundle *v1alpha1.PlatformBundle, status v1alpha1.PlatformBundleStatus,
) error {
	patch, err := json.Marshal([]statusOperation{
		{Op: "test", Path: "/metadata/uid", Value: bundle.UID},
		{Op: "add", Path: "/status", Value: status},
	})
	if err != nil {
		return fmt.Errorf("encoding the bundle's status: %w", err)
	}
	changed := &v1alpha1.PlatformBundle{}
	changed.Name = bundle.Name
	err = b.client.Status().Patch(ctx, changed, client.RawPatch(types.JSONPatchType, patch))
	if apierrors.IsNotFound(err) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("writing the bundle's status: %w", err)
	}
	b.remember(changed)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.reported[bundle.Name] = time.Now()
	return nil
}
