package cli

import (
	"context"
	"fmt"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/lastapplied"
)

// bundleToExtend returns the cluster's bundle of that name as its author declared it, or nil.
func bundleToExtend(ctx context.Context, c *kube.Cluster, name string) (*v1alpha1.PlatformBundle, error) {
	live, err := storedBundle(ctx, c, name)
	if live == nil || err != nil {
		return nil, err
	}
	if !live.DeletionTimestamp.IsZero() {
		return nil, fmt.Errorf("bundle %s is being deleted; wait until it is gone, or import under another name", name)
	}
	live.Spec.Suspend = live.Spec.Suspend && !suspendedByHand(live)
	return lastapplied.WithNulls(live), nil
}
