package helmrelease

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/platformbundle/operator/internal/kube"
	"github.com/platformbundle/operator/internal/model/manifest"
)

const (
	recordType = "helm.sh/release.v1"
	// ownerLabel is how Helm finds its records.
	ownerLabel   = "owner"
	helmOwner    = "helm"
	retiredOwner = "platformbundle"
)

// Lister reads collections of a cluster.
type Lister interface {
	List(context.Context, kube.Ref) ([]manifest.Fields, error)
}

// record is the Secret in which Helm 3 or 4 keeps one revision of a release.
type record struct {
	id                     manifest.ID
	revision               int32
	release, status, owner string
	secret                 manifest.Fields
}

func (r record) content() []byte { return manifest.DataOf(r.secret)["release"] }

// listRecords returns a release's records, retired or not, the oldest first.
func listRecords(ctx context.Context, c Lister, namespace, name string) ([]record, error) {
	records, err := selectRecords(ctx, c, namespace,
		fmt.Sprintf("name=%s,%s in (%s,%s)", name, ownerLabel, helmOwner, retiredOwner))
	if err != nil {
		return nil, fmt.Errorf("listing the records of Helm release %s/%s: %w", namespace, name, err)
	}
	slices.SortStableFunc(records, func(a, b record) int { return cmp.Compare(a.revision, b.revision) })
	return records, nil
}

func selectRecords(ctx context.Context, c Lister, namespace, selector string) ([]record, error) {
	ref := kube.DataRef(manifest.NewID(manifest.Secret, namespace, ""))
	ref.Selector = selector
	secrets, err := c.List(ctx, ref)
	if err != nil {
		return nil, err
	}
	var records []record
	for _, secret := range secrets {
		if manifest.Text(secret, "type") != recordType {
			continue
		}
		labels := manifest.TextMap(secret, "metadata", "labels")
		revision, _ := strconv.ParseInt(labels["version"], 10, 32) // A record without one counts as the oldest.
		records = append(records, record{
			id: manifest.IDOf(secret), revision: int32(revision), secret: secret,
			release: labels["name"], status: labels["status"], owner: labels[ownerLabel],
		})
	}
	return records, nil
}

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
