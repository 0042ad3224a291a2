package crdmigrate

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/manifest"
)

const pageSize = 250

// readPage outlives the expiry of a continue token by taking the one that the server offers instead. That goes on from
// the same key in the present, so every object that exists throughout is still seen.
func readPage(ctx context.Context, c *kube.Cluster, ref kube.Ref, from string) (kube.Page, error) {
	page, err := c.Page(ctx, ref, pageSize, from)
	status, ok := errors.AsType[*apierrors.StatusError](err)
	if ok && apierrors.IsResourceExpired(err) && status.ErrStatus.Continue != "" {
		page, err = c.Page(ctx, ref, pageSize, status.ErrStatus.Continue)
	}
	if err != nil {
		return page, fmt.Errorf("listing %s at %s: %w", ref.Resource.GroupResource(), ref.Resource.Version, err)
	}
	return page, nil
}

// eachObject visits a collection, holding one page at a time.
func eachObject(ctx context.Context, c *kube.Cluster, ref kube.Ref, visit func(manifest.Fields) error) error {
	for from := ""; ; {
		page, err := readPage(ctx, c, ref, from)
		if err != nil {
			return err
		}
		for _, object := range page.Items {
			if err := visit(object); err != nil {
				return err
			}
		}
		from = page.Next
		if from == "" {
			return nil
		}
	}
}

// census counts a collection in one request.
func census(ctx context.Context, c *kube.Cluster, ref kube.Ref) (sample, error) {
	var objects sample
	page, err := c.Page(ctx, ref, namesShown, "")
	if err != nil {
		return objects, fmt.Errorf("counting %s: %w", ref.Resource.GroupResource(), err)
	}
	for _, object := range page.Items {
		objects.add(object)
	}
	objects.count += int(page.Remaining)
	objects.partial = page.Next != "" && page.Remaining == 0
	return objects, nil
}

// deleted tells a deleted object from the other things that answer 404: a version that this API server does not serve
// yet, or a missing Namespace. Passing over those would leave an object behind in the old version.
func deleted(err error, ref kube.Ref) bool {
	return kube.Absent(err, ref) && kube.DetailsOf(err).Kind == ref.Resource.Resource
}
