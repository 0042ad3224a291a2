package crdmigrate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// assessWebhookDrop returns a loss if an object may be stored in a version other than the desired storage version.
// Without the webhook it would be relabelled instead of converted. Equal schemas excuse nothing: a webhook may change
// what a value means.
func assessWebhookDrop(ctx context.Context, c *kube.Cluster, live, desired *definition) ([]string, error) {
	others := live.StoredBeside(desired.storage)
	if len(others) == 0 {
		return nil, nil
	}
	loss := func(objects string) []string {
		return []string{fmt.Sprintf("spec.conversion drops %s, but %s may be stored as %s and need it to be read as %s",
			live.webhook(), objects, strings.Join(others, " or "), desired.storage)}
	}
	if len(live.Served) == 0 {
		return loss("its objects"), nil
	}
	objects, err := censusAtAnyVersion(ctx, c, live)
	switch {
	case conversionFailed(err):
		return loss("its objects, which cannot be read now,"), nil
	case err != nil || objects.count == 0:
		return nil, err
	}
	if proved, err := allStoredAs(ctx, c, live, desired.storage); proved || err != nil {
		return nil, err
	}
	return loss(objects.String()), nil
}

// censusAtAnyVersion can count objects while their webhook is down, if they are all stored in one served version.
func censusAtAnyVersion(ctx context.Context, c *kube.Cluster, live *definition) (objects sample, err error) {
	for _, version := range live.Served {
		objects, err = census(ctx, c, live.collection(version))
		if !conversionFailed(err) {
			break
		}
	}
	return objects, err
}

// allStoredAs lets an upgrade be taken back whose webhook never ran. The API does not say how an object is stored, but
// one that can be read at a version while the webhook is down is stored in it. Each is read by itself, since a list
// may come from a cache that was filled while the webhook worked.
func allStoredAs(ctx context.Context, c *kube.Cluster, live *definition, version string) (bool, error) {
	other := slices.IndexFunc(live.Served, func(served string) bool { return served != version })
	if other < 0 || !live.serves(version) {
		return false, nil
	}
	down := func() bool {
		_, err := census(ctx, c, live.collection(live.Served[other]))
		return conversionFailed(err)
	}
	if !down() {
		return false, nil
	}
	err := eachObject(ctx, c, live.collection(version), func(object manifest.Fields) error {
		ref := live.objectRef(version, object)
		if _, err := c.Fetch(ctx, ref); !deleted(err, ref) {
			return err
		}
		return nil
	})
	if conversionFailed(err) {
		return false, nil
	}
	return err == nil && down(), err
}
