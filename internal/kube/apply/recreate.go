package apply

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/internal/kube"
)

// Recreate deletes the live object and creates the request's in its place. The result is empty while the old one lingers.
// The request's Form must hold the whole object, as there will be no live one for others' fields to stay in.
func Recreate(ctx context.Context, c *kube.Cluster, r Request) (Result, error) {
	old := r.Live
	r.Live, r.CreateOnly = nil, true
	body, err := r.body("")
	if err != nil {
		return Result{}, err
	}
	// The server validates and admits an object before it finds that the name is taken. So that answer proves that
	// there will be something to replace the old one with.
	if err := c.CreateDryRun(ctx, r.Ref, body); err != nil && !apierrors.IsAlreadyExists(err) {
		return Result{}, err
	}
	propagation := metav1.DeletePropagationBackground
	if r.Object.ID.Group == "apps" && r.Object.ID.Kind == "StatefulSet" {
		propagation = metav1.DeletePropagationOrphan // The new one takes over its pods, and their claims stay.
	}
	lingering, err := c.DeleteWith(ctx, r.Ref, old.UID, old.ResourceVersion, propagation)
	if c.Seen(r.Ref, lingering) != nil || err != nil {
		return Result{}, err
	}
	return Send(ctx, c, r)
}
