package helmrelease

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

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
