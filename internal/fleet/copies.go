package fleet

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/platformbundle/operator/api/v1alpha1"
	"github.com/platformbundle/operator/internal/fault"
	"github.com/platformbundle/operator/internal/fleet/content"
	"github.com/platformbundle/operator/internal/fleet/operator"
)

// claim is on whose behalf a copy is written.
type claim struct {
	fleet, owner string
	adopt        bool
	// repeats means that the member has this content already, so that a write only puts the copy back.
	repeats bool
}

// copyName is how a member's record names a copy.
func copyName(c content.Copy) string { return c.Kind + "/" + c.Namespace + "/" + c.Name }

// ensureCopy writes a copy unless it is there. Someone else's object with the same data serves as it is, so that two
// fleets can copy one Secret.
func ensureCopy(ctx context.Context, c client.Client, copied content.Copy, by claim) error {
	desired := copied.Object()
	desired.SetLabels(map[string]string{v1alpha1.FleetLabel: by.fleet})
	desired.SetAnnotations(map[string]string{v1alpha1.FleetAnnotation: by.owner})
	live := content.Copy{Kind: copied.Kind}.Object()
	err := c.Get(ctx, client.ObjectKeyFromObject(desired), live)
	owner := live.GetAnnotations()[v1alpha1.FleetAnnotation]
	former := sets.New(strings.Fields(live.GetAnnotations()[operator.FormerAnnotation])...)
	switch {
	case apierrors.IsNotFound(err):
		err = createCopy(ctx, c, desired)
	case err != nil:
	case sameData(live, desired) && (owner != "" || !by.adopt):
	case owner == by.owner, owner == "" && by.adopt:
		err = replaceCopy(ctx, c, live, desired)
	case by.repeats && former.Has(by.owner):
		return fault.Blockedf(v1alpha1.ReasonOwnershipConflict,
			"the fleet %s has adopted %s, with other data: give one of the two copies another name", owner, copied.ID())
	case by.adopt:
		desired.GetAnnotations()[operator.FormerAnnotation] = strings.Join(sets.List(former.Insert(owner)), " ")
		err = replaceCopy(ctx, c, live, desired)
	default:
		return fault.Blockedf(v1alpha1.ReasonOwnershipConflict,
			"the cluster has a %s with other data, which this fleet did not write: set spec.adopt to replace it",
			copied.ID())
	}
	return copyFailure(copied, err)
}

func createCopy(ctx context.Context, c client.Client, desired client.Object) error {
	err := c.Create(ctx, desired)
	if !apierrors.IsNotFound(err) {
		return err
	}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: desired.GetNamespace()}}
	if err := c.Create(ctx, namespace); client.IgnoreAlreadyExists(err) != nil {
		return err
	}
	return c.Create(ctx, desired)
}

// replaceCopy keeps the labels and annotations of others. It recreates a Secret whose type changes.
func replaceCopy(ctx context.Context, c client.Client, live, desired client.Object) error {
	desired.SetLabels(labels.Merge(live.GetLabels(), desired.GetLabels()))
	desired.SetAnnotations(labels.Merge(live.GetAnnotations(), desired.GetAnnotations()))
	if secret, is := live.(*corev1.Secret); is && secret.Type != desired.(*corev1.Secret).Type {
		if err := deleteExactly(ctx, c, live); err != nil {
			return err
		}
		return c.Create(ctx, desired)
	}
	desired.SetResourceVersion(live.GetResourceVersion())
	desired.SetFinalizers(live.GetFinalizers())
	return c.Update(ctx, desired)
}

func sameData(live, desired client.Object) bool {
	if a, is := live.(*corev1.Secret); is {
		b := desired.(*corev1.Secret)
		return a.Type == b.Type && equality.Semantic.DeepEqual(a.Data, b.Data)
	}
	a, b := live.(*corev1.ConfigMap), desired.(*corev1.ConfigMap)
	return equality.Semantic.DeepEqual(a.Data, b.Data) && equality.Semantic.DeepEqual(a.BinaryData, b.BinaryData)
}

// deleteCopies deletes those of the named copies that the fleet has written.
func deleteCopies(ctx context.Context, c client.Client, names []string, owner string) error {
	for _, name := range names {
		var copied content.Copy
		copied.Kind, name, _ = strings.Cut(name, "/")
		copied.Namespace, copied.Name, _ = strings.Cut(name, "/")
		live := copied.Object()
		err := c.Get(ctx, client.ObjectKeyFromObject(live), live)
		if err == nil && live.GetAnnotations()[v1alpha1.FleetAnnotation] == owner {
			err = deleteExactly(ctx, c, live)
		}
		if client.IgnoreNotFound(err) != nil {
			return copyFailure(copied, err)
		}
	}
	return nil
}

func deleteExactly(ctx context.Context, c client.Client, live client.Object) error {
	return c.Delete(ctx, live,
		client.Preconditions{UID: new(live.GetUID()), ResourceVersion: new(live.GetResourceVersion())})
}

// copyFailure quotes no answer but RBAC's, as a webhook's may hold the data.
func copyFailure(copied content.Copy, err error) error {
	answer, answered := errors.AsType[*apierrors.StatusError](err)
	switch {
	case err == nil:
		return nil
	case !answered:
		return fmt.Errorf("copying %s: %w", copied.ID(), err)
	case fault.From(err).Reason == v1alpha1.ReasonPermissionDenied:
		return denied(err)
	}
	code := int(answer.Status().Code)
	failure := fault.Transientf(v1alpha1.ReasonObjectRejected,
		"the cluster answers %d %s for %s: write it there by hand to see why", code, http.StatusText(code), copied.ID())
	if apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) {
		failure.Class = fault.Blocked
	}
	return failure
}
