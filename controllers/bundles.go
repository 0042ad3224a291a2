package controllers

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/store"
)

// bundles reads and writes PlatformBundles.
type bundles struct {
	*objects[v1alpha1.PlatformBundle, v1alpha1.PlatformBundleStatus, *v1alpha1.PlatformBundle]
	// live has no cache.
	live client.Reader
}

func newBundles(c client.Client, live client.Reader) *bundles {
	return &bundles{newObjects[v1alpha1.PlatformBundle, v1alpha1.PlatformBundleStatus](c, c, v1alpha1.Finalizer), live}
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
