package apply

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/platformbundle/operator/internal/kube"
)

// Recreate deletes the live object and creates the request's in its place. The result is empty while the old one
// lingers. The request's Form must hold the whole object, as there will be no live one for others' fields to stay in.
func Recreate(ctx context.Context, c *kube.Cluster, r Request) (Result, error) {
	if err := CheckRecreation(ctx, c, r); err != nil {
		return Result{}, err
	}
	old := r.Live
	r.Live, r.CreateOnly = nil, true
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

// CheckRecreation asks by a dry run whether there will be something to replace the live object with. The server
// validates and admits an object before it finds that the name is taken, so that answer proves it.
func CheckRecreation(ctx context.Context, c *kube.Cluster, r Request) error {
	r.Live, r.CreateOnly = nil, true
	body, err := r.body("")
	if err == nil {
		err = c.CreateDryRun(ctx, r.Ref, body)
	}
	if apierrors.IsAlreadyExists(err) {
		return nil
	}
	return err
}
