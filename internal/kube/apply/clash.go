package apply

import (
	"context"
	"encoding/json"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/drift"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// MayClash reports whether a write was refused for what the object would hold, of which others may have set a part.
func MayClash(err error) bool {
	return err != nil && Immutable(err) == nil && (apierrors.IsInvalid(err) || deniedByWebhook(err))
}

// DeniedByAdmission reports whether a webhook or a policy has refused a write, and not the object's own validation.
func DeniedByAdmission(err error) bool {
	return deniedByWebhook(err) || strings.Contains(err.Error(), "denied request")
}

func deniedByWebhook(err error) bool { return strings.Contains(err.Error(), "denied the request") }

// ResolveClash finds by dry runs what has to give way for a merge with a live object to be accepted.
func ResolveClash(
	ctx context.Context, c *kube.Cluster, r Request, actual manifest.Fields, merge drift.Merge,
) (drift.Resolution, error) {
	var failure error
	resolution := merge.Resolve(func(object manifest.Fields) (bool, []string) {
		if failure != nil {
			return false, nil
		}
		err := dryRunUpdate(ctx, c, r, actual, object)
		if err != nil && !apierrors.IsInvalid(err) && !deniedByWebhook(err) {
			failure = err
		}
		return err == nil, blamedFields(err)
	})
	if failure != nil {
		return drift.Resolution{}, failure
	}
	return resolution, nil
}

func dryRunUpdate(ctx context.Context, c *kube.Cluster, r Request, from, to manifest.Fields) error {
	before, _ := json.Marshal(from) // What was decoded from JSON encodes.
	after, _ := json.Marshal(to)
	patch, err := jsonpatch.CreateMergePatch(before, after)
	if err != nil {
		return err
	}
	fields, err := manifest.Parse(patch)
	if err != nil {
		return err
	}
	_, err = c.Amend(ctx, r.Ref, kube.Amendment{Fields: fields, Manager: r.Manager(), DryRun: true})
	return err
}

func blamedFields(err error) (fields []string) {
	for _, cause := range kube.DetailsOf(err).Causes {
		fields = append(fields, cause.Field)
	}
	return fields
}
