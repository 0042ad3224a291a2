package helmrelease

import (
	"context"
	"encoding/json"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/manifest"
)

// retiredByAnnotation names the bundle that retired a record.
const retiredByAnnotation = "platformbundle.io/retired-by"

// Retire hides a release's records from Helm, so that a stray helm uninstall cannot delete its objects. It deletes
// nothing, and writes nothing the second time. The newest record goes last: if it is interrupted, Helm does not take an
// old revision for the current one.
func Retire(ctx context.Context, c *kube.Cluster, namespace, name, bundle string) error {
	records, err := listRecords(ctx, c, namespace, name)
	if err != nil {
		return err
	}
	patch, _ := json.Marshal(manifest.Fields{"metadata": manifest.Fields{ // Strings always encode.
		"labels":      manifest.Fields{ownerLabel: retiredOwner},
		"annotations": manifest.Fields{retiredByAnnotation: bundle},
	}})
	for _, r := range records {
		if r.owner != helmOwner {
			continue
		}
		_, err := c.Patch(ctx, kube.DataRef(r.id), types.MergePatchType, patch)
		if err != nil && !apierrors.IsNotFound(err) {
			return fmt.Errorf("retiring the Helm record in %s: %w", r.id, err)
		}
	}
	return nil
}

// RetiredNotice tells a user how to undo Retire.
func RetiredNotice(namespace, name string) string {
	return fmt.Sprintf("Helm release %[1]s/%[2]s is retired, and Helm sees it again after "+
		"`kubectl label secret -n %[1]s -l %[3]s=%[4]s,name=%[2]s %[3]s=%[5]s --overwrite`",
		namespace, name, ownerLabel, retiredOwner, helmOwner)
}
